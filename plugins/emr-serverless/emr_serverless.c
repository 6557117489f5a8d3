/* Starts Flint's jobs on EMR Serverless, and answers about them. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "emr-serverless/driver_log.h"
#include "emr-serverless/launch.h"
#include "emr-serverless/owner.h"
#include "emr-serverless/template.h"
#include "lib/job.h"
#include "lib/spark/cluster.h"
#include "lib/spark/secrets.h"

#define REASON_SIZE 800
/* Well formed, and no run has it. */
#define NO_SUCH_RUN "flintopdoctor000"

static bool is_session(const json_t *run)
{
    return strstr(run_parameters(run), "org.apache.spark.sql.FlintREPL");
}

static bool is_flint_job(const json_t *run)
{
    return strstr(run_parameters(run), "org.apache.spark.sql.FlintJob");
}

/* The entry names its last writer, whose end or life may say nothing of the index's own job. */
static const char *why_it_proves_nothing(const json_t *run, const struct flintop_remote_job *remote)
{
    char *type = run_conf(run, "spark.flint.job.type");
    bool is_batch = is_flint_job(run) && !text_equal(type, "streaming");

    free(type);
    if (is_session(run) && run_state(run) < FLINTOP_JOB_SUCCEEDED)
        return "it is a session, which other statements share";
    return remote->streams && (is_batch || is_session(run))
               ? "it was the last to write the entry, but is not the stream"
               : NULL;
}

/* FlintJob catches a failed statement, writes it to its result index, and ends well. */
static void read_result_error(char reason[REASON_SIZE], struct flintop_job *job, const json_t *run)
{
    const json_t *arguments = json_at(run, "jobDriver.sparkSubmit.entryPointArguments");
    const char *results = json_string_value(json_array_get(arguments, json_array_size(arguments) - 1));
    struct flintop_response response = {0};
    char path[CLUSTER_PATH_SIZE];

    if (!results)
        return;
    json_t *search = json_pack("{s:i, s:[s], s:{s:{s:O?}}}", "size", 1, "_source", "error", "query", "match",
                               "jobRunId", json_at(run, "jobRunId"));
    char *body = json_compact(search);
    cluster_path(path, "/", results, "/_search");
    json_t *reply = job->host->request(job, "POST", path, body, &response) == 0 && response.status == 200
                        ? json_loadb(response.body, response.length, 0, NULL)
                        : NULL;
    const char *error =
        text_or(json_text_at(json_array_get(json_at(reply, "hits.hits"), 0), "_source.error"), "");
    json_t *inner = json_loads(error, 0, NULL);
    char *message =
        xstrdup(text_or(json_text_at(inner, "message"), text_or(json_text_at(inner, "Message"), error)));

    secrets_hide(message, run);
    text_copy(reason, REASON_SIZE, message);
    free(message);
    json_decref(inner);
    json_decref(reply);
    json_decref(search);
    free(body);
}

static int report_run(struct flintop_job *job, const struct flintop_remote_job *remote, const json_t *run)
{
    const struct ownership whose = owner_of_run(job, run, remote->index);
    const char *doubt = whose.owner >= OWNER_OTHER_INDEX ? whose.why : why_it_proves_nothing(run, remote);
    /* Any program may use Flint as a library, and do other work besides. */
    bool is_dedicated = is_flint_job(run) || owner_is_named(run);
    double ended = json_number_value(json_at(run, "endedAt"));
    struct emr_reply dashboard = {0};
    char reason[REASON_SIZE] = "";

    if (remote->wants_link &&
        emr_call(&dashboard, job,
                 &(struct emr_request){
                     .call = EMR_GET_DASHBOARD, .application = remote->application, .run = remote->id}) < 0)
        return -1;
    if (!doubt && run_state(run) == FLINTOP_JOB_SUCCEEDED)
        read_result_error(reason, job, run);
    if (!doubt && run_state(run) < FLINTOP_JOB_SUCCEEDED)
        text_copy(reason, sizeof reason,
                  is_dedicated ? whose.why : "it is not FlintJob, and may do more than serve this index");
    if (!*reason)
        text_copy(reason, sizeof reason, text_or(doubt, text_or(json_text_at(run, "stateDetails"), "")));
    secrets_hide(reason, run);
    job->host->report_job(
        job, &(struct flintop_job_report){
                 .size = sizeof(struct flintop_job_report),
                 .state = doubt ? FLINTOP_JOB_UNKNOWN : run_state(run),
                 .state_text = json_text_at(run, "state"),
                 .reason = reason,
                 .link = json_text_at(dashboard.body, "url"),
                 .ended_ms = ended > 0 && ended < (double)INT32_MAX * 100 ? (int64_t)(ended * SECOND_MS) : 0,
                 .cancellable = !doubt && is_dedicated,
             });
    json_decref(dashboard.body);
    return 0;
}

