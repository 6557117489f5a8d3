/* Whose run it is. An entry may name any run: one that was restored from a snapshot names another cluster's.
 */
#ifndef FLINTOP_EMR_SERVERLESS_OWNER_H
#define FLINTOP_EMR_SERVERLESS_OWNER_H

#include "emr-serverless/api.h"

/* Stands for the cluster in a run's name and tags, if its own name cannot be read. */
#define UNNAMED_CLUSTER "flintop"

enum owner {
    OWNER_THIS,          /* nothing says otherwise */
    OWNER_OTHER_ADDRESS, /* it reaches its cluster by another address, as it would if ours is a tunnel */
    /* Such a run is never cancelled. */
    OWNER_OTHER_INDEX,
    OWNER_OTHER_CLUSTER, /* both the address and the cluster's name differ */
};

struct ownership {
    enum owner owner;
    char why[600]; /* "it belongs to the index X"; "" for OWNER_THIS */
};

/* `index` may be NULL, and then any will do. */
struct ownership owner_of_run(struct flintop_job *job, const json_t *run, const char *index);
/* Whether the run's tags or name say which index it works on. */
bool owner_is_named(const json_t *run);
/* Whether both name the address of their cluster, and not the same one. */
bool owner_addresses_differ(const json_t *run, const json_t *other);
/* OpenSearch's cluster.name, or UNNAMED_CLUSTER. */
const char *owner_cluster_name(struct flintop_job *job);

#endif
