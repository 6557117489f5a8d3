/* A copy of one state log's entries, kept current by asking only for what changed.
 *
 * Each search asks for the entries above the highest _seq_no seen, and for the count and the sum of _seq_no
 * over all of them. Deletes, and writes that became visible out of order, show as a difference in those
 * totals. The same totals over ever narrower ranges then find the place, and only that is read again. */
#ifndef FLINTOP_POLL_LOG_CACHE_H
#define FLINTOP_POLL_LOG_CACHE_H

#include "core/base/map.h"
#include "core/poll/cached_entry.h"

/* Of _seq_no; `to` is not included. */
struct range {
    int64_t from, to;
};

struct ranges {
    struct range *items;
    size_t count;
};

/* What the searches of any state log tell the rest of the poll. */
struct log_news {
    struct text_list changed; /* indices whose entry came, went, or changed by more than a heartbeat */
    int64_t cluster_now_ms;   /* the cluster's clock if it was asked for, or 0 */
};

struct log_cache {
    char *name;
    struct log_news *news;
    struct data_index index; /* the state log's own uuid, shards and blocks */
    struct map entries;      /* of struct cached_entry, by id */
    char *problem;           /* why it cannot be read, or NULL; it then has no entries */
    bool protected;          /* the problem is one of permission */
    bool looks_empty;        /* a search shows no document of any type */
    bool count_checked;      /* that was compared with its statistics */
    bool hides_documents;    /* and they disagreed */

    bool current;         /* no more searches are needed in this poll */
    int64_t cursor;       /* the highest _seq_no seen, or -1 */
    int64_t page_start;   /* the lowest _seq_no of the next page */
    struct ranges reads;  /* to read again */
    struct ranges probes; /* to get totals for */
    unsigned pass, rounds;
};

/* `news` must outlive it. */
struct log_cache *log_cache_new(const char *name, struct log_news *news);
void log_cache_free(struct log_cache *log);

/* Starts a poll; with `whole`, one that reads every entry. */
void log_cache_begin(struct log_cache *log, bool whole);
/* Adds its next search to the body of an _msearch. */
void log_cache_write_search(struct buffer *body, const struct log_cache *log, bool ask_clock);
/* Takes that search's answer, which is the scanner's next value. An error ends the poll; a failure of this
 * log alone becomes its `problem`. */
MUST_CHECK int log_cache_take_answer(struct log_cache *log, struct scanner *scanner, struct error *err);

/* For what is read by id. `log_cache_put` takes over the reference. */
struct cached_entry *log_cache_put(struct log_cache *log, struct entry *entry);
void log_cache_remove(struct log_cache *log, struct cached_entry *cached);
void log_cache_fail(struct log_cache *log, const char *problem, bool protected);

#endif
