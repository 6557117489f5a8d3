#include "core/storage/storage.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "core/storage/place.h"

static const struct {
    const char *schemes[2];
    const struct storage_place *place;
} places[] = {
    {{"file"}, &local_place},
    {{"s3", "s3a"}, &s3_place},
};

struct storage {
    bool read_only;
    const atomic_bool *cancelled;
    void *states[COUNT_OF(places)];
};

/* A URI, taken apart. */
struct location {
    size_t row;
    const struct storage_place *place;
    const char *path;
    void *state;
};

struct storage_reader {
    const struct storage_place *place;
    const atomic_bool *cancelled;
    void *file;
    char *uri;
    struct storage_info info;
    int64_t offset, end;
};

struct storage *storage_new(const struct aws_options *options)
{
    struct storage *storage = xcalloc(1, sizeof *storage);
    storage->read_only = options->read_only;
    storage->cancelled = options->cancelled;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i].place->start)
            storage->states[i] = places[i].place->start(options);
    return storage;
}

void storage_free(struct storage *storage)
{
    if (!storage)
        return;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i].place->stop)
            places[i].place->stop(storage->states[i]);
    free(storage);
}

static bool has_scheme(const char *uri, const char *scheme)
{
    return scheme && strncasecmp(uri, scheme, strlen(scheme)) == 0 && uri[strlen(scheme)] == ':';
}

MUST_CHECK static int parse(struct location *out, const char *uri, struct error *err)
{
    if (*uri == '/') {
        *out = (struct location){.place = &local_place, .path = uri};
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(places); i++)
        for (size_t j = 0; j < COUNT_OF(places[i].schemes); j++)
            if (has_scheme(uri, places[i].schemes[j])) {
                const struct storage_place *place = places[i].place;
                *out = (struct location){i, place, place->path_of(strchr(uri, ':') + 1, err), NULL};
                return out->path ? 0 : -1;
            }
    return error_set(err, ERROR_USAGE, "expected an absolute path, or a URI with file://, s3:// or s3a://");
}

MUST_CHECK static int check_cancelled(const atomic_bool *cancelled, struct error *err)
{
    return cancelled && atomic_load(cancelled) ? error_set(err, ERROR_CANCELLED, "cancelled") : 0;
}

MUST_CHECK static int locate(struct location *out, const struct storage *storage, const char *uri,
                             struct error *err)
{
    if (parse(out, uri, err) < 0)
        return -1;
    out->state = storage->states[out->row];
    return check_cancelled(storage->cancelled, err);
}

MUST_CHECK static int locate_for_change(struct location *out, const struct storage *storage, const char *uri,
                                        struct error *err)
{
    return storage->read_only ? error_set(err, ERROR_READ_ONLY, "read-only mode")
                              : locate(out, storage, uri, err);
}

int storage_check_uri(const char *uri, struct error *err)
{
    struct location at;
    return parse(&at, uri, err) < 0 ? error_prefix(err, "%s", uri) : 0;
}

const char *storage_local_path(const char *uri)
{
    struct location at;
    return parse(&at, uri, NULL) == 0 && at.place == &local_place ? at.path : NULL;
}

char *storage_join(const char *folder, const char *name)
{
    return xasprintf("%s%s%s", folder, text_has_suffix(folder, "/") ? "" : "/", name);
}

bool storage_contains(const char *folder, const char *uri)
{
    struct location outer;
    struct location inner;
    if (parse(&outer, folder, NULL) < 0 || parse(&inner, uri, NULL) < 0 || outer.place != inner.place)
        return false;
    char *prefix = storage_join(outer.path, "");
    char *path = storage_join(inner.path, "");
    bool within = text_has_prefix(path, prefix) && !strstr(path, "/../");
    free(path);
    free(prefix);
    return within;
}

struct visiting {
    struct place_listing base;
    const struct storage *storage;
    const struct storage_listing *listing;
    bool stopped; /* by the visitor, whose error needs no context */
};

MUST_CHECK static int visit(struct place_listing *base, const char *name, const struct storage_info *info,
                            struct error *err)
{
    struct visiting *visiting = (struct visiting *)base;
    if (check_cancelled(visiting->storage->cancelled, err) < 0)
        return -1;
    char *uri = storage_join(visiting->listing->folder, name);
    struct storage_entry entry = {.uri = uri, .name = name, .is_folder = !info};
    if (info)
        entry.info = *info;
    visiting->stopped = visiting->listing->visit(visiting->listing->context, &entry, err) < 0;
    free(uri);
    return visiting->stopped ? -1 : 0;
}

