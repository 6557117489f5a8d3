/* Stands in for the SQL plugin's async query API and EMR, and passes every other request to real OpenSearch.
 *
 *     async_query_standin FOLDER DATASOURCE FLINT_STANDIN
 *
 * It writes its loopback port to FOLDER/port, runs each statement with FLINT_STANDIN, and notes submits,
 * polls and cancels in FOLDER/journal. The node is shared with other tests, so only this data source's
 * entries count as slots. A test steers it by creating files in FOLDER:
 *
 *     limit        the number of refresh slots
 *     disabled     the data source is disabled
 *     blocked      the cluster state shows a write block on the whole cluster
 *     busy         answer 429 to whatever needs a slot
 *     lose-reply   start the job, and hang up
 *     late-error   start the job, and answer 500
 *     no-result    a job that has ended has written no result, and its session is dead
 *     submit-reply, poll-reply   "STATUS BODY", to answer with instead
 *
 * FLINT_STANDIN has the files for a cancel that is slow or fails. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/files.h"
#include "core/base/json.h"
#include "tests/support/loopback.h"
#include "tests/support/opensearch.h"

#define ENDPOINT "/_plugins/_async_query"
#define ALL_LOGS "/.query_execution_request*/_search"
#define DEFAULT_LIMIT 5
#define SESSION "/.query_execution_request_%s/_doc/%s"

/* Each connection has a short-lived process of its own, which frees nothing. Connections are kept alive,
 * since it is on a reused one that libcurl would resend a request whose reply was lost. */
static struct {
    const char *folder, *datasource, *flint;
    int socket;
    char method[16], path[8192];
    char *body;
    jmp_buf next_request;
} front;

static const char *path_of(const char *name)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", front.folder, name);
    return path;
}

/* NULL if there is no such file. */
static char *read_file(const char *name)
{
    struct buffer text = {0};
    return file_read(&text, path_of(name), 1 << 20, NULL) < 0 ? NULL : buffer_take(&text);
}

static void note(const char *name, const char *word, const char *detail)
{
    IGNORE_FAILURE(file_append_line(path_of(name), xasprintf("%s %s", word, detail), false, NULL));
}

_Noreturn static void answer_text(long status, const char *text)
{
    char *reply = xasprintf("HTTP/1.1 %ld Reply\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n"
                            "\r\n%s",
                            status, strlen(text), text);
    fd_write_all(front.socket, reply, strlen(reply));
    longjmp(front.next_request, 1);
}

_Noreturn static void answer(long status, const json_t *body)
{
    answer_text(status, body ? json_compact(body) : "");
}

_Noreturn static void refuse(int status, const char *type, const char *details)
{
    answer(status, json_pack("{s:i, s:{s:s, s:s, s:s}}", "status", status, "error", "type", type, "reason",
                             status == 429 ? "Too Many Requests" : "Invalid Request", "details", details));
}

static void answer_as_told(const char *name)
{
    char *told = read_file(name), *body;
    if (told) {
        long status = strtol(told, &body, 10);
        answer_text(status, body);
    }
}

static long slot_limit(void)
{
    const char *text = read_file("limit");
    return text ? strtol(text, NULL, 10) : DEFAULT_LIMIT;
}

static int64_t slots_used(void)
{
    json_t *reply;
    os_request(&reply, "GET", NULL,
               xasprintf("/.query_execution_request_%s/_count?q=state:refreshing", front.datasource));
    return json_int_at(reply, "count", 0);
}

static pid_t start_job(const char *query, bool in_plugin, const char *id)
{
    pid_t pid = fork();
    if (pid == 0) {
        close(front.socket);
        setenv("STANDIN_RESULT", id, 1);
        execl(front.flint, front.flint, front.folder, front.datasource, in_plugin ? "--sql-plugin" : "--emr",
              query, (char *)NULL);
        _exit(127);
    }
    return pid;
}

