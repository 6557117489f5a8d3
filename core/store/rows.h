/* The newest rows of a data index. */
#ifndef FLINTOP_STORE_ROWS_H
#define FLINTOP_STORE_ROWS_H

#include "core/http/client.h"
#include "core/model/freshness.h"

/* OpenSearch's default limit on one search. */
#define MOST_ROWS 10000

struct newest_rows {
    char *sorted_by; /* a field; NULL if the index has no time column, and they are as last written */
    struct text_list columns; /* the fields that any row has, with `sorted_by` first */
    json_t *rows;             /* an array of objects, newest first */
};

/* One search. `definition` may be NULL. */
MUST_CHECK int newest_rows_read(struct newest_rows *out, struct http_client *http, const char *index,
                                const struct definition *definition, size_t count, struct error *err);
/* A value as text that is not yet safe for a terminal, for the caller to free; NULL if the row has none. */
char *newest_rows_cell(const struct newest_rows *rows, size_t row, size_t column);
void newest_rows_clear(struct newest_rows *rows);

/* The latest time in the column, or 0 if no row has one. A row dated in the future is passed over, since it
 * would hide every delay until that day. */
MUST_CHECK int newest_row_time(int64_t *out_ms, struct http_client *http, const char *index,
                               struct time_column column, int64_t now_ms, struct error *err);

#endif
