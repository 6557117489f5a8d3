/* CREATE TABLE and INSERT, where --plugin names a plugin that hands statements to Spark. */
#include <stdlib.h>

#include "core/backend/backend.h"

static bool delegates(const struct settings *settings, const char *plugin)
{
    struct plugin_list list = {0};
    struct error err;
    bool found = false;
    /* If the plugins cannot be listed, the plan for a local table says so. */
    if (plugin_list_scan(&list, settings, &err) < 0)
        return false;
    for (size_t i = 0; i < list.count; i++)
        found |= text_equal(list.items[i].name, plugin) && list.items[i].role == FLINTOP_DELEGATING;
    plugin_list_free(&list);
    return found;
}

bool backend_delegate_table(struct planning *planning)
{
    const char *plugin = planning->request->plugin;
    if (!plugin || !delegates(planning->settings, plugin))
        return false;
    struct plan *plan = planning->plan;
    plan->statement = statement_print(planning->statement);
    struct plugin_question question = {
        .name = plugin,
        .roles = 1U << FLINTOP_DELEGATING,
        .spec = {.operation = plan->operation->name,
                 .datasource = planning->statement->subject.items[0],
                 .statement = plan->statement},
    };
    if (plan_consult(planning, &question))
        plan_add_step(planning, STEP(STEP_DELEGATE, .job.spec = question.spec),
                      "have %s run the statement on Spark, and wait for the plugin to return", plugin);
    plan_set_success_message(planning, "%s handed the statement to Spark, and reported no error", plugin);
    return true;
}
