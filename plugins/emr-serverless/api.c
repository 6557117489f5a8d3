#include "emr-serverless/api.h"

#include <ctype.h>
#include <stdlib.h>

#include "emr-serverless/pace.h"
#include "lib/spark/secrets.h"

#define LONGEST_ID 64

static const struct {
    const char *name, *method, *suffix;
    struct quota quota;
} calls[] = {
    [EMR_GET_JOB_RUN] = {"GetJobRun", "GET", "", {10, 40}},
    [EMR_GET_DASHBOARD] = {"GetDashboardForJobRun", "GET", "/dashboard", {1, 2}},
    [EMR_LIST_JOB_RUNS] = {"ListJobRuns", "GET", "/jobruns", {1, 20}},
    [EMR_START_JOB_RUN] = {"StartJobRun", "POST", "/jobruns", {1, 20}},
    [EMR_CANCEL_JOB_RUN] = {"CancelJobRun", "DELETE", "", {1, 20}},
    [EMR_GET_APPLICATION] = {"GetApplication", "GET", "", {10, 40}},
};

const char *emr_setting(struct flintop_job *job, const char *key)
{
    return text_or(job->host->lookup(&job->settings, key), NULL);
}

bool emr_is_id(const char *id)
{
    return !text_is_empty(id) && strlen(id) <= LONGEST_ID && !text_equal(id, "unknown") &&
           !id[strspn(id, "0123456789abcdefghijklmnopqrstuvwxyz")];
}

static enum error_kind kind_of(const struct flintop_service_response *response)
{
    if (text_equal(response->code, "ResourceNotFoundException"))
        return ERROR_NOT_FOUND;
    if (response->status == 403 || text_equal(response->code, "AccessDeniedException"))
        return ERROR_FORBIDDEN;
    return response->passing || response->status == 0 ? ERROR_UNREACHABLE : ERROR_FAILED;
}

int emr_send(struct emr_reply *reply, struct flintop_job *job, struct flintop_service_request request,
             const json_t *body)
{
    const struct flintop_service_response *response = NULL;
    char *text = body ? json_compact(body) : NULL;

    *reply = (struct emr_reply){0};
    request.size = sizeof request;
    request.region = emr_setting(job, "region");
    request.body = text;
    int result = job->host->call_service(job, &request, &response);
    free(text);
    if (result < 0)
        return -1;
    reply->maybe_applied = response->maybe_applied;
    if (response->failure) {
        error_set(&reply->error, kind_of(response), "%s", response->failure);
        secrets_hide(reply->error.message, body);
    } else if (!(reply->body = json_loadb(response->body, response->length, 0, NULL))) {
        error_set(&reply->error, ERROR_FAILED, "the reply to %s is not JSON", request.action);
        reply->maybe_applied = true;
    }
    return 0;
}

int emr_call(struct emr_reply *reply, struct flintop_job *job, const struct emr_request *request)
{
    static const char *const headers[] = {"Content-Type: application/json", NULL};
    const char *name = calls[request->call].name;

    *reply = (struct emr_reply){0};
    if (!emr_is_id(request->application) || (request->run && !emr_is_id(request->run))) {
        error_set(&reply->error, ERROR_NOT_FOUND, "its ids are not those of a run on EMR Serverless");
        return 0;
    }
    if (pace_wait(job, name, calls[request->call].quota) < 0)
        return -1;

    char *path =
        xasprintf("/applications/%s%s%s%s%s", request->application, request->run ? "/jobruns/" : "",
                  text_or(request->run, ""), calls[request->call].suffix, text_or(request->query, ""));
    char *action = xasprintf(EMR_PLUGIN ":%s", name);
    /* A start carries a token, and a second cancel changes nothing. */
    int result = emr_send(reply, job,
                          (struct flintop_service_request){.service = EMR_PLUGIN,
                                                           .method = calls[request->call].method,
                                                           .path = path,
                                                           .headers = request->body ? headers : NULL,
                                                           .action = action,
                                                           .repeatable = true},
                          request->body);
    free(action);
    free(path);
    return result;
}

int emr_fail(struct flintop_job *job, const struct emr_reply *reply)
{
    return job->host->fail(
        job, reply->error.kind == ERROR_UNREACHABLE ? FLINTOP_RETRY_HELPS : FLINTOP_RETRY_UNKNOWN, "%s",
        reply->error.message);
}

int emr_get_run(struct emr_reply *reply, struct flintop_job *job, const char *application, const char *run)
{
    if (emr_call(reply, job,
                 &(struct emr_request){
                     .call = EMR_GET_JOB_RUN, .application = application, .run = text_or(run, "")}) < 0)
        return -1;

    json_t *whole = reply->body;
    reply->body = json_text_at(whole, "jobRun.state") ? json_incref(json_at(whole, "jobRun")) : NULL;
    if (whole && !reply->body)
        error_set(&reply->error, ERROR_FAILED, "the reply to GetJobRun has no run");
    json_decref(whole);
    return 0;
}

const char *run_parameters(const json_t *run)
{
    return text_or(json_text_at(run, "jobDriver.sparkSubmit.sparkSubmitParameters"), "");
}

/* The next word, with quotes and backslashes read as a shell would. False at the end. */
static bool take_word(struct buffer *word, const char **at)
{
    char quote = 0;

    buffer_reset(word);
    *at += strspn(*at, " \t\r\n");
    if (!**at)
        return false;
    for (; **at && (quote || !isspace((unsigned char)**at)); ++*at) {
        if (**at == '\\' && quote != '\'' && (*at)[1])
            buffer_add_char(word, *++*at);
        else if (quote ? **at == quote : **at == '"' || **at == '\'')
            quote = (char)(quote ? 0 : **at);
        else
            buffer_add_char(word, **at);
    }
    return true;
}

char *run_conf(const json_t *run, const char *key)
{
    struct buffer word = {0};
    char *value = NULL;

    for (const char *at = run_parameters(run); take_word(&word, &at);) {
        if (text_has_prefix(word.data, key) && word.data[strlen(key)] == '=') {
            free(value);
            value = xstrdup(word.data + strlen(key) + 1);
        }
    }
    buffer_free(&word);
    return value;
}

enum flintop_job_state run_state(const json_t *run)
{
    static const struct {
        const char *name;
        enum flintop_job_state state;
    } states[] = {{"QUEUED", FLINTOP_JOB_QUEUED},      {"SUBMITTED", FLINTOP_JOB_QUEUED},
                  {"PENDING", FLINTOP_JOB_QUEUED},     {"SCHEDULED", FLINTOP_JOB_QUEUED},
                  {"RUNNING", FLINTOP_JOB_RUNNING},    {"CANCELLING", FLINTOP_JOB_RUNNING},
                  {"SUCCESS", FLINTOP_JOB_SUCCEEDED},  {"FAILED", FLINTOP_JOB_FAILED},
                  {"CANCELLED", FLINTOP_JOB_CANCELLED}};

    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (text_equal(json_text_at(run, "state"), states[i].name))
            return states[i].state;
    return FLINTOP_JOB_UNKNOWN;
}
