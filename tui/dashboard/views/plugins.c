#include "tui/dashboard/views/plugins.h"

#include "core/plugin/plugins.h"
#include "tui/dashboard/state/view.h"

#define NAME_WIDTH 16
#define ROLE_WIDTH 10
#define ABI_WIDTH 4
#define WIDE_FROM 110

int plugins_scan(void *data, const struct task_context *context, struct error *err)
{
    return plugin_list_scan(data, context->settings, err);
}

void plugins_scan_clear(void *data)
{
    plugin_list_free(data);
}

static void draw_plugin(const struct plugin_info *plugin, int summary_width, struct pen pen)
{
    pen_cell(&pen, ROLE_TEXT, plugin->name, NAME_WIDTH, FIT_LEFT);
    pen_cell(&pen, plugin->problem ? ROLE_CRITICAL : ROLE_OK,
             plugin->problem ? "unusable" : plugin_role_name(plugin->role), ROLE_WIDTH, FIT_LEFT);
    pen_cell(&pen, ROLE_TEXT,
             plugin->abi_major ? format_text("%d.%d", plugin->abi_major, plugin->abi_minor).text : "-",
             ABI_WIDTH, FIT_LEFT);
    pen_cell(&pen, plugin->problem ? ROLE_CRITICAL : ROLE_TEXT, text_or(plugin->problem, plugin->summary),
             summary_width, FIT_LEFT);
    pen_cell(&pen, ROLE_DIM, plugin->path, pen_room(&pen), FIT_MIDDLE);
}

static void draw_selected(const struct plugin_info *plugin, struct area *area)
{
    struct page page = {0};
    page_add(&page, ROLE_TITLE, NULL, plugin->path);
    page_add(&page, plugin->problem ? ROLE_CRITICAL : ROLE_TEXT, NULL,
             text_or(plugin->problem, plugin->summary));
    view_draw_box(&page, area);
}

static void draw(struct app *app, struct view *view, struct area area)
{
    (void)app;
    const struct plugin_list *list = view->sources->data;
    /* On a narrow screen the path is only in the box. */
    int room = int_max(0, area.width - NAME_WIDTH - ROLE_WIDTH - ABI_WIDTH);
    int summary_width = area.width < WIDE_FROM ? room : room * 3 / 5;
    struct pen heading = view_heading(&area);
    pen_printf(&heading, ROLE_HEADING, "%-*s %-*s %-*s %-*s PATH", NAME_WIDTH, "NAME", ROLE_WIDTH, "ROLE",
               ABI_WIDTH, "ABI", summary_width, "SUMMARY");
    if (list->count == 0)
        view_draw_empty(view, area, "No plugin was found.");
    if (view->cursor.at < list->count)
        draw_selected(&list->items[view->cursor.at], &area);
    size_t end = cursor_frame(&view->cursor, list->count, area);
    for (size_t i = view->cursor.top; i < end; i++)
        draw_plugin(&list->items[i], summary_width, cursor_pen(&view->cursor, i));
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    (void)app;
    if (view->sources->reading)
        pen_text(pen, ROLE_BUSY, "Looking for plugins");
    else
        pen_printf(pen, ROLE_DIM, "Your own go in %s/plugins", view->sources->cluster->settings->data_dir);
}

static bool line_has(const struct view *view, size_t line, const char *text)
{
    const struct plugin_list *list = view->sources->data;
    const struct plugin_info *plugin = &list->items[line];
    return text_holds(plugin->name, text) || text_holds(text_or(plugin->problem, plugin->summary), text) ||
           text_holds(plugin->path, text);
}

const struct view_type plugins_view = {
    .title = "Plugins",
    .keys = KEYS_TAB | KEYS_PLUGINS | KEYS_SEARCH,
    .draw = draw,
    .draw_status = draw_status,
    .line_has = line_has,
    .data_size = sizeof(struct plugin_list),
    .read = plugins_scan,
    .clear = plugins_scan_clear,
};
