/* What a job's manager says of it. A manager is whatever runs Spark's jobs, such as EMR Serverless or YARN;
 * for a driver on this machine, it is the lock on the driver's file. */
#ifndef FLINTOP_MODEL_JOB_REPORT_H
#define FLINTOP_MODEL_JOB_REPORT_H

#include "core/base/struct_json.h"

/* In the order of the plugin interface. */
enum job_state {
    JOB_STATE_UNKNOWN, /* the manager has said nothing */
    JOB_STATE_QUEUED,
    JOB_STATE_RUNNING,
    JOB_STATE_SUCCEEDED,
    JOB_STATE_FAILED,
    JOB_STATE_CANCELLED,
};

/* Which job, and whom to ask. */
struct job_ref {
    const char *plugin; /* NULL for a driver of this machine */
    const char *id;     /* NULL: there is no job to ask about */
    const char *application, *index;
    bool streams;  /* it is taken to be the index's stream */
    bool launched; /* flintop started it, and so it is more than the last to write the entry */
};

/* Owns its text, and that of `ref`. */
struct job_report {
    struct job_ref ref;
    enum job_state state;
    char *state_text; /* the manager's own word */
    char *reason, *link;
    char *problem;    /* why the manager could not be asked */
    int64_t ended_ms; /* no earlier than its end */
    bool cancellable;
    int pid; /* of a live driver of this machine */
};

extern const struct member job_ref_members[], job_report_members[];

/* "unknown", "queued", "running", "succeeded", "failed", "cancelled" */
const char *job_state_name(enum job_state state);
/* Both are false for NULL. */
bool job_report_is_final(const struct job_report *report);
bool job_report_is_active(const struct job_report *report);
/* "emr-serverless says that job 00f1 is FAILED: out of memory". The caller frees it. */
char *job_report_text(const struct job_report *report);
void job_report_clear(struct job_report *report);

/* About one index. Immutable and shared by reference. */
struct job_reports {
    struct job_report current; /* the entry's job */
    struct job_report launch;  /* one that flintop started, and has not seen take the entry over */
    _Atomic int references;
};

struct job_reports *job_reports_new(void);
struct job_reports *job_reports_ref(struct job_reports *reports);
void job_reports_unref(struct job_reports *reports);

#endif
