/* rebuild, and a script that does the same by hand. tests/faults/test_sweep_rebuild.c interrupts it. */
#include <stdio.h>

#include "core/base/text.h"
#include "tests/integration/local_index.h"
#include "tests/integration/spark_rig.h"
#include "tests/support/proc.h"

#define VIEW(query)                                \
    "CREATE MATERIALIZED VIEW default.v AS " query \
    " WITH (auto_refresh = true, checkpoint_location = 's3://b/v')"

static const char *uuid_of(struct sandbox *box, const char *index)
{
    return dig_text(json_object_get(os_ok(box, "GET", NULL, "/%s/_settings", index), index),
                    "settings.index.uuid");
}

static void a_local_stream_is_rebuilt_from_its_own_definition_or_a_file(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "i", AUTO), *uuid = uuid_of(box, index);
    const char *definition = FLINTOP_OK(box, "export")->out;

    ASSERT_CONTAINS(SAID(FLINTOP(box, "rebuild", index), 1), "--yes");
    FLINTOP_OK(box, "rebuild", index, "--yes");
    assert_string_not_equal(uuid_of(box, index), uuid);
    WAIT_UNTIL(os_count(box, index) == 2);
    assert_string_equal(FLINTOP_OK(box, "export")->out, definition);
    assert_int_equal(live_jobs(box), 1);

    sandbox_write(box, "new.sql", "CREATE INDEX i ON default.people (name)");
    FLINTOP_OK(box, "rebuild", index, "-f", "new.sql", "--yes");
    assert_null(dig(os_documents(box, index), "0._source.id"));
    assert_int_equal(os_count(box, index), 2);
    assert_int_equal(live_jobs(box), 0);
    FLINTOP_OK(box, "check");
    assert_int_equal(os_count(box, box->log), 1);
}

static void nothing_is_dropped_that_could_not_be_created_again(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "i", FULL);
    int64_t untouched = os_entry_seq_no(box, index);

    sandbox_write(box, "new.sql", "CREATE INDEX i ON default.people (age)");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "rebuild", index, "-f", "new.sql", "--yes"), 1),
                    "its create would be refused");
    sandbox_write(box, "new.sql", people_create(box, "other", FULL));
    assert_int_not_equal(FLINTOP(box, "rebuild", index, "-f", "new.sql", "--yes")->status, 0);
    ASSERT_CONTAINS(SAID(run_elsewhere(box, WORDS("rebuild", index, "--yes")), 1), "has no table");
    assert_int_equal(os_entry_seq_no(box, index), untouched);
    assert_int_equal(os_count(box, box->log), 1);

    /* Not even behind an operation that it would first wait for. */
    sandbox_write(box, "new.sql", "CREATE INDEX i ON default.people (age)");
    os_entry_patch(box, index, "{\"state\": \"updating\", \"lastUpdateTime\": %lld}",
                   (long long)test_now_ms());
    ASSERT_CONTAINS(SAID(FLINTOP(box, "rebuild", index, "-f", "new.sql", "-n"), 1),
                    "its create would be refused");
    ASSERT_CONTAINS(FLINTOP_OK(box, "rebuild", index, "-n")->out, "wait for the operation that is under way");
}

static void rows_that_would_not_come_back_are_deleted_only_by_force(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "i", FULL);
    FLINTOP_OK(box, "refresh", index, "--yes");

    ASSERT_EXIT(
        run_elsewhere(
            box,
            WORDS("sql", "CREATE TABLE default.people (id INT, name STRING) USING csv LOCATION 'people'")),
        0);
    ASSERT_CONTAINS(SAID(run_elsewhere(box, WORDS("rebuild", index, "-n")), 1), "its home is another");
    assert_int_equal(rename(sandbox_path(box, "people"), sandbox_path(box, "unmounted")), 0);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "rebuild", index, "-n"), 1), "no row would come back");
    FLINTOP_OK(box, "rebuild", index, "-n", "--force");

    SQL_OK(box, "DROP TABLE default.people");
    rig_use(box, "spark");
    const char *failed = rig_failed_stream(box);
    os_entry_patch(box, failed, "{\"error\": \"[TABLE_OR_VIEW_NOT_FOUND] people\"}");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "rebuild", failed, "-n"), 1), "table or database missing");
    /* A glob brings back nothing that was dropped. */
    os_entry_patch(box, failed, "{\"state\": \"deleted\"}");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "rebuild", sandbox_text(box, "%s*", failed), "-n"), 0),
                    "skipped unless");
}

