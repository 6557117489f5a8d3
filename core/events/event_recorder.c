#include "core/events/event_recorder.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "core/events/events.h"
#include "core/model/freshness.h"

struct changes {
    struct seen_change *items;
    size_t count;
    struct text_list texts; /* what they point into */
};

void event_recorder_clear(struct event_recorder *recorder)
{
    snapshot_unref(recorder->last);
    json_decref(recorder->unmeasured);
}

static const char *hold(struct changes *changes, char *text)
{
    text_list_take(&changes->texts, text);
    return text;
}

static void add_for_cluster(struct changes *changes, const char *topic, const char *outcome, char *text)
{
    *ARRAY_PUSH(changes->items, changes->count) = (struct seen_change){
        .kind = EVENT_CLUSTER, .topic = topic, .outcome = outcome, .text = hold(changes, text)};
}

static const char *state_of(const struct snapshot_row *row)
{
    return row->index.entry ? state_name(row->index.entry->state) : "no entry";
}

/* "ok (refreshing)"; but "failed", not "failed (failed)". */
static char *describe(const struct snapshot_row *row)
{
    if (!row)
        return xstrdup(OUTCOME_ABSENT);
    const char *condition = condition_name(row->verdict.condition);
    if (text_equal(condition, state_of(row)) || row->index.entry_presence == PRESENCE_UNKNOWN)
        return xasprintf("%s", condition);
    return xasprintf("%s (%s)", condition, state_of(row));
}

static void add_change(struct changes *changes, const struct snapshot_row *before,
                       const struct snapshot_row *after, const struct index_row *index)
{
    const char *from = hold(changes, describe(before)), *to = hold(changes, describe(after));
    const struct cause *cause = after ? after->cause : NULL;
    *ARRAY_PUSH(changes->items, changes->count) = (struct seen_change){
        .kind = EVENT_SEEN,
        .index = index->name,
        .datasource = index->datasource,
        .topic = hold(changes, xasprintf("%s %s", index->name, text_or(index->datasource, ""))),
        .outcome = to,
        .cause = cause,
        .was = from,
        .text =
            hold(changes, xasprintf("%s -> %s%s%s", from, to, cause ? ": " : "", cause ? cause->label : "")),
    };
}

/* It has been so for a time that nobody knows. */
static void add_finding(struct changes *findings, const struct snapshot_row *row)
{
    add_change(findings, row, row, &row->index);
    struct seen_change *finding = &findings->items[findings->count - 1];
    finding->text = hold(findings, xasprintf("found %s", finding->outcome));
}

static json_t *list_unmeasured(const struct snapshot *snapshot)
{
    json_t *names = json_object();
    for (size_t i = 0; i < snapshot->row_count; i++) {
        const struct snapshot_row *row = &snapshot->rows[i];
        if (row->verdict.condition == CONDITION_OK && row_awaits_measurement(&row->index))
            json_object_set_new(names, row->index.name, json_true());
    }
    return names;
}

/* Rows of one name are told apart by their data source, and are so rare that a search will do. */
static size_t find_namesake(const struct snapshot *snapshot, const bool *taken, const struct index_row *index)
{
    size_t at = 0;
    while (at < snapshot->row_count &&
           (taken[at] || !text_equal(snapshot->rows[at].index.name, index->name) ||
            !text_equal(snapshot->rows[at].index.datasource, index->datasource)))
        at++;
    return at;
}

static void compare_rows(struct changes *changes, struct changes *findings, struct event_recorder *recorder,
                         const struct snapshot *after)
{
    const struct snapshot *before = recorder->last;
    struct map by_name = {0};
    for (size_t i = 0; i < before->row_count; i++)
        map_put(&by_name, before->rows[i].index.name, &before->rows[i]);
    bool *taken = xcalloc(before->row_count + 1, sizeof *taken);
    for (size_t i = 0; i < after->row_count; i++) {
        const struct snapshot_row *row = &after->rows[i], *old = map_get(&by_name, row->index.name);
        size_t at = old ? (size_t)(old - before->rows) : before->row_count;
        if (old && !text_equal(old->index.datasource, row->index.datasource))
            at = find_namesake(before, taken, &row->index);
        old = at < before->row_count ? &before->rows[at] : NULL;
        taken[at] = true;
        bool changed =
            !old || old->verdict.condition != row->verdict.condition || state_of(old) != state_of(row);
        bool is_first_word = (changed || !row_awaits_measurement(&row->index)) &&
                             json_object_del(recorder->unmeasured, row->index.name) == 0;
        if (is_first_word && old && row->verdict.condition == CONDITION_BEHIND)
            add_finding(findings, row);
        else if (changed)
            add_change(changes, old, row, &row->index);
    }
    for (size_t i = 0; i < before->row_count; i++)
        if (!taken[i])
            add_change(changes, &before->rows[i], NULL, &before->rows[i].index);
    free(taken);
    map_free(&by_name);
}

