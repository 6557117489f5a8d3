/* For each data source: can its indices be seen, recovered and repaired? */
#include <stdlib.h>
#include <string.h>

#include "core/doctor/exam.h"
#include "core/model/name.h"
#include "core/poll/poller.h"
#include "core/store/blocks.h"
#include "core/store/catalog.h"
#include "core/store/datasources.h"
#include "core/store/log.h"

#define LOG_ADVICE                                                                                     \
    "Give the role read and system:admin/system_index on " LOG_PREFIX "*. The latter works only with " \
    "plugins.security.system_indices.permission.enabled: true; failing that, use the admin certificate."

static const struct ability able = {ANSWER_YES, NULL};

/* What the cluster says of all data sources. Each may be NULL. */
struct overview {
    json_t *logs; /* by name */
    struct text_list disabled;
    struct snapshot *snapshot;
    bool blocked; /* the whole cluster refuses writes */
};

struct tally {
    size_t all, local, served, unserved;
    const struct index_row *unreadable; /* one such, or NULL */
};

static struct ability unable(const char *why)
{
    return (struct ability){ANSWER_NO, why};
}

static struct ability worse(struct ability a, struct ability b)
{
    return b.answer > a.answer || (b.answer == a.answer && !a.why) ? b : a;
}

static const char *datasource_of(const struct exam *exam, const struct index_row *row)
{
    return row->datasource ? row->datasource : exam->settings->cluster.datasource;
}

static struct tally count_indices(const struct exam *exam, const struct snapshot *snapshot, const char *name)
{
    struct tally tally = {0};
    for (size_t i = 0; snapshot && i < snapshot->row_count; i++) {
        const struct index_row *row = &snapshot->rows[i].index;
        if (!text_equal(datasource_of(exam, row), name))
            continue;
        const char *plugin =
            text_or(settings_plugin_rule(exam->settings, row->name), exam->settings->cluster.spark_plugin);
        tally.all++;
        if (row->entry_presence == PRESENCE_UNKNOWN || row->data.presence == PRESENCE_UNKNOWN)
            tally.unreadable = row;
        if (row->definition && row->definition->local)
            tally.local++;
        else if (row->definition && text_list_has(&exam->spark_plugins, plugin) &&
                 !text_equal(plugin, exam->failed_plugin))
            tally.served++;
        else if (row->definition)
            tally.unserved++;
    }
    return tally;
}

static struct ability judge_sight(struct exam *exam, const struct overview *overview, const char *log,
                                  const struct tally *tally)
{
    struct error err;
    if (log_check_visible(exam->http, log, &err) < 0) {
        exam_report(exam, FINDING_PROBLEM, "log", err.kind == ERROR_FORBIDDEN ? LOG_ADVICE : NULL, "%s%s%s",
                    strstr(err.message, log) ? "" : log, strstr(err.message, log) ? "" : ": ", err.message);
        return unable("its log cannot be read");
    }
    if (tally->unreadable && !exam->lacks_basic_read)
        exam_report(exam, FINDING_PROBLEM, "indices", NULL, "%s: %s", tally->unreadable->name,
                    text_or(tally->unreadable->unreadable, "it cannot be read"));
    if (!overview->snapshot || tally->unreadable || exam->lacks_basic_read)
        return unable("not everything about its indices can be read");
    return able;
}

/* The security plugin hides a protected log's documents and its own settings, so until there is a document,
 * nothing but a write tells such a log from an open one. */
static struct ability judge_protection(struct exam *exam, const char *log)
{
    if (!exam->secured || log_shows_documents(exam->http, log))
        return able;
    exam_report(exam, FINDING_UNKNOWN, "log",
                "If plugins.security.system_indices.enabled is true, as in the demo set-up: " LOG_ADVICE,
                "%s has no documents yet, so it cannot be told from a protected log", log);
    return (struct ability){ANSWER_UNKNOWN, "its log is empty, and may be protected"};
}

static struct ability judge_writing(struct exam *exam, const struct overview *overview, const char *log)
{
    if (catalog_parse_index(json_object_get(overview->logs, log)).blocks) {
        exam_report(exam, FINDING_PROBLEM, "log",
                    "Free disk space if that is the cause, then clear the index.blocks settings of the log.",
                    "%s is write-blocked, so no job can beat or record a failure", log);
        return unable("its log is write-blocked");
    }
    if (overview->blocked)
        return unable("the cluster is write-blocked");
    if (exam->settings->cluster.read_only)
        return unable("read-only mode is on");
    return exam->folders_usable ? exam->write : unable("the state folder is not writable or is full");
}

