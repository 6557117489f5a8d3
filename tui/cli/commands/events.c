/* flintop events */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/map.h"
#include "core/events/shared_events.h"
#include "core/poll/filter.h"
#include "core/poll/poller.h"
#include "tui/cli/grid.h"
#include "tui/cli/output.h"
#include "tui/cli/period.h"
#include "tui/cli/selection.h"

static void print_json(const struct event_list *events)
{
    struct output_array array = {0};
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        json_t *json = json_object();
        json_set_text(json, "time", timestamp_text(event->at_ms).text);
        json_set_int(json, "time_ms", event->at_ms);
        json_object_set_new(json, "until_ms",
                            event->kind == EVENT_GAP ? json_integer(event->until_ms) : json_null());
        json_set_text(json, "kind", event_kind_name(event->kind));
        json_set_text(json, "index", event->index);
        json_set_text(json, "text", event->text);
        output_array_add(&array, json);
    }
    output_array_end(&array);
}

static void print_table(const struct event_list *events)
{
    static const char *const titles[] = {"TIME", "KIND", "INDEX", "WHAT"};
    struct grid grid = grid_begin(titles, COUNT_OF(titles));
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        grid_add(&grid, timestamp_text(event->at_ms).text);
        grid_add(&grid, event_kind_name(event->kind));
        grid_add(&grid, event->index);
        grid_add(&grid, event->text);
    }
    grid_print(&grid);
}

static bool matches_as(const struct filter *filter, struct snapshot_row row, struct standing standing)
{
    row.verdict.condition = standing.condition;
    row.verdict.severity = condition_severity(standing.condition);
    return standing.kind == STANDING_CONDITION && filter_matches(filter, &row);
}

/* Condition, severity and cause are the change's own, on either side of it. The rest is the index's today. */
static bool passes(const struct filter *filter, const struct event *event, const struct snapshot_row *today)
{
    struct snapshot_row row =
        today ? *today
              : (struct snapshot_row){.index = {.name = event->index, .datasource = event->datasource}};
    const struct cause cause = {.id = event->cause, .label = text_or(event->cause_label, "")};
    if (event->kind != EVENT_SEEN)
        return filter_matches(filter, &row);
    row.cause = event->cause ? &cause : NULL;
    return matches_as(filter, row, event->after) || matches_as(filter, row, event->before);
}

/* What is about no one index stays, since it says what the rest may lack. */
static void pick(struct event_list *picked, const struct event_list *events, const struct invocation *call,
                 const struct filter *filter, struct http_client *http, int64_t until_ms)
{
    struct snapshot *snapshot = NULL;
    struct map rows = {0};
    struct error err;
    if (filter && http && snapshot_read(&snapshot, http, &err) < 0)
        output_line(stderr, "warning: the filter knows only what the events say: %s", err.message);
    for (size_t i = 0; snapshot && i < snapshot->row_count; i++)
        map_put(&rows, snapshot->rows[i].index.name, &snapshot->rows[i]);
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if ((!until_ms || event->at_ms <= until_ms) &&
            (!event->index || (selection_names(&call->operands, event->index) &&
                               (!filter || passes(filter, event, map_get(&rows, event->index))))))
            *ARRAY_PUSH(picked->items, picked->count) = *event;
    }
    map_free(&rows);
    snapshot_unref(snapshot);
}

int events_command(const struct invocation *call)
{
    struct period period;
    struct filter *filter = NULL;
    struct error err;
    if (period_read(&period, call, &err) < 0)
        return output_usage("events", "%s", err.message);
    if (call->flags[FLAG_FILTER] && filter_parse(&filter, call->flags[FLAG_FILTER], &err) < 0)
        return output_usage("events", "--filter: %s", err.message);

    struct event_list events = {0}, picked = {0};
    struct history_source source = {0};
    struct http_client *http = NULL;
    int rc = call->flags[FLAG_LOCAL] || http_client_new(&http, call->settings, &source.problem) < 0
                 ? events_read(&events, call->settings, period.since_ms, &err)
                 : events_read_shared(&events, &source, http, period.since_ms, &err);
    if (source.problem.kind != ERROR_NONE)
        output_line(stderr,
                    "warning: these are this machine's events alone, since no shared history can be read: %s",
                    source.problem.message);
    pick(&picked, &events, call, filter, http, period.until_ms);
    if (rc == 0)
        (call->flags[FLAG_JSON] ? print_json : print_table)(&picked);
    free(picked.items);
    event_list_free(&events);
    http_client_free(http);
    filter_free(filter);
    return rc < 0 ? output_error(&err) : STATUS_DONE;
}
