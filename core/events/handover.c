#include "core/events/handover.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/map.h"
#include "core/config/identity.h"
#include "core/model/name.h"
#include "core/poll/lag_once.h"
#include "core/poll/poller.h"

/* An operation is recorded when it has its evidence, which a watcher may have seen before. */
#define RECORDED_WITHIN_MS MINUTE_MS

struct replay {
    struct handover *handover;
    struct map latest; /* each index's last outage, by name */
};

/* The array has room for all, so pointers into it hold. */
static struct past_outage *add_outage(struct replay *replay, const char *index, const char *datasource,
                                      int64_t began_ms)
{
    struct past_outage *outage = &replay->handover->outages[replay->handover->outage_count++];
    *outage = (struct past_outage){.index = index, .datasource = datasource, .began_ms = began_ms};
    map_put(&replay->latest, index, outage);
    return outage;
}

static bool is_problem(struct standing standing)
{
    return standing.kind == STANDING_CONDITION && condition_severity(standing.condition) != SEVERITY_OK;
}

static void take_change(struct replay *replay, const struct event *event)
{
    struct past_outage *outage = map_get(&replay->latest, event->index);
    bool is_well = event->after.kind != STANDING_NOT_KNOWN && !is_problem(event->after) &&
                   (event->after.kind == STANDING_ABSENT || event->after.condition != CONDITION_BUSY);
    /* A supervisor that was away may report again what a dashboard saw end. */
    bool is_told =
        outage && outage->ended_ms && event->outage_since_ms && event->outage_since_ms < outage->ended_ms;
    if (is_told && is_well)
        return;
    if (!outage || outage->ended_ms) {
        /* With the clocks apart, one watcher's last step out of a problem may follow another's. */
        bool is_first_word = !outage || event->outage_since_ms;
        if (!is_problem(event->after) && !(is_problem(event->before) && is_first_word))
            return;
        outage =
            add_outage(replay, event->index, event->datasource, is_problem(event->before) ? 0 : event->at_ms);
        outage->condition = event->before.condition;
    }
    if (event->outage_since_ms)
        outage->began_ms = event->outage_since_ms;
    if (is_problem(event->after))
        outage->condition = event->after.condition;
    if (event->cause) {
        outage->cause = event->cause;
        outage->cause_label = event->cause_label;
    }
    if (is_well) {
        outage->ended_ms = event->at_ms;
        outage->after = event->after;
        outage->operation = event->operation;
        outage->by = event->by;
    }
}

static void take_operation(struct replay *replay, const struct event *event)
{
    struct past_outage *outage = map_get(&replay->latest, event->index);
    if (outage && outage->ended_ms && !outage->operation &&
        event->at_ms <= outage->ended_ms + RECORDED_WITHIN_MS) {
        outage->operation = event->operation;
        outage->by = event->by;
    }
}

/* The last operation on the index, if it came just before the end that was seen. */
static void credit(struct past_outage *outage, const struct event *made)
{
    if (outage && outage->ended_ms && !outage->operation && made && made->at_ms >= outage->began_ms &&
        made->at_ms >= outage->ended_ms - RECORDED_WITHIN_MS) {
        outage->operation = made->operation;
        outage->by = made->by;
    }
}

static void replay_events(struct replay *replay)
{
    struct map made = {0};
    for (size_t i = 0; i < replay->handover->events.count; i++) {
        struct event *event = &replay->handover->events.items[i];
        if (event->index && event->kind == EVENT_SEEN) {
            take_change(replay, event);
            credit(map_get(&replay->latest, event->index), map_get(&made, event->index));
        } else if (event->index && event->operation && !text_equal(event->operation, "ack")) {
            map_put(&made, event->index, event);
            take_operation(replay, event);
        }
    }
    map_free(&made);
}

/* They may have begun long before the period. */
static void add_known(struct replay *replay)
{
    const char *wanted = replay->handover->datasource;
    for (size_t i = 0; i < replay->handover->known.count; i++) {
        const struct outage *known = &replay->handover->known.items[i];
        struct past_outage *outage = map_get(&replay->latest, known->index);
        if ((wanted && !name_same(wanted, known->datasource)) ||
            (outage && outage->ended_ms > known->since_ms))
            continue;
        if (!outage || outage->ended_ms)
            outage = add_outage(replay, known->index, known->datasource, 0);
        outage->began_ms = known->since_ms;
        outage->condition = known->condition;
        outage->cause = known->cause;
        outage->cause_label = known->cause_label;
    }
}

