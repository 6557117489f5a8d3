#include "tui/dashboard/profiles.h"

#include "tui/dashboard/appearance.h"
#include "tui/dashboard/cluster.h"
#include "tui/dashboard/terminal/console.h"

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
    if (load_profile(&settings, app, item->value, &err) < 0 || cluster_open(app, settings, &err) < 0) {
        settings_free(settings);
        app_tell(app, ROLE_CRITICAL, "Cannot switch to %s: %s", item->value, err.message);
        return;
    }
    app->cluster.loaded = settings;
    appearance_apply(app);
    app_tell(app, ROLE_TEXT, "Now watching %s, at %s.", item->value, settings_cluster(settings));
}

void profiles_choose(struct app *app)
{
    static const struct menu_hooks hooks = {.choose = switch_profile};
    const struct text_list *profiles = settings_profiles(app->cluster.settings);
    if (profiles->count == 0) {
        app_tell(app, ROLE_TEXT, "There are no profiles. Add them to %s/config.ini.",
                 settings_config_dir(app->cluster.settings));
        return;
    }
    menu_open(app, "Switch profile", &hooks);
    for (size_t i = 0; i < profiles->count; i++) {
        bool active = text_equal(profiles->items[i], settings_profile(app->cluster.settings));
        menu_add(&app->menu, profiles->items[i], active ? "being watched" : NULL, NULL, active);
    }
}
