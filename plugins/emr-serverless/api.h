/* Calls to EMR Serverless, paced to its quotas, and what is read from the runs that they return. */
#ifndef FLINTOP_EMR_SERVERLESS_API_H
#define FLINTOP_EMR_SERVERLESS_API_H

#include <flintop/plugin.h>

#include "core/base/buffer.h"
#include "core/base/json.h"

#define EMR_PLUGIN "emr-serverless"
/* Where the SQL plugin cuts a run's name. */
#define EMR_LONGEST_NAME 255
#define DATASOURCE_CONF "spark.flint.datasource.name"

enum emr_call {
    EMR_GET_JOB_RUN,
    EMR_GET_DASHBOARD,
    EMR_LIST_JOB_RUNS,
    EMR_START_JOB_RUN,
    EMR_CANCEL_JOB_RUN,
    EMR_GET_APPLICATION,
};

struct emr_request {
    enum emr_call call;
    const char *application, *run; /* `run` only where the call takes one */
    const char *query;             /* with its "?"; may be NULL */
    const json_t *body;
};

struct emr_reply {
    json_t *body; /* NULL if it failed; the caller releases it */
    /* ERROR_NOT_FOUND, ERROR_FORBIDDEN, ERROR_UNREACHABLE, or ERROR_FAILED for the rest. */
    struct error error;
    bool maybe_applied;
};

/* -1 only when the host has refused it and recorded why. */
int emr_call(struct emr_reply *reply, struct flintop_job *job, const struct emr_request *request);
/* Gives the reply's failure to the host, and returns -1. */
int emr_fail(struct flintop_job *job, const struct emr_reply *reply);
/* GetJobRun, whose reply's body is the run itself. */
int emr_get_run(struct emr_reply *reply, struct flintop_job *job, const char *application, const char *run);
/* Sends JSON to any service, and reads the reply likewise. */
int emr_send(struct emr_reply *reply, struct flintop_job *job, struct flintop_service_request request,
             const json_t *body);

/* plugin.emr-serverless.KEY, or NULL. */
const char *emr_setting(struct flintop_job *job, const char *key);
/* Whether it has the shape of an application's or a run's id. */
bool emr_is_id(const char *id);

/* Of a run, or of a request to start one. */
const char *run_parameters(const json_t *run);
/* The value of the last --conf for `key` in those, without any quotes; or NULL. The caller frees it. */
char *run_conf(const json_t *run, const char *key);
enum flintop_job_state run_state(const json_t *run);

#endif
