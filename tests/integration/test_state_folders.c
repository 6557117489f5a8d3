/* One installation, used with two state folders, as from a shell and from cron. */
#include <signal.h>
#include <stdlib.h>

#include "tests/support/support.h"

static const char *start_stream(struct sandbox *box)
{
    sandbox_write(box, "t/1.csv", "1\n");
    SQL_OK(box,
           "CREATE TABLE default.t (id INT) USING CSV LOCATION '%s';"
           "CREATE INDEX live ON default.t (id) WITH (auto_refresh = true)",
           sandbox_path(box, "t"));
    return sandbox_index(box, "t_live_index");
}

static void use_state_folder(struct sandbox *box, const char *folder)
{
    assert_int_equal(setenv("XDG_STATE_HOME", sandbox_path(box, folder), 1), 0);
}

static const char *condition(struct sandbox *box)
{
    return dig_text(FLINTOP_JSON(box, "list", "--json"), "0.condition");
}

static void a_job_is_seen_alive_and_dead_from_another_state_folder(void **state)
{
    struct sandbox *box = *state;
    const char *index = start_stream(box);
    const char *job = dig_text(os_entry(box, index), "jobId");
    use_state_folder(box, "cron");
    FLINTOP_OK(box, "check");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "describe", index, "--json"), "condition"), "ok");
    FLINTOP_OK(box, "recover", "--mine", "--yes");
    assert_string_equal(dig_text(os_entry(box, index), "jobId"), job);
    ASSERT_CONTAINS(FLINTOP_OK(box, "jobs", "--json")->out, job);

    pid_t monitor = 0;
    assert_int_equal(sandbox_processes(box, "jobs", &monitor, 1), 1);
    assert_int_equal(kill(monitor, SIGKILL), 0);
    WAIT_UNTIL(FLINTOP(box, "check")->status == 2);
    assert_string_equal(condition(box), "stale");
}

/* Release 0.1.0 kept no record of its state folders. */
static void a_job_whose_folder_is_out_of_sight_is_judged_by_its_heartbeat(void **state)
{
    struct sandbox *box = *state;
    const char *index = start_stream(box);
    RUN_OK(box, "rm", "-r", sandbox_path(box, "data/flintop/state-folders"));
    use_state_folder(box, "cron");
    assert_string_equal(condition(box), "ok");
    ASSERT_LACKS(FLINTOP_OK(box, "recover", "--mine", "--dry-run")->out, index);

    pid_t monitor = 0;
    assert_int_equal(sandbox_processes(box, "jobs", &monitor, 1), 1);
    assert_int_equal(kill(monitor, SIGKILL), 0);
    os_entry_patch(box, index, "{\"lastUpdateTime\": %lld}", (long long)test_now_ms() - 3600000);
    assert_string_equal(condition(box), "stale");
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", "--mine", "--dry-run")->out, "start plugin");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_job_is_seen_alive_and_dead_from_another_state_folder),
        SANDBOX_TEST(a_job_whose_folder_is_out_of_sight_is_judged_by_its_heartbeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
