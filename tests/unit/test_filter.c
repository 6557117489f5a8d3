/* The filter of the dashboard and of --filter. */
#include "core/model/note.h"
#include "core/poll/filter.h"
#include "tests/unit/row_sketch.h"

static void filters_narrow_by_text_and_by_field(void **state)
{
    struct snapshot_row row = judged(*state, SKETCH("failed", .mode = MODE_AUTO, .fields = REFUSED_ROWS));
    row.notes = 1U << NOTE_RELAPSED;
    const char *matching[] = {
        "",
        " LOGS_i ",
        "fail",
        "condition:failed cause:block ds:glue",
        "!ds:gl",
        "!",
        "ds:gl*",
        "condition:stale,failed",
        "note:",
        "note:rel",
        "flint_*_i_index",
        "error:forbidden/8",
        "kind:cov mode:auto home:spark table:db.logs job:job-1 fix:recover severity:crit acked:no"};
    const char *others[] = {"people",       "logs !failed", "ds:gl",   "cause:disk", "note:empty",
                            "condition:ok", "health:",      "!cause:", "logs*"};
    for (size_t i = 0; i < COUNT_OF(matching) + COUNT_OF(others); i++) {
        const char *text = i < COUNT_OF(matching) ? matching[i] : others[i - COUNT_OF(matching)];
        struct filter *filter = NULL;
        assert_int_equal(filter_parse(&filter, text, NULL), 0);
        bool matches = filter_matches(filter, &row);
        filter_free(filter);
        if (matches != (i < COUNT_OF(matching)))
            FAIL_TEST("\"%s\" %s", text, matches ? "matches" : "does not match");
    }
    struct filter *filter = NULL;
    struct error err;
    assert_int_equal(filter_parse(&filter, "logs colour:red", &err), -1);
    assert_int_equal(err.kind, ERROR_USAGE);
    ASSERT_CONTAINS(err.message, "\"colour\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(filters_narrow_by_text_and_by_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
