#include "core/backend/spark/manager.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "core/backend/backend.h"
#include "core/base/files.h"
#include "core/base/map.h"

#define POLLS_PER_QUESTION 3
#define ENDED_FORMAT 1
#define ENDED_KEEP_MS (30 * DAY_MS)
#define PRUNE_ONE_IN 100

static const char *launching_plugin(const struct settings *settings, const char *index)
{
    return text_or(settings_plugin_rule(settings, index), text_or(settings->cluster.spark_plugin, NULL));
}

const char *backend_job_plugin(const struct settings *settings, const char *index)
{
    return text_or(settings->cluster.job_plugin, launching_plugin(settings, index));
}

/* The entry's text never picks a plugin that the operator has not named or set up. */
static struct job_ref launch_ref(const struct settings *settings, const struct index_row *row)
{
    const struct launch *launch = &row->entry->launch;
    bool known = launch->plugin && (text_equal(launch->plugin, settings->cluster.job_plugin) ||
                                    text_equal(launch->plugin, launching_plugin(settings, row->name)) ||
                                    settings_of_plugin(settings, launch->plugin));

    return known ? (struct job_ref){launch->plugin, launch->id, launch->application, row->name,
                                    .launched = true}
                 : (struct job_ref){0};
}

static bool launch_is_current(const struct entry *entry)
{
    return entry->launch.took_over || (entry->launch.id && text_equal(entry->launch.id, entry->job_id));
}

struct job_ref manager_current_job(const struct settings *settings, const struct index_row *row)
{
    const struct entry *entry = row->entry;
    const char *plugin = backend_job_plugin(settings, row->name);
    bool transient = state_is_transient(entry->state);
    struct job_ref ref =
        launch_is_current(entry) && !transient ? launch_ref(settings, row) : (struct job_ref){0};

    /* The SQL plugin's transactions, and flintop's, keep the ids of an earlier job. */
    if (transient && (row_is_untimed(row) || entry->from_state != STATE_UNKNOWN))
        return (struct job_ref){0};
    if (!ref.id && plugin && !entry_has_local_job(entry))
        ref = (struct job_ref){plugin, entry_job_id(entry), entry_application_id(entry), .index = row->name};
    ref.streams =
        row_mode(row) == MODE_AUTO && (entry->state == STATE_REFRESHING || entry->state == STATE_FAILED);
    return ref.id ? ref : (struct job_ref){0};
}

struct job_ref manager_pending_launch(const struct settings *settings, const struct index_row *row)
{
    if (launch_is_current(row->entry))
        return (struct job_ref){0};
    return launch_ref(settings, row);
}

int64_t manager_interval_ms(const struct settings *settings)
{
    return POLLS_PER_QUESTION * settings->spark.poll_interval;
}

static char *ended_path(const struct settings *settings, const struct job_ref *ref)
{
    char *folder = settings_cluster_dir(settings, "ended-jobs");
    uint64_t hash = hash_text(hash_text(hash_text(ref->streams, ref->plugin), ref->application), ref->id);
    /* A job's end says nothing of another index whose entry names it. */
    char *path = xasprintf("%s/%016llx.json", folder, (unsigned long long)hash_text(hash, ref->index));

    free(folder);
    return path;
}

/* Takes what `said` holds, and keeps the report's own `ref`. */
static void take_answer(struct job_report *report, struct job_report *said)
{
    const struct job_report asked = *report;

    *report = *said;
    report->ref = asked.ref;
    struct job_report rest = asked;
    rest.ref = said->ref;
    job_report_clear(&rest);
    *said = (struct job_report){0};
}

static bool recall_ended(struct job_report *report, const struct settings *settings)
{
    char *path = ended_path(settings, &report->ref);
    struct job_report stored = {0};
    json_t *json = NULL;

    if (json_load_versioned(&json, path, ENDED_FORMAT, NULL) == 0)
        struct_from_json(&stored, job_report_members, json);
    bool found = job_report_is_final(&stored) && text_equal(stored.ref.id, report->ref.id);
    if (found)
        take_answer(report, &stored);
    job_report_clear(&stored);
    json_decref(json);
    free(path);
    return found;
}

static void prune_ended(const struct settings *settings)
{
    char *folder = settings_cluster_dir(settings, "ended-jobs");
    struct text_list names = {0};

    IGNORE_FAILURE(folder_list(&names, folder, NULL)); /* a later job tries again */
    for (size_t i = 0; i < names.count; i++) {
        char *path = xasprintf("%s/%s", folder, names.items[i]);
        struct stat status;
        if (stat(path, &status) == 0 && clock_now_ms() - status.st_mtime * SECOND_MS > ENDED_KEEP_MS)
            (void)remove(path);
        free(path);
    }
    text_list_free(&names);
    free(folder);
}

static void remember_ended(const struct job_report *report, const struct settings *settings)
{
    char *path = ended_path(settings, &report->ref);
    struct job_report kept = *report;

    kept.link = NULL; /* it may carry a token */
    json_t *json = struct_to_json(&kept, job_report_members);
    IGNORE_FAILURE(json_swap_versioned(path, json, ENDED_FORMAT, NULL)); /* it is only asked again */
    if (random_below(PRUNE_ONE_IN) == 0)
        prune_ended(settings);
    json_decref(json);
    free(path);
}

