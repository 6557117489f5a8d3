/* Finds a cluster's state logs, and sends the searches that keep their caches current. */
#ifndef FLINTOP_POLL_LOG_READER_H
#define FLINTOP_POLL_LOG_READER_H

#include "core/poll/log_cache.h"
#include "core/poll/request.h"

#define LOG_SEARCH_PATH "/_msearch"

struct log_reader {
    struct poll_client client;
    /* With cluster.datasource set: the only state log that is watched, and how its indices' names start. */
    char *own_log, *own_prefix;
    struct text_list names; /* of all state logs, watched or not */
    char *problem;          /* why they cannot be listed, or NULL */
    struct map caches;      /* of struct log_cache, by name */
    struct log_news news;
};

void log_reader_init(struct log_reader *logs, struct poll_client client);
void log_reader_clear(struct log_reader *logs);

MUST_CHECK int log_reader_list(struct log_reader *logs, struct error *err);
/* Lends a state log's cache, and adds one if there is none. */
struct log_cache *log_reader_watch(struct log_reader *logs, const char *name);
/* The state log that should hold an index's entry, or NULL. `catalog` may be NULL. The caller frees the
 * result. */
char *log_reader_home_of(const struct log_reader *logs, const char *index, const char *catalog);

/* Starts a poll. Only a slow cycle tries again what was refused. */
void log_reader_begin(struct log_reader *logs, bool slow_cycle);
/* Adds the searches that are still needed to the body of an _msearch. False if there are none. */
bool log_reader_write_searches(struct buffer *body, const struct log_reader *logs, bool ask_clock);
MUST_CHECK int log_reader_take_reply(struct log_reader *logs, const struct http_reply *reply,
                                     struct error *err);
/* Searches until every cache is current, and finds the state logs that hide their documents. */
MUST_CHECK int log_reader_finish(struct log_reader *logs, struct error *err);

#endif
