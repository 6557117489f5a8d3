#include "core/poll/banners.h"

#include <stdlib.h>

/* The banner is shown when nine or more jobs fall silent together. In a small fleet, three are enough if they
 * are at least half of the running jobs. */
#define MANY_SILENT 9
#define FEW_SILENT 3

struct group {
    const struct cause *cause;
    size_t count, blocked, unwritable;
};

static void add(struct snapshot *snapshot, enum banner_kind kind, enum severity severity, char *text)
{
    *ARRAY_PUSH(snapshot->banners, snapshot->banner_count) = (struct banner){severity, text, kind, NULL};
}

/* Takes `filter`, for the banner that was added last. */
static void set_filter(struct snapshot *snapshot, char *filter)
{
    snapshot->banners[snapshot->banner_count - 1].filter = filter;
}

static void add_unreadable_logs(struct snapshot *snapshot, const struct log_reader *logs,
                                const char *list_problem)
{
    const struct log_cache *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < logs->caches.count; i++) {
        const struct log_cache *log = logs->caches.items[i].value;
        if (log->problem && count++ == 0)
            first = log;
    }
    const char *remedy = "grant this user read and system:admin/system_index on " LOG_PREFIX "*";
    if (first) {
        char *which = count > 1 ? xasprintf("%zu logs", count) : xstrdup(first->name);
        if (first->protected)
            add(snapshot, BANNER_UNREADABLE, SEVERITY_UNKNOWN,
                xasprintf("Protected log: %s. Cannot read %s: %s", remedy, which, first->problem));
        else
            add(snapshot, BANNER_UNREADABLE, SEVERITY_UNKNOWN,
                xasprintf("Cannot read %s: %s", which, first->problem));
        free(which);
    } else if (logs->problem && !logs->own_log) {
        add(snapshot, BANNER_UNREADABLE, SEVERITY_UNKNOWN,
            xasprintf("Cannot list the logs: %s, or name a data source. %s", remedy, logs->problem));
    }
    if (list_problem)
        add(snapshot, BANNER_UNREADABLE, SEVERITY_UNKNOWN,
            xasprintf("Cannot list the data indices: %s", list_problem));
    snapshot->incomplete = snapshot->banner_count > 0;
}

static void add_blocked_logs(struct snapshot *snapshot, const struct log_reader *logs)
{
    size_t readable = 0, blocked = 0;
    const struct log_cache *example = NULL;
    for (size_t i = 0; i < logs->caches.count; i++) {
        const struct log_cache *log = logs->caches.items[i].value;
        readable += !log->problem;
        if (!log->problem && log->index.blocks && blocked++ == 0)
            example = log;
    }
    if (example)
        add(snapshot, BANNER_LOG_BLOCKED, SEVERITY_CRITICAL,
            xasprintf(
                "Log unwritable%s: no job can beat or record a failure, and nothing can be fixed, until the "
                "block on %s%s is lifted",
                example->index.blocks & BLOCK_DISK_FULL ? " (disk full)" : "", example->name,
                blocked > 1 ? " and others" : ""));
    if (blocked && blocked == readable)
        snapshot->watch_only = "the log is write-blocked";
    else if (!readable && (logs->caches.count || logs->problem))
        snapshot->watch_only = "the log cannot be read";
}

static void add_disabled_sources(struct snapshot *snapshot, const struct join *join)
{
    struct text_list names = {0};
    for (size_t i = 0; i < join->count; i++) {
        const struct index_row *row = &join->rows[i].index;
        if (row->source_disabled && row->entry->state != STATE_DELETED &&
            !text_list_has(&names, row->datasource))
            text_list_add(&names, row->datasource);
    }
    char *list = text_list_join(&names, ", ");
    if (names.count) {
        add(snapshot, BANNER_DISABLED, SEVERITY_WARNING,
            xasprintf(
                "Data source disabled: %s. The SQL plugin runs no job there, and turns auto refresh off",
                list));
        char *sources = text_list_join(&names, ",");
        set_filter(snapshot, xasprintf("ds:%s", sources));
        free(sources);
    }
    free(list);
    text_list_free(&names);
}

static int compare_groups(const void *a, const void *b)
{
    const struct group *left = a, *right = b;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return strcmp(left->cause->id, right->cause->id);
}

