#include "tests/support/aws.h"

#include <ctype.h>
#include <curl/curl.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/files.h"
#include "tests/support/loopback.h"
#include "tests/support/program.h"

#define START_LIMIT_MS 180000

struct server {
    pid_t pid;
    char url[40], folder[4096];
};

static struct server moto, minio;
static pid_t owner;

struct exchange {
    const char *method, *url;
    const void *body;
    size_t length;
    bool for_s3;
    char *reply; /* the caller frees it */
};

/* The status, or 0 without an answer. */
static long exchange_run(struct exchange *exchange)
{
    size_t size = 0;
    FILE *reply = open_memstream(&exchange->reply, &size);
    CURL *easy = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/octet-stream");
    if (exchange->for_s3) {
        headers = curl_slist_append(headers, "x-amz-content-sha256: UNSIGNED-PAYLOAD");
        curl_easy_setopt(easy, CURLOPT_AWS_SIGV4, "aws:amz:" TEST_AWS_REGION ":s3");
        curl_easy_setopt(easy, CURLOPT_USERPWD, TEST_AWS_KEY_ID ":" TEST_AWS_SECRET);
    }
    if (exchange->body) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, exchange->body);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)exchange->length);
    }
    curl_easy_setopt(easy, CURLOPT_URL, exchange->url);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, exchange->method);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)START_LIMIT_MS);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, reply);
    long status = 0;
    if (curl_easy_perform(easy) == CURLE_OK)
        curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(easy);
    curl_slist_free_all(headers);
    fclose(reply);
    return status;
}

static void stop_servers(void)
{
    const struct server *const servers[] = {&moto, &minio};
    for (size_t i = 0; i < 2 && getpid() == owner; i++)
        if (servers[i]->pid > 0) {
            kill(servers[i]->pid, SIGKILL);
            waitpid(servers[i]->pid, NULL, 0);
            test_folder_remove(servers[i]->folder);
        }
}

static const char *program_named_by(const char *variable)
{
    const char *program = getenv(variable);
    if (!program)
        FAIL_TEST("%s is not set: run this through make, or set it to what scripts/aws-rigs-fetch prints",
                  variable);
    return program;
}

/* A server sees none of the test's environment, and outlives its sandbox. */
static void launch(struct server *server, struct sandbox *box, int port, const char *const *words)
{
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d", port);
    snprintf(server->folder, sizeof server->folder, "%s-server-%d", box->dir, port);
    test_folder_make(server->folder);
    const char *const *environment = WORDS(
        sandbox_text(box, "HOME=%s", server->folder), sandbox_text(box, "AWS_ENDPOINT_URL=%s", server->url),
        "PATH=/usr/bin:/bin", "AWS_EC2_METADATA_DISABLED=true", "PYTHONDONTWRITEBYTECODE=1",
        "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
        ("MINIO_ROOT_USER=" TEST_AWS_KEY_ID), ("MINIO_ROOT_PASSWORD=" TEST_AWS_SECRET));
    if (!owner)
        assert_int_equal(atexit(stop_servers), 0);
    owner = getpid();
    server->pid = fork();
    assert_true(server->pid >= 0);
    if (server->pid > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int output = chdir(server->folder) == 0 ? open("output", O_WRONLY | O_CREAT, 0600) : -1;
    if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0) {
        closefrom(STDERR_FILENO + 1);
        execve(words[0], (char *const *)words, (char *const *)environment);
    }
    _exit(127);
}

static bool is_ready(struct server *server, struct sandbox *box, const char *path)
{
    if (waitpid(server->pid, NULL, WNOHANG) != 0) {
        server->pid = 0;
        FAIL_TEST("the server did not start: %s",
                  sandbox_read(box, sandbox_text(box, "%s/output", server->folder)));
    }
    struct exchange probe = {.method = "GET", .url = sandbox_text(box, "%s%s", server->url, path)};
    long status = exchange_run(&probe);
    free(probe.reply);
    return status == 200;
}

static void use_test_keys(void)
{
    setenv("AWS_ACCESS_KEY_ID", TEST_AWS_KEY_ID, 1);
    setenv("AWS_SECRET_ACCESS_KEY", TEST_AWS_SECRET, 1);
    setenv("AWS_REGION", TEST_AWS_REGION, 1);
}

static void ensure_moto(struct sandbox *box)
{
    if (moto.pid)
        return;
    int port = 0;
    int reservation = loopback_reserve(&port);
    launch(&moto, box, port,
           WORDS(program_named_by("FLINTOP_TEST_MOTO"), sandbox_source(box, "tests/tools/aws_rig.py"),
                 sandbox_text(box, "%d", port), TEST_AWS_KEY_ID, TEST_AWS_SECRET));
    WAIT_WITHIN(START_LIMIT_MS, is_ready(&moto, box, "/_rig/requests"));
    close(reservation);
}

