#include "core/plugin/plugin_helper.h"

#include <stdlib.h>

#include "core/base/role.h"
#include "core/plugin/loader.h"
#include "core/plugin/plugin_query.h"

struct helper {
    const struct settings *settings;
    struct text_list paths;
    struct plugin_answer *described; /* one for each path, once that was needed */
    struct text_list problems;       /* of files that were passed over */
};

static bool file_is_named(const char *path, const char *name)
{
    char *stem = loader_stem(path);
    bool same = text_equal(stem, name);
    free(stem);
    return same;
}

/* Of several plugins with one name, a file of that name comes first, then the search path's order. So a
 * plugin can be found without loading, and waiting for, all the others. */
static void mark_duplicates(struct helper *helper)
{
    json_t *holders = json_object();
    for (int by_file_name = 1; by_file_name >= 0; by_file_name--) {
        for (size_t i = 0; i < helper->paths.count; i++) {
            struct plugin_info *plugin = &helper->described[i].plugin;
            if (plugin->problem || file_is_named(plugin->path, plugin->name) != by_file_name)
                continue;
            const char *holder = json_string_value(json_object_get(holders, plugin->name));
            if (holder)
                plugin->problem = xasprintf("duplicate name: %s is used instead", holder);
            else
                json_set_text(holders, plugin->name, plugin->path);
        }
    }
    json_decref(holders);
}

static const struct plugin_answer *describe_all(struct helper *helper)
{
    if (helper->described)
        return helper->described;
    struct plugin_query *queries = xcalloc(helper->paths.count, sizeof *queries);
    for (size_t i = 0; i < helper->paths.count; i++)
        queries[i] = plugin_query_start(helper->settings, helper->paths.items[i], NULL);
    helper->described = xcalloc(helper->paths.count, sizeof *helper->described);
    for (size_t i = 0; i < helper->paths.count; i++)
        helper->described[i] = plugin_query_finish(&queries[i]);
    free(queries);
    mark_duplicates(helper);
    return helper->described;
}

/* Replaces `answer`, which stays empty unless the file works and its plugin has that name. */
static void ask_file(struct plugin_answer *answer, struct helper *helper, struct plugin_question question,
                     const char *path, const char *name)
{
    question.name = name;
    struct plugin_query query = plugin_query_start(helper->settings, path, &question);
    plugin_answer_clear(answer);
    *answer = plugin_query_finish(&query);
    if (answer->plugin.problem)
        text_list_take(&helper->problems, xasprintf("%s cannot be used: %s", path, answer->plugin.problem));
    if (answer->plugin.problem || !text_equal(answer->plugin.name, name))
        plugin_answer_clear(answer);
}

static void ask_named(struct plugin_answer *answer, struct helper *helper,
                      const struct plugin_question *question, const char *name)
{
    for (size_t i = 0; i < helper->paths.count && !answer->plugin.name; i++)
        if (file_is_named(helper->paths.items[i], name))
            ask_file(answer, helper, *question, helper->paths.items[i], name);
    for (size_t i = 0; i < helper->paths.count && !answer->plugin.name; i++) {
        const struct plugin_info *plugin = &describe_all(helper)[i].plugin;
        if (!plugin->problem && text_equal(plugin->name, name) && !file_is_named(plugin->path, name))
            ask_file(answer, helper, *question, plugin->path, name);
    }
}

static void ask_any(struct plugin_answer *answer, struct helper *helper,
                    const struct plugin_question *question)
{
    if (question->preferred)
        ask_named(answer, helper, question, question->preferred);
    for (size_t i = 0; i < helper->paths.count && !answer->serves; i++) {
        const struct plugin_info *plugin = &describe_all(helper)[i].plugin;
        if (!plugin->problem && question->roles & 1U << plugin->role &&
            !text_equal(plugin->name, question->preferred))
            ask_file(answer, helper, *question, plugin->path, plugin->name);
    }
}

