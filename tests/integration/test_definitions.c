/* export, SHOW CREATE, diff and apply. */
#include "core/base/memory.h"
#include "core/base/text.h"
#include "tests/integration/local_index.h"
#include "tests/integration/spark_rig.h"

static const char *export_to(struct sandbox *box, const char *file)
{
    const char *text = FLINTOP_OK(box, "export")->out;
    sandbox_write(box, file, text);
    return text;
}

static void an_export_creates_the_same_indices_on_another_machine(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "every", INCREMENTAL);
    SQL_OK(box, "CREATE SKIPPING INDEX ON default.people (id MIN_MAX, name VALUE_SET(7));"
                "CREATE INDEX few ON default.people (name) WITH (auto_refresh = false);"
                "CREATE INDEX gone ON default.people (id); DROP INDEX gone ON default.people");
    const char *text = export_to(box, "all.sql");
    assert_int_equal(count_in(text, "CREATE "), 4);
    assert_true(text_has_prefix(text, "CREATE TABLE"));
    assert_string_equal(FLINTOP_OK(box, "diff", "-f", "all.sql")->out, "");
    ASSERT_CONTAINS(
        text, dig_text(FLINTOP_JSON(box, "sql", "--json", "SHOW CREATE SKIPPING INDEX ON default.people"),
                       "0.statement"));
    assert_int_equal(count_in(FLINTOP_OK(box, "export", index)->out, "CREATE "), 2);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "export", "nothing*"), 1), "nothing*");

    FLINTOP_OK(box, "drop", "--filter", "state:active", "--yes");
    FLINTOP_OK(box, "vacuum", "flint_*", "--yes");
    ASSERT_EXIT(run_elsewhere(box, WORDS("apply", "-f", "all.sql", "--yes")), 0);
    assert_string_equal(run_elsewhere(box, WORDS("export"))->out, text);
}

static void flints_own_indices_equal_their_export(void **state)
{
    struct sandbox *box = *state;
    for (const char *const *name =
             WORDS("covering-people-auto", "covering-people-id-expression-full", "skipping-people-full");
         *name; name++)
        recording_load(box, *name);
    assert_int_equal(count_in(export_to(box, "all.sql"), "CREATE "), 3);
    assert_string_equal(FLINTOP_OK(box, "diff", "-f", "all.sql")->out, "");
    ASSERT_CONTAINS(FLINTOP_OK(box, "apply", "-f", "all.sql")->out, "nothing to do");
}

static void apply_creates_and_alters_and_rebuilds_only_when_asked(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *altered = people_index(box, "altered", INCREMENTAL), *kept = people_index(box, "kept", FULL),
               *narrowed = people_index(box, "narrowed", FULL),
               *added = sandbox_index(box, "people_added_index");
    sandbox_write(box, "wanted.sql",
                  sandbox_text(box, "%s;\n%s;\nCREATE INDEX narrowed ON default.people (id);\n",
                               people_create(box, "altered", AUTO), people_create(box, "added", FULL)));

    const json_t *found =
        sandbox_json(box, "%s", ASSERT_EXIT(FLINTOP(box, "diff", "-f", "wanted.sql", "--json"), 1)->out);
    assert_string_equal(dig_text(found, "0.remedy"), "alter");
    assert_string_equal(dig_text(found, "1.remedy"), "create");
    assert_string_equal(dig_text(found, "2.remedy"), "rebuild");
    assert_string_equal(dig_text(found, "2.differences.0.part"), "columns");
    assert_string_equal(dig_text(found, "3.name"), kept);
    assert_string_equal(dig_text(found, "3.state"), "not in the file");

    ASSERT_CONTAINS(SAID(FLINTOP(box, "apply", "-f", "wanted.sql"), 1), "no --yes");
    FLINTOP_OK(box, "apply", "-f", "wanted.sql", "--rebuild", "--dry-run");
    assert_null(os_entry(box, added));

    int64_t untouched = os_entry_seq_no(box, narrowed);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "apply", "-f", "wanted.sql", "--yes"), 1), "needs --rebuild");
    assert_string_equal(os_state(box, altered), "refreshing");
    assert_string_equal(os_state(box, added), "active");
    assert_int_equal(os_entry_seq_no(box, narrowed), untouched);

    FLINTOP_OK(box, "apply", "-f", "wanted.sql", "--rebuild", "--yes");
    assert_int_equal(json_array_size(dig(os_mapping(box, narrowed), "_meta.indexedColumns")), 1);
    assert_int_equal(os_count(box, narrowed), 2);
    assert_string_equal(os_state(box, kept), "active");

    untouched = os_entry_seq_no(box, narrowed);
    ASSERT_CONTAINS(FLINTOP_OK(box, "apply", "-f", "wanted.sql", "--rebuild", "--yes")->out, "nothing to do");
    assert_int_equal(os_entry_seq_no(box, narrowed), untouched);
}

