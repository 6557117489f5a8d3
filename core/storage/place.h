/* A kind of place where files live. A new one needs a file that fills this in, and a row in storage.c.
 * storage.c checks URIs, the read-only gate and ETags of what is opened, and puts the URI in front of errors.
 * A `path` is a URI without its scheme: "/data/a.csv", "bucket/key". */
#ifndef FLINTOP_STORAGE_PLACE_H
#define FLINTOP_STORAGE_PLACE_H

#include "core/storage/storage.h"

/* Hands each entry of a listing on. */
struct place_listing {
    bool shallow;
    /* `info` is NULL for a folder. */
    int (*found)(struct place_listing *listing, const char *name, const struct storage_info *info,
                 struct error *err);
};

struct storage_place {
    /* The path in what follows "SCHEME:", or NULL with the reason. */
    const char *(*path_of)(const char *rest, struct error *err);
    /* What the calls below share, between threads too. Both may be NULL. */
    void *(*start)(const struct aws_options *options);
    void (*stop)(void *state);

    int (*list)(void *state, const char *path, struct place_listing *listing, struct error *err);
    int (*stat)(struct storage_info *out, void *state, const char *path, struct error *err);
    int (*open)(void **file, struct storage_info *info, void *state, const char *path,
                struct storage_range range, struct error *err);
    /* Is asked only for bytes that the range and `info` promise, and gives at least one. */
    ssize_t (*read)(void *file, int64_t offset, void *bytes, size_t room, struct error *err);
    void (*close)(void *file);
    int (*write)(char etag[STORAGE_ETAG_SIZE], void *state, const char *path,
                 const struct storage_write *write, struct error *err);
    int (*remove)(void *state, const char *path, struct error *err);
};

extern const struct storage_place local_place, s3_place;

/* The words for ERROR_CONFLICT. */
#define STORAGE_CHANGED "it has changed since it was last seen"
#define STORAGE_EXISTS "it is there already"

#endif