static void end_unseen(struct past_outage *outage, const struct snapshot_row *row, int64_t now_ms)
{
    const struct last_operation *last = row && row->index.entry ? &row->index.entry->last : NULL;
    outage->after = (struct standing){row ? STANDING_CONDITION : STANDING_ABSENT,
                                      row ? row->verdict.condition : CONDITION_UNKNOWN};
    outage->end_unseen = !last || !outage->began_ms || last->at_ms <= outage->began_ms;
    outage->ended_ms = outage->end_unseen ? now_ms : last->at_ms;
    outage->operation = outage->end_unseen ? NULL : last->operation;
    outage->by = outage->end_unseen ? NULL : last->by;
}

static void add_present(struct replay *replay)
{
    struct handover *handover = replay->handover;
    for (size_t i = 0; i < handover->snapshot->row_count; i++) {
        const struct snapshot_row *row = &handover->snapshot->rows[i];
        struct past_outage *outage = map_get(&replay->latest, row->index.name);
        bool is_open = outage && !outage->ended_ms;
        if (row->verdict.severity == SEVERITY_OK) {
            if (is_open && row->verdict.condition != CONDITION_BUSY)
                end_unseen(outage, row, handover->now_ms);
            else if (is_open)
                outage->row = row;
            continue;
        }
        if (!is_open)
            outage = add_outage(replay, row->index.name, row->index.datasource, 0);
        if (!outage->began_ms)
            outage->began_ms = outage_death_ms(row, handover->now_ms);
        outage->row = row;
        outage->condition = row->verdict.condition;
        outage->cause = row->cause ? row->cause->id : outage->cause;
        outage->cause_label = row->cause ? row->cause->label : outage->cause_label;
    }
    for (size_t i = 0; !handover->snapshot->incomplete && i < handover->outage_count; i++)
        if (!handover->outages[i].ended_ms && !handover->outages[i].row)
            end_unseen(&handover->outages[i], NULL, handover->now_ms);
}

static int compare_outages(const void *a, const void *b)
{
    const struct past_outage *left = a, *right = b;
    int order = compare_int64(&left->began_ms, &right->began_ms);
    return order ? order : strcmp(left->index, right->index);
}

void handover_find_outages(struct handover *handover)
{
    struct replay replay = {.handover = handover};
    size_t room = handover->events.count + handover->known.count + 1, kept = 0;
    handover->outages =
        xcalloc(room + (handover->snapshot ? handover->snapshot->row_count : 0), sizeof *handover->outages);
    replay_events(&replay);
    add_known(&replay);
    if (handover->snapshot)
        add_present(&replay);
    map_free(&replay.latest);
    for (size_t i = 0; i < handover->outage_count; i++) {
        const struct past_outage *outage = &handover->outages[i];
        if (outage->began_ms <= handover->until_ms &&
            (!outage->ended_ms || outage->ended_ms >= handover->since_ms))
            handover->outages[kept++] = *outage;
    }
    handover->outage_count = kept;
    qsort(handover->outages, kept, sizeof *handover->outages, compare_outages);
}

/* Otherwise an index that is behind would read as mended. */
static bool has_lag_limit(const struct snapshot_row *row, const void *context)
{
    (void)context;
    return row->index.lag_limit_ms > 0;
}

int handover_read(struct handover *out, struct http_client *http, int64_t since_ms, int64_t until_ms,
                  struct error *err)
{
    const struct settings *settings = http_settings(http);
    *out = (struct handover){.since_ms = since_ms};
    if (events_read_shared(&out->events, &out->source, http, since_ms, err) < 0)
        return -1;
    out->cluster = xstrdup(settings_cluster_name(settings));
    out->datasource = xstrdup(settings->cluster.datasource);
    struct stored_document state;
    if (out->source.is_shared && history_index_get(&state, http, STATE_NAME, out->source.datasource, true,
                                                   &out->source.problem) == 0) {
        outages_scan(&out->known, token_at(state.source, "outages"));
        buffer_free(&state.reply);
    }
    out->source.datasource = NULL; /* the settings' own, which may not last as long */
    if (snapshot_read(&out->snapshot, http, &out->unread) == 0)
        snapshot_measure(out->snapshot, http, has_lag_limit, NULL);
    out->now_ms = clock_now_ms();
    out->until_ms = until_ms ? until_ms : out->now_ms + (out->snapshot ? out->snapshot->clock_offset_ms : 0);
    handover_find_outages(out);
    return 0;
}

void handover_free(struct handover *handover)
{
    free(handover->cluster);
    free(handover->datasource);
    free(handover->outages);
    event_list_free(&handover->events);
    outages_free(&handover->known);
    snapshot_unref(handover->snapshot);
    *handover = (struct handover){0};
}
