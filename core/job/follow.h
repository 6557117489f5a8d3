/* Waiting for a job's outcome, and telling whoever watches how it goes. */
#ifndef FLINTOP_JOB_FOLLOW_H
#define FLINTOP_JOB_FOLLOW_H

#include "core/job/job.h"

enum stop {
    STOP_NONE,
    STOP_SIGNALLED, /* as at shutdown */
    STOP_ASKED,     /* by an operator */
};

/* Any hook may be NULL, and so may an observer. */
struct observer {
    void (*step)(void *context, const char *text);
    void (*job)(void *context, const char *job_id); /* whose progress is worth showing */
    void (*note)(void *context, const char *text);
    enum stop (*stopping)(void *context);
    void *context;
};

enum stop observer_stop(const struct observer *observer);
void observer_note(const struct observer *observer, const char *text);

struct job_wait {
    bool stops_job;   /* a stop ends the job, and not only the wait */
    bool until_gone;  /* not only until it is under way or has a result */
    int64_t limit_ms; /* 0: none */
};

/* Passes the job's warnings on as notes. Gives its last status, which the caller clears. That is still alive,
 * with no result and not under way, if the wait was given up. */
struct job_status job_follow(const struct settings *settings, const char *id, struct job_wait wait,
                             const struct observer *observer);

#endif