static void write_session(const char *session, const char *state)
{
    json_t *reply, *document = json_pack("{s:s, s:s, s:s, s:I}", "type", "session", "sessionId", session,
                                         "state", state, "lastUpdateTime", (json_int_t)clock_now_ms());
    os_request(&reply, "PUT", json_compact(document), xasprintf(SESSION, front.datasource, session));
}

/* One that is unknown or dead is replaced without a word. */
static const char *choose_session(const char *wanted)
{
    static char session[RANDOM_ID_SIZE];
    json_t *reply = NULL;

    if (wanted)
        os_request(&reply, "GET", NULL, xasprintf(SESSION, front.datasource, url_escape(wanted)));
    if (text_equal(json_text_at(reply, "_source.state"), "running"))
        return wanted;
    random_id(session);
    write_session(session, "running");
    note("journal", "session", session);
    return session;
}

static void submit(void)
{
    json_t *request = json_loads(front.body, 0, NULL);
    const char *query = text_or(json_text_at(request, "query"), "");
    bool turns_on = strstr(query, "auto_refresh = true"), alters = text_has_prefix(query, "ALTER");
    bool in_plugin = text_has_prefix(query, "DROP") || (alters && !turns_on && strstr(query, "auto_refresh"));
    bool needs_slot = !in_plugin && (turns_on || alters || text_has_prefix(query, "REFRESH"));
    bool interactive = text_has_prefix(query, "VACUUM") || text_has_prefix(query, "SELECT");

    note("journal", "submit", query);
    answer_as_told("submit-reply");
    if (json_object_size(request) != (json_at(request, "sessionId") ? 4U : 3U) ||
        !text_equal(json_text_at(request, "lang"), "sql") ||
        !text_equal(json_text_at(request, "datasource"), front.datasource) || read_file("disabled"))
        refuse(400, "IllegalArgumentException", "bad body, or an unknown or disabled data source");
    if (text_has_prefix(query, "RECOVER"))
        refuse(400, "IllegalArgumentException", "RECOVER INDEX JOB is not allowed.");
    if (needs_slot && (read_file("busy") || slots_used() >= slot_limit()))
        refuse(429, "ConcurrencyLimitExceededException",
               xasprintf("domain concurrent refresh job can not exceed %ld", slot_limit()));

    char id[RANDOM_ID_SIZE];
    random_id(id);
    const char *session = interactive ? choose_session(json_text_at(request, "sessionId")) : NULL;
    if (session)
        IGNORE_FAILURE(file_replace(path_of(xasprintf("session-of-%s", id)), session, strlen(session), NULL));
    pid_t job = start_job(query, in_plugin, id);
    note(xasprintf("query-%s", id), "query", query);
    if (in_plugin)
        waitpid(job, NULL, 0);
    if (read_file("lose-reply"))
        _exit(0);
    if (read_file("late-error"))
        refuse(500, "RuntimeException", "Internal Server Error.");
    answer(201, json_pack("{s:s, s:s*}", "queryId", xasprintf("%s=", id), "sessionId", session));
}

/* Without its padding an id is unknown. */
static const char *query_id(void)
{
    char *id = xstrndup(front.path + strlen(ENDPOINT "/"), RANDOM_ID_SIZE - 1);
    if (!random_id_valid(id) || !read_file(xasprintf("query-%s", id)) ||
        !(text_has_suffix(front.path, "=") || text_has_suffix(front.path, "%3D")))
        refuse(400, "AsyncQueryNotFoundException", "QueryId not found");
    return id;
}

static void poll_query(void)
{
    char *result = read_file(query_id()), *end = result ? strchr(result, '\n') : NULL;
    const char *session = read_file(xasprintf("session-of-%s", query_id()));

    note("journal", "poll", "");
    answer_as_told("poll-reply");
    if (!end)
        answer(200, json_pack("{s:s}", "status", session ? "running" : "RUNNING"));
    if (read_file("no-result") && session)
        write_session(session, "dead");
    if (read_file("no-result"))
        answer(200, json_pack("{s:s}", "status", "running"));
    if (text_has_prefix(result, "SUCCESS"))
        answer(200, json_pack("{s:s, s:[], s:[]}", "status", "SUCCESS", "schema", "datarows"));
    *end = '\0';
    answer(200, json_pack("{s:s, s:s}", "status", "FAILED", "error",
                          json_compact(json_pack("{s:s}", "message", result + strlen("FAILED ")))));
}

