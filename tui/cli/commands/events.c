/* flintop events */
#include "core/events/events.h"

#include "core/base/clock.h"
#include "tui/cli/command.h"
#include "tui/cli/grid.h"
#include "tui/cli/output.h"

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

int events_command(const struct invocation *call)
{
    int64_t span_ms = DAY_MS;
    struct error err;
    if (call->flags[FLAG_SINCE] && duration_parse(&span_ms, call->flags[FLAG_SINCE], &err) < 0)
        return output_usage("events", "--since: %s", err.message);
    struct event_list events;
    int64_t now_ms = clock_now_ms();
    if (events_read(&events, call->settings, span_ms < now_ms ? now_ms - span_ms : 0, &err) < 0)
        return output_error(&err);
    if (call->flags[FLAG_JSON])
        print_json(&events);
    else
        print_table(&events);
    event_list_free(&events);
    return STATUS_DONE;
}
