/* Reads one version of an object of a remote table, such as one on S3. */
#ifndef FLINTOP_PLUGINS_OBJECT_H
#define FLINTOP_PLUGINS_OBJECT_H

#include "core/storage/storage.h"
#include "lib/table/source.h"

/* Fill in the first four, which are borrowed, and zero the rest. */
struct object {
    const struct source *source;
    const char *uri, *etag;
    uint64_t size;

    enum error_kind trouble; /* why the store did not give what was last asked of it */
    struct buffer head;      /* its first bytes, which readers come back to */
    struct storage_reader *stream;
    uint64_t at, end; /* of the stream */
};

/* Fetches a small object whole, ahead of its turn. A failure is left for object_read to meet. */
void object_prefetch(struct object *object);
/* As pread, within the object. One request serves all the reads that follow each other up to `end`. */
ssize_t object_read(struct object *object, void *out, size_t length, uint64_t offset, uint64_t end,
                    struct error *err);
void object_close(struct object *object);

#endif