/* Takes over `given`. */
static json_t *control(struct sandbox *box, const char *name, json_t *given)
{
    const char *body = sandbox_dump(box, sandbox_keep_json(box, given));
    ensure_moto(box);
    struct exchange call = {
        "POST", sandbox_text(box, "%s/_rig/%s", moto.url, name), body, strlen(body), false, NULL};
    long status = exchange_run(&call);
    sandbox_keep(box, call.reply, free);
    assert_int_equal(status, 200);
    json_t *answer = sandbox_json(box, "%s", call.reply);
    if (dig(answer, "failure"))
        FAIL_TEST("moto: %s", dig_text(answer, "failure"));
    return dig(answer, "result");
}

const char *moto_start(struct sandbox *box)
{
    control(box, "reset", json_object());
    use_test_keys();
    setenv("AWS_ENDPOINT_URL", moto.url, 1);
    return moto.url;
}

json_t *moto_call(struct sandbox *box, const char *service, const char *operation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *params = sandbox_vtext(box, format, arguments);
    va_end(arguments);
    return control(box, "call",
                   json_pack("{ss ss sO}", "service", service, "operation", operation, "params",
                             sandbox_json(box, "%s", params)));
}

void moto_fail(struct sandbox *box, const char *operation, int times, int status, const char *code)
{
    control(
        box, "fail",
        json_pack("{ss si si ss?}", "operation", operation, "times", times, "status", status, "code", code));
}

static json_t *approved(struct sandbox *box, json_t *request)
{
    if (json_array_size(dig(request, "problems")))
        FAIL_TEST("botocore rejects a request: %s", sandbox_dump(box, request));
    return request;
}

json_t *moto_requests(struct sandbox *box)
{
    json_t *requests = control(box, "requests", json_object());
    for (size_t i = 0; i < json_array_size(requests); i++)
        approved(box, json_array_get(requests, i));
    return requests;
}

json_t *botocore_check(struct sandbox *box, const char *service, const char *request)
{
    return approved(box, control(box, "check", json_pack("{ss ss}", "service", service, "request", request)));
}

json_t *botocore_credentials(struct sandbox *box, const char *profile)
{
    json_t *environment = json_object();
    for (char **variable = environ; *variable; variable++) {
        const char *value = strchr(*variable, '=');
        if (value)
            json_object_setn_new(environment, *variable, (size_t)(value - *variable), json_string(value + 1));
    }
    return control(box, "credentials", json_pack("{so ss?}", "environment", environment, "profile", profile));
}

/* Gives the body, which the caller frees, or NULL after a 404 to a GET. */
static char *s3_request(const char *method, const char *uri, const void *body, size_t length)
{
    assert_true(minio.pid && strncmp(uri, "s3://", 5) == 0);
    char *url = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&url, &size);
    fputs(minio.url, stream);
    for (const unsigned char *at = (const unsigned char *)uri + 4; *at; at++)
        fprintf(stream, isascii(*at) && (isalnum(*at) || strchr("/-._~", *at)) ? "%c" : "%%%02X", *at);
    fclose(stream);
    struct exchange call = {method, url, body, length, true, NULL};
    long status = exchange_run(&call);
    free(url);
    if (status / 100 == 2)
        return call.reply;
    if (status != 404 || strcmp(method, "GET") != 0)
        FAIL_TEST("MinIO answered %s %s with %ld: %s", method, uri, status, call.reply);
    free(call.reply);
    return NULL;
}

const char *s3_start(struct sandbox *box)
{
    static int buckets;
    if (!minio.pid) {
        int port = 0;
        int reservation = loopback_reserve(&port);
        launch(&minio, box, port,
               WORDS(program_named_by("FLINTOP_TEST_MINIO"), "server", "--quiet", "--address",
                     sandbox_text(box, "127.0.0.1:%d", port), "data"));
        WAIT_WITHIN(START_LIMIT_MS, is_ready(&minio, box, "/minio/health/cluster"));
        close(reservation);
    }
    use_test_keys();
    setenv("AWS_ENDPOINT_URL_S3", minio.url, 1);
    const char *bucket = sandbox_text(box, "s3://%s-%d", box->datasource, ++buckets);
    s3_put(bucket, "");
    return bucket;
}

const char *s3_url(void)
{
    assert_true(minio.pid);
    return minio.url;
}

void s3_put(const char *uri, const char *text)
{
    s3_put_bytes(uri, text, strlen(text));
}

void s3_put_bytes(const char *uri, const void *bytes, size_t length)
{
    free(s3_request("PUT", uri, length ? bytes : "", length));
}

const char *s3_get(struct sandbox *box, const char *uri)
{
    return sandbox_keep(box, s3_request("GET", uri, NULL, 0), free);
}

void s3_delete(const char *uri)
{
    free(s3_request("DELETE", uri, NULL, 0));
}
