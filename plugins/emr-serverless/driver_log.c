#include "emr-serverless/driver_log.h"

#include <stdlib.h>
#include <zlib.h>

#include "lib/spark/secrets.h"

#define DEFAULT_GROUP "/aws/emr-serverless"
#define KEPT_BYTES ((size_t)2 << 20)
#define CHUNK_BYTES 65536
#define GZIP_WINDOW (MAX_WBITS + 16)
#define MOST_PAGES 10

static const char *const outputs[] = {"stderr", "stdout"};

MUST_CHECK static int take_reply(json_t **out, int sent, const struct emr_reply *reply, struct error *err)
{
    *out = reply->body;
    if (sent < 0)
        return error_set(err, ERROR_REFUSED, "the request was not sent");
    return reply->body ? 0 : error_copy(err, &reply->error);
}

/* Takes `body`. */
MUST_CHECK static int call_cloudwatch(json_t **out, struct flintop_job *job, const char *name, json_t *body,
                                      struct error *err)
{
    char *target = xasprintf("X-Amz-Target: Logs_20140328.%s", name), *action = xasprintf("logs:%s", name);
    const char *const headers[] = {"Content-Type: application/x-amz-json-1.1", target, NULL};
    struct emr_reply reply;
    int sent = emr_send(&reply, job,
                        (struct flintop_service_request){.service = "logs",
                                                         .method = "POST",
                                                         .path = "/",
                                                         .headers = headers,
                                                         .action = action,
                                                         .only_reads = true},
                        body);

    json_decref(body);
    free(action);
    free(target);
    return take_reply(out, sent, &reply, err);
}

/* With retries there is a stream for each attempt. */
static void choose_stream(const json_t **best, json_t *streams, const char *output)
{
    char *suffix = xasprintf("/SPARK_DRIVER/%s", output);

    for (size_t i = 0; i < json_array_size(streams); i++) {
        const json_t *stream = json_array_get(streams, i);
        if (text_has_suffix(json_text_at(stream, "logStreamName"), suffix) &&
            json_int_at(stream, "creationTime", 0) >= json_int_at(*best, "creationTime", 0))
            *best = stream;
    }
    free(suffix);
}

MUST_CHECK static int find_stream(char **out, struct flintop_job *job, const char *group, const char *prefix,
                                  struct error *err)
{
    json_t *streams = json_array(), *page = NULL;
    const json_t *best = NULL;
    int result = 0;

    for (int i = 0; i < MOST_PAGES && result == 0 && (i == 0 || json_text_at(page, "nextToken")); i++) {
        json_t *request = json_pack("{s:s, s:s, s:s*}", "logGroupName", group, "logStreamNamePrefix", prefix,
                                    "nextToken", json_text_at(page, "nextToken"));
        json_decref(page);
        result = call_cloudwatch(&page, job, "DescribeLogStreams", request, err);
        json_array_extend(streams, json_at(page, "logStreams"));
    }
    for (size_t i = 0; i < COUNT_OF(outputs) && !best; i++)
        choose_stream(&best, streams, outputs[i]);
    *out = xstrdup(json_text_at(best, "logStreamName"));
    json_decref(page);
    json_decref(streams);
    if (result == 0 && !*out)
        return error_set(err, ERROR_NOT_FOUND, "the log group %s has no driver's stream under %s yet", group,
                         prefix);
    return result;
}

MUST_CHECK static int read_cloudwatch(struct buffer *out, struct flintop_job *job, const json_t *config,
                                      const char *run_path, struct error *err)
{
    const char *group = text_or(json_text_at(config, "logGroupName"), DEFAULT_GROUP);
    char *prefix = xasprintf("%s/%s/", text_or(json_text_at(config, "logStreamNamePrefix"), ""), run_path);
    char *stream = NULL;
    json_t *page = NULL;
    int result = find_stream(&stream, job, group, prefix, err);

    /* The newest page may be empty although older ones are not. */
    for (int i = 0; i < MOST_PAGES && result == 0 && !out->length; i++) {
        json_t *request = json_pack("{s:s, s:s, s:b, s:s*}", "logGroupName", group, "logStreamName", stream,
                                    "startFromHead", 0, "nextToken", json_text_at(page, "nextBackwardToken"));
        json_decref(page);
        result = call_cloudwatch(&page, job, "GetLogEvents", request, err);

        const json_t *events = json_at(page, "events");
        for (size_t j = 0; j < json_array_size(events); j++) {
            const char *message = text_or(json_text_at(json_array_get(events, j), "message"), "");
            buffer_printf(out, "%s%s", message, text_has_suffix(message, "\n") ? "" : "\n");
        }
        if (!json_text_at(page, "nextBackwardToken"))
            break;
    }
    json_decref(page);
    free(stream);
    free(prefix);
    return result;
}

static void keep_tail(struct buffer *text)
{
    if (text->length < 2 * KEPT_BYTES)
        return;
    memmove(text->data, text->data + text->length - KEPT_BYTES, KEPT_BYTES);
    buffer_set_length(text, KEPT_BYTES);
}

/* EMR uploads the file while it grows, so one that is cut short is read as far as it goes. */
MUST_CHECK static int unzip_tail(struct buffer *out, struct flintop_job *job,
                                 const struct flintop_service_response *object, const char *uri,
                                 struct error *err)
{
    z_stream zip = {.next_in = (Bytef *)object->body, .avail_in = (uInt)object->length};
    int code = inflateInit2(&zip, GZIP_WINDOW);

