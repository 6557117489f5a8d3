/* The file is text: a heading, "flintop-checkpoint FORMAT UUID LENGTH", then a line for each commit,
 * "CRC32 {changes}", where null removes a key. LENGTH is moved up only after a commit is on disk. So a bad
 * line beyond it is a commit that a crash cut short, and anything missing before it is damage: falling back
 * to an older state could claim rows that have since been deleted. */
#include "core/local/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/scan.h"
#include "core/config/path.h"

#define MAGIC "flintop-checkpoint "
#define FORMAT 1
#define CHECKSUM_WIDTH 9 /* with its space */
#define UUID_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
#define LONGEST_UUID 64
/* The file is written afresh once it is twice its live content and this much more. */
#define SLACK_BYTES 65536
#define KEYS_PER_LINE 1000
#define LARGEST_OBJECT ((size_t)1 << 30)
#define HOLDS_SPARKS "%s holds Spark's checkpoint: give checkpoint_location another folder"

struct checkpoint {
    char *path, *uuid;
    int lock_fd;
    json_t *values, *changes;
    size_t length;     /* of the file's sound part; 0: it must be written afresh */
    size_t live_bytes; /* roughly what a fresh file would take */
    bool bad_text;
    struct storage *storage;    /* NULL on this machine */
    struct storage_info info;   /* of the object as it was last read or written; no ETag if there is none */
    checkpoint_visitor *replay; /* with this, `values` is not kept */
    void *replay_context;
};

static bool holds(const char *folder, const char *name, mode_t type)
{
    struct stat status;
    char *path = xasprintf("%s/%s", folder, name);
    bool found = stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
    free(path);
    return found;
}

bool checkpoint_is_sparks(const char *folder)
{
    return holds(folder, "offsets", S_IFDIR) || holds(folder, "commits", S_IFDIR) ||
           holds(folder, "metadata", S_IFREG);
}

bool checkpoint_is_remote(const char *folder)
{
    return folder && storage_check_uri(folder, NULL) == 0 && !storage_local_path(folder);
}

static struct storage *open_storage(const struct settings *settings)
{
    const struct aws_options options = settings_aws(settings);
    return storage_new(&options);
}

static char *path_of(const char *folder, const char *uuid)
{
    return xasprintf("%s%sflintop-%s.checkpoint", folder, text_has_suffix(folder, "/") ? "" : "/", uuid);
}

int checkpoint_check_folder(const char *folder, struct error *err)
{
    if (checkpoint_is_remote(folder))
        return 0;
    if (text_is_empty(folder) || strstr(folder, "://"))
        return error_set(
            err, ERROR_REFUSED,
            "the checkpoint location '%s' is neither a folder on this machine nor like s3://bucket/folder",
            text_or(folder, ""));
    if (checkpoint_is_sparks(folder))
        return error_set(err, ERROR_REFUSED, HOLDS_SPARKS, folder);
    return path_check_writable(folder, err) < 0 ? error_prefix(err, "cannot keep a checkpoint in %s", folder)
                                                : 0;
}

/* The uuid comes from the cluster, and becomes part of a path. */
MUST_CHECK static int check_uuid(const char *uuid, struct error *err)
{
    if (text_is_empty(uuid) || strlen(uuid) > LONGEST_UUID || uuid[strspn(uuid, UUID_LETTERS)])
        return error_set(err, ERROR_MALFORMED, "'%s' is not an index's uuid", text_or(uuid, ""));
    return 0;
}

/* Removes the files whose names start with "flintop-UUID." and `rest`. */
MUST_CHECK static int remove_files(const char *folder, const char *uuid, const char *rest, struct error *err)
{
    struct text_list names = {0};
    char *prefix = xasprintf("flintop-%s.%s", uuid, rest);
    int rc = folder_list(&names, folder, err);
    for (size_t i = 0; i < names.count && rc == 0; i++) {
        char *path = xasprintf("%s/%s", folder, names.items[i]);
        if (text_has_prefix(names.items[i], prefix) && unlink(path) < 0)
            rc = error_errno(err, "cannot remove %s", path);
        free(path);
    }
    free(prefix);
    text_list_free(&names);
    return rc;
}

MUST_CHECK static int remove_object(const struct settings *settings, const char *folder, const char *uuid,
                                    struct error *err)
{
    struct storage *storage = open_storage(settings);
    char *path = path_of(folder, uuid);
    int rc = storage_remove(storage, path, err);
    free(path);
    storage_free(storage);
    return rc;
}

