/* One page of a ListObjectsV2 reply. */
#ifndef FLINTOP_STORAGE_S3_PAGE_H
#define FLINTOP_STORAGE_S3_PAGE_H

#include "core/storage/storage.h"

struct s3_item {
    char *key;
    bool is_folder; /* a common prefix, which has no info */
    struct storage_info info;
};

/* Owns all it holds. */
struct s3_page {
    struct s3_item *items; /* in the byte order of their keys */
    size_t count;
    char *next_token; /* NULL only if the reply says that it is the last */
};

MUST_CHECK int s3_page_parse(struct s3_page *out, const struct buffer *body, struct error *err);
void s3_page_clear(struct s3_page *page);

/* Without its quotes. False if there is none, or it could not be sent back in a header. */
bool s3_read_etag(char etag[STORAGE_ETAG_SIZE], const char *text);

#endif
