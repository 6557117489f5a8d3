/* This machine's jobs. Each has a folder under the state folder, with its description, output, progress and
 * result, and a lock that is held from before its id is written to an entry until its monitor has ended.
 */
#ifndef FLINTOP_JOB_JOB_H
#define FLINTOP_JOB_JOB_H

#include "core/base/encoding.h"
#include "core/config/settings.h"
#include "core/model/row.h"
#include "core/plugin/job_spec.h"

/* A job's first process, which runs its plugin in a child. */
#define MONITOR_ROLE "job"

/* The operation of the job that only looks after streams which run elsewhere. */
#define JOB_WATCH "watch"

#define JOB_ID_SIZE (sizeof LOCAL_JOB_PREFIX - 1 + RANDOM_ID_SIZE)

/* The cause when a job is ended from outside, as at shutdown. */
#define JOB_TERMINATED "the job was terminated by a signal"
/* The cause when an operator stops a one-shot with job_cancel. */
#define JOB_CANCELLED "the job was stopped on request"

/* What a monitor is given. */
struct job_task {
    struct job_spec spec;
    const char *id;
    const char *log, *entry_id;
    const char *uuid, *checkpoint; /* for a job that writes rows */
    bool streaming;
};

extern const struct member job_task_members[];

enum job_result {
    JOB_NO_RESULT, /* it is at work, or it was killed */
    JOB_DONE,
    JOB_STOPPED,
    JOB_FAILED,
    JOB_UNKNOWN, /* its statement was handed over, and no evidence came */
};

/* As it is stored and shown; NULL for JOB_NO_RESULT. */
const char *job_result_name(enum job_result result);

struct job_progress {
    uint64_t done, total; /* in the plugin's own unit; `total` is 0 when unknown */
    uint64_t rows, deleted;
    int64_t elapsed_ms, eta_ms; /* `eta_ms` is -1 when unknown */
};

/* Owns everything. */
struct job_status {
    char *id, *cluster, *index, *plugin, *operation;
    char *log_path;
    int64_t started_ms, ended_ms;
    int pid, worker_pid;
    bool alive;
    bool under_way; /* its first heartbeat is written */
    struct job_progress progress;
    enum job_result result;
    char *message; /* the cause, or why it stopped */
    char *stalled; /* while it lives: why it moves no rows, or NULL */
    struct text_list warnings;
};

struct job_list {
    struct job_status *items;
    size_t count;
};

/* ERROR_NOT_FOUND unless `id` is a job of this machine; any text may be passed. */
MUST_CHECK int job_read(struct job_status *out, const struct settings *settings, const char *id,
                        struct error *err);
void job_status_clear(struct job_status *status);

/* The names in the folders of jobs, in each state folder of this installation. */
MUST_CHECK int job_list_ids(struct text_list *ids, const struct settings *settings, struct error *err);

struct job_choice {
    const char *cluster, *index; /* NULL: any */
    size_t most_ended;           /* those with the latest news; a week can leave thousands */
};

/* Newest first, with all that are alive. */
MUST_CHECK int job_list_read(struct job_list *out, const struct settings *settings, struct job_choice choice,
                             struct error *err);
/* For qsort: those that run, and then by their latest news, so that a long job that has just failed is not
 * buried. */
int job_compare_by_news(const void *a, const void *b);
void job_list_free(struct job_list *list);

/* Of the entry's current job. `installation` is this one's id. Cheap enough for every row of every poll. */
enum liveness job_liveness(const struct settings *settings, const char *installation,
                           const struct entry *entry);

/* A job that has a folder and a lock, and no process yet. */
struct job_ticket {
    char id[JOB_ID_SIZE];
    int lock_fd;
};

MUST_CHECK int job_reserve(struct job_ticket *out, const struct settings *settings, const char *index,
                           const char *plugin, const char *operation, struct error *err);
/* Starts its monitor, which shares the lock. Takes `task`, which is for the monitor. */
MUST_CHECK int job_launch(const struct job_ticket *ticket, const struct settings *settings, json_t *task,
                          struct error *err);
/* Lets go of the lock, and removes the folder of a job that was never launched. A zeroed ticket is fine. */
void job_release(struct job_ticket *ticket, const struct settings *settings);
/* Asks a job of this machine to stop, waits for it, and kills it if it will not. Any id may be passed. */
void job_stop(const struct settings *settings, const char *id);
/* The same, and leaves word for its monitor that an operator wanted it. */
void job_cancel(const struct settings *settings, const char *id);
bool job_is_cancelled(const struct settings *settings, const char *id);

/* Whether it has the shape of a local job's id, and so is safe in a path. */
bool job_id_valid(const char *id);
/* The stored form of a status, which the job's monitor keeps current. */
MUST_CHECK int job_status_load(json_t **out, const struct settings *settings, const char *id,
                               struct error *err);
MUST_CHECK int job_status_save(const struct settings *settings, const char *id, json_t *status,
                               struct error *err);
/* For a job that has no worker to report through. */
void job_record_result(const struct settings *settings, const char *id, enum job_result result,
                       const char *message);
/* In whichever state folder of this installation holds it; else in the one in use. The caller frees it. */
char *job_folder(const struct settings *settings, const char *id);

#endif