int storage_list(struct storage *storage, const struct storage_listing *listing, struct error *err)
{
    struct visiting visiting = {{listing->shallow, visit}, storage, listing, false};
    struct location at;
    if (locate(&at, storage, listing->folder, err) < 0 ||
        at.place->list(at.state, at.path, &visiting.base, err) < 0)
        return visiting.stopped ? -1 : error_prefix(err, "cannot list %s", listing->folder);
    return 0;
}

int storage_stat(struct storage_info *out, struct storage *storage, const char *uri, struct error *err)
{
    struct location at;
    if (locate(&at, storage, uri, err) < 0 || at.place->stat(out, at.state, at.path, err) < 0)
        return error_prefix(err, "cannot read %s", uri);
    return 0;
}

int storage_open(struct storage_reader **out, struct storage *storage, const char *uri,
                 struct storage_range range, struct error *err)
{
    if (range.offset < 0 || range.length < 0)
        return error_set(err, ERROR_MALFORMED, "cannot read %s: the range is negative", uri);
    if (range.length > INT64_MAX - range.offset)
        range.length = 0;
    struct location at;
    struct storage_reader reader = {.cancelled = storage->cancelled, .offset = range.offset};
    if (locate(&at, storage, uri, err) < 0 ||
        at.place->open(&reader.file, &reader.info, at.state, at.path, range, err) < 0)
        return error_prefix(err, "cannot read %s", uri);
    if (range.etag && !text_equal(range.etag, reader.info.etag)) {
        at.place->close(reader.file);
        return error_set(err, ERROR_CONFLICT, "cannot read %s: " STORAGE_CHANGED, uri);
    }
    reader.place = at.place;
    reader.uri = xstrdup(uri);
    reader.end = range.length && range.offset + range.length < reader.info.size ? range.offset + range.length
                                                                                : reader.info.size;
    *out = xmalloc(sizeof reader);
    **out = reader;
    return 0;
}

const struct storage_info *storage_reader_info(const struct storage_reader *reader)
{
    return &reader->info;
}

static size_t bytes_left(const struct storage_reader *reader)
{
    return reader->offset < reader->end ? (size_t)(reader->end - reader->offset) : 0;
}

ssize_t storage_read(struct storage_reader *reader, void *bytes, size_t room, struct error *err)
{
    if (room > bytes_left(reader))
        room = bytes_left(reader);
    if (room == 0)
        return 0;
    ssize_t got = -1;
    if (check_cancelled(reader->cancelled, err) == 0)
        got = reader->place->read(reader->file, reader->offset, bytes, room, err);
    if (got < 0)
        return error_prefix(err, "cannot read %s", reader->uri);
    reader->offset += got;
    return got;
}

void storage_close(struct storage_reader *reader)
{
    if (!reader)
        return;
    reader->place->close(reader->file);
    free(reader->uri);
    free(reader);
}

int storage_load(struct buffer *out, struct storage_info *info, struct storage *storage, const char *uri,
                 struct storage_range range, size_t limit, struct error *err)
{
    struct storage_reader *reader = NULL;
    if (storage_open(&reader, storage, uri, range, err) < 0)
        return -1;
    size_t before = out->length;
    ssize_t got = 0;
    if (bytes_left(reader) > limit)
        got = error_set(err, ERROR_MALFORMED, "cannot read %s: it is larger than %zu bytes", uri, limit);
    for (size_t left; got >= 0 && (left = bytes_left(reader));) {
        got = storage_read(reader, buffer_reserve(out, left), left, err);
        buffer_set_length(out, got < 0 ? before : out->length + (size_t)got);
    }
    if (got >= 0 && info)
        *info = reader->info;
    storage_close(reader);
    return got < 0 ? -1 : 0;
}

int storage_write(char etag[STORAGE_ETAG_SIZE], struct storage *storage, const char *uri,
                  const struct storage_write *write, struct error *err)
{
    char unwanted[STORAGE_ETAG_SIZE] = "";
    struct location at;
    if (locate_for_change(&at, storage, uri, err) < 0 ||
        at.place->write(etag ? etag : unwanted, at.state, at.path, write, err) < 0)
        return error_prefix(err, "cannot write %s", uri);
    return 0;
}

int storage_remove(struct storage *storage, const char *uri, struct error *err)
{
    struct location at;
    if (locate_for_change(&at, storage, uri, err) < 0 || at.place->remove(at.state, at.path, err) < 0)
        return error_prefix(err, "cannot remove %s", uri);
    return 0;
}