static bool is_disabled(const struct overview *overview, const char *name)
{
    char *lower = xstrdup(name);
    text_lower(lower);
    bool disabled = text_list_has(&overview->disabled, lower);
    free(lower);
    return disabled;
}

static struct ability judge_route(struct exam *exam, const struct overview *overview, const char *name,
                                  const struct tally *tally)
{
    if (is_disabled(overview, name)) {
        exam_report(exam, FINDING_WARNING, "data source", "Set its status to ACTIVE in the SQL plugin.",
                    "%s is disabled", name);
        if (!tally->local)
            return unable("it is disabled");
    }
    if (!tally->unserved)
        return able;
    exam_report(exam, FINDING_WARNING, "spark",
                exam->settings->cluster.spark_plugin
                    ? NULL
                    : "Set cluster.spark_plugin; flintop plugins lists the delegating ones.",
                "no working plugin can recover or refresh %zu Spark %s of %s", tally->unserved,
                tally->unserved == 1 ? "index" : "indices", text_or(name, "the unnamed data source"));
    if (tally->served || tally->local)
        return (struct ability){ANSWER_YES, "but not the Spark indices that have no working plugin"};
    return unable("its Spark indices have no working plugin");
}

static void judge_source(struct exam *exam, const struct overview *overview, const char *name)
{
    char *log = name_of_log(name);
    struct tally tally = count_indices(exam, overview->snapshot, name);
    struct source_abilities source = {.datasource = xstrdup(name), .indices = tally.all};
    source.see = judge_sight(exam, overview, log, &tally);
    source.repair = worse(source.see, judge_writing(exam, overview, log));
    if (source.repair.answer != ANSWER_NO)
        source.repair = worse(judge_protection(exam, log), source.repair);
    source.recover = worse(source.repair, judge_route(exam, overview, name, &tally));
    *ARRAY_PUSH(exam->diagnosis->sources, exam->diagnosis->source_count) = source;
    free(log);
}

static void add_name(struct text_list *names, const char *name)
{
    if (name && !text_list_has(names, name))
        text_list_add(names, name);
}

static void find_names(struct text_list *names, const struct exam *exam, const struct overview *overview)
{
    add_name(names, exam->settings->cluster.datasource);
    if (names->count)
        return;
    for (void *log = json_object_iter(overview->logs); log; log = json_object_iter_next(overview->logs, log))
        add_name(names, log_datasource(json_object_iter_key(log)));
    for (size_t i = 0; overview->snapshot && i < overview->snapshot->row_count; i++)
        add_name(names, overview->snapshot->rows[i].index.datasource);
    text_list_sort(names);
}

void exam_sources(struct exam *exam)
{
    struct overview overview = {0};
    struct error err;
    bool named = exam->settings->cluster.datasource;
    if (log_list(&overview.logs, exam->http, &err) < 0)
        exam_report(exam, named ? FINDING_WARNING : FINDING_PROBLEM, "log",
                    err.kind == ERROR_FORBIDDEN ? LOG_ADVICE : NULL, "cannot list the logs: %s", err.message);
    if (snapshot_read(&overview.snapshot, exam->http, &err) < 0)
        exam_report(exam, FINDING_PROBLEM, "indices", NULL, "%s", err.message);
    overview.blocked = blocks_on_cluster(exam->http);
    if (overview.blocked)
        exam_report(exam, FINDING_PROBLEM, "log", "See GET _cluster/state/blocks, and lift the block.",
                    "the whole cluster is write-blocked, so no job can beat or record a failure");
    if (datasources_read_disabled(&overview.disabled, exam->http, false, &err) < 0)
        exam_report(exam, FINDING_UNKNOWN, "data source", NULL, "cannot tell which are disabled: %s",
                    err.message);

    struct text_list names = {0};
    find_names(&names, exam, &overview);
    for (size_t i = 0; i < names.count; i++)
        judge_source(exam, &overview, names.items[i]);
    if (!names.count && overview.logs)
        exam_report(exam, FINDING_OK, "log", NULL, "the cluster shows no Flint log or index yet");
    text_list_free(&names);
    snapshot_unref(overview.snapshot);
    text_list_free(&overview.disabled);
    json_decref(overview.logs);
}
