#include "tests/fuzz/rows.h"

#include "core/model/type.h"
#include "lib/formats/formats.h"
#include "lib/table/reader.h"
#include "lib/values/value.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

#define OPTION_LIMIT 12

static size_t split_options(struct flintop_pair *pairs, char *line)
{
    size_t count = 0;
    while (line && count < OPTION_LIMIT) {
        char *value = strsep(&line, "&");
        const char *key = strsep(&value, "=");
        if (value)
            pairs[count++] = (struct flintop_pair){key, value};
    }
    return count;
}

/* A value goes into a bulk request, so it must be JSON on one line. */
static void check_row(const struct reader *reader, const struct flintop_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        struct buffer json = {0};
        value_print_json(&json, &reader->row[i], &table->columns[i], NULL);
        json_error_t why;
        json_t *value = json_loadb(json.data, json.length,
                                   JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &why);
        REQUIRE(value || json_error_code(&why) == json_error_null_byte_in_key);
        REQUIRE(!memchr(json.data, '\n', json.length));
        json_decref(value);
        buffer_free(&json);
    }
}

static size_t count_rest(struct reader *reader, const struct flintop_table *table)
{
    size_t rows = 0;
    enum read_result result = reader_next(reader);
    for (; result == READ_ROW || result == READ_MALFORMED; result = reader_next(reader)) {
        if (result == READ_ROW)
            check_row(reader, table);
        rows += result == READ_ROW;
    }
    REQUIRE(result == READ_END || reader->err.message[0]);
    return rows;
}

/* A reader that resumes after the first row must see the rows that the first reader goes on to see. */
static void read_file(const struct source *source, int fd, size_t size)
{
    struct reader reader;
    bool resumable = false;
    struct read_position position = {0};
    size_t rest = 0;
    if (reader_open(&reader, source, table_file_local(fd, "input", size)) == 0) {
        enum read_result first = reader_next(&reader);
        resumable = source->format->is_text && first == READ_ROW && !reader.unterminated;
        if (first == READ_ROW)
            check_row(&reader, source->table);
        if (resumable)
            position = reader_position(&reader);
        if (first == READ_ROW || first == READ_MALFORMED)
            rest = count_rest(&reader, source->table);
    }
    reader_close(&reader);
    if (!resumable)
        return;
    REQUIRE(reader_open(&reader, source, table_file_local(fd, "input", size)) == 0);
    REQUIRE(reader_resume(&reader, &position));
    REQUIRE(count_rest(&reader, source->table) == rest);
    reader_close(&reader);
}

void fuzz_read_rows(const char *format, const char *columns, char *text, size_t size)
{
    static struct flintop_type row;
    if (!row.text)
        REQUIRE(type_parse(&row, NULL, columns, NULL) == 0);
    struct flintop_pair options[OPTION_LIMIT];
    size_t option_count =
        strcmp(format, "parquet") != 0 ? split_options(options, fuzz_take_line(&text, &size)) : 0;
    const struct flintop_table table = {
        .size = sizeof table,
        .name = "c.d.t",
        .format = format,
        .location = "/never/read",
        .columns = row.members,
        .column_count = row.member_count,
        .options = {options, option_count},
    };
    struct source source;
    struct error err = {0};
    int rc = formats_open_source(&source, &table, &err);
    REQUIRE(rc == 0 || (option_count > 0 && err.message[0]));
    if (rc == 0)
        read_file(&source, world_file(text, size), size);
    source_close(&source);
}
