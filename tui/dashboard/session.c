#include "tui/dashboard/session.h"

#include <stdio.h>
#include <stdlib.h>

#include "tui/dashboard/appearance.h"

static const char *why_watch_only(const struct session *session)
{
    if (settings_flag(session->settings, "cluster.read_only"))
        return "read-only";
    const struct snapshot *snapshot = session->fleet.snapshot;
    if (!snapshot || snapshot->watch_only)
        return snapshot ? snapshot->watch_only : NULL;
    const char *reason = NULL;
    for (size_t i = 0; i < snapshot->row_count; i++) {
        const struct index_row *row = &snapshot->rows[i].index;
        if (!row->definition)
            continue;
        if (row->definition->local || settings_text(session->settings, "cluster.spark_plugin") ||
            settings_plugin_rule(session->settings, row->name))
            return NULL;
        reason = "no Spark plugin";
    }
    return reason;
}

int session_open(struct app *app, const struct settings *settings, struct error *err)
{
    struct watcher *watcher = NULL;
    if (watcher_start(&watcher, settings, err) < 0)
        return -1;
    session_close(app);
    struct session *session = &app->session;
    session->settings = settings;
    session->watcher = watcher;
    fleet_init(&session->fleet);
    session->watch_only = why_watch_only(session);
    runs_look_again(&session->runs);
    return 0;
}

void session_close(struct app *app)
{
    struct session *session = &app->session;
    if (!session->watcher)
        return;
    task_cancel(app->tasks, NULL);
    watcher_free(session->watcher);
    fleet_clear(&session->fleet);
    runs_clear(&session->runs);
    statements_clear(&session->statements);
    subject_clear(&session->subject);
    event_list_free(&session->events.list);
    job_list_free(&session->jobs.list);
    plugin_list_free(&session->plugins.list);
    targets_clear(&session->targets);
    settings_free(session->loaded);
    *session = (struct session){0};
}

static void take_snapshot(struct app *app, struct snapshot *snapshot)
{
    struct session *session = &app->session;
    const struct snapshot *old = session->fleet.snapshot;
    if (old && app->bell && snapshot_has_new_critical(old, snapshot))
        console_bell();
    /* A command in another terminal may have begun a run. */
    if (old && snapshot->counts[CONDITION_BUSY] > old->counts[CONDITION_BUSY])
        runs_look_again(&session->runs);
    fleet_show(&session->fleet, snapshot);
    session->watch_only = why_watch_only(session);
}

void session_update(struct app *app)
{
    struct session *session = &app->session;
    watcher_status(&session->status, session->watcher);
    struct snapshot *snapshot = session->status.snapshot;
    session->status.snapshot = NULL;
    if (snapshot && snapshot != session->fleet.snapshot)
        take_snapshot(app, snapshot);
    else if (snapshot)
        snapshot_unref(snapshot);
}

void session_toggle_pause(struct app *app)
{
    app->session.paused = !app->session.paused;
    watcher_pause(app->session.watcher, app->session.paused);
}

const char *session_label(const struct session *session)
{
    return text_or(settings_text(session->settings, "cluster.label"), settings_profile(session->settings));
}

/* Flags such as --url, or a plugin's Spark command, spoke of the first cluster, and stay behind; --read-only
 * spoke of the operator. */
static int load_profile(struct settings **out, const struct app *app, const char *name, struct error *err)
{
    struct settings_input input = *app->input;
    input.profile = name;
    input.overrides = (struct text_list){0};
    bool back_at_first = text_equal(name, settings_profile(app->first_settings));
    for (size_t i = 0; i < app->input->overrides.count; i++) {
        const char *setting = app->input->overrides.items[i];
        if (back_at_first || (!text_has_prefix(setting, "cluster.") && !text_has_prefix(setting, "plugin.")))
            text_list_add(&input.overrides, setting);
        else if (text_has_prefix(setting, "cluster.read_only=") &&
                 settings_flag(app->first_settings, "cluster.read_only"))
            text_list_add(&input.overrides, "cluster.read_only=true");
    }
    console_leave(); /* a password command may want the terminal */
    int rc = settings_load(out, &input, err);
    console_return();
    text_list_free(&input.overrides);
    return rc;
}

static void switch_profile(struct app *app, const struct menu_item *item)
{
    struct settings *settings = NULL;
    struct error err;
    if (load_profile(&settings, app, item->value, &err) < 0 || session_open(app, settings, &err) < 0) {
        settings_free(settings);
        app_tell(app, ROLE_CRITICAL, "Cannot switch to %s: %s", item->value, err.message);
        return;
    }
    app->session.loaded = settings;
    appearance_apply(app);
    app_tell(app, ROLE_TEXT, "Now watching %s, at %s.", item->value, settings_cluster(settings));
}

void session_choose_profile(struct app *app)
{
    static const struct menu_hooks hooks = {.choose = switch_profile};
    const struct text_list *profiles = settings_profiles(app->session.settings);
    if (profiles->count == 0) {
        app_tell(app, ROLE_TEXT, "There are no profiles. Add them to %s/config.ini.",
                 settings_config_dir(app->session.settings));
        return;
    }
    menu_open(app, "Switch profile", &hooks);
    for (size_t i = 0; i < profiles->count; i++) {
        bool active = text_equal(profiles->items[i], settings_profile(app->session.settings));
        menu_add(&app->menu, profiles->items[i], active ? "being watched" : NULL, NULL, active);
    }
}
