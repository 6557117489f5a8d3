/* Real failures of a local stream: each gets its cause, and doing as that advises brings the rows in. */
#include <signal.h>

#include "tests/integration/local_index.h"

static const char *running_stream(struct sandbox *box)
{
    people_table(box);
    const char *index = people_index(box, "a", AUTO);
    WAIT_UNTIL(os_count(box, index) == 2);
    return index;
}

/* Returns the error. */
static const char *await_cause(struct sandbox *box, const char *index, const char *cause, const char *retry)
{
    WAIT_UNTIL(os_state_is(box, index, "failed"));
    json_t *described = FLINTOP_JSON(box, "describe", index, "--json");
    assert_string_equal(dig_text(described, "cause"), cause);
    assert_string_equal(dig_text(described, "retry"), retry);
    return dig_text(described, "error");
}

static void recover_to(struct sandbox *box, const char *index, int64_t rows)
{
    FLINTOP_OK(box, dig_text(FLINTOP_JSON(box, "list", index, "--json"), "0.fix"), index, "--yes");
    WAIT_UNTIL(os_count(box, index) == rows);
    FLINTOP_OK(box, "check");
}

static void a_write_block_is_lifted(void **state)
{
    struct sandbox *box = *state;
    const char *index = running_stream(box);
    os_write_block(box, index, true);
    people_add(box, 3);
    await_cause(box, index, "block", "helps");
    ASSERT_LACKS(ASSERT_EXIT(FLINTOP(box, "check"), 2)->out, "fix: recover");
    os_write_block(box, index, false);
    recover_to(box, index, 3);
}

static void a_closed_index_is_opened_and_no_row_is_blamed(void **state)
{
    struct sandbox *box = *state;
    const char *index = running_stream(box);
    os_ok(box, "POST", NULL, "/%s/_close", index);
    people_add(box, 3);
    const char *error = await_cause(box, index, "closed", "helps");
    ASSERT_LACKS(error, "row ");
    ASSERT_LACKS(error, ", line ");
    os_ok(box, "POST", NULL, "/%s/_open", index);
    recover_to(box, index, 3);
}

static void a_bad_file_is_mended(void **state)
{
    struct sandbox *box = *state;
    const char *index = running_stream(box);
    const char *path = sandbox_write(box, "people/3.csv", "id,name\nthree,Cy\n");
    ASSERT_CONTAINS(await_cause(box, index, "source", "futile"), path);
    people_add(box, 3);
    recover_to(box, index, 3);
}

static void a_killed_job_is_started_again(void **state)
{
    struct sandbox *box = *state;
    const char *index = running_stream(box);
    int64_t worker = dig_int(job_of(box, index), "worker_pid");
    assert_true(worker > 1);
    assert_int_equal(kill((pid_t)worker, SIGKILL), 0);
    await_cause(box, index, "killed", "helps");
    people_add(box, 3);
    recover_to(box, index, 3);
}

static void a_deleted_index_is_repaired_and_created_again(void **state)
{
    struct sandbox *box = *state;
    const char *index = running_stream(box);
    os_index_delete(box, index);
    WAIT_UNTIL(os_state_is(box, index, "failed"));
    FLINTOP_OK(box, dig_text(FLINTOP_JSON(box, "list", "--json"), "0.fix"), index, "--yes");
    people_index(box, "a", AUTO);
    WAIT_UNTIL(os_count(box, index) == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_write_block_is_lifted),
        SANDBOX_TEST(a_closed_index_is_opened_and_no_row_is_blamed),
        SANDBOX_TEST(a_bad_file_is_mended),
        SANDBOX_TEST(a_killed_job_is_started_again),
        SANDBOX_TEST(a_deleted_index_is_repaired_and_created_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
