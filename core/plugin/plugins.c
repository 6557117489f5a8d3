/* The asking side of the plugin helper. */
#include "core/plugin/plugins.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/process.h"

/* The helper times each plugin itself; this only guards against the helper. */
#define HELPER_TIMEOUT_MS (10 * MINUTE_MS)

/* clang-format off */
#define OF(name) MEMBER(struct plugin_info, name)
static const struct member info_members[] = {
    OF(path), OF(name), OF(summary), OF(problem), OF(abi_major), OF(abi_minor), OF(role), {0}};
#undef OF

#define OF(name) MEMBER(struct plugin_question, name)
const struct member plugin_question_members[] = {
    OF(name), OF(preferred), OF(roles), STRUCT_MEMBER(struct plugin_question, spec, job_spec_members), OF(inserts),
    OF(jobs.kind), OF(jobs.may_change), ARRAY_MEMBER(struct plugin_question, jobs.refs, jobs.count, job_ref_members), {0}};
#undef OF

static const struct member step_members[] = {MEMBER(struct plugin_step, kind), MEMBER(struct plugin_step, text), {0}};

#define OF(name) MEMBER(struct plugin_answer, name)
const struct member plugin_answer_members[] = {
    STRUCT_MEMBER(struct plugin_answer, plugin, info_members), OF(serves), OF(refusal), OF(warnings),
    ARRAY_MEMBER(struct plugin_answer, steps, step_count, step_members), OF(columns), OF(partition_columns),
    ARRAY_MEMBER(struct plugin_answer, reports, report_count, job_report_members), OF(log), {0}};
/* clang-format on */

const char *plugin_role_name(enum flintop_role role)
{
    switch (role) {
    case FLINTOP_ONE_SHOT:
        return "one-shot";
    case FLINTOP_STREAMING:
        return "streaming";
    case FLINTOP_DELEGATING:
        return "delegating";
    }
    return NULL;
}

/* Takes `task`. */
MUST_CHECK static int ask_helper(json_t **out, const struct settings *settings, json_t *task,
                                 struct error *err)
{
    json_t *input = json_pack("{s:o, s:o}", "settings", settings_to_json(settings), "task", task);
    json_t *answer = NULL;
    int rc = process_ask(&answer, PLUGINS_ROLE, input, HELPER_TIMEOUT_MS, err);
    json_decref(input);
    const char *failure = json_text_at(answer, "error");
    if (failure) {
        rc = error_set(err, (enum error_kind)json_int_at(answer, "error_kind", ERROR_FAILED), "%s", failure);
        json_decref(answer);
    } else if (rc == 0) {
        *out = answer;
    }
    return rc;
}

int plugin_list_scan(struct plugin_list *out, const struct settings *settings, struct error *err)
{
    json_t *answer = NULL;
    if (ask_helper(&answer, settings, json_object(), err) < 0)
        return -1;
    const json_t *found = json_at(answer, "plugins");
    *out = (struct plugin_list){0};
    for (size_t i = 0; i < json_array_size(found); i++)
        struct_from_json(ARRAY_PUSH(out->items, out->count), info_members,
                         json_at(json_array_get(found, i), "plugin"));
    json_decref(answer);
    return 0;
}

void plugin_list_free(struct plugin_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        struct_clear(&list->items[i], info_members);
    free(list->items);
    *list = (struct plugin_list){0};
}

int plugin_consult(struct plugin_answer *out, const struct settings *settings,
                   const struct plugin_question *question, struct error *err)
{
    json_t *answer = NULL;
    if (ask_helper(&answer, settings, struct_to_json(question, plugin_question_members), err) < 0)
        return -1;
    *out = (struct plugin_answer){0};
    struct_from_json(out, plugin_answer_members, answer);
    json_decref(answer);
    return 0;
}

void plugin_answer_clear(struct plugin_answer *answer)
{
    struct_clear(answer, plugin_answer_members);
    *answer = (struct plugin_answer){0};
}
