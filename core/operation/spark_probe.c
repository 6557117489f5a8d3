#include "core/operation/spark_probe.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/operation/spark_parts.h"
#include "core/plugin/plugins.h"
#include "core/store/cluster_clock.h"

#define PLAIN_STATEMENT "SELECT 1"

struct probe {
    struct http_client *http;
    const struct settings *settings;
    struct plugin_answer answer;
    json_t *brief;
};

/* Either way the caller clears the probe. */
static int consult(struct probe *probe, const char *plugin, struct error *err)
{
    probe->brief = job_spec_new("probe", NULL, NULL, NULL, NULL, NULL);
    json_set_text(probe->brief, "statement", PLAIN_STATEMENT);
    const struct plugin_question question = {
        .name = plugin, .roles = 1U << FLINTOP_DELEGATING, .brief = probe->brief};
    return plugin_consult(&probe->answer, probe->settings, &question, err);
}

static void probe_clear(struct probe *probe)
{
    plugin_answer_clear(&probe->answer);
    json_decref(probe->brief);
    http_client_free(probe->http);
}

int spark_probe_settings(const struct settings *settings, const char *plugin, struct error *err)
{
    struct probe probe = {.settings = settings};
    int result = consult(&probe, plugin, err);

    probe_clear(&probe);
    return result;
}

/* Takes `task`. */
static int run_statement(const struct probe *probe, const char *statement, json_t *task, struct error *err)
{
    struct outcome outcome;

    json_set_text(probe->brief, "statement", statement);
    json_set_text(task, "operation", "probe");
    json_set_text(task, "plugin", probe->answer.plugin.name);
    json_set_text(task, "plugin_path", probe->answer.plugin.path);
    json_object_set(task, "brief", probe->brief);
    spark_job_run(&outcome, probe->settings, task, NULL);
    json_decref(task);
    return outcome.result == RESULT_DONE ? 0 : error_set(err, ERROR_FAILED, "%s", outcome.message);
}

static int choose_log(char **out, const struct probe *probe, struct error *err)
{
    const char *datasource = probe->settings->cluster.datasource;
    struct text_list names = {0};
    json_t *logs = NULL;

    if (datasource) {
        *out = name_of_log(datasource);
        return 0;
    }
    if (log_list(&logs, probe->http, err) < 0)
        return -1;
    for (void *log = json_object_iter(logs); log; log = json_object_iter_next(logs, log))
        text_list_add(&names, json_object_iter_key(log));
    text_list_sort(&names);
    *out = names.count ? xstrdup(names.items[0]) : NULL;
    text_list_free(&names);
    json_decref(logs);
    return *out ? 0 : error_set(err, ERROR_NOT_FOUND, "there is no log to try: name one with --datasource");
}

static int remove_if_left(const struct probe *probe, const struct entry *entry, struct error *err)
{
    struct record left = {0};
    int result = log_read(&left, probe->http, entry->log, entry->id, err);

    if (result == 0 && left.entry)
        result = log_remove(&left, probe->http, err);
    record_clear(&left);
    return result;
}

static int await_cleanup(const struct probe *probe, const char *index, const struct entry *entry,
                         struct error *err)
{
    json_t *task = json_object();
    char *statement = xasprintf("RECOVER INDEX JOB `%s`", index);
    struct error unremoved;

    json_set_text(probe->brief, "index", index);
    json_set_text(probe->brief, "datasource", log_datasource(entry->log));
    json_object_set_new(probe->brief, "meta", json_object());
    json_set_text(task, "index", index);
    json_set_text(task, "log", entry->log);
    json_set_text(task, "entry_id", entry->id);
    json_set_int(task, "wait_after_plugin_ms", probe->settings->spark.probe_timeout);
    json_object_set_new(task, "evidence", evidence_to_json(GOAL_GONE, entry, MODE_UNKNOWN));
    int result = run_statement(probe, statement, task, err);
    if (result < 0 && remove_if_left(probe, entry, &unremoved) < 0)
        error_prefix(err, "the entry %s is left, for repair to remove (%s)", index, unremoved.message);
    free(statement);
    return result;
}

/* Told to recover an index that has an entry and no data, Flint removes the entry. So when that happens to a
 * made-up one, Flint has run, and has reached this log with the right to write. */
static int prove_by_entry(const struct probe *probe, const char *log, struct error *err)
{
    char random[RANDOM_ID_SIZE];
    struct record record = {0};

    random_id(random);
    char *index = xasprintf(INDEX_PREFIX "flintop_probe_%s", random), *id = name_to_entry_id(index);
    json_t *fields = json_object();
    json_set_text(fields, "state", state_name(STATE_DELETED));
    json_set_text(fields, "dataSourceName", log_datasource(log));
    json_set_int(fields, "lastUpdateTime", cluster_now_ms(probe->http, log));

    int result = -1;
    if (log_ensure(probe->http, log, err) == 0 && log_create(&record, probe->http, log, id, fields, err) == 0)
        result = await_cleanup(probe, index, record.entry, err);
    record_clear(&record);
    json_decref(fields);
    free(id);
    free(index);
    return result;
}

/* A plugin that cannot pass RECOVER on plans a statement of its own, and answers for the proof. */
static const char *own_statement(const struct probe *probe)
{
    const json_t *step = json_array_get(probe->answer.steps, 0);

    return json_int_at(step, "kind", -1) == FLINTOP_STEP_STATEMENT ? json_text_at(step, "text") : NULL;
}

int spark_probe(char **log, const struct settings *settings, struct error *err)
{
    struct probe probe = {.settings = settings};
    const char *plugin = settings->cluster.spark_plugin;

    *log = NULL;
    if (text_is_empty(plugin))
        return error_set(err, ERROR_NOT_FOUND, "cluster.spark_plugin is not set");
    if (settings->cluster.read_only)
        return error_set(err, ERROR_READ_ONLY, "read-only mode starts no job");

    int result = consult(&probe, plugin, err);
    if (result == 0 && own_statement(&probe))
        result = run_statement(&probe, own_statement(&probe), json_object(), err);
    else if (result == 0 &&
             (http_client_new(&probe.http, settings, err) < 0 || choose_log(log, &probe, err) < 0))
        result = -1;
    else if (result == 0)
        result = prove_by_entry(&probe, *log, err);
    probe_clear(&probe);
    return result;
}
