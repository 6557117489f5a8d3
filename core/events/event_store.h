/* A folder for each cluster holds its events, a JSON object to a line, in two files of up to half the limit
 * each. The file `watched` says when a watcher of the whole cluster last looked, and its lock guards the
 * folder. `watched.NAME` says the same of one data source. */
#ifndef FLINTOP_EVENTS_EVENT_STORE_H
#define FLINTOP_EVENTS_EVENT_STORE_H

#include "core/base/scan.h"
#include "core/config/settings.h"

#define EVENTS_FORMAT 1

struct event_store {
    char *folder;
    char *paths[2]; /* the older, then the current */
    size_t file_limit;
    int watched_fd;
};

struct watched {
    int64_t at_ms, good_until_ms; /* 0 if nobody ever has */
};

/* Close it whether this fails or not. If the lock is not free within a second, it goes on without: lines are
 * appended whole, so at worst an event is recorded twice. */
MUST_CHECK int event_store_open(struct event_store *store, const struct settings *settings, bool writing,
                                struct error *err);
void event_store_close(struct event_store *store);
/* Takes over `line`. */
MUST_CHECK int event_store_append(const struct event_store *store, json_t *line, struct error *err);
/* Calls `visit` for each line written since `since_ms`. Lines that are damaged or of a newer format are
 * skipped. */
MUST_CHECK int event_store_walk(const struct event_store *store, int64_t since_ms,
                                void (*visit)(struct token line, void *context), void *context,
                                struct error *err);

/* A scope is a data source in a form that suits a file name, or NULL for the whole cluster. The caller frees
 * it. */
char *event_store_scope(const struct settings *settings);
/* Adds the scopes that have had a watcher of their own. */
void event_store_list_scopes(struct text_list *scopes, const struct event_store *store);
/* A watcher of the whole cluster counts for every scope. */
struct watched event_store_watched(const struct event_store *store, const char *scope);
MUST_CHECK int event_store_set_watched(const struct event_store *store, const char *scope,
                                       struct watched watched, struct error *err);

#endif
