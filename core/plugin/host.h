/* The host's side of the plugin interface, inside the process that runs plugin code. */
#ifndef FLINTOP_PLUGIN_HOST_H
#define FLINTOP_PLUGIN_HOST_H

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "core/aws/client.h"
#include "core/http/client.h"
#include "core/plugin/plugins.h"

/* Tells the monitor that the shared status has news: `ready`, or a launch. */
#define READY_SIGNAL SIGUSR1

/* Why a live job moves no rows. */
enum stall_kind {
    STALL_CLUSTER, /* it does not take them */
    STALL_SOURCE,  /* the plugin waits for it */
    STALL_KINDS,
};

struct stall {
    _Atomic int64_t since_ms; /* on the steady clock; 0: there is none */
    char why[1000];
};

/* What the plugin's process tells, and is told by, its monitor. It lies in memory that both map, so that it
 * survives a crash. */
struct shared_status {
    _Atomic bool stop;
    _Atomic bool ready, returned, succeeded;
    _Atomic bool inside_host; /* waiting there is not hanging */
    _Atomic uint32_t pulse;   /* moves with every call to the host */
    _Atomic uint64_t done, total, rows, deleted;
    struct stall stalls[STALL_KINDS];
    struct {
        char id[256], application[256];
        _Atomic bool reported, noted; /* by the plugin; and then by the monitor */
    } launch;
    enum flintop_retry retry;
    struct error cause;
    char warnings[32768]; /* a line each */
};

struct host {
    struct opened_spec opened; /* first, with the job first in it: a job pointer is a host pointer */
    const struct settings *settings;
    struct shared_status *shared;
    int stop_fd;         /* readable once the job must stop; or -1 */
    bool may_change;     /* false while a plan is being made */
    int64_t deadline_ms; /* steady: when a hook about a remote job must stop; or 0 */
    struct job_report *report;
    struct buffer job_log;
    struct plugin_step *steps;
    size_t step_count;
    json_t *columns;
    struct text_list partition_columns;

    char *state_folder;
    struct http_client *http;
    struct http_reply reply;
    struct {
        struct aws_client *client;
        struct aws_reply reply;
        struct flintop_service_response response;
    } service;
    struct bulk *bulk; /* with `checkpoint`, NULL unless the hook moves rows */
    struct checkpoint *checkpoint;
    struct {
        pthread_mutex_t lock;
        bool wanted;
        struct text_list ids, causes; /* of those not taken yet */
        char *lent_id, *lent_cause;
        struct flintop_rejection lent;
    } rejections;
};

/* Fill in `settings`, `shared`, `stop_fd` and `may_change` first. It lasts until the process ends. */
MUST_CHECK int host_open(struct host *host, const struct job_spec *spec, struct error *err);
void shared_status_warnings(struct text_list *warnings, const struct shared_status *shared);

/* For the parts of the host. */
struct host *host_of(struct flintop_job *job);
/* Records the cause, unless there is one, and returns -1. */
int host_blame(struct host *host, enum flintop_retry retry, const struct error *cause);

/* Lets the hook write rows through the job's alias, and keep a checkpoint. */
MUST_CHECK int host_rows_open(struct host *host, const char *job_id, const char *folder, const char *uuid,
                              struct error *err);
void host_rows_fill_table(struct flintop_host *table);
void host_services_fill_table(struct flintop_host *table);
void host_jobs_fill_table(struct flintop_host *table);
/* Calls the query's hook for each of its jobs, while there is time. */
void host_answer_jobs(struct plugin_answer *answer, struct host *host, const struct flintop_plugin *plugin,
                      const struct job_query *query);

#endif
