/* The statement for an operation on a Spark index. */
#include <stdlib.h>

#include "core/operation/spark_parts.h"

static enum goal goal_of_mode(enum mode mode)
{
    if (mode == MODE_AUTO)
        return GOAL_STREAM;
    return mode == MODE_SCHEDULED ? GOAL_SCHEDULED : GOAL_MANUAL;
}

/* Takes `options`, which may be NULL. */
static int print_statement(struct spark_order *order, const struct index_row *row, enum verb verb,
                           json_t *options, struct error *err)
{
    struct statement statement = {0};

    if (statement_for_index(&statement, verb, row->name, row->definition, err) < 0) {
        json_decref(options);
        return -1;
    }
    if (options) {
        json_decref(statement.options);
        statement.options = options;
    }
    order->statement = statement_print(&statement);
    statement_clear(&statement);
    return 0;
}

static json_t *options_asked_for(const struct planning *planning)
{
    const struct index_row *row = planning->row;
    const struct statement *typed = planning->statement;
    enum operation operation = planning->request->operation;
    json_t *given = typed && typed->verb == VERB_ALTER ? json_deep_copy(typed->options) : json_object();

    /* Said even where it does not change: without it the SQL plugin ends the job after two hours. */
    if (!json_object_get(given, "auto_refresh") &&
        (operation != OPERATION_ALTER || !mode_is_manual(row_mode(row))))
        json_set_text(given, "auto_refresh", operation == OPERATION_PAUSE ? "false" : "true");
    /* Left out, Spark might hand what was a stream to the external scheduler. */
    if (operation != OPERATION_PAUSE && (row->entry->paused || row->entry->restart_begun) &&
        !json_object_get(given, "scheduler_mode") && definition_knows_scheduler(row->definition))
        json_set_text(given, "scheduler_mode",
                      text_or(definition_option(row->definition, "scheduler_mode"), "internal"));
    return given;
}

static int order_alter(struct spark_order *order, const struct planning *planning, struct error *err)
{
    const struct definition *definition = planning->row->definition;
    json_t *given = options_asked_for(planning), *current = json_deep_copy(definition->options);

    /* Half a pause is finished by the same statement. */
    if (planning->request->operation == OPERATION_PAUSE && row_is_half_paused(planning->row)) {
        json_set_text(current, "auto_refresh", "true");
        json_set_text(current, "incremental_refresh", "false");
    }

    int result = options_for_alter(&order->options, current, given, false, err);
    json_decref(current);
    if (result < 0) {
        json_decref(given);
        return -1;
    }
    /* Flint does not derive it. */
    if (json_true_at(order->options, "incremental_refresh") !=
        json_true_at(definition->options, "incremental_refresh"))
        json_object_set(given, "incremental_refresh", json_object_get(order->options, "incremental_refresh"));
    order->goal = goal_of_mode(options_mode(order->options));
    if (order->goal == GOAL_STREAM && definition->mode == MODE_AUTO) {
        json_decref(given);
        return error_set(err, ERROR_REFUSED,
                         "Flint changes no option of a running stream: pause it, and give the option "
                         "together with auto_refresh = true");
    }
    return print_statement(order, planning->row, VERB_ALTER, given, err);
}

static int order_create(struct spark_order *order, const struct statement *statement, struct error *err)
{
    if (options_for_create(&order->options, statement->options, false, err) < 0)
        return -1;
    order->goal = goal_of_mode(options_mode(order->options));
    order->statement = statement_print(statement);
    return 0;
}

static int order_plain(struct spark_order *order, const struct index_row *row, enum verb verb, enum goal goal,
                       struct error *err)
{
    order->goal = goal;
    order->options = json_deep_copy(row->definition->options);
    return print_statement(order, row, verb, NULL, err);
}

int spark_order_make(struct spark_order *out, const struct planning *planning, struct error *err)
{
    const struct index_row *row = planning->row;

    *out = (struct spark_order){0};
    switch (planning->request->operation) {
    case OPERATION_CREATE:
        return order_create(out, planning->statement, err);
    case OPERATION_REFRESH:
        return order_plain(out, row, VERB_REFRESH, GOAL_REFRESHED, err);
    case OPERATION_DROP:
        return order_plain(out, row, VERB_DROP, GOAL_DROPPED, err);
    case OPERATION_VACUUM:
        return order_plain(out, row, VERB_VACUUM, GOAL_GONE, err);
    case OPERATION_RECOVER:
        /* Half a restart leaves a manual index, on which RECOVER does nothing. */
        if (!mode_is_manual(row_mode(row)))
            return order_plain(out, row, VERB_RECOVER, GOAL_STREAM, err);
        return order_alter(out, planning, err);
    default:
        return order_alter(out, planning, err);
    }
}

void spark_order_clear(struct spark_order *order)
{
    free(order->statement);
    json_decref(order->options);
    *order = (struct spark_order){0};
}

enum goal spark_goal_of(const char *statement, const struct spark_order *order)
{
    struct script script = {0};
    struct error err;
    enum goal goal = GOAL_NONE;

    if (text_equal(statement, order->statement))
        return order->goal;
    if (script_parse(&script, statement, &err) < 0)
        return GOAL_NONE;
    if (script.count == 1 && script.statements[0].verb == VERB_ALTER &&
        json_object_get(script.statements[0].options, "auto_refresh"))
        goal = goal_of_mode(options_mode(script.statements[0].options));
    script_free(&script);
    return goal;
}
