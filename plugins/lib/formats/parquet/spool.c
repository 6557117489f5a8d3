#include "lib/formats/parquet/spool.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"

enum {
    COPY_BYTES = 256 << 10
};

static const char *temporary_folder(void)
{
    return text_or(getenv("TMPDIR"), "/var/tmp");
}

MUST_CHECK static int fail_to_copy(const struct spool *spool, struct error *err)
{
    return error_errno(err, "cannot keep a part of %s in %s (TMPDIR)", spool->file->path, temporary_folder());
}

int spool_open(struct spool *spool, struct table_file *file, struct error *err)
{
    *spool = (struct spool){.file = file, .fd = file->fd};
    if (file->object) {
        char *name = xasprintf("%s/flintop-parquet.XXXXXX", temporary_folder());
        spool->fd = mkostemp(name, O_CLOEXEC);
        spool->is_copy = spool->fd >= 0;
        bool made = spool->is_copy && unlink(name) == 0 && ftruncate(spool->fd, (off_t)file->size) == 0;
        int result = made ? 0 : fail_to_copy(spool, err);
        free(name);
        if (result < 0)
            return -1;
        spool->tail = file->size;
    }
    /* In the file's own path DuckDB would expand wildcards, and it may lead to another file by now. */
    (void)snprintf(spool->path, sizeof spool->path, "/proc/self/fd/%d", spool->fd);
    return 0;
}

void spool_close(struct spool *spool)
{
    if (spool->is_copy)
        close(spool->fd);
}

int spool_fetch(struct spool *spool, uint64_t start, uint64_t end, struct error *err)
{
    if (end > spool->tail)
        end = spool->tail;
    if (start >= end)
        return 0;
    if (lseek(spool->fd, (off_t)start, SEEK_SET) < 0)
        return fail_to_copy(spool, err);
    char *bytes = xmalloc(COPY_BYTES);
    int result = 0;
    spool->file->wanted_end = end;
    while (result == 0 && start < end) {
        ssize_t got = table_file_read(spool->file, bytes, end - start < COPY_BYTES ? end - start : COPY_BYTES,
                                      start, err);
        if (got <= 0)
            result = got < 0 ? -1 : error_set(err, ERROR_CONFLICT, "%s has shrunk", spool->file->path);
        else if (fd_write_all(spool->fd, bytes, (size_t)got) < 0)
            result = fail_to_copy(spool, err);
        start += (uint64_t)got;
    }
    free(bytes);
    return result;
}

int spool_fetch_tail(struct spool *spool, uint64_t length, void *out, size_t size, struct error *err)
{
    uint64_t end = spool->file->size, start = length < end ? end - length : 0;
    if (spool_fetch(spool, start, end, err) < 0)
        return -1;
    if (start < spool->tail)
        spool->tail = start;
    ssize_t got = pread(spool->fd, out, size, (off_t)(end - size));
    if (got < 0)
        return error_errno(err, "cannot read %s", spool->file->path);
    return (size_t)got == size ? 0 : error_set(err, ERROR_CONFLICT, "%s has shrunk", spool->file->path);
}
