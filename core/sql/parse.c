/* Tells the statements apart. */
#include <string.h>

#include "core/sql/grammar.h"

#define SCRIPT_SIZE_LIMIT ((size_t)16 << 20)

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
static int refuse_foreign(struct scanner *scanner)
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
        if (scanner_sees(scanner, foreign[i].words))
            return scanner_fail_at(scanner, scanner->token.start, "flintop does not run %s: %s",
                                   foreign[i].words, foreign[i].advice);
    return 0;
}

static int parse_show(struct statement *statement, struct scanner *scanner)
{
    if (scanner_accept(scanner, "TABLES")) {
        statement->verb = VERB_SHOW_TABLES;
    } else {
        statement->verb = VERB_SHOW_INDEXES;
        if (scanner_sees(scanner, "FLINT INDEX"))
            scanner_accept(scanner, "FLINT INDEX");
        else if (scanner_expect(scanner, "FLINT INDEXES") < 0)
            return -1;
        statement->extended = scanner_accept(scanner, "EXTENDED");
    }
    if (!scanner_accept(scanner, "IN"))
        return 0;
    const char *where = scanner->token.start;
    if (parse_name_parts(&statement->subject, scanner, "a catalog") < 0)
        return -1;
    return statement->subject.count > 2
               ? scanner_fail_at(scanner, where, "expected catalog or catalog.database")
               : 0;
}

static int parse_recover(struct statement *statement, struct scanner *scanner)
{
    statement->verb = VERB_RECOVER;
    if (scanner_expect(scanner, "INDEX JOB") < 0)
        return -1;
    return parse_dotted_name(&statement->index, scanner, "the index's whole name");
}

static int parse_drop_table(struct statement *statement, struct scanner *scanner)
{
    statement->verb = VERB_DROP_TABLE;
    if (parse_condition(statement, scanner, "IF EXISTS") < 0)
        return -1;
    return parse_name_parts(&statement->subject, scanner, "a table name");
}

static bool accept_index_verb(enum verb *out, struct scanner *scanner)
{
    for (enum verb verb = VERB_CREATE; verb <= VERB_DESCRIBE; verb++) {
        *out = verb;
        if (scanner_accept(scanner, grammar_verb_words(verb)))
            return true;
    }
    return scanner_sees(scanner, "DESC") && scanner_accept(scanner, "DESC");
}

static int parse_statement(struct statement *statement, struct scanner *scanner)
{
    if (refuse_foreign(scanner) < 0)
        return -1;
    if (accept_index_verb(&statement->verb, scanner)) {
        if (statement->verb == VERB_CREATE && scanner_sees(scanner, "EXTERNAL TABLE"))
            scanner_advance(scanner);
        if (statement->verb == VERB_CREATE && scanner_accept(scanner, "TABLE"))
            return parse_create_table(statement, scanner);
        if (statement->verb == VERB_DROP && scanner_accept(scanner, "TABLE"))
            return parse_drop_table(statement, scanner);
        return parse_index_statement(statement, scanner);
    }
    if (scanner_accept(scanner, "RECOVER"))
        return parse_recover(statement, scanner);
    if (scanner_accept(scanner, "SHOW"))
        return parse_show(statement, scanner);
    if (scanner_accept(scanner, "INSERT"))
        return parse_insert(statement, scanner);
    return scanner_fail(scanner, NULL);
}

static void skip_semicolons(struct scanner *scanner)
{
    while (scanner_sees(scanner, ";"))
        scanner_advance(scanner);
}

static int parse_statements(struct script *script, struct scanner *scanner)
{
    skip_semicolons(scanner);
    do {
        if (parse_statement(ARRAY_PUSH(script->statements, script->count), scanner) < 0)
            return -1;
        if (scanner->token.kind != TOKEN_END && !scanner_sees(scanner, ";"))
            return scanner_fail(scanner, "the end of the statement");
        skip_semicolons(scanner);
    } while (scanner->token.kind != TOKEN_END);
    return 0;
}

int script_parse(struct script *out, const char *text, struct error *err)
{
    if (strlen(text) > SCRIPT_SIZE_LIMIT)
        return error_set(err, ERROR_USAGE, "the SQL is longer than %zu MiB: split it",
                         SCRIPT_SIZE_LIMIT >> 20);
    struct scanner scanner;
    struct script script = {0};
    if (scanner_start(&scanner, text, err) < 0 || parse_statements(&script, &scanner) < 0) {
        script_free(&script);
        return -1;
    }
    *out = script;
    return 0;
}
