/* From transitions to the hand-over, and from two histories to one. */
#include <stdlib.h>
#include <string.h>

#include "core/events/handover.h"
#include "tests/unit/row_sketch.h"
#include "tui/cli/period.h"

#define AT(minutes) (NOW + (minutes)*MINUTE_MS)
#define RECOVERED_AT_5                                                                            \
    "\"flintopOperation\":\"recover\",\"flintopOperator\":\"ann@desk\",\"flintopOperationTime\":" \
    "1700000300000"

struct shift {
    struct outages outages;
    struct history history;
};

static void see(struct shift *shift, struct snapshot_row row, int minute)
{
    outages_update(&shift->outages, &shift->history, &(struct snapshot){.rows = &row, .row_count = 1},
                   AT(minute));
}

/* At minute 60, when the index is as `now`. The supervisor last looked at `watched`. */
static const char *hand_over(struct sandbox *box, struct shift *shift, struct snapshot_row now, int since,
                             int watched)
{
    char cluster[] = "prod";
    struct snapshot snapshot = {.rows = &now, .row_count = 1};
    struct handover handover = {.cluster = cluster,
                                .since_ms = AT(since),
                                .until_ms = AT(60),
                                .now_ms = AT(60),
                                .source.is_shared = true,
                                .known = shift->outages,
                                .snapshot = &snapshot};
    *ARRAY_PUSH(handover.events.items, handover.events.count) =
        (struct event){.kind = EVENT_GAP, .at_ms = AT(since), .until_ms = AT(60), .has_no_beginning = true};
    while (shift->history.count && shift->history.items[0].at_ms < AT(since))
        history_shift(&shift->history, 1);
    events_merge(&handover.events, &(struct shared_part){&shift->history, NULL, AT(watched), AT(watched), 1,
                                                         AT(since), AT(60)});
    handover_find_outages(&handover);
    const char *text = sandbox_keep(box, handover_print(&handover, HANDOVER_TEXT), free);
    handover.cluster = NULL;
    handover.snapshot = NULL;
    handover_free(&handover);
    history_free(&shift->history);
    return text;
}

static void an_outage_runs_from_the_last_beat_to_what_mended_it(void **state)
{
    struct sandbox *box = *state;
    struct snapshot_row well = judged(box, SKETCH("refreshing", MODE_AUTO, .fields = RECOVERED_AT_5));
    for (int since = -10; since <= 4; since += 14) {
        struct shift shift = {0};
        see(&shift, judged(box, SKETCH("refreshing", MODE_AUTO, 4 * MINUTE_MS)), 0);
        see(&shift, judged(box, SKETCH("failed", MODE_AUTO, .fields = REFUSED_ROWS)), 1);
        see(&shift, judged(box, SKETCH("recovering", MODE_AUTO)), 3);
        see(&shift, well, 6);
        assert_int_equal(shift.history.count, 3);
        const char *text = hand_over(box, &shift, well, since, 60);
        ASSERT_CONTAINS(text, "1 outage, 0 still open");
        ASSERT_CONTAINS(text, "2023-11-14T22:09:20Z  flint_glue_db_logs_i_index: failed (");
        ASSERT_CONTAINS(text, ") for 9m00s; ok after recover by ann@desk\n");
        ASSERT_LACKS(text, "Nobody");
    }
}

