/* The roles that the docs print, on the real security plugin. */
#include "tests/interop/secured_node.h"

static void a_watcher_sees_a_failed_index(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-auto");
    os_entry_patch(box, index, "{\"state\": \"failed\"}");
    LOG_IN(box, "flintop_watch");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check"), 2)->out, "failed");
}

static int start_open(void **state)
{
    sandbox_setup_offline(state);
    secured_node_start(*state, LOG_OPEN, NULL);
    sandbox_teardown(state);
    *state = NULL;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(a_watcher_sees_a_failed_index)};
    return cmocka_run_group_tests(tests, start_open, NULL);
}
