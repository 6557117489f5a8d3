/* One file of a table, read by ranges. Formats see nothing else of it, so it may live anywhere. */
#ifndef FLINTOP_PLUGINS_TABLE_FILE_H
#define FLINTOP_PLUGINS_TABLE_FILE_H

#include <stdint.h>
#include <sys/types.h>

#include "core/base/error.h"

struct table_file {
    const char *path; /* for messages; borrowed */
    uint64_t size;    /* when it was opened; whatever is appended later is not read */
    uint64_t bytes_read;
    uint64_t wanted_end; /* a format that reads only a part says here where that ends; at first, `size` */

    /* Both are borrowed. */
    int fd;
    struct object *object; /* NULL for a file on this machine */
};

struct table_file table_file_local(int fd, const char *path, uint64_t size);
struct table_file table_file_remote(struct object *object);
/* Reads up to `room` bytes at `offset`. Returns their number, which is 0 at the end, or -1. */
ssize_t table_file_read(struct table_file *file, void *out, size_t room, uint64_t offset, struct error *err);

#endif
