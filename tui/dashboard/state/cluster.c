#include "tui/dashboard/state/cluster.h"

#include <stdlib.h>

#define SLOW_POLL_MS (3 * SECOND_MS)

bool cluster_can_start_job(const struct cluster *cluster, const struct index_row *row)
{
    return row->definition->local || cluster->settings->cluster.spark_plugin ||
           settings_plugin_rule(cluster->settings, row->name);
}

static const char *why_watch_only(const struct cluster *cluster)
{
    if (cluster->settings->cluster.read_only)
        return "read-only";
    const struct snapshot *snapshot = cluster->status.snapshot;
    if (!snapshot || snapshot->watch_only)
        return snapshot ? snapshot->watch_only : NULL;
    const char *reason = NULL;
    for (size_t i = 0; i < snapshot->row_count; i++) {
        const struct index_row *row = &snapshot->rows[i].index;
        if (!row->definition)
            continue;
        if (cluster_can_start_job(cluster, row))
            return NULL;
        reason = "no Spark plugin";
    }
    return reason;
}

int cluster_open(struct cluster *out, const struct settings *settings, struct error *err)
{
    *out = (struct cluster){.settings = settings,
                            .label = text_or(settings->cluster.label, settings->profile),
                            .label_role = ROLE_PROFILE};
    int colour = COLOUR_DEFAULT;
    if (settings->cluster.colour && colour_parse(&colour, settings->cluster.colour))
        out->label_role = ROLE_LABEL_FIRST + colour;
    out->watch_only = why_watch_only(out);
    if (watcher_start(&out->watcher, settings, &out->status.problem) < 0)
        return error_copy(err, &out->status.problem);
    return 0;
}

void cluster_close(struct cluster *cluster)
{
    if (cluster->watcher)
        watcher_free(cluster->watcher);
    snapshot_unref(cluster->status.snapshot);
    lag_history_clear(&cluster->lags);
    settings_free(cluster->loaded);
    *cluster = (struct cluster){0};
}

bool cluster_update(struct cluster *cluster)
{
    if (!cluster->watcher)
        return false;
    struct snapshot *old = cluster->status.snapshot;
    watcher_status(&cluster->status, cluster->watcher);
    bool is_new = cluster->status.snapshot != old;
    snapshot_unref(old);
    if (!is_new)
        return false;
    cluster->watch_only = why_watch_only(cluster);
    lag_history_update(&cluster->lags, cluster->status.snapshot);
    return true;
}

int64_t cluster_time_ms(const struct cluster *cluster)
{
    bool frozen = cluster->paused || cluster->status.problem.kind != ERROR_NONE;
    return frozen && cluster->status.confirmed_ms ? cluster->status.confirmed_ms : clock_now_ms();
}

bool cluster_is_slow(const struct cluster *cluster)
{
    return cluster->status.polling_since_ms &&
           clock_now_ms() - cluster->status.polling_since_ms > SLOW_POLL_MS;
}

void cluster_poll_now(const struct cluster *cluster)
{
    if (cluster->watcher)
        watcher_poll_now(cluster->watcher);
}

void cluster_draw_label(const struct cluster *cluster, struct pen *pen)
{
    if (!cluster->label)
        return;
    char *shortened = text_shorten(cluster->label, LABEL_WIDTH, FIT_LEFT);
    pen_printf(pen, cluster->label_role, " %s ", shortened);
    free(shortened);
}
