/* Write blocks that keep a job from beating. */
#ifndef FLINTOP_STORE_BLOCKS_H
#define FLINTOP_STORE_BLOCKS_H

#include "core/http/client.h"

/* Whether the whole cluster refuses writes; false if that cannot be read. */
bool blocks_on_cluster(struct http_client *http);
/* Whether the state log or the whole cluster does. A block that the user may not see cannot be counted. */
int blocks_on_log(bool *blocked, struct http_client *http, const char *log);
/* A number that changes when a block is put on the state log or lifted; -1 if it cannot be read. */
int64_t blocks_version(struct http_client *http, const char *log);

#endif
