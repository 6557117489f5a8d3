#include "lib/table/inference.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/table/listing.h"
#include "lib/table/object.h"
#include "lib/table/partition.h"
#include "lib/table/reader.h"

enum {
    SAMPLED_FILES = 10
};

struct candidates {
    struct candidate {
        char *path, *etag;
        uint64_t size;
    } * items;
    size_t count;
};

static void add_candidate(struct candidates *files, const char *path, const char *etag, int64_t size)
{
    if (size)
        *ARRAY_PUSH(files->items, files->count) =
            (struct candidate){xstrdup(path), xstrdup(etag), (uint64_t)size};
}

static void on_file(void *context, const char *path, const struct stat *status)
{
    add_candidate(context, path, NULL, status->st_size);
}

static void on_object(void *context, const char *uri, const struct storage_info *info)
{
    add_candidate(context, uri, info->etag, info->size);
}

static void pass_path(void *context, const char *path)
{
    (void)context, (void)path;
}

static void pass_mount(void *context, const char *path, const struct stat *status)
{
    (void)context, (void)path, (void)status;
}

static void pass_skipped(void *context, const char *path, const char *why)
{
    (void)context, (void)path, (void)why;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct candidate *)a)->path, ((const struct candidate *)b)->path);
}

MUST_CHECK static int sample_file(struct shape *columns, const struct source *source,
                                  const struct candidate *file, struct error *err)
{
    struct object object = {.source = source, .uri = file->path, .etag = file->etag, .size = file->size};
    int fd = source->is_remote ? -1 : open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (!source->is_remote && fd < 0)
        return error_errno(err, "cannot read %s", file->path);
    struct reader reader;
    bool sound = reader_open(&reader, source,
                             fd < 0 ? table_file_remote(&object)
                                    : table_file_local(fd, file->path, file->size)) == 0 &&
                 (source->format->infer(&reader, columns) != READ_FAILED ||
                  (reader.incomplete && columns->member_count));
    int result = sound ? 0 : error_copy(err, &reader.err);
    reader_close(&reader);
    object_close(&object);
    if (fd >= 0)
        close(fd);
    return result;
}

static void add_folders(struct shape *partitions, const struct source *source, const char *path)
{
    const struct time_style iso = {0};
    char *copy = xstrdup(path + strlen(source->root));
    for (char *rest = copy, *folder = NULL; (folder = strsep(&rest, "/")) && rest;) {
        char *value = strchr(folder, '=');
        if (!value || value == folder)
            continue;
        *value++ = '\0';
        struct shape *column =
            shape_field(partitions, (struct slice){folder, slice_unescape(folder, slice_of(folder))});
        /* month=03 is a number, as in Spark. */
        size_t digits = strspn(value, "0123456789");
        if (digits && digits <= 9 && !value[digits])
            shape_add(column, FLINTOP_INT);
        else if (strspn(value, "0123456789-") == strlen(value) && *value)
            shape_add_text(column, slice_of(value), &iso);
        else if (*value && !text_equal(value, NULL_PARTITION))
            shape_add(column, FLINTOP_STRING);
    }
    free(copy);
}

int inference_run(struct shape *columns, struct shape *partitions, const struct source *source,
                  struct error *err)
{
    struct candidates files = {0};
    const struct listing_visitor visitor = {&files,       pass_path, pass_mount, on_file,
                                            pass_skipped, pass_path, on_object,  NULL};
    int result = listing_walk(source, &visitor, err) == LISTING_FAILED ? -1 : 0;
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, compare_paths);
    /* From the first to the last, which in a lake are the oldest and the newest. */
    size_t samples = files.count < SAMPLED_FILES ? files.count : SAMPLED_FILES;
    for (size_t i = 0; i < samples && result == 0; i++)
        result =
            sample_file(columns, source, &files.items[i ? i * (files.count - 1) / (samples - 1) : 0], err);
    for (size_t i = 0; i < files.count; i++) {
        if (!source->recursive)
            add_folders(partitions, source, files.items[i].path);
        free(files.items[i].path);
        free(files.items[i].etag);
    }
    free(files.items);
    if (result == 0 && !columns->member_count)
        return error_set(err, ERROR_USAGE,
                         "%s has no %s from which to infer the columns; list them after the table's name",
                         source->root, files.count ? "row" : "file");
    return result;
}
