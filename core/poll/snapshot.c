#include "core/poll/snapshot.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/inspect/index_lookup.h"
#include "core/poll/fleet.h"

int snapshot_read(struct snapshot **out, struct http_client *http, struct error *err)
{
    struct fleet *fleet = fleet_new(http, false);
    int rc = fleet_poll(out, fleet, true, err);
    fleet_free(fleet);
    return rc;
}

static struct verdict judge_as_still(const struct index_row *row, const struct limits *limits, int64_t now_ms)
{
    struct index_row still = *row;
    still.confirmed_still = true;
    return row_judge(&still, limits, now_ms);
}

static bool may_be_stuck(const struct snapshot_row *row, const struct limits *limits, int64_t now_ms)
{
    return row_is_untimed(&row->index) &&
           judge_as_still(&row->index, limits, now_ms).condition == CONDITION_STUCK;
}

static bool was_the_same(const struct snapshot *before, const struct entry *entry)
{
    for (size_t i = 0; i < before->row_count; i++) {
        const struct entry *old = before->rows[i].index.entry;
        if (old && old->seq_no == entry->seq_no && old->primary_term == entry->primary_term &&
            text_equal(old->id, entry->id) && text_equal(old->log, entry->log))
            return true;
    }
    return false;
}

static void confirm_still_rows(struct snapshot *after, const struct snapshot *before,
                               const struct limits *limits)
{
    for (size_t i = 0; i < after->row_count; i++) {
        struct snapshot_row *row = &after->rows[i];
        if (may_be_stuck(row, limits, after->taken_ms) && was_the_same(before, row->index.entry)) {
            row->index.confirmed_still = true;
            row->verdict = row_judge(&row->index, limits, after->taken_ms);
        }
    }
    snapshot_arrange(after);
}

int snapshot_read_confirmed(struct snapshot **out, struct http_client *http, const char *glob,
                            struct error *err)
{
    struct snapshot *first = NULL;
    if (snapshot_read(&first, http, err) < 0)
        return -1;
    struct limits limits = limits_from_settings(http_settings(http));
    bool in_doubt = false;
    for (size_t i = 0; i < first->row_count && !in_doubt; i++)
        in_doubt = may_be_stuck(&first->rows[i], &limits, first->taken_ms) &&
                   (!glob || fnmatch(glob, first->rows[i].index.name, 0) == 0);
    if (!in_doubt) {
        *out = first;
        return 0;
    }
    int64_t until_ms = clock_steady_ms() + http_settings(http)->watch.confirm_after;
    while (clock_steady_ms() < until_ms)
        clock_sleep_ms(until_ms - clock_steady_ms());
    int rc = snapshot_read(out, http, err);
    if (rc == 0)
        confirm_still_rows(*out, first, &limits);
    snapshot_unref(first);
    return rc;
}

/* An acknowledged problem comes after every other problem, and before what is well. */
static int urgency(const struct verdict *verdict)
{
    return verdict->acked && verdict->severity != SEVERITY_OK ? 1 : 2 * severity_rank(verdict->severity);
}

static int compare_rows(const void *a, const void *b)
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
    qsort(snapshot->rows, snapshot->row_count, sizeof *snapshot->rows, compare_rows);
    memset(snapshot->counts, 0, sizeof snapshot->counts);
    for (size_t i = 0; i < snapshot->row_count; i++)
        snapshot->counts[snapshot->rows[i].verdict.condition]++;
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
        definition_unref(snapshot->rows[i].index.definition);
    }
    for (size_t i = 0; i < snapshot->banner_count; i++)
        free(snapshot->banners[i].text);
    text_list_free(&snapshot->texts);
    team_causes_unref(snapshot->causes);
    free(snapshot->banners);
    free(snapshot->trends);
    free(snapshot->rows);
    free(snapshot->cluster_name);
    free(snapshot);
}
