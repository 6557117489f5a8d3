/* Rows that OpenSearch turns down, of which the plugin hears late. */
#include <stdlib.h>

#include "core/base/memory.h"
#include "tests/unit/fake_host.h"

static struct fake *words(void **state, const char *options)
{
    struct fake *fake = fake_new(*state, "csv", "s string", options);
    fake->refused = "faulty"; /* a summary holds its path, and a random folder name must not spell this */
    return fake;
}

static void the_first_is_named_by_file_and_line_until_it_is_mended(void **state)
{
    struct fake *fake = words(state, "header=true&multiLine=true");
    fake_write(fake, "a", "s\none\n");
    fake_write(fake, "b", "s\n\n\"two\nlines\"\nx\nfaulty\nfaulty\n");
    fake_write(fake, "c", "s\nfaulty\n");
    for (int again = 0; again < 2; again++) {
        assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
        ASSERT_CONTAINS(fake->failure, "table/b, line 6: ");
        ASSERT_CONTAINS(fake->failure, "unfit");
        assert_int_equal(fake->retry, FLINTOP_RETRY_FUTILE);
    }
    fake_write(fake, "b", "s\n");
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    ASSERT_CONTAINS(fake->failure, "table/c, line 2: ");
    fake->refused = NULL; /* as when a limit is raised */
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`s`:`one`},{`s`:`faulty`}]");
}

static void a_dropped_row_leaves_no_older_one_and_is_not_missed_later(void **state)
{
    struct fake *fake = words(state, "mode=DROPMALFORMED");
    fake_write(fake, "a", "1\n2\n3\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    fake_write(fake, "a", "1\nfaulty\n3\nfaulty");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`s`:`1`},{`s`:`3`}]");
    ASSERT_CONTAINS(fake->warnings, "skipped 2 malformed rows");
    ASSERT_CONTAINS(fake->warnings, "table/a, line 4: ");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    assert_int_equal(fake->writes + fake->sweeps, 0);
    fake_append(fake, "a", "\n5\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`s`:`1`},{`s`:`3`},{`s`:`5`}]");
    assert_int_equal(fake->writes, 2);
    assert_int_equal(fake->sweeps, 0);
}

static void lines_are_known_throughout_a_long_file_with_gaps(void **state)
{
    struct fake *fake = words(state, "");
    const char *rows = sandbox_repeat(*state, "fine\n\n", 90000);
    fake_write(fake, "a", sandbox_text(*state, "%sfaulty\n%s", rows, rows));
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "line 180001: ");
    assert_true(fake->writes < 180000);
}

static void a_rejected_summary_names_its_file(void **state)
{
    for (int drops = 0; drops < 2; drops++) {
        struct fake *fake = words(state, drops ? "mode=DROPMALFORMED" : "");
        fake_index(fake, "s:VALUE_SET");
        fake_write(fake, "a", "fine\n");
        fake_write(fake, "b", "faulty\n");
        assert_int_equal(fake_run(fake, REFRESHER_FULL), drops ? 0 : -1);
        ASSERT_CONTAINS(drops ? fake->warnings : fake->failure, "table/b, line 1");
        assert_int_equal(json_object_size(fake->documents), 1);
        assert_int_equal(fake->sweeps, 0);
    }
}

static void random_changes_and_kills_leave_exactly_the_accepted_rows(void **state)
{
    unsigned short seed[3] = {1, 2, 3};
    struct fake *fresh = words(state, "mode=DROPMALFORMED"), *fake = words(state, "mode=DROPMALFORMED");
    for (int round = 0; round < 150; round++) {
        const char *name = nrand48(seed) % 2 ? "a" : "b", *text = "";
        for (long rows = nrand48(seed) % 4; rows > 0; rows--)
            text = sandbox_text(*state, "%s%s%d%s", text, nrand48(seed) % 3 ? "" : "faulty", round,
                                nrand48(seed) % 4 ? "\n" : "");
        (nrand48(seed) % 3 ? fake_append : fake_write)(fake, name, text);
        fake->calls_left = (int)(nrand48(seed) % 8);
        if (fake_run(fake, nrand48(seed) % 4 ? REFRESHER_INCREMENTAL : REFRESHER_FULL) < 0) {
            assert_true(fake->dead);
            continue;
        }
        ASSERT_LACKS(fake->warnings, "the index lacks");
        json_object_clear(fresh->documents);
        json_object_clear(fresh->checkpoint);
        fake_run_ok(fresh, REFRESHER_FULL);
        ASSERT_JSON_EQUAL(fake->documents, fresh->documents);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(the_first_is_named_by_file_and_line_until_it_is_mended),
        OFFLINE_TEST(a_dropped_row_leaves_no_older_one_and_is_not_missed_later),
        OFFLINE_TEST(lines_are_known_throughout_a_long_file_with_gaps),
        OFFLINE_TEST(a_rejected_summary_names_its_file),
        OFFLINE_TEST(random_changes_and_kills_leave_exactly_the_accepted_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
