/* Makes statements as values, with awkward names, and expects printing and parsing to give them back. */
#include <stdlib.h>
#include <string.h>

#include "core/base/lexer.h"
#include "tests/support/statement_fields.h"
#include "tests/support/support.h"

#define SEEDS 5000
#define PICK(array) ((array)[below(COUNT_OF(array))])

static unsigned short generator[3];

static size_t below(size_t limit)
{
    return (size_t)nrand48(generator) % limit;
}

static char *any_text(size_t least)
{
    static const char *const pieces[] = {
        "a",   "Z",  "_",    "7",    "1e3", " ",  ".",    "`",     "'",      "\"", "\\",   "\\u",
        "\\%", "\n", "\t",   "\x1b", ";",   ",",  "(",    ")",     "--",     "/*", "*/",   "é",
        "表",  "😀",  "true", "NULL", "ON",  "IF", "WITH", "TABLE", "VALUES", "r",  "DATE",
    };
    struct buffer text = {0};
    for (size_t count = least + below(4); count > 0; count--)
        buffer_add(&text, PICK(pieces));
    return buffer_take(&text);
}

static json_t *any_string(size_t least)
{
    char *text = any_text(least);
    json_t *value = json_string(text);
    free(text);
    return value;
}

static void add_names(struct text_list *names, size_t count)
{
    while (count-- > 0)
        text_list_take(names, any_text(1));
}

static json_t *any_options(size_t least)
{
    json_t *options = json_object();
    for (size_t count = least + below(3); count > 0; count--) {
        char *key = any_text(1);
        text_lower(key);
        json_object_set_new(options, key, any_string(0));
        free(key);
    }
    return options;
}

static json_t *any_columns(size_t count, const char *const *shapes, size_t shape_count)
{
    json_t *columns = json_array();
    while (count-- > 0) {
        json_t *column = shapes ? json_loads(shapes[below(shape_count)], 0, NULL) : json_object();
        json_object_set_new(column, "columnName", any_string(1));
        json_array_append_new(columns, column);
    }
    return columns;
}

static void fill_create_index(struct statement *statement)
{
#define SKETCH(kind, parameters) "{\"kind\": \"" kind "\", \"parameters\": {" parameters "}}"
#define PAIR(key, value) "\"" key "\": \"" value "\""
    static const char *const sketches[] = {
        SKETCH("PARTITION", ""),
        SKETCH("MIN_MAX", ""),
        SKETCH("VALUE_SET", PAIR("max_size", "100")),
        SKETCH("VALUE_SET", PAIR("max_size", "7")),
        SKETCH("BLOOM_FILTER",
               PAIR("adaptive", "true") "," PAIR("num_candidates", "10") "," PAIR("fpp", "0.5")),
        SKETCH("BLOOM_FILTER",
               PAIR("adaptive", "true") "," PAIR("num_candidates", "2") "," PAIR("fpp", "0.03")),
        SKETCH("BLOOM_FILTER",
               PAIR("adaptive", "false") "," PAIR("num_items", "10000") "," PAIR("fpp", "0.03")),
        SKETCH("BLOOM_FILTER",
               PAIR("adaptive", "false") "," PAIR("num_items", "5") "," PAIR("fpp", "0.0001")),
    };
    static const char *const spark_texts[] = {
        "a",
        "a -- WITH (\n> 1",
        "(a) /* ; */ = ';'",
        "WITH x AS (SELECT `)`) SELECT \"\\\"\" FROM x",
        "a LIKE r'\\'",
    };
    statement->conditional = below(2);
    statement->options = any_options(0);
    if (statement->kind == KIND_MV)
        statement->query = xstrdup(PICK(spark_texts));
    else
        statement->columns =
            any_columns(1 + below(3), statement->kind == KIND_SKIPPING ? sketches : NULL, COUNT_OF(sketches));
    if (statement->kind == KIND_COVERING && below(2))
        statement->filter = xstrdup(PICK(spark_texts));
}

static void fill_create_table(struct statement *statement)
{
    static const char *const types[] = {
        "{" PAIR("columnType", "int") "}",
        "{" PAIR("columnType", "decimal(9,2)") "}",
        "{" PAIR("columnType", "map<varchar(3),array<struct<a:date,`b``,`:struct<>>>>") "}",
    };
    statement->conditional = below(2);
    statement->columns = any_columns(1 + below(3), types, COUNT_OF(types));
    statement->options = any_options(0);
    statement->format = any_text(1);
    statement->location = below(2) ? any_text(0) : NULL;
    add_names(&statement->partition_columns, below(3));
}

static void fill_insert(struct statement *statement)
{
    size_t width = 1 + below(3);
    statement->options = below(2) ? any_options(1) : NULL;
    statement->columns = below(2) ? any_columns(width, NULL, 0) : NULL;
    statement->row_width = width;
    statement->row_count = 1 + below(3);
    struct buffer rows = {0};
    for (size_t i = 0; i < statement->row_count * width; i++) {
        char *text = any_text(0);
        buffer_add(&rows, i == 0 ? "(" : i % width ? " /* ), */, " : ") -- (\n, (");
        if (below(4))
            lexer_quote_string(&rows, text, strlen(text));
        else
            buffer_add(&rows, "NULL");
        free(text);
    }
    buffer_add(&rows, ")");
    statement->rows = buffer_take(&rows);
}

static struct statement any_statement(void)
{
    enum verb verb = (enum verb)below(VERB_INSERT + 1);
    struct statement statement = {.verb = verb};
    if (verb <= VERB_DESCRIBE)
        statement.kind = (enum kind)(KIND_SKIPPING + below(3));
    if (statement.kind == KIND_COVERING || verb == VERB_RECOVER)
        statement.index = any_text(1);
    if (verb != VERB_RECOVER)
        add_names(&statement.subject,
                  verb == VERB_SHOW_INDEXES || verb == VERB_SHOW_TABLES ? below(3) : 1 + below(4));
    statement.extended = verb == VERB_SHOW_INDEXES && below(2);
    statement.conditional = verb == VERB_DROP_TABLE && below(2);
    if (verb == VERB_CREATE)
        fill_create_index(&statement);
    else if (verb == VERB_ALTER)
        statement.options = any_options(1);
    else if (verb == VERB_CREATE_TABLE)
        fill_create_table(&statement);
    else if (verb == VERB_INSERT)
        fill_insert(&statement);
    return statement;
}

static void check_round_trip(unsigned short seed)
{
    generator[0] = generator[1] = generator[2] = seed;
    struct statement made = any_statement();
    char *text = statement_print(&made);
    struct script script;
    struct error err;
    if (script_parse(&script, text, &err) < 0)
        FAIL_TEST("seed %u: %s\n%s", seed, text, err.message);
    assert_int_equal(script.count, 1);
    json_t *before = statement_fields(&made), *after = statement_fields(script.statements);
    if (!json_equal(before, after))
        FAIL_TEST("seed %u: %s\n%s\n%s", seed, text, json_compact(before), json_compact(after));
    json_decref(before);
    json_decref(after);
    script_free(&script);
    free(text);
    statement_clear(&made);
}

static void a_printed_statement_parses_to_itself(void **state)
{
    (void)state;
    for (unsigned short seed = 1; seed <= SEEDS; seed++)
        check_round_trip(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_printed_statement_parses_to_itself)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
