/* Create, refresh, pause, resume, drop and vacuum of local indices. */
#include <string.h>

#include "tests/integration/local_index.h"

static void incremental_refresh_takes_each_row_once(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "a", INCREMENTAL);
    assert_int_equal(os_count(box, index), 0);
    assert_int_equal(dig_int(os_entry(box, index), "jobStartTime"), 0);

    int64_t before_ms = test_now_ms();
    SQL_OK(box, "REFRESH INDEX a ON default.people");
    assert_int_equal(dig_int(os_ok(box, "GET", NULL, "/%s/_count", index), "count"), 2);
    json_t *entry = os_entry(box, index);
    assert_string_equal(dig_text(entry, "state"), "active");
    assert_true(dig_int(entry, "lastRefreshStartTime") >= before_ms);
    assert_true(dig_int(entry, "lastRefreshCompleteTime") > dig_int(entry, "lastRefreshStartTime"));

    SQL_OK(box, "INSERT INTO default.people VALUES (3, 'Cy')");
    ASSERT_CONTAINS(FLINTOP_OK(box, "refresh", index, "--yes")->out, "1 row written");
    assert_int_equal(os_count(box, index), 3);
    assert_int_equal(alias_count(box, index), 0);
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", index, "--yes")->out, "no job to recover");
}

static void pause_and_resume_keep_the_checkpoint(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "a", AUTO);
    WAIT_UNTIL(dig_int(job_of(box, index), "progress.rows") == 2);
    FLINTOP_OK(box, "pause", index, "--yes");
    assert_int_equal(live_jobs(box), 0);
    assert_string_equal(condition_of(box, index), "paused");
    assert_string_equal(dig_text(os_mapping(box, index), "_meta.options.incremental_refresh"), "true");
    FLINTOP_OK(box, "refresh", index, "--yes");

    people_add(box, 3);
    SQL_OK(box, "ALTER INDEX a ON default.people WITH (" AUTO ", checkpoint_location = '%s')",
           sandbox_path(box, "moved"));
    WAIT_UNTIL(os_count(box, index) == 3);
    WAIT_UNTIL(dig_int(job_of(box, index), "progress.rows") > 0);
    assert_int_equal(dig_int(job_of(box, index), "progress.rows"), 1);
    assert_string_equal(condition_of(box, index), "ok");
}

static void a_checkpoint_may_lie_under_home(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    FLINTOP_OK(box, "refresh", people_index(box, "a", INCREMENTAL ", checkpoint_location = '~/kept'"),
               "--yes");
    assert_true(test_file_exists(sandbox_path(box, "kept")));
    assert_false(test_file_exists(sandbox_path(box, "~")));
}

static void vacuum_removes_everything_and_spares_a_shared_checkpoint(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *folder = sandbox_path(box, "checkpoints");
    const char *outer =
        people_index(box, "a", sandbox_text(box, INCREMENTAL ", checkpoint_location = '%s'", folder));
    const char *inner = people_index(
        box, "b", sandbox_text(box, INCREMENTAL ", checkpoint_location = 'file://%s/b'", folder));
    FLINTOP_OK(box, "refresh", outer, inner, "--yes");
    FLINTOP_OK(box, "drop", outer, "--yes");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "vacuum", outer, "--yes"), 1)->err, inner);

    FLINTOP_OK(box, "drop", inner, "--yes");
    FLINTOP_OK(box, "vacuum", inner, "--yes");
    FLINTOP_OK(box, "vacuum", outer, "--yes");
    assert_false(os_index_exists(box, outer));
    assert_null(os_entry(box, outer));
    assert_false(test_file_exists(folder));
    SQL_OK(box, "DROP TABLE default.people");
}

static void only_its_home_starts_jobs_and_anybody_stops_them(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "a", AUTO);
    ASSERT_CONTAINS(ASSERT_EXIT(run_elsewhere(box, WORDS("recover", index, "--yes", "--force")), 1)->err,
                    "another flintop installation");

    ASSERT_EXIT(run_elsewhere(box, WORDS("pause", index, "--yes")), 0);
    assert_int_equal(alias_count(box, index), 0);
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_string_equal(os_state(box, index), "active");
    assert_string_equal(dig_text(job_of(box, index), "status"), "stopped");

    FLINTOP_OK(box, "resume", index, "--yes");
    ASSERT_EXIT(run_elsewhere(box, WORDS("drop", index, "--yes")), 0);
    people_add(box, 3);
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_string_equal(os_state(box, index), "deleted");
    assert_string_equal(dig_text(os_entry(box, index), "error"), "");
    assert_true(os_count(box, index) <= 2);
}

