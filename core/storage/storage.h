/* Files by URI: /path, file:/path, file:///path, s3://bucket/key and s3a://bucket/key. As in the AWS CLI and
 * Hadoop's paths, nothing in a URI is escaped: "%20" is three characters of a name. Any number of threads may
 * share a storage; a reader serves one at a time.
 *
 * Errors name the URI. ERROR_NOT_FOUND is proof of absence; ERROR_CONFLICT means that the ETag differs. */
#ifndef FLINTOP_STORAGE_STORAGE_H
#define FLINTOP_STORAGE_STORAGE_H

#include <sys/types.h>

#include "core/aws/options.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

#define STORAGE_ETAG_SIZE 128

struct storage_info {
    int64_t size, modified_ms;
    char etag[STORAGE_ETAG_SIZE]; /* changes whenever the file does */
};

struct storage;

/* Makes no request. `read_only` and `cancelled` hold for every kind of place. */
struct storage *storage_new(const struct aws_options *options) NEVER_NULL;
void storage_free(struct storage *storage);

/* ERROR_USAGE, with the reason, unless the URI is well formed and of a known kind. */
MUST_CHECK int storage_check_uri(const char *uri, struct error *err);
/* The path in a URI of this machine's files, or NULL for any other. */
const char *storage_local_path(const char *uri);
/* With one slash between the two. The caller frees it. */
char *storage_join(const char *folder, const char *name) NEVER_NULL;
/* Whether `uri` is `folder` or lies under it, however the schemes are spelt; false if it has a ".." segment.
 * It compares names, and follows no link. */
bool storage_contains(const char *folder, const char *uri);

/* Lent for the length of a visit. */
struct storage_entry {
    const char *uri;  /* the folder as it was given, and the name */
    const char *name; /* from the folder: "year=2031/part-0.csv" */
    bool is_folder;   /* only in a shallow listing; its name ends in a slash, and it has no info */
    struct storage_info info;
};

struct storage_listing {
    const char *folder;
    bool shallow; /* names the folders in it, and does not enter them */
    /* 0 to go on, or -1 with the error that storage_list then gives. It may use the storage. */
    int (*visit)(void *context, const struct storage_entry *entry, struct error *err);
    void *context;
};

/* Visits every file, hidden ones too, in the byte order of their names, and holds one page or local folder in
 * memory. 0 means that the listing was complete. A missing folder or bucket is ERROR_NOT_FOUND, but S3 has no
 * folders, so an unused prefix is just empty. */
MUST_CHECK int storage_list(struct storage *storage, const struct storage_listing *listing,
                            struct error *err);
MUST_CHECK int storage_stat(struct storage_info *out, struct storage *storage, const char *uri,
                            struct error *err);

/* {0} is the whole file, as it is when it is opened. */
struct storage_range {
    int64_t offset;
    int64_t length;   /* 0: to the end. A range that passes the end stops there. */
    const char *etag; /* the version to read, or NULL */
};

struct storage_reader;

/* A reader never mixes two versions of a file, and resumes after a lost connection. */
MUST_CHECK int storage_open(struct storage_reader **out, struct storage *storage, const char *uri,
                            struct storage_range range, struct error *err);
/* Of the whole file. */
const struct storage_info *storage_reader_info(const struct storage_reader *reader);
/* At least one byte, or 0 at the end. */
ssize_t storage_read(struct storage_reader *reader, void *bytes, size_t room, struct error *err);
void storage_close(struct storage_reader *reader);
/* Appends the range to `out`, or nothing on failure. More than `limit` bytes is ERROR_MALFORMED. `info` may
 * be NULL. */
MUST_CHECK int storage_load(struct buffer *out, struct storage_info *info, struct storage *storage,
                            const char *uri, struct storage_range range, size_t limit, struct error *err);

struct storage_write {
    const void *bytes;
    size_t length;
    bool if_absent;      /* ERROR_CONFLICT if there is such a file */
    const char *if_etag; /* ERROR_CONFLICT unless the file is there, in this version */
};

/* Atomic and durable, and makes missing folders. `etag` receives the new version, and may be NULL. */
MUST_CHECK int storage_write(char etag[STORAGE_ETAG_SIZE], struct storage *storage, const char *uri,
                             const struct storage_write *write, struct error *err);
/* One file. A missing one is fine. */
MUST_CHECK int storage_remove(struct storage *storage, const char *uri, struct error *err);

#endif
