/* CREATE TABLE, DROP TABLE and INSERT, which change this machine or, through a plugin, Spark, and not the
 * cluster. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/backend/backend.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/local/table_glue.h"
#include "core/operation/operation.h"
#include "core/plan/forecast.h"
#include "core/plan/planner.h"
#include "core/store/catalog.h"

/* As many as a statement may list, so that the table can be exported. */
#define MOST_INFERRED_COLUMNS 1000

static struct plugin_question table_question(const struct planning *planning, json_t *table)
{
    return (struct plugin_question){
        .name = planning->request->plugin,
        .preferred = mode_name(MODE_FULL),
        .roles = LOCAL_ROLES,
        .spec = {.operation = planning->plan->operation->name, .table = table},
    };
}

/* The USING clause that was probably meant, or NULL. */
static const char *suggest_format(const char *format)
{
    if (text_equal(format, "json") || text_equal(format, "csv"))
        return NULL;
    if (strstr(format, "json") || text_equal(format, "jsn") || text_equal(format, "jl"))
        return "USING json";
    if (text_equal(format, "tsv"))
        return "USING csv OPTIONS (sep '\\t')";
    return strstr(format, "csv") || text_equal(format, "cvs") ? "USING csv" : NULL;
}

/* A format's plugin may be installed later, unless the format is only another name for one of ours. */
static void check_with_plugin(struct planning *planning, json_t *table)
{
    const struct plugin_question question = table_question(planning, table);
    const char *format = json_text_at(table, "using");
    struct error err;
    if (planning->facts->consult(&planning->answer, planning->settings, &question, &err) == 0)
        for (size_t i = 0; i < planning->answer.warnings.count; i++)
            plan_warn(planning, "%s", planning->answer.warnings.items[i]);
    else if (err.kind != ERROR_NOT_FOUND)
        plan_refuse(planning, "%s", err.message);
    else if (suggest_format(format))
        plan_require_force(planning, "no plugin reads %s: write %s", format, suggest_format(format));
    else
        plan_warn(planning, "%s; the plugins that come with flintop read csv, json and parquet", err.message);
}

/* Gives `table` the columns that its plugin has inferred, and returns them as text, for the caller to free.
 */
static char *take_inferred_columns(struct planning *planning, json_t **table)
{
    struct statement whole = *planning->statement;
    whole.columns = planning->answer.columns;
    whole.partition_columns = planning->answer.partition_columns;
    struct buffer text = {0};
    json_t *made = NULL;
    struct error err;
    if (!json_array_size(whole.columns) || json_array_size(whole.columns) > MOST_INFERRED_COLUMNS)
        plan_refuse(planning, "%zu columns were inferred; list from 1 to %d after the table's name",
                    json_array_size(whole.columns), MOST_INFERRED_COLUMNS);
    else if (table_from_statement(&made, &whole, &err) < 0)
        plan_refuse(planning, "%s", err.message);
    if (!made)
        return NULL;
    for (size_t i = 0; i < json_array_size(whole.columns); i++) {
        const json_t *column = json_array_get(whole.columns, i);
        const char *name = json_text_at(column, "columnName");
        buffer_add(&text, i ? ", " : "");
        if (lexer_is_word(name))
            buffer_add(&text, name);
        else
            lexer_quote_name(&text, name);
        buffer_printf(&text, " %s%s", json_text_at(column, "columnType"),
                      text_list_has(&whole.partition_columns, name) ? " (partition)" : "");
    }
    json_decref(*table);
    *table = made;
    plugin_answer_clear(&planning->answer);
    check_with_plugin(planning, made);
    return buffer_take(&text);
}

static void add_dependent(struct facts *facts, struct http_client *http, const struct local_index *index)
{
    struct dependent dependent = {0};
    struct data_index data;
    struct definition *definition = NULL;
    struct error err;
    if (!text_equal(index->cluster, http_settings(http)->cluster.url))
        dependent.other_cluster = xstrdup(index->cluster);
    else if (catalog_read(&data, &definition, http, index->name, &err) < 0)
        dependent.unread = xstrdup(err.message);
    if (dependent.other_cluster || dependent.unread ||
        (definition && text_equal(definition->home.key, index->key))) {
        dependent.name = xstrdup(index->name);
        dependent.streams = definition && definition->mode == MODE_AUTO;
        *ARRAY_PUSH(facts->dependents, facts->dependent_count) = dependent;
    }
    definition_unref(definition);
}

/* An index finds its table by name, so it outlives a DROP TABLE and takes up the next table of that name. */
static void gather_dependents(struct facts *facts, struct http_client *http, const struct request *request)
{
    struct local_indices indices = {0};
    struct error err;
    if (local_indices_list(&indices, http_settings(http), &err) < 0)
        facts->unread = xstrdup(err.message);
    for (size_t i = 0; i < indices.damaged.count; i++)
        text_list_add(&facts->damaged_records, indices.damaged.items[i]);
    for (size_t i = 0; i < indices.count; i++)
        if (strcasecmp(indices.items[i].table, request->index) == 0)
            add_dependent(facts, http, &indices.items[i]);
    local_indices_free(&indices);
}

