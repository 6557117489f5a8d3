#include "core/store/rows.h"

#include <stdlib.h>

#include "core/base/encoding.h"
#include "core/store/request.h"

/* How far the clock of whoever dated a row may run ahead of ours. */
#define CLOCK_SLACK_MS (5 * MINUTE_MS)

/* Takes `body`. The newest row may be on any shard, so an answer from some of them is none. It goes as a GET,
 * which the IAM policy for watching allows on every index. */
MUST_CHECK static int search(json_t **out, struct http_client *http, const char *index, json_t *body,
                             struct error *err)
{
    char *text = json_compact(body), *escaped = url_escape(text);
    char *rest =
        xasprintf("/_search?allow_partial_search_results=false&source_content_type=application%%2Fjson"
                  "&source=%s",
                  escaped);
    int rc = name_is_exact(index) ? store_request(out, http, "GET", index, rest, NULL, err)
                                  : error_set(err, ERROR_USAGE, "%s is not the name of a Flint index", index);
    free(rest);
    free(escaped);
    free(text);
    json_decref(body);
    if (rc == 0 && !json_is_array(json_at(*out, "hits.hits"))) {
        json_decref(*out);
        *out = NULL;
        return error_set(err, ERROR_MALFORMED, "the reply to a search of %s has no hits", index);
    }
    return rc;
}

static json_t *newest_first(const char *field, size_t count)
{
    return json_pack("{s:I, s:b, s:[{s:{s:s, s:s}}]}", "size", (json_int_t)count, "track_total_hits", false,
                     "sort", field, "order", "desc", "unmapped_type", "long");
}

static void add_row(struct newest_rows *rows, json_t *source)
{
    json_array_append_new(rows->rows, json_is_object(source) ? json_incref(source) : json_object());
    for (void *at = json_object_iter(source); at; at = json_object_iter_next(source, at))
        if (!text_list_has(&rows->columns, json_object_iter_key(at)))
            text_list_add(&rows->columns, json_object_iter_key(at));
}

int newest_rows_read(struct newest_rows *out, struct http_client *http, const char *index,
                     const struct definition *definition, size_t count, struct error *err)
{
    struct time_column column = definition_time_column(definition);
    *out = (struct newest_rows){.sorted_by = column.name ? time_column_field(column) : NULL};
    json_t *reply = NULL;
    if (search(&reply, http, index, newest_first(text_or(out->sorted_by, "_seq_no"), count), err) < 0) {
        newest_rows_clear(out);
        return -1;
    }
    out->rows = json_array();
    if (out->sorted_by)
        text_list_add(&out->columns, out->sorted_by);
    const json_t *hits = json_at(reply, "hits.hits");
    for (size_t i = 0; i < json_array_size(hits); i++)
        add_row(out, json_object_get(json_array_get(hits, i), "_source"));
    json_decref(reply);
    return 0;
}

char *newest_rows_cell(const struct newest_rows *rows, size_t row, size_t column)
{
    const json_t *value = json_object_get(json_array_get(rows->rows, row), rows->columns.items[column]);
    if (!value || json_is_null(value))
        return NULL;
    /* With 17 digits, 0.1 would read 0.10000000000000001. */
    return json_is_string(value)
               ? xstrdup(json_string_value(value))
               : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

void newest_rows_clear(struct newest_rows *rows)
{
    free(rows->sorted_by);
    text_list_free(&rows->columns);
    json_decref(rows->rows);
    *rows = (struct newest_rows){0};
}

/* Takes `query`. Without one, OpenSearch reads the answer from each segment's bounds, and visits no row. */
MUST_CHECK static int read_latest(int64_t *out_ms, struct http_client *http, const char *index,
                                  const char *field, json_t *query, struct error *err)
{
    json_t *reply = NULL;
    json_t *body = json_pack("{s:i, s:b, s:o*, s:{s:{s:{s:s}}}}", "size", 0, "track_total_hits", false,
                             "query", query, "aggs", "newest", "max", "field", field);
    if (search(&reply, http, index, body, err) < 0)
        return -1;
    double latest = json_number_value(json_at(reply, "aggregations.newest.value"));
    *out_ms = latest > 0 ? (int64_t)(latest < 1e18 ? latest : 1e18) : 0;
    json_decref(reply);
    return 0;
}

int newest_row_time(int64_t *out_ms, struct http_client *http, const char *index, struct time_column column,
                    int64_t now_ms, struct error *err)
{
    /* East of Greenwich, today's date has not begun by UTC. */
    int64_t latest_ms = now_ms + (column.is_date ? DAY_MS : CLOCK_SLACK_MS);
    char *field = time_column_field(column);
    int rc = read_latest(out_ms, http, index, field, NULL, err);
    if (rc == 0 && *out_ms > latest_ms)
        rc = read_latest(out_ms, http, index, field,
                         json_pack("{s:{s:{s:I, s:s}}}", "range", field, "lte", (json_int_t)latest_ms,
                                   "format", "epoch_millis"),
                         err);
    free(field);
    return rc;
}
