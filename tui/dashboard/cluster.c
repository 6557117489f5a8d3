#include "tui/dashboard/cluster.h"

#include "tui/dashboard/terminal/console.h"

static const char *why_watch_only(const struct cluster *cluster)
{
    if (cluster->settings->cluster.read_only)
        return "read-only";
    const struct snapshot *snapshot = cluster->table.snapshot;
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

int cluster_open(struct app *app, const struct settings *settings, struct error *err)
{
    struct watcher *watcher = NULL;
    if (watcher_start(&watcher, settings, err) < 0)
        return -1;
    cluster_close(app);
    struct cluster *cluster = &app->cluster;
    cluster->settings = settings;
    cluster->watcher = watcher;
    index_table_init(&cluster->table);
    cluster->watch_only = why_watch_only(cluster);
    runs_look_again(&cluster->runs);
    return 0;
}

void cluster_close(struct app *app)
{
    struct cluster *cluster = &app->cluster;
    if (!cluster->watcher)
        return;
    task_cancel(app->tasks, NULL);
    watcher_free(cluster->watcher);
    index_table_clear(&cluster->table);
    runs_clear(&cluster->runs);
    statements_clear(&cluster->statements);
    subject_clear(&cluster->subject);
    event_list_free(&cluster->events.list);
    job_list_free(&cluster->jobs.list);
    plugin_list_free(&cluster->plugins.list);
    targets_clear(&cluster->targets);
    settings_free(cluster->loaded);
    *cluster = (struct cluster){0};
}

static void take_snapshot(struct app *app, struct snapshot *snapshot)
{
    struct cluster *cluster = &app->cluster;
    const struct snapshot *old = cluster->table.snapshot;
    if (old && app->bell && snapshot_has_new_critical(old, snapshot))
        console_bell();
    /* A command in another terminal may have begun a run. */
    if (old && snapshot->counts[CONDITION_BUSY] > old->counts[CONDITION_BUSY])
        runs_look_again(&cluster->runs);
    index_table_show(&cluster->table, snapshot);
    cluster->watch_only = why_watch_only(cluster);
}

void cluster_update(struct app *app)
{
    struct cluster *cluster = &app->cluster;
    watcher_status(&cluster->status, cluster->watcher);
    struct snapshot *snapshot = cluster->status.snapshot;
    cluster->status.snapshot = NULL;
    if (snapshot && snapshot != cluster->table.snapshot)
        take_snapshot(app, snapshot);
    else if (snapshot)
        snapshot_unref(snapshot);
}

void cluster_toggle_pause(struct app *app)
{
    app->cluster.paused = !app->cluster.paused;
    watcher_pause(app->cluster.watcher, app->cluster.paused);
}
