/* A script is parsed and printed. If it starts with CREATE TABLE, the rest is tried on that table. */
#include "core/local/index_body.h"
#include "core/local/table.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/printing.h"

static void try_create(const struct statement *create, const json_t *table)
{
    static const struct home home = {"installation", "host", "0123456789abcdef"};
    json_t *options = NULL, *body = NULL;
    struct error err = {0};
    if (options_for_create(&options, create->options, true, &err) < 0 ||
        index_body_new(&body, create, table, options, &home, &err) < 0) {
        fuzz_check_error(&err);
    } else {
        struct definition *definition = definition_new(json_at(body, "mappings._meta"));
        REQUIRE(!definition->malformed && definition->local);
        definition_unref(definition);
    }
    json_decref(body);
    json_decref(options);
}

static void try_insert(const struct statement *insert, const json_t *table)
{
    struct table_rows rows = {0};
    REQUIRE(table_rows(&rows, table, insert, NULL) == table_check_insert(table, insert, NULL));
    for (size_t i = 0; i < rows.count * json_array_size(json_at(table, "columns")); i++)
        REQUIRE(!rows.values[i] || text_is_utf8(rows.values[i]));
    table_rows_free(&rows);
}

static void try_alter(const struct statement *alter, const struct statement *earlier)
{
    json_t *options = NULL;
    IGNORE_FAILURE(
        options_for_alter(&options, earlier->options, alter->options, alter->kind == KIND_COVERING, NULL));
    json_decref(options);
}

void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct script script;
    struct error err = {0};
    if (script_parse(&script, text, &err) < 0) {
        REQUIRE(err.kind == ERROR_USAGE && text_has_prefix(err.message, "line "));
        return;
    }
    json_t *table = NULL;
    for (size_t i = 0; i < script.count; i++) {
        struct statement *statement = &script.statements[i];
        fuzz_check_printing(statement);
        if (statement_qualify(statement, "catalog", NULL) < 0)
            continue;
        if (statement->verb == VERB_CREATE_TABLE && !table)
            IGNORE_FAILURE(table_from_statement(&table, statement, NULL));
        else if (statement->verb == VERB_CREATE && table)
            try_create(statement, table);
        else if (statement->verb == VERB_INSERT && table)
            try_insert(statement, table);
        else if (statement->verb == VERB_ALTER && i > 0)
            try_alter(statement, statement - 1);
    }
    json_decref(table);
    script_free(&script);
}
