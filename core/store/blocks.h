/* Write blocks, which keep a job from beating or from writing rows. */
#ifndef FLINTOP_STORE_BLOCKS_H
#define FLINTOP_STORE_BLOCKS_H

#include "core/http/client.h"
#include "core/model/row.h"

/* Whether the whole cluster refuses writes; false if that cannot be read. */
bool blocks_on_cluster(struct http_client *http);
/* Whether the state log or the whole cluster does. A block that the user may not see cannot be counted. */
int blocks_on_log(bool *blocked, struct http_client *http, const char *log);
/* A number that changes when a block is put on the state log or lifted; -1 if it cannot be read. */
int64_t blocks_version(struct http_client *http, const char *log);

/* Sets `*which` to a phrase about a node whose disk is over the high watermark, for the caller to free.
 * Leaves it alone if there is none. OpenSearch lifts its own block below that mark. */
MUST_CHECK int blocks_find_full_disk(char **which, struct http_client *http, struct error *err);
MUST_CHECK int blocks_lift(struct http_client *http, const char *index, enum block block, struct error *err);

#endif
