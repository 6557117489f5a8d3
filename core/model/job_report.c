#include "core/model/job_report.h"

#include <stdlib.h>

/* clang-format off */
#define OF(name) MEMBER(struct job_ref, name)
const struct member job_ref_members[] = {
    OF(plugin), OF(id), OF(application), OF(index), OF(streams), OF(launched), {0}};
#undef OF

#define OF(name) MEMBER(struct job_report, name)
const struct member job_report_members[] = {
    STRUCT_MEMBER(struct job_report, ref, job_ref_members),
    OF(state), OF(state_text), OF(reason), OF(link), OF(problem), OF(ended_ms), OF(cancellable), OF(pid), {0}};
/* clang-format on */

const char *job_state_name(enum job_state state)
{
    static const char *const names[] = {[JOB_STATE_UNKNOWN] = "unknown", [JOB_STATE_QUEUED] = "queued",
                                        [JOB_STATE_RUNNING] = "running", [JOB_STATE_SUCCEEDED] = "succeeded",
                                        [JOB_STATE_FAILED] = "failed",   [JOB_STATE_CANCELLED] = "cancelled"};
    return names[state < COUNT_OF(names) ? state : JOB_STATE_UNKNOWN];
}

bool job_report_is_final(const struct job_report *report)
{
    return report && report->state >= JOB_STATE_SUCCEEDED && report->state <= JOB_STATE_CANCELLED;
}

bool job_report_is_active(const struct job_report *report)
{
    return report && (report->state == JOB_STATE_QUEUED || report->state == JOB_STATE_RUNNING);
}

char *job_report_text(const struct job_report *report)
{
    const struct job_ref *ref = &report->ref;
    if (!ref->plugin)
        return xasprintf("the driver of job %s %s on this machine", ref->id,
                         job_report_is_final(report) ? "has died" : "is running");
    if (report->problem)
        return xasprintf("%s could not say how job %s is: %s", ref->plugin, ref->id, report->problem);
    return xasprintf("%s says that job %s is %s%s%s", ref->plugin, ref->id,
                     text_or(report->state_text, job_state_name(report->state)),
                     text_is_empty(report->reason) ? "" : ": ", text_or(report->reason, ""));
}

void job_report_clear(struct job_report *report)
{
    struct_clear(report, job_report_members);
    *report = (struct job_report){0};
}

struct job_reports *job_reports_new(void)
{
    struct job_reports *reports = xcalloc(1, sizeof *reports);
    reports->references = 1;
    return reports;
}

struct job_reports *job_reports_ref(struct job_reports *reports)
{
    if (reports)
        reports->references++;
    return reports;
}

void job_reports_unref(struct job_reports *reports)
{
    if (!reports || --reports->references > 0)
        return;
    job_report_clear(&reports->current);
    job_report_clear(&reports->launch);
    free(reports);
}
