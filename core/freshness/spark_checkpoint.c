#include "core/freshness/spark_checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/slice.h"

#define SOURCE_LOG "sources/0"
#define COMPACT ".compact"

/* The numbered files of one of its folders, up to `most`. */
struct numbered {
    int64_t most;
    int64_t newest, newest_compact; /* -1 for none */
};

MUST_CHECK static int note_number(void *context, const struct storage_entry *entry, struct error *err)
{
    (void)err;
    struct numbered *numbered = context;
    size_t digits = strspn(entry->name, "0123456789");
    const char *rest = entry->name + digits;
    if (!digits || digits > 18 || (*rest && !text_equal(rest, COMPACT)))
        return 0;
    int64_t number = strtoll(entry->name, NULL, 10);
    int64_t *newest = *rest ? &numbered->newest_compact : &numbered->newest;
    if (number <= numbered->most && number > *newest)
        *newest = number;
    return 0;
}

MUST_CHECK static int list_numbered(struct numbered *out, const struct spark_checkpoint *checkpoint,
                                    const char *name, int64_t most, struct error *err)
{
    *out = (struct numbered){most, -1, -1};
    char *folder = storage_join(checkpoint->location, name);
    int rc = meter_list(
        checkpoint->meter,
        &(struct storage_listing){.folder = folder, .shallow = true, .visit = note_number, .context = out},
        err);
    free(folder);
    return rc < 0 && err->kind != ERROR_NOT_FOUND ? -1 : 0;
}

/* Every such file opens with its version, which `visit` is not shown. */
struct versioned {
    line_visitor *visit;
    void *context;
};

MUST_CHECK static int check_version(void *context, size_t number, const char *line, struct error *err)
{
    const struct versioned *versioned = context;
    int64_t version = 0;
    if (number > 1)
        return versioned->visit && *line ? versioned->visit(versioned->context, number, line, err) : 0;
    if (*line != 'v' || !text_to_int64(&version, line + 1))
        return error_set(err, ERROR_MALFORMED, "it is damaged: it does not start with a version");
    if (version != 1)
        return error_set(err, ERROR_MALFORMED, "it has version %s, and flintop reads v1", line);
    return 0;
}

MUST_CHECK static int read_numbered(const struct spark_checkpoint *checkpoint, const char *folder,
                                    int64_t number, const char *suffix, struct versioned versioned,
                                    struct error *err)
{
    char *name = xasprintf("%s/%" PRId64 "%s", folder, number, suffix);
    char *uri = storage_join(checkpoint->location, name);
    int rc = meter_read_lines(checkpoint->meter, uri, check_version, &versioned, err);
    if (rc < 0 && err->kind == ERROR_NOT_FOUND)
        error_set(err, ERROR_MALFORMED, "the checkpoint is damaged: %s is missing", uri);
    free(uri);
    free(name);
    return rc;
}

/* Line 2 is about the batch, and each later one about a source. */
MUST_CHECK static int read_offset_line(void *context, size_t number, const char *line, struct error *err)
{
    int64_t *position = context;
    if (number == 2)
        return 0;
    if (number > 3)
        return error_set(err, ERROR_MALFORMED, "the job reads several sources, and flintop follows only one");
    json_t *offset = json_loads(line, 0, NULL);
    int rc = 0;
    *position = json_int_at(offset, "logOffset", -1);
    if (json_object_get(offset, "snapshot_id"))
        rc = error_set(err, ERROR_MALFORMED, "the table is Iceberg's, whose checkpoint lists no files");
    else if (*position < 0 && json_is_object(offset) && !json_object_get(offset, "logOffset"))
        rc = error_set(err, ERROR_MALFORMED, "its source is not a folder of files");
    else if (*position < 0)
        rc = error_set(err, ERROR_MALFORMED, "it is damaged: line 3 is not an offset");
    json_decref(offset);
    return rc;
}

MUST_CHECK static int read_position(int64_t *out, const struct spark_checkpoint *checkpoint, int64_t batch,
                                    struct error *err)
{
    *out = -1;
    if (batch < 0)
        return 0;
    if (read_numbered(checkpoint, "offsets", batch, "", (struct versioned){read_offset_line, out}, err) < 0)
        return -1;
    if (*out < 0)
        return error_set(err, ERROR_MALFORMED, "the checkpoint is damaged: offsets/%" PRId64 " is cut short",
                         batch);
    return 0;
}

/* A job writes `metadata` when it starts, and nothing more until it finds a file. */
MUST_CHECK static int expect_metadata(const struct spark_checkpoint *checkpoint, struct error *err)
{
    struct storage_info info;
    char *uri = storage_join(checkpoint->location, "metadata");
    checkpoint->meter->requests++;
    int rc = storage_stat(&info, checkpoint->meter->storage, uri, err);
    free(uri);
    if (rc < 0 && err->kind == ERROR_NOT_FOUND)
        return error_set(err, ERROR_NOT_FOUND, "there is no checkpoint in %s", checkpoint->location);
    return rc;
}

