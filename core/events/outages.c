#include "core/events/outages.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/map.h"
#include "core/base/quote.h"
#include "core/model/freshness.h"

struct update {
    struct history *transitions;
    int64_t revision, now_ms, offset_ms;
};

uint64_t outage_key(const char *index, const char *datasource)
{
    return hash_text(hash_text(0, index), datasource);
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t left = ((const struct outage *)a)->key, right = ((const struct outage *)b)->key;
    return (left > right) - (left < right);
}

struct outage *outages_find(const struct outages *outages, uint64_t key)
{
    if (!outages->count)
        return NULL;
    return bsearch(&(struct outage){.key = key}, outages->items, outages->count, sizeof *outages->items,
                   compare_keys);
}

static void outage_clear(struct outage *outage)
{
    free(outage->index);
    free(outage->datasource);
    free(outage->cause);
    free(outage->cause_label);
}

void outages_free(struct outages *outages)
{
    for (size_t i = 0; i < outages->count; i++)
        outage_clear(&outages->items[i]);
    free(outages->items);
    *outages = (struct outages){0};
}

static struct history_record transition(const struct update *update, const struct outage *outage,
                                        const char *from, const char *to)
{
    return (struct history_record){
        .id = xasprintf("%016llx-%lld-%s", (unsigned long long)outage->key, (long long)update->revision, to),
        .kind = EVENT_SEEN,
        .at_ms = update->now_ms + update->offset_ms,
        .since_ms = outage->since_ms,
        .index = xstrdup(outage->index),
        .datasource = xstrdup(outage->datasource),
        .from = xstrdup(from),
        .to = xstrdup(to),
        .cause = xstrdup(outage->cause),
        .cause_label = xstrdup(outage->cause_label),
    };
}

static void enter_condition(const struct update *update, struct outage *outage, const char *from)
{
    const struct cause *cause = outage->row->cause;
    outage->condition = outage->row->verdict.condition;
    if (cause) {
        free(outage->cause);
        free(outage->cause_label);
        outage->cause = xstrdup(cause->id);
        outage->cause_label = xstrdup(cause->label);
    }
    struct history_record record = transition(update, outage, from, condition_name(outage->condition));
    record.text = xasprintf("%s -> %s%s%s", from, record.to, cause ? ": " : "", cause ? cause->label : "");
    history_push(update->transitions, record);
}

static int64_t last_operation_ms(const struct snapshot_row *row)
{
    return row && row->index.entry ? row->index.entry->last.at_ms : 0;
}

int64_t outage_death_ms(const struct snapshot_row *row, int64_t now_ms)
{
    bool died = row->verdict.condition == CONDITION_FAILED || row->verdict.condition == CONDITION_STALE;
    if (!died || !row->index.entry || row->index.entry->last_update_ms <= 0)
        return 0;
    return row_cluster_ms(&row->index, now_ms) - row_silence_ms(&row->index, now_ms);
}

static struct outage begin(const struct update *update, const struct snapshot_row *row, uint64_t key)
{
    const struct index_row *index = &row->index;
    int64_t now_ms = update->now_ms + update->offset_ms;
    struct outage outage = {.key = key,
                            .index = xstrdup(index->name),
                            .datasource = xstrdup(index->datasource),
                            .since_ms = now_ms,
                            .seen_ms = now_ms,
                            .operation_ms = last_operation_ms(row),
                            .row = row};
    if (outage_death_ms(row, update->now_ms))
        outage.since_ms = outage_death_ms(row, update->now_ms);
    enter_condition(update, &outage, condition_name(CONDITION_OK));
    return outage;
}

static void end(const struct update *update, const struct outage *outage)
{
    const struct snapshot_row *row = outage->row;
    struct history_record record = transition(update, outage, condition_name(outage->condition),
                                              row ? condition_name(row->verdict.condition) : OUTCOME_ABSENT);
    record.ends_outage = true;
    int64_t operation_ms = last_operation_ms(row);
    if (row && operation_ms && operation_ms != outage->operation_ms) {
        record.operation = xstrdup(row->index.entry->last.operation);
        record.by = xstrdup(row->index.entry->last.by);
        /* Nobody may have been watching since. */
        if (operation_ms > outage->seen_ms && operation_ms <= record.at_ms - MINUTE_MS)
            record.at_ms = operation_ms;
    }
    record.text = xasprintf("%s -> %s", record.from, record.to);
    history_push(update->transitions, record);
}

/* An operation that is under way has mended nothing yet, and lag that is not yet measured may be as it was.
 */