static void a_rebuild_respects_what_others_have_done_meanwhile(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "i", FULL), *uuid = uuid_of(box, index);
    const char *narrow = sandbox_text(box, "CREATE INDEX i ON %s.default.people (id)", box->datasource);

    /* It gives way to a later one, and leaves that one's record. */
    os_entry_patch(box, index, "{\"state\": \"updating\", \"lastUpdateTime\": %lld}",
                   (long long)test_now_ms());
    struct program *first = FLINTOP_START(box, "rebuild", index, "--yes", "-ospark.beat_interval=100ms");
    WAIT_UNTIL(rig_has_said(first, "waiting for the operation"));
    rig_save_rebuild(box, index, narrow, uuid, "local");
    os_entry_patch(box, index, "{\"state\": \"active\"}");
    ASSERT_CONTAINS(SAID(program_wait(first), 1), "another rebuild");
    assert_string_equal(os_state(box, index), "active");

    /* A new index of another definition is not the one that it was to make. */
    rig_save_rebuild(box, index, narrow, "an-earlier-one", "local");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "rebuild", index, "--yes"), 1), "another definition");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "repair", "flint_*", "--force", "--yes"), 1), "full name");

    /* One that is made from the file already is kept. */
    sandbox_write(box, "same.sql", people_create(box, "i", FULL));
    FLINTOP_OK(box, "rebuild", index, "-f", "same.sql", "--yes");
    assert_string_equal(uuid_of(box, index), uuid);
    assert_int_equal(os_count(box, index), 2);

    /* A retry of the first does not take a new index for its old one. */
    const json_t *plans = FLINTOP_JSON(box, "jobs", "--json");
    const char *failed = NULL;
    for (size_t i = 0; i < json_array_size(plans); i++)
        if (text_equal(dig_text(json_array_get(plans, i), "items.0.status"), "failed"))
            failed = dig_text(json_array_get(plans, i), "id");
    ASSERT_CONTAINS(FLINTOP_OK(box, "jobs", "--retry", failed, "-n")->out, "drop it");
    FLINTOP_OK(box, "rebuild", index, "--yes");
    ASSERT_CONTAINS(FLINTOP_OK(box, "jobs", "--retry", failed, "--yes")->out, "created anew");

    /* With nothing else left of it, an export still has all that it takes. */
    os_ok(box, "DELETE", NULL, "/%s", index);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "export"), 1), "cannot be exported");
    rig_save_rebuild(box, index, narrow, uuid, "local");
    ASSERT_CONTAINS(FLINTOP_OK(box, "export")->out, "CREATE TABLE");
    FLINTOP_OK(box, "repair", index, "--force", "--yes");
    assert_int_equal(os_count(box, box->log), 1);
}

static void a_spark_stream_is_rebuilt_on_a_fresh_checkpoint(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "v");
    rig_use(box, "spark");
    SQL_OK(box, VIEW("SELECT a FROM t"));
    pid_t old_job = rig_stream_pid(box);

    FLINTOP_OK(box, "rebuild", index, "--yes");
    assert_false(is_running(old_job));
    assert_true(text_has_prefix(rig_option(box, index, "checkpoint_location"), "s3://b/v.rebuilt-"));
    assert_string_equal(rig_condition(box, index), "ok");
    /* The file that it was created from still describes it. */
    sandbox_write(box, "v.sql", VIEW("SELECT a FROM t"));
    FLINTOP_OK(box, "diff", "-f", "v.sql");
    assert_int_equal(rig_count(box, "broken"), 0);
}

static void an_unfinished_rebuild_is_a_problem_until_another_machine_finishes_it(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "v");
    rig_use(box, "spark");
    SQL_OK(box, VIEW("SELECT a FROM t"));
    SQL_OK(box, "DROP MATERIALIZED VIEW default.v");

    rig_set(box, "refuse", "");
    sandbox_write(box, "v.sql", VIEW("SELECT b FROM t"));
    ASSERT_CONTAINS(SAID(FLINTOP(box, "rebuild", index, "-f", "v.sql", "--yes"), 1),
                    "its definition is saved");
    rig_clear(box, "refuse");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "check"), 1), "rebuilding");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "check", "-o", "watch.stuck_after=10ms"), 2), "rebuilding");
    ASSERT_CONTAINS(FLINTOP_OK(box, "export")->out, "SELECT b");
    ASSERT_CONTAINS(SAID(SQL(box, VIEW("SELECT c FROM t")), 1), "rebuil");

    ASSERT_EXIT(run_elsewhere(box, WORDS("rebuild", index, "--yes")), 0);
    assert_string_equal(dig_text(os_mapping(box, index), "_meta.source"), "SELECT b FROM t");
    FLINTOP_OK(box, "check");
    ASSERT_EXIT(run_elsewhere(box, WORDS("drop", index, "--yes")), 0);
}

static void a_script_waits_until_the_old_job_must_have_ended(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "v");
    const char *script = "DROP MATERIALIZED VIEW default.v; VACUUM MATERIALIZED VIEW default.v;"
                         "CREATE MATERIALIZED VIEW default.v AS SELECT b FROM t";
    rig_use(box, "spark");
    /* The wait is six beats, and must not be over before the second statement is planned. */
    sandbox_option(box, "spark.beat_interval=1500ms");
    rig_set(box, "unannounced", "");
    SQL_OK(box, VIEW("SELECT a FROM t"));

    ASSERT_CONTAINS(SAID(FLINTOP(box, "sql", "--dry-run", script), 0), "would wait up to");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "sql", "--dry-run", "--no-wait", script), 1), "stopped at statement 2");
    ASSERT_CONTAINS(SAID(SQL(box, "%s", script), 0), "waiting up to");
    assert_string_equal(dig_text(os_mapping(box, index), "_meta.source"), "SELECT b FROM t");
    assert_int_equal(rig_count(box, "broken"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_local_stream_is_rebuilt_from_its_own_definition_or_a_file),
        SANDBOX_TEST(nothing_is_dropped_that_could_not_be_created_again),
        SANDBOX_TEST(rows_that_would_not_come_back_are_deleted_only_by_force),
        SANDBOX_TEST(a_rebuild_respects_what_others_have_done_meanwhile),
        SANDBOX_TEST(a_spark_stream_is_rebuilt_on_a_fresh_checkpoint),
        SANDBOX_TEST(an_unfinished_rebuild_is_a_problem_until_another_machine_finishes_it),
        SANDBOX_TEST(a_script_waits_until_the_old_job_must_have_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
