#include "emr-serverless/launch.h"

#include <ctype.h>
#include <stdlib.h>

#include "emr-serverless/live_runs.h"
#include "emr-serverless/owner.h"
#include "emr-serverless/template.h"
#include "lib/spark/flint_sql.h"

/* These are the SQL plugin's own, so that its runs and ours look alike. */
#define BATCH_TIMEOUT_MINUTES 120
#define LONGEST_TAG 256
#define TYPE_CONF "spark.flint.job.type"
#define QUERY_ID_CONF "spark.flint.job.queryId"

static bool starts_stream(const struct flintop_job *job)
{
    if (text_equal(job->operation, "create"))
        return text_equal(job->index->mode, "auto") || text_equal(job->index->mode, "scheduled");
    if (text_equal(job->operation, "alter"))
        return strstr(job->statement, "auto_refresh = true");
    return text_equal(job->operation, "recover") || text_equal(job->operation, "resume");
}

static bool is_tag_value(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(" /_.:=+@-", *at))
            return false;
    return strlen(text) <= LONGEST_TAG;
}

static void add_name_and_tags(json_t *request, struct flintop_job *job, const json_t *model)
{
    const char *type = starts_stream(job) ? "streaming" : "batch";
    const char *index = starts_stream(job) ? job->index->name : NULL;
    const char *cluster = json_text_at(model, "tags.domain_ident");
    cluster = cluster ? cluster : owner_cluster_name(job);
    char name[EMR_LONGEST_NAME + 1];
    char *whole = xasprintf("%s:%s%s%s", cluster, type, index ? ":" : "", text_or(index, ""));
    json_t *tags = json_object(), *old = json_at(model, "tags");
    const char *const own[][2] = {
        {"domain_ident", cluster},
        {"datasource", text_or(json_text_at(old, "datasource"), job->index->datasource)},
        {"type", type},
        {"index", job->index->name}};

    /* AWS sets those with its prefix itself, and refuses them from anybody else. */
    for (void *at = json_object_iter(old); at; at = json_object_iter_next(old, at))
        if (!text_has_prefix(json_object_iter_key(at), "aws:"))
            json_object_set(tags, json_object_iter_key(at), json_object_iter_value(at));
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        json_object_del(tags, own[i][0]);
        if (own[i][1] && is_tag_value(own[i][1]))
            json_set_text(tags, own[i][0], own[i][1]);
    }
    text_copy(name, sizeof name, whole);
    json_set_text(request, "name", name);
    json_object_set_new(request, "tags", tags);
    free(whole);
}

/* The last --conf for a key wins. What an earlier clone added is cut, so that clones of clones do not grow.
 */
static char *parameters_for(const struct flintop_job *job, const json_t *model)
{
    const char *old = run_parameters(model), *added = strstr(old, " --conf " QUERY_ID_CONF "=flintop-");

    return xasprintf("%.*s --conf " QUERY_ID_CONF "=%s --conf " TYPE_CONF "=%s",
                     (int)(added ? (size_t)(added - old) : strlen(old)), old, job->token,
                     starts_stream(job) ? "streaming" : "batch");
}

/* FlintJob takes STATEMENT RESULT_INDEX, and then ignores the statement among the parameters. */
static json_t *start_request(struct flintop_job *job, const json_t *model)
{
    const json_t *submit = json_at(model, "jobDriver.sparkSubmit"),
                 *arguments = json_at(submit, "entryPointArguments");
    char *parameters = parameters_for(job, model);
    /* A retry runs the same statement again, which suits only RECOVER. */
    bool may_retry = text_has_prefix(job->statement, "RECOVER ") && starts_stream(job);
    json_t *request = json_pack(
        "{s:s, s:O*, s:i, s:{s:{s:O*, s:[oO], s:s}}, s:O*, s:O*, s:O*, s:O*}", "clientToken", job->token,
        "executionRoleArn", json_at(model, "executionRole"), "executionTimeoutMinutes",
        starts_stream(job) ? 0 : BATCH_TIMEOUT_MINUTES, "jobDriver", "sparkSubmit", "entryPoint",
        json_at(submit, "entryPoint"), "entryPointArguments", json_text(job->statement),
        json_array_get(arguments, json_array_size(arguments) - 1), "sparkSubmitParameters", parameters,
        "configurationOverrides", json_at(model, "configurationOverrides"), "executionIamPolicy",
        json_at(model, "executionIamPolicy"), "mode", may_retry ? json_at(model, "mode") : NULL,
        "retryPolicy", may_retry ? json_at(model, "retryPolicy") : NULL);
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;

    json_object_foreach_safe(request, next, key, value)
    {
        if (json_is_null(value))
            json_object_del(request, key);
    }
    add_name_and_tags(request, job, model);
    free(parameters);
    return request;
}

static void name_model(void (*say)(struct flintop_job *job, const char *format, ...), struct flintop_job *job,
                       const json_t *model)
{
    const char *run = json_text_at(model, "jobRunId");

    say(job, "the new run, in application %s as %s, is %s%s",
        text_or(json_text_at(model, "applicationId"), "?"), json_text_at(model, "executionRole"),
        run ? "a copy of run " : "made from the settings", text_or(run, ""));
}

int launch_plan(struct flintop_job *job)
{
    json_t *model = NULL, *named = json_object();
    int result = flint_sql_plan(job);

    if (result == 0 && job->index)
        result = template_find(&model, job);
    if (model && !text_equal(json_text_at(model, "jobRunId"), job->job_id))
        name_model(job->host->warn, job, model);
    if (json_text_at(model, "jobRunId")) {
        const struct ownership whose = owner_of_run(job, model, NULL);
        if (whose.owner == OWNER_OTHER_ADDRESS)
            job->host->warn(job, "run %s is copied, but %s", json_text_at(model, "jobRunId"), whose.why);
    }
    if (model && starts_stream(job)) {
        add_name_and_tags(named, job, model);
        result = live_runs_expect_none(job, model, json_text_at(named, "name"));
    }
    json_decref(named);
    json_decref(model);
    return result;
}

static int read_start(struct flintop_job *job, const struct emr_reply *reply, const char *application)
{
    const char *run = json_text_at(reply->body, "jobRunId");

    if (emr_is_id(run))
        return job->host->report_launch(job, run, application);
    if (reply->body || reply->maybe_applied) {
        job->host->warn(job,
                        "the run may have started, so no other is (%s); watching the entry for the outcome",
                        text_or(reply->error.message, "the reply has no id"));
        return 0;
    }
    if (reply->error.kind == ERROR_FORBIDDEN)
        return job->host->fail(job, FLINTOP_RETRY_UNKNOWN,
                               "%s; a start also needs iam:PassRole and emr-serverless:TagResource",
                               reply->error.message);
    return emr_fail(job, reply);
}

int launch_run(struct flintop_job *job)
{
    struct emr_reply reply;
    json_t *model = NULL;

    if (!job->index)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "a run needs an index, whose data source chooses its template");
    if (template_find(&model, job) < 0)
        return -1;

    const char *application = json_text_at(model, "applicationId");
    json_t *request = start_request(job, model);
    name_model(job->host->log, job, model);
    job->host->log(job, "starting it for: %s", job->statement);
    int result = emr_call(
        &reply, job,
        &(struct emr_request){.call = EMR_START_JOB_RUN, .application = application, .body = request});
    if (result == 0)
        result = read_start(job, &reply, application);
    json_decref(reply.body);
    json_decref(request);
    json_decref(model);
    return result;
}
