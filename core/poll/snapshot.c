#include "core/poll/snapshot.h"

#include <stdlib.h>

#include "core/base/nearest.h"
#include "core/model/freshness.h"

struct limits limits_from_settings(const struct settings *settings)
{
    return (struct limits){
        .stale_after_ms = settings->watch.stale_after,
        .stuck_after_ms = settings->watch.stuck_after,
        .long_refresh_after_ms = settings->watch.long_refresh_after,
    };
}

/* An acknowledged problem comes after every other problem, and before what is well. */
static int urgency(const struct verdict *verdict)
{
    return verdict->acked && verdict->severity != SEVERITY_OK ? 1 : 2 * severity_rank(verdict->severity);
}

int snapshot_compare_rows(const void *a, const void *b)
{
    const struct snapshot_row *left = a, *right = b;
    int order = urgency(&right->verdict) - urgency(&left->verdict);
    if (!order)
        order = (int)left->verdict.condition - (int)right->verdict.condition;
    if (!order)
        order = strcmp(left->index.name, right->index.name);
    return order ? order : strcmp(text_or(left->index.datasource, ""), text_or(right->index.datasource, ""));
}

void snapshot_arrange(struct snapshot *snapshot)
{
    qsort(snapshot->rows, snapshot->row_count, sizeof *snapshot->rows, snapshot_compare_rows);
    memset(snapshot->counts, 0, sizeof snapshot->counts);
    for (size_t i = 0; i < snapshot->row_count; i++)
        snapshot->counts[snapshot->rows[i].verdict.condition]++;
}

char *snapshot_suggest(const struct snapshot *snapshot, const char *typed)
{
    struct nearest nearest = {.typed = typed};
    for (size_t i = 0; i < snapshot->row_count; i++)
        nearest_consider(&nearest, snapshot->rows[i].index.name);
    return nearest_text(&nearest);
}

struct snapshot *snapshot_ref(struct snapshot *snapshot)
{
    if (snapshot)
        snapshot->references++;
    return snapshot;
}

void snapshot_unref(struct snapshot *snapshot)
{
    if (!snapshot || --snapshot->references > 0)
        return;
    for (size_t i = 0; i < snapshot->row_count; i++) {
        entry_unref(snapshot->rows[i].index.entry);
        entry_unref(snapshot->rows[i].index.rebuild);
        job_reports_unref(snapshot->rows[i].index.jobs);
        definition_unref(snapshot->rows[i].index.definition);
        freshness_unref(snapshot->rows[i].index.freshness);
    }
    for (size_t i = 0; i < snapshot->banner_count; i++) {
        free(snapshot->banners[i].text);
        free(snapshot->banners[i].filter);
    }
    arena_free(&snapshot->texts);
    team_causes_unref(snapshot->causes);
    free(snapshot->banners);
    free(snapshot->trends);
    free(snapshot->rows);
    free(snapshot->cluster_name);
    free(snapshot);
}
