#include "lib/table/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "lib/table/partition.h"
#include "lib/table/stream_sink.h"

#define NOT_A_PARTITION                                                                                     \
    "like Spark, a table reads a folder that is not column=value only with the option recursiveFileLookup " \
    "'true'"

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
    bool disturbed, found;
    struct stream_sink sink;
    /* Of a remote table. They are visited once the listing has shown whether a Spark stream wrote them. */
    struct listed_object {
        char *uri;
        struct storage_info info;
    } * objects;
    size_t object_count;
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

static bool belongs(const struct source *source, const char *path, int64_t size,
                    const struct listing_visitor *visitor)
{
    if (source->name_filter && fnmatch(source->name_filter, strrchr(path, '/') + 1, 0) != 0)
        return false;
    bool placed = partition_is_complete(source, path);
    if (!placed && size)
        visitor->skipped(visitor->context, path,
                         "it is not in a column=value folder for each partition column");
    return placed;
}

static void visit_file(const struct source *source, const char *path, const struct stat *status,
                       const struct listing_visitor *visitor)
{
    if (S_ISREG(status->st_mode) && belongs(source, path, status->st_size, visitor))
        visitor->file(visitor->context, path, status);
}

static bool is_committed(const struct walk *walk, const char *path)
{
    if (stream_sink_admits(&walk->sink, path))
        return true;
    if (!walk->visitor->uncommitted || !walk->visitor->uncommitted(walk->visitor->context, path))
        walk->visitor->skipped(walk->visitor->context, path,
                               "the Spark stream has not committed it in " STREAM_SINK_FOLDER);
    return false;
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
    if (!S_ISDIR(status.st_mode) && !is_committed(walk, path))
        return 0;
    if (!S_ISDIR(status.st_mode))
        visit_file(walk->source, path, &status, walk->visitor);
    else if (walk->source->recursive || strchr(name, '='))
        return walk_folder(walk, &status, parent);
    else
        walk->visitor->skipped(walk->visitor->context, path, NOT_A_PARTITION);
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

/* Holds each part of an object's name to the rules for files and folders. */
static bool is_reachable(struct walk *walk, const char *name)
{
    buffer_reset(&walk->path);
    buffer_add(&walk->path, walk->source->root);
    for (const char *end = NULL;; name = end + 1) {
        end = strchrnul(name, '/');
        buffer_add_char(&walk->path, '/');
        buffer_append(&walk->path, name, (size_t)(end - name));
        const char *part = walk->path.data + walk->path.length - (end - name);
        if (listing_hides(part))
            return false;
        if (!*end)
            return true;
        if (!*part || (!walk->source->recursive && !strchr(part, '='))) {
            walk->visitor->skipped(walk->visitor->context, walk->path.data,
                                   *part ? NOT_A_PARTITION : "Spark reads no name with two slashes in a row");
            return false;
        }
    }
}

MUST_CHECK static int visit_object(void *context, const struct storage_entry *entry, struct error *err)
{
    struct walk *walk = context;
    /* A checkpoint that is kept here does not show that the table's files are. */
    walk->found |= !is_checkpoint(strrchr(entry->uri, '/') + 1);
    if (text_has_prefix(entry->name, STREAM_SINK_FOLDER "/")) {
        walk->sink.present = true;
        text_list_add(&walk->sink.batches, entry->name + strlen(STREAM_SINK_FOLDER "/"));
    } else if (is_reachable(walk, entry->name)) {
        *ARRAY_PUSH(walk->objects, walk->object_count) =
            (struct listed_object){xstrdup(entry->uri), entry->info};
    }
    return source_check_stop(walk->source, err);
}

static enum listing_result list_objects(const struct source *source, const struct listing_visitor *visitor,
                                        struct error *err)
{
    struct walk walk = {.source = source, .visitor = visitor};
    const struct storage_listing listing = {.folder = source->root, .visit = visit_object, .context = &walk};
    int result =
        storage_list(source->storage, &listing, err) < 0 ? -1 : stream_sink_load(&walk.sink, source, err);
    for (size_t i = 0; i < walk.object_count; i++) {
        struct listed_object *object = &walk.objects[i];
        if (result == 0 && is_committed(&walk, object->uri) &&
            belongs(source, object->uri, object->info.size, visitor))
            visitor->object(visitor->context, object->uri, &object->info);
        free(object->uri);
    }
    free(walk.objects);
    stream_sink_release(&walk.sink);
    buffer_free(&walk.path);
    if (result < 0)
        return LISTING_FAILED;
    if (walk.found)
        return LISTING_COMPLETE;
    /* The location may name one object, unless it is a whole bucket. */
    struct storage_info info;
    if (strrchr(source->root, '/')[-1] == '/')
        return LISTING_MISSING;
    if (storage_stat(&info, source->storage, source->root, err) < 0)
        return err->kind == ERROR_NOT_FOUND || err->kind == ERROR_FORBIDDEN ? LISTING_MISSING
                                                                            : LISTING_FAILED;
    if (belongs(source, source->root, info.size, visitor))
        visitor->object(visitor->context, source->root, &info);
    return LISTING_COMPLETE;
}

enum listing_result listing_walk(const struct source *source, const struct listing_visitor *visitor,
                                 struct error *err)
{
    if (source->is_remote)
        return list_objects(source, visitor, err);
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
    struct walk walk = {.source = source, .visitor = visitor, .err = err};
    buffer_printf(&walk.path, "%s/" STREAM_SINK_FOLDER, source->root);
    if (stream_sink_is_here(source))
        visitor->folder(visitor->context, walk.path.data); /* so that a commit is noticed */
    buffer_set_length(&walk.path, strlen(source->root));
    int result = stream_sink_load(&walk.sink, source, err) < 0 ? -1 : walk_folder(&walk, &status, NULL);
    stream_sink_release(&walk.sink);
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
