/* A source that is out of reach, as an operator meets it: the rows stay, and the advice works. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "tests/integration/local_index.h"
#include "tests/support/other_file_system.h"

static void unmount(struct sandbox *box)
{
    assert_int_equal(rename(sandbox_path(box, "people"), sandbox_path(box, "disk")), 0);
    assert_int_equal(symlink(other_file_system(box), sandbox_path(box, "people")), 0);
}

/* Runs the command that stands between backticks in the text. */
static struct program *follow_advice(struct sandbox *box, const char *text)
{
    char verb[16], index[128], flag[16];
    ASSERT_CONTAINS(text, "`flintop ");
    assert_int_equal(sscanf(strstr(text, "`flintop "), "`flintop %15s %127s %15[^`]", verb, index, flag), 3);
    return FLINTOP_OK(box, verb, index, flag, "--yes");
}

static void a_refresh_is_refused_until_it_is_forced(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "i", INCREMENTAL);
    ASSERT_CONTAINS(FLINTOP_OK(box, "refresh", index, "--yes")->out, "2 rows written, 0 deleted");
    unmount(box);
    const char *refusal = ASSERT_EXIT(FLINTOP(box, "refresh", index, "--yes"), 1)->err;
    assert_int_equal(os_count(box, index), 2);
    assert_string_equal(condition_of(box, index), "refresh_failed");

    const struct program *forced = follow_advice(box, refusal);
    ASSERT_CONTAINS(forced->out, "0 rows written, 2 deleted");
    ASSERT_CONTAINS(forced->err, sandbox_path(box, "people/a.csv"));
    assert_int_equal(os_count(box, index), 0);
}

static void a_stream_is_stalled_until_it_is_forced(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "i", AUTO);
    WAIT_UNTIL(os_count(box, index) == 2);
    unmount(box);
    WAIT_UNTIL(strstr(dig_text(os_entry(box, index), "flintopStall"), "--force"));
    WAIT_UNTIL(text_equal(condition_of(box, index), "stalled"));
    FLINTOP_OK(box, "recover", index, "--yes");
    WAIT_UNTIL(text_equal(condition_of(box, index), "stalled"));
    assert_int_equal(os_count(box, index), 2);

    follow_advice(box, dig_text(os_entry(box, index), "flintopStall"));
    const char *log = dig_text(job_of(box, index), "log");
    WAIT_UNTIL(strstr(sandbox_read(box, log), "deleted 2 rows"));
    ASSERT_CONTAINS(sandbox_read(box, log), sandbox_path(box, "people/a.csv"));
    assert_int_equal(os_count(box, index), 0);
    assert_string_equal(condition_of(box, index), "ok");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_refresh_is_refused_until_it_is_forced),
        SANDBOX_TEST(a_stream_is_stalled_until_it_is_forced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
