/* CREATE TABLE and INSERT. */
#include <stdlib.h>
#include <strings.h>

#include "core/model/type.h"
#include "core/sql/grammar.h"

static int parse_column(struct statement *statement, const char *name, struct scanner *scanner)
{
    if (json_array_size(statement->columns) == LIST_LIMIT)
        return scanner_fail_at(scanner, scanner->token.start, "a table can have at most %d columns",
                               LIST_LIMIT);
    struct flintop_type type = {0};
    if (type_scan(&type, name, scanner) < 0)
        return -1;
    json_array_append_new(statement->columns,
                          json_pack("{s:s, s:s}", "columnName", name, "columnType", type.text));
    type_clear(&type);
    return type_skip_remarks(scanner);
}

static int parse_data_column(void *context, struct scanner *scanner)
{
    char *name = NULL;
    int rc = scanner_name(&name, scanner, "a column name") < 0 ? -1 : parse_column(context, name, scanner);
    free(name);
    return rc;
}

/* With a type it declares a column; without, it names one. */
static int parse_partition_column(void *context, struct scanner *scanner)
{
    struct statement *statement = context;
    char *name = NULL;
    if (scanner_name(&name, scanner, "a column name") < 0)
        return -1;
    text_list_take(&statement->partition_columns, name);
    return scanner->token.kind == TOKEN_WORD ? parse_column(statement, name, scanner) : 0;
}

/* 1 if there was one, and 0 if not. They come in any order, each once. */
static int parse_table_clause(struct statement *statement, struct scanner *scanner)
{
    int rc = 0;
    if (json_object_size(statement->options) == 0 && scanner_accept(scanner, "OPTIONS"))
        rc = parse_options(statement, scanner);
    else if (statement->partition_columns.count == 0 && scanner_accept(scanner, "PARTITIONED BY"))
        rc = parse_list(statement, scanner, parse_partition_column);
    else if (!statement->location && scanner_accept(scanner, "LOCATION"))
        rc = scanner_string(&statement->location, scanner, "a path in quotes");
    else if (scanner_sees(scanner, "COMMENT"))
        rc = type_skip_remarks(scanner);
    else
        return 0;
    return rc < 0 ? -1 : 1;
}

static int take_path_option(struct statement *statement, const struct scanner *scanner, const char *where)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(statement->options, key, value)
    {
        if (strcasecmp(key, "path") != 0)
            continue;
        if (!statement->location)
            statement->location = xstrdup(json_string_value(value));
        if (!text_equal(statement->location, json_string_value(value)))
            return scanner_fail_at(scanner, where, "LOCATION and the option path differ: give only one");
        json_object_del(statement->options, key);
        break;
    }
    return 0;
}

int parse_create_table(struct statement *statement, struct scanner *scanner)
{
    statement->verb = VERB_CREATE_TABLE;
    statement->columns = json_array();
    statement->options = json_object();
    if (parse_condition(statement, scanner, "IF NOT EXISTS") < 0 ||
        parse_name_parts(&statement->subject, scanner, "a table name") < 0 ||
        parse_list(statement, scanner, parse_data_column) < 0 || scanner_expect(scanner, "USING") < 0 ||
        parse_dotted_name(&statement->format, scanner, "a format such as CSV or JSON") < 0)
        return -1;
    const char *clauses = scanner->token.start;
    int found = 1;
    while (found > 0)
        found = parse_table_clause(statement, scanner);
    return found < 0 ? -1 : take_path_option(statement, scanner, clauses);
}

static int parse_listed_column(void *context, struct scanner *scanner)
{
    return parse_column_name(context, scanner) ? 0 : -1;
}

static int parse_row_value(void *row, struct scanner *scanner)
{
    json_t *value = NULL;
    return parse_value(&value, scanner) < 0 ? -1 : json_array_append_new(row, value);
}

static int parse_row(struct statement *statement, struct scanner *scanner)
{
    const char *where = scanner->token.start;
    json_t *row = json_array();
    json_array_append_new(statement->rows, row);
    if (parse_list(row, scanner, parse_row_value) < 0)
        return -1;
    size_t width =
        json_array_size(statement->columns ? statement->columns : json_array_get(statement->rows, 0));
    if (json_array_size(row) != width)
        return scanner_fail_at(scanner, where, "expected %zu value%s, as in the %s, found %zu", width,
                               width == 1 ? "" : "s", statement->columns ? "list of columns" : "first row",
                               json_array_size(row));
    return 0;
}

int parse_insert(struct statement *statement, struct scanner *scanner)
{
    statement->verb = VERB_INSERT;
    if (scanner_expect(scanner, "INTO") < 0)
        return -1;
    if (scanner_sees(scanner, "TABLE") && !scanner_sees(scanner, "TABLE VALUES") &&
        !scanner_sees(scanner, "TABLE ."))
        scanner_advance(scanner);
    if (parse_name_parts(&statement->subject, scanner, "a table name") < 0)
        return -1;
    if (scanner_accept(scanner, "PARTITION")) {
        statement->options = json_object();
        if (parse_options(statement, scanner) < 0)
            return -1;
    }
    if (scanner_sees(scanner, "(") && parse_list(statement, scanner, parse_listed_column) < 0)
        return -1;
    if (scanner_expect(scanner, "VALUES") < 0)
        return -1;
    statement->rows = json_array();
    do {
        if (parse_row(statement, scanner) < 0)
            return -1;
    } while (scanner_accept(scanner, ","));
    return 0;
}
