/* Lag as the commands, a watcher and plans see it. unit/test_pending has the checkpoints' own cases. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/events/events.h"
#include "core/events/watcher.h"
#include "core/model/freshness.h"
#include "tests/integration/local_index.h"
#include "tests/integration/spark_rig.h"
#include "tests/support/aws.h"
#include "tests/support/loopback.h"
#include "tests/support/watching.h"

static void configure(struct sandbox *box, const char *text)
{
    sandbox_write(box, sandbox_text(box, "%s/config.ini", box->config_dir), text);
}

static void backdate(const char *path, int64_t age_ms)
{
    const struct timespec then = {(test_now_ms() - age_ms) / 1000, 0}, times[2] = {then, then};
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static json_t *measured(struct sandbox *box, const char *index)
{
    return dig(FLINTOP_JSON(box, "list", index, "--lag", "--json"), "0");
}

static void a_local_index_falls_behind_and_catches_up(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "i", INCREMENTAL);
    assert_int_equal(dig_int(measured(box, index), "pending_files"), 1);
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_int_equal(dig_int(measured(box, index), "lag_ms"), 0);

    people_add(box, 3);
    backdate(sandbox_write(box, "people/late 100%.csv", "id,name\n4,Di\n"), 2 * HOUR_MS);
    FLINTOP_OK(box, "check");
    configure(box, "[freshness]\n*_other_index = none\nFLINT_*_people_* = 1h\n* = 3h\n");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check"), 1)->out,
                    "is behind; fix: refresh; 2 files are pending, the oldest for 2h00m (limit 1h00m)");
    ASSERT_CONTAINS(FLINTOP_OK(box, "list", "--filter", "condition:behind")->out, index);
    ASSERT_CONTAINS(FLINTOP_OK(box, "describe", index)->out, "its limit of 1h00m: 2 files are pending");
    ASSERT_CONTAINS(FLINTOP_OK(box, "metrics")->out, "\nflintop_index_pending_files{");
    struct program *plain = FLINTOP_OK(box, "list", "--json");
    assert_true(json_is_null(dig(sandbox_json(box, "%s", plain->out), "0.pending_files")));
    ASSERT_CONTAINS(plain->err, "lag was not measured");
    ASSERT_CONTAINS(FLINTOP_OK(box, "refresh", index, "--dry-run")->out, "found: ok or behind (state");

    FLINTOP_OK(box, "ack", index, "--for", "1h");
    ASSERT_CONTAINS(FLINTOP_OK(box, "check")->out, "1 acked");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "refresh", "--filter", "condition:behind", "--yes"), 0), "skipped");
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_int_equal(dig_int(measured(box, index), "pending_files"), 0);

    sandbox_write(box, "people/a.csv", "id,name\n1,Ann\n2,Bo\n5,Ed\n");
    assert_int_equal(dig_int(measured(box, index), "pending_files"), 1);
    json_t *elsewhere = sandbox_json(box, "%s", run_elsewhere(box, WORDS("describe", index, "--json"))->out);
    assert_string_equal(dig_text(elsewhere, "lag_evidence"), "last_refresh");
    ASSERT_CONTAINS(dig_text(elsewhere, "pending_files_unknown"), "belongs to the flintop on");
}

static void a_local_table_may_be_on_s3_or_one_file(void **state)
{
    struct sandbox *box = *state;
    const char *bucket = s3_start(box), *object = sandbox_text(box, "%s/t/a b%%.csv", bucket);
    const char *locations[] = {sandbox_text(box, "%s/t/", bucket), object,
                               sandbox_write(box, "./one.csv", "1\n")};
    s3_put(object, "1\n");
    for (size_t i = 0; i < COUNT_OF(locations); i++) {
        const char *index = sandbox_index(box, sandbox_text(box, "t%zu_i_index", i));
        SQL_OK(box,
               "CREATE TABLE default.t%zu (id INT) USING CSV LOCATION '%s'; "
               "CREATE INDEX i ON default.t%zu (id) WITH (" INCREMENTAL ")",
               i, locations[i], i);
        assert_int_equal(dig_int(measured(box, index), "pending_files"), 1);
        FLINTOP_OK(box, "refresh", index, "--yes");
        assert_int_equal(dig_int(measured(box, index), "pending_files"), 0);
    }
}

static void without_a_checkpoint_the_rows_or_the_last_refresh_tell(void **state)
{
    struct sandbox *box = *state;
    const int64_t newest_ms = 1714561200000; /* 2024-05-01T11:00:00Z */
    const char *dated = recording_load(box, "covering-events-full");
    const char *bounded = recording_load(box, "skipping-people-full");
    const char *undated = recording_load(box, "skipping-logs-full");
    const char *stream = recording_load(box, "skipping-logs-auto");
    os_entry_patch(box, undated, "{\"lastRefreshCompleteTime\": %lld}",
                   (long long)(test_now_ms() - 9 * DAY_MS));
    os_ok(box, "POST", "{\"ts\":\"2999-01-01T00:00:00Z\",\"msg\":\"\\u001b[2J\"}", "/%s/_doc?refresh=true",
          dated);
    FLINTOP_OK(box, "check");

    configure(box, "[freshness]\n* = 1d\n");
    json_t *row = measured(box, dated);
    assert_string_equal(dig_text(row, "lag_evidence"), "newest_row");
    assert_int_equal(dig_int(row, "newest_row_ms"), newest_ms);
    assert_in_range(dig_int(row, "lag_ms"), test_now_ms() - newest_ms - MINUTE_MS, test_now_ms() - newest_ms);
    assert_true(json_is_null(dig(row, "pending_files")));
    assert_string_equal(dig_text(measured(box, bounded), "lag_evidence"), "newest_row");
    assert_string_equal(condition_of(box, undated), "behind");
    const char *said = ASSERT_EXIT(FLINTOP(box, "check"), 1)->out;
    ASSERT_CONTAINS(said, "3 behind, 1 of 4 ok");
    ASSERT_CONTAINS(said, "its last refresh ended 9d00h ago");
    ASSERT_CONTAINS(said, sandbox_text(box, "The lag of %s is unknown: its checkpoint, /srv/", stream));

    json_t *rows = FLINTOP_JSON(box, "rows", dated, "--limit", "3", "--json");
    assert_int_equal(json_array_size(rows), 3);
    assert_int_equal(dig_int(rows, "1.id"), 5);
    assert_int_equal(dig_int(rows, "2.id"), 4);
    ASSERT_CONTAINS(FLINTOP_OK(box, "rows", dated)->out, "?[2J");
    ASSERT_CONTAINS(FLINTOP_OK(box, "rows", undated)->err, "no time column");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "rows", sandbox_index(box, "none")), 1)->err,
                    "there is no index");
    ASSERT_EXIT(FLINTOP(box, "rows", dated, "--limit", "0"), 2);
}

