/* The requests that keep the cache of data indices current. */
#ifndef FLINTOP_POLL_INDEX_READER_H
#define FLINTOP_POLL_INDEX_READER_H

#include "core/poll/index_cache.h"
#include "core/poll/request.h"

#define INDEX_HEALTH_PATH \
    "/_cluster/health?level=indices&filter_path=cluster_name,status,indices." INDEX_PREFIX "*.status"

/* Start with `client` and `prefix`. */
struct index_reader {
    struct poll_client client;
    const char *prefix;          /* of the indices that are read */
    struct text_list unlistable; /* their metadata is blocked, which fails any request that matches them */
    struct index_cache cache;
    char *cluster_name; /* or NULL */
    enum health cluster_health;
    char *list_problem, *sizes_problem, *health_problem; /* why each cannot be read, or NULL */
};

void index_reader_clear(struct index_reader *indices);

/* The caller sends these beside other requests, hands each reply to its `take`, and frees the paths. */
char *index_reader_list_path(const struct index_reader *indices);
char *index_reader_sizes_path(const struct index_reader *indices);
MUST_CHECK int index_reader_take_list(struct index_reader *indices, const struct http_reply *reply,
                                      struct error *err);
void index_reader_take_sizes(struct index_reader *indices, const struct http_reply *reply);
void index_reader_take_health(struct index_reader *indices, const struct http_reply *reply);

/* Reads these indices again, and empties the list. */
MUST_CHECK int index_reader_reread(struct index_reader *indices, struct text_list *names, struct error *err);
/* Reads the cluster state, which lists an index whether this user may see it or not. Gives an object with a
 * key for every index and alias that has the prefix; or NULL, if that cannot be had. */
json_t *index_reader_all_names(const struct index_reader *indices);

#endif
