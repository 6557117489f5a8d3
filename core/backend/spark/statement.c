#include "core/backend/spark/statement.h"

#include <stdlib.h>

static enum goal goal_of_options(const json_t *options)
{
    enum mode mode = options_mode(options);
    return mode == MODE_AUTO ? GOAL_STREAM : mode == MODE_SCHEDULED ? GOAL_SCHEDULED : GOAL_MANUAL;
}

/* `options` may be NULL. */
static char *print_statement(struct planning *planning, enum verb verb, json_t *options)
{
    struct statement statement = {0};
    struct error err;
    if (statement_for_index(&statement, verb, planning->row->name, planning->row->definition, &err) < 0) {
        plan_refuse(planning, "%s", err.message);
        return NULL;
    }
    if (options) {
        json_decref(statement.options);
        statement.options = json_incref(options);
    }
    char *text = statement_print(&statement);
    statement_clear(&statement);
    return text;
}

static json_t *options_asked_for(const struct planning *planning, enum auto_refresh change)
{
    const struct index_row *row = planning->row;
    const struct statement *typed = planning->statement;
    json_t *given = typed && typed->verb == VERB_ALTER ? json_deep_copy(typed->options) : json_object();

    /* Said even where it does not change: without it the SQL plugin ends the job after two hours. */
    if (!json_object_get(given, "auto_refresh") &&
        (change != AUTO_REFRESH_KEPT || !mode_is_manual(row_mode(row))))
        json_set_text(given, "auto_refresh", change == AUTO_REFRESH_OFF ? "false" : "true");
    /* Left out, Spark might hand what was a stream to the external scheduler. */
    if (change != AUTO_REFRESH_OFF && (row->entry->paused || row->entry->restart_begun) &&
        !json_object_get(given, "scheduler_mode") && definition_knows_scheduler(row->definition))
        json_set_text(given, "scheduler_mode",
                      text_or(definition_option(row->definition, "scheduler_mode"), "internal"));
    return given;
}

struct spark_statement spark_statement_alter(struct planning *planning, enum auto_refresh change)
{
    const struct definition *definition = planning->row->definition;
    json_t *given = options_asked_for(planning, change), *current = json_deep_copy(definition->options);
    struct spark_statement alter = {0};
    struct error err;

    /* Half a pause is finished by the same statement. */
    if (change == AUTO_REFRESH_OFF && row_is_half_paused(planning->row)) {
        json_set_text(current, "auto_refresh", "true");
        json_set_text(current, "incremental_refresh", "false");
    }
    if (options_for_alter(&alter.options, current, given, false, &err) < 0) {
        plan_refuse(planning, "%s", err.message);
    } else if ((alter.goal = goal_of_options(alter.options)) == GOAL_STREAM &&
               definition->mode == MODE_AUTO) {
        plan_refuse(planning, "Flint changes no option of a running stream: pause it, and give the option "
                              "together with auto_refresh = true");
    } else {
        /* Flint does not derive it. */
        if (json_true_at(alter.options, "incremental_refresh") !=
            json_true_at(definition->options, "incremental_refresh"))
            json_object_set(given, "incremental_refresh",
                            json_object_get(alter.options, "incremental_refresh"));
        alter.text = print_statement(planning, VERB_ALTER, given);
    }
    json_decref(current);
    json_decref(given);
    return alter;
}

struct spark_statement spark_statement_create(struct planning *planning)
{
    json_t *options = NULL;
    struct error err;
    if (options_for_create(&options, planning->statement->options, false, &err) == 0)
        return (struct spark_statement){statement_print(planning->statement), goal_of_options(options),
                                        options};
    plan_refuse(planning, "%s", err.message);
    return (struct spark_statement){0};
}

struct spark_statement spark_statement_plain(struct planning *planning, enum verb verb, enum goal goal)
{
    return (struct spark_statement){print_statement(planning, verb, NULL), goal,
                                    json_deep_copy(planning->row->definition->options)};
}

void spark_statement_clear(struct spark_statement *statement)
{
    free(statement->text);
    json_decref(statement->options);
}

enum goal spark_goal_of(const char *text, const struct spark_statement *asked)
{
    struct script script = {0};
    enum goal goal = GOAL_NONE;
    if (text_equal(text, asked->text))
        return asked->goal;
    if (script_parse(&script, text, NULL) == 0 && script.count == 1 &&
        script.statements[0].verb == VERB_ALTER &&
        json_object_get(script.statements[0].options, "auto_refresh"))
        goal = goal_of_options(script.statements[0].options);
    script_free(&script);
    return goal;
}