static void plans_read_the_checkpoint(void **state)
{
    struct sandbox *box = *state;
    const char *checkpoint = sandbox_path(box, "spark/cp");
    const char *index =
        plant(box, "i", sandbox_text(box, AUTO_OPTIONS ",\"checkpoint_location\":\"file://%s\"", checkpoint),
              "{\"state\": \"failed\"}");
    os_ok(box, "POST", "{\"id\": 1}", "/%s/_doc?refresh=true", index);
    rig_use(box, "spark");
    test_folder_make(sandbox_path(box, "spark"));
    RUN_OK(box, "cp", "-r", recording_path(box, "checkpoints/after-failed-batch"), checkpoint);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "-n"), 0), "writes again a batch that");

    sandbox_option(box, sandbox_text(box, "lag.locations=%s", sandbox_path(box, "spark")));
    const char *named = "writes again batch 1, of the file file:///srv/flint-data/d/f3.csv, which";
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "-n"), 0), named);
    ASSERT_CONTAINS(FLINTOP_OK(box, "describe", index)->out, named);
    sandbox_write(box, "spark/cp/commits/1", "v1\n{}");
    ASSERT_LACKS(SAID(FLINTOP(box, "recover", index, "-n"), 0), "may_double");
    test_folder_remove(checkpoint);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "-n"), 1), "finds no checkpoint");
}