int spark_checkpoint_open(struct spark_checkpoint *out, struct meter *meter, const char *location,
                          struct error *err)
{
    *out = (struct spark_checkpoint){meter, location, -1, -1, -1, -1};
    struct numbered offsets, commits;
    /* In this order, a job that goes on meanwhile can put the commits ahead, but never further behind. */
    if (meter_check_listed(meter, "its checkpoint", location, err) < 0 ||
        list_numbered(&offsets, out, "offsets", INT64_MAX, err) < 0 ||
        list_numbered(&commits, out, "commits", INT64_MAX, err) < 0)
        return -1;
    out->committed_batch = commits.newest;
    out->begun_batch = offsets.newest > commits.newest ? offsets.newest : commits.newest;
    if (out->begun_batch < 0)
        return expect_metadata(out, err);
    if (out->begun_batch > out->committed_batch + 1)
        return error_set(err, ERROR_MALFORMED,
                         "the checkpoint is damaged: batch %" PRId64 " began, and commits/%" PRId64
                         " is missing",
                         out->begun_batch, out->begun_batch - 1);
    if ((commits.newest >= 0 &&
         read_numbered(out, "commits", commits.newest, "", (struct versioned){0}, err) < 0) ||
        read_position(&out->committed_position, out, out->committed_batch, err) < 0)
        return -1;
    out->begun_position = out->committed_position;
    if (out->begun_batch > out->committed_batch &&
        read_position(&out->begun_position, out, out->begun_batch, err) < 0)
        return -1;
    if (out->begun_position < out->committed_position)
        return error_set(err, ERROR_MALFORMED, "the checkpoint is damaged: its offsets run backwards");
    return 0;
}

struct source_reading {
    const struct spark_checkpoint *checkpoint;
    source_file_visitor *visit;
    void *context;
    struct buffer escaped, uri;
    size_t files; /* in the file being read */
};

MUST_CHECK static int read_source_line(void *context, size_t number, const char *line, struct error *err)
{
    struct source_reading *reading = context;
    struct scanner scanner = scan_start(line);
    struct token key, path = {0};
    int64_t position = -1, modified_ms = 0;
    for (bool is_object = scan_object(&scanner); is_object && scan_member(&key, &scanner);) {
        struct token value = scan_value(&scanner);
        if (token_is(key, "path"))
            path = value;
        else if (token_is(key, "batchId"))
            position = token_int(value, -1);
        else if (token_is(key, "timestamp"))
            modified_ms = token_int(value, 0);
    }
    if (scanner.failed || path.type != TOKEN_STRING || position < 0)
        return error_set(err, ERROR_MALFORMED, "it is damaged: line %zu does not name a file", number);
    char *escaped = buffer_reserve(&reading->escaped, path.length);
    char *uri = buffer_reserve(&reading->uri, path.length);
    uri[slice_unescape(uri, (struct slice){escaped, (size_t)(token_unescape(escaped, path) - escaped)})] =
        '\0';
    reading->files++;
    reading->visit(
        reading->context,
        &(struct source_file){uri, modified_ms, position <= reading->checkpoint->committed_position});
    return 0;
}

/* From position `first`, or from a later file that was compacted, and so holds all those before it. */
MUST_CHECK static int read_sources(const struct spark_checkpoint *checkpoint, int64_t first,
                                   source_file_visitor *visit, void *context, struct error *err)
{
    struct numbered log;
    if (first > checkpoint->begun_position)
        return 0;
    if (list_numbered(&log, checkpoint, SOURCE_LOG, checkpoint->begun_position, err) < 0)
        return -1;
    struct source_reading reading = {.checkpoint = checkpoint, .visit = visit, .context = context};
    int rc = 0;
    for (int64_t at = log.newest_compact > first ? log.newest_compact : first;
         at <= checkpoint->begun_position && rc == 0; at++) {
        reading.files = 0;
        rc = read_numbered(checkpoint, SOURCE_LOG, at, at == log.newest_compact ? COMPACT : "",
                           (struct versioned){read_source_line, &reading}, err);
        /* Spark moves its position only for new files. */
        if (rc == 0 && !reading.files)
            rc = error_set(err, ERROR_MALFORMED,
                           "the checkpoint is damaged: " SOURCE_LOG "/%" PRId64 " names no file", at);
    }
    buffer_free(&reading.escaped);
    buffer_free(&reading.uri);
    return rc;
}

int spark_checkpoint_each_file(const struct spark_checkpoint *checkpoint, source_file_visitor *visit,
                               void *context, struct error *err)
{
    return read_sources(checkpoint, 0, visit, context, err);
}

static void count_uncommitted(void *context, const struct source_file *file)
{
    struct last_batch *batch = context;
    if (!file->committed && batch->files++ == 0)
        text_copy(batch->first_file, sizeof batch->first_file, file->uri);
}

int spark_checkpoint_last_batch(struct last_batch *out, const struct spark_checkpoint *checkpoint,
                                struct error *err)
{
    struct last_batch batch = {
        .status = checkpoint->begun_batch > checkpoint->committed_batch ? BATCH_UNFINISHED : BATCH_COMMITTED,
        .number = checkpoint->begun_batch};
    if (read_sources(checkpoint, checkpoint->committed_position + 1, count_uncommitted, &batch, err) < 0)
        return -1;
    *out = batch;
    return 0;
}
