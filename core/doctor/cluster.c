#include "core/doctor/cluster.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/config/endpoint.h"
#include "core/model/name.h"
#include "core/model/row.h"
#include "core/store/schedule.h"

static const char *login_advice(const struct settings *settings, enum http_fault fault)
{
    const char *auth = settings->cluster.auth;
    if (text_equal(auth, "basic"))
        return "Check cluster.user and the password.";
    if (!text_equal(auth, "sigv4"))
        return "Set cluster.user with FLINTOP_PASSWORD or cluster.password_command; or, on AWS, "
               "cluster.auth = sigv4.";
    if (fault == FAULT_SIGNATURE_TIME)
        return "Set this machine's clock.";
    return "Check the AWS credentials, cluster.region and the domain's access policy.";
}

static const char *connection_advice(const struct settings *settings, const struct http_reply *reply)
{
    if (reply->error.kind == ERROR_FORBIDDEN)
        return login_advice(settings, reply->fault);
    if (reply->fault == FAULT_CLIENT_CERTIFICATE)
        return "Set cluster.client_cert and cluster.client_key to a pair that the server accepts.";
    if (reply->fault == FAULT_NEEDS_TLS)
        return "Start cluster.url with https://.";
    if (reply->status == 407)
        return "Give the proxy's user and password in cluster.proxy.";
    if (reply->status == 429 || reply->status >= 500)
        return "The cluster, or what stands in front of it, is not well. Try again.";
    if (reply->status)
        return "Point cluster.url at OpenSearch's REST API, with any path prefix, and not at Dashboards.";
    if (reply->fault == FAULT_NO_CONNECTION)
        return "Check --url, FLINTOP_URL or the profile's url, and that the cluster is up.";
    return NULL; /* the message has it */
}

static void check_transport(struct cluster_check *cluster)
{
    const struct settings *settings = cluster->settings;
    struct endpoint endpoint = {0};
    IGNORE_FAILURE(
        endpoint_parse(&endpoint, settings->cluster.url, NULL)); /* it was checked as it was loaded */
    bool logs_in = !text_equal(settings->cluster.auth, "none");
    if (endpoint.tls && settings->cluster.verify_tls)
        diagnosis_add(cluster->diagnosis, FINDING_OK, "tls", NULL, "verified against %s",
                      text_or(settings->cluster.ca_file, "the system's certificates"));
    else if (endpoint.tls)
        diagnosis_add(cluster->diagnosis, FINDING_WARNING, "tls",
                      "Set cluster.ca_file, and remove cluster.verify_tls.",
                      "the server's certificate is not verified");
    else if (logs_in && !endpoint.loopback)
        diagnosis_add(cluster->diagnosis, FINDING_WARNING, "tls", "Use an https:// URL.",
                      "credentials cross the network unencrypted");
    endpoint_clear(&endpoint);
}

static bool judge_greeting(struct cluster_check *cluster, struct http_reply *reply, const json_t *root)
{
    const char *url = cluster->settings->cluster.url;
    const char *version = json_text_at(root, "version.number");
    bool serverless = text_equal(cluster->settings->cluster.aws_service, "aoss");
    if (version) {
        text_copy(cluster->version, sizeof cluster->version, version);
        diagnosis_add(cluster->diagnosis, FINDING_OK, "connection", NULL, "%s is the cluster %s, version %s",
                      url, text_or(json_text_at(root, "cluster_name"), "?"), version);
        return true;
    }
    /* Logged in, but not allowed this one request, which nothing else needs. */
    if ((reply->status == 403 && *reply->type) || (reply->status == 404 && serverless)) {
        diagnosis_add(cluster->diagnosis, FINDING_OK, "connection", NULL,
                      "%s answers, but does not tell its version", url);
        return true;
    }
    if (reply->error.kind == ERROR_NONE)
        error_set(&reply->error, ERROR_MALFORMED, "what answers is not OpenSearch");
    diagnosis_add(cluster->diagnosis, FINDING_PROBLEM,
                  reply->error.kind == ERROR_FORBIDDEN ? "login" : "connection",
                  connection_advice(cluster->settings, reply), "%s%s%s", reply->status ? url : "",
                  reply->status ? ": " : "", reply->error.message);
    return false;
}

static bool check_connection(struct cluster_check *cluster)
{
    struct error err;
    if (http_client_new(&cluster->http, cluster->settings, &err) < 0) {
        diagnosis_add(cluster->diagnosis, FINDING_PROBLEM, "connection", NULL, "%s", err.message);
        return false;
    }
    http_forbid_changes(cluster->http);
    struct http_reply reply;
    json_t *root = NULL;
    if (http_send(&reply, cluster->http, &(struct http_request){.method = "GET", .path = "/"}) == 0)
        IGNORE_FAILURE(http_reply_json(&root, &reply, NULL)); /* judged below */
    bool connected = judge_greeting(cluster, &reply, root);
    if (connected)
        check_transport(cluster);
    json_decref(root);
    http_reply_free(&reply);
    return connected;
}

