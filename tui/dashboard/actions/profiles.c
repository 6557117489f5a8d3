#include "tui/dashboard/actions/profiles.h"

#include <stdlib.h>

#include "tui/dashboard/actions/statements.h"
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
    index_table_clear(&app->table);
    for (size_t i = 0; i < app->cluster_count; i++) {
        runs_free(app->clusters[i].runs);
        cluster_close(&app->clusters[i]);
    }
    free(app->clusters);
    app->clusters = NULL;
    app->cluster_count = 0;
}

/* One of several that cannot even be tried is shown with the reason, so that it costs only its own rows. */
MUST_CHECK static int watch(struct app *app, struct settings *const *profiles, size_t count,
                            struct error *err)
{
    struct cluster *clusters = xcalloc(count, sizeof *clusters);
    for (size_t i = 0; i < count; i++) {
        if (cluster_open(&clusters[i], profiles[i], err) < 0 && count == 1) {
            free(clusters);
            return -1;
        }
        clusters[i].runs = runs_new();
    }
    profiles_stop_watching(app);
    app->clusters = clusters;
    app->cluster_count = count;
    index_table_init(&app->table, clusters, count);
    view_open(app, &indices_view, NULL);
    return 0;
}

int profiles_watch_first(struct app *app, struct error *err)
{
    return watch(app, app->first_profiles->items, app->first_profiles->count, err);
}

/* Flags that describe a cluster, such as --url or a plugin's Spark command, apply to the first profile alone.
 * --read-only applies to all. */
MUST_CHECK static int load_profile(struct settings **out, const struct app *app, const char *name,
                                   struct error *err)
{
    struct settings_input input = *app->input;
    input.profile = name;
    input.overrides = (struct text_list){0};
    bool back_at_first = false;
    for (size_t i = 0; i < app->first_profiles->count; i++)
        back_at_first |= text_equal(name, app->first_profiles->items[i]->profile);
    for (size_t i = 0; i < app->input->overrides.count; i++) {
        const char *setting = app->input->overrides.items[i];
        if (back_at_first || (!text_has_prefix(setting, "cluster.") && !text_has_prefix(setting, "plugin.")))
            text_list_add(&input.overrides, setting);
        else if (text_has_prefix(setting, "cluster.read_only=") &&
                 app->first_profiles->items[0]->cluster.read_only)
            text_list_add(&input.overrides, "cluster.read_only=true");
    }
    console_leave(); /* a password command may want the terminal */
    int rc = settings_load(out, &input, err);
    console_return();
    text_list_free(&input.overrides);
    return rc;
}

static const struct cluster *watched(const struct app *app, const char *profile)
{
    for (size_t i = 0; i < app->cluster_count; i++)
        if (text_equal(profile, app->clusters[i].settings->profile))
            return &app->clusters[i];
    return NULL;
}

static void switch_profile(struct app *app, const struct menu_item *item)
{
    struct settings *settings = NULL;
    struct error err;
    bool all = !text_list_has(&app->clusters->settings->profiles, item->value);
    /* Among several, the others are only hidden, and go on being watched. */
    if (app->cluster_count > 1 && (all || watched(app, item->value))) {
        app->table.only_cluster = watched(app, item->value);
        index_table_narrow(&app->table);
        view_open(app, &indices_view, NULL);
    } else if (all) {
        if (profiles_watch_first(app, &err) < 0)
            app_tell(app, ROLE_CRITICAL, "%s", err.message);
    } else if (load_profile(&settings, app, item->value, &err) < 0 || watch(app, &settings, 1, &err) < 0) {
        settings_free(settings);
        app_tell(app, ROLE_CRITICAL, "Cannot switch to %s: %s", item->value, err.message);
    } else {
        app->clusters->loaded = settings;
        app_tell(app, ROLE_TEXT, "Now watching %s, at %s.", item->value, settings->cluster.url);
    }
}

void profiles_choose(struct app *app)
{
    const struct text_list *profiles = &app->clusters->settings->profiles;
    if (profiles->count == 0) {
        app_tell(app, ROLE_TEXT, "There are no profiles. Add them to %s/config.ini.",
                 app->clusters->settings->config_dir);
        return;
    }
    struct menu *menu = menu_open(app, "Switch profile", switch_profile);
    if (app->first_profiles->count > 1 && !text_list_has(profiles, PROFILES_ALL))
        menu_add(menu, PROFILES_ALL,
                 format_text("the %zu clusters together", app->first_profiles->count).text, NULL, false);
    for (size_t i = 0; i < profiles->count; i++) {
        const struct cluster *cluster = watched(app, profiles->items[i]);
        menu_add(menu, profiles->items[i], cluster ? "being watched" : NULL, NULL,
                 cluster && (app->cluster_count == 1 || cluster == app->table.only_cluster));
    }
}
