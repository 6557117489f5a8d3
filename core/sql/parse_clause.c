/* The pieces that several statements are made of. */
#include <stdlib.h>
#include <strings.h>

#include "core/sql/grammar.h"

int parse_list(void *context, struct lexer *lexer, item_parser *parse_item)
{
    if (lexer_expect(lexer, "(") < 0)
        return -1;
    int count = 0;
    do {
        if (++count > LIST_LIMIT)
            return lexer_fail_at(lexer, lexer->token.start, "a list can have at most %d items", LIST_LIMIT);
        if (parse_item(context, lexer) < 0)
            return -1;
    } while (lexer_accept(lexer, ","));
    return lexer_expect(lexer, ")");
}

int parse_name_parts(struct text_list *parts, struct lexer *lexer, const char *what)
{
    for (;;) {
        char *part = NULL;
        if (lexer_name(&part, lexer, parts->count ? "the next part of the name" : what) < 0)
            return -1;
        text_list_take(parts, part);
        if (lexer->token.start == lexer->previous_end && lexer_sees(lexer, "-"))
            return lexer_fail_at(lexer, lexer->token.start,
                                 "expected backticks around a name that holds '-'");
        if (!lexer_sees(lexer, "."))
            return 0;
        lexer_advance(lexer);
    }
}

int parse_dotted_name(char **out, struct lexer *lexer, const char *what)
{
    struct text_list parts = {0};
    int rc = parse_name_parts(&parts, lexer, what);
    if (rc == 0)
        *out = text_list_join(&parts, ".");
    text_list_free(&parts);
    return rc;
}

json_t *parse_column_name(struct statement *statement, struct lexer *lexer)
{
    char *name = NULL;
    if (parse_dotted_name(&name, lexer, "a column name") < 0)
        return NULL;
    json_t *column = json_object();
    json_set_text(column, "columnName", name);
    free(name);
    if (!statement->columns)
        statement->columns = json_array();
    json_array_append_new(statement->columns, column);
    return column;
}

static int check_new_key(const json_t *options, const char *key, const struct lexer *lexer, const char *where)
{
    const char *given = NULL;
    const json_t *value = NULL;
    json_object_foreach((json_t *)options, given,
                        value) if (strcasecmp(given, key) ==
                                   0) return lexer_fail_at(lexer, where, "%.200s is given twice", key);
    return 0;
}

/* For these options of a table, Spark takes NUL to mean no character, as it does ''. */
static bool sees_no_character(const struct statement *statement, const char *key, const struct lexer *lexer)
{
    if (statement->verb != VERB_CREATE_TABLE || lexer->token.kind != LEXEME_STRING ||
        (strcasecmp(key, "quote") != 0 && strcasecmp(key, "escape") != 0 && strcasecmp(key, "comment") != 0))
        return false;
    struct lexer ahead = *lexer;
    struct buffer text = {0};
    bool is_nul = lexer_string_with_nul(&text, &ahead, NULL) == 0 && text.length == 1 && !text.data[0];
    buffer_free(&text);
    return is_nul;
}

static int parse_option_value(struct buffer *out, const struct statement *statement, const char *key,
                              struct lexer *lexer)
{
    if (statement->kind != KIND_UNKNOWN && text_equal(key, "id_expression") &&
        lexer->token.kind == LEXEME_STRING)
        return lexer_string_with_nul(out, lexer, NULL);
    if (sees_no_character(statement, key, lexer)) {
        lexer_advance(lexer);
        return 0;
    }
    char *text = NULL;
    if (parse_scalar(&text, lexer) < 0)
        return -1;
    buffer_add(out, text);
    free(text);
    return 0;
}

static int parse_option(void *context, struct lexer *lexer)
{
    struct statement *statement = context;
    const char *where = lexer->token.start;
    const char *what = statement->verb == VERB_INSERT ? "a partition column" : "an option name";
    char *key = NULL;
    int rc = lexer->token.kind == LEXEME_STRING ? lexer_string(&key, lexer, what)
                                                : parse_dotted_name(&key, lexer, what);
    if (rc < 0)
        return -1;
    /* Flint knows an index's options in lower case only. */
    if (statement->kind != KIND_UNKNOWN)
        text_lower(key);
    lexer_accept(lexer, "=");
    struct buffer value = {0};
    rc = check_new_key(statement->options, key, lexer, where) < 0
             ? -1
             : parse_option_value(&value, statement, key, lexer);
    if (rc == 0)
        json_object_set_new(statement->options, key, json_stringn(buffer_text(&value), value.length));
    free(key);
    buffer_free(&value);
    return rc;
}

int parse_options(struct statement *statement, struct lexer *lexer)
{
    return parse_list(statement, lexer, parse_option);
}

int parse_condition(struct statement *statement, struct lexer *lexer, const char *words)
{
    /* IF alone may be a name. */
    statement->conditional = lexer_sees(lexer, "IF NOT") || lexer_sees(lexer, "IF EXISTS");
    return statement->conditional ? lexer_expect(lexer, words) : 0;
}