/* OpenSearch cannot be asked what a user may write. `roles` is NULL without the security plugin. */
static struct ability judge_rights(const struct cluster_check *cluster, const struct text_list *roles)
{
    const char *auth = cluster->settings->cluster.auth;
    bool logs_in = !text_equal(auth, "none") || cluster->settings->cluster.client_cert;
    /* These versions may refuse writes to a protected state log that they let anybody read. */
    bool hides_protection =
        text_has_prefix(cluster->version, "2.17.") || text_has_prefix(cluster->version, "2.18.");
    if (roles ? text_list_has(roles, "all_access") && !hides_protection && !text_equal(auth, "sigv4")
              : !logs_in)
        return (struct ability){ANSWER_YES, NULL};
    return (struct ability){ANSWER_UNKNOWN, "only a write would show whether this user may write"};
}

static void check_access(struct cluster_check *cluster)
{
    json_t *who = NULL;
    struct text_list roles = {0};
    struct http_reply reply;
    const struct http_request request = {.method = "GET", .path = "/_plugins/_security/authinfo"};
    if (http_send(&reply, cluster->http, &request) == 0)
        IGNORE_FAILURE(http_reply_json(&who, &reply, NULL)); /* then no user is named */
    cluster->secured = reply.fault != FAULT_NO_HANDLER;
    http_reply_free(&reply);
    json_to_text_list(&roles, json_at(who, "roles"));
    cluster->write = judge_rights(cluster, cluster->secured ? &roles : NULL);

    char *login = http_describe(cluster->http);
    char *role_names = text_list_join(&roles, ", ");
    if (json_text_at(who, "user_name"))
        diagnosis_add(cluster->diagnosis, FINDING_OK, "login", NULL, "%s; known as %s, with the roles %s",
                      login, json_text_at(who, "user_name"), text_or(role_names, "(none)"));
    else
        diagnosis_add(cluster->diagnosis, FINDING_OK, "login", NULL, "%s%s", login,
                      cluster->secured ? "" : "; the cluster has no security plugin");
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

static void check_permissions(struct cluster_check *cluster)
{
    struct http_request requests[COUNT_OF(needs)];
    struct http_reply replies[COUNT_OF(needs)];
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        requests[i] = (struct http_request){
            .method = needs[i].body ? "POST" : "GET", .path = needs[i].path, .body = needs[i].body};
    if (http_send_all(replies, cluster->http, requests, COUNT_OF(needs)) == 0)
        diagnosis_add(cluster->diagnosis, FINDING_OK, "permissions", NULL,
                      "definitions, schedules, sizes and health can be read");
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        const struct error *why = &replies[i].error;
        if (why->kind != ERROR_NONE)
            diagnosis_add(cluster->diagnosis, needs[i].without, "permissions",
                          why->kind == ERROR_FORBIDDEN ? needs[i].grant : NULL, "%s: %s", needs[i].loss,
                          why->message);
        cluster->lacks_basic_read |= why->kind != ERROR_NONE && needs[i].without == FINDING_PROBLEM;
        http_reply_free(&replies[i]);
    }
}

/* Replies carry no Date header. */
static void check_clock(struct cluster_check *cluster)
{
    json_t *lines = NULL;
    struct error err = {.message = "the reply holds no time"};
    int64_t before_ms = clock_now_ms();
    IGNORE_FAILURE(http_json(&lines, cluster->http, "GET", "/_cat/health?format=json&h=epoch", NULL,
                             &err)); /* reported below */
    int64_t after_ms = clock_now_ms();
    int64_t seconds = 0;
    bool known = text_to_int64(&seconds, json_text_at(json_array_get(lines, 0), "epoch")) && seconds > 0 &&
                 seconds < INT64_MAX / SECOND_MS;
    json_decref(lines);
    if (!known) {
        diagnosis_add(cluster->diagnosis, FINDING_UNKNOWN, "clock", NULL,
                      "cannot read the cluster's clock: %s", err.message);
        return;
    }
    int64_t behind_ms = seconds * SECOND_MS - after_ms;
    int64_t ahead_ms = before_ms - seconds * SECOND_MS;
    if (behind_ms > NOTABLE_SKEW_MS || ahead_ms > NOTABLE_SKEW_MS)
        diagnosis_add(cluster->diagnosis, FINDING_WARNING, "clock",
                      "Synchronise both with NTP: heartbeats are judged by their age.",
                      "this machine's clock is %s %s the cluster's",
                      duration_text(behind_ms > 0 ? behind_ms : ahead_ms).text,
                      behind_ms > 0 ? "behind" : "ahead of");
    else
        diagnosis_add(cluster->diagnosis, FINDING_OK, "clock", NULL, "within %s of the cluster's",
                      duration_text(NOTABLE_SKEW_MS).text);
}

bool check_cluster(struct cluster_check *cluster)
{
    if (!check_connection(cluster))
        return false;
    check_access(cluster);
    check_permissions(cluster);
    check_clock(cluster);
    return true;
}
