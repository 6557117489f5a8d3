#include <errno.h>
#include <unistd.h>

#include "lib/table/object.h"
#include "lib/table/table_file.h"

struct table_file table_file_local(int fd, const char *path, uint64_t size)
{
    return (struct table_file){.path = path, .size = size, .wanted_end = size, .fd = fd};
}

struct table_file table_file_remote(struct object *object)
{
    return (struct table_file){
        .path = object->uri, .size = object->size, .wanted_end = object->size, .fd = -1, .object = object};
}

static ssize_t read_local(const struct table_file *file, void *out, size_t length, uint64_t offset,
                          struct error *err)
{
    ssize_t got = TEMP_FAILURE_RETRY(pread(file->fd, out, length, (off_t)offset));
    return got < 0 ? error_errno(err, "cannot read %s", file->path) : got;
}

ssize_t table_file_read(struct table_file *file, void *out, size_t room, uint64_t offset, struct error *err)
{
    if (offset >= file->wanted_end)
        return 0;
    size_t length = file->wanted_end - offset < room ? file->wanted_end - offset : room;
    ssize_t got = file->object ? object_read(file->object, out, length, offset, file->wanted_end, err)
                               : read_local(file, out, length, offset, err);
    file->bytes_read += got > 0 ? (uint64_t)got : 0;
    return got;
}
