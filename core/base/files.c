#include "core/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"

int folder_make(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return 0;
    int rc = 0;
    char *partial = xasprintf("%s/", path);
    for (char *slash = strchr(partial + 1, '/'); slash && rc == 0; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0700) < 0 && errno != EEXIST)
            rc = error_errno(err, "cannot create the folder %s", partial);
        *slash = '/';
    }
    free(partial);
    return rc;
}

int folder_list(struct text_list *names, const char *path, struct error *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT ? 0 : error_errno(err, "cannot read the folder %s", path);
    for (const struct dirent *item = readdir(folder); item; item = readdir(folder))
        if (item->d_name[0] != '.')
            text_list_add(names, item->d_name);
    closedir(folder);
    text_list_sort(names);
    return 0;
}

static int remove_visited(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path) < 0 && errno != ENOENT ? -1 : 0;
}

int folder_remove(const char *path, struct error *err)
{
    if (nftw(path, remove_visited, 16, FTW_DEPTH | FTW_PHYS) < 0 && errno != ENOENT)
        return error_errno(err, "cannot remove %s", path);
    return 0;
}

int fd_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fd, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return -1;
        if (written > 0)
            done += (size_t)written;
    }
    return 0;
}

int fd_read_all(struct buffer *out, int fd, size_t limit)
{
    char chunk[16384];
    for (;;) {
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got == 0)
            return 0;
        if (got < 0 && errno != EINTR)
            return -1;
        if (got > 0)
            buffer_append(out, chunk, (size_t)got);
        if (out->length > limit) {
            errno = EFBIG;
            return -1;
        }
    }
}

int fd_read_line(struct buffer *out, int fd, int64_t deadline_ms)
{
    char chunk[16384];
    while (out->length == 0 || out->data[out->length - 1] != '\n') {
        struct pollfd readable = {.fd = fd, .events = POLLIN};
        int ready = poll(&readable, 1, clock_ms_until(deadline_ms));
        ssize_t got = ready > 0 ? read(fd, chunk, sizeof chunk) : ready;
        if (got == 0 || (got < 0 && errno != EINTR))
            return -1;
        if (got > 0)
            buffer_append(out, chunk, (size_t)got);
    }
    return 0;
}

MUST_CHECK static int read_and_close(struct buffer *out, int fd, const char *path, size_t limit,
                                     struct error *err)
{
    int rc = 0;
    if (fd < 0 || fd_read_all(out, fd, limit) < 0) {
        rc = error_errno(err, "cannot read %s", path);
        buffer_free(out);
    }
    if (fd >= 0)
        close(fd);
    return rc;
}

int file_read(struct buffer *out, const char *path, size_t limit, struct error *err)
{
    return read_and_close(out, open(path, O_RDONLY | O_CLOEXEC), path, limit, err);
}

int file_read_tail(struct buffer *out, const char *path, size_t limit, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool cut = fd >= 0 && lseek(fd, -(off_t)limit, SEEK_END) > 0;
    if (read_and_close(out, fd, path, SIZE_MAX, err) < 0)
        return -1;
    const char *newline = cut && out->data ? memchr(out->data, '\n', out->length) : NULL;
    if (newline) {
        out->length -= (size_t)(newline + 1 - out->data);
        memmove(out->data, newline + 1, out->length + 1);
    }
    return 0;
}

MUST_CHECK static int make_parent(const char *path, struct error *err)
{
    char *copy = xstrdup(path);
    int rc = folder_make(dirname(copy), err);
    free(copy);
    return rc;
}

/* Some file systems cannot sync a folder, and some folders cannot be read. Neither is a lost write. */
MUST_CHECK static int sync_parent(const char *path, struct error *err)
{
    char *copy = xstrdup(path);
    int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int rc = fd >= 0 && fsync(fd) < 0 && errno != EINVAL ? error_errno(err, "cannot write %s", path) : 0;
    if (fd >= 0)
        close(fd);
    free(copy);
    return rc;
}

MUST_CHECK static int replace(const char *path, const void *bytes, size_t length, bool durable,
                              struct error *err)
{
    if (make_parent(path, err) < 0)
        return -1;
    int rc = 0;
    char *temporary = xasprintf("%s.new-XXXXXX", path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0 || fd_write_all(fd, bytes, length) < 0 || (durable && fsync(fd) < 0) ||
        rename(temporary, path) < 0)
        rc = error_errno(err, "cannot write %s", path);
    else if (durable)
        rc = sync_parent(path, err);
    if (fd >= 0) {
        close(fd);
        if (rc < 0)
            unlink(temporary);
    }
    free(temporary);
    return rc;
}

int file_replace(const char *path, const void *bytes, size_t length, struct error *err)
{
    return replace(path, bytes, length, true, err);
}

int file_swap(const char *path, const void *bytes, size_t length, struct error *err)
{
    return replace(path, bytes, length, false, err);
}

static bool ends_mid_line(int fd)
{
    char last = '\n';
    off_t size = lseek(fd, 0, SEEK_END);
    return size > 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n';
}

int file_append_line(const char *path, const char *line, bool durable, struct error *err)
{
    if (make_parent(path, err) < 0)
        return -1;
    int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(err, "cannot write %s", path);
    int rc = 0;
    char *whole = xasprintf("%s%s\n", ends_mid_line(fd) ? "\n" : "", line);
    if (fd_write_all(fd, whole, strlen(whole)) < 0 || (durable && fdatasync(fd) < 0))
        rc = error_errno(err, "cannot write %s", path);
    free(whole);
    close(fd);
    return rc;
}

/* Open-file-description locks pass to children like flock's, and can be tested without being taken. */
int file_lock(const char *path, struct error *err)
{
    if (make_parent(path, err) < 0)
        return -1;
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(err, "cannot create %s", path);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(fd, F_OFD_SETLK, &lock) == 0)
        return fd;
    if (errno == EAGAIN || errno == EACCES)
        error_set(err, ERROR_CONFLICT, "another process holds %s", path);
    else
        error_errno(err, "cannot lock %s", path);
    close(fd);
    return -1;
}

bool file_is_locked(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    bool locked = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return locked;
}
