/* A glob or a filter is not consent for each index that it matches. */
#include "tests/integration/staged_index.h"
#include "tests/support/terminal.h"

#define NOTE "do NOT restart"

static const char *failed_index(struct sandbox *box, const char *name)
{
    return staged_index(box, name, staged_stream(box, staged_checkpoint(box, name)), STAGED_FAILED);
}

static void ack(struct sandbox *box, const char *index)
{
    FLINTOP_OK(box, "ack", index, "--for", "1h", "--note", NOTE);
}

static void a_selection_skips_what_is_acked(void **state)
{
    struct sandbox *box = *state;
    const char *index = failed_index(box, "acked");
    ack(box, index);
    int64_t seq_no = os_entry_seq_no(box, index);
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", "--filter", "condition:failed", "--yes")->out, NOTE);
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", "flint_*", "--force", "--yes")->out, NOTE);
    ASSERT_CONTAINS(FLINTOP_OK(box, "drop", "flint_*", "--yes")->out, NOTE);
    ASSERT_CONTAINS(FLINTOP_OK(box, "ack", "flint_*", "--for", "9h", "--yes")->out, NOTE);
    assert_int_equal(os_entry_seq_no(box, index), seq_no);

    failed_index(box, "other");
    const char *plan = FLINTOP_OK(box, "recover", "flint_*", "--dry-run")->out;
    ASSERT_CONTAINS(plan, "1 recover, 1 skipped");
    ASSERT_CONTAINS(plan, NOTE);

    FLINTOP_OK(box, "ack", "flint_*", "--for", "0", "--yes");
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", "flint_*", "--dry-run")->out, "2 recover");
}

static void an_acked_index_that_is_named_shows_the_note_and_goes_ahead(void **state)
{
    struct sandbox *box = *state;
    const char *index = failed_index(box, "acked");
    failed_index(box, "other");
    ack(box, index);
    const char *plan = FLINTOP_OK(box, "recover", index, "*_other_*", "--dry-run")->out;
    ASSERT_CONTAINS(plan, "2 recover");
    ASSERT_CONTAINS(plan, NOTE);
    plan = FLINTOP_OK(box, "sql", "--dry-run", sandbox_text(box, "RECOVER INDEX JOB %s", index))->out;
    ASSERT_CONTAINS(plan, "claim the entry");
    ASSERT_CONTAINS(plan, NOTE);

    const char *corrupted = sandbox_index(box, "gone_index");
    os_entry_put(box, corrupted, "{}");
    ack(box, corrupted);
    FLINTOP_OK(box, "repair", "--filter", "condition:corrupted", "--yes");
    assert_non_null(os_entry(box, corrupted));
    ASSERT_CONTAINS(FLINTOP_OK(box, "repair", corrupted, "--yes")->err, NOTE);
    assert_null(os_entry(box, corrupted));
}

static void an_ack_given_after_the_plan_stops_it(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "gone_index");
    os_entry_put(box, index, "{}");
    struct terminal *terminal = DASHBOARD(box, 200, 50, "repair", "flint_*");
    WAIT_FOR(terminal, "[y/N]");
    ack(box, index);
    terminal_type(terminal, "y\n");
    WAIT_FOR(terminal, NOTE);
    assert_int_equal(terminal_wait_exit(terminal), 1);
    assert_non_null(os_entry(box, index));
}

static void marks_skip_what_is_acked_and_the_row_itself_does_not(void **state)
{
    struct sandbox *box = *state;
    ack(box, failed_index(box, "acked"));
    struct terminal *terminal = DASHBOARD(box, 200, 30, NULL);
    WAIT_FOR_LINE(terminal, "acked_index", "failed ack");
    terminal_type(terminal, "*r");
    WAIT_FOR(terminal, "skipped unless");
    terminal_type(terminal, "U" ARROW_UP "r");
    WAIT_FOR(terminal, "y Confirm");
    WAIT_FOR(terminal, "warning: it is acked");
}

static void a_selection_of_one_spares_what_may_be_foreign(void **state)
{
    struct sandbox *box = *state;
    const char *foreign = sandbox_index(box, "samples");
    os_ok(box, "PUT", "{\"settings\": {\"number_of_replicas\": 0}}", "/%s", foreign);
    ASSERT_EXIT(FLINTOP(box, "repair", "flint_*", "--yes"), 1);
    os_ok(box, "POST", "{\"n\": 1}", "/%s/_doc?refresh=true", foreign);
    ASSERT_EXIT(FLINTOP(box, "repair", "--filter", "condition:leftover", "--force", "--yes"), 1);
    ASSERT_EXIT(FLINTOP(box, "vacuum", "flint_*", "--force", "--yes"), 1);
    assert_int_equal(os_count(box, foreign), 1);
    FLINTOP_OK(box, "repair", foreign, "--yes");
    assert_false(os_index_exists(box, foreign));

    const char *untracked = failed_index(box, "untracked");
    os_entry_delete(box, untracked);
    ASSERT_EXIT(FLINTOP(box, "repair", "flint_*", "--yes"), 1);
    assert_null(os_entry(box, untracked));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGED_TEST(a_selection_skips_what_is_acked),
        STAGED_TEST(an_acked_index_that_is_named_shows_the_note_and_goes_ahead),
        STAGED_TEST(an_ack_given_after_the_plan_stops_it),
        STAGED_TEST(marks_skip_what_is_acked_and_the_row_itself_does_not),
        STAGED_TEST(a_selection_of_one_spares_what_may_be_foreign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
