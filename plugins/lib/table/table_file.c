#include <errno.h>
#include <unistd.h>

#include "lib/table/table_file.h"

static ssize_t read_local(const struct table_file *file, void *out, size_t length, uint64_t offset,
                          struct error *err)
{
    ssize_t got = TEMP_FAILURE_RETRY(pread((int)file->handle, out, length, (off_t)offset));
    return got < 0 ? error_errno(err, "cannot read %s", file->path) : got;
}

struct table_file table_file_local(int fd, const char *path, uint64_t size)
{
    return (struct table_file){.path = path, .size = size, .read = read_local, .handle = fd};
}

ssize_t table_file_read(struct table_file *file, void *out, size_t room, uint64_t offset, struct error *err)
{
    if (offset >= file->size)
        return 0;
    uint64_t left = file->size - offset;
    ssize_t got = file->read(file, out, left < room ? left : room, offset, err);
    file->bytes_read += got > 0 ? (uint64_t)got : 0;
    return got;
}
