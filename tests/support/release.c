#include "tests/support/release.h"

#include <ctype.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/machine.h"
#include "tests/support/support.h"

/* In files.txt, a line with this and a path stands before each file. */
#define FILE_MARK "\n=== "
#define TIME_DIGITS 13

/* What differs from one sandbox to the next, and the word that stands for it in the recording. */
struct variables {
    const char *words[64], *values[64];
    size_t count;
};

const char *release_path(struct sandbox *box, const char *version, const char *file)
{
    return sandbox_source(box, sandbox_text(box, "tests/releases/%s/%s", version, file));
}

static void define(struct variables *variables, const char *word, const char *value)
{
    assert_true(variables->count < COUNT_OF(variables->words));
    variables->words[variables->count] = word;
    variables->values[variables->count++] = value;
}

/* `name` is as in the recording. */
static void define_index(struct variables *variables, struct sandbox *box, const char *name)
{
    const char *index = sandbox_replace(box, name, "{DS}", box->datasource);
    const char *rest = strstr(name, "{DS}") + strlen("{DS}");
    const json_t *settings = json_object_get(os_ok(box, "GET", NULL, "/%s/_settings", index), index);
    define(variables, sandbox_text(box, "{UUID%s}", rest), dig_text(settings, "settings.index.uuid"));
    define(variables, sandbox_text(box, "{ENTRY%s}", rest), os_entry_id(box, index));
}

static void define_surroundings(struct variables *variables, struct sandbox *box, const char *build)
{
    const char *host = sandbox_keep(box, machine_host(), free);
    unsigned char digest[SHA256_DIGEST_LENGTH];
    char events_folder[17];
    SHA256((const unsigned char *)box->url, strlen(box->url), digest);
    hex_encode(events_folder, digest, sizeof events_folder / 2);
    define(variables, "{CLUSTER}", sandbox_text(box, "%s", events_folder));
    define(variables, "{URL}", box->url);
    define(variables, "{HOME}", box->dir);
    define(variables, "{TESTS}", sandbox_built(box, "tests"));
    define(variables, "{BUILD}", build);
    define(variables, "{DS}", box->datasource);
    define(variables, "{OPERATOR}", sandbox_keep(box, machine_operator(), free));
    define(variables, "\"{HOST}\"", sandbox_text(box, "\"%s\"", host));
    define(variables, " on {HOST}", sandbox_text(box, " on %s", host));
}

static const char *to_words(struct sandbox *box, const struct variables *variables, const char *text)
{
    for (size_t i = 0; i < variables->count; i++)
        text = sandbox_replace(box, text, variables->values[i], variables->words[i]);
    return text;
}

static const char *to_values(struct sandbox *box, const struct variables *variables, const char *text)
{
    for (size_t i = 0; i < variables->count; i++)
        text = sandbox_replace(box, text, variables->words[i], variables->values[i]);
    return text;
}

static const char *dump_files(struct sandbox *box)
{
    struct buffer text = {0};
    const char *paths =
        RUN_OK(box, "sh", "-c", "find config data state tables -type f ! -name '*.so' | LC_ALL=C sort")->out;
    for (const char *end; (end = strchr(paths, '\n')); paths = end + 1) {
        const char *path = sandbox_text(box, "%.*s", (int)(end - paths), paths);
        buffer_printf(&text, FILE_MARK "%s\n%s", path, sandbox_read(box, path));
    }
    return sandbox_keep(box, buffer_take(&text), free);
}

static json_t *dump_index(struct sandbox *box, const char *name, const json_t *index)
{
    json_t *documents = json_object();
    const json_t *hits = os_documents(box, name);
    for (size_t i = 0; i < json_array_size(hits); i++)
        json_object_set(documents, dig_text(json_array_get(hits, i), "_id"),
                        dig(json_array_get(hits, i), "_source"));
    return json_pack("{s:O, s:O, s:o}", "aliases", dig(index, "aliases"), "mappings", dig(index, "mappings"),
                     "documents", documents);
}

