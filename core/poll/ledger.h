/* A copy of one log's entries, kept current by asking only for what changed.
 *
 * Each search asks for the entries above the highest _seq_no seen, and for the count and the sum of _seq_no
 * over all of them. Deletes, and writes that became visible out of order, show as a difference in those
 * totals. The same totals over ever narrower ranges then find the place, and only that is read again. */
#ifndef FLINTOP_POLL_LEDGER_H
#define FLINTOP_POLL_LEDGER_H

#include "core/base/map.h"
#include "core/poll/slot.h"

/* Of _seq_no, without `to`. */
struct range {
    int64_t from, to;
};

struct ranges {
    struct range *items;
    size_t count;
};

struct ledger {
    char *name;
    struct data_index index; /* the log's own uuid, shards and blocks */
    struct map slots;        /* by id */
    char *problem;           /* why it cannot be read, or NULL; it then has no slots */
    bool protected;          /* the problem is one of permission */
    bool silent;             /* it shows no document of any type */
    bool vetted;             /* its silence was compared with its statistics */
    bool hides;              /* and they disagreed */

    bool settled;         /* no more searches are needed in this poll */
    int64_t cursor;       /* the highest _seq_no seen, or -1 */
    int64_t floor;        /* where the next page starts */
    struct ranges reads;  /* to read again */
    struct ranges probes; /* to get totals for */
    unsigned pass, rounds;
};

/* What a search's answer tells beyond its own ledger. */
struct ledger_news {
    struct text_list changed; /* indices whose entry came, went, or changed by more than a heartbeat */
    int64_t cluster_now_ms;   /* the cluster's clock if it was asked for, or 0 */
};

struct ledger *ledger_new(const char *name);
void ledger_free(struct ledger *ledger);

/* Starts a poll; with `whole`, one that reads every entry. */
void ledger_begin(struct ledger *ledger, bool whole);
/* Adds its next search to the body of an _msearch. */
void ledger_ask(struct buffer *body, const struct ledger *ledger, bool ask_clock);
/* Takes the answer, the scanner's next value. An error is the whole poll's; the log's own is its `problem`.
 */
int ledger_absorb(struct ledger *ledger, struct ledger_news *news, struct scanner *scanner,
                  struct error *err);

/* Both are also for what is read in real time. `ledger_put` takes over the reference. */
struct slot *ledger_put(struct ledger *ledger, struct ledger_news *news, struct entry *entry);
void ledger_remove(struct ledger *ledger, struct ledger_news *news, struct slot *slot);
void ledger_fail(struct ledger *ledger, const char *problem, bool protected);

/* OpenSearch's `error` object as "type: reason". The caller frees it. */
char *ledger_describe_failure(struct token error);

#endif
