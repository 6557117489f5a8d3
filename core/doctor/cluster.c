/* Checks of the cluster as a whole: reaching it, logging in, permissions and its clock. */
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/config/endpoint.h"
#include "core/doctor/exam.h"
#include "core/model/name.h"
#include "core/model/row.h"
#include "core/store/schedule.h"

static const char *login_advice(const struct settings *settings, const char *refusal)
{
    const char *auth = settings->cluster.auth;
    if (text_equal(auth, "basic"))
        return "Check cluster.user and the password.";
    if (!text_equal(auth, "sigv4"))
        return "Set cluster.user with FLINTOP_PASSWORD or cluster.password_command; or, on AWS, cluster.auth "
               "= "
               "sigv4.";
    if (strstr(refusal, "Signature expired") || strstr(refusal, "Signature not yet current"))
        return "Set this machine's clock.";
    return "Check the AWS credentials, cluster.region and the domain's access policy.";
}

static const char *connection_advice(const struct settings *settings, const struct http_reply *reply)
{
    if (reply->error.kind == ERROR_FORBIDDEN)
        return login_advice(settings, reply->error.message);
    if (reply->status == 400 && strstr(reply->error.message, "certificate"))
        return "Set cluster.client_cert and cluster.client_key to a pair that the server accepts.";
    if (reply->status == 400 && strstr(reply->error.message, "HTTPS port"))
        return "Start cluster.url with https://.";
    if (reply->status == 407)
        return "Give the proxy's user and password in cluster.proxy.";
    if (reply->status == 429 || reply->status >= 500)
        return "The cluster, or what stands in front of it, is not well. Try again.";
    if (reply->status)
        return "Point cluster.url at OpenSearch's REST API, with any path prefix, and not at Dashboards.";
    if (text_has_prefix(reply->error.message, "cannot connect") && !strchr(reply->error.message, ';'))
        return "Check --url, FLINTOP_URL or the profile's url, and that the cluster is up.";
    return NULL; /* the message has it */
}

static void check_transport(struct exam *exam)
{
    const struct settings *settings = exam->settings;
    struct endpoint endpoint = {0};
    endpoint_parse(&endpoint, settings_cluster(settings), NULL);
    bool logs_in = !text_equal(settings->cluster.auth, "none");
    if (endpoint.tls && settings->cluster.verify_tls)
        exam_report(exam, FINDING_OK, "tls", NULL, "verified against %s",
                    text_or(settings->cluster.ca_file, "the system's certificates"));
    else if (endpoint.tls)
        exam_report(exam, FINDING_WARNING, "tls", "Set cluster.ca_file, and remove cluster.verify_tls.",
                    "the server's certificate is not verified");
    else if (logs_in && !endpoint.loopback)
        exam_report(exam, FINDING_WARNING, "tls", "Use an https:// URL.",
                    "credentials cross the network unencrypted");
    endpoint_clear(&endpoint);
}

static bool judge_greeting(struct exam *exam, struct http_reply *reply, const json_t *root)
{
    const char *url = settings_cluster(exam->settings);
    const char *version = json_text_at(root, "version.number");
    bool serverless = text_equal(exam->settings->cluster.aws_service, "aoss");
    if (version) {
        text_copy(exam->version, sizeof exam->version, version);
        exam_report(exam, FINDING_OK, "connection", NULL, "%s is the cluster %s, version %s", url,
                    text_or(json_text_at(root, "cluster_name"), "?"), version);
        return true;
    }
    /* Logged in, but not allowed this one request, which nothing else needs. */
    if ((reply->status == 403 && *reply->type) || (reply->status == 404 && serverless)) {
        exam_report(exam, FINDING_OK, "connection", NULL, "%s answers, but does not tell its version", url);
        return true;
    }
    if (reply->error.kind == ERROR_NONE)
        error_set(&reply->error, ERROR_MALFORMED, "what answers is not OpenSearch");
    exam_report(exam, FINDING_PROBLEM, reply->error.kind == ERROR_FORBIDDEN ? "login" : "connection",
                connection_advice(exam->settings, reply), "%s%s%s", reply->status ? url : "",
                reply->status ? ": " : "", reply->error.message);
    return false;
}

bool exam_connection(struct exam *exam)
{
    struct error err;
    if (http_client_new(&exam->http, exam->settings, &err) < 0) {
        exam_report(exam, FINDING_PROBLEM, "connection", NULL, "%s", err.message);
        return false;
    }
    http_forbid_changes(exam->http);
    struct http_reply reply;
    json_t *root = NULL;
    if (http_send(&reply, exam->http, &(struct http_request){.method = "GET", .path = "/"}) == 0)
        http_reply_json(&root, &reply, NULL);
    bool connected = judge_greeting(exam, &reply, root);
    if (connected)
        check_transport(exam);
    json_decref(root);
    http_reply_free(&reply);
    return connected;
}

/* OpenSearch cannot be asked what a user may write. `roles` is NULL without the security plugin. */
static struct ability judge_rights(const struct exam *exam, const struct text_list *roles)
{
    const char *auth = exam->settings->cluster.auth;
    bool logs_in = !text_equal(auth, "none") || exam->settings->cluster.client_cert;
    /* These versions may refuse writes to a protected log that they let anybody read. */
    bool hides_protection =
        text_has_prefix(exam->version, "2.17.") || text_has_prefix(exam->version, "2.18.");
    if (roles ? text_list_has(roles, "all_access") && !hides_protection && !text_equal(auth, "sigv4")
              : !logs_in)
        return (struct ability){ANSWER_YES, NULL};
    return (struct ability){ANSWER_UNKNOWN, "only a write would show whether this user may write"};
}

