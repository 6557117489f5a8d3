#include "core/operation/plan.h"

#include <stdlib.h>

#define PLAN_FORMAT 1

static const char *const verdict_names[] = {
    [PLAN_READY] = "ready", [PLAN_NOTHING] = "nothing", [PLAN_REFUSED] = "refused"};

enum field_type {
    FIELD_TEXT,
    FIELD_FLAG,
    FIELD_NUMBER,
};

static const struct {
    const char *key;
    enum field_type type;
    size_t offset;
} fields[] = {
    {"index", FIELD_TEXT, offsetof(struct plan, index)},
    {"datasource", FIELD_TEXT, offsetof(struct plan, datasource)},
    {"log", FIELD_TEXT, offsetof(struct plan, log)},
    {"entry_id", FIELD_TEXT, offsetof(struct plan, entry_id)},
    {"found", FIELD_TEXT, offsetof(struct plan, found)},
    {"reason", FIELD_TEXT, offsetof(struct plan, reason)},
    {"force_helps", FIELD_FLAG, offsetof(struct plan, force_helps)},
    {"ready_ms", FIELD_NUMBER, offsetof(struct plan, ready_ms)},
    {"statement", FIELD_TEXT, offsetof(struct plan, statement)},
    {"action", FIELD_TEXT, offsetof(struct plan, action)},
    {"success", FIELD_TEXT, offsetof(struct plan, success)},
    {"plugin", FIELD_TEXT, offsetof(struct plan, plugin)},
    {"forced", FIELD_FLAG, offsetof(struct plan, forced)},
    {"needs_typing", FIELD_FLAG, offsetof(struct plan, needs_typing)},
    {"removes", FIELD_FLAG, offsetof(struct plan, removes)},
    {"docs", FIELD_NUMBER, offsetof(struct plan, docs)},
    {"guard_state", FIELD_TEXT, offsetof(struct plan, guard.state)},
    {"guard_job_id", FIELD_TEXT, offsetof(struct plan, guard.job_id)},
    {"guard_claim_id", FIELD_TEXT, offsetof(struct plan, guard.claim_id)},
    {"guard_job_start_ms", FIELD_NUMBER, offsetof(struct plan, guard.job_start_ms)},
    {"guard_ack_until_ms", FIELD_NUMBER, offsetof(struct plan, guard.ack_until_ms)},
    {"guard_operation_ms", FIELD_NUMBER, offsetof(struct plan, guard.operation_ms)},
    {"guard_seq_no", FIELD_NUMBER, offsetof(struct plan, guard.seq_no)},
    {"guard_uuid", FIELD_TEXT, offsetof(struct plan, guard.uuid)},
};

void plan_drop_steps(struct plan *plan)
{
    for (size_t i = 0; i < plan->step_count; i++) {
        free(plan->steps[i].action);
        free(plan->steps[i].text);
        json_decref(plan->steps[i].arguments);
    }
    free(plan->steps);
    plan->steps = NULL;
    plan->step_count = 0;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        void *field = (char *)plan + fields[i].offset;
        if (fields[i].type == FIELD_TEXT)
            free(*(char **)field);
    }
    plan_drop_steps(plan);
    text_list_free(&plan->warnings);
    text_list_free(&plan->hazards);
    free(plan->shared_checkpoint);
    free(plan);
}

char *plan_print(const struct plan *plan)
{
    struct buffer out = {0};
    buffer_printf(&out, "%s %s\n", operation_info(plan->operation)->name, text_or(plan->index, ""));
    if (plan->found)
        buffer_printf(&out, "  found: %s\n", plan->found);
    if (plan->verdict != PLAN_READY)
        buffer_printf(&out, "  %s: %s\n", plan->verdict == PLAN_REFUSED ? "refused" : "nothing to do",
                      text_or(plan->reason, ""));
    if (plan->verdict == PLAN_REFUSED && plan->statement)
        buffer_printf(&out, "  on Spark: %s\n", plan->statement);
    for (size_t i = 0; i < plan->step_count; i++)
        buffer_printf(&out, "  %zu. %s\n", i + 1, plan->steps[i].text);
    for (size_t i = 0; i < plan->warnings.count; i++)
        buffer_printf(&out, "  warning: %s\n", plan->warnings.items[i]);
    return buffer_take(&out);
}

json_t *plan_to_json(const struct plan *plan)
{
    json_t *json = json_pack("{s:i, s:s, s:s}", "format", PLAN_FORMAT, "operation",
                             operation_info(plan->operation)->name, "verdict", verdict_names[plan->verdict]);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const void *field = (const char *)plan + fields[i].offset;
        if (fields[i].type == FIELD_TEXT)
            json_set_text(json, fields[i].key, *(char *const *)field);
        else if (fields[i].type == FIELD_FLAG)
            json_set_bool(json, fields[i].key, *(const bool *)field);
        else
            json_set_int(json, fields[i].key, *(const int64_t *)field);
    }
    json_t *steps = json_array();
    for (size_t i = 0; i < plan->step_count; i++) {
        const struct step *step = &plan->steps[i];
        json_array_append_new(steps, json_pack("{s:s, s:o, s:O?}", "action", step->action, "text",
                                               json_text(step->text), "arguments", step->arguments));
    }
    json_object_set_new(json, "steps", steps);
    json_object_set_new(json, "warnings", json_from_text_list(&plan->warnings));
    json_object_set_new(json, "hazards", json_from_text_list(&plan->hazards));
    return json;
}

int plan_from_json(struct plan **out, const json_t *json, struct error *err)
{
    enum operation operation;
    if (json_int_at(json, "format", 0) != PLAN_FORMAT ||
        !operation_parse(&operation, json_text_at(json, "operation")))
        return error_set(err, ERROR_MALFORMED, "this is not a plan that this flintop can read");
    struct plan *plan = xcalloc(1, sizeof *plan);
    plan->operation = operation;
    plan->verdict = PLAN_REFUSED;
    for (size_t i = 0; i < COUNT_OF(verdict_names); i++)
        if (text_equal(json_text_at(json, "verdict"), verdict_names[i]))
            plan->verdict = (enum plan_verdict)i;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        void *field = (char *)plan + fields[i].offset;
        if (fields[i].type == FIELD_TEXT)
            *(char **)field = xstrdup(json_text_at(json, fields[i].key));
        else if (fields[i].type == FIELD_FLAG)
            *(bool *)field = json_true_at(json, fields[i].key);
        else
            *(int64_t *)field = json_int_at(json, fields[i].key, 0);
    }
    const json_t *steps = json_at(json, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        *ARRAY_PUSH(plan->steps, plan->step_count) = (struct step){
            .action = xstrdup(text_or(json_text_at(step, "action"), "")),
            .text = xstrdup(text_or(json_text_at(step, "text"), "")),
            .arguments = json_incref(json_at(step, "arguments")),
        };
    }
    json_to_text_list(&plan->warnings, json_at(json, "warnings"));
    json_to_text_list(&plan->hazards, json_at(json, "hazards"));
    *out = plan;
    return 0;
}
