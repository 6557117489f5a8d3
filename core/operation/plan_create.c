#include <stdlib.h>

#include "core/base/machine.h"
#include "core/local/index_body.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/model/type.h"
#include "core/operation/planners.h"
#include "core/operation/spark.h"

#define MISREAD_WAY_OUT \
    "; leave such columns out, or set spark.flint.optimizer.covering.enabled=false where Spark is queried"

static bool name_is_free(struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum state state = row->entry ? row->entry->state : STATE_EMPTY;
    if (row->data.presence == PRESENCE_ABSENT)
        return state == STATE_CREATING || state == STATE_VACUUMING ? plan_expect_state(planning, 0) : true;
    const char *creator =
        row->entry && text_equal(row->entry->last.operation, "create") ? row->entry->last.by : NULL;
    if (planning->statement->conditional && state != STATE_DELETED && row->definition)
        plan_nothing(planning, "it already exists");
    else
        plan_refuse(planning, "it already exists (%s%s, %s%s): %s", row->entry ? "state " : "",
                    row->entry ? text_or(row->entry->state_text, "missing") : "no entry",
                    creator ? "created by " : "",
                    text_or(creator, condition_name(planning->verdict.condition)), plan_ways_on(planning));
    return false;
}

/* Spark reads a covering index by the types of its mapping, and takes the values for the table's types. */
static bool spark_misreads(enum flintop_type_id id)
{
    return id == FLINTOP_DECIMAL || id == FLINTOP_ARRAY || id == FLINTOP_STRUCT || id == FLINTOP_MAP ||
           id == FLINTOP_TIMESTAMP_NTZ;
}

/* `columns` is a local index's indexedColumns. */
static int warn_of_misread_columns(struct planning *planning, const json_t *columns, struct error *err)
{
    struct buffer names = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        struct flintop_type type = {0};
        rc = type_parse(&type, NULL, json_text_at(column, "columnType"), err);
        if (rc == 0 && spark_misreads(type.id))
            buffer_printf(&names, "%s%s", names.length ? ", " : "", json_text_at(column, "columnName"));
        type_clear(&type);
    }
    if (names.length)
        plan_warn(planning,
                  "Spark can return wrong rows, or fail, when it answers from this index a query that uses "
                  "%s" MISREAD_WAY_OUT,
                  buffer_text(&names));
    buffer_free(&names);
    return rc;
}

/* Takes `job`. */
static void add_steps(struct planning *planning, json_t *job, json_t *body, const char *key)
{
    plan_begin(planning, STATE_CREATING);
    plan_add_step(planning, "local.register",
                  json_pack("{s:s, s:O, s:O}", "key", key, "table", json_at(job, "brief.table.name"),
                            "checkpoint", json_at(job, "checkpoint")),
                  "record it on this machine, with its checkpoint in %s", json_text_at(job, "checkpoint"));
    plan_add_step(planning, "index.create", json_pack("{s:O, s:s}", "body", body, "key", key),
                  "create the data index");
    plan_write_state(planning, STATE_ACTIVE, NULL);
    if (!json_true_at(job, "streaming")) {
        plan_set_success_message(planning, "created, and empty until it is refreshed");
        json_decref(job);
        return;
    }
    plan_begin(planning, STATE_REFRESHING);
    plan_run_job(planning, job, STATE_REFRESHING);
    plan_set_success_message(planning, "created, and its job is running");
}

static int plan_local(struct planning *planning, json_t *table, struct error *err)
{
    char installation[RANDOM_ID_SIZE];
    char key[RANDOM_ID_SIZE];
    random_id(key);
    char *host = machine_host();
    json_t *options = NULL;
    json_t *body = NULL;
    int rc = -1;
    if (options_for_create(&options, planning->statement->options, true, err) == 0 &&
        installation_id(installation, planning->settings, true, err) == 0)
        rc = index_body_new(&body, planning->statement, table, options,
                            &(struct home){installation, host, key}, err);
    if (rc == 0 && planning->statement->kind == KIND_COVERING)
        rc = warn_of_misread_columns(planning, json_at(body, "mappings._meta.indexedColumns"), err);
    if (rc == 0) {
        const char *location = json_text_at(options, "checkpoint_location");
        char *checkpoint = location
                               ? plan_checkpoint_folder(planning, location)
                               : xasprintf("%s/checkpoints/%s", settings_state_dir(planning->settings), key);
        json_t *job =
            checkpoint ? plan_new_job(planning, json_at(body, "mappings._meta"), table, checkpoint) : NULL;
        if (job)
            add_steps(planning, job, body, key);
        free(checkpoint);
    }
    json_decref(body);
    json_decref(options);
    free(host);
    return rc;
}

void plan_create(struct planning *planning)
{
    if (!name_is_free(planning))
        return;
    /* Flint's own cleanup leaves the schedule behind, and a new scheduled index would fail on it. */
    if (!planning->plan->step_count && planning->row->schedule.presence == PRESENCE_PRESENT)
        plan_remove_schedule(planning);
    /* A view has no table of its own, and always needs Spark. */
    char *name = statement_subject(planning->statement);
    json_t *table = NULL;
    struct error err = {.kind = ERROR_NOT_FOUND};
    if (planning->statement->kind != KIND_MV && table_load(&table, planning->settings, name, &err) == 0) {
        if (plan_local(planning, table, &err) < 0)
            plan_refuse(planning, "%s", err.message);
    } else if (err.kind == ERROR_NOT_FOUND) {
        spark_plan(planning);
        if (planning->statement->kind == KIND_COVERING)
            plan_warn(planning,
                      "flintop cannot see the columns' types: if one is DECIMAL, ARRAY, STRUCT, MAP or "
                      "TIMESTAMP_NTZ, Spark can return wrong rows from this index" MISREAD_WAY_OUT);
        if (planning->statement->kind != KIND_MV && !plan_named_plugin(planning, false))
            plan_warn(planning,
                      "%s is not a local table; CREATE TABLE registers one, and SHOW TABLES lists them",
                      name);
    } else {
        plan_refuse(planning, "%s", err.message);
    }
    json_decref(table);
    free(name);
}