static void cancel(void)
{
    const char *query = read_file(xasprintf("query-%s", query_id())) + strlen("query ");
    int status = 0;

    note("journal", "cancel", query);
    if (!text_has_prefix(query, "REFRESH"))
        refuse(400, "IllegalArgumentException", "can't cancel index DML query");
    waitpid(start_job(query, true, "cancel"), &status, 0);
    if (status != 0)
        refuse(400, "IllegalStateException", "Transaction failed as flint index is not in a valid state.");
    answer(204, NULL);
}

static void pass_on(void)
{
    const char *path = front.path;
    json_t *reply;

    if (text_has_prefix(path, ALL_LOGS))
        path =
            xasprintf("/.query_execution_request_%s*/_search%s", front.datasource, path + strlen(ALL_LOGS));
    long status = os_request(&reply, front.method, *front.body ? front.body : NULL, path);
    answer(status, reply);
}

static void route(void)
{
    if (strcmp(front.path, ENDPOINT) == 0 && strcmp(front.method, "POST") == 0)
        submit();
    if (text_has_prefix(front.path, ENDPOINT "/") && strcmp(front.method, "DELETE") == 0)
        cancel();
    if (text_has_prefix(front.path, ENDPOINT "/"))
        poll_query();
    if (strcmp(front.path, "/_plugins/_query/_datasources") == 0)
        answer(200, json_pack("[{s:s, s:s, s:s}]", "name", front.datasource, "connector", "S3GLUE", "status",
                              read_file("disabled") ? "DISABLED" : "ACTIVE"));
    if (text_has_prefix(front.path, "/_cluster/settings") && strstr(front.path, "flat_settings"))
        answer(200,
               json_pack("{s:{s:s}}", "defaults", "plugins.query.executionengine.spark.refresh_job.limit",
                         xasprintf("%ld", slot_limit())));
    if (text_has_prefix(front.path, "/_cluster/state/blocks") && read_file("blocked"))
        answer_text(200, "{\"blocks\":{\"global\":{\"6\":{\"description\":\"cluster read-only (api)\","
                         "\"retryable\":false,\"levels\":[\"write\",\"metadata_write\"]}}}}");
    pass_on();
}

static void serve_request(FILE *input)
{
    char line[8400];
    size_t length = 0;

    if (!fgets(line, sizeof line, input) || sscanf(line, "%15s %8191s", front.method, front.path) != 2)
        _exit(0);
    while (fgets(line, sizeof line, input) && strcmp(line, "\r\n") != 0)
        if (strncasecmp(line, "Content-Length:", strlen("Content-Length:")) == 0)
            length = strtoul(line + strlen("Content-Length:"), NULL, 10);
    front.body = xcalloc(length + 1, 1);
    if (fread(front.body, 1, length, input) == length)
        route();
}

static void serve(void)
{
    FILE *input = fdopen(front.socket, "r");

    if (input) {
        (void)setjmp(front.next_request);
        serve_request(input);
    }
    _exit(0);
}

int main(int argc, char **argv)
{
    json_t *hello = NULL;

    if (argc != 4)
        return 2;
    front.folder = argv[1];
    front.datasource = argv[2];
    front.flint = argv[3];
    /* Sets up libcurl once, rather than for each connection. */
    os_request(&hello, "GET", NULL, "/");
    json_decref(hello);

    int number = 0, listener = loopback_listen(&number);
    char port[16];
    snprintf(port, sizeof port, "%d", number);
    IGNORE_FAILURE(file_replace(path_of("port"), port, strlen(port), NULL));
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        front.socket = accept(listener, NULL, NULL);
        if (front.socket >= 0 && fork() == 0) {
            signal(SIGCHLD, SIG_DFL);
            serve();
        }
        if (front.socket >= 0)
            close(front.socket);
    }
}
