#include "lib/table/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>

#include "lib/table/partition.h"

/* The folders that lead to the current one, to notice a link that leads back. */
struct ancestor {
    const struct ancestor *parent;
    dev_t device;
    ino_t inode;
};

struct walk {
    const struct source *source;
    const struct listing_visitor *visitor;
    struct error *err;
    struct buffer path;
    bool disturbed;
};

/* checkpoint_location may be the table's own folder. */
static bool is_checkpoint(const char *name)
{
    return name[0] == 'f' &&
           (fnmatch("flintop-*.checkpoint", name, 0) == 0 ||
            fnmatch("flintop-*.checkpoint.*", name, 0) == 0 || fnmatch("flintop-*.lock", name, 0) == 0);
}

bool listing_hides(const char *name)
{
    static const char copying[] = "._COPYING_";
    size_t length = strlen(name);
    return name[0] == '.' || (name[0] == '_' && !strchr(name, '=')) || is_checkpoint(name) ||
           (length >= sizeof copying && strcmp(name + length - (sizeof copying - 1), copying) == 0);
}

static void visit_file(const struct source *source, const char *path, const struct stat *status,
                       const struct listing_visitor *visitor)
{
    if (!S_ISREG(status->st_mode) ||
        (source->name_filter && fnmatch(source->name_filter, strrchr(path, '/') + 1, 0) != 0))
        return;
    if (partition_is_complete(source, path))
        visitor->file(visitor->context, path, status);
    else if (status->st_size)
        visitor->skipped(visitor->context, path,
                         "it is not in a column=value folder for each partition column");
}

static bool is_gone(int cause)
{
    return cause == ENOENT || cause == ENOTDIR;
}

bool listing_is_same(const char *path, const struct stat *earlier)
{
    struct stat now;
    return stat(path, &now) == 0 && now.st_dev == earlier->st_dev && now.st_ino == earlier->st_ino;
}

static int walk_folder(struct walk *walk, const struct stat *status, const struct ancestor *parent);

static int walk_entry(struct walk *walk, int folder, const char *name, const struct ancestor *parent)
{
    const char *path = buffer_text(&walk->path);
    struct stat status;
    if (fstatat(folder, name, &status, 0) < 0) {
        if (!is_gone(errno))
            return error_errno(walk->err, "cannot look at %s", path);
        if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            walk->visitor->dangling(walk->visitor->context, path);
        return 0;
    }
    if (!S_ISDIR(status.st_mode))
        visit_file(walk->source, path, &status, walk->visitor);
    else if (walk->source->recursive || strchr(name, '='))
        return walk_folder(walk, &status, parent);
    else
        walk->visitor->skipped(walk->visitor->context, path,
                               "like Spark, a table reads a folder that is not "
                               "column=value only with the option recursiveFileLookup 'true'");
    return 0;
}

static int walk_folder(struct walk *walk, const struct stat *status, const struct ancestor *parent)
{
    const struct ancestor self = {parent, status->st_dev, status->st_ino};
    if (parent && parent->device != self.device)
        walk->visitor->mount(walk->visitor->context, buffer_text(&walk->path), status);
    for (; parent; parent = parent->parent) {
        if (parent->device == self.device && parent->inode == self.inode) {
            walk->visitor->skipped(walk->visitor->context, buffer_text(&walk->path),
                                   "it links to a folder that holds it");
            return 0;
        }
    }
    walk->visitor->folder(walk->visitor->context, buffer_text(&walk->path));
    DIR *folder = opendir(buffer_text(&walk->path));
    if (!folder) {
        walk->disturbed = true;
        return is_gone(errno) ? 0 : error_errno(walk->err, "cannot list %s", walk->path.data);
    }
    struct stat opened;
    walk->disturbed |=
        fstat(dirfd(folder), &opened) < 0 || opened.st_dev != self.device || opened.st_ino != self.inode;
    size_t length = walk->path.length;
    int result = 0;
    while (result == 0) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            result = errno ? error_errno(walk->err, "cannot list %s", buffer_text(&walk->path)) : 0;
            break;
        }
        if (listing_hides(entry->d_name))
            continue;
        buffer_add_char(&walk->path, '/');
        buffer_add(&walk->path, entry->d_name);
        result = walk_entry(walk, dirfd(folder), entry->d_name, &self);
        buffer_set_length(&walk->path, length);
    }
    closedir(folder);
    walk->disturbed |= !listing_is_same(buffer_text(&walk->path), status);
    return result;
}

enum listing_result listing_walk(const struct source *source, const struct listing_visitor *visitor,
                                 struct error *err)
{
    struct stat status;
    if (stat(source->root, &status) < 0) {
        if (errno == ENOENT)
            return LISTING_MISSING;
        error_errno(err, "cannot look at %s", source->root);
        return LISTING_FAILED;
    }
    visitor->mount(visitor->context, source->root, &status);
    if (!S_ISDIR(status.st_mode)) {
        visit_file(source, source->root, &status, visitor);
        return LISTING_COMPLETE;
    }
    struct walk walk = {source, visitor, err, {0}, false};
    buffer_add(&walk.path, source->root);
    int result = walk_folder(&walk, &status, NULL);
    buffer_free(&walk.path);
    if (result < 0)
        return LISTING_FAILED;
    return walk.disturbed ? LISTING_DISTURBED : LISTING_COMPLETE;
}

int listing_look(const struct source *source, const char *path, const struct listing_visitor *visitor,
                 struct error *err)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return is_gone(errno) ? 0 : error_errno(err, "cannot look at %s", path);
    visit_file(source, path, &status, visitor);
    return 0;
}
