/* Data indices: reading, creating and deleting them, and their _meta. */
#ifndef FLINTOP_STORE_CATALOG_H
#define FLINTOP_STORE_CATALOG_H

#include "core/http/client.h"
#include "core/model/row.h"

/* Reads uuid, blocks, shards, creation time and whether it is closed from an object with nested `settings`,
 * as GET /INDEX and GET /INDEX/_settings give for each index. Health and sizes are left unknown. */
struct data_index catalog_parse_index(const json_t *index);
/* The definition in an object with `mappings`, or NULL if it has no _meta. */
struct definition *catalog_parse_definition(const json_t *index);

/* By exact name. Absence is a result, not an error. `definition` may be NULL; else the caller releases it. */
MUST_CHECK int catalog_read(struct data_index *out, struct definition **definition, struct http_client *http,
                            const char *name, struct error *err);
/* The same, for a caller that needs of the definition only its mode. */
MUST_CHECK int catalog_read_mode(struct data_index *out, enum mode *mode, struct http_client *http,
                                 const char *name, struct error *err);
/* Adds health and sizes, where the user may see them. */
void catalog_measure(struct data_index *data, struct http_client *http, const char *name);

/* Each of these finds out what happened when its reply is lost. */
MUST_CHECK int catalog_create(struct http_client *http, const char *name, const json_t *body,
                              struct error *err);
/* Only the index with this uuid. A missing one is fine. After a failure, `under_way` says whether the request
 * may still arrive. */
MUST_CHECK int catalog_delete(bool *under_way, struct http_client *http, const char *name, const char *uuid,
                              struct error *err);
MUST_CHECK int catalog_put_meta(struct http_client *http, const char *name, json_t *meta, struct error *err);

/* An object: the checkpoint_location of every Flint index that has one, by name. */
MUST_CHECK int catalog_checkpoints(json_t **out, struct http_client *http, struct error *err);

/* Counted afresh: the figure in the index's statistics can be hours old. -1 if it cannot be. */
int64_t catalog_count(struct http_client *http, const char *name);
/* Makes its rows searchable. */
MUST_CHECK int catalog_refresh(struct http_client *http, const char *name, struct error *err);

#endif
