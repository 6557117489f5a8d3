/* CREATE TABLE, DROP TABLE and INSERT, which change this machine and not the cluster. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/operation/planners.h"
#include "core/store/catalog.h"

static struct plugin_question table_question(const struct planning *planning, json_t *table)
{
    return (struct plugin_question){
        .name = planning->request->plugin,
        .preferred = mode_name(MODE_FULL),
        .roles = LOCAL_ROLES,
        .brief = job_spec_new(operation_info(planning->plan->operation)->name, NULL, NULL, NULL, NULL, table),
    };
}

/* The USING clause that was probably meant, or NULL. */
static const char *suggest_format(const char *format)
{
    if (strstr(format, "json") || text_equal(format, "jsn") || text_equal(format, "jl"))
        return "USING json";
    if (text_equal(format, "tsv"))
        return "USING csv OPTIONS (sep '\\t')";
    return strstr(format, "csv") || text_equal(format, "cvs") ? "USING csv" : NULL;
}

/* Its plugin may be installed later, unless the format is only another name for one of ours. */
static void weigh_unserved(struct planning *planning, const char *format, const char *why)
{
    const char *meant =
        text_equal(format, "json") || text_equal(format, "csv") ? NULL : suggest_format(format);
    if (meant)
        plan_require_force(planning, "no plugin reads %s: write %s", format, meant);
    else
        plan_warn(planning, "%s; the plugins that come with flintop read csv and json", why);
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
        weigh_unserved(planning, json_text_at(table, "using"), err.message);
    else
        plan_refuse(planning, "%s", err.message);
    plugin_answer_clear(&answer);
    json_decref(question.brief);
}

static void warn_of_index(struct planning *planning, const struct local_index *index, const char *effect)
{
    struct data_index data;
    struct definition *definition = NULL;
    struct error err;
    if (!text_equal(index->cluster, settings_cluster(planning->settings)))
        plan_warn(planning, "%s on %s was built from it, and %s", index->name, index->cluster, effect);
    else if (catalog_read(&data, &definition, planning->http, index->name, &err) < 0)
        plan_warn(planning, "%s may still be built from it: %s", index->name, err.message);
    else if (definition && text_equal(definition->home.key, index->key))
        plan_warn(planning, "%s is built from it, and %s%s", index->name, effect,
                  definition->mode == MODE_AUTO
                      ? "; a running job keeps the table as it was until you recover it"
                      : "");
    definition_unref(definition);
}

/* An index finds its table by name, so it outlives a DROP TABLE and takes up the next table of that name. */
static void warn_of_indices(struct planning *planning, const char *effect)
{
    struct local_indices indices = {0};
    struct error err;
    if (local_indices_list(&indices, planning->settings, &err) < 0)
        plan_warn(planning, "which indices are built from it cannot be told: %s", err.message);
    for (size_t i = 0; i < indices.damaged.count; i++)
        plan_warn(planning, "an index that may be built from it was passed over: %s",
                  indices.damaged.items[i]);
    for (size_t i = 0; i < indices.count; i++)
        if (strcasecmp(indices.items[i].table, planning->plan->index) == 0)
            warn_of_index(planning, &indices.items[i], effect);
    local_indices_free(&indices);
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
        warn_of_indices(planning, "will hold the new table's rows after its next refresh");
        plan_add_step(planning, "table.add", json_pack("{s:O}", "table", table),
                      "register the table on this machine");
        plan_set_success_message(planning, "the table is registered");
    }
    json_decref(table);
}

void plan_drop_table(struct planning *planning)
{
    json_t *table = NULL;
    struct error err;
    /* A damaged table file can be dropped: that is how it is mended. */
    if (table_load(&table, planning->settings, planning->plan->index, &err) == 0 ||
        err.kind == ERROR_MALFORMED)
        warn_of_indices(planning, "keeps its rows, but can start no job until the table is created again");
    else if (err.kind == ERROR_NOT_FOUND && planning->statement->conditional)
        plan_nothing(planning, "there is no such table");
    else
        plan_refuse(planning, "%s", err.message);
    plan_add_step(planning, "table.remove", NULL, "forget the table; its files stay");
    plan_set_success_message(planning, "the table is forgotten; its files stay");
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
    plan_set_success_message(planning, "%zu row%s added", count, count == 1 ? "" : "s");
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