MUST_CHECK static int ask(struct plugin_answer *answer, const struct settings *settings,
                          const char *operation, struct job_query query, struct error *err)
{
    const struct plugin_question question = {.name = query.refs->plugin,
                                             .roles = 1U << FLINTOP_DELEGATING,
                                             .spec.operation = operation,
                                             .jobs = query};
    return plugin_consult(answer, settings, &question, err);
}

/* A job's end stands, whatever its manager says later. */
static void learn(struct job_report *report, struct job_report *said, const struct settings *settings)
{
    if (job_report_is_final(report)) {
        report->link = xstrdup(said->link);
    } else if (!said->state_text && !said->problem) {
        job_report_clear(report);
    } else {
        take_answer(report, said);
        if (job_report_is_final(report) && report->ended_ms <= 0)
            report->ended_ms = clock_now_ms();
        if (job_report_is_final(report))
            remember_ended(report, settings);
    }
}

/* Asks about those that have the first one's plugin, and leaves the others. Returns how many are left. */
static size_t inspect_group(const struct settings *settings, struct job_report **reports, size_t count,
                            bool with_link)
{
    struct job_query query = {.kind = with_link ? QUERY_INSPECT_WITH_LINK : QUERY_INSPECT,
                              .refs = xcalloc(count, sizeof *query.refs)};
    struct job_report **asked = xcalloc(count, sizeof(struct job_report *));
    const char *plugin = reports[0]->ref.plugin;
    struct plugin_answer answer = {0};
    struct error err;
    size_t left = 0;

    for (size_t i = 0; i < count; i++) {
        if (text_equal(reports[i]->ref.plugin, plugin)) {
            asked[query.count] = reports[i];
            query.refs[query.count++] = reports[i]->ref;
        } else {
            reports[left++] = reports[i];
        }
    }
    if (ask(&answer, settings, "inspect", query, &err) < 0)
        while (answer.report_count < query.count)
            ARRAY_PUSH(answer.reports, answer.report_count)->problem = xstrdup(err.message);
    for (size_t i = 0; i < query.count && i < answer.report_count; i++)
        learn(asked[i], &answer.reports[i], settings);
    plugin_answer_clear(&answer);
    free(asked);
    free(query.refs);
    return left;
}

void manager_inspect(const struct settings *settings, struct job_report **reports, size_t count,
                     bool with_link)
{
    size_t left = 0;

    for (size_t i = 0; i < count; i++)
        if (!recall_ended(reports[i], settings) || with_link)
            reports[left++] = reports[i];
    while (left)
        left = inspect_group(settings, reports, left, with_link);
}

struct job_report manager_inspect_one(const struct settings *settings, const struct job_ref *ref)
{
    struct job_report report = {0};

    struct_copy(&report.ref, job_ref_members, ref);
    manager_inspect(settings, &(struct job_report *){&report}, 1, false);
    return report;
}

MUST_CHECK static int ask_about_one(struct plugin_answer *answer, const struct settings *settings,
                                    const char *operation, enum job_query_kind kind, struct job_ref ref,
                                    bool may_change, struct error *err)
{
    if (ask(answer, settings, operation, (struct job_query){kind, &ref, 1, may_change}, err) < 0)
        return -1;
    if (answer->report_count && answer->reports->problem)
        return error_set(err, ERROR_FAILED, "%s: %s", ref.plugin, answer->reports->problem);
    return 0;
}

int manager_cancel(const struct settings *settings, const struct job_ref *ref, struct error *err)
{
    struct plugin_answer answer = {0};
    int result = ask_about_one(&answer, settings, "cancel", QUERY_CANCEL, *ref, true, err);

    plugin_answer_clear(&answer);
    return result;
}

int manager_read_log(char **out, const struct settings *settings, const struct job_ref *ref,
                     struct error *err)
{
    struct plugin_answer answer = {0};
    int result = ask_about_one(&answer, settings, "logs", QUERY_READ_LOG, *ref, false, err);

    *out = result == 0 ? xstrdup(answer.log) : NULL;
    plugin_answer_clear(&answer);
    return result;
}

int backend_diagnose_manager(struct text_list *problems, const struct settings *settings,
                             const struct index_row *sample, bool may_change, struct error *err)
{
    struct job_ref ref = sample ? manager_current_job(settings, sample) : (struct job_ref){0};
    struct plugin_answer answer = {0};

    ref.plugin = text_or(ref.plugin, backend_job_plugin(settings, ""));
    if (!ref.plugin)
        return 0;
    int result = ask_about_one(&answer, settings, may_change ? "probe" : "doctor", QUERY_DIAGNOSE, ref,
                               may_change, err);
    for (size_t i = 0; i < answer.warnings.count; i++)
        text_list_add(problems, answer.warnings.items[i]);
    plugin_answer_clear(&answer);
    return result;
}
