/* Single documents, by way of _mget and _bulk. Ids and conditions then travel in the body, where no proxy or
 * signature can alter or drop them. */
#ifndef FLINTOP_STORE_DOCUMENT_H
#define FLINTOP_STORE_DOCUMENT_H

#include "core/http/client.h"

/* The security plugin turns real time off for reads of a system index, which the state log may be. With this,
 * such a read first makes what is already written visible. It changes no data and needs no permission, and a
 * real-time read ignores it. */
#define UP_TO_DATE "refresh=true"

/* Takes `wanted`, an array of {_index, _id}, and gives a get reply for each, up to date. */
MUST_CHECK int document_get_many(json_t **out, struct http_client *http, json_t *wanted, struct error *err);
/* Of one such reply: 1 if found, 0 if the document or its index is absent, else -1. */
MUST_CHECK int document_found(const json_t *reply, struct error *err);
/* `out` is NULL if the document or its index is absent. */
MUST_CHECK int document_get(json_t **out, struct http_client *http, const char *index, const char *id,
                            struct error *err);

struct document_change {
    const char *action; /* "create", "index", "update" or "delete" */
    const char *index, *id;
    int64_t seq_no, primary_term; /* the condition; a term of 0 for none */
    const json_t *source;         /* for an update, the fields to merge */
    bool refresh;
};

/* Sends it once, and gives the item's result if `out` is not NULL. ERROR_CONFLICT for a failed condition,
 * ERROR_NOT_FOUND for a missing document. After ERROR_UNREACHABLE it may or may not have been applied. */
MUST_CHECK int document_change(json_t **out, struct http_client *http, const struct document_change *change,
                               struct error *err);
/* Fails with what one item of a reply to _bulk or _mget says. */
MUST_CHECK int document_item_error(const json_t *item, struct error *err);

#endif