void release_save(struct sandbox *box, const char *version, const char *build)
{
    struct variables variables = {0};
    json_t *cluster = sandbox_json(box, "{\"saved_ms\": %lld, \"indices\": {}}", (long long)test_now_ms());
    json_t *indices = os_ok(box, "GET", NULL, "/*%s*?expand_wildcards=all", box->datasource), *index = NULL;
    const char *name = NULL;
    json_object_foreach(indices, name, index)
    {
        json_object_set_new(dig(cluster, "indices"), name, dump_index(box, name, index));
        define_index(&variables, box, sandbox_replace(box, name, box->datasource, "{DS}"));
    }
    define_surroundings(&variables, box, build);
    const char *text = sandbox_keep(box, json_dumps(cluster, JSON_INDENT(1)), free);
    test_file_write(release_path(box, version, "cluster.json"), to_words(box, &variables, text));
    test_file_write(release_path(box, version, "files.txt"), to_words(box, &variables, dump_files(box)));
}

/* Every number that could be a time within a year of the recording is one. */
static const char *move_times(struct sandbox *box, const char *text, int64_t saved_ms, int64_t now_ms)
{
    struct buffer moved = {0};
    while (*text) {
        size_t length = 1;
        while (isalnum((unsigned char)text[0]) && isalnum((unsigned char)text[length]))
            length++;
        bool is_number = length == TIME_DIGITS && strspn(text, "0123456789") == length;
        long long time_ms = is_number ? strtoll(text, NULL, 10) : 0;
        if (llabs(time_ms - saved_ms) < 365 * DAY_MS)
            buffer_printf(&moved, "%lld", time_ms + now_ms - saved_ms);
        else
            buffer_append(&moved, text, length);
        text += length;
    }
    return sandbox_keep(box, buffer_take(&moved), free);
}

static void load_index(struct sandbox *box, const char *name, const json_t *index)
{
    const char *key = NULL;
    json_t *value = NULL;
    os_ok(box, "PUT", sandbox_dump(box, dig(index, "mappings")), "/%s/_mapping", name);
    json_object_foreach(dig(index, "aliases"), key, value)
    {
        os_ok(box, "PUT", sandbox_dump(box, value), "/%s/_alias/%s", name, key);
    }
    const char *lines = "";
    json_object_foreach(dig(index, "documents"), key, value)
    {
        lines =
            sandbox_text(box, "%s{\"index\":{\"_id\":\"%s\"}}\n%s\n", lines, key, sandbox_dump(box, value));
    }
    if (*lines)
        assert_true(json_is_false(dig(os_ok(box, "POST", lines, "/%s/_bulk?refresh=true", name), "errors")));
}

static void load_files(struct sandbox *box, const char *text)
{
    for (const char *next = text; (text = next);) {
        const char *path = text + strlen(FILE_MARK), *content = strchr(path, '\n') + 1;
        next = strstr(content, FILE_MARK);
        sandbox_write(
            box, sandbox_text(box, "%.*s", (int)(content - 1 - path), path),
            sandbox_text(box, "%.*s", (int)(next ? (size_t)(next - content) : strlen(content)), content));
    }
}

/* An alias is named like its job, and must be this sandbox's alone on the node. */
static void rename_aliases(struct variables *variables, struct sandbox *box, json_t *aliases)
{
    const char *alias = NULL;
    json_t *properties = NULL;
    json_object_foreach(aliases, alias, properties)
    {
        char id[RANDOM_ID_SIZE];
        random_id(id);
        define(variables, alias, sandbox_text(box, "flintop-%s", id));
    }
}

void release_load(struct sandbox *box, const char *version)
{
    struct variables variables = {0};
    const char *cluster = sandbox_read(box, release_path(box, version, "cluster.json"));
    const json_t *recorded = sandbox_json(box, "%s", cluster);
    const char *name = NULL;
    json_t *index = NULL;
    json_object_foreach(dig(recorded, "indices"), name, index)
    {
        os_ok(box, "PUT", "{\"settings\": {\"number_of_replicas\": 0}}", "/%s",
              sandbox_replace(box, name, "{DS}", box->datasource));
        define_index(&variables, box, name);
        rename_aliases(&variables, box, dig(index, "aliases"));
    }
    define_surroundings(&variables, box, test_build_root());

    /* Long enough ago that the release's dashboard counts as closed, however soon the events are read. */
    int64_t saved_ms = dig_int(recorded, "saved_ms"), now_ms = test_now_ms() - 3 * SECOND_MS;
    const char *files = sandbox_read(box, release_path(box, version, "files.txt"));
    load_files(box, to_values(box, &variables, move_times(box, files, saved_ms, now_ms)));
    cluster = to_values(box, &variables, move_times(box, cluster, saved_ms, now_ms));
    json_t *indices = dig(sandbox_json(box, "%s", cluster), "indices");
    json_object_foreach(indices, name, index)
    {
        load_index(box, name, index);
    }
}
