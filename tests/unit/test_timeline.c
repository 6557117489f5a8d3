/* From stored events to a strip. Each cell is a minute, and times are in minutes. */
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/events/timeline.h"
#include "tests/support/client.h"
#include "tests/support/support.h"

#define CELLS 12
#define GAP(from, until) #until " \"kind\":\"gap\",\"text\":\"\",\"from\":@" #from "\n"
#define FIRST_GAP(until) #until " \"kind\":\"gap\",\"text\":\"\",\"from\":0\n"
#define BEGAN(at, more) #at " \"kind\":\"cluster\",\"text\":\"\",\"topic\":\"watching\"" more "\n"
#define FOUND(conditions) ",\"found\":{\"conditions\":{" conditions "}}"
#define OF_A(at, kind) #at " \"kind\":\"" kind "\",\"text\":\"\",\"index\":\"a\""
#define SEEN(at, was, now) OF_A(at, "seen") ",\"was\":\"" was "\",\"outcome\":\"" now "\"\n"
#define MADE(at, operation) OF_A(at, "made") ",\"operation\":\"" operation "\"\n"

/* Writes the lines as the store has them: a time stands first, and after "@" at the end. */
static void store(struct sandbox *box, const struct settings *settings, const char *lines, int64_t start_ms)
{
    struct error err;
    bool after_gap = false;
    ASSERT_OK(events_mark_watched(&after_gap, settings, clock_now_ms(), &err), &err);
    const char *text = "";
    for (const char *line = lines; *line; line = strchr(line, '\n') + 1) {
        char *rest = NULL;
        int64_t at_ms = start_ms + (int64_t)(strtod(line, &rest) * MINUTE_MS);
        int length = (int)strcspn(rest, "@\n");
        const char *from =
            rest[length] == '@'
                ? sandbox_text(box, "%lld",
                               start_ms + (long long)(strtod(rest + length + 1, NULL) * MINUTE_MS))
                : "";
        text = sandbox_text(box, "%s{\"format\":1,\"at\":%lld,%.*s%s}\n", text, (long long)at_ms, length,
                            rest, from);
    }
    struct text_list folders = {0};
    assert_int_equal(folder_list(&folders, sandbox_text(box, "%s/events", box->state_dir), NULL), 0);
    sandbox_write(box, sandbox_text(box, "%s/events/%s/current.ndjson", box->state_dir, folders.items[0]),
                  text);
    text_list_free(&folders);
}

static char letter_of(const struct timeline_cell *cell)
{
    if (cell->mark != MARK_NONE)
        return " *AR"[cell->mark];
    if (!cell->watched)
        return '.';
    if (cell->standing.kind != STANDING_CONDITION)
        return cell->standing.kind == STANDING_ABSENT ? ' ' : '?';
    return condition_name(cell->standing.condition)[0];
}

static void strips_show_what_the_events_tell_and_no_more(void **state)
{
    static const struct {
        const char *lines;
        enum condition now;
        const char *strip;
    } cases[] = {
        {FIRST_GAP(2) BEGAN(2, FOUND("")), CONDITION_OK, "..oooooooooo"},
        {FIRST_GAP(2) BEGAN(2, FOUND("")) SEEN(4.5, "ok (refreshing)", "failed") MADE(8.2, "recover")
             SEEN(8.3, "failed", "ok (refreshing)"),
         CONDITION_OK, "..ooffffRooo"},
        /* The worst in a cell shows, however brief. */
        {FIRST_GAP(0) BEGAN(0, FOUND("")) SEEN(3.5, "ok", "stale") SEEN(3.5, "stale", "ok"), CONDITION_OK,
         "ooosoooooooo"},
        /* It failed and was mended while nobody watched, and one dashboard in between saw it. */
        {FIRST_GAP(0) BEGAN(0, FOUND("")) GAP(2, 4) BEGAN(4, FOUND("\"a\":\"failed\"")) MADE(5.5, "ack")
             GAP(7, 9) BEGAN(9, FOUND("")),
         CONDITION_OK, "oo..fAf..ooo"},
        /* One watcher lost the cluster for a while, and found nothing changed. */
        {FIRST_GAP(0) BEGAN(0, FOUND("\"a\":\"paused\"")) GAP(3, 6), CONDITION_PAUSED, "ppp...pppppp"},
        {FIRST_GAP(0) BEGAN(0, FOUND("")) SEEN(3, "ok", "absent") SEEN(6, "absent", "busy (creating)")
             SEEN(7, "busy", "ok"),
         CONDITION_OK, "ooo   booooo"},
        /* A supervisor watched from minute 2, and a dashboard opened at minute 8. */
        {FIRST_GAP(2) BEGAN(8, FOUND("\"a\":\"paused\"")), CONDITION_PAUSED, "..pppppppppp"},
        /* As release 0.1.0 wrote them: neither what was found, nor what came before a change. */
        {FIRST_GAP(0) BEGAN(0, "") OF_A(2, "seen") ",\"outcome\":\"failed\"\n" GAP(4, 5) BEGAN(5, "")
             GAP(7, 9) BEGAN(9, ""),
         CONDITION_STALE, "??ff.??..sss"},
        /* Another data source was watched; and an operation that failed leaves no mark. */
        {FIRST_GAP(0) BEGAN(0, ",\"found\":{\"conditions\":{},\"datasource\":\"other\"}")
             OF_A(1, "made") "\n" SEEN(3, "hollow", "ok"),
         CONDITION_OK, "hhhooooooooo"},
    };
    struct sandbox *box = *state;
    const struct settings *settings = SETTINGS(box, "watch.interval=1m");
    int64_t now_ms = clock_now_ms();
    const struct timeline_span span = {now_ms - CELLS * MINUTE_MS, now_ms, CELLS};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        store(box, settings, cases[i].lines, span.from_ms);
        struct event_list events;
        struct error err;
        ASSERT_OK(events_read(&events, settings, 0, &err), &err);
        struct timeline timeline;
        timeline_make(&timeline, events);
        struct timeline_cell cells[CELLS] = {0};
        const struct snapshot_row row = {.index = {.name = "a", .datasource = "glue"},
                                         .verdict.condition = cases[i].now};
        timeline_fill(cells, &timeline, &row, span);
        timeline_free(&timeline);
        char strip[CELLS + 1] = "";
        for (size_t k = 0; k < CELLS; k++)
            strip[k] = letter_of(&cells[k]);
        assert_string_equal(strip, cases[i].strip);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {OFFLINE_TEST(strips_show_what_the_events_tell_and_no_more)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