static const char *banner_text(const struct snapshot *snapshot, enum banner_kind kind)
{
    for (size_t i = 0; snapshot && i < snapshot->banner_count; i++)
        if (snapshot->banners[i].kind == kind)
            return snapshot->banners[i].text;
    return NULL;
}

static void compare_banners(struct changes *changes, const struct snapshot *before,
                            const struct snapshot *after)
{
    static const struct {
        enum banner_kind kind;
        const char *topic, *over;
    } kinds[] = {
        {BANNER_UNREADABLE, "unreadable", "Logs and indices can be read again"},
        {BANNER_LOG_BLOCKED, "blocked", "The log can be written again"},
        {BANNER_SILENCE, "silence", "Heartbeats are no longer stopped together"},
        {BANNER_CLOCK, "clock", "This machine's clock agrees with the cluster's again"},
        {BANNER_DISABLED, "disabled", "No data source is disabled any more"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *was = banner_text(before, kinds[i].kind), *is = banner_text(after, kinds[i].kind);
        if (!was != !is)
            add_for_cluster(changes, kinds[i].topic, is ? "on" : "off", xstrdup(is ? is : kinds[i].over));
    }
}

/* What changed while nobody was watching cannot be told, so this says how things were found. */
static char *summarise(const struct snapshot *snapshot)
{
    struct buffer text = {0};
    buffer_printf(&text, "Watching began: %zu %s", snapshot->row_count,
                  snapshot->row_count == 1 ? "index" : "indices");
    for (enum condition condition = 0; condition < CONDITION_OK; condition++)
        if (snapshot->counts[condition])
            buffer_printf(&text, ", %zu %s", snapshot->counts[condition], condition_name(condition));
    return buffer_take(&text);
}

static void add_beginning(struct changes *changes, const struct snapshot *snapshot,
                          const struct settings *settings)
{
    const char *datasource = settings->cluster.datasource;
    /* The list must not crowd out the other events: by default it may name 256 indices. */
    size_t most_named = (size_t)settings->events.max_size / 16384;
    add_for_cluster(changes, TOPIC_WATCHING, "on", summarise(snapshot));
    if (snapshot->incomplete || snapshot->row_count - snapshot->counts[CONDITION_OK] > most_named)
        return;
    json_t *conditions = json_object();
    for (const struct snapshot_row *row = snapshot->rows; row && row < snapshot->rows + snapshot->row_count;
         row++)
        if (row->verdict.condition != CONDITION_OK)
            json_set_text(conditions, row->index.name, condition_name(row->verdict.condition));
    changes->items[changes->count - 1].found =
        json_pack("{s:o, s:o*}", "conditions", conditions, "datasource",
                  text_is_empty(datasource) ? NULL : json_text(datasource));
}

static void record(struct event_recorder *recorder, struct changes *changes, int64_t since_ms)
{
    struct error ignored;
    if (changes->count)
        IGNORE_FAILURE(events_record_changes(recorder->settings, changes->items, changes->count, since_ms,
                                             &ignored)); /* watching goes on without a disk */
    text_list_free(&changes->texts);
    for (size_t i = 0; i < changes->count; i++)
        json_decref(changes->items[i].found);
    free(changes->items);
}

void event_recorder_poll(struct event_recorder *recorder, struct snapshot *snapshot, int64_t began_ms)
{
    struct changes changes = {0}, findings = {0};
    struct error ignored;
    bool after_gap = false;
    IGNORE_FAILURE(events_mark_watched(&after_gap, recorder->settings, began_ms,
                                       &ignored)); /* watching goes on without a disk */
    if (recorder->cut_off)
        add_for_cluster(&changes, "reach", "on", xasprintf("The cluster answers again"));
    if (snapshot && recorder->last)
        compare_rows(&changes, &findings, recorder, snapshot);
    else if (snapshot && after_gap)
        add_beginning(&changes, snapshot, recorder->settings);
    if (snapshot && (recorder->last || after_gap))
        compare_banners(&changes, recorder->last, snapshot);
    record(recorder, &changes, recorder->last ? recorder->last_began_ms : began_ms);
    record(recorder, &findings, 0); /* another watcher may have found it long ago */
    if (snapshot && !recorder->last)
        recorder->unmeasured = list_unmeasured(snapshot);
    if (snapshot) {
        snapshot_unref(recorder->last);
        recorder->last = snapshot_ref(snapshot);
    }
    recorder->last_began_ms = began_ms;
    recorder->cut_off = false;
}

void event_recorder_failure(struct event_recorder *recorder, const struct error *problem)
{
    if (recorder->cut_off || !recorder->last)
        return;
    struct changes changes = {0};
    add_for_cluster(&changes, "reach", "off", xasprintf("Cannot read the cluster: %s", problem->message));
    record(recorder, &changes, recorder->last_began_ms);
    recorder->cut_off = true;
}
