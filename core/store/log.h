/* Reading and writing single entries. Every write is conditional and carries a new random id; when its reply
 * is lost, the entry is read back to learn what happened. ERROR_CONFLICT: somebody else wrote first. */
#ifndef FLINTOP_STORE_LOG_H
#define FLINTOP_STORE_LOG_H

#include "core/http/client.h"
#include "core/model/entry.h"

/* An entry, with the document it was read from. */
struct record {
    struct entry *entry; /* NULL when there is none */
    json_t *source;
};

/* From a get reply or a search hit. */
struct record record_new(const json_t *document);
void record_clear(struct record *record);

/* An object with a key for each state log, whose value suits catalog_parse_index. */
MUST_CHECK int log_list(json_t **out, struct http_client *http, struct error *err);
/* Creates the state log as Flint would, unless it exists. */
MUST_CHECK int log_ensure(struct http_client *http, const char *log, struct error *err);
/* ERROR_FORBIDDEN if the state log holds documents and shows none, as a protected one does. */
MUST_CHECK int log_check_visible(struct http_client *http, const char *log, struct error *err);
/* True only if it does, which proves that it is not hidden from this user. */
bool log_shows_documents(struct http_client *http, const char *log);

/* Up to date. A missing entry or state log gives an empty record. */
MUST_CHECK int log_read(struct record *out, struct http_client *http, const char *log, const char *id,
                        struct error *err);
/* Create-only; what Flint needs and `patch` lacks is filled in. */
MUST_CHECK int log_create(struct record *out, struct http_client *http, const char *log, const char *id,
                          const struct entry_patch *patch, struct error *err);
/* Merges `patch`, conditional on the record, which must just have been read, and brings it up to date.
 * Fields that Flint needs are added or given their type on the way. lastUpdateTime moves only if it is in
 * `patch`. */
MUST_CHECK int log_update(struct record *record, struct http_client *http, const struct entry_patch *patch,
                          struct error *err);
MUST_CHECK int log_remove(struct record *record, struct http_client *http, struct error *err);

#endif
