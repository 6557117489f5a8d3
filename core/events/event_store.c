#include "core/events/event_store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/files.h"
#include "core/model/unicode.h"

#define WATCHED "watched"
#define WATCHED_SIZE 96
/* The holder of the lock may be a dashboard that was suspended. */
#define LOCK_PATIENCE_MS SECOND_MS

void event_store_close(struct event_store *store)
{
    if (store->watched_fd >= 0)
        close(store->watched_fd);
    free(store->folder);
    free(store->paths[0]);
    free(store->paths[1]);
}

int event_store_open(struct event_store *store, const struct settings *settings, bool writing,
                     struct error *err)
{
    char *folder = settings_cluster_dir(settings, "events"), *watched = xasprintf("%s/" WATCHED, folder);
    *store = (struct event_store){
        .folder = folder,
        .paths = {xasprintf("%s/older.ndjson", folder), xasprintf("%s/current.ndjson", folder)},
        .file_limit = (size_t)settings->events.max_size / 2,
        .watched_fd = -1,
    };
    int rc = writing ? folder_make(folder, err) : 0;
    if (rc == 0)
        store->watched_fd = open(watched, (writing ? O_RDWR | O_CREAT : O_RDONLY) | O_CLOEXEC, 0600);
    if (rc == 0 && store->watched_fd < 0 && (writing || errno != ENOENT))
        rc = error_errno(err, "cannot open %s", watched);
    int64_t until_ms = clock_steady_ms() + LOCK_PATIENCE_MS;
    while (store->watched_fd >= 0 && flock(store->watched_fd, (writing ? LOCK_EX : LOCK_SH) | LOCK_NB) < 0 &&
           errno == EWOULDBLOCK && clock_steady_ms() < until_ms)
        clock_sleep_ms(2);
    free(watched);
    return rc;
}

int event_store_append(const struct event_store *store, json_t *line, struct error *err)
{
    char *text = json_compact(line);
    struct stat current;
    int rc = 0;
    if (stat(store->paths[1], &current) == 0 &&
        (size_t)current.st_size + strlen(text) + 2 > store->file_limit &&
        rename(store->paths[1], store->paths[0]) < 0)
        rc = error_errno(err, "cannot rename %s", store->paths[1]);
    if (rc == 0)
        rc = file_append_line(store->paths[1], text, false, err);
    free(text);
    json_decref(line);
    return rc;
}

int event_store_walk(const struct event_store *store, int64_t since_ms,
                     void (*visit)(struct token line, void *context), void *context, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(store->paths); i++) {
        struct stat file;
        if (stat(store->paths[i], &file) == 0 && (file.st_mtime + 2) * SECOND_MS < since_ms)
            continue;
        struct buffer bytes = {0};
        if (file_read(&bytes, store->paths[i], SIZE_MAX, err) < 0 && err->kind != ERROR_NOT_FOUND)
            return -1;
        for (char *at = bytes.data, *end = at; at && end; at = end ? end + 1 : NULL) {
            end = memchr(at, '\n', bytes.length - (size_t)(at - bytes.data));
            if (end)
                *end = '\0';
            struct token line = {.at = at, .type = TOKEN_OBJECT};
            struct scanner scanner = scan_start(at);
            if (token_int(token_at(line, "at"), -1) >= since_ms &&
                token_int(token_at(line, "format"), 0) == EVENTS_FORMAT && scan_value(&scanner).length)
                visit(line, context);
        }
        buffer_free(&bytes);
    }
    return 0;
}

char *event_store_scope(const struct settings *settings)
{
    const char *datasource = settings->cluster.datasource;
    if (text_is_empty(datasource))
        return NULL;
    char *lower = unicode_lower(datasource), *scope = url_escape(lower);
    free(lower);
    return scope;
}

void event_store_list_scopes(struct text_list *scopes, const struct event_store *store)
{
    struct text_list names = {0};
    IGNORE_FAILURE(folder_list(&names, store->folder, NULL)); /* then the time shows as a gap */
    for (size_t i = 0; i < names.count; i++)
        if (text_has_prefix(names.items[i], WATCHED "."))
            text_list_add(scopes, names.items[i] + strlen(WATCHED "."));
    text_list_free(&names);
}

static int open_scope(const struct event_store *store, const char *scope, int flags)
{
    char *path = xasprintf("%s/" WATCHED ".%s", store->folder, scope);
    int fd = open(path, flags | O_CLOEXEC, 0600);
    free(path);
    return fd;
}

static struct watched read_watched(int fd)
{
    char text[WATCHED_SIZE + 1] = "";
    struct token line = {.at = text, .type = TOKEN_OBJECT};
    if (fd < 0 || pread(fd, text, WATCHED_SIZE, 0) <= 0 ||
        token_int(token_at(line, "format"), 0) != EVENTS_FORMAT)
        return (struct watched){0};
    return (struct watched){token_int(token_at(line, "at"), 0), token_int(token_at(line, "good_until"), 0)};
}

struct watched event_store_watched(const struct event_store *store, const char *scope)
{
    int fd = scope ? open_scope(store, scope, O_RDONLY) : -1;
    struct watched whole = read_watched(store->watched_fd), own = read_watched(fd);
    if (fd >= 0)
        close(fd);
    return own.good_until_ms > whole.good_until_ms ? own : whole;
}

int event_store_set_watched(const struct event_store *store, const char *scope, struct watched watched,
                            struct error *err)
{
    /* Always the same length, so that one write replaces it. */
    char text[WATCHED_SIZE];
    int length = snprintf(text, sizeof text, "{\"format\":%d,\"at\":%19lld,\"good_until\":%19lld}\n",
                          EVENTS_FORMAT, (long long)watched.at_ms, (long long)watched.good_until_ms);
    int fd = scope ? open_scope(store, scope, O_WRONLY | O_CREAT) : store->watched_fd;
    int rc = fd >= 0 && pwrite(fd, text, (size_t)length, 0) == length
                 ? 0
                 : error_errno(err, "cannot record that the cluster is being watched");
    if (scope && fd >= 0)
        close(fd);
    return rc;
}
