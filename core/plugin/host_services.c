/* The host functions that reach services other than the cluster. */
#include "core/plugin/host.h"

#include <stdlib.h>
#include <strings.h>

#include "core/base/clock.h"
#include "core/storage/storage.h"

#define OBJECT_LIMIT ((size_t)256 << 20)

static struct aws_options options_of(const struct host *host)
{
    struct aws_options options = settings_aws(host->settings);
    options.read_only = options.read_only || !host->may_change;
    return options;
}

static int64_t time_left_ms(const struct host *host)
{
    int left_ms = host->deadline_ms ? clock_ms_until(host->deadline_ms) : 0;
    return host->deadline_ms && !left_ms ? 1 : left_ms;
}

static int respond(struct host *host, const struct flintop_service_response **response)
{
    const struct aws_reply *reply = &host->service.reply;
    host->shared->inside_host = false;
    if (reply->error.kind == ERROR_READ_ONLY || reply->error.kind == ERROR_USAGE)
        return host_blame(host, FLINTOP_RETRY_FUTILE, &reply->error);
    host->service.response = (struct flintop_service_response){
        .size = sizeof host->service.response,
        .status = reply->status,
        .body = buffer_text(&reply->body),
        .length = reply->body.length,
        .code = reply->code,
        .failure = reply->error.kind == ERROR_NONE ? NULL : reply->error.message,
        .passing = reply->error.kind == ERROR_UNREACHABLE,
        .maybe_applied = reply->maybe_applied,
    };
    *response = &host->service.response;
    return 0;
}

static struct host *begin(struct flintop_job *job)
{
    struct host *host = host_of(job);
    aws_reply_free(&host->service.reply);
    host->service.reply = (struct aws_reply){0};
    host->shared->inside_host = true;
    return host;
}

static int call_service(struct flintop_job *job, const struct flintop_service_request *request,
                        const struct flintop_service_response **response)
{
    if (!request->method || (!request->service && !request->url))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "a request needs a method, and a service or a URL");
    struct host *host = begin(job);
    struct aws_options options = options_of(host);
    bool reads = request->only_reads || strcasecmp(request->method, "GET") == 0 ||
                 strcasecmp(request->method, "HEAD") == 0;
    if (!host->service.client)
        host->service.client = aws_client_new(&options);
    IGNORE_FAILURE(aws_send(&host->service.reply, host->service.client,
                            &(struct aws_request){.service = request->service,
                                                  .url = request->url,
                                                  .region = request->region,
                                                  .method = request->method,
                                                  .path = request->path,
                                                  .headers = request->headers,
                                                  .body = request->body,
                                                  .length = request->length,
                                                  .action = request->action,
                                                  .changes = !reads,
                                                  .repeatable = request->repeatable,
                                                  .timeout_ms = time_left_ms(host)})); /* the reply has it */
    return respond(host, response);
}

static int read_object(struct flintop_job *job, const char *uri,
                       const struct flintop_service_response **response)
{
    struct host *host = begin(job);
    struct aws_reply *reply = &host->service.reply;
    struct aws_options options = options_of(host);
    options.timeout_ms = time_left_ms(host);
    struct storage *storage = storage_new(&options);
    struct error err;
    if (storage_local_path(uri))
        error_set(&reply->error, ERROR_USAGE, "%s is not an object in S3", uri);
    else if (storage_load(&reply->body, NULL, storage, uri, (struct storage_range){0}, OBJECT_LIMIT, &err) <
             0)
        reply->error = err;
    reply->status = reply->error.kind == ERROR_NONE        ? 200
                    : reply->error.kind == ERROR_NOT_FOUND ? 404
                    : reply->error.kind == ERROR_FORBIDDEN ? 403
                                                           : 0;
    storage_free(storage);
    return respond(host, response);
}

void host_services_fill_table(struct flintop_host *table)
{
    table->call_service = call_service;
    table->read_object = read_object;
}
