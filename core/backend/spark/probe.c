/* Finding out whether statements reach Spark at all. */
#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/backend/spark/task.h"
#include "core/store/cluster_clock.h"

struct probe {
    struct http_client *http;
    const struct settings *settings;
    struct plugin_answer answer;
};

static const struct job_spec plain_spec = {.operation = "probe", .statement = "SELECT 1"};

MUST_CHECK static int consult(struct probe *probe, const char *plugin, struct error *err)
{
    const struct plugin_question question = {
        .name = plugin, .roles = 1U << FLINTOP_DELEGATING, .spec = plain_spec};
    return plugin_consult(&probe->answer, probe->settings, &question, err);
}

int backend_check_plugin(const struct settings *settings, const char *plugin, struct error *err)
{
    struct probe probe = {.settings = settings};
    int result = consult(&probe, plugin, err);

    plugin_answer_clear(&probe.answer);
    return result;
}

MUST_CHECK static int run_statement(const struct probe *probe, const char *statement, struct spark_task task,
                                    struct error *err)
{
    task.job.spec.operation = plain_spec.operation;
    task.job.spec.statement = statement;
    task.job.spec.plugin = probe->answer.plugin.name;
    task.job.spec.plugin_path = probe->answer.plugin.path;
    return spark_task_run(&task, probe->settings, NULL, err) == JOB_DONE ? 0 : -1;
}

MUST_CHECK static int choose_log(char **out, const struct probe *probe, struct error *err)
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
    return *out ? 0
                : error_set(err, ERROR_NOT_FOUND, "there is no state log to try: name one with --datasource");
}

MUST_CHECK static int remove_if_left(const struct probe *probe, const struct entry *entry, struct error *err)
{
    struct record left = {0};
    int result = log_read(&left, probe->http, entry->log, entry->id, err);

    if (result == 0 && left.entry)
        result = log_remove(&left, probe->http, err);
    record_clear(&left);
    return result;
}

MUST_CHECK static int await_cleanup(const struct probe *probe, const char *index, const struct entry *entry,
                                    struct error *err)
{
    char *statement = xasprintf("RECOVER INDEX JOB `%s`", index);
    const struct spark_task task = {
        .job = {.spec = {.index = index, .datasource = log_datasource(entry->log), .meta = json_object()},
                .log = entry->log,
                .entry_id = entry->id},
        .statement.goal = GOAL_GONE,
        .before = evidence_before(entry, MODE_UNKNOWN),
        .wait_after_plugin_ms = probe->settings->spark.probe_timeout,
    };
    struct error unremoved;

    int result = run_statement(probe, statement, task, err);
    if (result < 0 && remove_if_left(probe, entry, &unremoved) < 0)
        error_prefix(err, "the entry %s is left, for repair to remove (%s)", index, unremoved.message);
    json_decref(task.job.spec.meta);
    free(statement);
    return result;
}

/* Told to recover an index that has an entry and no data, Flint removes the entry. So when that happens to a
 * made-up one, Flint has run, and has reached this state log with the right to write. */
MUST_CHECK static int prove_by_entry(const struct probe *probe, const char *log, struct error *err)
{
    char random[RANDOM_ID_SIZE];
    struct record record = {0};

    random_id(random);
    char *index = xasprintf(INDEX_PREFIX "flintop_probe_%s", random), *id = name_to_entry_id(index);
    struct entry_patch patch = {0};
    patch_state(&patch, STATE_DELETED);
    patch_update_time(&patch, cluster_now_ms(probe->http, log));

    int result = -1;
    if (log_ensure(probe->http, log, err) == 0 && log_create(&record, probe->http, log, id, &patch, err) == 0)
        result = await_cleanup(probe, index, record.entry, err);
    record_clear(&record);
    patch_clear(&patch);
    free(id);
    free(index);
    return result;
}

/* A plugin that cannot pass RECOVER on plans a statement of its own, and answers for the proof. */
static const char *own_statement(const struct probe *probe)
{
    const struct plugin_answer *answer = &probe->answer;

    return answer->step_count && answer->steps->kind == FLINTOP_STEP_STATEMENT ? answer->steps->text : NULL;
}

int backend_probe(char **log, const struct settings *settings, struct error *err)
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
        result = run_statement(&probe, own_statement(&probe), (struct spark_task){0}, err);
    else if (result == 0 &&
             (http_client_new(&probe.http, settings, err) < 0 || choose_log(log, &probe, err) < 0))
        result = -1;
    else if (result == 0)
        result = prove_by_entry(&probe, *log, err);
    plugin_answer_clear(&probe.answer);
    http_client_free(probe.http);
    return result;
}
