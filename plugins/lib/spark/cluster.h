/* What the delegating plugins read from the cluster. */
#ifndef FLINTOP_PLUGINS_CLUSTER_H
#define FLINTOP_PLUGINS_CLUSTER_H

#include <flintop/plugin.h>
#include <jansson.h>

#define CLUSTER_PATH_SIZE 1024

/* `prefix`, then `text` escaped for a URL's path, then `suffix`. */
void cluster_path(char out[CLUSTER_PATH_SIZE], const char *prefix, const char *text, const char *suffix);

/* What an index's _meta says of the Flint that wrote it. */
struct flint_origin {
    bool known;                    /* false if the _meta could not be read */
    bool on_emr;                   /* it has properties.env, without which the SQL plugin cannot read it */
    long major, minor;             /* both 0 if it names no version */
    char application[80], run[80]; /* on EMR Serverless, or "" */
};

/* -1 only when the host would not send the request. */
int cluster_read_origin(struct flint_origin *origin, struct flintop_job *job);

#endif
