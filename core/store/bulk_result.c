#include "core/store/bulk_result.h"

#include <stdlib.h>
#include <string.h>

#include "core/http/reply.h"

static bool skip(const char **at, const char *expected)
{
    bool found = text_has_prefix(*at, expected);
    if (found)
        *at += strlen(expected);
    return found;
}

bool bulk_results_are_plain(const char *reply, size_t items)
{
    const char *at = reply;
    if (!skip(&at, "{\"errors\":false,\"items\":["))
        return false;
    for (size_t i = 0; i < items; i++) {
        if ((i && !skip(&at, ",")) ||
            (!skip(&at, "{\"index\":{\"_id\":\"") && !skip(&at, "{\"delete\":{\"_id\":\"")))
            return false;
        at += strcspn(at, "\"\\");
        if (!skip(&at, "\",\"status\":201}}") && !skip(&at, "\",\"status\":200}}"))
            return false;
    }
    return strcmp(at, "]}") == 0;
}

static json_t *result_at(const struct bulk_results *results, size_t position)
{
    return json_object_iter_value(json_object_iter(json_array_get(results->items, position)));
}

int bulk_results_open(struct bulk_results *results, const struct http_reply *reply, size_t items,
                      struct error *err)
{
    *results = (struct bulk_results){.failures = json_object()};
    if (http_reply_json(&results->reply, reply, err) < 0)
        return -1;
    results->items = json_at(results->reply, "items");
    if (json_array_size(results->items) != items)
        return error_set(err, ERROR_MALFORMED, "the reply has %zu results for %zu rows",
                         json_array_size(results->items), items);
    for (size_t i = 0; i < items; i++) {
        json_t *result = result_at(results, i);
        if (json_at(result, "error") && json_text_at(result, "_id"))
            json_object_set(results->failures, json_text_at(result, "_id"), result);
    }
    return 0;
}

void bulk_results_close(struct bulk_results *results)
{
    json_decref(results->failures);
    json_decref(results->reply);
}

static int status_of(const json_t *result)
{
    int64_t stated = json_int_at(result, "status", 0);
    return stated >= 100 && stated < 600 ? (int)stated : 500;
}

int bulk_results_success(const struct bulk_results *results, size_t position, bool is_write)
{
    const json_t *result =
        json_object_get(json_array_get(results->items, position), is_write ? "index" : "delete");
    int status = status_of(result);
    return !json_at(result, "error") && (status / 100 == 2 || (status == 404 && !is_write)) ? status : 0;
}

/* OpenSearch also gives each row a 400 when the fault is the index's. */
static bool is_rows_fault(int status, const json_t *result)
{
    static const char *const index_faults[] = {"pipeline with id [", "no write index is defined"};
    const char *type = json_text_at(result, "error.type");
    for (size_t i = 0; i < COUNT_OF(index_faults); i++)
        if (text_has_prefix(json_text_at(result, "error.reason"), index_faults[i]))
            return false;
    if (status == 400)
        return !text_equal(type, "index_closed_exception") && !text_equal(type, "routing_missing_exception");
    return text_equal(type, "fail_processor_exception");
}

static int64_t stored_version(const json_t *result)
{
    static const char opening[] = "current version [";
    const char *reason = text_or(json_text_at(result, "error.reason"), "");
    int64_t version = 0;
    /* The row's id comes first, and may hold anything. */
    for (const char *at = reason; (at = strstr(at, opening)); at++)
        version = strtoll(at + strlen(opening), NULL, 10);
    return version < INT64_MAX / 2 ? version : 0;
}

struct bulk_failure bulk_results_failure(const struct bulk_results *results, size_t position, const char *id)
{
    /* Rows that fail in an ingest pipeline come back in each other's places. */
    const json_t *result = json_object_get(results->failures, id);
    if (!result)
        result = result_at(results, position);
    struct bulk_failure failure = {.status = status_of(result)};
    reply_explain_json(&failure.why, failure.status, result);
    failure.row_at_fault = is_rows_fault(failure.status, result);
    if (failure.row_at_fault)
        failure.why.kind = ERROR_FAILED;
    if (failure.status == 409)
        failure.version = stored_version(result);
    return failure;
}
