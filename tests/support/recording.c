#include "tests/support/recording.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/files.h"
#include "tests/support/opensearch.h"

#define RECORDED_DATASOURCE "myglue"
#define SCHEDULER_INDEX ".async-query-scheduler"

const char *recording_path(struct sandbox *box, const char *path)
{
    return sandbox_text(box, "%s/tests/recordings/%s", test_source_root(), path);
}

const char *const *recording_cases(struct sandbox *box)
{
    glob_t files;
    assert_int_equal(glob(recording_path(box, "indices/*.json"), 0, NULL, &files), 0);
    const char **names = sandbox_keep(box, calloc(files.gl_pathc + 1, sizeof *names), free);
    for (size_t i = 0; i < files.gl_pathc; i++)
        names[i] = sandbox_replace(box, basename(files.gl_pathv[i]), ".json", "");
    globfree(&files);
    return names;
}

static const char *read_text(struct sandbox *box, const char *path)
{
    const char *text = sandbox_read(box, recording_path(box, path));
    return sandbox_replace(box, text, RECORDED_DATASOURCE, box->datasource);
}

json_t *recording_file(struct sandbox *box, const char *path)
{
    return sandbox_json(box, "%s", read_text(box, path));
}

json_t *recording_read(struct sandbox *box, const char *name)
{
    const char *text = read_text(box, sandbox_text(box, "indices/%s.json", name));
    const json_t *draft = sandbox_json(box, "%s", text);
    const char *id = os_entry_id(box, dig_text(draft, "index"));
    return sandbox_json(box, "%s", sandbox_replace(box, text, dig_text(draft, "log_entry._id"), id));
}

json_t *recording_documents(struct sandbox *box, const char *name)
{
    const char *text = read_text(box, sandbox_text(box, "indices/%s.docs.ndjson", name));
    json_t *documents = sandbox_keep_json(box, json_array());
    while (*text) {
        size_t length = strcspn(text, "\n");
        json_array_append(documents, sandbox_json(box, "%.*s", (int)length, text));
        text += length + (text[length] == '\n');
    }
    return documents;
}

void recording_create_system_index(struct sandbox *box, const char *index)
{
    if (!os_index_exists(box, index)) {
        const json_t *recorded = json_object_get(recording_file(box, "system-indices.json"), index);
        const char *body = sandbox_text(box, "{\"settings\":{\"number_of_replicas\":0},\"mappings\":%s}",
                                        sandbox_dump(box, dig(recorded, "mappings")));
        /* Another test program may create the scheduler's index first. */
        if (os_status(box, "PUT", body, "/%s", index) != 200)
            assert_true(os_index_exists(box, index));
    }
}

static void load_documents(struct sandbox *box, const char *index, const json_t *documents)
{
    char *body = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&body, &length);
    for (size_t i = 0; i < json_array_size(documents); i++) {
        const json_t *document = json_array_get(documents, i);
        fprintf(stream, "{\"index\":{\"_id\":%s}}\n%s\n", sandbox_dump(box, dig(document, "_id")),
                sandbox_dump(box, dig(document, "_source")));
    }
    fclose(stream);
    os_ok(box, "POST", sandbox_keep(box, body, free), "/%s/_bulk?refresh=true", index);
}

static void move_times(json_t *document, int64_t shift_ms)
{
    const char *key;
    json_t *value;
    json_object_foreach(document, key, value)
    {
        if (strstr(key, "Time") && json_integer_value(value) > 0)
            json_integer_set(value, json_integer_value(value) + shift_ms);
    }
}

const char *recording_load(struct sandbox *box, const char *name)
{
    const json_t *recorded = recording_read(box, name);
    const char *index = dig_text(recorded, "index");
    const json_t *mappings = dig(json_object_get(dig(recorded, "mapping"), index), "mappings");
    os_ok(box, "PUT", sandbox_text(box, "{\"mappings\":%s}", sandbox_dump(box, mappings)), "/%s", index);
    load_documents(box, index, recording_documents(box, name));

    json_t *entry = dig(recorded, "log_entry._source");
    int64_t shift_ms = test_now_ms() - dig_int(entry, "lastUpdateTime");
    move_times(entry, shift_ms);
    os_entry_replace(box, index, entry);

    json_t *schedule = dig(recorded, "scheduler_doc._source");
    if (schedule) {
        move_times(schedule, shift_ms);
        recording_create_system_index(box, SCHEDULER_INDEX);
        os_ok(box, "PUT", sandbox_dump(box, schedule), "/" SCHEDULER_INDEX "/_doc/%s?refresh=true", index);
    }
    return index;
}
