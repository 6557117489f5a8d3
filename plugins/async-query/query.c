#include "async-query/query.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "async-query/api.h"
#include "async-query/session.h"
#include "core/base/memory.h"
#include "lib/job.h"

#define ENDPOINT "/_plugins/_async_query"
#define FIRST_POLL_MS 50
#define SLOWEST_POLL_MS 5000
#define MOST_FAILED_POLLS 120
/* Longer than the two hours that the SQL plugin gives a job that is no stream. */
#define LONGEST_POLLING_MS (3 * 3600000LL)
/* For a result that was written as its job ended to become searchable. */
#define RESULT_DELAY_MS 5000
/* The SQL plugin waits three seconds for EMR to cancel a job, so these take about three minutes. */
#define MOST_ATTEMPTS 45
#define ATTEMPT_PAUSE_MS 1000

/* The SQL plugin's own words. */
#define CANCEL_TIMED_OUT "Cancel job operation timed out"
#define LOST_TO_A_BEAT "Moving to transition state"
#define EMR_CALL_FAILED "Internal Server Error."

struct query {
    struct flintop_job *job;
    const char *datasource;
    bool may_repeat; /* another attempt is allowed */
    struct session session;
    char path[CLUSTER_PATH_SIZE]; /* empty until it has an id */
    char status[32];
    int failed_polls;
    int64_t polled_ms,
        job_ended_ms; /* since the submit; the second is 0 until its job is seen to have ended */
    bool saw_emr_state, ended, repeat;
};

/* DROP, and ALTER to manual, start no job. The SQL plugin cancels the index's job, or rolls back. */
static bool runs_in_sql_plugin(const char *statement)
{
    return strncmp(statement, "DROP ", strlen("DROP ")) == 0 ||
           (strncmp(statement, "ALTER ", strlen("ALTER ")) == 0 && strstr(statement, "auto_refresh = false"));
}

static bool runs_in_session(const struct flintop_job *job)
{
    return text_equal(job->operation, "vacuum") || text_equal(job->operation, "probe");
}

/* With no index, there is no entry that could tell the outcome instead. */
static int lose_track(struct query *query, const char *what, const char *why)
{
    struct flintop_job *job = query->job;

    query->ended = true;
    if (!job->index)
        return job->host->fail(job, FLINTOP_RETRY_UNKNOWN, "%s (%s)", what, why);
    job->host->warn(job, "%s (%s); watching the entry for the outcome", what, why);
    return 0;
}

/* The SQL plugin starts the job and then writes to the state log, and either may fail late. A gateway's 5xx
 * may also follow a request that it passed on. */
static bool is_refusal(const struct api_reply *reply)
{
    const char *type = api_text(json_object_get(reply->body, "error"), "type");

    if (text_equal(type, "ClusterBlockException") ||
        text_equal(type, "OpenSearchRejectedExecutionException") ||
        text_equal(type, "CircuitBreakingException"))
        return false;
    return reply->status / 100 == 4 || text_equal(type, "SyntaxCheckException");
}

static int read_submission(struct query *query, const struct api_reply *reply)
{
    struct flintop_job *job = query->job;
    const char *id = api_text(reply->body, "queryId");

    if (is_refusal(reply))
        return job->host->fail(job, reply->status == 429 ? FLINTOP_RETRY_HELPS : FLINTOP_RETRY_UNKNOWN,
                               "the async query API refused the statement: %s", reply->failure);
    if (reply->status / 100 != 2 || !*id)
        return lose_track(
            query,
            reply->status
                ? "the statement may have started a job, so it is not sent again"
                : "the reply to the statement was lost, and a second submit would start a second job",
            reply->failure[0] ? reply->failure : "the reply has no queryId");
    cluster_path(query->path, ENDPOINT "/", id, "");
    job->host->log(job, "query %s: %s", id, job->statement);
    return 0;
}

static int submit(struct query *query)
{
    struct flintop_job *job = query->job;
    struct api_reply reply;

    if (runs_in_session(job) && !session_take(&query->session, job, query->datasource)) {
        session_pass_on(&query->session, job, "");
        return job->host->fail(job, FLINTOP_RETRY_HELPS, "stopped before the statement was sent");
    }

    json_t *body = json_pack("{s:s, s:s, s:s, s:s*}", "datasource", query->datasource, "lang", "sql", "query",
                             job->statement, "sessionId", query->session.id[0] ? query->session.id : NULL);
    int result = api_call(&reply, job, "POST", ENDPOINT, body);
    session_pass_on(&query->session, job, api_text(reply.body, "sessionId"));
    if (result == 0)
        result = read_submission(query, &reply);
    json_decref(reply.body);
    json_decref(body);
    return result;
}

