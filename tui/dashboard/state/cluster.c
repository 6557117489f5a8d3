#include "tui/dashboard/state/cluster.h"

#include <stdlib.h>

#define LABEL_WIDTH 20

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
        if (row->definition->local || cluster->settings->cluster.spark_plugin ||
            settings_plugin_rule(cluster->settings, row->name))
            return NULL;
        reason = "no Spark plugin";
    }
    return reason;
}

int cluster_open(struct cluster *out, const struct settings *settings, struct error *err)
{
    *out = (struct cluster){.settings = settings};
    out->watch_only = why_watch_only(out);
    return watcher_start(&out->watcher, settings, err);
}

void cluster_close(struct cluster *cluster)
{
    if (cluster->watcher)
        watcher_free(cluster->watcher);
    snapshot_unref(cluster->status.snapshot);
    settings_free(cluster->loaded);
    *cluster = (struct cluster){0};
}

bool cluster_update(struct cluster *cluster)
{
    struct snapshot *old = cluster->status.snapshot;
    watcher_status(&cluster->status, cluster->watcher);
    bool is_new = cluster->status.snapshot != old;
    snapshot_unref(old);
    if (is_new)
        cluster->watch_only = why_watch_only(cluster);
    return is_new;
}

int64_t cluster_time_ms(const struct cluster *cluster)
{
    bool frozen = cluster->paused || cluster->status.problem.kind != ERROR_NONE;
    return frozen && cluster->status.confirmed_ms ? cluster->status.confirmed_ms : clock_now_ms();
}

void cluster_draw_label(const struct cluster *cluster, struct pen *pen)
{
    const char *label = text_or(cluster->settings->cluster.label, cluster->settings->profile);
    if (!label)
        return;
    char *shortened = text_shorten(label, LABEL_WIDTH, FIT_LEFT);
    pen_printf(pen, ROLE_PROFILE, " %s ", shortened);
    free(shortened);
}
