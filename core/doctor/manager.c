#include "core/doctor/manager.h"

#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/poll/poller.h"

/* The latest, since a manager forgets old jobs. */
static const struct index_row *choose_sample(const struct snapshot *snapshot)
{
    const struct index_row *best = NULL;
    for (size_t i = 0; snapshot && i < snapshot->row_count; i++) {
        const struct index_row *row = &snapshot->rows[i].index;
        if (row->entry && !entry_has_local_job(row->entry) && !state_is_transient(row->entry->state) &&
            (entry_job_id(row->entry) || row->entry->launch.took_over) &&
            (!best || row->entry->last_update_ms > best->entry->last_update_ms))
            best = row;
    }
    return best;
}

static void ask_about_sample(const struct cluster_check *cluster, const struct index_row *sample,
                             const struct text_list *told)
{
    struct job_reports *reports = NULL;
    backend_ask_jobs(&reports, cluster->settings, sample, 1, true);
    const struct job_report *report = &reports->current;
    if (report->ref.plugin && !(report->problem && text_list_has(told, report->problem))) {
        char *word = job_report_text(report);
        diagnosis_add(cluster->diagnosis,
                      report->problem                      ? FINDING_PROBLEM
                      : report->state == JOB_STATE_UNKNOWN ? FINDING_UNKNOWN
                                                           : FINDING_OK,
                      "jobs", NULL, "%s", word);
        free(word);
    }
    job_reports_unref(reports);
}

void check_job_manager(const struct cluster_check *cluster, bool with_spark)
{
    const struct settings *settings = cluster->settings;
    struct snapshot *snapshot = NULL;
    struct text_list problems = {0};
    struct error err;
    if (!backend_job_plugin(settings, ""))
        return;
    IGNORE_FAILURE(snapshot_read(&snapshot, cluster->http, &err)); /* check_sources says why */
    const struct index_row *sample = choose_sample(snapshot);
    if (backend_diagnose_manager(&problems, settings, sample, with_spark && !settings->cluster.read_only,
                                 &err) == 0) {
        for (size_t i = 0; i < problems.count; i++)
            diagnosis_add(cluster->diagnosis, FINDING_WARNING, "jobs", NULL, "%s", problems.items[i]);
        if (sample)
            ask_about_sample(cluster, sample, &problems);
    } else if (settings->cluster.job_plugin ||
               err.kind != ERROR_REFUSED) { /* else check_plugins has said it */
        diagnosis_add(cluster->diagnosis, FINDING_PROBLEM, "jobs", NULL, "%s", err.message);
    }
    text_list_free(&problems);
    snapshot_unref(snapshot);
}