int checkpoint_remove(const struct settings *settings, const char *folder, const char *uuid,
                      struct error *err)
{
    if (check_uuid(uuid, err) < 0)
        return -1;
    if (checkpoint_is_remote(folder))
        return remove_object(settings, folder, uuid, err);
    if (remove_files(folder, uuid, "", err) < 0)
        return -1;
    rmdir(folder);
    return 0;
}

static size_t weight(const char *key, const json_t *value)
{
    return json_is_string(value) ? strlen(key) + json_string_length(value) + sizeof "\"\":\"\"" : 0;
}

static void apply(struct checkpoint *checkpoint, const char *key, json_t *value)
{
    checkpoint->live_bytes += weight(key, value) - weight(key, json_object_get(checkpoint->values, key));
    if (json_is_string(value))
        json_object_set(checkpoint->values, key, value);
    else
        json_object_del(checkpoint->values, key);
}

static char *heading_new(const char *uuid, size_t length)
{
    return xasprintf(MAGIC "%d %s %016zu\n", FORMAT, uuid, length);
}

static unsigned long checksum(const char *bytes, size_t length)
{
    return crc32_z(0, (const Bytef *)bytes, length);
}

static void add_line(struct buffer *out, const json_t *changes)
{
    char *text = json_compact(changes);
    buffer_printf(out, "%08lx ", checksum(text, strlen(text)));
    buffer_add(out, text);
    buffer_add_char(out, '\n');
    free(text);
}

/* One commit may name every file of a table, and a tree of it would take three times its size. */
static bool replay_line(const struct checkpoint *checkpoint, const char *text)
{
    struct scanner scanner = scan_start(text);
    struct token name;
    bool is_object = scan_object(&scanner);
    while (is_object && scan_member(&name, &scanner)) {
        char *key = token_text(name), *value = token_text(scan_value(&scanner));
        if (key)
            checkpoint->replay(key, value, checkpoint->replay_context);
        free(key);
        free(value);
    }
    return is_object && !scanner.failed;
}

static bool read_line(struct checkpoint *checkpoint, const char *line, size_t length)
{
    if (length <= CHECKSUM_WIDTH + 1 || line[length - 1] != '\n')
        return false;
    const char *text = line + CHECKSUM_WIDTH;
    length -= CHECKSUM_WIDTH + 1;
    if (strtoul(line, NULL, 16) != checksum(text, length) || text[-1] != ' ')
        return false;
    if (checkpoint->replay)
        return replay_line(checkpoint, text);
    json_t *changes = json_loadb(text, length, 0, NULL);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(changes, key, value)
    {
        apply(checkpoint, key, value);
    }
    bool sound = json_is_object(changes);
    json_decref(changes);
    return sound;
}

MUST_CHECK static int report_damage(const struct checkpoint *checkpoint, const char *what, struct error *err)
{
    return error_set(err, ERROR_MALFORMED,
                     "the checkpoint %s is damaged: %s. Delete that file and try again: every row is then "
                     "written afresh, and none is lost or doubled",
                     checkpoint->path, what);
}

MUST_CHECK static int read_heading(size_t *committed, const struct checkpoint *checkpoint, const char *line,
                                   struct error *err)
{
    long format = text_has_prefix(line, MAGIC) ? strtol(line + strlen(MAGIC), NULL, 10) : 0;
    if (format > FORMAT)
        return error_too_new(err, checkpoint->path, format, FORMAT);
    const char *last_space = strrchr(line, ' ');
    *committed = last_space ? strtoull(last_space, NULL, 10) : 0;
    char *expected = heading_new(checkpoint->uuid, *committed);
    bool sound = text_equal(line, expected);
    free(expected);
    return sound ? 0 : report_damage(checkpoint, "its first line is cut short or names another index", err);
}

MUST_CHECK static int load(struct checkpoint *checkpoint, FILE *file, struct error *err)
{
    char *line = NULL;
    size_t capacity = 0;
    size_t committed = 0;
    ssize_t got = getline(&line, &capacity, file);
    int rc = read_heading(&committed, checkpoint, got > 0 ? line : "", err);
    if (rc == 0) {
        do
            checkpoint->length += (size_t)got;
        while ((got = getline(&line, &capacity, file)) > 0 && read_line(checkpoint, line, (size_t)got));
    }
    if (ferror(file))
        rc = error_errno(err, "cannot read %s", checkpoint->path);
    else if (rc == 0 && checkpoint->length < committed)
        rc = report_damage(checkpoint, "part of it is missing or changed", err);
    free(line);
    return rc;
}

