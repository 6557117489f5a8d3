#include "tui/dashboard/actions/themes.h"

#include <stdlib.h>

#include "core/base/machine.h"
#include "tui/dashboard/popups/menu.h"

int themes_load(struct app *app, const struct settings *settings, struct error *err)
{
    text_list_take(&app->theme_folders, xasprintf("%s/themes", settings->config_dir));
    text_list_take(&app->theme_folders, machine_builtin_folder("themes", "share"));
    const char *chosen = text_or(settings->ui.theme, NULL);
    const char *usual = text_is_empty(getenv("NO_COLOR")) ? "default" : "mono";
    if (theme_load(&app->theme, &app->theme_folders, text_or(chosen, usual), err) == 0)
        return 0;
    if (chosen)
        return -1;
    theme_plain(&app->theme);
    app_tell(app, ROLE_WARNING, "No colours: %s", err->message);
    return 0;
}

void themes_apply(const struct app *app)
{
    canvas_use_theme(&app->theme);
}

static void preview_theme(struct app *app, const struct menu_item *item)
{
    struct theme theme;
    struct error err;
    bool loaded = item && theme_load(&theme, &app->theme_folders, item->value, &err) == 0;
    canvas_use_theme(loaded ? &theme : &app->theme);
}

static void use_theme(struct app *app, const struct menu_item *item)
{
    struct error err;
    if (theme_load(&app->theme, &app->theme_folders, item->value, &err) < 0)
        app_tell(app, ROLE_CRITICAL, "%s", err.message);
    else
        app_tell(app, ROLE_TEXT, "To keep it, put \"theme = %s\" under [ui] in config.ini.", item->value);
    themes_apply(app);
}

void themes_choose(struct app *app)
{
    struct text_list names = {0};
    theme_list(&names, &app->theme_folders);
    menu_open(app, "Theme", use_theme)->preview = preview_theme;
    for (size_t i = 0; i < names.count; i++) {
        struct theme theme;
        struct error err;
        bool loaded = theme_load(&theme, &app->theme_folders, names.items[i], &err) == 0;
        menu_add(app->menu, names.items[i], loaded ? theme.description : "has a mistake; Enter shows it",
                 NULL, text_equal(names.items[i], app->theme.name));
    }
    text_list_free(&names);
}
