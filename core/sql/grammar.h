/* What the parser's files and the printer share. A parse_ function that fails leaves what it had read in the
 * statement, for the caller to clear. */
#ifndef FLINTOP_SQL_GRAMMAR_H
#define FLINTOP_SQL_GRAMMAR_H

#include "core/model/lexer.h"
#include "core/sql/statement.h"

/* Of columns, of options, and of the values in a row. */
#define LIST_LIMIT 1000

/* The words before an index's kind, by verb; and that kind's words. */
const char *grammar_verb_words(enum verb verb);
const char *grammar_kind_words(enum kind kind);

/* A sketch is the KIND(parameters) after a column of a skipping index. Parsing fills in the defaults. */
int parse_sketch(json_t *column, struct lexer *lexer);
void print_sketch(struct buffer *out, const json_t *column);

typedef int item_parser(void *context, struct lexer *lexer);
/* "(item, item, ...)" */
int parse_list(void *context, struct lexer *lexer, item_parser *parse_item);
/* "a.b.c", as parts or joined again. */
int parse_name_parts(struct text_list *parts, struct lexer *lexer, const char *what);
int parse_dotted_name(char **out, struct lexer *lexer, const char *what);
/* Appends {columnName} to the statement's columns and lends it; NULL on failure. */
json_t *parse_column_name(struct statement *statement, struct lexer *lexer);
/* "(key = value, ...)" */
int parse_options(struct statement *statement, struct lexer *lexer);
/* `words` are IF EXISTS or IF NOT EXISTS. */
int parse_condition(struct statement *statement, struct lexer *lexer, const char *words);

/* Each starts after the words that tell it apart. */
int parse_index_statement(struct statement *statement, struct lexer *lexer);
int parse_create_table(struct statement *statement, struct lexer *lexer);
int parse_insert(struct statement *statement, struct lexer *lexer);

/* A string, a signed number, TRUE or FALSE, as text for the caller to free. */
int parse_scalar(char **out, struct lexer *lexer);
/* Any value of an INSERT, as text for the caller to free, or NULL. */
int parse_value(char **out, struct lexer *lexer);

#endif
