/* The files that hold local tables, local indices and the installation's id. */
#include <pthread.h>

#include "core/local/registry.h"
#include "core/local/table.h"
#include "tests/support/client.h"
#include "tests/unit/sql_helpers.h"

#define RACERS 8

static json_t *table_named(struct sandbox *box, const char *name)
{
    return table_of(box, sandbox_text(box, "CREATE TABLE `%s` (a INT) USING csv", name));
}

static json_t *listed(struct sandbox *box, const struct settings *settings)
{
    json_t *tables = NULL;
    assert_int_equal(table_list(&tables, settings, NULL), 0);
    return sandbox_keep_json(box, tables);
}

static void any_name_is_kept_inside_the_folder(void **state)
{
    struct sandbox *box = *state;
    const struct settings *settings = SETTINGS(box, NULL);
    const char *names[] = {"/../../../Out", "É%41", sandbox_text(box, "%0400dA", 0),
                           sandbox_text(box, "%0400dB", 0)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(table_add(settings, table_named(box, names[i]), NULL), 0);
    assert_int_equal(json_array_size(listed(box, settings)), COUNT_OF(names));
    struct error err;
    assert_int_equal(table_add(settings, table_named(box, "é%41"), &err), -1);
    assert_int_equal(err.kind, ERROR_CONFLICT);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = sandbox_text(box, "CAT.default.%s", names[i]);
        json_t *table = NULL;
        assert_int_equal(table_load(&table, settings, name, NULL), 0);
        ASSERT_JSON_EQUAL(sandbox_keep_json(box, table), table_named(box, names[i]));
        assert_int_equal(table_remove(settings, name, NULL), 0);
        assert_int_equal(table_load(&table, settings, name, &err), -1);
        assert_int_equal(err.kind, ERROR_NOT_FOUND);
    }
    const char *outside = sandbox_write(box, "data/flintop/outside.json", "{}");
    assert_int_equal(table_remove(settings, "../outside", &err), -1);
    assert_int_equal(local_index_remove(settings, "../outside", &err), 0);
    assert_true(test_file_exists(outside));
}

static void a_damaged_table_harms_no_other(void **state)
{
    struct sandbox *box = *state;
    const struct settings *settings = SETTINGS(box, NULL);
    assert_int_equal(table_add(settings, table_named(box, "a b"), NULL), 0);
    assert_int_equal(table_add(settings, table_named(box, "z"), NULL), 0);
    const char *path = "data/flintop/tables/cat.default.a%20b.json", *whole = sandbox_read(box, path);
    const char *const cases[][2] = {
        {sandbox_text(box, "%.30s", whole), "is damaged"},
        {"", "is damaged"},
        {sandbox_replace(box, whole, "\"int\"", "\"what\""), "is damaged"},
        {sandbox_replace(box, whole, "count\":0", "count\":1"), "is damaged"},
        {sandbox_replace(box, whole, "\"format\":1", "\"format\":2"), "upgrade flintop"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sandbox_write(box, path, cases[i][0]);
        json_t *table = NULL, *tables = listed(box, settings);
        struct error err;
        assert_int_equal(table_load(&table, settings, "cat.default.a b", &err), -1);
        assert_int_equal(err.kind, ERROR_MALFORMED);
        ASSERT_CONTAINS(err.message, path);
        assert_string_equal(dig_text(tables, "0.name"), "cat.default.a b");
        ASSERT_CONTAINS(dig_text(tables, "0.damaged"), cases[i][1]);
        ASSERT_JSON_EQUAL(dig(tables, "1"), table_named(box, "z"));
    }
    assert_int_equal(table_remove(settings, "cat.default.a b", NULL), 0);
}

struct racer {
    pthread_t thread;
    pthread_barrier_t *start;
    const struct settings *settings;
    const json_t *table;
    char id[RANDOM_ID_SIZE];
    bool added;
};

static void *race(void *argument)
{
    struct racer *racer = argument;
    pthread_barrier_wait(racer->start);
    IGNORE_FAILURE(installation_id(racer->id, racer->settings, true, NULL));
    racer->added = table_add(racer->settings, racer->table, NULL) == 0;
    return NULL;
}

static void racing_first_uses_agree(void **state)
{
    struct sandbox *box = *state;
    const struct settings *settings = SETTINGS(box, NULL);
    char id[RANDOM_ID_SIZE] = "x";
    assert_int_equal(installation_id(id, settings, false, NULL), 0);
    assert_string_equal(id, "");
    assert_false(test_file_exists(settings->data_dir));

    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, RACERS);
    struct racer racers[RACERS];
    for (size_t i = 0; i < RACERS; i++) {
        racers[i] = (struct racer){.start = &start, .settings = settings, .table = table_named(box, "t")};
        assert_int_equal(pthread_create(&racers[i].thread, NULL, race, &racers[i]), 0);
    }
    size_t winners = 0;
    for (size_t i = 0; i < RACERS; i++) {
        pthread_join(racers[i].thread, NULL);
        winners += racers[i].added;
    }
    assert_int_equal(winners, 1);
    assert_int_equal(installation_id(id, settings, false, NULL), 0);
    assert_true(random_id_valid(id));
    for (size_t i = 0; i < RACERS; i++)
        assert_string_equal(racers[i].id, id);

    /* A new id would disown every index of this installation. */
    sandbox_write(box, "data/flintop/installation.json", "{\"id");
    assert_int_equal(installation_id(id, settings, true, NULL), -1);
}

static void local_indices_are_kept_by_key(void **state)
{
    struct sandbox *box = *state;
    const struct settings *settings = SETTINGS(box, NULL);
    char key[] = "0123456789abcdef", text[] = "text", folder[] = "/checkpoint";
    assert_int_equal(local_index_save(settings, &(struct local_index){key, text, text, text, text}, NULL),
                     -1);
    assert_int_equal(local_index_save(settings, &(struct local_index){key, text, text, text, folder}, NULL),
                     0);
    sandbox_write(box, "data/flintop/indices/ffffffffffffffff.json", "{\"format\":1,");
    struct local_indices indices;
    assert_int_equal(local_indices_list(&indices, settings, NULL), 0);
    assert_int_equal(indices.count, 1);
    assert_string_equal(indices.items[0].key, key);
    assert_string_equal(indices.items[0].checkpoint, folder);
    assert_int_equal(indices.damaged.count, 1);
    local_indices_free(&indices);

    assert_int_equal(local_index_remove(settings, key, NULL), 0);
    assert_int_equal(local_index_remove(settings, key, NULL), 0);
    struct local_index index;
    struct error err;
    assert_int_equal(local_index_load(&index, settings, key, &err), -1);
    assert_int_equal(err.kind, ERROR_NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(any_name_is_kept_inside_the_folder),
        OFFLINE_TEST(a_damaged_table_harms_no_other),
        OFFLINE_TEST(racing_first_uses_agree),
        OFFLINE_TEST(local_indices_are_kept_by_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
