#include "core/supervise/pages.h"

#include <stdlib.h>

#include "core/base/clock.h"

static void add_leader(struct metrics *metrics, const struct supervisor_view *view)
{
    metrics_add(metrics, view->reading.cluster, NULL, view->leads);
}

static void add_transitions(struct metrics *metrics, const struct supervisor_view *view)
{
    for (enum condition to = 0; to <= CONDITION_COUNT; to++)
        metrics_add(metrics, view->reading.cluster,
                    METRIC_LABELS({"condition", to < CONDITION_COUNT ? condition_name(to) : "absent"}),
                    (double)view->counters->transitions[to]);
}

static void add_runs(struct metrics *metrics, const struct supervisor_view *view)
{
    for (size_t i = 0; i < view->policies->count; i++) {
        const struct policy_section *policy = &view->policies->items[i].section;
        for (enum result result = 0; result < RESULT_KINDS; result++)
            metrics_add(metrics, view->reading.cluster,
                        METRIC_LABELS({"policy", policy->name}, {"action", policy->action},
                                      {"result", result_name(result)}),
                        (double)view->counters->runs[i][result]);
    }
}

static void add_notices(struct metrics *metrics, const struct supervisor_view *view)
{
    static const char *const results[] = {"delivered", "failed", "dropped"};
    for (size_t i = 0; i < view->receivers->count; i++) {
        const struct notice_counters *counters = &view->counters->notices[i];
        const size_t counts[] = {counters->delivered, counters->failed, counters->dropped};
        for (size_t j = 0; j < COUNT_OF(results); j++)
            metrics_add(
                metrics, view->reading.cluster,
                METRIC_LABELS({"receiver", view->receivers->items[i].section.name}, {"result", results[j]}),
                (double)counts[j]);
    }
}

static void add_waiting(struct metrics *metrics, const struct supervisor_view *view)
{
    for (size_t i = 0; i < view->receivers->count; i++)
        metrics_add(metrics, view->reading.cluster,
                    METRIC_LABELS({"receiver", view->receivers->items[i].section.name}),
                    (double)view->counters->notices[i].waiting);
}

static const struct {
    const char *name, *help;
    void (*add)(struct metrics *metrics, const struct supervisor_view *view);
} own_metrics[] = {
    {"flintop_leader", "1 while this supervisor holds the lease.", add_leader},
    {"flintop_transitions_total", "Changes into, between and out of problems, by the new condition.",
     add_transitions},
    {"flintop_policy_runs_total", "Recovers and refreshes that policies ran, by their result.", add_runs},
    {"flintop_notices_total", "Notices delivered, tries that failed, and notices given up.", add_notices},
    {"flintop_notices_waiting", "Notices that are not yet delivered.", add_waiting},
};

unsigned page_metrics(struct buffer *out, const struct supervisors *supervisors)
{
    struct supervisor_view *views = xcalloc(supervisors->count + 1, sizeof *views);
    struct cluster_reading *readings = xcalloc(supervisors->count + 1, sizeof *readings);
    struct metrics metrics = {0};
    for (size_t i = 0; i < supervisors->count; i++) {
        supervisor_look(&views[i], supervisors->items[i]);
        readings[i] = views[i].reading;
    }
    metrics_add_readings(&metrics, readings, supervisors->count, clock_now_ms());
    for (size_t i = 0; i < COUNT_OF(own_metrics); i++) {
        metrics_begin(&metrics, own_metrics[i].name, own_metrics[i].help);
        for (size_t j = 0; j < supervisors->count; j++)
            own_metrics[i].add(&metrics, &views[j]);
    }
    for (size_t i = 0; i < supervisors->count; i++)
        snapshot_unref(readings[i].snapshot);
    free(readings);
    free(views);
    *out = metrics.text;
    return 200;
}

unsigned page_health(struct buffer *out, const struct supervisors *supervisors)
{
    bool well = true;
    for (size_t i = 0; i < supervisors->count; i++) {
        struct supervisor_view view;
        supervisor_look(&view, supervisors->items[i]);
        char *cluster = text_printable(view.reading.cluster, false);
        buffer_printf(out, "%s: %s%s\n", cluster, view.reading.up ? "ok" : "cannot be read",
                      view.leads ? ", leading" : "");
        well &= view.reading.up;
        snapshot_unref(view.reading.snapshot);
        free(cluster);
    }
    return well ? 200 : 503;
}
