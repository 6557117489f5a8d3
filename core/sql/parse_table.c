/* CREATE TABLE and INSERT. */
#include <stdlib.h>
#include <strings.h>

#include "core/model/type.h"
#include "core/sql/grammar.h"

static int parse_column(struct statement *statement, const char *name, struct lexer *lexer)
{
    if (json_array_size(statement->columns) == LIST_LIMIT)
        return lexer_fail_at(lexer, lexer->token.start, "a table can have at most %d columns", LIST_LIMIT);
    struct flintop_type type = {0};
    if (type_scan(&type, name, lexer) < 0)
        return -1;
    json_array_append_new(statement->columns,
                          json_pack("{s:s, s:s}", "columnName", name, "columnType", type.text));
    type_clear(&type);
    return type_skip_remarks(lexer);
}

static int parse_data_column(void *context, struct lexer *lexer)
{
    char *name = NULL;
    int rc = lexer_name(&name, lexer, "a column name") < 0 ? -1 : parse_column(context, name, lexer);
    free(name);
    return rc;
}

/* With a type it declares a column; without, it names one. */
static int parse_partition_column(void *context, struct lexer *lexer)
{
    struct statement *statement = context;
    char *name = NULL;
    if (lexer_name(&name, lexer, "a column name") < 0)
        return -1;
    text_list_take(&statement->partition_columns, name);
    return lexer->token.kind == LEXEME_WORD ? parse_column(statement, name, lexer) : 0;
}

/* 1 if there was one, and 0 if not. They come in any order, each once. */
static int parse_table_clause(struct statement *statement, struct lexer *lexer)
{
    int rc = 0;
    if (json_object_size(statement->options) == 0 && lexer_accept(lexer, "OPTIONS"))
        rc = parse_options(statement, lexer);
    else if (statement->partition_columns.count == 0 && lexer_accept(lexer, "PARTITIONED BY"))
        rc = parse_list(statement, lexer, parse_partition_column);
    else if (!statement->location && lexer_accept(lexer, "LOCATION"))
        rc = lexer_string(&statement->location, lexer, "a path in quotes");
    else if (lexer_sees(lexer, "COMMENT"))
        rc = type_skip_remarks(lexer);
    else
        return 0;
    return rc < 0 ? -1 : 1;
}

static int take_path_option(struct statement *statement, const struct lexer *lexer, const char *where)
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
            return lexer_fail_at(lexer, where, "LOCATION and the option path differ: give only one");
        json_object_del(statement->options, key);
        break;
    }
    return 0;
}

int parse_create_table(struct statement *statement, struct lexer *lexer)
{
    statement->verb = VERB_CREATE_TABLE;
    statement->columns = json_array();
    statement->options = json_object();
    if (parse_condition(statement, lexer, "IF NOT EXISTS") < 0 ||
        parse_name_parts(&statement->subject, lexer, "a table name") < 0 ||
        parse_list(statement, lexer, parse_data_column) < 0 || lexer_expect(lexer, "USING") < 0 ||
        parse_dotted_name(&statement->format, lexer, "a format such as CSV or JSON") < 0)
        return -1;
    const char *clauses = lexer->token.start;
    int found = 1;
    while (found > 0)
        found = parse_table_clause(statement, lexer);
    return found < 0 ? -1 : take_path_option(statement, lexer, clauses);
}

static int parse_listed_column(void *context, struct lexer *lexer)
{
    return parse_column_name(context, lexer) ? 0 : -1;
}

struct row_reading {
    value_visitor *visit; /* or NULL */
    void *context;
    size_t width;
};

static int parse_row_value(void *context, struct lexer *lexer)
{
    struct row_reading *row = context;
    char *value = NULL;
    if (parse_value(&value, lexer) < 0)
        return -1;
    if (row->visit)
        row->visit(value, row->context);
    free(value);
    row->width++;
    return 0;
}

static int parse_row(struct statement *statement, struct lexer *lexer)
{
    const char *where = lexer->token.start;
    struct row_reading row = {0};
    if (parse_list(&row, lexer, parse_row_value) < 0)
        return -1;
    if (statement->row_count++ == 0)
        statement->row_width = statement->columns ? json_array_size(statement->columns) : row.width;
    size_t width = statement->row_width;
    if (row.width != width)
        return lexer_fail_at(lexer, where, "expected %zu value%s, as in the %s, found %zu", width,
                             width == 1 ? "" : "s", statement->columns ? "list of columns" : "first row",
                             row.width);
    return 0;
}

int statement_visit_values(const struct statement *insert, value_visitor *visit, void *context,
                           struct error *err)
{
    struct lexer lexer;
    struct row_reading row = {.visit = visit, .context = context};
    if (lexer_start(&lexer, insert->rows, err) < 0)
        return -1;
    do {
        if (parse_list(&row, &lexer, parse_row_value) < 0)
            return -1;
    } while (lexer_accept(&lexer, ","));
    return 0;
}

int parse_insert(struct statement *statement, struct lexer *lexer)
{
    statement->verb = VERB_INSERT;
    if (lexer_expect(lexer, "INTO") < 0)
        return -1;
    if (lexer_sees(lexer, "TABLE") && !lexer_sees(lexer, "TABLE VALUES") && !lexer_sees(lexer, "TABLE ."))
        lexer_advance(lexer);
    if (parse_name_parts(&statement->subject, lexer, "a table name") < 0)
        return -1;
    if (lexer_accept(lexer, "PARTITION")) {
        statement->options = json_object();
        if (parse_options(statement, lexer) < 0)
            return -1;
    }
    if (lexer_sees(lexer, "(") && parse_list(statement, lexer, parse_listed_column) < 0)
        return -1;
    if (lexer_expect(lexer, "VALUES") < 0)
        return -1;
    const char *first = lexer->token.start;
    do {
        if (parse_row(statement, lexer) < 0)
            return -1;
    } while (lexer_accept(lexer, ","));
    statement->rows = xstrndup(first, (size_t)(lexer->previous_end - first));
    return 0;
}