    while (code == Z_OK && !job->host->stopping(job)) {
        zip.next_out = (Bytef *)buffer_reserve(out, CHUNK_BYTES);
        zip.avail_out = CHUNK_BYTES;
        code = inflate(&zip, Z_NO_FLUSH);
        buffer_set_length(out, out->length + CHUNK_BYTES - zip.avail_out);
        keep_tail(out);
        if (code == Z_STREAM_END && zip.avail_in)
            code = inflateReset(&zip);
    }
    inflateEnd(&zip);
    if (code == Z_OK)
        return error_set(err, ERROR_FAILED, "%s is too large to unzip in time", uri);
    return code == Z_STREAM_END || code == Z_BUF_ERROR || out->length
               ? 0
               : error_set(err, ERROR_MALFORMED, "%s is not a gzip file", uri);
}

MUST_CHECK static int read_s3_file(struct buffer *out, struct flintop_job *job, const char *folder,
                                   const char *attempt, const char *output, struct error *err)
{
    const struct flintop_service_response *object = NULL;
    char *uri = xasprintf("%s/%sSPARK_DRIVER/%s.gz", folder, attempt, output);
    int result = -1;

    if (job->host->read_object(job, uri, &object) < 0)
        error_set(err, ERROR_REFUSED, "%s was not read", uri);
    else if (object->status == 404)
        error_set(err, ERROR_NOT_FOUND, "there is no driver's log under %s yet", folder);
    else if (object->failure)
        error_set(err, object->status == 403 ? ERROR_FORBIDDEN : ERROR_UNREACHABLE, "%s", object->failure);
    else
        result = unzip_tail(out, job, object, uri, err);
    free(uri);
    return result;
}

MUST_CHECK static int read_s3(struct buffer *out, struct flintop_job *job, const char *log_uri,
                              const char *run_path, int64_t attempt, struct error *err)
{
    char *folder = xasprintf("%s%s%s", log_uri, text_has_suffix(log_uri, "/") ? "" : "/", run_path);
    char *numbered = xasprintf("attempts/%lld/", (long long)attempt);
    int result = error_set(err, ERROR_NOT_FOUND, "there is none");

    /* Without s3:ListBucket, a missing object is a denial. */
    for (size_t i = 0; i < 2 * COUNT_OF(outputs) && result < 0 &&
                       (err->kind == ERROR_NOT_FOUND || err->kind == ERROR_FORBIDDEN);
         i++)
        if (attempt > 0 || i % 2)
            result = read_s3_file(out, job, folder, i % 2 ? "" : numbered, outputs[i / 2], err);
    free(numbered);
    free(folder);
    return result;
}

/* What a run does not say, its application does. */
MUST_CHECK static int read_monitoring(json_t **out, struct flintop_job *job, const json_t *run,
                                      struct error *err)
{
    json_t *own = json_at(run, "configurationOverrides.monitoringConfiguration"), *application = NULL;
    struct emr_reply reply;

    *out = json_object();
    if (!json_true_at(own, "cloudWatchLoggingConfiguration.enabled") &&
        !json_text_at(own, "s3MonitoringConfiguration.logUri")) {
        int sent = emr_call(&reply, job,
                            &(struct emr_request){.call = EMR_GET_APPLICATION,
                                                  .application = json_text_at(run, "applicationId")});
        if (take_reply(&application, sent, &reply, err) < 0)
            return -1;
        json_object_update(*out, json_at(application, "application.monitoringConfiguration"));
        json_decref(application);
    }
    json_object_update(*out, own);
    return 0;
}

MUST_CHECK static int read_from(struct buffer *out, struct flintop_job *job, const json_t *run,
                                const json_t *monitoring, struct error *err)
{
    const json_t *cloudwatch = json_at(monitoring, "cloudWatchLoggingConfiguration");
    const char *log_uri = json_text_at(monitoring, "s3MonitoringConfiguration.logUri");
    char *run_path = xasprintf("applications/%s/jobs/%s", json_text_at(run, "applicationId"),
                               text_or(json_text_at(run, "jobRunId"), ""));
    int result =
        error_set(err, ERROR_NOT_FOUND,
                  "neither the run nor its application sends logs to S3 or CloudWatch; `flintop describe` "
                  "has a link to its dashboard");

    /* CloudWatch first, since it is the more current. */
    if (json_true_at(cloudwatch, "enabled"))
        result = read_cloudwatch(out, job, cloudwatch, run_path, err);
    if (result < 0 && log_uri)
        result = read_s3(out, job, log_uri, run_path, json_int_at(run, "attempt", 0), err);
    free(run_path);
    return result;
}

int driver_log_read(struct buffer *out, struct flintop_job *job, const json_t *run, struct error *err)
{
    json_t *monitoring = NULL;
    int result =
        read_monitoring(&monitoring, job, run, err) < 0 ? -1 : read_from(out, job, run, monitoring, err);

    for (size_t i = 0; i < out->length; i++)
        if (out->data[i] == '\0')
            out->data[i] = '?';
    if (out->length)
        secrets_hide(out->data, run);
    json_decref(monitoring);
    return result;
}
