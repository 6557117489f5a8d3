/* Each index recorded from Flint that a local table allows is built again, and must come out the same. */
#include "tests/support/support.h"

#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RECORDED_TABLES "/srv/flint-data"
#define RECORDED_CHECKPOINTS "/srv/flint-checkpoints"

static const char *relocate(struct sandbox *box, const char *text)
{
    text = sandbox_replace(box, text, RECORDED_TABLES, sandbox_path(box, "tables"));
    return sandbox_replace(box, text, RECORDED_CHECKPOINTS, sandbox_path(box, "checkpoints"));
}

/* Turns an array whose order does not matter into an object that counts its items. */
static json_t *tally(const json_t *items)
{
    json_t *counts = json_object(), *item = NULL;
    size_t i = 0;
    json_array_foreach(items, i, item)
    {
        char *key = json_dumps(item, JSON_ENCODE_ANY | JSON_SORT_KEYS);
        json_object_set_new(counts, key, json_integer(json_integer_value(json_object_get(counts, key)) + 1));
        free(key);
    }
    return counts;
}

static json_t *comparable_mapping(json_t *mapping, bool keeps_order)
{
    json_t *meta = dig(mapping, "_meta");
    json_object_del(meta, "version");
    json_object_del(meta, "properties");
    if (!keeps_order)
        json_object_set_new(meta, "indexedColumns", tally(dig(meta, "indexedColumns")));
    return mapping;
}

static json_t *comparable_documents(struct sandbox *box, json_t *hits, bool skipping)
{
    json_t *sources = sandbox_json(box, "[]"), *hit = NULL, *value = NULL;
    size_t i = 0;
    json_array_foreach(hits, i, hit)
    {
        json_t *source = dig(hit, "_source");
        const char *key = NULL;
        json_object_foreach(source, key, value)
        {
            if (skipping && json_is_array(value))
                json_object_set_new(source, key, tally(value));
        }
        if (skipping)
            json_object_set(source, "_id", dig(hit, "_id"));
        json_array_append(sources, source);
    }
    return sandbox_keep_json(box, tally(sources));
}

static void move_id(json_t *hit)
{
    const char *path = dig_text(hit, "_source.file_path");
    unsigned char digest[SHA_DIGEST_LENGTH];
    char id[2 * sizeof digest + 1];
    SHA1((const unsigned char *)path, strlen(path), digest);
    for (size_t i = 0; i < sizeof digest; i++)
        (void)snprintf(id + 2 * i, 3, "%02x", digest[i]);
    json_object_set_new(hit, "_id", json_string(id));
}

/* Flint stores req.method as method, against its own mapping. */
static void nest(json_t *source, const char *field)
{
    if (!json_object_get(source, field))
        return;
    if (!json_object_get(source, "req"))
        json_object_set_new(source, "req", json_object());
    json_object_set(json_object_get(source, "req"), field, json_object_get(source, field));
    json_object_del(source, field);
}

static json_t *expected_documents(struct sandbox *box, const char *name, bool skipping)
{
    json_t *hits = sandbox_json(box, "%s", relocate(box, sandbox_dump(box, recording_documents(box, name)))),
           *hit = NULL;
    size_t i = 0;
    json_array_foreach(hits, i, hit)
    {
        if (skipping)
            move_id(hit);
        nest(dig(hit, "_source"), "method");
        nest(dig(hit, "_source"), "port");
    }
    return comparable_documents(box, hits, skipping);
}

static void check_case(struct sandbox *box, const char *name)
{
    json_t *recorded = sandbox_json(box, "%s", relocate(box, sandbox_dump(box, recording_read(box, name))));
    const char *index = dig_text(recorded, "index"), *create = dig_text(recorded, "statements.0.sql");
    bool skipping = strstr(name, "skipping"), streams = strstr(name, "-auto");
    print_message("%s\n", name);
    if (strstr(name, "-external")) /* Spark's own settings chose that scheduler */
        create = sandbox_replace(box, create, "WITH (", "WITH (scheduler_mode = 'external', ");
    SQL_OK(box, "%s", dig_text(recorded, "table_ddl.0"));
    if (strstr(name, "-id-expression") || strstr(name, "-external") || strstr(name, "mv-")) {
        ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "%s", create), 1)->err, "Spark");
        assert_false(os_index_exists(box, index));
        return;
    }
    SQL_OK(box, "%s", create);
    if (streams)
        WAIT_UNTIL(os_count(box, index) == dig_int(recorded, "doc_count"));
    else
        FLINTOP_OK(box, "refresh", index, "--yes");
    ASSERT_JSON_EQUAL(comparable_mapping(os_mapping(box, index), skipping),
                      comparable_mapping(dig(recorded, "after_create.mapping"), skipping));
    ASSERT_JSON_EQUAL(comparable_documents(box, os_documents(box, index), skipping),
                      expected_documents(box, name, skipping));
}

static void every_recorded_case_is_matched_or_refused(void **state)
{
    struct sandbox *box = *state;
    size_t count = 0;
    RUN_OK(box, "cp", "-Rp", recording_path(box, "tables"), sandbox_path(box, "tables"));
    for (const char *const *name = recording_cases(box); *name; name++, count++)
        check_case(box, *name);
    assert_true(count >= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(every_recorded_case_is_matched_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