static char *describe_group(const struct group *group)
{
    struct buffer text = {0};
    buffer_printf(&text, "%zu failed: %s", group->count, group->cause->label);
    if (group->blocked == group->count)
        buffer_add(&text, ", block still on");
    else if (group->blocked)
        buffer_printf(&text, ", block still on for %zu", group->blocked);
    else if (cause_is_block(group->cause))
        buffer_add(&text, ", block lifted");
    if (group->unwritable)
        buffer_add(&text, ", log unwritable");
    return buffer_take(&text);
}

static void add_failures(struct snapshot *snapshot, const struct join *join)
{
    struct group *groups = NULL;
    size_t count = 0;
    for (size_t i = 0; i < join->count; i++) {
        const struct snapshot_row *row = &join->rows[i];
        if (row->verdict.condition != CONDITION_FAILED || row->verdict.acked)
            continue;
        size_t at = 0;
        while (at < count && groups[at].cause != row->cause)
            at++;
        if (at == count)
            ARRAY_PUSH(groups, count)->cause = row->cause;
        groups[at].count++;
        groups[at].blocked += row->index.data.blocks != 0;
        groups[at].unwritable += row->index.log_blocks != 0;
    }
    if (count)
        qsort(groups, count, sizeof *groups, compare_groups);
    for (size_t i = 0; i < count; i++) {
        add(snapshot, BANNER_FAILURES, SEVERITY_CRITICAL, describe_group(&groups[i]));
        set_filter(snapshot, xasprintf("cause:%s condition:failed acked:no", groups[i].cause->id));
    }
    free(groups);
}

/* Jobs fell silent together if their last heartbeats lie within watch.stale_after of each other. */
static void add_common_silence(struct snapshot *snapshot, const struct join *join, int64_t stale_after_ms)
{
    int64_t *ages = NULL;
    size_t count = 0, beating = 0, together = 0;
    for (size_t i = 0; i < join->count; i++) {
        const struct snapshot_row *row = &join->rows[i];
        if (row->verdict.condition == CONDITION_STALE && !row->verdict.acked)
            *ARRAY_PUSH(ages, count) = row_silence_ms(&row->index, snapshot->taken_ms);
        else if (condition_is_healthy(row->verdict.condition) && row->index.entry->state == STATE_REFRESHING)
            beating++;
    }
    if (count)
        qsort(ages, count, sizeof *ages, compare_int64);
    for (size_t from = 0, to = 0; to < count; to++) {
        while (ages[to] - ages[from] > stale_after_ms)
            from++;
        if (to - from + 1 > together)
            together = to - from + 1;
    }
    if (together >= MANY_SILENT || (together >= FEW_SILENT && together >= beating)) {
        add(snapshot, BANNER_SILENCE, SEVERITY_WARNING,
            xasprintf(
                "%zu heartbeats stopped together: look for a common cause (the cluster, the log, Spark, a "
                "host) before recovering each",
                together));
        set_filter(snapshot, xstrdup("condition:stale acked:no"));
    }
    free(ages);
}

static void add_remarks(struct snapshot *snapshot, const struct join *join,
                        const struct cluster_reader *cluster)
{
    int64_t offset_ms = cluster->clock_offset_ms;
    if (llabs(offset_ms) > NOTABLE_SKEW_MS)
        add(snapshot, BANNER_CLOCK, SEVERITY_WARNING,
            xasprintf("This machine's clock is %s %s the cluster's; ages allow for that",
                      duration_text(llabs(offset_ms)).text, offset_ms > 0 ? "behind" : "ahead of"));
    if (cluster->indices.sizes_problem)
        add(snapshot, BANNER_REMARK, SEVERITY_OK,
            xasprintf("No sizes or rates: %s", cluster->indices.sizes_problem));
    if (cluster->indices.health_problem)
        add(snapshot, BANNER_REMARK, SEVERITY_OK,
            xasprintf("No shard health: %s", cluster->indices.health_problem));
    if (join->elsewhere)
        add(snapshot, BANNER_REMARK, SEVERITY_OK,
            xasprintf("Not shown: %zu of this catalog's indices, tracked in another data source's log",
                      join->elsewhere));
}

void banners_add(struct snapshot *snapshot, const struct join *join, const struct cluster_reader *cluster)
{
    add_unreadable_logs(snapshot, &cluster->logs, cluster->indices.list_problem);
    add_failures(snapshot, join);
    add_blocked_logs(snapshot, &cluster->logs);
    add_disabled_sources(snapshot, join);
    add_common_silence(snapshot, join, http_settings(cluster->client.http)->watch.stale_after);
    add_remarks(snapshot, join, cluster);
}
