#include "lib/spark/cluster.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/json.h"

void cluster_path(char out[CLUSTER_PATH_SIZE], const char *prefix, const char *text, const char *suffix)
{
    size_t length = (size_t)snprintf(out, CLUSTER_PATH_SIZE, "%s", prefix);

    for (; *text && length + sizeof "%00" <= CLUSTER_PATH_SIZE; text++)
        length += (size_t)snprintf(out + length, CLUSTER_PATH_SIZE - length,
                                   isalnum((unsigned char)*text) || *text == '_' ? "%c" : "%%%02X",
                                   (unsigned char)*text);
    if (length < CLUSTER_PATH_SIZE)
        snprintf(out + length, CLUSTER_PATH_SIZE - length, "%s", suffix);
}

static void read_meta(struct flint_origin *origin, const json_t *meta)
{
    const char *version = json_string_value(json_object_get(meta, "version"));
    char *end;

    origin->known = true;
    origin->on_emr = json_is_object(json_object_get(json_object_get(meta, "properties"), "env"));
    text_copy(origin->application, sizeof origin->application,
              text_or(json_text_at(meta, "properties.env.SERVERLESS_EMR_VIRTUAL_CLUSTER_ID"), ""));
    text_copy(origin->run, sizeof origin->run,
              text_or(json_text_at(meta, "properties.env.SERVERLESS_EMR_JOB_ID"), ""));
    origin->major = strtol(version ? version : "", &end, 10);
    origin->minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
}

int cluster_read_origin(struct flint_origin *origin, struct flintop_job *job)
{
    struct flintop_response response = {0};
    char path[CLUSTER_PATH_SIZE];
    json_t *meta = NULL;

    *origin = (struct flint_origin){0};
    cluster_path(path, "/", job->index->name, "/_mapping");
    if (job->host->request(job, "GET", path, NULL, &response) < 0)
        return -1;

    json_t *body = response.status == 200 ? json_loadb(response.body, response.length, 0, NULL) : NULL;
    if (json_unpack(body, "{s:{s:{s:o}}}", job->index->name, "mappings", "_meta", &meta) == 0)
        read_meta(origin, meta);
    json_decref(body);
    return 0;
}