static const char *create_on(struct sandbox *box, const char *location)
{
    return sandbox_text(box,
                        "CREATE SKIPPING INDEX ON default.t (a VALUE_SET) WITH (auto_refresh = true, "
                        "checkpoint_location = '%s')",
                        location);
}

static void create_sees_a_used_checkpoint_on_s3(void **state)
{
    struct sandbox *box = *state;
    const char *bucket = s3_start(box), *used = create_on(box, sandbox_text(box, "%s/cp", bucket));
    rig_use(box, "spark");
    s3_put(sandbox_text(box, "%s/cp/offsets/0", bucket), "v1\n{}\n{\"logOffset\":0}");
    s3_put(sandbox_text(box, "%s/cp/commits/0", bucket), "v1\n{}");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "sql", "-n", used), 0), "[unseen_checkpoint]");
    sandbox_option(box, sandbox_text(box, "lag.locations=%s", bucket));
    ASSERT_CONTAINS(SAID(FLINTOP(box, "sql", "-n", used), 1), "[used_checkpoint]");
    ASSERT_LACKS(SAID(FLINTOP(box, "sql", "-n", create_on(box, sandbox_text(box, "%s/c", bucket))), 0),
                 "_checkpoint]");
}

static void free_watcher(void *watcher)
{
    watcher_free(watcher);
}

static struct watcher *watch(struct sandbox *box, const struct settings *settings)
{
    struct watcher *watcher = NULL;
    struct error err;
    ASSERT_OK(watcher_start(&watcher, settings, &err), &err);
    return sandbox_keep(box, watcher, free_watcher);
}

/* How many rows of its last snapshot are in that condition. */
static size_t watched(struct watcher *watcher, enum condition condition)
{
    struct watch_status status;
    watcher_status(&status, watcher);
    size_t count = status.snapshot ? status.snapshot->counts[condition] : 0;
    snapshot_unref(status.snapshot);
    return count;
}

static void a_watcher_measures_within_its_budget(void **state)
{
    struct sandbox *box = *state;
    const char *indices[] = {recording_load(box, "covering-events-full"),
                             recording_load(box, "skipping-people-full"),
                             recording_load(box, "mv-filter-full")};
    configure(box, "[freshness]\n* = 1d\n");
    struct watcher *thrifty =
        watch(box, OWN_SETTINGS(box, "watch.interval=50ms", "lag.budget=2", "lag.interval=1h"));
    struct watcher *patient =
        watch(box, OWN_SETTINGS(box, "watch.interval=50ms", "lag.budget=1", "lag.interval=300ms"));
    WAIT_UNTIL(watched(thrifty, CONDITION_BEHIND) == 2 && watched(patient, CONDITION_BEHIND) == 3);

    os_ok(box, "POST", sandbox_text(box, "{\"ts\":\"%s\"}", timestamp_text(test_now_ms()).text),
          "/%s/_doc?refresh=true", indices[0]);
    WAIT_UNTIL(watched(patient, CONDITION_BEHIND) == 2);
    assert_int_equal(watched(thrifty, CONDITION_BEHIND), 2);
    assert_int_equal(watched(thrifty, CONDITION_OK), 1);

    /* With no budget left to look again, it still does not hold a measurement against a later refresh. */
    for (size_t i = 0; i < COUNT_OF(indices); i++)
        os_entry_patch(box, indices[i], "{\"lastRefreshCompleteTime\": %lld}", (long long)test_now_ms());
    WAIT_UNTIL(watched(thrifty, CONDITION_OK) == 3);
}

/* The changes that are on record once one more watcher has measured the index. */
static const char *seen_by_one_more(struct sandbox *box, const struct settings *settings)
{
    struct watcher *watcher = watch(box, settings);
    WAIT_UNTIL(watched(watcher, CONDITION_BEHIND) == 1);
    struct event_list events;
    struct error err;
    ASSERT_OK(events_read(&events, settings, 0, &err), &err);
    const char *text = "";
    for (size_t i = 0; i < events.count; i++)
        if (events.items[i].kind == EVENT_SEEN)
            text = sandbox_text(box, "%s%s;", text, events.items[i].text);
    event_list_free(&events);
    return text;
}

