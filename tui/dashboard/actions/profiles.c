#include "tui/dashboard/actions/profiles.h"

#include "tui/dashboard/actions/statements.h"
#include "tui/dashboard/actions/themes.h"
#include "tui/dashboard/popups/menu.h"
#include "tui/dashboard/state/runs.h"
#include "tui/dashboard/state/view.h"
#include "tui/dashboard/terminal/console.h"

void profiles_stop_watching(struct app *app)
{
    if (app->tasks)
        tasks_cancel_all(app->tasks);
    views_free(app);
    statements_free(app);
    runs_free(app->runs);
    index_table_clear(&app->table);
    cluster_close(&app->cluster);
}

int profiles_watch(struct app *app, const struct settings *settings, struct error *err)
{
    struct cluster cluster;
    if (cluster_open(&cluster, settings, err) < 0)
        return -1;
    profiles_stop_watching(app);
    app->cluster = cluster;
    app->runs = runs_new();
    index_table_init(&app->table);
    view_open(app, &indices_view, NULL);
    return 0;
}

/* Flags that describe a cluster, such as --url or a plugin's Spark command, apply to the first profile alone.
 * --read-only applies to all. */
MUST_CHECK static int load_profile(struct settings **out, const struct app *app, const char *name,
                                   struct error *err)
{
    struct settings_input input = *app->input;
    input.profile = name;
    input.overrides = (struct text_list){0};
    bool back_at_first = text_equal(name, app->first_settings->profile);
    for (size_t i = 0; i < app->input->overrides.count; i++) {
        const char *setting = app->input->overrides.items[i];
        if (back_at_first || (!text_has_prefix(setting, "cluster.") && !text_has_prefix(setting, "plugin.")))
            text_list_add(&input.overrides, setting);
        else if (text_has_prefix(setting, "cluster.read_only=") && app->first_settings->cluster.read_only)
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
    if (load_profile(&settings, app, item->value, &err) < 0 || profiles_watch(app, settings, &err) < 0) {
        settings_free(settings);
        app_tell(app, ROLE_CRITICAL, "Cannot switch to %s: %s", item->value, err.message);
        return;
    }
    app->cluster.loaded = settings;
    themes_apply(app);
    app_tell(app, ROLE_TEXT, "Now watching %s, at %s.", item->value, settings->cluster.url);
}

void profiles_choose(struct app *app)
{
    const struct text_list *profiles = &app->cluster.settings->profiles;
    if (profiles->count == 0) {
        app_tell(app, ROLE_TEXT, "There are no profiles. Add them to %s/config.ini.",
                 app->cluster.settings->config_dir);
        return;
    }
    menu_open(app, "Switch profile", switch_profile);
    for (size_t i = 0; i < profiles->count; i++) {
        bool active = text_equal(profiles->items[i], app->cluster.settings->profile);
        menu_add(app->menu, profiles->items[i], active ? "being watched" : NULL, NULL, active);
    }
}
