/* The asking side of the plugin helper. */
#include "core/plugin/plugins.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/process.h"

/* The helper times each plugin itself; this only guards against the helper. */
#define HELPER_TIMEOUT_MS (10 * MINUTE_MS)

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

static struct plugin_info info_from_json(const json_t *json)
{
    return (struct plugin_info){
        .path = xstrdup(json_text_at(json, "path")),
        .name = xstrdup(json_text_at(json, "name")),
        .summary = xstrdup(json_text_at(json, "summary")),
        .problem = xstrdup(json_text_at(json, "problem")),
        .abi_major = (int)json_int_at(json, "abi_major", 0),
        .abi_minor = (int)json_int_at(json, "abi_minor", 0),
        .role = (enum flintop_role)json_int_at(json, "role", 0),
    };
}

static void info_clear(struct plugin_info *info)
{
    free(info->path);
    free(info->name);
    free(info->summary);
    free(info->problem);
}

/* Takes `task`. */
static int ask_helper(json_t **out, const struct settings *settings, json_t *task, struct error *err)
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
        *ARRAY_PUSH(out->items, out->count) = info_from_json(json_array_get(found, i));
    json_decref(answer);
    return 0;
}

void plugin_list_free(struct plugin_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        info_clear(&list->items[i]);
    free(list->items);
    *list = (struct plugin_list){0};
}

int plugin_consult(struct plugin_answer *out, const struct settings *settings,
                   const struct plugin_question *question, struct error *err)
{
    json_t *task = json_pack("{s:o, s:o, s:i, s:O, s:b}", "name", json_text(question->name), "preferred",
                             json_text(question->preferred), "roles", (int)question->roles, "brief",
                             question->brief, "inserts", question->inserts);
    json_t *answer = NULL;
    if (ask_helper(&answer, settings, task, err) < 0)
        return -1;
    *out = (struct plugin_answer){.plugin = info_from_json(json_at(answer, "plugin")),
                                  .steps = json_incref(json_at(answer, "steps"))};
    json_to_text_list(&out->warnings, json_at(answer, "warnings"));
    json_decref(answer);
    return 0;
}

void plugin_answer_clear(struct plugin_answer *answer)
{
    info_clear(&answer->plugin);
    text_list_free(&answer->warnings);
    json_decref(answer->steps);
    *answer = (struct plugin_answer){0};
}
