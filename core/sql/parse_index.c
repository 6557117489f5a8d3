/* Statements about a skipping index, a covering index or a materialized view. */
#include "core/sql/grammar.h"

const char *grammar_kind_words(enum kind kind)
{
    static const char *const words[] = {
        [KIND_UNKNOWN] = "",
        [KIND_SKIPPING] = "SKIPPING INDEX",
        [KIND_COVERING] = "INDEX",
        [KIND_MV] = "MATERIALIZED VIEW",
    };
    return words[kind];
}

static int parse_kind(struct statement *statement, struct lexer *lexer)
{
    for (enum kind kind = KIND_SKIPPING; kind <= KIND_MV; kind++) {
        statement->kind = kind;
        if (lexer_accept(lexer, grammar_kind_words(kind)))
            return 0;
    }
    /* After a right first word, it is the second that is wrong. */
    if (lexer_sees(lexer, "SKIPPING"))
        return lexer_expect(lexer, grammar_kind_words(KIND_SKIPPING));
    return lexer_expect(lexer, grammar_kind_words(KIND_MV));
}

static int parse_target(struct statement *statement, struct lexer *lexer)
{
    if (statement->kind == KIND_MV)
        return parse_name_parts(&statement->subject, lexer, "a view name");
    if (statement->kind == KIND_COVERING) {
        if (lexer_sees(lexer, "ON") && !lexer_sees(lexer, "ON ON"))
            return lexer_fail(lexer, "an index name");
        if (lexer_name(&statement->index, lexer, "an index name") < 0)
            return -1;
    }
    if (lexer_expect(lexer, "ON") < 0)
        return -1;
    return parse_name_parts(&statement->subject, lexer, "a table name");
}

static int parse_indexed_column(void *context, struct lexer *lexer)
{
    struct statement *statement = context;
    json_t *column = parse_column_name(statement, lexer);
    if (!column)
        return -1;
    return statement->kind == KIND_SKIPPING ? parse_sketch(column, lexer) : 0;
}

/* Spark's to understand. It ends before the options; the WITH of a subquery has a name after it. Comments at
 * its end are left out, so that text can follow it. */
static int parse_spark_text(char **out, struct lexer *lexer, const char *what)
{
    const char *start = lexer->token.start;
    size_t depth = 0;
    while (lexer->token.kind != LEXEME_END && !lexer_sees(lexer, ";")) {
        if (lexer->token.kind == LEXEME_UNCLOSED)
            return lexer_fail(lexer, NULL);
        if (depth == 0 && (lexer_sees(lexer, "WITH (") || lexer_sees(lexer, ")")))
            break;
        depth += lexer_sees(lexer, "(");
        depth -= lexer_sees(lexer, ")");
        lexer_advance(lexer);
    }
    if (depth > 0 || lexer->token.start == start)
        return lexer_fail(lexer, depth > 0 ? ")" : what);
    *out = xstrndup(start, (size_t)(lexer->previous_end - start));
    return 0;
}

static int parse_contents(struct statement *statement, struct lexer *lexer)
{
    if (statement->kind == KIND_MV)
        return lexer_expect(lexer, "AS") < 0 ? -1 : parse_spark_text(&statement->query, lexer, "a query");
    if (parse_list(statement, lexer, parse_indexed_column) < 0)
        return -1;
    if (statement->kind == KIND_COVERING && lexer_accept(lexer, "WHERE"))
        return parse_spark_text(&statement->filter, lexer, "a condition");
    return 0;
}

int parse_index_statement(struct statement *statement, struct lexer *lexer)
{
    bool creates = statement->verb == VERB_CREATE;
    if (parse_kind(statement, lexer) < 0 ||
        (creates && parse_condition(statement, lexer, "IF NOT EXISTS") < 0) ||
        parse_target(statement, lexer) < 0 || (creates && parse_contents(statement, lexer) < 0))
        return -1;
    if (!creates && statement->verb != VERB_ALTER)
        return 0;
    statement->options = json_object();
    if (lexer_accept(lexer, "WITH"))
        return parse_options(statement, lexer);
    return creates ? 0 : lexer_fail(lexer, NULL);
}
