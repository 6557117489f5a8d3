/* CREATE TABLE, DROP TABLE and INSERT, which change this machine and not the cluster. */
#include <stdlib.h>
#include <strings.h>

#include "core/lifecycle/planners.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/store/catalog.h"

static struct plugin_question table_question(const struct planning *planning, json_t *table)
{
    return (struct plugin_question){
        .name = planning->request->plugin,
        .preferred = mode_name(MODE_FULL),
        .roles = LOCAL_ROLES,
        .brief = brief_new(operation_info(planning->plan->operation)->name, NULL, NULL, NULL, NULL, table),
    };
}

static void check_with_plugin(struct planning *planning, json_t *table)
{
    struct plugin_question question = table_question(planning, table);
    struct plugin_answer answer = {0};
    struct error err;
    if (plugin_consult(&answer, planning->settings, &question, &err) == 0)
        for (size_t i = 0; i < answer.warnings.count; i++)
            plan_warn(planning, "%s", answer.warnings.items[i]);
    else if (err.kind == ERROR_NOT_FOUND)
        plan_warn(planning, "%s", err.message);
    else
        plan_refuse(planning, "%s", err.message);
    plugin_answer_clear(&answer);
    json_decref(question.brief);
}

void plan_create_table(struct planning *planning)
{
    json_t *table = NULL;
    struct error err;
    if (table_load(&table, planning->settings, planning->plan->index, &err) == 0) {
        if (planning->statement->conditional)
            plan_nothing(planning, "the table already exists");
        else
            plan_refuse(planning, "the table already exists; DROP TABLE forgets it, and leaves its files");
    } else if (err.kind != ERROR_NOT_FOUND || table_from_statement(&table, planning->statement, &err) < 0) {
        plan_refuse(planning, "%s", err.message);
    } else {
        check_with_plugin(planning, table);
        plan_add_step(planning, "table.add", json_pack("{s:O}", "table", table),
                      "register the table on this machine");
        plan_promise(planning, "the table is registered");
    }
    json_decref(table);
}

static void expect_not_in_use(struct planning *planning, const struct local_index *index)
{
    struct data_index data;
    struct definition *definition = NULL;
    struct error err;
    if (!text_equal(index->cluster, settings_cluster(planning->settings)))
        plan_warn(planning, "%s on %s was built from it", index->name, index->cluster);
    else if (catalog_read(&data, &definition, planning->http, index->name, &err) < 0)
        plan_dare(planning, "%s may still be built from it: %s", index->name, err.message);
    else if (definition && text_equal(definition->home.key, index->key))
        plan_dare(planning, "%s is built from it: drop and vacuum that first", index->name);
    definition_unref(definition);
}

void plan_drop_table(struct planning *planning)
{
    json_t *table = NULL;
    struct local_indices indices = {0};
    struct error err;
    /* A damaged table file can be dropped: that is how it is mended. */
    if (table_load(&table, planning->settings, planning->plan->index, &err) < 0 &&
        err.kind != ERROR_MALFORMED) {
        if (err.kind == ERROR_NOT_FOUND && planning->statement->conditional)
            plan_nothing(planning, "there is no such table");
        else
            plan_refuse(planning, "%s", err.message);
    } else if (table && local_indices_list(&indices, planning->settings, &err) < 0) {
        plan_dare(planning, "which indices are built from it cannot be told: %s", err.message);
    }
    for (size_t i = 0; i < indices.damaged.count; i++)
        plan_warn(planning, "an index that may be built from it was passed over: %s",
                  indices.damaged.items[i]);
    for (size_t i = 0; i < indices.count; i++)
        if (strcasecmp(indices.items[i].table, planning->plan->index) == 0)
            expect_not_in_use(planning, &indices.items[i]);
    plan_add_step(planning, "table.remove", NULL, "forget the table; its files stay");
    plan_promise(planning, "the table is forgotten; its files stay");
    local_indices_free(&indices);
    json_decref(table);
}

static void add_insert_step(struct planning *planning, json_t *table)
{
    struct plugin_question question = table_question(planning, table);
    struct plugin_answer answer = {0};
    size_t count = planning->statement->row_count;
    question.inserts = true;
    if (plan_consult(planning, &answer, &question))
        plan_add_step(planning, "table.insert",
                      json_pack("{s:O, s:s, s:s, s:o}", "brief", question.brief, "statement",
                                planning->request->statement, "plugin", answer.plugin.name, "plugin_path",
                                json_text(answer.plugin.path)),
                      "add %zu row%s to the table", count, count == 1 ? "" : "s");
    plan_promise(planning, "%zu row%s added", count, count == 1 ? "" : "s");
    plugin_answer_clear(&answer);
    json_decref(question.brief);
}

void plan_insert(struct planning *planning)
{
    json_t *table = NULL;
    struct error err;
    if (table_load(&table, planning->settings, planning->plan->index, &err) < 0 ||
        table_check_insert(table, planning->statement, &err) < 0)
        plan_refuse(planning, "%s", err.message);
    else
        add_insert_step(planning, table);
    json_decref(table);
}