MUST_CHECK static int load_file(struct checkpoint *checkpoint, struct error *err)
{
    struct stat status;
    FILE *file = fopen(checkpoint->path, "re");
    if (!file && errno == ENOENT)
        return error_set(err, ERROR_NOT_FOUND, "there is no %s", checkpoint->path);
    int rc = 0;
    if (!file || fstat(fileno(file), &status) < 0) {
        rc = error_errno(err, "cannot read %s", checkpoint->path);
    } else {
        checkpoint->info.modified_ms = status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000;
        rc = load(checkpoint, file, err);
    }
    if (file)
        fclose(file);
    return rc;
}

MUST_CHECK static int lock_and_load(struct checkpoint *checkpoint, const char *folder, struct error *err)
{
    char *lock_path = xasprintf("%s/flintop-%s.lock", folder, checkpoint->uuid);
    checkpoint->lock_fd = file_lock(lock_path, err);
    free(lock_path);
    if (checkpoint->lock_fd < 0)
        return -1;
    IGNORE_FAILURE(
        remove_files(folder, checkpoint->uuid, "checkpoint.", NULL)); /* what a killed rewrite left behind */
    struct error why;
    return load_file(checkpoint, &why) == 0 || why.kind == ERROR_NOT_FOUND ? 0 : error_copy(err, &why);
}

MUST_CHECK static int load_object(struct checkpoint *checkpoint, struct error *err)
{
    struct buffer bytes = {0};
    int rc = storage_load(&bytes, &checkpoint->info, checkpoint->storage, checkpoint->path,
                          (struct storage_range){0}, LARGEST_OBJECT, err);
    FILE *file = rc == 0 ? fmemopen((char *)buffer_text(&bytes), bytes.length, "r") : NULL;
    if (rc == 0)
        rc = file ? load(checkpoint, file, err) : error_errno(err, "cannot read %s", checkpoint->path);
    if (file)
        fclose(file);
    buffer_free(&bytes);
    return rc;
}

/* Spark writes `metadata` before anything else. */
MUST_CHECK static int check_not_sparks(struct storage *storage, const char *folder, struct error *err)
{
    struct storage_info info;
    struct error why;
    char *uri = storage_join(folder, "metadata");
    int rc = storage_stat(&info, storage, uri, &why);
    free(uri);
    if (rc == 0)
        return error_set(err, ERROR_REFUSED, HOLDS_SPARKS, folder);
    return why.kind == ERROR_NOT_FOUND ? 0 : error_copy(err, &why);
}

MUST_CHECK static int open_object(struct checkpoint *checkpoint, const struct settings *settings,
                                  const char *folder, struct error *err)
{
    struct error why;
    checkpoint->lock_fd = -1;
    checkpoint->storage = open_storage(settings);
    if (load_object(checkpoint, &why) == 0)
        return 0;
    return why.kind == ERROR_NOT_FOUND ? check_not_sparks(checkpoint->storage, folder, err)
                                       : error_copy(err, &why);
}

int checkpoint_open(struct checkpoint **out, const struct settings *settings, const char *folder,
                    const char *uuid, struct error *err)
{
    if (check_uuid(uuid, err) < 0 || checkpoint_check_folder(folder, err) < 0)
        return -1;
    struct checkpoint *checkpoint = xcalloc(1, sizeof *checkpoint);
    checkpoint->path = path_of(folder, uuid);
    checkpoint->uuid = xstrdup(uuid);
    checkpoint->values = json_object();
    checkpoint->changes = json_object();
    int rc = checkpoint_is_remote(folder) ? open_object(checkpoint, settings, folder, err)
                                          : lock_and_load(checkpoint, folder, err);
    if (rc < 0) {
        checkpoint_free(checkpoint);
        return -1;
    }
    *out = checkpoint;
    return 0;
}

int checkpoint_replay(int64_t *committed_ms, struct storage *storage, const char *folder, const char *uuid,
                      checkpoint_visitor *visit, void *context, struct error *err)
{
    if (check_uuid(uuid, err) < 0)
        return -1;
    struct checkpoint checkpoint = {.path = path_of(folder, uuid),
                                    .uuid = xstrdup(uuid),
                                    .storage = storage,
                                    .replay = visit,
                                    .replay_context = context};
    int rc = checkpoint_is_remote(folder) ? load_object(&checkpoint, err) : load_file(&checkpoint, err);
    *committed_ms = checkpoint.info.modified_ms;
    free(checkpoint.path);
    free(checkpoint.uuid);
    return rc;
}

