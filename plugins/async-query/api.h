/* Requests to the SQL plugin, and the many shapes of its errors. */
#ifndef FLINTOP_ASYNC_QUERY_API_H
#define FLINTOP_ASYNC_QUERY_API_H

#include <flintop/plugin.h>
#include <jansson.h>

#include "lib/spark/cluster.h"

#define API_TEXT_SIZE 1024

struct api_reply {
    int status;                  /* 0 when none came */
    json_t *body;                /* NULL unless it is JSON; the caller releases it */
    char failure[API_TEXT_SIZE]; /* unless the status is 2xx */
};

/* -1 only when the host would not send it. `body` may be NULL. */
int api_call(struct api_reply *reply, struct flintop_job *job, const char *method, const char *path,
             const json_t *body);
/* Lends a member's text; "" if there is none. */
const char *api_text(const json_t *object, const char *key);
/* The useful part of a query's `error`, which may be JSON inside a string. */
void api_query_error(char out[API_TEXT_SIZE], const char *error);

/* The name, in its own case, of the job's data source. Fails if that cannot take queries. */
int api_find_datasource(char name[API_TEXT_SIZE], struct flintop_job *job);

#endif
