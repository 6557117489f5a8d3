/* The index that holds the shared history, and the supervisors' lease and state. history.index names an alias
 * of it, and every write requires that alias, so that no write can create the index by accident. While it
 * does not exist, everything but history_index_create gives ERROR_NOT_FOUND. */
#ifndef FLINTOP_STORE_HISTORY_INDEX_H
#define FLINTOP_STORE_HISTORY_INDEX_H

#include "core/base/scan.h"
#include "core/http/client.h"

#define HISTORY_FORMAT 1

/* A term of 0 says that there is no such document. */
struct document_version {
    int64_t seq_no, primary_term;
};

/* Free `reply`. */
struct stored_document {
    struct document_version version;
    struct token source; /* points into `reply` */
    struct buffer reply;
};

bool document_version_equal(struct document_version a, struct document_version b);

/* Unless it exists. */
MUST_CHECK int history_index_create(struct http_client *http, struct error *err);
/* Sends one request, once, within a time that suits the lease. `rest` follows the index's name. `out` may be
 * NULL. */
MUST_CHECK int history_index_request(struct buffer *out, struct http_client *http, const char *method,
                                     const char *rest, const char *body, struct error *err);
/* Lines for _bulk, without the index's name. An id that exists already is no failure. */
MUST_CHECK int history_index_bulk(struct http_client *http, const char *lines, struct error *err);

/* A supervisor's documents are named after the data source that it watches; NULL stands for all. */
MUST_CHECK int history_index_get(struct stored_document *out, struct http_client *http, const char *name,
                                 const char *datasource, bool with_source, struct error *err);
/* Conditional on `version`, which it brings up to date. */
MUST_CHECK int history_index_put(struct document_version *version, struct http_client *http, const char *name,
                                 const char *source, struct error *err);

#endif
