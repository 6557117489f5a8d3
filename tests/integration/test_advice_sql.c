/* What a refused statement advises works when followed, and does no harm on the way. */
#include <string.h>

#include "tests/integration/local_index.h"
#include "tests/integration/spark_rig.h"

#define ALTER(box, name, options) SQL((box), "ALTER INDEX %s ON default.people WITH (%s)", (name), (options))

static void a_tables_option_is_changed_by_dropping_and_creating_it(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *manual = people_index(box, "a", INCREMENTAL), *stream = people_index(box, "b", AUTO);
    FLINTOP_OK(box, "refresh", manual, "--yes");
    WAIT_UNTIL(os_count(box, stream) == 2);

    ASSERT_CONTAINS(SQL_OK(box, "DROP TABLE default.people")->err, manual);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "refresh", manual, "--yes"), 1)->err, "CREATE TABLE");
    assert_int_equal(os_count(box, manual), 2);
    ASSERT_CONTAINS(SQL_OK(box, "CREATE TABLE default.people (id INT, name STRING) USING csv "
                                "OPTIONS (header 'true', nullValue 'Ann') LOCATION 'people'")
                        ->err,
                    "recover it");
    FLINTOP_OK(box, "refresh", manual, "--yes");
    ASSERT_LACKS(sandbox_dump(box, os_documents(box, manual)), "Ann");
    assert_int_equal(os_count(box, manual), 2);
    FLINTOP_OK(box, "recover", stream, "--yes");
    WAIT_UNTIL(!strstr(sandbox_dump(box, os_documents(box, stream)), "Ann") && os_count(box, stream) == 2);
}

static void a_slip_in_the_format_names_the_right_one(void **state)
{
    struct sandbox *box = *state;
    static const char *const slips[][2] = {
        {"jsonl", "{\"id\": 1}\n"}, {"NDJSON", "{\"id\": 1}\n"}, {"tsv", "1\ta\n"}, {"cvs", "1,a\n"}};
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++) {
        const char *table = sandbox_text(box, "t%zu", i);
        const char *start = sandbox_text(box, "CREATE TABLE default.%s (id INT, name STRING)", table);
        sandbox_write(box, sandbox_text(box, "%s/a", table), slips[i][1]);
        const char *advice =
            strstr(ASSERT_EXIT(SQL(box, "%s USING %s", start, slips[i][0]), 1)->err, "write USING");
        assert_non_null(advice);
        advice += strlen("write ");
        SQL_OK(box, "%s %.*s LOCATION '%s'; CREATE INDEX a ON default.%s (id); REFRESH INDEX a ON default.%s",
               start, (int)strcspn(advice, ";"), advice, table, table, table);
        assert_int_equal(os_count(box, sandbox_index(box, sandbox_text(box, "%s_a_index", table))), 1);
    }
}

static void drop_table_is_advised_only_for_a_table_that_exists(void **state)
{
    struct sandbox *box = *state;
    static const char *const tables[] = {"orc LOCATION '/t'", "csv LOCATION 'hdfs://b/t'",
                                         "csv OPTIONS (odd '1') LOCATION '/t'"};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        ASSERT_LACKS(ASSERT_EXIT(SQL(box, "CREATE TABLE default.t (id INT) USING %s", tables[i]), 1)->err,
                     "DROP TABLE");

    people_table(box);
    const char *create = "CREATE INDEX a ON default.people (id) WHERE abs(id) > 1";
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "%s", create), 1)->err, "DROP TABLE");
    SQL_OK(box, "DROP TABLE default.people");
    rig_use(box, "spark");
    SQL_OK(box, "%s", create);
}

static void a_plugin_of_the_wrong_role_is_named(void **state)
{
    struct sandbox *box = *state;
    const char *plugins = sandbox_path(box, "extra");
    RUN_OK(box, "install", "-D", "-t", plugins, sandbox_built(box, "tests/plugins/trick.so"));
    const char *create = "CREATE INDEX a ON default.t (id) WITH (auto_refresh = true)";
    FLINTOP_OK(box, "--plugin-dir", plugins, "sql", "CREATE TABLE default.t (id INT) USING trick");
    const char *said = ASSERT_EXIT(FLINTOP(box, "--plugin-dir", plugins, "sql", create), 1)->err;
    ASSERT_CONTAINS(said, "plugin trick is one-shot");
    ASSERT_CONTAINS(said, "leave auto_refresh off");
    FLINTOP_OK(box, "--plugin-dir", plugins, "sql",
               "CREATE INDEX a ON default.t (id); REFRESH INDEX a ON default.t");
    assert_int_equal(os_count(box, sandbox_index(box, "t_a_index")), 1);
    ASSERT_CONTAINS(
        ASSERT_EXIT(FLINTOP(box, "--plugin-dir", plugins, "sql", "INSERT INTO default.t VALUES (1)"), 1)->err,
        "cannot insert");

    people_table(box);
    const char *manual = people_index(box, "b", FULL);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "refresh", manual, "--yes", "--plugin", "auto"), 1)->err,
                    "turn auto_refresh on");
    FLINTOP_OK(box, "resume", manual, "--yes", "--plugin", "auto");
}