static void an_old_outage_is_still_open_or_ended_unseen(void **state)
{
    struct sandbox *box = *state;
    const struct {
        struct snapshot_row now;
        const char *line;
    } cases[] = {
        {judged(box, SKETCH("active", MODE_AUTO)), "stopped for 1h00m so far; fix: recover\n"},
        {judged(box, SKETCH("refreshing", MODE_AUTO)),
         "stopped for at most 1h00m; ok with no operation recorded\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shift shift = {0};
        see(&shift, cases[0].now, 0);
        const char *text = hand_over(box, &shift, cases[i].now, 30, 40);
        ASSERT_CONTAINS(text, cases[i].line);
        ASSERT_CONTAINS(text,
                        "Nobody was watching\n  2023-11-14T22:53:20Z to 2023-11-14T23:13:20Z (20m00s)\n");
    }
}

static void what_both_saw_is_listed_once_and_a_gap_is_when_neither_watched(void **state)
{
    struct sandbox *box = *state;
    struct shift shift = {0};
    struct event_list events = {0};
    struct snapshot_row failed = judged(box, SKETCH("failed", MODE_AUTO));
    see(&shift, failed, 1);
    history_push(&shift.history,
                 (struct history_record){.kind = EVENT_GAP, .since_ms = AT(10), .at_ms = AT(30)});
    *ARRAY_PUSH(events.items, events.count) = (struct event){.at_ms = AT(1) - 900,
                                                             .index = xstrdup(failed.index.name),
                                                             .text = xstrdup("found failed"),
                                                             .before = {STANDING_CONDITION, CONDITION_FAILED},
                                                             .after = {STANDING_CONDITION, CONDITION_FAILED}};
    *ARRAY_PUSH(events.items, events.count) = (struct event){.at_ms = AT(1) + 900,
                                                             .index = xstrdup(failed.index.name),
                                                             .text = xstrdup("ok (refreshing) -> failed"),
                                                             .after = {STANDING_CONDITION, CONDITION_FAILED}};
    *ARRAY_PUSH(events.items, events.count) =
        (struct event){.kind = EVENT_GAP, .at_ms = AT(20), .until_ms = AT(50)};
    events_merge(&events, &(struct shared_part){&shift.history, NULL, AT(60), AT(61), 1, AT(0), AT(60)});
    assert_int_equal(events.count, 2);
    assert_int_equal(events.items[0].outage_since_ms, AT(0));
    assert_int_equal(events.items[1].at_ms, AT(20));
    assert_string_equal(events.items[1].text, "nobody was watching for 10m00s");
    event_list_free(&events);
    history_free(&shift.history);
    outages_free(&shift.outages);
}

static void steps_that_only_this_machine_saw_make_no_second_outage(void **state)
{
    struct sandbox *box = *state;
    struct shift shift = {0};
    struct handover handover = {.until_ms = AT(60)};
    struct snapshot_row failed = judged(box, SKETCH("failed", MODE_AUTO));
    see(&shift, failed, 1);
    see(&shift, judged(box, SKETCH("refreshing", MODE_AUTO)), 2);
    const enum condition steps[] = {CONDITION_FAILED, CONDITION_BUSY, CONDITION_OK};
    for (int64_t i = 1; i <= 2; i++)
        *ARRAY_PUSH(handover.events.items, handover.events.count) =
            (struct event){.at_ms = AT(2) + i * SECOND_MS,
                           .index = xstrdup(failed.index.name),
                           .before = {STANDING_CONDITION, steps[i - 1]},
                           .after = {STANDING_CONDITION, steps[i]}};
    events_merge(&handover.events,
                 &(struct shared_part){&shift.history, NULL, AT(60), AT(61), 1, AT(0), AT(60)});
    assert_int_equal(handover.events.count, 3);
    assert_int_equal(handover.events.items[2].after.condition, CONDITION_OK);
    handover_find_outages(&handover);
    assert_int_equal(handover.outage_count, 1);
    assert_int_equal(handover.outages[0].began_ms, AT(0));
    handover_free(&handover);
    history_free(&shift.history);
    outages_free(&shift.outages);
}

static void a_moment_is_a_duration_or_a_time(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t at_ms; /* 0: refused */
    } cases[] = {
        {"1h30m", AT(-90)},
        {"2023-11-14T22:13:20Z", NOW},
        {"2023-11-14 23:13:20+01:00", NOW},
        {"2023-11-14T17:13:20", NOW},
        {"2023-11-14T22:13Z", NOW - 20000},
        {"2023-11-14", INT64_C(1699938000000)},
        {"2023-02-30", 0},
        {"2023-11-14T22", 0},
        {"yesterday", 0},
    };
    setenv("TZ", "EST5", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t at_ms = 0;
        assert_int_equal(moment_parse(&at_ms, cases[i].text, NOW, NULL) < 0 ? 0 : at_ms, cases[i].at_ms);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(an_outage_runs_from_the_last_beat_to_what_mended_it),
        OFFLINE_TEST(an_old_outage_is_still_open_or_ended_unseen),
        OFFLINE_TEST(what_both_saw_is_listed_once_and_a_gap_is_when_neither_watched),
        OFFLINE_TEST(steps_that_only_this_machine_saw_make_no_second_outage),
        OFFLINE_TEST(a_moment_is_a_duration_or_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
