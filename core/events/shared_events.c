#include "core/events/shared_events.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/events/lease.h"
#include "core/model/name.h"

/* Two watchers see one change a poll or so apart, by clocks that differ. */
#define SAME_EVENT_MS (30 * SECOND_MS)
#define LIKENESS_SIZE 600

/* `from_ms` is 0 if it has no beginning. */
struct gap {
    int64_t from_ms, until_ms;
    bool open;
};

struct gaps {
    struct gap *items;
    size_t count;
};

static struct standing standing_of(const char *name)
{
    struct standing standing = {0};
    if (condition_parse(&standing.condition, name))
        standing.kind = STANDING_CONDITION;
    else if (text_equal(name, OUTCOME_ABSENT))
        standing.kind = STANDING_ABSENT;
    return standing;
}

static struct event event_of(const struct history_record *record)
{
    return (struct event){
        .kind = record->kind,
        .at_ms = record->at_ms,
        .index = xstrdup(record->index),
        .text = xstrdup(record->text),
        .datasource = xstrdup(record->datasource),
        .before = standing_of(record->from),
        .after = standing_of(record->to),
        .cause = xstrdup(record->cause),
        .cause_label = xstrdup(record->cause_label),
        .operation = xstrdup(record->operation),
        .by = xstrdup(record->by),
        .outage_since_ms = record->since_ms,
    };
}

/* What two records of one event have in common. */
static void write_likeness(char likeness[LIKENESS_SIZE], const struct event *event)
{
    snprintf(likeness, LIKENESS_SIZE, "%d %d %d %s %s", event->kind, event->after.kind,
             event->after.condition, text_or(event->index, ""), event->kind == EVENT_SEEN ? "" : event->text);
}

static bool is_finding(const struct event *event)
{
    return event->before.kind == STANDING_CONDITION && event->after.kind == STANDING_CONDITION &&
           event->before.condition == event->after.condition &&
           condition_severity(event->after.condition) != SEVERITY_OK;
}

/* `twins` has the positions in `merged` for each likeness. Each stands for one event only. */
static bool take_twin(struct event_list *merged, json_t *twins, const struct event *event)
{
    char likeness[LIKENESS_SIZE];
    write_likeness(likeness, event);
    json_t *known = json_object_get(twins, likeness);
    for (size_t i = 0; merged->items && i < json_array_size(known); i++) {
        struct event *twin = &merged->items[json_integer_value(json_array_get(known, i))];
        if (llabs(twin->at_ms - event->at_ms) > SAME_EVENT_MS)
            continue;
        /* One watcher here may have found a problem that another then saw begin, which needs the twin too. */
        if (is_finding(event))
            return true;
        /* This machine may have seen steps in between, which must stay in front of it. */
        if (event->kind == EVENT_SEEN && event->at_ms > twin->at_ms)
            twin->at_ms = event->at_ms;
        return json_array_remove(known, i) == 0;
    }
    return false;
}

static void add_shared(struct event_list *merged, json_t *twins, struct gaps *gaps,
                       const struct shared_part *shared)
{
    bool has_first_gap = false;
    for (size_t i = 0; i < shared->history->count; i++) {
        const struct history_record *record = &shared->history->items[i];
        if (record->kind == EVENT_GAP && name_same(record->datasource, shared->datasource)) {
            *ARRAY_PUSH(gaps->items, gaps->count) = (struct gap){record->since_ms, record->at_ms, false};
            has_first_gap |= record->since_ms < shared->kept_since_ms;
        }
        if (record->kind == EVENT_GAP)
            continue;
        struct event *event = ARRAY_PUSH(merged->items, merged->count);
        char likeness[LIKENESS_SIZE];
        *event = event_of(record);
        write_likeness(likeness, event);
        if (!json_object_get(twins, likeness))
            json_object_set_new_nocheck(twins, likeness, json_array());
        json_array_append_new(json_object_get(twins, likeness), json_integer(event - merged->items));
    }
    if (shared->now_ms > shared->good_until_ms)
        *ARRAY_PUSH(gaps->items, gaps->count) = (struct gap){shared->watched_ms, shared->now_ms, true};
    if (!has_first_gap && shared->watched_ms > shared->kept_since_ms &&
        shared->since_ms < shared->kept_since_ms)
        *ARRAY_PUSH(gaps->items, gaps->count) = (struct gap){0, shared->kept_since_ms, false};
}

static void add_overlaps(struct event_list *merged, const struct event *local, const struct gaps *gaps,
                         const struct shared_part *shared)
{
    int64_t local_from_ms = local->has_no_beginning || local->at_ms <= shared->since_ms ? 0 : local->at_ms;
    for (size_t i = 0; i < gaps->count; i++) {
        const struct gap *gap = &gaps->items[i];
        int64_t from_ms = gap->from_ms > local_from_ms ? gap->from_ms : local_from_ms;
        int64_t until_ms = gap->until_ms < local->until_ms ? gap->until_ms : local->until_ms;
        if (from_ms >= until_ms || until_ms <= shared->since_ms)
            continue;
        *ARRAY_PUSH(merged->items, merged->count) = (struct event){
            .kind = EVENT_GAP,
            .at_ms = from_ms > shared->since_ms ? from_ms
                     : shared->since_ms         ? shared->since_ms
                                                : until_ms,
            .until_ms = until_ms,
            .text = event_gap_text(from_ms, until_ms, gap->open && until_ms == gap->until_ms),
            .has_no_beginning = !from_ms,
        };
    }
}

static int compare_events(const void *a, const void *b)
{
    const struct event *left = a, *right = b;
    int order = compare_int64(&left->at_ms, &right->at_ms);
    if (!order)
        order = (int)right->kind - (int)left->kind;
    return order ? order : strcmp(text_or(left->index, ""), text_or(right->index, ""));
}

void events_merge(struct event_list *events, const struct shared_part *shared)
{
    struct event_list merged = {0};
    struct gaps gaps = {0};
    json_t *twins = json_object();
    add_shared(&merged, twins, &gaps, shared);
    for (size_t i = 0; i < events->count; i++) {
        struct event *event = &events->items[i];
        if (event->kind == EVENT_GAP) {
            add_overlaps(&merged, event, &gaps, shared);
        } else if (!take_twin(&merged, twins, event)) {
            *ARRAY_PUSH(merged.items, merged.count) = *event;
            *event = (struct event){0};
        }
    }
    if (merged.count)
        qsort(merged.items, merged.count, sizeof *merged.items, compare_events);
    event_list_free(events);
    *events = merged;
    json_decref(twins);
    free(gaps.items);
}

int events_read_shared(struct event_list *out, struct history_source *source, struct http_client *http,
                       int64_t since_ms, struct error *err)
{
    const struct settings *settings = http_settings(http);
    struct history_source found = {0};
    struct history history = {0};
    struct lease lease = {0};
    found.is_shared = lease_read_nearest(&lease, &found.datasource, http, &found.problem) == 0 &&
                      history_read(&history, http, since_ms, &found.problem) == 0;
    if (found.is_shared || found.problem.kind == ERROR_NOT_FOUND)
        found.problem = (struct error){0};
    /* Before this machine's are read, so that a gap that is open in both ends as the shared one does. */
    int64_t now_ms = clock_now_ms();
    int rc = events_read(out, settings, since_ms, err);
    if (rc == 0 && found.is_shared)
        events_merge(out,
                     &(struct shared_part){&history, found.datasource, lease.watched_ms, lease.good_until_ms,
                                           now_ms - settings->history.retention, since_ms, now_ms});
    if (source)
        *source = found;
    lease_clear(&lease);
    history_free(&history);
    return rc;
}
