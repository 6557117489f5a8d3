/* The step that hands a statement to Spark, and waits for what the entry shows of it. */

#include "core/operation/spark_parts.h"
#include "core/store/catalog.h"

static json_t *task_new(const struct execution *execution, const json_t *arguments, enum mode mode)
{
    const struct plan *plan = execution->plan;
    enum goal goal = (enum goal)json_int_at(arguments, "goal", GOAL_NONE);
    json_t *task = json_deep_copy(arguments);

    json_set_text(json_at(task, "brief"), "statement", json_text_at(arguments, "statement"));
    json_set_text(task, "plugin", plan->plugin);
    json_set_text(task, "operation", operation_info(plan->operation)->name);
    json_set_text(task, "index", plan->index);
    json_set_text(task, "log", plan->log);
    json_set_text(task, "entry_id", plan->entry_id);
    json_set_text(task, "claim", text_or(execution->claim, NULL));
    json_object_set_new(task, "evidence", evidence_to_json(goal, execution->record.entry, mode));
    json_set_text(task, "earlier_error", execution->record.entry ? execution->record.entry->error : NULL);
    if (!json_at(task, "on_done"))
        json_object_set_new(task, "on_done", spark_claim_kept(execution));
    return task;
}

int spark_step_statement(struct execution *execution, const json_t *arguments, struct error *err)
{
    struct outcome outcome;
    struct data_index data;
    enum mode mode;
    if (catalog_read_mode(&data, &mode, execution->http, execution->plan->index, err) < 0 ||
        spark_claim_extend(execution, err) < 0)
        return -1;

    json_t *task = task_new(execution, arguments, mode);
    execution->changed = true;
    spark_job_run(&outcome, execution->settings, task, execution->observer);
    json_decref(task);
    execution->unknown = outcome.result == RESULT_UNKNOWN;
    if (outcome.result != RESULT_DONE)
        return error_set(err, ERROR_FAILED, "%s", outcome.message);
    if (outcome.message[0])
        execution_note(execution, "%s", outcome.message);
    if (json_int_at(arguments, "goal", GOAL_NONE) == GOAL_REFRESHED &&
        catalog_refresh(execution->http, execution->plan->index, err) < 0)
        execution_note(execution, "the new rows may take a moment to become searchable: %s", err->message);
    /* The last statement's outcome stands, even if the entry cannot be read again. */
    if (execution_reload(execution, err) < 0)
        return json_at(arguments, "on_done") ? 0 : -1;
    if (json_int_at(arguments, "goal", GOAL_NONE) == GOAL_STREAM)
        spark_note_stream(execution);
    return 0;
}