static int inspect_job(struct flintop_job *job, const struct flintop_remote_job *remote)
{
    struct emr_reply reply;

    if (emr_get_run(&reply, job, remote->application, remote->id) < 0)
        return -1;
    if (reply.error.kind == ERROR_NOT_FOUND) {
        job->host->report_job(
            job, &(struct flintop_job_report){.size = sizeof(struct flintop_job_report),
                                              .reason = "this account and region have no such run"});
        return 0;
    }

    int result = reply.body ? report_run(job, remote, reply.body) : emr_fail(job, &reply);
    json_decref(reply.body);
    return result;
}

static int cancel_job(struct flintop_job *job, const struct flintop_remote_job *remote)
{
    struct emr_reply reply;

    if (emr_call(&reply, job,
                 &(struct emr_request){
                     .call = EMR_CANCEL_JOB_RUN, .application = remote->application, .run = remote->id}) < 0)
        return -1;
    json_decref(reply.body);
    return reply.error.kind == ERROR_NONE ? 0 : emr_fail(job, &reply);
}

static int read_job_log(struct flintop_job *job, const struct flintop_remote_job *remote)
{
    struct emr_reply reply;
    struct buffer log = {0};
    struct error err;

    if (emr_get_run(&reply, job, remote->application, remote->id) < 0)
        return -1;
    if (!reply.body)
        return emr_fail(job, &reply);

    int result = driver_log_read(&log, job, reply.body, &err) < 0 ? job_fail(job, &err) : 0;
    job->host->add_log(job, log.data, log.length);
    buffer_free(&log);
    json_decref(reply.body);
    return result;
}

/* Any answer but a denial shows that the call is allowed. */
static int try_call(struct flintop_job *job, enum emr_call call, const char *application, const char *run)
{
    struct emr_reply reply;

    if (emr_call(&reply, job, &(struct emr_request){.call = call, .application = application, .run = run}) <
        0)
        return -1;
    json_decref(reply.body);
    if (reply.error.kind == ERROR_FORBIDDEN)
        job->host->warn(job, "%s", reply.error.message);
    return reply.error.kind == ERROR_UNREACHABLE ? emr_fail(job, &reply) : 0;
}

static int try_log(struct flintop_job *job, const char *application, const char *run)
{
    struct emr_reply reply;
    struct buffer log = {0};
    struct error err;

    if (emr_get_run(&reply, job, application, run) < 0)
        return -1;
    if (!reply.body && run && !text_equal(run, NO_SUCH_RUN) && reply.error.kind == ERROR_NOT_FOUND)
        job->host->warn(job, "run %s of application %s is not in this account and region", run, application);
    else if (reply.error.kind == ERROR_FORBIDDEN)
        job->host->warn(job, "%s", reply.error.message);
    else if (reply.body && driver_log_read(&log, job, reply.body, &err) < 0)
        job->host->warn(job, "drivers' logs cannot be read: %s", err.message);
    buffer_free(&log);
    json_decref(reply.body);
    return 0;
}

static int diagnose(struct flintop_job *job, const struct flintop_remote_job *remote)
{
    const char *application = text_or(remote->application, emr_setting(job, "application"));
    const char *run = remote->application ? remote->id : NO_SUCH_RUN;

    if (template_validate(job) < 0)
        return -1;
    if (!emr_is_id(application)) {
        job->host->warn(job, "no entry names a run, so its IAM actions were not tried");
        return 0;
    }
    if (try_call(job, EMR_LIST_JOB_RUNS, application, NULL) < 0 || try_log(job, application, run) < 0 ||
        try_call(job, EMR_GET_DASHBOARD, application, run) < 0)
        return -1;
    return text_equal(job->operation, "probe") ? try_call(job, EMR_CANCEL_JOB_RUN, application, NO_SUCH_RUN)
                                               : 0;
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD,
    .role = FLINTOP_DELEGATING,
    .name = EMR_PLUGIN,
    .summary = "Starts, inspects and cancels Flint's runs on EMR Serverless",
    .serves = job_is_for_spark,
    .run = launch_run,
    .validate = template_validate,
    .plan = launch_plan,
    .inspect_job = inspect_job,
    .cancel_job = cancel_job,
    .read_job_log = read_job_log,
    .diagnose = diagnose,
};