static bool goes_on(const struct outage *outage, const struct snapshot *snapshot)
{
    if (!outage->row)
        return snapshot->incomplete;
    if (outage->condition == CONDITION_BEHIND && outage->row->verdict.condition == CONDITION_OK)
        return row_awaits_measurement(&outage->row->index);
    return outage->row->verdict.severity != SEVERITY_OK || outage->row->verdict.condition == CONDITION_BUSY;
}

/* Says whether the outage changed. */
static bool follow(const struct update *update, struct outage *outage)
{
    const struct snapshot_row *row = outage->row;
    bool changed = row->index.entry && outage->operation_ms != last_operation_ms(row);
    if (changed)
        outage->operation_ms = last_operation_ms(row);
    if (outage->condition != row->verdict.condition ||
        (row->cause && !text_equal(outage->cause, row->cause->id)))
        enter_condition(update, outage, condition_name(outage->condition));
    return changed;
}

bool outages_update(struct outages *outages, struct history *transitions, const struct snapshot *snapshot,
                    int64_t now_ms)
{
    const struct update update = {transitions, outages->revision, now_ms, snapshot->clock_offset_ms};
    size_t recorded = transitions->count, kept = 0;
    struct outages begun = {0};
    bool changed = false;
    for (size_t i = 0; i < outages->count; i++)
        outages->items[i].row = NULL;
    for (size_t i = 0; i < snapshot->row_count; i++) {
        const struct snapshot_row *row = &snapshot->rows[i];
        uint64_t key = outage_key(row->index.name, row->index.datasource);
        struct outage *outage = outages_find(outages, key);
        if (outage)
            outage->row = row;
        if (outage && row->verdict.severity != SEVERITY_OK)
            changed |= follow(&update, outage);
        else if (row->verdict.severity != SEVERITY_OK)
            *ARRAY_PUSH(begun.items, begun.count) = begin(&update, row, key);
    }
    for (size_t i = 0; i < outages->count; i++) {
        if (goes_on(&outages->items[i], snapshot)) {
            outages->items[kept++] = outages->items[i];
        } else {
            end(&update, &outages->items[i]);
            outage_clear(&outages->items[i]);
        }
    }
    outages->count = kept + begun.count;
    if (begun.count) {
        outages->items = xreallocarray(outages->items, outages->count, sizeof *outages->items);
        memcpy(outages->items + kept, begun.items, begun.count * sizeof *begun.items);
        qsort(outages->items, outages->count, sizeof *outages->items, compare_keys);
    }
    free(begun.items);
    outages->revision += transitions->count > recorded;
    return changed || transitions->count > recorded;
}

void outages_write(struct buffer *out, const struct outages *outages)
{
    buffer_printf(out, "{\"revision\":%lld,\"open\":[", (long long)outages->revision);
    for (size_t i = 0; i < outages->count; i++) {
        const struct outage *outage = &outages->items[i];
        const char *texts[] = {outage->index, outage->datasource, condition_name(outage->condition),
                               outage->cause, outage->cause_label};
        buffer_add(out, i ? ",[" : "[");
        for (size_t j = 0; j < COUNT_OF(texts); j++) {
            buffer_add_quoted(out, texts[j]);
            buffer_add_char(out, ',');
        }
        buffer_printf(out, "%lld,%lld,%lld]", (long long)outage->since_ms, (long long)outage->seen_ms,
                      (long long)outage->operation_ms);
    }
    buffer_add(out, "]}");
}

static struct outage scan_outage(struct scanner *scanner)
{
    struct token parts[9] = {0}; /* the last takes what a later version has added */
    for (size_t i = 0, listed = scan_array(scanner); listed && scan_item(scanner);
         i += i + 1 < COUNT_OF(parts))
        parts[i] = scan_value(scanner);
    struct outage outage = {.index = token_text(parts[0]),
                            .datasource = token_text(parts[1]),
                            .cause = token_text(parts[3]),
                            .cause_label = token_text(parts[4]),
                            .since_ms = token_int(parts[5], 0),
                            .seen_ms = token_int(parts[6], 0),
                            .operation_ms = token_int(parts[7], 0)};
    outage.key = outage_key(outage.index, outage.datasource);
    for (enum condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (token_is(parts[2], condition_name(condition)))
            outage.condition = condition;
    return outage;
}

void outages_scan(struct outages *out, struct token value)
{
    *out = (struct outages){.revision = token_int(token_at(value, "revision"), 0)};
    struct token open = token_at(value, "open");
    if (open.type != TOKEN_ARRAY)
        return;
    struct scanner scanner = scan_start(open.at);
    for (bool listed = scan_array(&scanner); listed && scan_item(&scanner);) {
        struct outage outage = scan_outage(&scanner);
        if (outage.index)
            *ARRAY_PUSH(out->items, out->count) = outage;
        else
            outage_clear(&outage);
    }
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, compare_keys);
}
