#include "lib/table/stream_sink.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/storage/storage.h"

#define COMPACT ".compact"
#define LONGEST_BATCH ((size_t)1 << 30)

bool stream_sink_is_here(const struct source *source)
{
    char *folder = storage_join(source->root, STREAM_SINK_FOLDER);
    struct stat status;
    bool here = !source->is_remote && stat(folder, &status) == 0 && S_ISDIR(status.st_mode);
    free(folder);
    return here;
}

MUST_CHECK static int add_batch_name(void *context, const struct storage_entry *entry, struct error *err)
{
    (void)err;
    text_list_add(context, entry->name);
    return 0;
}

/* Spark gives each file a name of its own, so the rest of the path is left out. The folder may then be moved.
 */
static bool add_entry(struct stream_sink *sink, const char *line)
{
    json_t *entry = json_loads(line, 0, NULL);
    const char *path = json_string_value(json_object_get(entry, "path"));
    const char *name = path ? strrchr(path, '/') : NULL;
    if (name) {
        char *plain = xstrdup(name + 1);
        plain[slice_unescape(plain, slice_of(name + 1))] = '\0';
        text_list_take(&sink->committed, plain);
    }
    json_decref(entry);
    return name != NULL;
}

MUST_CHECK static int read_batch(struct stream_sink *sink, struct storage *storage, const char *uri,
                                 struct error *err)
{
    struct buffer text = {0};
    int result = storage_load(&text, NULL, storage, uri, (struct storage_range){0}, LONGEST_BATCH, err);
    char *rest = text.data;
    bool sound = rest && text_equal(strsep(&rest, "\n"), "v1");
    for (const char *line = NULL; sound && (line = strsep(&rest, "\n"));)
        sound = !*line || add_entry(sink, line);
    buffer_free(&text);
    if (result < 0)
        return error_prefix(err, "cannot tell which files the Spark stream has committed");
    return sound ? 0
                 : error_set(err, ERROR_MALFORMED,
                             "%s is not a list of committed files in the format v1; mend it, or "
                             "remove " STREAM_SINK_FOLDER " to read every file",
                             uri);
}

/* A compact batch holds all those before it. A missing batch is an error, or its files would lose their rows.
 */
MUST_CHECK static int read_batches(struct stream_sink *sink, struct storage *storage, const char *folder,
                                   struct error *err)
{
    int64_t compact = -1, last = -1;
    for (size_t i = 0; i < sink->batches.count; i++) {
        const char *name = sink->batches.items[i], *end = name + strspn(name, "0123456789");
        if (end == name || end - name > 18 || (*end && !text_equal(end, COMPACT)))
            continue;
        int64_t number = strtoll(name, NULL, 10);
        last = number > last ? number : last;
        compact = *end && number > compact ? number : compact;
    }
    int result = 0;
    for (int64_t number = compact < 0 ? 0 : compact; number <= last && result == 0; number++) {
        char *uri = xasprintf("%s/%" PRId64 "%s", folder, number, number == compact ? COMPACT : "");
        result = read_batch(sink, storage, uri, err);
        free(uri);
    }
    text_list_sort(&sink->committed);
    return result;
}

int stream_sink_load(struct stream_sink *sink, const struct source *source, struct error *err)
{
    sink->present |= stream_sink_is_here(source);
    if (!sink->present)
        return 0;
    char *folder = storage_join(source->root, STREAM_SINK_FOLDER);
    struct storage *own = source->is_remote ? NULL : storage_new(&(struct aws_options){0});
    const struct storage_listing listing = {folder, true, add_batch_name, &sink->batches};
    int result = own && storage_list(own, &listing, err) < 0
                     ? -1
                     : read_batches(sink, own ? own : source->storage, folder, err);
    storage_free(own);
    free(folder);
    return result;
}

static int compare_name(const void *name, const void *item)
{
    return strcmp(name, *(char *const *)item);
}

bool stream_sink_admits(const struct stream_sink *sink, const char *path)
{
    return !sink->present ||
           (sink->committed.count && bsearch(strrchr(path, '/') + 1, sink->committed.items,
                                             sink->committed.count, sizeof(char *), compare_name));
}

void stream_sink_release(struct stream_sink *sink)
{
    text_list_free(&sink->batches);
    text_list_free(&sink->committed);
}
