/* Corruption cleanup: an entry whose data index is gone. */
#include "tests/integration/local_index.h"

static void recover_of_a_deleted_index_removes_its_entry(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "a", AUTO);
    os_index_delete(box, index);
    assert_string_equal(condition_of(box, index), "corrupted");
    FLINTOP_OK(box, "recover", index, "--dry-run");
    FLINTOP_OK(box, "describe", index);
    assert_non_null(os_entry(box, index));

    WAIT_UNTIL(os_state_is(box, index, "failed")); /* the job's last write would overtake the plan */
    ASSERT_CONTAINS(SQL_OK(box, "RECOVER INDEX JOB %s", index)->out, "entry was removed");
    assert_null(os_entry(box, index));
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_false(os_index_exists(box, index));
}

static void create_goes_on_after_cleanup(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *options =
        sandbox_text(box, AUTO ", checkpoint_location = '%s'", sandbox_path(box, "checkpoint"));
    const char *index = people_index(box, "a", options);
    WAIT_UNTIL(os_count(box, index) == 2);
    os_index_delete(box, index);
    people_add(box, 3);
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_string_equal(os_state(box, index), "failed");
    assert_string_equal(dig_text(os_entry(box, index), "error"), "the data index was deleted");
    assert_false(os_index_exists(box, index));

    people_index(box, "a", options);
    WAIT_UNTIL(os_count(box, index) == 3);
}

static void every_operation_cleans_up_but_not_inside_a_transaction(void **state)
{
    static const char *const operations[] = {"refresh", "recover", "pause", "resume",
                                             "repair",  "drop",    "vacuum"};
    static const char *const spared[] = {"empty", "creating", "vacuuming"};
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "gone_skipping_index");
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        os_entry_put(box, index, "{\"state\": \"refreshing\"}");
        FLINTOP_OK(box, operations[i], index, "--yes");
        assert_null(os_entry(box, index));
        for (size_t j = 0; j < sizeof spared / sizeof *spared; j++) {
            os_entry_put(box, index, "{\"state\": \"%s\"}", spared[j]);
            ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, operations[i], index, "--yes"), 1)->err, spared[j]);
            assert_string_equal(os_state(box, index), spared[j]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(recover_of_a_deleted_index_removes_its_entry),
        SANDBOX_TEST(create_goes_on_after_cleanup),
        SANDBOX_TEST(every_operation_cleans_up_but_not_inside_a_transaction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
