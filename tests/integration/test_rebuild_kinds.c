/* Rebuilds of indices that are paused, scheduled, half filled, or keep their checkpoint in a place of their
 * own. */
#include <stdlib.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "tests/integration/local_index.h"
#include "tests/integration/spark_rig.h"
#include "tests/support/aws.h"

static void a_paused_stream_stays_paused_even_if_its_rebuild_is_cut_short(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "v");
    rig_use(box, "spark");
    SQL_OK(box, "CREATE MATERIALIZED VIEW default.v AS SELECT a FROM t WITH (" INCREMENTAL
                ", checkpoint_location = 's3://b/v')");
    os_entry_patch(box, index, "{\"flintopPaused\": true}");

    rig_set(box, "refuse", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "rebuild", index, "--yes"), 1), "its definition is saved");
    rig_clear(box, "refuse");
    os_entry_patch(box, index, "{\"flintopPaused\": false}"); /* as when the old entry is gone */
    FLINTOP_OK(box, "rebuild", index, "--yes");
    assert_string_equal(rig_condition(box, index), "paused");
}

static void rows_of_a_refresh_that_never_ended_are_neither_kept_nor_doubled(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "v");
    rig_use(box, "spark");
    SQL_OK(box, "CREATE MATERIALIZED VIEW default.v AS SELECT a FROM t");
    /* What a rebuild leaves that died with its refresh: Flint has rolled the entry back, and not the row. */
    rig_save_rebuild(
        box, index,
        sandbox_text(box, "CREATE MATERIALIZED VIEW %s.default.v AS SELECT a FROM t", box->datasource),
        "an-earlier-one", "spark");
    ASSERT_LACKS(FLINTOP_OK(box, "rebuild", index, "-n")->out, "drop it");
    os_ok(box, "POST", "{}", "/%s/_doc?refresh=true", index);

    /* Flint before 0.6 leaves only this of a refresh that has ended. */
    os_entry_patch(box, index, "{\"jobStartTime\": 7}");
    ASSERT_CONTAINS(FLINTOP_OK(box, "rebuild", index, "-n")->out, "2. remove the saved definition");
    /* The SQL plugin's cancel leaves both. */
    os_entry_patch(box, index, "{\"lastRefreshStartTime\": 7}");
    ASSERT_CONTAINS(FLINTOP_OK(box, "rebuild", index, "-n")->out, "starts over");

    os_entry_patch(box, index, "{\"jobStartTime\": 0, \"lastRefreshStartTime\": 0}");
    FLINTOP_OK(box, "rebuild", index, "--yes");
    assert_int_equal(os_count(box, index), 2);
    FLINTOP_OK(box, "check");
}

static void a_scheduled_index_comes_back_with_its_schedule_and_rows(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-external");
    rig_use(box, "spark");
    recording_load(box, "skipping-people-external");
    ASSERT_CONTAINS(FLINTOP_OK(box, "rebuild", sandbox_index(box, "*"), "-n")->out, "  wait: up to ");

    FLINTOP_OK(box, "rebuild", index, "--yes");
    ASSERT_CONTAINS(rig_option(box, index, "checkpoint_location"), ".rebuilt-");
    assert_string_equal(rig_option(box, index, "scheduler_mode"), "external");
    assert_true(json_is_true(dig(os_ok(box, "GET", NULL, OS_SCHEDULE, index), "_source.enabled")));
    assert_int_equal(os_count(box, index), 2);
    assert_string_equal(rig_condition(box, index), "ok");
}

static void a_relative_checkpoint_stays_where_it_was_first_put(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *options = INCREMENTAL ", checkpoint_location = 'there/cp'",
               *folder = sandbox_path(box, "there/cp");
    const char *index = people_index(box, "i", options);
    assert_string_equal(rig_option(box, index, "checkpoint_location"), folder);

    /* As release 0.1.0 stored it, when it was run in `there`. */
    json_t *meta = dig(os_mapping(box, index), "_meta");
    json_set_text(dig(meta, "options"), "checkpoint_location", "cp");
    os_ok(box, "PUT",
          sandbox_text(box, "{\"_meta\": %s}", (char *)sandbox_keep(box, json_compact(meta), free)),
          "/%s/_mapping", index);
    ASSERT_CONTAINS(FLINTOP_OK(box, "export")->out, folder);
    ASSERT_CONTAINS(SQL_OK(box, "SHOW CREATE INDEX i ON default.people")->out, folder);

    os_entry_patch(box, index, "{\"flintopPaused\": true}");
    FLINTOP_OK(box, "rebuild", index, "--yes");
    assert_string_equal(condition_of(box, index), "paused");
    assert_true(test_file_exists(folder));
    assert_false(test_file_exists(sandbox_path(box, "cp")));
    sandbox_write(box, "i.sql", people_create(box, "i", options));
    FLINTOP_OK(box, "diff", "-f", "i.sql");
}

static void a_checkpoint_moves_to_s3_as_advised_and_is_rebuilt_there(void **state)
{
    struct sandbox *box = *state;
    const char *folder = sandbox_text(box, "%s/cp", s3_start(box));
    const char *move = sandbox_text(
        box, "ALTER INDEX i ON default.people WITH (" AUTO ", checkpoint_location = '%s')", folder);
    people_table(box);
    const char *index = people_index(box, "i", AUTO);
    ASSERT_CONTAINS(SAID(SQL(box, "%s", move), 1), "turn that off first, then on again with the new value");
    FLINTOP_OK(box, "pause", index, "--yes");
    SQL_OK(box, "%s", move);

    FLINTOP_OK(box, "rebuild", index, "--yes");
    const char *uuid = dig_text(json_object_get(os_ok(box, "GET", NULL, "/%s/_settings", index), index),
                                "settings.index.uuid");
    const char *checkpoint = sandbox_text(box, "%s/flintop-%s.checkpoint", folder, uuid);
    WAIT_UNTIL(os_count(box, index) == 2 && s3_get(box, checkpoint));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_paused_stream_stays_paused_even_if_its_rebuild_is_cut_short),
        SANDBOX_TEST(rows_of_a_refresh_that_never_ended_are_neither_kept_nor_doubled),
        SANDBOX_TEST(a_scheduled_index_comes_back_with_its_schedule_and_rows),
        SANDBOX_TEST(a_relative_checkpoint_stays_where_it_was_first_put),
        SANDBOX_TEST(a_checkpoint_moves_to_s3_as_advised_and_is_rebuilt_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
