/* The pieces that several statements are made of. */
#include <stdlib.h>
#include <strings.h>

#include "core/sql/grammar.h"

int parse_list(void *context, struct scanner *scanner, item_parser *parse_item)
{
    if (scanner_expect(scanner, "(") < 0)
        return -1;
    int count = 0;
    do {
        if (++count > LIST_LIMIT)
            return scanner_fail_at(scanner, scanner->token.start, "a list can have at most %d items",
                                   LIST_LIMIT);
        if (parse_item(context, scanner) < 0)
            return -1;
    } while (scanner_accept(scanner, ","));
    return scanner_expect(scanner, ")");
}

int parse_name_parts(struct text_list *parts, struct scanner *scanner, const char *what)
{
    for (;;) {
        char *part = NULL;
        if (scanner_name(&part, scanner, parts->count ? "the next part of the name" : what) < 0)
            return -1;
        text_list_take(parts, part);
        if (scanner->token.start == scanner->previous_end && scanner_sees(scanner, "-"))
            return scanner_fail_at(scanner, scanner->token.start,
                                   "expected backticks around a name that holds '-'");
        if (!scanner_sees(scanner, "."))
            return 0;
        scanner_advance(scanner);
    }
}

int parse_dotted_name(char **out, struct scanner *scanner, const char *what)
{
    struct text_list parts = {0};
    int rc = parse_name_parts(&parts, scanner, what);
    if (rc == 0)
        *out = text_list_join(&parts, ".");
    text_list_free(&parts);
    return rc;
}

json_t *parse_column_name(struct statement *statement, struct scanner *scanner)
{
    char *name = NULL;
    if (parse_dotted_name(&name, scanner, "a column name") < 0)
        return NULL;
    json_t *column = json_object();
    json_set_text(column, "columnName", name);
    free(name);
    if (!statement->columns)
        statement->columns = json_array();
    json_array_append_new(statement->columns, column);
    return column;
}

static int check_new_key(const json_t *options, const char *key, const struct scanner *scanner,
                         const char *where)
{
    const char *given = NULL;
    const json_t *value = NULL;
    json_object_foreach((json_t *)options, given,
                        value) if (strcasecmp(given, key) ==
                                   0) return scanner_fail_at(scanner, where, "%.200s is given twice", key);
    return 0;
}

static int parse_option(void *context, struct scanner *scanner)
{
    struct statement *statement = context;
    const char *where = scanner->token.start;
    const char *what = statement->verb == VERB_INSERT ? "a partition column" : "an option name";
    char *key = NULL, *value = NULL;
    int rc = scanner->token.kind == TOKEN_STRING ? scanner_string(&key, scanner, what)
                                                 : parse_dotted_name(&key, scanner, what);
    if (rc < 0)
        return -1;
    /* Flint knows an index's options in lower case only. */
    if (statement->kind != KIND_UNKNOWN)
        text_lower(key);
    scanner_accept(scanner, "=");
    rc = check_new_key(statement->options, key, scanner, where) < 0 ? -1 : parse_scalar(&value, scanner);
    if (rc == 0)
        json_set_text(statement->options, key, value);
    free(key);
    free(value);
    return rc;
}

int parse_options(struct statement *statement, struct scanner *scanner)
{
    return parse_list(statement, scanner, parse_option);
}

int parse_condition(struct statement *statement, struct scanner *scanner, const char *words)
{
    /* IF alone may be a name. */
    statement->conditional = scanner_sees(scanner, "IF NOT") || scanner_sees(scanner, "IF EXISTS");
    return statement->conditional ? scanner_expect(scanner, words) : 0;
}
