/* A copy of the data indices' definitions, health, sizes and schedules. It makes no requests. */
#ifndef FLINTOP_POLL_INDEX_CACHE_H
#define FLINTOP_POLL_INDEX_CACHE_H

#include "core/base/map.h"
#include "core/poll/snapshot.h"

/* What came of asking by id for an index's entry, when no search showed one. */
enum entry_search {
    ENTRY_NOT_ASKED,
    ENTRY_ABSENT,
    ENTRY_ELSEWHERE, /* it is in a state log that is not being watched */
    ENTRY_REFUSED,
};

struct cached_index {
    char *name;
    char *catalog; /* of its table, in lower case; or NULL */
    struct text_list aliases;
    uint64_t digest;  /* of what the cluster said of it */
    unsigned listing; /* the last one that held it */
    struct data_index data;
    struct definition *definition;
    bool shares_checkpoint;

    struct schedule schedule;
    bool schedule_asked;
    enum entry_search entry_search;
    char *refusal; /* why its schedule or its entry could not be read */
    bool joined;   /* the join under way has found its entry */

    int64_t writes, measured_ms; /* indexing.index_total, and when it was read, by the steady clock */
    int64_t deleted_docs;
    struct trend trend; /* without its heartbeats, which the cached entry has */
};

/* Start from {0}. The values are struct cached_index, and `by_name` owns them. */
struct index_cache {
    struct map by_name, by_alias, by_entry_id;
    unsigned listing;
};

void index_cache_clear(struct index_cache *cache);

/* These take the body of a reply, and fail only if it is not JSON. `asked` holds the names that were asked
 * for, or is NULL for a list of all indices. Only the sizes of `all` indices add to their trends. */
MUST_CHECK int index_cache_take_list(struct index_cache *cache, const char *body,
                                     const struct text_list *asked, struct error *err);
MUST_CHECK int index_cache_take_sizes(struct index_cache *cache, const char *body, bool all,
                                      struct error *err);
/* Takes the member `indices` of the cluster's health. */
void index_cache_take_health(struct index_cache *cache, struct token indices);
void index_cache_forget_sizes(struct index_cache *cache);

#endif