static void a_create_that_fails_leaves_nothing(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *create = people_create(box, "a", "index_settings = '{\"no_such_setting\": 1}'");
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "%s", create), 1)->err, "no_such_setting");
    assert_null(os_entry(box, sandbox_index(box, "people_a_index")));

    const char *index = people_index(box, "a", FULL);
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "%s", people_create(box, "a", FULL)), 1)->err, "already exists");
    int64_t seq_no = os_entry_seq_no(box, index);
    SQL_OK(box, "CREATE INDEX IF NOT EXISTS a ON default.people (id)");
    assert_int_equal(os_entry_seq_no(box, index), seq_no);
}

static void a_statement_does_not_reach_another_index_of_the_same_name(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "skipping", FULL);
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "DROP SKIPPING INDEX ON default.people"), 1)->err, "another index");
    assert_string_equal(os_state(box, index), "active");
}

static void names_with_punctuation_work_throughout(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    SQL_OK(box, "%s", people_create(box, "`A b/c,é?`", FULL));
    const char *index = sandbox_index(box, "people_a%20b%2fc%2cé%3f_index");
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_int_equal(dig_int(FLINTOP_JSON(box, "describe", index, "--json"), "docs"), 2);
    SQL_OK(box, "DROP INDEX `A b/c,é?` ON default.people; VACUUM INDEX `A b/c,é?` ON default.people");
    assert_int_equal(json_array_size(FLINTOP_JSON(box, "list", "--json")), 0);
}

static void entries_hold_only_what_flint_can_read(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "a", AUTO);
    json_t *ours = os_entry(box, index);
    json_t *flints = dig(recording_read(box, "covering-people-auto"), "log_entry._source");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(flints, key, value)
    {
        assert_non_null(json_object_get(ours, key));
        assert_int_equal(json_typeof(json_object_get(ours, key)), json_typeof(value));
    }
    json_object_foreach(ours, key, value)
    {
        assert_true(json_object_get(flints, key) || strncmp(key, "flintop", 7) == 0);
        assert_true(json_is_string(value) || json_is_integer(value) || json_is_boolean(value));
    }
    const json_t *log = os_ok(box, "GET", NULL, "/%s/_mapping", box->log);
    ASSERT_JSON_EQUAL(dig(json_object_get(log, box->log), "mappings"),
                      dig(json_object_get(recording_file(box, "system-indices.json"), box->log), "mappings"));
}

static void a_pause_that_is_refused_leaves_the_job_alone(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    sandbox_option(box, "monitor.interval=1h");
    const char *index = people_index(box, "a", AUTO);
    WAIT_UNTIL(dig_int(job_of(box, index), "progress.rows") == 2);
    os_ok(box, "PUT", "{\"index.blocks.read_only\": true}", "/%s/_settings", index);
    struct program *pause = FLINTOP(box, "pause", index, "--yes");
    os_ok(box, "PUT", "{\"index.blocks.read_only\": false}", "/%s/_settings", index);
    ASSERT_CONTAINS(ASSERT_EXIT(pause, 1)->err, "back as it was");
    assert_string_equal(condition_of(box, index), "ok");
    people_add(box, 3);
    WAIT_UNTIL(os_count(box, index) == 3);
}

static void vacuuming_a_copy_keeps_the_record_of_the_original(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "a", FULL);
    const char *record =
        sandbox_path(box, sandbox_text(box, "data/flintop/indices/%s.json",
                                       dig_text(os_mapping(box, index), "_meta.properties.flintop.key")));
    sandbox_write(box, record,
                  sandbox_replace(box, sandbox_read(box, record), box->url, "https://production.example"));
    SQL_OK(box, "DROP INDEX a ON default.people; VACUUM INDEX a ON default.people");
    assert_true(test_file_exists(record));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(incremental_refresh_takes_each_row_once),
        SANDBOX_TEST(pause_and_resume_keep_the_checkpoint),
        SANDBOX_TEST(a_checkpoint_may_lie_under_home),
        SANDBOX_TEST(vacuum_removes_everything_and_spares_a_shared_checkpoint),
        SANDBOX_TEST(only_its_home_starts_jobs_and_anybody_stops_them),
        SANDBOX_TEST(a_create_that_fails_leaves_nothing),
        SANDBOX_TEST(a_statement_does_not_reach_another_index_of_the_same_name),
        SANDBOX_TEST(names_with_punctuation_work_throughout),
        SANDBOX_TEST(entries_hold_only_what_flint_can_read),
        SANDBOX_TEST(a_pause_that_is_refused_leaves_the_job_alone),
        SANDBOX_TEST(vacuuming_a_copy_keeps_the_record_of_the_original),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