static void gather_for_create(struct facts *facts, struct http_client *http, const struct request *request)
{
    struct error err;
    gather_dependents(facts, http, request);
    if (table_is_from_glue(request->statement) &&
        table_from_glue(&facts->glue_table, http_settings(http), request->statement, &err) < 0)
        facts->glue_failure = xstrdup(err.message);
}

MUST_CHECK static int define_table(json_t **out, const struct planning *planning, struct error *err)
{
    const struct facts *facts = planning->facts;
    if (facts->glue_failure)
        return error_set(err, ERROR_FAILED, "%s", facts->glue_failure);
    *out = json_incref(facts->glue_table);
    return *out ? 0 : table_from_statement(out, planning->statement, err);
}

static void warn_of_dependents(struct planning *planning, const char *effect)
{
    const struct facts *facts = planning->facts;
    if (facts->unread)
        plan_warn(planning, "which indices are built from it cannot be told: %s", facts->unread);
    for (size_t i = 0; i < facts->damaged_records.count; i++)
        plan_warn(planning, "an index that may be built from it was passed over: %s",
                  facts->damaged_records.items[i]);
    for (size_t i = 0; i < facts->dependent_count; i++) {
        const struct dependent *index = &facts->dependents[i];
        if (index->other_cluster)
            plan_warn(planning, "%s on %s was built from it, and %s", index->name, index->other_cluster,
                      effect);
        else if (index->unread)
            plan_warn(planning, "%s may still be built from it: %s", index->name, index->unread);
        else
            plan_warn(planning, "%s is built from it, and %s%s", index->name, effect,
                      index->streams ? "; a running job keeps the table as it was until you recover it" : "");
    }
}

static void plan_create_table(struct planning *planning)
{
    json_t *table = NULL;
    struct error err;
    if (backend_delegate_table(planning))
        return;
    if (forecast_table(&table, planning->request->forecast, planning->settings, planning->plan->index,
                       &err) == 0) {
        if (planning->statement->conditional)
            plan_nothing(planning, "the table already exists");
        else
            plan_refuse(planning, "the table already exists; DROP TABLE forgets it, and leaves its files");
    } else if (err.kind != ERROR_NOT_FOUND || define_table(&table, planning, &err) < 0) {
        plan_refuse(planning, "%s", err.message);
    } else {
        check_with_plugin(planning, table);
        bool infers = plan_is_ready(planning) && !json_array_size(json_object_get(table, "columns"));
        char *inferred = infers ? take_inferred_columns(planning, &table) : NULL;
        const char *with = inferred ? ", with the columns " : "";
        warn_of_dependents(planning, "will hold the new table's rows after its next refresh");
        plan_add_step(planning, STEP(STEP_ADD_TABLE, .table.definition = table),
                      "register the table on this machine%s%s", with, text_or(inferred, ""));
        plan_set_success_message(planning, "the table is registered%s%s", with, text_or(inferred, ""));
        free(inferred);
    }
    json_decref(table);
}

static void plan_drop_table(struct planning *planning)
{
    json_t *table = NULL;
    struct error err;
    /* A damaged table file can be dropped: that is how it is mended. */
    if (forecast_table(&table, planning->request->forecast, planning->settings, planning->plan->index,
                       &err) == 0 ||
        err.kind == ERROR_MALFORMED)
        warn_of_dependents(planning, "keeps its rows, but can start no job until the table is created again");
    else if (err.kind == ERROR_NOT_FOUND && planning->statement->conditional)
        plan_nothing(planning, "there is no such table");
    else
        plan_refuse(planning, "%s", err.message);
    plan_add_step(planning, STEP(STEP_REMOVE_TABLE), "forget the table; its files stay");
    plan_set_success_message(planning, "the table is forgotten; its files stay");
    json_decref(table);
}

static void plan_insert(struct planning *planning)
{
    size_t count = planning->statement->row_count;
    json_t *table = NULL;
    struct error err;
    if (backend_delegate_table(planning))
        return;
    if (forecast_table(&table, planning->request->forecast, planning->settings, planning->plan->index, &err) <
            0 ||
        table_check_insert(table, planning->statement, &err) < 0)
        plan_refuse(planning, "%s", err.message);
    struct plugin_question question = table_question(planning, table);
    question.inserts = true;
    if (plan_is_ready(planning) && plan_consult(planning, &question))
        plan_add_step(planning,
                      STEP(STEP_INSERT, .job.spec = question.spec, .table.insert = *planning->statement),
                      "add %zu row%s to the table", count, count == 1 ? "" : "s");
    plan_set_success_message(planning, "%zu row%s added", count, count == 1 ? "" : "s");
    json_decref(table);
}

#define ON_TABLE(sql_verb) .in_sql = true, .verb = (sql_verb), .needs_statement = true, .on_table = true

const struct operation operation_create_table = {
    .name = "create table",
    .summary = "Register a local table",
    ON_TABLE(VERB_CREATE_TABLE),
    .gather = gather_for_create,
    .plan = plan_create_table,
};

const struct operation operation_drop_table = {
    .name = "drop table",
    .summary = "Forget a local table; its files stay",
    ON_TABLE(VERB_DROP_TABLE),
    .destroys = true,
    .gather = gather_dependents,
    .plan = plan_drop_table,
};

const struct operation operation_insert = {
    .name = "insert",
    .summary = "Add rows to a local table",
    ON_TABLE(VERB_INSERT),
    .repeats_badly = true,
    .plan = plan_insert,
};
