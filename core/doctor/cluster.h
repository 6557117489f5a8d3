/* Checks of the cluster as a whole: reaching it, logging in, permissions and its clock. */
#ifndef FLINTOP_DOCTOR_CLUSTER_H
#define FLINTOP_DOCTOR_CLUSTER_H

#include "core/doctor/diagnosis.h"
#include "core/http/client.h"

/* Start with the first two. The checks fill the rest. */
struct cluster_check {
    struct diagnosis *diagnosis;
    const struct settings *settings;
    struct http_client *http; /* read-only; the caller frees it */
    char version[32];
    struct ability write; /* as far as the user's rights go */
    bool secured;         /* the security plugin is there, or may be */
    bool lacks_basic_read;
};

/* False if it cannot be reached. */
bool check_cluster(struct cluster_check *cluster);

#endif