static void cancel(const struct query *query)
{
    struct flintop_job *job = query->job;
    struct api_reply reply;

    if (api_call(&reply, job, "DELETE", query->path, NULL) < 0)
        return;
    if (reply.status / 100 == 2)
        job->host->warn(job, "the query was cancelled");
    else
        job->host->warn(job, "the query could not be cancelled: %s", reply.failure);
    json_decref(reply.body);
}

static int read_failure(struct query *query, const char *status, const json_t *body)
{
    struct flintop_job *job = query->job;
    bool own = runs_in_sql_plugin(job->statement);
    char error[API_TEXT_SIZE];

    api_query_error(error, api_text(body, "error"));
    query->ended = true;
    query->repeat =
        own && query->may_repeat && (strstr(error, CANCEL_TIMED_OUT) || strstr(error, LOST_TO_A_BEAT));
    if (query->repeat) {
        job->host->log(job, "the SQL plugin will be asked again: %s", error);
        return 0;
    }
    if (own && (strstr(error, CANCEL_TIMED_OUT) || text_equal(error, EMR_CALL_FAILED)))
        return job->host->fail(job, FLINTOP_RETRY_HELPS,
                               "the SQL plugin could not have EMR Serverless cancel the index's job, and "
                               "OpenSearch's log says why; then run this again: %s",
                               error);
    return job->host->fail(job, FLINTOP_RETRY_UNKNOWN, "the query ended as %s: %s", status, error);
}

/* Without a result, the API passes on EMR's state, which is in capitals; but it turns SUCCESS into `running`.
 */
static bool job_has_ended(struct query *query)
{
    if (query->session.id[0])
        return session_is_over(&query->session, query->job, query->datasource);
    query->saw_emr_state = query->saw_emr_state || (query->status[0] >= 'A' && query->status[0] <= 'Z');
    return query->saw_emr_state && text_equal(query->status, "running");
}

static int check_job(struct query *query)
{
    if (!query->job_ended_ms && job_has_ended(query))
        query->job_ended_ms = query->polled_ms;
    if (!query->job_ended_ms || query->polled_ms - query->job_ended_ms < RESULT_DELAY_MS)
        return 0;
    /* A session that was only silent must not run it later. */
    if (text_equal(query->status, "waiting"))
        cancel(query);
    return query->job->host->fail(query->job, FLINTOP_RETRY_UNKNOWN,
                                  "the query's job ended without a result; its log on EMR has the cause");
}

/* Any status but these is on the way, whichever of its three sources it comes from. */
static int read_status(struct query *query, const json_t *body)
{
    static const char *const failures[] = {"failed", "timeout", "cancelled"};
    const char *status = api_text(body, "status");

    if (strcmp(status, query->status) != 0)
        query->job->host->log(query->job, "the query is %s", status);
    snprintf(query->status, sizeof query->status, "%s", status);
    query->failed_polls = 0;
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (strcasecmp(status, failures[i]) == 0)
            return read_failure(query, failures[i], body);
    query->ended = strcasecmp(status, "success") == 0;
    return query->ended ? 0 : check_job(query);
}

static int poll_once(struct query *query)
{
    struct api_reply reply;
    int result = api_call(&reply, query->job, "GET", query->path, NULL);
    /* A 404 only means that the result index does not exist yet. */
    bool lasting = reply.status == 400 || reply.status == 401 || reply.status == 403;

    if (result == 0 && reply.status == 200 && *api_text(reply.body, "status"))
        result = read_status(query, reply.body);
    else if (result == 0 && (lasting || ++query->failed_polls >= MOST_FAILED_POLLS))
        result =
            lose_track(query, "the query cannot be polled", reply.failure[0] ? reply.failure : "no status");
    if (result == 0 && !query->ended && query->polled_ms > LONGEST_POLLING_MS)
        result = lose_track(query, "the query has had no result for three hours", query->status);
    json_decref(reply.body);
    return result;
}

static int attempt(struct query *query)
{
    struct flintop_job *job = query->job;
    int result = submit(query);

    for (int64_t pause_ms = FIRST_POLL_MS; result == 0 && !query->ended;) {
        if (!job->host->wait(job, -1, pause_ms)) {
            cancel(query);
            break;
        }
        query->polled_ms += pause_ms;
        result = poll_once(query);
        pause_ms = pause_ms * 2 < SLOWEST_POLL_MS ? pause_ms * 2 : SLOWEST_POLL_MS;
    }
    return result;
}

int query_run(struct flintop_job *job)
{
    char datasource[API_TEXT_SIZE];

    if (api_find_datasource(datasource, job) < 0)
        return -1;
    for (int number = 1;; number++) {
        struct query query = {
            .job = job, .datasource = datasource, .may_repeat = number < MOST_ATTEMPTS, .session.file = -1};
        int result = attempt(&query);

        if (!query.repeat)
            return result;
        if (!job->host->wait(job, -1, ATTEMPT_PAUSE_MS))
            return job->host->fail(job, FLINTOP_RETRY_HELPS,
                                   "stopped before EMR Serverless had cancelled the job");
    }
}
