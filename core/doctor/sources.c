#include "core/doctor/sources.h"

#include <stdlib.h>

#include "core/backend/backend.h"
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

struct overview {
    struct diagnosis *diagnosis;
    const struct settings *settings;
    const struct machine_check *machine;
    const struct cluster_check *cluster;

    /* What the cluster says of all data sources. A pointer is NULL if that could not be read. */
    json_t *logs; /* by name */
    struct text_list disabled;
    struct snapshot *snapshot;
    bool blocked; /* the whole cluster refuses writes */
};

struct index_counts {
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

static const char *datasource_of(const struct overview *overview, const struct index_row *row)
{
    return row->datasource ? row->datasource : overview->settings->cluster.datasource;
}

static struct index_counts count_indices(const struct overview *overview, const char *name)
{
    const struct snapshot *snapshot = overview->snapshot;
    struct index_counts counts = {0};
    for (size_t i = 0; snapshot && i < snapshot->row_count; i++) {
        const struct index_row *row = &snapshot->rows[i].index;
        if (!text_equal(datasource_of(overview, row), name))
            continue;
        const char *plugin = text_or(settings_plugin_rule(overview->settings, row->name),
                                     overview->settings->cluster.spark_plugin);
        counts.all++;
        if (row->entry_presence == PRESENCE_UNKNOWN || row->data.presence == PRESENCE_UNKNOWN)
            counts.unreadable = row;
        if (!backend_of(row->definition, NULL)->delegates)
            counts.local++;
        else if (row->definition && text_list_has(&overview->machine->spark_plugins, plugin) &&
                 !text_equal(plugin, overview->machine->failed_plugin))
            counts.served++;
        else if (row->definition)
            counts.unserved++;
    }
    return counts;
}

static struct ability judge_reading(const struct overview *overview, const char *log,
                                    const struct index_counts *counts)
{
    struct error err;
    if (log_check_visible(overview->cluster->http, log, &err) < 0) {
        diagnosis_add(overview->diagnosis, FINDING_PROBLEM, "log",
                      err.kind == ERROR_FORBIDDEN ? LOG_ADVICE : NULL, "cannot read %s: %s", log,
                      err.message);
        return unable("its state log cannot be read");
    }
    if (counts->unreadable && !overview->cluster->lacks_basic_read)
        diagnosis_add(overview->diagnosis, FINDING_PROBLEM, "indices", NULL, "%s: %s",
                      counts->unreadable->name, text_or(counts->unreadable->unreadable, "it cannot be read"));
    if (!overview->snapshot || counts->unreadable || overview->cluster->lacks_basic_read)
        return unable("not everything about its indices can be read");
    return able;
}

/* The security plugin hides a protected state log's documents and its own settings, so until there is a
 * document, nothing but a write tells such a log from an open one. */
static struct ability judge_protection(const struct overview *overview, const char *log)
{
    if (!overview->cluster->secured || log_shows_documents(overview->cluster->http, log))
        return able;
    diagnosis_add(overview->diagnosis, FINDING_UNKNOWN, "log",
                  "If plugins.security.system_indices.enabled is true, as in the demo set-up: " LOG_ADVICE,
                  "%s has no documents yet, so it cannot be told from a protected state log", log);
    return (struct ability){ANSWER_UNKNOWN, "its state log is empty, and may be protected"};
}

static struct ability judge_writing(const struct overview *overview, const char *log)
{
    if (catalog_parse_index(json_object_get(overview->logs, log)).blocks) {
        diagnosis_add(
            overview->diagnosis, FINDING_PROBLEM, "log",
            "Free disk space if that is the cause, then clear the index.blocks settings of the state log.",
            "%s is write-blocked, so no job can beat or record a failure", log);
        return unable("its state log is write-blocked");
    }
    if (overview->blocked)
        return unable("the cluster is write-blocked");
    if (overview->settings->cluster.read_only)
        return unable("read-only mode is on");
    return overview->machine->folders_usable ? overview->cluster->write
                                             : unable("the state folder is not writable or is full");
}

static bool is_disabled(const struct overview *overview, const char *name)
{
    char *lower = xstrdup(name);
    text_lower(lower);
    bool disabled = text_list_has(&overview->disabled, lower);
    free(lower);
    return disabled;
}

static struct ability judge_recovery(const struct overview *overview, const char *name,
                                     const struct index_counts *counts)
{
    if (is_disabled(overview, name)) {
        diagnosis_add(overview->diagnosis, FINDING_WARNING, "data source",
                      "Set its status to ACTIVE in the SQL plugin.", "%s is disabled", name);
        if (!counts->local)
            return unable("it is disabled");
    }
    if (!counts->unserved)
        return able;
    diagnosis_add(overview->diagnosis, FINDING_WARNING, "spark",
                  overview->settings->cluster.spark_plugin
                      ? NULL
                      : "Set cluster.spark_plugin; flintop plugins lists the delegating ones.",
                  "no working plugin can recover or refresh %zu Spark %s of %s", counts->unserved,
                  counts->unserved == 1 ? "index" : "indices", text_or(name, "the unnamed data source"));
    if (counts->served || counts->local)
        return (struct ability){ANSWER_YES, "but not the Spark indices that have no working plugin"};
    return unable("its Spark indices have no working plugin");
}

static void judge_source(const struct overview *overview, const char *name)
{
    char *log = name_of_log(name);
    struct index_counts counts = count_indices(overview, name);
    struct source_abilities source = {.datasource = xstrdup(name), .indices = counts.all};
    source.see = judge_reading(overview, log, &counts);
    source.repair = worse(source.see, judge_writing(overview, log));
    if (source.repair.answer != ANSWER_NO)
        source.repair = worse(judge_protection(overview, log), source.repair);
    source.recover = worse(source.repair, judge_recovery(overview, name, &counts));
    *ARRAY_PUSH(overview->diagnosis->sources, overview->diagnosis->source_count) = source;
    free(log);
}

static void add_name(struct text_list *names, const char *name)
{
    if (name && !text_list_has(names, name))
        text_list_add(names, name);
}

static void find_names(struct text_list *names, const struct overview *overview)
{
    add_name(names, overview->settings->cluster.datasource);
    if (names->count)
        return;
    for (void *log = json_object_iter(overview->logs); log; log = json_object_iter_next(overview->logs, log))
        add_name(names, log_datasource(json_object_iter_key(log)));
    for (size_t i = 0; overview->snapshot && i < overview->snapshot->row_count; i++)
        add_name(names, overview->snapshot->rows[i].index.datasource);
    text_list_sort(names);
}

void check_sources(const struct machine_check *machine, const struct cluster_check *cluster)
{
    struct overview overview = {.diagnosis = cluster->diagnosis,
                                .settings = cluster->settings,
                                .machine = machine,
                                .cluster = cluster};
    struct error err;
    bool named = cluster->settings->cluster.datasource;
    if (log_list(&overview.logs, cluster->http, &err) < 0)
        diagnosis_add(cluster->diagnosis, named ? FINDING_WARNING : FINDING_PROBLEM, "log",
                      err.kind == ERROR_FORBIDDEN ? LOG_ADVICE : NULL, "cannot list the state logs: %s",
                      err.message);
    if (snapshot_read(&overview.snapshot, cluster->http, &err) < 0)
        diagnosis_add(cluster->diagnosis, FINDING_PROBLEM, "indices", NULL, "%s", err.message);
    overview.blocked = blocks_on_cluster(cluster->http);
    if (overview.blocked)
        diagnosis_add(cluster->diagnosis, FINDING_PROBLEM, "log",
                      "See GET _cluster/state/blocks, and lift the block.",
                      "the whole cluster is write-blocked, so no job can beat or record a failure");
    if (datasources_read_disabled(&overview.disabled, cluster->http, false, &err) < 0)
        diagnosis_add(cluster->diagnosis, FINDING_UNKNOWN, "data source", NULL,
                      "cannot tell which are disabled: %s", err.message);

    struct text_list names = {0};
    find_names(&names, &overview);
    for (size_t i = 0; i < names.count; i++)
        judge_source(&overview, names.items[i]);
    if (!names.count && overview.logs)
        diagnosis_add(cluster->diagnosis, FINDING_OK, "log", NULL,
                      "the cluster shows no state log or Flint index yet");
    text_list_free(&names);
    snapshot_unref(overview.snapshot);
    text_list_free(&overview.disabled);
    json_decref(overview.logs);
}
