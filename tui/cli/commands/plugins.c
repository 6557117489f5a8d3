/* flintop plugins */
#include "core/plugin/plugins.h"

#include "tui/cli/command.h"
#include "tui/cli/grid.h"
#include "tui/cli/output.h"

static void print_json(const struct plugin_list *plugins)
{
    struct output_array array = {0};
    for (size_t i = 0; i < plugins->count; i++) {
        const struct plugin_info *plugin = &plugins->items[i];
        json_t *json = json_object();
        json_set_text(json, "name", plugin->name);
        json_set_text(json, "role", plugin_role_name(plugin->role));
        json_object_set_new(json, "abi",
                            plugin->abi_major > 0
                                ? json_sprintf("%d.%d", plugin->abi_major, plugin->abi_minor)
                                : json_null());
        json_set_text(json, "path", plugin->path);
        json_set_text(json, "summary", plugin->summary);
        json_set_bool(json, "usable", !plugin->problem);
        json_set_text(json, "problem", plugin->problem);
        output_array_add(&array, json);
    }
    output_array_end(&array);
}

static void print_table(const struct plugin_list *plugins)
{
    static const char *const titles[] = {"NAME", "ROLE", "ABI", "PATH", "SUMMARY"};
    struct grid grid = grid_begin(titles, COUNT_OF(titles));
    for (size_t i = 0; i < plugins->count; i++) {
        const struct plugin_info *plugin = &plugins->items[i];
        grid_add(&grid, plugin->name);
        grid_add(&grid, plugin_role_name(plugin->role));
        if (plugin->abi_major > 0)
            grid_printf(&grid, "%d.%d", plugin->abi_major, plugin->abi_minor);
        else
            grid_add(&grid, NULL);
        grid_add(&grid, plugin->path);
        if (plugin->problem)
            grid_printf(&grid, "NOT USABLE: %s", plugin->problem);
        else
            grid_add(&grid, plugin->summary);
    }
    grid_print(&grid);
}

int plugins_command(const struct invocation *call)
{
    struct plugin_list plugins;
    struct error err;
    if (plugin_list_scan(&plugins, call->settings, &err) < 0)
        return output_error(&err);
    if (call->flags[FLAG_JSON])
        print_json(&plugins);
    else
        print_table(&plugins);
    plugin_list_free(&plugins);
    return STATUS_DONE;
}