void exam_access(struct exam *exam)
{
    json_t *who = NULL;
    struct error err;
    struct text_list roles = {0};
    bool secured = http_json(&who, exam->http, "GET", "/_plugins/_security/authinfo", NULL, &err) == 0 ||
                   !strstr(err.message, "no handler found");
    json_to_text_list(&roles, json_at(who, "roles"));
    exam->secured = secured;
    exam->write = judge_rights(exam, secured ? &roles : NULL);

    char *login = http_describe(exam->http);
    char *role_names = text_list_join(&roles, ", ");
    if (json_text_at(who, "user_name"))
        exam_report(exam, FINDING_OK, "login", NULL, "%s; known as %s, with the roles %s", login,
                    json_text_at(who, "user_name"), text_or(role_names, "(none)"));
    else
        exam_report(exam, FINDING_OK, "login", NULL, "%s%s", login,
                    secured ? "" : "; the cluster has no security plugin");
    free(role_names);
    free(login);
    text_list_free(&roles);
    json_decref(who);
}

static const struct need {
    const char *path, *body;
    enum finding_level without;
    const char *loss, *grant;
} needs[] = {
    {"/" INDEX_PREFIX "*?expand_wildcards=all&filter_path=none", NULL, FINDING_PROBLEM, "no definitions",
     "Grant indices:admin/get on " INDEX_PREFIX "*."},
    {"/_mget", "{\"docs\":[{\"_index\":\"" INDEX_PREFIX "doctor\",\"_id\":\"1\"}]}", FINDING_PROBLEM,
     "no entries by id", "Grant the cluster permission indices:data/read/mget."},
    {"/_msearch", "{\"index\":\"" INDEX_PREFIX "doctor*\"}\n{\"size\":0}\n", FINDING_PROBLEM, "no polling",
     "Grant the cluster permission indices:data/read/msearch."},
    {"/" SCHEDULE_INDEX "/_search?size=0&ignore_unavailable=true", NULL, FINDING_WARNING,
     "scheduled indices show as unknown", "Grant read on " SCHEDULE_INDEX "."},
    {"/" INDEX_PREFIX "*/_stats/docs?filter_path=_shards", NULL, FINDING_WARNING, "no sizes or rates",
     "Grant indices:monitor/stats on " INDEX_PREFIX "*."},
    {"/_cluster/health", NULL, FINDING_WARNING, "no shard health",
     "Grant the cluster permission cluster:monitor/health."},
    {"/_cluster/state/version?local=true", NULL, FINDING_WARNING, "changed definitions show later",
     "Grant the cluster permission cluster:monitor/state."},
};

void exam_permissions(struct exam *exam)
{
    struct http_request requests[COUNT_OF(needs)];
    struct http_reply replies[COUNT_OF(needs)];
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        requests[i] = (struct http_request){
            .method = needs[i].body ? "POST" : "GET", .path = needs[i].path, .body = needs[i].body};
    if (http_send_all(replies, exam->http, requests, COUNT_OF(needs)) == 0)
        exam_report(exam, FINDING_OK, "permissions", NULL,
                    "definitions, schedules, sizes and health can be read");
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        const struct error *why = &replies[i].error;
        if (why->kind != ERROR_NONE)
            exam_report(exam, needs[i].without, "permissions",
                        why->kind == ERROR_FORBIDDEN ? needs[i].grant : NULL, "%s: %s", needs[i].loss,
                        why->message);
        exam->lacks_basic_read |= why->kind != ERROR_NONE && needs[i].without == FINDING_PROBLEM;
        http_reply_free(&replies[i]);
    }
}

/* Replies carry no Date header. */
void exam_clock(struct exam *exam)
{
    json_t *lines = NULL;
    struct error err = {.message = "the reply holds no time"};
    int64_t before_ms = clock_now_ms();
    http_json(&lines, exam->http, "GET", "/_cat/health?format=json&h=epoch", NULL, &err);
    int64_t after_ms = clock_now_ms();
    int64_t seconds = 0;
    bool known = text_to_int64(&seconds, json_text_at(json_array_get(lines, 0), "epoch")) && seconds > 0 &&
                 seconds < INT64_MAX / SECOND_MS;
    json_decref(lines);
    if (!known) {
        exam_report(exam, FINDING_UNKNOWN, "clock", NULL, "cannot read the cluster's clock: %s", err.message);
        return;
    }
    int64_t behind_ms = seconds * SECOND_MS - after_ms;
    int64_t ahead_ms = before_ms - seconds * SECOND_MS;
    if (behind_ms > NOTABLE_SKEW_MS || ahead_ms > NOTABLE_SKEW_MS)
        exam_report(
            exam, FINDING_WARNING, "clock", "Synchronise both with NTP: heartbeats are judged by their age.",
            "this machine's clock is %s %s the cluster's",
            duration_text(behind_ms > 0 ? behind_ms : ahead_ms).text, behind_ms > 0 ? "behind" : "ahead of");
    else
        exam_report(exam, FINDING_OK, "clock", NULL, "within %s of the cluster's",
                    duration_text(NOTABLE_SKEW_MS).text);
}
