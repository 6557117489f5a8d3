/* The path of a table's file. A partition's value survives the folder that INSERT names after it. */
#include "core/model/type.h"
#include "lib/formats/formats.h"
#include "lib/table/file_uri.h"
#include "lib/table/partition.h"
#include "tests/fuzz/harness.h"

enum {
    STORED,
    NAME,
    DAY,
    COLUMNS
};

static const struct source *table_source(void)
{
    static struct flintop_type row;
    static struct flintop_table table;
    static struct source source;
    if (!row.text) {
        struct error err = {0};
        REQUIRE(type_parse(&row, NULL, "struct<a:int,name:string,day:date>", NULL) == 0);
        table = (struct flintop_table){sizeof table, "c.d.t", "csv", "/t", row.members, COLUMNS, 2, {0}};
        REQUIRE(formats_open_source(&source, &table, &err) == 0);
    }
    return &source;
}

static void check_path(const char *path, const char *expected_name)
{
    struct value row[COLUMNS] = {0};
    struct arena arena = {0};
    struct error err = {0};
    int rc = partition_read(table_source(), path, row, &arena, &err);
    REQUIRE(rc == 0 || err.message[0]);
    if (expected_name)
        REQUIRE(rc == 0 && row[NAME].present && !row[DAY].present &&
                slice_equals(row[NAME].text, slice_of(expected_name)));
    arena_free(&arena);
    char *uri = file_uri(path);
    REQUIRE(fuzz_is_utf8(uri) && !strpbrk(uri, " \"\\\n?#"));
    free(uri);
}

void fuzz_one(char *text, size_t size)
{
    (void)size;
    char *path = xasprintf("/t/%s", text);
    check_path(path, NULL);
    free(path);
    if (!text[0] || !fuzz_is_utf8(text) || text_equal(text, NULL_PARTITION))
        return;
    struct buffer inserted = {0};
    buffer_add(&inserted, "/t");
    partition_print(&inserted, "name", slice_of(text));
    buffer_add(&inserted, "/part.csv");
    check_path(buffer_text(&inserted), text);
    buffer_free(&inserted);
}
