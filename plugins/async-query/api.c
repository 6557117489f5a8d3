#include "async-query/api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/base/text.h"

const char *api_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

static const char *remedy(int status, const char *text)
{
    if (status == 401)
        return " (the user needs a role from the data source's allowedRoles)";
    if (strstr(text, "no handler found"))
        return " (the cluster lacks the SQL plugin)";
    return "";
}

static void describe_failure(struct api_reply *reply)
{
    const json_t *error = json_object_get(reply->body, "error");
    /* The SQL plugin's, OpenSearch's, a missing handler's, and Amazon's. */
    const char *texts[] = {api_text(error, "details"), api_text(error, "reason"),
                           api_text(reply->body, "error"), api_text(reply->body, "message"),
                           api_text(reply->body, "Message")};
    const char *text = "";

    for (size_t i = 0; !*text && i < COUNT_OF(texts); i++)
        text = texts[i];
    if (reply->status == 0)
        snprintf(reply->failure, sizeof reply->failure, "no answer");
    else
        snprintf(reply->failure, sizeof reply->failure, "HTTP %d%s%.800s%s", reply->status, *text ? ": " : "",
                 text, remedy(reply->status, text));
}

int api_call(struct api_reply *reply, struct flintop_job *job, const char *method, const char *path,
             const json_t *body)
{
    struct flintop_response response = {0};
    char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    int result = job->host->request(job, method, path, text, &response);

    free(text);
    *reply = (struct api_reply){.status = response.status};
    if (result < 0)
        return -1;
    if (response.body)
        reply->body = json_loadb(response.body, response.length, 0, NULL);
    if (reply->status / 100 != 2)
        describe_failure(reply);
    return 0;
}

void api_query_error(char out[API_TEXT_SIZE], const char *error)
{
    json_t *inner = json_loads(error, 0, NULL);
    const char *message =
        *api_text(inner, "message") ? api_text(inner, "message") : api_text(inner, "Message");
    const char *type = api_text(inner, "exception.type");

    if (*message)
        snprintf(out, API_TEXT_SIZE, "%s%s%s", type, *type ? ": " : "", message);
    else
        snprintf(out, API_TEXT_SIZE, "%s", *error ? error : "no cause was given; the EMR job's log has it");
    json_decref(inner);
}

static bool runs_flint(const json_t *source)
{
    const char *connector = api_text(source, "connector");

    return strcasecmp(connector, "S3GLUE") == 0 || strcasecmp(connector, "SECURITY_LAKE") == 0;
}

static bool is_disabled(const json_t *source)
{
    return strcasecmp(api_text(source, "status"), "DISABLED") == 0;
}

/* A state log's name has lost the capitals of its data source. With no name, any that works will do. */
static const json_t *pick_datasource(const json_t *sources, const char *name)
{
    const json_t *source, *found = NULL;
    size_t i;

    json_array_foreach(sources, i, source)
    {
        if (*name ? strcmp(api_text(source, "name"), name) == 0 : runs_flint(source) && !is_disabled(source))
            return source;
        if (strcasecmp(api_text(source, "name"), name) == 0)
            found = source;
    }
    return found;
}

static int check_datasource(char name[API_TEXT_SIZE], struct flintop_job *job, const json_t *sources)
{
    const json_t *source = pick_datasource(sources, name);

    if (!source)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "the SQL plugin has no data source %s",
                               *name ? name : "that is active and runs Flint");
    if (is_disabled(source))
        return job->host->fail(job, FLINTOP_RETRY_HELPS, "the data source %s is disabled; enable it first",
                               api_text(source, "name"));
    if (!runs_flint(source))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "the data source %s is of type %s, which has no Flint", name,
                               api_text(source, "connector"));
    snprintf(name, API_TEXT_SIZE, "%s", api_text(source, "name"));
    return 0;
}

int api_find_datasource(char name[API_TEXT_SIZE], struct flintop_job *job)
{
    const char *given = job->index
                            ? job->index->datasource
                            : text_or(job->datasource, job->host->lookup(&job->settings, "datasource"));
    struct api_reply reply;
    int result = 0;

    snprintf(name, API_TEXT_SIZE, "%s", given ? given : "");
    if (job->index && !*name)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "the index belongs to no data source of the SQL plugin");
    if (api_call(&reply, job, "GET", "/_plugins/_query/_datasources", NULL) < 0)
        return -1;
    if (reply.status == 200 && json_is_array(reply.body))
        result = check_datasource(name, job, reply.body);
    else if (reply.status == 403 && *name)
        job->host->log(job, "cannot tell whether the data source is enabled: %s", reply.failure);
    else
        result = job->host->fail(job, FLINTOP_RETRY_UNKNOWN, "cannot list the data sources: %s",
                                 reply.failure[0] ? reply.failure : "the reply is not a list");
    json_decref(reply.body);
    return result;
}