static void a_first_measurement_is_no_change_and_is_recorded_once(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-events-full");
    configure(box, "[freshness]\n* = 1d\n");
    const struct settings *settings = OWN_SETTINGS(box, "watch.interval=50ms");
    assert_string_equal(seen_by_one_more(box, settings), "found behind (active);");
    /* However long the next one takes to start, it follows no gap. */
    bool after_gap = false;
    struct error err;
    ASSERT_OK(events_mark_watched(&after_gap, OWN_SETTINGS(box, "watch.interval=1h"), 0, &err), &err);
    assert_string_equal(seen_by_one_more(box, settings), "found behind (active);");

    /* A watcher that begins after a gap lists the index as ok, so the timeline needs to be told again. */
    struct seen_change began = {.kind = EVENT_CLUSTER, .topic = TOPIC_WATCHING, .outcome = "on", .text = ""};
    ASSERT_OK(events_record_changes(settings, &began, 1, clock_now_ms(), &err), &err);
    assert_string_equal(seen_by_one_more(box, settings), "found behind (active);found behind (active);");
}

static void a_store_that_never_answers_holds_up_no_poll_list_or_plan(void **state)
{
    struct sandbox *box = *state;
    int port = 0;
    int listener = loopback_listen(&port); /* nothing accepts */
    s3_start(box);
    setenv("AWS_ENDPOINT_URL_S3", sandbox_text(box, "http://127.0.0.1:%d", port), 1);
    configure(box, "[freshness]\n* = 1d\n[lag]\nlocations = s3://b\n[cluster]\ntimeout = 1h\n");
    const char *index =
        plant(box, "i", AUTO_OPTIONS ",\"checkpoint_location\":\"s3://b/cp\"", "{\"state\": \"refreshing\"}");
    struct watcher *watcher = watch(box, OWN_SETTINGS(box, "watch.interval=50ms"));
    assert_int_equal(poll(&(struct pollfd){listener, POLLIN, 0}, 1, WAIT_LIMIT_MS), 1);
    assert_string_equal(condition_of(box, index), "ok");
    os_entry_patch(box, index, "{\"state\": \"failed\"}");
    WAIT_UNTIL(watched(watcher, CONDITION_FAILED) == 1);
    rig_use(box, "spark");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "-n"), 0), "writes again a batch that");
    close(listener);
}

static void bad_limits_and_locations_are_named(void **state)
{
    struct sandbox *box = *state;
    static const char *const mistakes[][2] = {
        {"[freshness]\n* = 15\n", "config.ini:2: '15' is not a limit"},
        {"[freshness]\n* = 0s\n", "is not a limit"},
        {"[lag]\nlocations = s3://a s3://b\n", "put commas between them"},
        {"[lag]\nlocations = s3://logs-*\n", "is a pattern"},
        {"[lag]\nlocations = hdfs://a/b\n", "hdfs://a/b: expected"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        configure(box, mistakes[i][0]);
        ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "list"), 2)->err, mistakes[i][1]);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_local_index_falls_behind_and_catches_up),
        SANDBOX_TEST(a_local_table_may_be_on_s3_or_one_file),
        SANDBOX_TEST(without_a_checkpoint_the_rows_or_the_last_refresh_tell),
        SANDBOX_TEST(plans_read_the_checkpoint),
        SANDBOX_TEST(create_sees_a_used_checkpoint_on_s3),
        SANDBOX_TEST(a_watcher_measures_within_its_budget),
        SANDBOX_TEST(a_first_measurement_is_no_change_and_is_recorded_once),
        SANDBOX_TEST(a_store_that_never_answers_holds_up_no_poll_list_or_plan),
        OFFLINE_TEST(bad_limits_and_locations_are_named),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
