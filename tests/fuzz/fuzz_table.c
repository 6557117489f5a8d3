/* A stored table is listed whether or not it is damaged. One that loads can be stored again unchanged. */
#include "core/local/table.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

#define NAME "c.d.t"

static void check_storing(const json_t *table)
{
    json_t *again = NULL;
    REQUIRE(table_remove(world_settings(), NAME, NULL) == 0 && table_add(world_settings(), table, NULL) == 0);
    REQUIRE(table_load(&again, world_settings(), NAME, NULL) == 0 && json_equal(table, again));
    json_decref(again);
}

void fuzz_one(char *text, size_t size)
{
    world_write(text, size, "%s/tables/" NAME ".json", world_settings()->data_dir);
    json_t *table = NULL, *listed = NULL;
    struct error err = {0};
    REQUIRE(table_list(&listed, world_settings(), &err) == 0 && json_array_size(listed) == 1);
    if (table_load(&table, world_settings(), NAME, &err) < 0) {
        REQUIRE(err.kind == ERROR_MALFORMED && json_text_at(json_array_get(listed, 0), "damaged"));
    } else {
        REQUIRE(json_equal(table, json_array_get(listed, 0)));
        check_storing(table);
    }
    json_decref(table);
    json_decref(listed);
}