void checkpoint_free(struct checkpoint *checkpoint)
{
    if (!checkpoint)
        return;
    if (checkpoint->lock_fd >= 0)
        close(checkpoint->lock_fd);
    storage_free(checkpoint->storage);
    json_decref(checkpoint->values);
    json_decref(checkpoint->changes);
    free(checkpoint->path);
    free(checkpoint->uuid);
    free(checkpoint);
}

const char *checkpoint_get(const struct checkpoint *checkpoint, const char *key)
{
    return json_string_value(json_object_get(checkpoint->values, key));
}

void checkpoint_put(struct checkpoint *checkpoint, const char *key, const char *value)
{
    if (text_equal(value, checkpoint_get(checkpoint, key)))
        return;
    json_t *change = value ? json_string(value) : json_null();
    if (json_object_set_new(checkpoint->changes, key, change) < 0)
        checkpoint->bad_text = true;
    else
        apply(checkpoint, key, change);
}

void checkpoint_each(const struct checkpoint *checkpoint,
                     void (*visit)(const char *key, const char *value, void *context), void *context)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(checkpoint->values, key, value)
    {
        visit(key, json_string_value(value), context);
    }
}

MUST_CHECK static int write_object(struct checkpoint *checkpoint, const struct buffer *bytes,
                                   struct error *err)
{
    const struct storage_info known = checkpoint->info;
    const struct storage_write write = {bytes->data, bytes->length, !known.etag[0],
                                        known.etag[0] ? known.etag : NULL};
    struct error why;
    if (storage_write(checkpoint->info.etag, checkpoint->storage, checkpoint->path, &write, &why) == 0)
        return 0;
    checkpoint->info = known;
    if (why.kind != ERROR_CONFLICT)
        return error_copy(err, &why);
    return error_set(
        err, ERROR_CONFLICT,
        "something else has changed or removed the checkpoint %s, so this job ends; the next one "
        "starts from what is there",
        checkpoint->path);
}

MUST_CHECK static int write_afresh(struct checkpoint *checkpoint, struct error *err)
{
    struct buffer bytes = {0};
    char *heading = heading_new(checkpoint->uuid, 0);
    buffer_add(&bytes, heading);
    free(heading);
    json_t *some = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(checkpoint->values, key, value)
    {
        json_object_set(some, key, value);
        if (json_object_size(some) == KEYS_PER_LINE) {
            add_line(&bytes, some);
            json_object_clear(some);
        }
    }
    add_line(&bytes, some);
    json_decref(some);
    heading = heading_new(checkpoint->uuid, bytes.length);
    memcpy(bytes.data, heading, strlen(heading));
    free(heading);
    int rc = checkpoint->storage ? write_object(checkpoint, &bytes, err)
                                 : file_replace(checkpoint->path, bytes.data, bytes.length, err);
    if (rc == 0)
        checkpoint->length = bytes.length;
    buffer_free(&bytes);
    return rc;
}

MUST_CHECK static int append(struct checkpoint *checkpoint, int fd, struct error *err)
{
    struct buffer line = {0};
    add_line(&line, checkpoint->changes);
    size_t length = checkpoint->length + line.length;
    char *heading = heading_new(checkpoint->uuid, length);
    int rc = 0;
    if (fd_write_all(fd, line.data, line.length) < 0 || fdatasync(fd) < 0 || lseek(fd, 0, SEEK_SET) < 0 ||
        fd_write_all(fd, heading, strlen(heading)) < 0)
        rc = error_errno(err, "cannot write %s", checkpoint->path);
    checkpoint->length = rc == 0 ? length : 0;
    free(heading);
    buffer_free(&line);
    return rc;
}

int checkpoint_commit(struct checkpoint *checkpoint, struct error *err)
{
    if (checkpoint->bad_text)
        return error_set(err, ERROR_FAILED, "a checkpoint's keys and values must be UTF-8");
    if (json_object_size(checkpoint->changes) == 0)
        return 0;
    bool worth_keeping = !checkpoint->storage && checkpoint->length &&
                         checkpoint->length < 2 * checkpoint->live_bytes + SLACK_BYTES;
    int fd = worth_keeping ? open(checkpoint->path, O_WRONLY | O_CLOEXEC) : -1;
    /* Any other length means a torn last line, or a file that was changed from outside. */
    bool intact = fd >= 0 && lseek(fd, 0, SEEK_END) == (off_t)checkpoint->length;
    int rc = intact ? append(checkpoint, fd, err) : write_afresh(checkpoint, err);
    if (fd >= 0)
        close(fd);
    if (rc == 0) {
        json_decref(
            checkpoint->changes); /* clearing would keep, and walk, the buckets of the largest commit */
        checkpoint->changes = json_object();
    }
    return rc;
}
