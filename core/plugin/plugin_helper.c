/* The helper process that lists plugins, and chooses one for a question. It loads none itself. */
#include <stdlib.h>

#include "core/base/role.h"
#include "core/plugin/loader.h"
#include "core/plugin/plugin_query.h"
#include "core/plugin/plugins.h"

struct helper {
    const struct settings *settings;
    const json_t *question;
    struct text_list paths;
    json_t *scanned;           /* every file's description, once that was needed */
    struct text_list problems; /* of files that were passed over */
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
static void mark_duplicates(json_t *described)
{
    json_t *holders = json_object();
    for (int by_file_name = 1; by_file_name >= 0; by_file_name--) {
        for (size_t i = 0; i < json_array_size(described); i++) {
            json_t *plugin = json_array_get(described, i);
            const char *name = json_text_at(plugin, "name");
            const char *path = json_text_at(plugin, "path");
            if (json_text_at(plugin, "problem") || file_is_named(path, name) != by_file_name)
                continue;
            const char *holder = json_string_value(json_object_get(holders, name));
            if (holder)
                json_object_set_new(plugin, "problem",
                                    json_sprintf("duplicate name: %s is used instead", holder));
            else
                json_set_text(holders, name, path);
        }
    }
    json_decref(holders);
}

static json_t *scan(struct helper *helper)
{
    if (helper->scanned)
        return helper->scanned;
    struct plugin_query *interviews = xcalloc(helper->paths.count, sizeof *interviews);
    for (size_t i = 0; i < helper->paths.count; i++)
        interviews[i] = plugin_query_start(helper->settings, helper->paths.items[i], NULL);
    helper->scanned = json_array();
    for (size_t i = 0; i < helper->paths.count; i++)
        json_array_append_new(helper->scanned, plugin_query_finish(&interviews[i]));
    free(interviews);
    mark_duplicates(helper->scanned);
    return helper->scanned;
}

static json_t *ask_file(struct helper *helper, const char *path, const char *name)
{
    json_t *question = json_deep_copy(helper->question);
    json_set_text(question, "wanted", name);
    struct plugin_query interview = plugin_query_start(helper->settings, path, question);
    json_t *answer = plugin_query_finish(&interview);
    json_decref(question);
    if (json_text_at(answer, "problem"))
        text_list_take(&helper->problems,
                       xasprintf("%s cannot be used: %s", path, json_text_at(answer, "problem")));
    else if (text_equal(json_text_at(answer, "name"), name))
        return answer;
    json_decref(answer);
    return NULL;
}

/* The answer of the plugin with this name, or NULL if there is none that works. */
static json_t *ask_named(struct helper *helper, const char *name)
{
    json_t *answer = NULL;
    for (size_t i = 0; i < helper->paths.count && !answer; i++)
        if (file_is_named(helper->paths.items[i], name))
            answer = ask_file(helper, helper->paths.items[i], name);
    for (size_t i = 0; !answer && i < json_array_size(scan(helper)); i++) {
        const json_t *plugin = json_array_get(scan(helper), i);
        const char *path = json_text_at(plugin, "path");
        if (!json_text_at(plugin, "problem") && text_equal(json_text_at(plugin, "name"), name) &&
            !file_is_named(path, name))
            answer = ask_file(helper, path, name);
    }
    return answer;
}

static bool role_fits(const struct helper *helper, const json_t *plugin)
{
    return json_int_at(helper->question, "roles", 0) & (1 << json_int_at(plugin, "role", 0));
}

static json_t *ask_any(struct helper *helper)
{
    const char *preferred = json_text_at(helper->question, "preferred");
    json_t *answer = preferred ? ask_named(helper, preferred) : NULL;
    for (size_t i = 0; !json_true_at(answer, "serves") && i < json_array_size(scan(helper)); i++) {
        const json_t *plugin = json_array_get(scan(helper), i);
        const char *name = json_text_at(plugin, "name");
        if (json_text_at(plugin, "problem") || !role_fits(helper, plugin) || text_equal(name, preferred))
            continue;
        json_decref(answer);
        answer = ask_file(helper, json_text_at(plugin, "path"), name);
    }
    return answer;
}

/* The local plugin that reads the table, though not for this question; or NULL. */
static json_t *ask_other_roles(struct helper *helper)
{
    struct helper wider = {.settings = helper->settings, .paths = helper->paths, .scanned = scan(helper)};
    json_t *question = json_deep_copy(helper->question);
    json_set_int(question, "roles", LOCAL_ROLES);
    json_object_del(question, "inserts");
    wider.question = question;
    json_t *answer = ask_any(&wider);
    text_list_free(&wider.problems);
    json_decref(question);
    if (json_true_at(answer, "serves"))
        return answer;
    json_decref(answer);
    return NULL;
}

/* Why a plugin that exists is not the one for this question, and what to do. */
static const char *explain_misfit(const struct helper *helper, const json_t *plugin)
{
    json_int_t wanted = json_int_at(helper->question, "roles", 0), role = json_int_at(plugin, "role", 0);
    if (role_fits(helper, plugin))
        return "it cannot insert rows: add a file to the table's folder instead";
    if (role == FLINTOP_ONE_SHOT && wanted == 1 << FLINTOP_STREAMING)
        return "auto refresh needs a streaming plugin: with this one, leave auto_refresh off and use refresh";
    if (role == FLINTOP_STREAMING && wanted == 1 << FLINTOP_ONE_SHOT)
        return "a manual index needs a one-shot plugin: with this one, turn auto_refresh on";
    return role == FLINTOP_DELEGATING ? "it does not fit a local table: name a one-shot or streaming plugin"
                                      : "it does not fit a Spark index: name a delegating plugin";
}

static int refuse_misfit(const struct helper *helper, const json_t *plugin, struct error *err)
{
    return error_set(err, ERROR_REFUSED, "plugin %s is %s, and %s", json_text_at(plugin, "name"),
                     plugin_role_name((enum flintop_role)json_int_at(plugin, "role", 0)),
                     explain_misfit(helper, plugin));
}

static int explain_no_answer(struct helper *helper, const json_t *answer, struct error *err)
{
    const char *name = json_text_at(helper->question, "name");
    const char *format = json_text_at(helper->question, "brief.table.using");
    char *subject = format ? xasprintf("a table USING %s", format) : xasprintf("this index");
    char *problems = text_list_join(&helper->problems, "; ");
    json_t *reader = !name && format && !*problems ? ask_other_roles(helper) : NULL;
    if (reader)
        refuse_misfit(helper, reader, err);
    else if (!name)
        error_set(err, ERROR_NOT_FOUND, "no plugin serves %s for this operation (%s)", subject,
                  text_or(problems, "`flintop plugins` lists those found; --plugin-dir adds a folder"));
    else if (!answer && *problems)
        error_set(err, ERROR_REFUSED, "%s", problems);
    else if (!answer)
        error_set(err, ERROR_REFUSED, "there is no plugin named %s (`flintop plugins` lists those found)",
                  name);
    else if (!role_fits(helper, answer))
        refuse_misfit(helper, answer, err);
    else
        error_set(err, ERROR_REFUSED, "plugin %s does not serve %s", name, subject);
    json_decref(reader);
    free(problems);
    free(subject);
    return -1;
}

static int consult(json_t *result, struct helper *helper, struct error *err)
{
    const char *name = json_text_at(helper->question, "name");
    json_t *answer = name ? ask_named(helper, name) : ask_any(helper);
    int rc = 0;
    if (!json_true_at(answer, "serves")) {
        rc = explain_no_answer(helper, answer, err);
    } else if (json_text_at(answer, "refusal")) {
        rc = error_set(err, ERROR_REFUSED, "%s", json_text_at(answer, "refusal"));
    } else {
        json_t *warnings = json_from_text_list(&helper->problems);
        json_array_extend(warnings, json_at(answer, "warnings"));
        json_object_set_new(result, "warnings", warnings);
        json_object_set(result, "steps", json_at(answer, "steps"));
        json_object_set(result, "plugin", answer);
    }
    json_decref(answer);
    return rc;
}

int plugins_main(const struct settings *settings, const json_t *task)
{
    settings_hide_passwords(settings);
    struct helper helper = {.settings = settings, .question = task};
    json_t *result = json_object();
    struct error err;
    int rc = loader_list_files(&helper.paths, settings, &err);
    if (rc == 0 && json_at(task, "brief"))
        rc = consult(result, &helper, &err);
    else if (rc == 0)
        json_object_set(result, "plugins", scan(&helper));
    if (rc < 0) {
        json_set_text(result, "error", err.message);
        json_set_int(result, "error_kind", err.kind);
    }
    role_answer(result);
    json_decref(result);
    json_decref(helper.scanned);
    text_list_free(&helper.problems);
    text_list_free(&helper.paths);
    return 0;
}
