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

static int parse_kind(struct statement *statement, struct scanner *scanner)
{
    for (enum kind kind = KIND_SKIPPING; kind <= KIND_MV; kind++) {
        statement->kind = kind;
        if (scanner_accept(scanner, grammar_kind_words(kind)))
            return 0;
    }
    /* After a right first word, it is the second that is wrong. */
    if (scanner_sees(scanner, "SKIPPING"))
        return scanner_expect(scanner, grammar_kind_words(KIND_SKIPPING));
    return scanner_expect(scanner, grammar_kind_words(KIND_MV));
}

static int parse_target(struct statement *statement, struct scanner *scanner)
{
    if (statement->kind == KIND_MV)
        return parse_name_parts(&statement->subject, scanner, "a view name");
    if (statement->kind == KIND_COVERING) {
        if (scanner_sees(scanner, "ON") && !scanner_sees(scanner, "ON ON"))
            return scanner_fail(scanner, "an index name");
        if (scanner_name(&statement->index, scanner, "an index name") < 0)
            return -1;
    }
    if (scanner_expect(scanner, "ON") < 0)
        return -1;
    return parse_name_parts(&statement->subject, scanner, "a table name");
}

static int parse_indexed_column(void *context, struct scanner *scanner)
{
    struct statement *statement = context;
    json_t *column = parse_column_name(statement, scanner);
    if (!column)
        return -1;
    return statement->kind == KIND_SKIPPING ? parse_sketch(column, scanner) : 0;
}

/* Spark's to understand. It ends before the options; the WITH of a subquery has a name after it. Comments at
 * its end are left out, so that text can follow it. */
static int parse_spark_text(char **out, struct scanner *scanner, const char *what)
{
    const char *start = scanner->token.start;
    size_t depth = 0;
    while (scanner->token.kind != TOKEN_END && !scanner_sees(scanner, ";")) {
        if (scanner->token.kind == TOKEN_UNCLOSED)
            return scanner_fail(scanner, NULL);
        if (depth == 0 && (scanner_sees(scanner, "WITH (") || scanner_sees(scanner, ")")))
            break;
        depth += scanner_sees(scanner, "(");
        depth -= scanner_sees(scanner, ")");
        scanner_advance(scanner);
    }
    if (depth > 0 || scanner->token.start == start)
        return scanner_fail(scanner, depth > 0 ? ")" : what);
    *out = xstrndup(start, (size_t)(scanner->previous_end - start));
    return 0;
}

static int parse_contents(struct statement *statement, struct scanner *scanner)
{
    if (statement->kind == KIND_MV)
        return scanner_expect(scanner, "AS") < 0 ? -1
                                                 : parse_spark_text(&statement->query, scanner, "a query");
    if (parse_list(statement, scanner, parse_indexed_column) < 0)
        return -1;
    if (statement->kind == KIND_COVERING && scanner_accept(scanner, "WHERE"))
        return parse_spark_text(&statement->filter, scanner, "a condition");
    return 0;
}

int parse_index_statement(struct statement *statement, struct scanner *scanner)
{
    bool creates = statement->verb == VERB_CREATE;
    if (parse_kind(statement, scanner) < 0 ||
        (creates && parse_condition(statement, scanner, "IF NOT EXISTS") < 0) ||
        parse_target(statement, scanner) < 0 || (creates && parse_contents(statement, scanner) < 0))
        return -1;
    if (!creates && statement->verb != VERB_ALTER)
        return 0;
    statement->options = json_object();
    if (scanner_accept(scanner, "WITH"))
        return parse_options(statement, scanner);
    return creates ? 0 : scanner_fail(scanner, NULL);
}
