#include "lib/refresh/mounts.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "lib/table/file_uri.h"

#define KEY_PREFIX "folders:"
/* A value is: version, device and inode in hexadecimal, and the mount point's URI. */
#define VALUE_VERSION "1 "

void mounts_add(struct mounts *mounts, const char *path, const struct stat *status)
{
    *ARRAY_PUSH(mounts->items, mounts->count) =
        (struct mount){file_uri(path), status->st_dev, status->st_ino, NULL};
}

static void load_record(const char *key, const char *value, void *context)
{
    if (!text_has_prefix(key, KEY_PREFIX) || !text_has_prefix(value, VALUE_VERSION))
        return;
    struct mounts *mounts = context;
    char *rest = NULL;
    uint64_t device = strtoull(value + strlen(VALUE_VERSION), &rest, 16);
    uint64_t inode = strtoull(rest, &rest, 16);
    if (*rest == ' ')
        *ARRAY_PUSH(mounts->items, mounts->count) =
            (struct mount){xstrdup(key + strlen(KEY_PREFIX)), device, inode, xstrdup(rest + 1)};
}

static int compare_uris(const void *a, const void *b)
{
    return strcmp(((const struct mount *)a)->uri, ((const struct mount *)b)->uri);
}

void mounts_load(struct mounts *mounts, struct flintop_job *job)
{
    job->host->checkpoint_each(job, load_record, mounts);
    if (mounts->count)
        qsort(mounts->items, mounts->count, sizeof *mounts->items, compare_uris);
}

void mounts_release(struct mounts *mounts)
{
    for (size_t i = 0; i < mounts->count; i++) {
        free(mounts->items[i].uri);
        free(mounts->items[i].point);
    }
    free(mounts->items);
    *mounts = (struct mounts){0};
}

static const struct mount *find(const struct mounts *recorded, const struct mount *wanted)
{
    return recorded->count ? bsearch(wanted, recorded->items, recorded->count, sizeof *wanted, compare_uris)
                           : NULL;
}

/* Before Linux 5.8 only the root is known to be one. */
static bool is_mount_point(const char *path)
{
    struct statx status;
    return strcmp(path, "/") == 0 ||
           (statx(AT_FDCWD, path, 0, 0, &status) == 0 && status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

static char *find_mount_point(const char *uri)
{
    char *path = file_uri_path(uri), *real = realpath(path, NULL);
    while (real && !is_mount_point(real)) {
        char *slash = strrchr(real, '/');
        slash[slash == real] = '\0';
    }
    char *point = file_uri(real ? real : "/");
    free(real);
    free(path);
    return point;
}

/* A NULL `point` removes the record. */
static void put_record(struct flintop_job *job, const struct mount *mount, const char *point)
{
    char *key = xasprintf(KEY_PREFIX "%s", mount->uri);
    char *value =
        point ? xasprintf(VALUE_VERSION "%" PRIx64 " %" PRIx64 " %s", mount->device, mount->inode, point)
              : NULL;
    job->host->checkpoint_put(job, key, value);
    free(value);
    free(key);
}

bool mounts_save(struct flintop_job *job, const struct mounts *listed, const struct mounts *recorded,
                 bool prune)
{
    bool changed = false, *kept = xcalloc(recorded->count + 1, sizeof *kept);
    for (const struct mount *mount = listed->items; mount < listed->items + listed->count; mount++) {
        const struct mount *old = find(recorded, mount);
        if (old)
            kept[old - recorded->items] = true;
        if (old && old->device == mount->device && old->inode == mount->inode)
            continue;
        char *point = find_mount_point(mount->uri);
        put_record(job, mount, point);
        free(point);
        changed = true;
    }
    for (size_t i = 0; prune && i < recorded->count; i++) {
        if (!kept[i])
            put_record(job, &recorded->items[i], NULL);
        changed |= !kept[i];
    }
    free(kept);
    return changed;
}

bool mounts_forget_folder(struct flintop_job *job, const struct mounts *recorded, const char *path)
{
    struct mount mount = {.uri = file_uri(path)};
    const struct mount *old = find(recorded, &mount);
    bool known = old && old->inode;
    if (known) {
        mount.device = old->device;
        put_record(job, &mount, old->point);
    }
    free(mount.uri);
    return known;
}

static bool is_recorded_folder(const struct mount *recorded, const struct stat *status)
{
    return status->st_dev == recorded->device && status->st_ino == recorded->inode;
}

bool mount_is_replaced(const struct mount *recorded)
{
    struct stat status;
    char *path = file_uri_path(recorded->uri);
    bool replaced = stat(path, &status) == 0 && !is_recorded_folder(recorded, &status);
    free(path);
    return replaced;
}

/* The recorded folder under another name, beside its old place. Inodes are used again, so it must also hold
 * the missing file. */
static char *find_moved_folder(const struct mount *recorded, const char *path, const char *missing_path)
{
    char *parent = xasprintf("%.*s/", (int)(strrchr(path, '/') - path), path), *found = NULL;
    DIR *folder = opendir(parent);
    for (const struct dirent *entry = NULL; folder && !found && (entry = readdir(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
            !is_recorded_folder(recorded, &status))
            continue;
        char *moved_file = xasprintf("%s%s%s", parent, entry->d_name, missing_path + strlen(path));
        if (stat(moved_file, &status) == 0)
            found = xasprintf("is empty, and the folder that was indexed is now %s%s", parent, entry->d_name);
        free(moved_file);
    }
    if (folder)
        closedir(folder);
    free(parent);
    return found;
}

char *mount_find_loss(const struct mount *recorded, bool empty, const char *missing_uri)
{
    char *path = file_uri_path(recorded->uri), *point = file_uri_path(recorded->point);
    char *missing_path = file_uri_path(missing_uri), *loss = NULL;
    struct stat status;
    if (empty && (stat(path, &status) < 0 || status.st_dev != recorded->device))
        loss = xasprintf("is empty, and on another file system than before, as after a lost mount");
    else if (!is_mount_point(point))
        loss = xasprintf("has none of the indexed files, and nothing is mounted at %s any more", point);
    else if (empty)
        loss = find_moved_folder(recorded, path, missing_path);
    free(missing_path);
    free(point);
    free(path);
    return loss;
}
