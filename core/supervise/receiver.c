#include "core/supervise/receiver.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/command.h"
#include "core/base/encoding.h"
#include "core/base/files.h"
#include "core/base/spawn.h"

#define LOOK_EVERY_MS 20

MUST_CHECK static int read_secret(char **out, struct secret_source source, const atomic_bool *cancelled,
                                  struct error *err)
{
    *out = NULL;
    if (source.variable && text_is_empty(getenv(source.variable)))
        return error_set(err, ERROR_USAGE, "the variable %s is not set", source.variable);
    if (!source.command) {
        *out = xstrdup(source.variable ? getenv(source.variable) : source.value);
        return 0;
    }
    if (command_read_secret(out, source.command, cancelled, err) < 0)
        return -1;
    (*out)[strcspn(*out, "\r\n")] = '\0';
    return 0;
}

/* Gives a handle for curl_url_cleanup, or NULL. */
static CURLU *parse_url(const char *text, const char *wanted_path, struct error *err)
{
    CURLU *url = curl_url();
    char *path = NULL;
    bool is_web = strncasecmp(text, "http://", 7) == 0 || strncasecmp(text, "https://", 8) == 0;
    bool sound = is_web && curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK &&
                 curl_url_get(url, CURLUPART_PATH, &path, 0) == CURLUE_OK;
    if (sound && wanted_path && !text_has_suffix(path, wanted_path)) {
        char *whole = xasprintf("%s%s", path, wanted_path + text_has_suffix(path, "/"));
        sound = curl_url_set(url, CURLUPART_PATH, whole, 0) == CURLUE_OK;
        free(whole);
    }
    curl_free(path);
    if (sound)
        return url;
    curl_url_cleanup(url);
    error_format(err, ERROR_USAGE, "its URL is not a valid one that starts with http:// or https://");
    return NULL;
}

/* A command is not run here: it may well fail now and work when it is needed. */
MUST_CHECK static int check_secrets(struct notify_section section, struct error *err)
{
    char *url = NULL, *key = NULL;
    section.url.command = section.key.command = NULL;
    int rc = read_secret(&url, section.url, NULL, err) < 0 ? -1 : read_secret(&key, section.key, NULL, err);
    if (rc == 0 && url) {
        CURLU *parsed = parse_url(url, NULL, err);
        rc = parsed ? 0 : -1;
        curl_url_cleanup(parsed);
    }
    free(key);
    free(url);
    return rc;
}

int receivers_load(struct receivers *out, const struct settings *settings, struct error *err)
{
    struct notify_section *sections = NULL;
    size_t count = settings_notify_sections(&sections, settings);
    int rc = 0;
    *out = (struct receivers){0};
    http_start();
    for (size_t i = 0; rc == 0 && i < count; i++) {
        struct receiver *receiver = ARRAY_PUSH(out->items, out->count);
        receiver->section = sections[i];
        receiver->format = notice_format_find(sections[i].format);
        if (filter_parse(&receiver->filter, sections[i].filter, err) < 0 ||
            check_secrets(sections[i], err) < 0)
            rc = error_prefix(err, "[notify %s]", sections[i].name);
    }
    free(sections);
    return rc;
}

void receivers_free(struct receivers *receivers)
{
    for (size_t i = 0; i < receivers->count; i++)
        filter_free(receivers->items[i].filter);
    free(receivers->items);
    *receivers = (struct receivers){0};
}

/* The answer's body may echo the secret, so only its status is used. */
static size_t discard(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes, (void)context;
    return size * count;
}

static int on_progress(void *cancelled, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    return cancelled && atomic_load((const atomic_bool *)cancelled);
}

MUST_CHECK static int post(const struct receiver *receiver, CURLU *url, const char *body,
                           const atomic_bool *cancelled, struct error *err)
{
    CURL *easy = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    long status = 0;
    curl_easy_setopt(easy, CURLOPT_CURLU, url);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "flintop/" FLINTOP_VERSION);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)receiver->section.timeout);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(easy, CURLOPT_XFERINFODATA, cancelled);
    CURLcode code = curl_easy_perform(easy);
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(easy);
    curl_slist_free_all(headers);
    if (code != CURLE_OK)
        return error_set(err, ERROR_UNREACHABLE, "its webhook does not answer: %s", curl_easy_strerror(code));
    if (status / 100 != 2)
        return error_set(err, ERROR_FAILED, "its webhook answered with HTTP status %ld%s", status,
                         status / 100 == 4 && status != 429 ? "; check its URL, format and key" : "");
    return 0;
}

