#include "tests/support/opensearch.h"

#include <curl/curl.h>
#include <limits.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/node.h"
#include "tests/support/recording.h"

/* Replaces `format` with the text that it and the arguments after it make. */
#define FORMAT_ARGUMENTS(box, format)                     \
    do {                                                  \
        va_list arguments;                                \
        va_start(arguments, format);                      \
        (format) = sandbox_vtext(box, format, arguments); \
        va_end(arguments);                                \
    } while (0)

static void start_curl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

/* A node with the security plugin lets its admin certificate do everything. */
static void log_in_as_admin(CURL *curl)
{
    static const struct {
        CURLoption option;
        const char *name;
    } files[] = {
        {CURLOPT_CAINFO, "root-ca.pem"}, {CURLOPT_SSLCERT, "admin.pem"}, {CURLOPT_SSLKEY, "admin.key"}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/files/config/%s", test_node_folder(), files[i].name);
        curl_easy_setopt(curl, files[i].option, path);
    }
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
}

long os_request(json_t **reply, const char *method, const char *body, const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);

    char url[8192];
    snprintf(url, sizeof url, "%s%s", test_node_url(), path);
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(method, "HEAD") == 0));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, stream);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 300L);
    if (strncmp(url, "https:", 6) == 0)
        log_in_as_admin(curl);
    if (body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    long status = 0;
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    fclose(stream);
    *reply = json_loadb(text, length, JSON_ALLOW_NUL, NULL);
    free(text);
    return status;
}

/* Returns NULL for a 404 if may_be_missing; any other failure fails the test. */
static json_t *expect(struct sandbox *box, const char *method, const char *body, const char *path,
                      bool may_be_missing)
{
    json_t *reply;
    long status = os_request(&reply, method, body, path);
    sandbox_keep_json(box, reply);
    if (status == 404 && may_be_missing)
        return NULL;
    if (status / 100 != 2 || json_is_true(json_object_get(reply, "errors")))
        FAIL_TEST("%s %s: status %ld: %.2000s", method, path, status, reply ? sandbox_dump(box, reply) : "");
    return reply;
}

json_t *os_ok(struct sandbox *box, const char *method, const char *body, const char *path, ...)
{
    FORMAT_ARGUMENTS(box, path);
    return expect(box, method, body, path, false);
}

long os_status(struct sandbox *box, const char *method, const char *body, const char *path, ...)
{
    FORMAT_ARGUMENTS(box, path);
    json_t *reply;
    long status = os_request(&reply, method, body, path);
    json_decref(reply);
    return status;
}

static const char *escape(struct sandbox *box, const char *text)
{
    return sandbox_keep(box, curl_easy_escape(NULL, text, 0), curl_free);
}

const char *os_entry_id(struct sandbox *box, const char *index)
{
    size_t length = strlen(index);
    unsigned char *id = sandbox_keep(box, malloc(length * 2 + 5), free);
    EVP_EncodeBlock(id, (const unsigned char *)index, (int)length);
    return (const char *)id;
}

static const char *entry_path(struct sandbox *box, const char *endpoint, const char *index)
{
    return sandbox_text(box, "/%s/%s/%s", box->log, endpoint, escape(box, os_entry_id(box, index)));
}

/* Someone else may be creating the log at this moment, and until its shard starts it answers 503. */
static json_t *get_entry(struct sandbox *box, const char *index)
{
    const char *path = entry_path(box, "_doc", index);
    json_t *reply;
    long status = os_request(&reply, "GET", NULL, path);
    sandbox_keep_json(box, reply);
    if (status == 200 || status == 404)
        return reply;
    WAIT_UNTIL(os_status(box, "GET", NULL, "%s", path) != 503);
    return expect(box, "GET", NULL, path, true);
}

json_t *os_entry(struct sandbox *box, const char *index)
{
    return dig(get_entry(box, index), "_source");
}

int64_t os_entry_seq_no(struct sandbox *box, const char *index)
{
    return dig_int(get_entry(box, index), "_seq_no");
}

const char *os_state(struct sandbox *box, const char *index)
{
    return dig_text(os_entry(box, index), "state");
}

bool os_state_is(struct sandbox *box, const char *index, const char *state)
{
    return strcmp(os_state(box, index), state) == 0;
}

void os_await_beat(struct sandbox *box, const char *index)
{
    int64_t before = dig_int(os_entry(box, index), "lastUpdateTime");
    WAIT_UNTIL(dig_int(os_entry(box, index), "lastUpdateTime") > before);
    assert_string_equal(os_state(box, index), "refreshing");
}

void os_log_create(struct sandbox *box)
{
    recording_create_system_index(box, box->log);
}

void os_entry_replace(struct sandbox *box, const char *index, const json_t *entry)
{
    os_log_create(box);
    os_ok(box, "PUT", sandbox_dump(box, entry), "%s?refresh=true", entry_path(box, "_doc", index));
}

void os_entry_put(struct sandbox *box, const char *index, const char *fields, ...)
{
    FORMAT_ARGUMENTS(box, fields);
    json_t *entry = dig(recording_read(box, "covering-people-external"), "after_create.log_entry");
    json_object_set_new(entry, "latestId", json_string(os_entry_id(box, index)));
    json_object_set_new(entry, "lastUpdateTime", json_integer(test_now_ms()));
    json_object_update(entry, sandbox_json(box, "%s", fields));
    os_entry_replace(box, index, entry);
}

void os_entry_patch(struct sandbox *box, const char *index, const char *fields, ...)
{
    FORMAT_ARGUMENTS(box, fields);
    os_ok(box, "POST", sandbox_text(box, "{\"doc\":%s}", fields), "%s?refresh=true&retry_on_conflict=10",
          entry_path(box, "_update", index));
}

void os_entry_delete(struct sandbox *box, const char *index)
{
    os_ok(box, "DELETE", NULL, "%s?refresh=true", entry_path(box, "_doc", index));
}

bool os_index_exists(struct sandbox *box, const char *index)
{
    return expect(box, "GET", NULL, sandbox_text(box, "/%s/_settings", escape(box, index)), true) != NULL;
}

void os_index_delete(struct sandbox *box, const char *index)
{
    os_ok(box, "DELETE", NULL, "/%s", escape(box, index));
}

void os_write_block(struct sandbox *box, const char *index, bool blocked)
{
    const char *body = sandbox_text(box, "{\"index.blocks.write\":%s}", blocked ? "true" : "null");
    os_ok(box, "PUT", body, "/%s/_settings", escape(box, index));
}

json_t *os_mapping(struct sandbox *box, const char *index)
{
    return dig(json_object_get(os_ok(box, "GET", NULL, "/%s/_mapping", escape(box, index)), index),
               "mappings");
}

static bool refresh(struct sandbox *box, const char *index)
{
    return expect(box, "POST", NULL, sandbox_text(box, "/%s/_refresh", escape(box, index)), true) != NULL;
}

int64_t os_count(struct sandbox *box, const char *index)
{
    if (!refresh(box, index))
        return -1;
    return dig_int(expect(box, "GET", NULL, sandbox_text(box, "/%s/_count", escape(box, index)), true),
                   "count");
}

json_t *os_documents(struct sandbox *box, const char *index)
{
    refresh(box, index);
    return dig(os_ok(box, "GET", NULL, "/%s/_search?size=10000", escape(box, index)), "hits.hits");
}