/* Why a plugin that exists is not the one for this question, and what to do. */
static void refuse_misfit(unsigned wanted, const struct plugin_info *plugin, struct error *err)
{
    const char *why = "it does not fit a Spark index: name a delegating plugin";
    if (wanted & 1U << plugin->role)
        why = "it cannot insert rows: add a file to the table's folder instead";
    else if (plugin->role == FLINTOP_ONE_SHOT && wanted == 1U << FLINTOP_STREAMING)
        why = "auto refresh needs a streaming plugin: with this one, leave auto_refresh off and use refresh";
    else if (plugin->role == FLINTOP_STREAMING && wanted == 1U << FLINTOP_ONE_SHOT)
        why = "a manual index needs a one-shot plugin: with this one, turn auto_refresh on";
    else if (plugin->role == FLINTOP_DELEGATING)
        why = "it does not fit a local table: name a one-shot or streaming plugin";
    error_set(err, ERROR_REFUSED, "plugin %s is %s, and %s", plugin->name, plugin_role_name(plugin->role),
              why);
}

static void explain_no_answer(struct plugin_answer *answer, struct helper *helper,
                              const struct plugin_question *question, struct error *err)
{
    const char *name = question->name, *format = json_text_at(question->spec.table, "using");
    char *subject = format ? xasprintf("a table USING %s", format) : xasprintf("this index");
    char *problems = text_list_join(&helper->problems, "; ");
    /* A local plugin may read the table, though not for this question. */
    if (!name && format && !*problems) {
        plugin_answer_clear(answer);
        ask_any(answer, helper,
                &(struct plugin_question){
                    .preferred = question->preferred, .roles = LOCAL_ROLES, .spec = question->spec});
    }
    if (answer->serves || (name && answer->plugin.name && !(question->roles & 1U << answer->plugin.role)))
        refuse_misfit(question->roles, &answer->plugin, err);
    else if (!name)
        error_set(err, ERROR_NOT_FOUND, "no plugin serves %s for this operation (%s)", subject,
                  text_or(problems, "`flintop plugins` lists those found; --plugin-dir adds a folder"));
    else if (answer->plugin.name)
        error_set(err, ERROR_REFUSED, "plugin %s does not serve %s", name, subject);
    else if (*problems)
        error_set(err, ERROR_REFUSED, "%s", problems);
    else
        error_set(err, ERROR_REFUSED, "there is no plugin named %s (`flintop plugins` lists those found)",
                  name);
    free(problems);
    free(subject);
}

static json_t *consult(struct helper *helper, const struct plugin_question *question, struct error *err)
{
    struct plugin_answer answer = {0};
    json_t *json = NULL;
    if (question->name)
        ask_named(&answer, helper, question, question->name);
    else
        ask_any(&answer, helper, question);
    if (!answer.serves) {
        explain_no_answer(&answer, helper, question, err);
    } else if (answer.refusal) {
        error_set(err, ERROR_REFUSED, "%s", answer.refusal);
    } else {
        for (size_t i = 0; i < helper->problems.count; i++)
            text_list_add(&answer.warnings, helper->problems.items[i]);
        json = struct_to_json(&answer, plugin_answer_members);
    }
    plugin_answer_clear(&answer);
    return json;
}

static json_t *list(struct helper *helper)
{
    json_t *plugins = json_array();
    for (size_t i = 0; i < helper->paths.count; i++)
        json_array_append_new(plugins, struct_to_json(&describe_all(helper)[i], plugin_answer_members));
    return json_pack("{s:o}", "plugins", plugins);
}

int plugins_main(const struct settings *settings, const json_t *task)
{
    settings_hide_passwords(settings);
    struct helper helper = {.settings = settings};
    struct plugin_question question = {0};
    struct_from_json(&question, plugin_question_members, task);
    json_t *result = NULL;
    struct error err;
    if (loader_list_files(&helper.paths, settings, &err) == 0)
        result = question.roles ? consult(&helper, &question, &err) : list(&helper);
    if (!result)
        result = json_pack("{s:o, s:i}", "error", json_text(err.message), "error_kind", (int)err.kind);
    role_answer(result);
    json_decref(result);
    struct_clear(&question, plugin_question_members);
    for (size_t i = 0; helper.described && i < helper.paths.count; i++)
        plugin_answer_clear(&helper.described[i]);
    free(helper.described);
    text_list_free(&helper.problems);
    text_list_free(&helper.paths);
    return 0;
}
