/* What is worth a remark about an index, whatever its condition. */
#include "core/base/clock.h"
#include "core/model/condition.h"
#include "core/model/note.h"
#include "core/poll/notes.h"
#include "tests/unit/row_sketch.h"

static void each_note_has_its_occasion(void **state)
{
#define RECOVERED \
    "\"flintopOperation\":\"recover\",\"flintopOperationTime\":1699999900000,\"jobStartTime\":1699999900000"
#define BEATING .state = "refreshing", .mode = MODE_AUTO
    const struct {
        const char *note;
        struct sketch sketch;
        struct cached_index cached;
    } notes[] = {
        {"empty", {BEATING}, {0}},
        {"", {BEATING}, {.writes = 5, .trend.since_ms = NOW}},
        {"", {BEATING, .fields = "\"jobStartTime\":1700000000000"}, {0}},
        {"", {BEATING, .row.data.docs = -1}, {0}},
        {"no_growth", {BEATING, .row.data.docs = 9}, {.trend.since_ms = NOW - HOUR_MS}},
        {"", {BEATING, .row.data.docs = 9}, {.trend = {.since_ms = NOW - HOUR_MS, .grew_ms = NOW - 5000}}},
        {"no_rows_yet",
         {BEATING, .fields = RECOVERED ",\"flintopOperationDocs\":9", .row.data.docs = 9},
         {0}},
        {"", {BEATING, .fields = RECOVERED ",\"flintopOperationDocs\":8", .row.data.docs = 9}, {0}},
        {"relapsed", {.state = "failed", .fields = RECOVERED}, {0}},
        {"", {.state = "failed", .age_ms = -DAY_MS, .fields = RECOVERED}, {0}},
        {"shared_checkpoint", {.state = "active"}, {.shares_checkpoint = true}},
        {"shard_full", {.state = "active", .row.data = {.shards = 1, .docs = 2000000000}}, {0}},
        {"", {.state = "active", .row.data = {.shards = 2, .docs = 2000000000}}, {0}},
        {"retention", {.state = "active", .age_ms = 26 * DAY_MS}, {0}},
        {"", {.state = "active", .age_ms = 24 * DAY_MS}, {0}},
        {"old_entry", {.state = "active", .fields = "\"lastRefreshStartTime\":null"}, {0}},
    };
    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        struct snapshot_row row = judged(*state, &notes[i].sketch);
        unsigned bits = notes_of(&row, &notes[i].cached, &limits, 30 * DAY_MS, NOW);
        const char *names = "";
        for (enum note note = 0; note < NOTE_COUNT; note++)
            if (bits & 1U << note)
                names = sandbox_text(*state, "%s%s", names, note_name(note));
        if (!text_equal(names, notes[i].note))
            FAIL_TEST("case %zu has the notes \"%s\", not \"%s\"", i, names, notes[i].note);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(each_note_has_its_occasion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