static void a_file_that_cannot_be_applied_whole_changes_nothing(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    static const struct {
        const char *second, *said;
    } files[] = {
        {"DROP INDEX i ON default.people", "CREATE"},
        {"CREATE INDEX first ON default.people (name)", "twice"},
        {"CREATE INDEX other ON default.people (age)", "age"},
        {"CREATE INDEX", "line 2"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        sandbox_write(box, "bad.sql",
                      sandbox_text(box, "%s;\n%s", people_create(box, "first", FULL), files[i].second));
        struct program *apply = FLINTOP(box, "apply", "-f", "bad.sql", "--yes");
        assert_int_not_equal(apply->status, 0);
        ASSERT_CONTAINS(apply->err, files[i].said);
        assert_null(os_entry(box, sandbox_index(box, "people_first_index")));
    }
    ASSERT_EXIT(FLINTOP(box, "diff", "-f", "bad.sql"), 2);
    ASSERT_EXIT(FLINTOP(box, "diff", "-f", "absent.sql"), 2);
}

static void define(struct sandbox *box, const char *catalog, const char *name, const char *query,
                   const char *checkpoint)
{
    const char *index = sandbox_text(box, "flint_%s_db_%s", catalog, name);
    os_ok(box, "PUT",
          sandbox_text(
              box,
              "{\"mappings\":{\"_meta\":{\"kind\":\"mv\",\"name\":\"%s.db.%s\",\"source\":\"SELECT %s FROM "
              "%s.db.t\",\"version\":\"1.0.0\",\"indexedColumns\":[],\"properties\":{},\"options\":{"
              "\"auto_refresh\":\"true\",\"checkpoint_location\":\"%s\"}}}}",
              catalog, name, query, catalog, checkpoint),
          "/%s", index);
}

static void two_profiles_may_differ_in_catalog_and_checkpoint_prefix(void **state)
{
    struct sandbox *box = *state;
    const char *staging = sandbox_text(box, "%sa", box->datasource),
               *prod = sandbox_text(box, "%sb", box->datasource);
    sandbox_write(
        box, "config/flintop/config.ini",
        sandbox_text(
            box, "[profile staging]\nurl = %s\ndatasource = %s\n[profile prod]\nurl = %s\ndatasource = %s\n",
            box->url, staging, box->url, prod));
    define(box, staging, "same", "a", "s3://staging/checkpoints/same");
    define(box, prod, "same", "a", "s3://prod/flint/same");
    assert_string_equal(ASSERT_EXIT(FLINTOP_BARE(box, "diff", "--profiles", "staging,prod"), 0)->out, "");

    define(box, staging, "other", "a, b", "s3://staging/checkpoints/other");
    define(box, prod, "other", "a", "s3://prod/flint/other");
    define(box, prod, "extra", "a", "s3://prod/flint/extra");
    const char *said = ASSERT_EXIT(FLINTOP_BARE(box, "diff", "--profiles", "staging,prod"), 1)->out;
    ASSERT_CONTAINS(said, "- query in staging: SELECT a, b");
    ASSERT_CONTAINS(said, "_db_extra: only in prod");
    ASSERT_LACKS(said, "same");
}

static void a_dry_run_plans_each_statement_after_those_before(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "i", FULL), *create = people_create(box, "i", AUTO);
    int64_t untouched = os_entry_seq_no(box, index);
    const char *again =
        sandbox_text(box, "DROP INDEX i ON default.people; VACUUM INDEX i ON default.people; %s", create);

    ASSERT_CONTAINS(FLINTOP_OK(box, "sql", "--dry-run", again)->out, "start");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "sql", "--dry-run", sandbox_text(box, "%s; %s", again, create)), 1),
                    "exists");
    FLINTOP_OK(box, "sql", "--dry-run",
               "CREATE TABLE default.more (id INT) USING csv LOCATION 'people';"
               "CREATE INDEX i ON default.more (id); REFRESH INDEX i ON default.more");
    assert_int_equal(os_entry_seq_no(box, index), untouched);
    ASSERT_LACKS(SQL_OK(box, "SHOW TABLES")->out, "more");
}

#define VIEW_ON(name)                                                          \
    "CREATE MATERIALIZED VIEW default." name " AS SELECT a FROM t WITH (" AUTO \
    ", checkpoint_location = 's3://b/cp');"

static void a_dry_run_sees_who_would_share_a_checkpoint(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    const char *said = SAID(FLINTOP(box, "sql", "--dry-run", VIEW_ON("a") VIEW_ON("b")), 1);
    ASSERT_CONTAINS(said, sandbox_text(box, "the same as that of %s", sandbox_index(box, "a")));

    /* One that is vacuumed by then shares nothing. */
    define(box, box->datasource, "old", "a", "s3://b/cp");
    os_log_create(box);
    os_entry_put(box, sandbox_text(box, "flint_%s_db_old", box->datasource),
                 "{\"state\": \"deleted\", \"lastUpdateTime\": 7}");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "sql", "--dry-run", VIEW_ON("a")), 1), "[shared_checkpoint]");
    ASSERT_LACKS(SAID(FLINTOP(box, "sql", "--dry-run", "VACUUM MATERIALIZED VIEW db.old;" VIEW_ON("a")), 0),
                 "[shared_checkpoint]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(an_export_creates_the_same_indices_on_another_machine),
        SANDBOX_TEST(flints_own_indices_equal_their_export),
        SANDBOX_TEST(apply_creates_and_alters_and_rebuilds_only_when_asked),
        SANDBOX_TEST(a_file_that_cannot_be_applied_whole_changes_nothing),
        SANDBOX_TEST(two_profiles_may_differ_in_catalog_and_checkpoint_prefix),
        SANDBOX_TEST(a_dry_run_plans_each_statement_after_those_before),
        SANDBOX_TEST(a_dry_run_sees_who_would_share_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
