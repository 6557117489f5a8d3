/* This machine's files. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/storage/place.h"

/* Also ends a circle of links. */
#define DEPTH_LIMIT 64
#define LONGEST_TICK_MS 20

struct local_file {
    int fd;
    struct storage_info info;
};

static const char *local_path_of(const char *rest, struct error *err)
{
    if (text_has_prefix(rest, "//localhost/"))
        return rest + strlen("//localhost");
    if (text_has_prefix(rest, "///"))
        return rest + 2;
    if (rest[0] == '/' && rest[1] != '/')
        return rest;
    error_set(err, ERROR_USAGE, "expected an absolute path after file://, as in file:///data");
    return NULL;
}

MUST_CHECK static int fail_with_errno(struct error *err)
{
    enum error_kind kind = errno == ENOENT   ? ERROR_NOT_FOUND
                           : errno == EACCES ? ERROR_FORBIDDEN
                                             : ERROR_FAILED;
    return error_set(err, kind, "%s", strerror(errno));
}

static int64_t time_ms(struct timespec time)
{
    return time.tv_sec * SECOND_MS + time.tv_nsec / 1000000;
}

MUST_CHECK static int describe(struct storage_info *out, const struct stat *status, struct error *err)
{
    if (!S_ISREG(status->st_mode))
        return error_set(err, ERROR_FAILED, "it is %s",
                         S_ISDIR(status->st_mode) ? "a folder" : "not a plain file");
    out->size = status->st_size;
    out->modified_ms = time_ms(status->st_mtim);
    snprintf(out->etag, sizeof out->etag, "%jx-%jx-%jx.%lx", (uintmax_t)status->st_ino,
             (uintmax_t)status->st_size, (uintmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
    return 0;
}

MUST_CHECK static int local_stat(struct storage_info *out, void *state, const char *path, struct error *err)
{
    (void)state;
    struct stat status;
    return stat(path, &status) < 0 ? fail_with_errno(err) : describe(out, &status, err);
}

/* A folder's name gets its slash here, so that it sorts where the names of its files do. */
MUST_CHECK static int read_names(struct text_list *names, DIR *folder, struct error *err)
{
    const struct dirent *item = NULL;
    while (errno = 0, (item = readdir(folder))) {
        struct stat status;
        bool unsure = item->d_type == DT_LNK || item->d_type == DT_UNKNOWN;
        bool is_folder =
            item->d_type == DT_DIR ||
            (unsure && fstatat(dirfd(folder), item->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode));
        if (!text_equal(item->d_name, ".") && !text_equal(item->d_name, ".."))
            text_list_take(names, xasprintf("%s%s", item->d_name, is_folder ? "/" : ""));
    }
    if (errno)
        return fail_with_errno(err);
    text_list_sort(names);
    return 0;
}

/* A folder that is being listed. */
struct level {
    DIR *folder;
    struct text_list names;
    size_t next, prefix_length;
};

struct walk {
    struct place_listing *listing;
    struct level levels[DEPTH_LIMIT];
    size_t depth;
    struct buffer name;
};

MUST_CHECK static int enter(struct walk *walk, int parent, const char *name, struct error *err)
{
    if (walk->depth == DEPTH_LIMIT)
        return error_set(err, ERROR_FAILED, "folders nest more than %d deep; is there a circle of links?",
                         DEPTH_LIMIT);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT && walk->depth ? 0 : fail_with_errno(err);
    struct level *level = &walk->levels[walk->depth];
    *level = (struct level){.folder = fdopendir(fd), .prefix_length = walk->name.length};
    if (!level->folder) {
        int rc = fail_with_errno(err);
        close(fd);
        return rc;
    }
    walk->depth++;
    return read_names(&level->names, level->folder, err);
}

/* What was removed since its name was read is left out, as is a link to nothing. */
MUST_CHECK static int list_next(struct walk *walk, struct level *level, struct error *err)
{
    const char *own = level->names.items[level->next++];
    buffer_set_length(&walk->name, level->prefix_length);
    buffer_add(&walk->name, own);
    const char *name = buffer_text(&walk->name);
    struct place_listing *listing = walk->listing;
    if (text_has_suffix(own, "/") && listing->shallow)
        return listing->found(listing, name, NULL, err);
    if (text_has_suffix(own, "/"))
        return enter(walk, dirfd(level->folder), own, err) < 0 ? error_prefix(err, "%.200s", name) : 0;
    struct stat status;
    struct storage_info info;
    if (fstatat(dirfd(level->folder), own, &status, 0) < 0)
        return errno == ENOENT ? 0 : error_errno(err, "%s", name);
    return describe(&info, &status, NULL) < 0 ? 0 : listing->found(listing, name, &info, err);
}

MUST_CHECK static int local_list(void *state, const char *path, struct place_listing *listing,
                                 struct error *err)
{
    (void)state;
    struct walk walk = {.listing = listing};
    int rc = enter(&walk, AT_FDCWD, path, err);
    while (walk.depth) {
        struct level *level = &walk.levels[walk.depth - 1];
        if (rc == 0 && level->next < level->names.count) {
            rc = list_next(&walk, level, err);
        } else {
            closedir(level->folder);
            text_list_free(&level->names);
            walk.depth--;
        }
    }
    buffer_free(&walk.name);
    return rc;
}

MUST_CHECK static int describe_open(struct storage_info *out, int fd, struct error *err)
{
    struct stat status;
    return fstat(fd, &status) < 0 ? fail_with_errno(err) : describe(out, &status, err);
}

MUST_CHECK static int local_open(void **out, struct storage_info *info, void *state, const char *path,
                                 struct storage_range range, struct error *err)
{
    (void)state, (void)range;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a FIFO must not make it wait */
    if (fd < 0)
        return fail_with_errno(err);
    if (describe_open(info, fd, err) < 0) {
        close(fd);
        return -1;
    }
    struct local_file *file = *out = xmalloc(sizeof *file);
    *file = (struct local_file){fd, *info};
    return 0;
}

/* A file that is replaced stays open as it was, but one that is written in place is another version. */
static ssize_t local_read(void *opened, int64_t offset, void *bytes, size_t room, struct error *err)
{
    const struct local_file *file = opened;
    ssize_t got = TEMP_FAILURE_RETRY(pread(file->fd, bytes, room, offset));
    struct storage_info now;
    if (got < 0)
        return fail_with_errno(err);
    if (describe_open(&now, file->fd, err) < 0)
        return -1;
    return got && text_equal(now.etag, file->info.etag) ? got
                                                        : error_set(err, ERROR_CONFLICT, STORAGE_CHANGED);
}

static void local_close(void *opened)
{
    close(((struct local_file *)opened)->fd);
    free(opened);
}

/* Inodes are used again and file times move in ticks, so within one tick two versions could share an ETag. */
static void await_next_tick(int64_t modified_ms)
{
    struct timespec now;
    for (int i = 0; i < LONGEST_TICK_MS && clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 &&
                    time_ms(now) <= modified_ms;
         i++)
        clock_sleep_ms(1);
}

MUST_CHECK static int write_locked(char etag[STORAGE_ETAG_SIZE], const char *path,
                                   const struct storage_write *write, struct error *err)
{
    struct storage_info info;
    struct error why;
    bool exists = local_stat(&info, NULL, path, &why) == 0;
    if (!exists && why.kind != ERROR_NOT_FOUND)
        return error_copy(err, &why);
    if (write->if_absent && exists)
        return error_set(err, ERROR_CONFLICT, STORAGE_EXISTS);
    if (write->if_etag && !(exists && text_equal(write->if_etag, info.etag)))
        return error_set(err, ERROR_CONFLICT, STORAGE_CHANGED);
    if (exists)
        await_next_tick(info.modified_ms);
    if (file_replace(path, write->bytes, write->length, err) < 0 || local_stat(&info, NULL, path, err) < 0)
        return -1;
    text_copy(etag, STORAGE_ETAG_SIZE, info.etag);
    return 0;
}

/* Writers take turns by a lock on the folder, which leaves no file behind. */
MUST_CHECK static int local_write(char etag[STORAGE_ETAG_SIZE], void *state, const char *path,
                                  const struct storage_write *write, struct error *err)
{
    (void)state;
    char *copy = xstrdup(path);
    const char *folder = dirname(copy);
    int rc = folder_make(folder, err);
    int fd = rc == 0 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (rc == 0)
        rc = fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0 ? fail_with_errno(err)
                                                                  : write_locked(etag, path, write, err);
    if (fd >= 0)
        close(fd);
    free(copy);
    return rc;
}

MUST_CHECK static int local_remove(void *state, const char *path, struct error *err)
{
    (void)state;
    return unlink(path) < 0 && errno != ENOENT ? fail_with_errno(err) : 0;
}

const struct storage_place local_place = {
    .path_of = local_path_of,
    .list = local_list,
    .stat = local_stat,
    .open = local_open,
    .read = local_read,
    .close = local_close,
    .write = local_write,
    .remove = local_remove,
};
