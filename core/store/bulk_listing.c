#include "core/store/bulk_listing.h"

#include <stdlib.h>

#define LISTING_PAGE "5000"
#define LISTING_FILTER "filter_path=_scroll_id,timed_out,_shards,hits.total,hits.hits._id"

struct listing {
    const struct bulk_link *link;
    id_visitor *visit;
    void *context;
    char *cursor; /* the body that asks for the next page */
    int64_t seen, total;
    int status;
};

static int visit_hits(struct listing *listing, const json_t *hits, struct error *err)
{
    if (listing->total < 0 || (json_array_size(hits) == 0 && listing->seen < listing->total))
        return error_set(err, ERROR_MALFORMED, "the listing ended after %lld rows", (long long)listing->seen);
    for (size_t i = 0; i < json_array_size(hits); i++, listing->seen++) {
        const char *id = json_text_at(json_array_get(hits, i), "_id");
        if (!id)
            return error_set(err, ERROR_MALFORMED, "a listed row has no id");
        if (listing->visit(id, listing->context, err) < 0)
            return -1;
    }
    return 0;
}

static int read_page(struct listing *listing, const char *path, const char *body, struct error *err)
{
    json_t *page = NULL;
    if (bulk_link_try(&page, &listing->status, listing->link, path, body, err) < 0) {
        if (listing->cursor && listing->status == 404)
            err->kind = ERROR_MALFORMED; /* the scroll is gone, as after a restart */
        return -1;
    }
    if (!listing->cursor)
        listing->total = json_int_at(page, "hits.total.value", -1);
    json_t *cursor = json_pack("{s:s?}", "scroll_id", json_text_at(page, "_scroll_id"));
    free(listing->cursor);
    listing->cursor = json_compact(cursor);
    json_decref(cursor);
    int rc = visit_hits(listing, json_at(page, "hits.hits"), err);
    json_decref(page);
    return rc;
}

static void close_scroll(struct listing *listing)
{
    const struct http_request request = {
        .method = "DELETE", .path = "/_search/scroll", .body = listing->cursor, .once = true};
    struct http_reply reply;
    http_send(&reply, listing->link->http, &request); /* it expires by itself otherwise */
    http_reply_free(&reply);
    free(listing->cursor);
    listing->cursor = NULL;
}

/* A page whose reply is lost cannot be asked for again, so any failure ends the pass. */
static int read_all(struct listing *listing, struct error *err)
{
    static const char query[] =
        "{\"size\":" LISTING_PAGE ",\"_source\":false,\"sort\":[\"_doc\"],\"track_total_hits\":true}";
    char *path = xasprintf("/%s/_search?scroll=5m&" LISTING_FILTER, listing->link->shared->alias);
    listing->seen = 0;
    int rc = read_page(listing, path, query, err);
    while (rc == 0 && listing->seen < listing->total)
        rc = read_page(listing, "/_search/scroll?scroll=5m&" LISTING_FILTER, listing->cursor, err);
    if (listing->cursor)
        close_scroll(listing);
    free(path);
    return rc;
}

int bulk_listing_visit(const struct bulk_link *link, id_visitor *visit, void *context, struct error *err)
{
    struct listing listing = {.link = link, .visit = visit, .context = context};
    struct bulk_trouble trouble = {0};
    while (read_all(&listing, err) < 0)
        if (bulk_link_endure(link, &trouble, listing.status, err) < 0)
            return error_prefix(err, "cannot list the rows");
    return 0;
}
