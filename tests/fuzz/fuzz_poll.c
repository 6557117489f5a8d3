/* A line for the heartbeats kept from an earlier run, then the cluster's answers to a watcher's polls.
 * Whatever they are, it only reads, and each row that it shows can be explained. */
#include "core/base/clock.h"
#include "core/events/events.h"
#include "core/inspect/describe.h"
#include "core/inspect/row_json.h"
#include "core/poll/poller.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

#define POLLS 3

static void check_row(const struct snapshot_row *row)
{
    struct report report;
    report_make(&report, row, clock_now_ms());
    REQUIRE(report.count > 0);
    report_free(&report);
    json_t *json = report_row_json(row, clock_now_ms());
    REQUIRE(json_is_object(json));
    json_decref(json);
}

static void check_snapshot(const struct snapshot *snapshot)
{
    size_t counted = 0;
    for (size_t i = 0; i < CONDITION_COUNT; i++)
        counted += snapshot->counts[i];
    REQUIRE(counted == snapshot->row_count);
    for (size_t i = 0; i < snapshot->row_count; i++)
        check_row(&snapshot->rows[i]);
    for (size_t i = 0; i < snapshot->banner_count; i++)
        REQUIRE(!text_is_empty(snapshot->banners[i].text));
}

void fuzz_one(char *text, size_t size)
{
    char *folder = settings_cluster_dir(world_settings(), "events");
    const char *beats = fuzz_take_line(&text, &size);
    world_write(beats, strlen(beats), "%s/beats.json", folder);
    free(folder);
    world_script(text, size);
    struct poller *poller = poller_new(world_client(), true);
    for (int i = 0; i < POLLS; i++) {
        struct snapshot *snapshot = NULL;
        struct error err = {0};
        if (poller_poll(&snapshot, poller, false, &err) < 0)
            fuzz_check_error(&err);
        else if (snapshot)
            check_snapshot(snapshot);
        snapshot_unref(snapshot);
        clock_sleep_ms(MINUTE_MS);
    }
    poller_free(poller);
    REQUIRE(world_changes() == 0);
}
