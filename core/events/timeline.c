#include "core/events/timeline.h"

#include <stdlib.h>

/* A watcher records what it has found just after its gap has ended. What stands in between is not known. */
#define SETTLING_MS SECOND_MS

static void add(struct event_series *series, const struct event *event)
{
    *ARRAY_PUSH(series->items, series->count) = event;
}

void timeline_make(struct timeline *out, struct event_list events)
{
    *out = (struct timeline){.events = events};
    for (const struct event *event = events.items; event && event < events.items + events.count; event++) {
        if (event->kind == EVENT_GAP)
            add(&out->gaps, event);
        if (event->begins_watching)
            add(&out->beginnings, event);
        if (!event->index)
            continue;
        if (!map_get(&out->by_index, event->index))
            map_put(&out->by_index, event->index, xcalloc(1, sizeof(struct event_series)));
        add(map_get(&out->by_index, event->index), event);
    }
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->by_index.count; i++) {
        struct event_series *series = timeline->by_index.items[i].value;
        free(series->items);
        free(series);
    }
    map_free(&timeline->by_index);
    free(timeline->gaps.items);
    free(timeline->beginnings.items);
    event_list_free(&timeline->events);
    *timeline = (struct timeline){0};
}

size_t timeline_events(const struct event *const **out, const struct timeline *timeline, const char *index)
{
    const struct event_series *series = map_get(&timeline->by_index, index);
    *out = series ? series->items : NULL;
    return series ? series->count : 0;
}

int64_t timeline_last_ms(const struct timeline *timeline, const char *index)
{
    const struct event_series *series = map_get(&timeline->by_index, index);
    return series ? series->items[series->count - 1]->at_ms : 0;
}

struct strip {
    struct timeline_cell *cells;
    struct timeline_span span;
    const struct event_series *gaps;
    size_t next_gap;          /* those before it ended before `at_ms` */
    int64_t at_ms;            /* how far it is painted */
    struct standing standing; /* from then on */
};

static size_t cell_at(const struct timeline_span *span, int64_t at_ms)
{
    int64_t cell = (at_ms - span->from_ms) * (int64_t)span->cell_count / (span->until_ms - span->from_ms);
    return cell < 0 ? 0 : (size_t)cell < span->cell_count ? (size_t)cell : span->cell_count - 1;
}

static int weight(struct standing standing)
{
    if (standing.kind != STANDING_CONDITION)
        return standing.kind == STANDING_ABSENT;
    return 2 + 2 * severity_rank(condition_severity(standing.condition)) +
           (standing.condition != CONDITION_OK);
}

static void paint(struct strip *strip, int64_t from_ms, int64_t until_ms)
{
    if (until_ms <= from_ms || until_ms <= strip->span.from_ms)
        return;
    for (size_t i = cell_at(&strip->span, from_ms); i <= cell_at(&strip->span, until_ms - 1); i++) {
        strip->cells[i].watched = true;
        if (weight(strip->standing) > weight(strip->cells[i].standing))
            strip->cells[i].standing = strip->standing;
    }
}

/* Paints what was watched of the time up to `until_ms`. */
static void advance(struct strip *strip, int64_t until_ms)
{
    for (; strip->next_gap < strip->gaps->count; strip->next_gap++) {
        const struct event *gap = strip->gaps->items[strip->next_gap];
        if (gap->at_ms > until_ms)
            break;
        /* The first gap has no beginning. */
        if (strip->next_gap > 0 || !gap->has_no_beginning)
            paint(strip, strip->at_ms, gap->at_ms);
        if (gap->until_ms + SETTLING_MS > strip->at_ms)
            strip->at_ms = gap->until_ms + SETTLING_MS;
    }
    paint(strip, strip->at_ms, until_ms);
    strip->at_ms = until_ms > strip->at_ms ? until_ms : strip->at_ms;
}

static void mark(struct strip *strip, const struct event *event)
{
    enum timeline_mark kind = text_equal(event->operation, "recover") ? MARK_RECOVER
                              : text_equal(event->operation, "ack")   ? MARK_ACK
                                                                      : MARK_OTHER;
    struct timeline_cell *cell = &strip->cells[cell_at(&strip->span, event->at_ms)];
    if (event->operation && event->at_ms >= strip->span.from_ms && kind > cell->mark)
        cell->mark = kind;
}

/* Where nothing said how it stood, the next change tells, by what it changed from. */
static void take_change(struct strip *strip, const struct event *event)
{
    if (strip->standing.kind == STANDING_NOT_KNOWN)
        strip->standing = event->before;
    advance(strip, event->at_ms);
    strip->standing = event->after;
    paint(strip, event->at_ms, event->at_ms + 1); /* however briefly it lasted */
}

/* If a supervisor was watching until then and saw no change, what was found holds back to the last gap. */
static void take_beginning(struct strip *strip, const struct event *event, const struct index_row *row)
{
    struct standing found = event_found(event, row->name, row->datasource);
    if (found.kind == STANDING_CONDITION && found.condition == CONDITION_OK &&
        row->data.created_ms > event->at_ms)
        found.kind = STANDING_ABSENT;
    while (strip->next_gap < strip->gaps->count && strip->gaps->items[strip->next_gap]->at_ms <= event->at_ms)
        advance(strip, strip->gaps->items[strip->next_gap]->at_ms);
    if (strip->standing.kind == STANDING_NOT_KNOWN)
        strip->standing = found;
    advance(strip, event->at_ms);
    strip->standing = found;
}

void timeline_fill(struct timeline_cell *cells, const struct timeline *timeline,
                   const struct snapshot_row *row, struct timeline_span span)
{
    if (span.cell_count == 0)
        return;
    const struct event *const *events = NULL;
    size_t count = timeline_events(&events, timeline, row->index.name);
    const struct event_series *beginnings = &timeline->beginnings;
    struct strip strip = {.cells = cells, .span = span, .gaps = &timeline->gaps};
    /* What came before the oldest event that is kept has been forgotten. */
    strip.at_ms = timeline->events.count ? timeline->events.items[0].at_ms : span.until_ms;
    for (size_t e = 0, b = 0; e < count || b < beginnings->count;) {
        if (b < beginnings->count && (e == count || beginnings->items[b]->at_ms <= events[e]->at_ms)) {
            take_beginning(&strip, beginnings->items[b++], &row->index);
            continue;
        }
        const struct event *event = events[e++];
        if (event->kind == EVENT_MADE)
            mark(&strip, event);
        else if (!event->datasource || text_equal(event->datasource, row->index.datasource))
            take_change(&strip, event);
    }
    if (strip.standing.kind == STANDING_NOT_KNOWN)
        strip.standing = (struct standing){STANDING_CONDITION, row->verdict.condition};
    advance(&strip, span.until_ms);
}
