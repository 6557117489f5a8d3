/* Every name goes in backticks. Booleans are bare and strings in double quotes, because the SQL plugin
 * strips no other quotes from an option's value. */
#include <string.h>

#include "core/sql/skipping_kind.h"
#include "core/sql/words.h"

static void print_names(struct buffer *out, const struct text_list *names, const char *separator)
{
    for (size_t i = 0; i < names->count; i++) {
        buffer_add(out, i ? separator : "");
        lexer_quote_name(out, names->items[i]);
    }
}

static void print_subject(struct buffer *out, const struct statement *statement, const char *before)
{
    buffer_add(out, before);
    print_names(out, &statement->subject, ".");
}

static void print_name(struct buffer *out, const char *before, const char *name)
{
    buffer_add(out, before);
    lexer_quote_name(out, name);
}

static void print_value(struct buffer *out, const json_t *value)
{
    const char *text = json_string_value(value);
    size_t length = json_string_length(value);
    if (!text || (strlen(text) == length && (text_equal(text, "true") || text_equal(text, "false"))))
        buffer_add(out, text ? text : "NULL");
    else
        lexer_quote_string(out, text, length);
}

/* `gap` stands before a clause: a space, or the start of a new line. */
static void print_options(struct buffer *out, const char *gap, const char *keyword, json_t *options)
{
    if (json_object_size(options) == 0)
        return;
    bool lines = *gap != ' ';
    buffer_printf(out, "%s%s ", gap, keyword);
    const char *key = NULL, *separator = lines ? "(\n  " : "(";
    const json_t *value = NULL;
    json_object_foreach(options, key, value)
    {
        buffer_add(out, separator);
        separator = lines ? ",\n  " : ", ";
        if (lexer_is_word(key))
            buffer_add(out, key);
        else
            lexer_quote_string(out, key, strlen(key));
        buffer_add(out, " = ");
        print_value(out, value);
    }
    buffer_add(out, lines ? "\n)" : ")");
}

static void print_columns(struct buffer *out, const struct statement *statement)
{
    size_t count = json_array_size(statement->columns);
    for (size_t i = 0; i < count; i++) {
        const json_t *column = json_array_get(statement->columns, i);
        print_name(out, i ? ", " : " (", json_text_at(column, "columnName"));
        if (statement->verb == VERB_CREATE_TABLE)
            buffer_printf(out, " %s", json_text_at(column, "columnType"));
        else if (statement->kind == KIND_SKIPPING)
            print_skipping_kind(out, column);
    }
    buffer_add(out, count ? ")" : "");
}

static void print_index_statement(struct buffer *out, const struct statement *statement, const char *gap)
{
    buffer_printf(out, " %s%s", kind_words(statement->kind), statement->conditional ? " IF NOT EXISTS" : "");
    if (statement->kind == KIND_COVERING)
        print_name(out, " ", statement->index);
    print_subject(out, statement, statement->kind == KIND_MV ? " " : " ON ");
    print_columns(out, statement);
    if (statement->filter)
        buffer_printf(out, "%sWHERE %s", gap, statement->filter);
    if (statement->query)
        buffer_printf(out, " AS%s%s", gap, statement->query);
    print_options(out, gap, "WITH", statement->options);
}

static void print_create_table(struct buffer *out, const struct statement *statement, const char *gap)
{
    print_subject(out, statement, statement->conditional ? " IF NOT EXISTS " : " ");
    print_columns(out, statement);
    buffer_add(out, gap);
    print_name(out, "USING ", statement->format);
    print_options(out, gap, "OPTIONS", statement->options);
    if (statement->partition_columns.count) {
        buffer_printf(out, "%sPARTITIONED BY (", gap);
        print_names(out, &statement->partition_columns, ", ");
        buffer_add(out, ")");
    }
    if (statement->location) {
        buffer_printf(out, "%sLOCATION ", gap);
        lexer_quote_string(out, statement->location, strlen(statement->location));
    }
    print_options(out, gap, "TBLPROPERTIES", statement->properties);
}

static void print_insert(struct buffer *out, const struct statement *statement)
{
    print_subject(out, statement, " ");
    print_options(out, " ", "PARTITION", statement->options);
    print_columns(out, statement);
    buffer_add(out, " VALUES ");
    buffer_add(out, statement->rows);
}

static char *print(const struct statement *statement, const char *gap)
{
    struct buffer out = {0};
    buffer_add(&out, verb_words(statement->verb));
    switch (statement->verb) {
    case VERB_CREATE:
    case VERB_REFRESH:
    case VERB_ALTER:
    case VERB_DROP:
    case VERB_VACUUM:
        print_index_statement(&out, statement, gap);
        break;
    case VERB_DESCRIBE:
    case VERB_SHOW_CREATE:
        if (statement->kind == KIND_UNKNOWN)
            print_subject(&out, statement, statement->extended ? " TABLE EXTENDED " : " TABLE ");
        else
            print_index_statement(&out, statement, gap);
        break;
    case VERB_RECOVER:
        print_name(&out, " ", statement->index);
        break;
    case VERB_SHOW_INDEXES:
    case VERB_SHOW_TABLES:
        buffer_add(&out, statement->extended ? " EXTENDED" : "");
        print_subject(&out, statement, statement->subject.count ? " IN " : "");
        break;
    case VERB_CREATE_TABLE:
        print_create_table(&out, statement, gap);
        break;
    case VERB_DROP_TABLE:
        print_subject(&out, statement, statement->conditional ? " IF EXISTS " : " ");
        break;
    case VERB_INSERT:
        print_insert(&out, statement);
        break;
    }
    return buffer_take(&out);
}

char *statement_print(const struct statement *statement)
{
    return print(statement, " ");
}

char *statement_print_lines(const struct statement *statement)
{
    return print(statement, "\n");
}