static void a_pause_is_advised_only_where_the_resume_will_work(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "a", AUTO);
    sandbox_write(box, "file", "");
    static const char *const hopeless[] = {"checkpoint_location = 'hdfs:///cp'",
                                           "checkpoint_location = 'file/cp'", "watermark_delay = '1 minute'"};
    for (size_t i = 0; i < sizeof hopeless / sizeof *hopeless; i++)
        ASSERT_LACKS(ASSERT_EXIT(ALTER(box, "a", hopeless[i]), 1)->err, "turn that off");

    static const char *const changes[] = {"checkpoint_location = 'moved'", "refresh_interval = '1 second'"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        ASSERT_CONTAINS(ASSERT_EXIT(ALTER(box, "a", changes[i]), 1)->err, "turn that off first");
        ASSERT_EXIT(ALTER(box, "a", FULL), 0);
        ASSERT_EXIT(ALTER(box, "a", sandbox_text(box, AUTO ", %s", changes[i])), 0);
    }
    people_add(box, 3);
    WAIT_UNTIL(os_count(box, index) == 3);
}

static void a_spark_streams_interval_changes_by_a_pause(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    const char *index = rig_failed_stream(box);
    FLINTOP_OK(box, "recover", index, "--yes");
    ASSERT_CONTAINS(ASSERT_EXIT(ALTER(box, "all_auto", "refresh_interval = '7 seconds'"), 1)->err,
                    "turn that off first");
    ASSERT_EXIT(ALTER(box, "all_auto", FULL), 0);
    struct program *resume = NULL;
    WAIT_UNTIL(!strstr((resume = ALTER(box, "all_auto", AUTO ", refresh_interval = '7 seconds'"))->err,
                       "lapses by itself"));
    ASSERT_EXIT(resume, 0);
    assert_string_equal(rig_option(box, index, "refresh_interval"), "7 seconds");
}

static void make_anew(struct sandbox *box, const char *index, const char *name, const char *options)
{
    FLINTOP_OK(box, "drop", index, "--yes");
    /* A Spark job that was dropped may write on for some beats. */
    WAIT_UNTIL(FLINTOP(box, "vacuum", index, "--yes")->status == 0);
    people_index(box, name, options);
}

static void what_no_alter_can_change_is_made_anew(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    const char *stream = recording_load(box, "covering-people-auto");
    rig_age(box, stream, "failed", 60);
    const char *said = ASSERT_EXIT(ALTER(box, "all_auto", "checkpoint_location = 's3://b/new'"), 1)->err;
    ASSERT_LACKS(said, "turn that off");
    ASSERT_CONTAINS(said, "drop and vacuum");
    make_anew(box, stream, "all_auto", AUTO ", checkpoint_location = 's3://b/new'");
    assert_string_equal(rig_option(box, stream, "checkpoint_location"), "s3://b/new");

    people_table(box);
    const char *full = people_index(box, "a", FULL);
    ASSERT_CONTAINS(ASSERT_EXIT(ALTER(box, "a", INCREMENTAL), 1)->err, "drop and vacuum");
    make_anew(box, full, "a", INCREMENTAL);
    assert_string_equal(rig_option(box, full, "incremental_refresh"), "true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_tables_option_is_changed_by_dropping_and_creating_it),
        SANDBOX_TEST(a_slip_in_the_format_names_the_right_one),
        SANDBOX_TEST(drop_table_is_advised_only_for_a_table_that_exists),
        SANDBOX_TEST(a_plugin_of_the_wrong_role_is_named),
        SANDBOX_TEST(a_pause_is_advised_only_where_the_resume_will_work),
        SANDBOX_TEST(a_spark_streams_interval_changes_by_a_pause),
        SANDBOX_TEST(what_no_alter_can_change_is_made_anew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
