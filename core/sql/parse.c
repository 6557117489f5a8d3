/* Tells the statements apart. */
#include <string.h>

#include "core/sql/grammar.h"

const char *const *statement_keywords(void)
{
    static const char *const keywords[] = {
        "ALTER",   "AS",      "BLOOM_FILTER", "BY",        "CREATE",  "DESC",      "DESCRIBE",
        "DROP",    "EXISTS",  "EXTENDED",     "FALSE",     "FLINT",   "IF",        "IN",
        "INDEX",   "INDEXES", "INSERT",       "INTO",      "JOB",     "LOCATION",  "MATERIALIZED",
        "MIN_MAX", "NOT",     "NULL",         "ON",        "OPTIONS", "PARTITION", "PARTITIONED",
        "RECOVER", "REFRESH", "SHOW",         "SKIPPING",  "TABLE",   "TABLES",    "TRUE",
        "USING",   "VACUUM",  "VALUES",       "VALUE_SET", "VIEW",    "WHERE",     "WITH",
        NULL,
    };
    return keywords;
}

const char *grammar_verb_words(enum verb verb)
{
    static const char *const words[] = {
        [VERB_CREATE] = "CREATE",
        [VERB_REFRESH] = "REFRESH",
        [VERB_ALTER] = "ALTER",
        [VERB_DROP] = "DROP",
        [VERB_VACUUM] = "VACUUM",
        [VERB_DESCRIBE] = "DESCRIBE",
        [VERB_RECOVER] = "RECOVER INDEX JOB",
        [VERB_SHOW_INDEXES] = "SHOW FLINT INDEXES",
        [VERB_CREATE_TABLE] = "CREATE TABLE",
        [VERB_DROP_TABLE] = "DROP TABLE",
        [VERB_SHOW_TABLES] = "SHOW TABLES",
        [VERB_INSERT] = "INSERT INTO",
    };
    return words[verb];
}

/* Spark's own statements, which people type out of habit. */
static int refuse_foreign(struct lexer *lexer)
{
    static const char no_cache[] = "every refresh looks for a local table's files and partitions anew, so "
                                   "leave it out; for a Spark table, run it on Spark";
    static const char use_show[] = "use SHOW FLINT INDEXES";
    static const struct {
        const char *words, *advice;
    } foreign[] = {
        {"MSCK", no_cache},
        {"REFRESH TABLE", no_cache},
        {"SELECT", "search the index in OpenSearch, or query the table on Spark"},
        {"USE", "write names as catalog.database.table, or give --datasource"},
        {"SHOW INDEX", use_show},
        {"SHOW INDEXES", use_show},
        {"SHOW MATERIALIZED", use_show},
    };
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (lexer_sees(lexer, foreign[i].words))
            return lexer_fail_at(lexer, lexer->token.start, "flintop does not run %s: %s", foreign[i].words,
                                 foreign[i].advice);
    return 0;
}

static int parse_show(struct statement *statement, struct lexer *lexer)
{
    if (lexer_accept(lexer, "TABLES")) {
        statement->verb = VERB_SHOW_TABLES;
    } else {
        statement->verb = VERB_SHOW_INDEXES;
        if (lexer_sees(lexer, "FLINT INDEX"))
            lexer_accept(lexer, "FLINT INDEX");
        else if (lexer_expect(lexer, "FLINT INDEXES") < 0)
            return -1;
        statement->extended = lexer_accept(lexer, "EXTENDED");
    }
    if (!lexer_accept(lexer, "IN"))
        return 0;
    const char *where = lexer->token.start;
    if (parse_name_parts(&statement->subject, lexer, "a catalog") < 0)
        return -1;
    return statement->subject.count > 2 ? lexer_fail_at(lexer, where, "expected catalog or catalog.database")
                                        : 0;
}

static int parse_recover(struct statement *statement, struct lexer *lexer)
{
    statement->verb = VERB_RECOVER;
    if (lexer_expect(lexer, "INDEX JOB") < 0)
        return -1;
    return parse_dotted_name(&statement->index, lexer, "the index's whole name");
}

static int parse_drop_table(struct statement *statement, struct lexer *lexer)
{
    statement->verb = VERB_DROP_TABLE;
    if (parse_condition(statement, lexer, "IF EXISTS") < 0)
        return -1;
    return parse_name_parts(&statement->subject, lexer, "a table name");
}

static bool accept_index_verb(enum verb *out, struct lexer *lexer)
{
    for (enum verb verb = VERB_CREATE; verb <= VERB_DESCRIBE; verb++) {
        *out = verb;
        if (lexer_accept(lexer, grammar_verb_words(verb)))
            return true;
    }
    return lexer_sees(lexer, "DESC") && lexer_accept(lexer, "DESC");
}

static int parse_statement(struct statement *statement, struct lexer *lexer)
{
    if (refuse_foreign(lexer) < 0)
        return -1;
    if (accept_index_verb(&statement->verb, lexer)) {
        if (statement->verb == VERB_CREATE && lexer_sees(lexer, "EXTERNAL TABLE"))
            lexer_advance(lexer);
        if (statement->verb == VERB_CREATE && lexer_accept(lexer, "TABLE"))
            return parse_create_table(statement, lexer);
        if (statement->verb == VERB_DROP && lexer_accept(lexer, "TABLE"))
            return parse_drop_table(statement, lexer);
        return parse_index_statement(statement, lexer);
    }
    if (lexer_accept(lexer, "RECOVER"))
        return parse_recover(statement, lexer);
    if (lexer_accept(lexer, "SHOW"))
        return parse_show(statement, lexer);
    if (lexer_accept(lexer, "INSERT"))
        return parse_insert(statement, lexer);
    return lexer_fail(lexer, NULL);
}

static void skip_semicolons(struct lexer *lexer)
{
    while (lexer_sees(lexer, ";"))
        lexer_advance(lexer);
}

static int parse_statements(struct script *script, struct lexer *lexer)
{
    skip_semicolons(lexer);
    do {
        if (parse_statement(ARRAY_PUSH(script->statements, script->count), lexer) < 0)
            return -1;
        if (lexer->token.kind != LEXEME_END && !lexer_sees(lexer, ";"))
            return lexer_fail(lexer, "the end of the statement");
        skip_semicolons(lexer);
    } while (lexer->token.kind != LEXEME_END);
    return 0;
}

int script_parse(struct script *out, const char *text, struct error *err)
{
    struct lexer lexer;
    struct script script = {0};
    if (lexer_start(&lexer, text, err) < 0 || parse_statements(&script, &lexer) < 0) {
        script_free(&script);
        return -1;
    }
    *out = script;
    return 0;
}