MUST_CHECK static int await_command(pid_t pid, const struct receiver *receiver, const atomic_bool *cancelled,
                                    struct error *err)
{
    int64_t deadline_ms = clock_steady_ms() + receiver->section.timeout;
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        if (clock_steady_ms() > deadline_ms || (cancelled && atomic_load(cancelled))) {
            kill(-pid, SIGKILL);
            spawn_reap(pid);
            return error_set(err, ERROR_FAILED, "its command did not end within its timeout");
        }
        clock_sleep_ms(LOOK_EVERY_MS);
    }
    return status == 0 ? 0 : error_set(err, ERROR_FAILED, "its command %s", spawn_ending_text(status).text);
}

/* The notice goes to standard input, so that no text from the cluster becomes an argument. */
MUST_CHECK static int run_command(const struct receiver *receiver, const char *body,
                                  const atomic_bool *cancelled, struct error *err)
{
    struct text_list arguments = {0};
    if (command_split(&arguments, receiver->section.command, err) < 0)
        return -1;
    text_list_take(&arguments, NULL);
    int input = memfd_create("notice", MFD_CLOEXEC), code = 0;
    pid_t pid = 0;
    if (input < 0 || fd_write_all(input, body, strlen(body)) < 0 || fd_write_all(input, "\n", 1) < 0 ||
        lseek(input, 0, SEEK_SET) < 0) {
        code = errno;
    } else {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
        code = spawn_child(&pid, arguments.items[0], arguments.items, &actions, true);
        posix_spawn_file_actions_destroy(&actions);
    }
    if (input >= 0)
        close(input);
    int rc = code || pid <= 0
                 ? error_set(err, ERROR_FAILED, "%s cannot be run: %s", arguments.items[0], strerror(code))
                 : await_command(pid, receiver, cancelled, err);
    text_list_free(&arguments);
    return rc;
}

MUST_CHECK static int call_webhook(const struct receiver *receiver, const char *body,
                                   const atomic_bool *cancelled, struct error *err)
{
    char *text = NULL;
    if (read_secret(&text, receiver->section.url, cancelled, err) < 0)
        return -1;
    CURLU *url = parse_url(text ? text : receiver->format->default_url, receiver->format->path, err);
    int rc = url ? post(receiver, url, body, cancelled, err) : -1;
    curl_url_cleanup(url);
    free(text);
    return rc;
}

int receiver_deliver(const struct receiver *receiver, json_t *body, const atomic_bool *cancelled,
                     struct error *err)
{
    char *key = NULL;
    if (read_secret(&key, receiver->section.key, cancelled, err) < 0)
        return -1;
    if (key)
        json_set_text(body, receiver->format->key_member, key);
    char *text = json_compact(body);
    int rc = receiver->section.command ? run_command(receiver, text, cancelled, err)
                                       : call_webhook(receiver, text, cancelled, err);
    free(text);
    free(key);
    return rc;
}

int receiver_test(const struct receiver *receiver, const struct settings *settings, struct error *err)
{
    char id[RANDOM_ID_SIZE];
    random_id(id);
    int64_t now_ms = clock_now_ms();
    struct notice notice = {.id = xasprintf("flintop-test-%s", id), .began_ms = now_ms};
    notice_describe(&notice, &(struct problem){.kind = PROBLEM_TEST, .severity = SEVERITY_CRITICAL}, settings,
                    now_ms);
    int rc = 0;
    for (int ended = 0; rc == 0 && ended <= 1; ended++) {
        /* Alertmanager waits before it passes an alert on, and would drop one that ended at once. */
        notice.ended_ms = ended ? now_ms + receiver->format->repeat_ms : 0;
        json_t *body = receiver->format->write(&notice, now_ms);
        rc = receiver_deliver(receiver, body, NULL, err);
        json_decref(body);
    }
    notice_clear(&notice);
    return rc;
}
