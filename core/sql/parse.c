/* The grammar of statements. A function that fails leaves what it had read in the statement, for the caller
 * to clear. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/model/type.h"
#include "core/sql/literal.h"
#include "core/sql/skipping_kind.h"
#include "core/sql/words.h"

/* Of columns, of options, and of the values in a row. */
#define LIST_LIMIT 1000

/* "(item, item, ...)" */
static int parse_list(void *context, struct lexer *lexer,
                      int (*parse_item)(void *context, struct lexer *lexer))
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

static int parse_name_parts(struct text_list *parts, struct lexer *lexer, const char *what)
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

static int parse_dotted_name(char **out, struct lexer *lexer, const char *what)
{
    struct text_list parts = {0};
    int rc = parse_name_parts(&parts, lexer, what);
    if (rc >= 0)
        *out = text_list_join(&parts, ".");
    text_list_free(&parts);
    return rc;
}

/* Appends {columnName} to the statement's columns and lends it; NULL on failure. */
static json_t *parse_column_name(struct statement *statement, struct lexer *lexer)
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
    json_object_foreach((json_t *)options, given, value)
    {
        if (strcasecmp(given, key) == 0)
            return lexer_fail_at(lexer, where, "%.200s is given twice", key);
    }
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

static int parse_pair(const struct statement *statement, json_t *pairs, struct lexer *lexer)
{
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
    rc = check_new_key(pairs, key, lexer, where) < 0 ? -1 : parse_option_value(&value, statement, key, lexer);
    if (rc == 0)
        json_object_set_new(pairs, key, json_stringn(buffer_text(&value), value.length));
    free(key);
    buffer_free(&value);
    return rc;
}

static int parse_option(void *context, struct lexer *lexer)
{
    return parse_pair(context, ((struct statement *)context)->options, lexer);
}

static int parse_property(void *context, struct lexer *lexer)
{
    struct statement *statement = context;
    if (!statement->properties)
        statement->properties = json_object();
    return parse_pair(statement, statement->properties, lexer);
}

/* `words` are IF EXISTS or IF NOT EXISTS. */
static int parse_condition(struct statement *statement, struct lexer *lexer, const char *words)
{
    /* IF alone may be a name. */
    statement->conditional = lexer_sees(lexer, "IF NOT") || lexer_sees(lexer, "IF EXISTS");
    return statement->conditional ? lexer_expect(lexer, words) : 0;
}

static int parse_kind(struct statement *statement, struct lexer *lexer)
{
    for (enum kind kind = KIND_SKIPPING; kind <= KIND_MV; kind++) {
        statement->kind = kind;
        if (lexer_accept(lexer, kind_words(kind)))
            return 0;
    }
    /* After a right first word, it is the second that is wrong. */
    if (lexer_sees(lexer, "SKIPPING"))
        return lexer_expect(lexer, kind_words(KIND_SKIPPING));
    return lexer_expect(lexer, kind_words(KIND_MV));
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
    return statement->kind == KIND_SKIPPING ? parse_skipping_kind(column, lexer) : 0;
}

/* Takes a query or a condition as it was typed, for Spark to parse. It ends at "WITH (", which starts the
 * options; the WITH of a subquery is followed by a name instead. Trailing comments are left out, so that more
 * text can be printed after it. */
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

static int parse_index_statement(struct statement *statement, struct lexer *lexer)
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
        return parse_list(statement, lexer, parse_option);
    return creates ? 0 : lexer_fail(lexer, NULL);
}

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

/* Returns 1 if there was a clause, and 0 if not. Clauses come in any order, each once. */
static int parse_table_clause(struct statement *statement, struct lexer *lexer)
{
    int rc = 0;
    if (json_object_size(statement->options) == 0 && lexer_accept(lexer, "OPTIONS"))
        rc = parse_list(statement, lexer, parse_option);
    else if (statement->partition_columns.count == 0 && lexer_accept(lexer, "PARTITIONED BY"))
        rc = parse_list(statement, lexer, parse_partition_column);
    else if (!statement->properties && lexer_accept(lexer, "TBLPROPERTIES"))
        rc = parse_list(statement, lexer, parse_property);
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

static int parse_columns_and_using(struct statement *statement, struct lexer *lexer)
{
    if (lexer_accept(lexer, "USING"))
        return 0;
    return parse_list(statement, lexer, parse_data_column) < 0 ? -1 : lexer_expect(lexer, "USING");
}

static int parse_create_table(struct statement *statement, struct lexer *lexer)
{
    statement->verb = VERB_CREATE_TABLE;
    statement->columns = json_array();
    statement->options = json_object();
    if (parse_condition(statement, lexer, "IF NOT EXISTS") < 0 ||
        parse_name_parts(&statement->subject, lexer, "a table name") < 0 ||
        parse_columns_and_using(statement, lexer) < 0 ||
        parse_dotted_name(&statement->format, lexer, "a format such as CSV or JSON") < 0)
        return -1;
    const char *clauses = lexer->token.start;
    bool inferred = json_array_size(statement->columns) == 0;
    int found = 1;
    while (found > 0)
        found = parse_table_clause(statement, lexer);
    if (found == 0 && inferred && statement->partition_columns.count)
        return lexer_fail_at(
            lexer, clauses,
            "PARTITIONED BY needs a list of columns; without both, the folders show the partitions");
    return found < 0 ? -1 : take_path_option(statement, lexer, clauses);
}

/* "(item, item, ...)" */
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

static int parse_insert(struct statement *statement, struct lexer *lexer)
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
        if (parse_list(statement, lexer, parse_option) < 0)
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

const char *const *statement_keywords(void)
{
    static const char *const keywords[] = {
        "ALTER",   "AS",      "BLOOM_FILTER", "BY",       "CREATE",    "DESC",      "DESCRIBE",
        "DROP",    "EXISTS",  "EXTENDED",     "FALSE",    "FLINT",     "IF",        "IN",
        "INDEX",   "INDEXES", "INSERT",       "INTO",     "JOB",       "LOCATION",  "MATERIALIZED",
        "MIN_MAX", "NOT",     "NULL",         "ON",       "OPTIONS",   "PARTITION", "PARTITIONED",
        "RECOVER", "REFRESH", "SHOW",         "SKIPPING", "TABLE",     "TABLES",    "TBLPROPERTIES",
        "TRUE",    "USING",   "VACUUM",       "VALUES",   "VALUE_SET", "VIEW",      "WHERE",
        "WITH",    NULL,
    };
    return keywords;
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
    if (lexer_accept(lexer, "CREATE")) {
        statement->verb = VERB_SHOW_CREATE;
        return lexer_accept(lexer, "TABLE") ? parse_name_parts(&statement->subject, lexer, "a table name")
                                            : parse_index_statement(statement, lexer);
    }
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

/* The word TABLE may be left out, where the rest is only a name. */
static bool sees_table_to_describe(const struct lexer *lexer)
{
    if (lexer_sees(lexer, "INDEX") || lexer_sees(lexer, "SKIPPING") || lexer_sees(lexer, "MATERIALIZED"))
        return false;
    struct lexer ahead = *lexer;
    struct text_list parts = {0};
    ahead.err = NULL;
    bool alone = parse_name_parts(&parts, &ahead, "") == 0 &&
                 (ahead.token.kind == LEXEME_END || lexer_sees(&ahead, ";"));
    text_list_free(&parts);
    return alone || lexer_sees(lexer, "TABLE") || lexer_sees(lexer, "EXTENDED");
}

static int parse_describe_table(struct statement *statement, struct lexer *lexer)
{
    lexer_accept(lexer, "TABLE");
    statement->extended = !lexer_sees(lexer, "EXTENDED .") && lexer_accept(lexer, "EXTENDED");
    return parse_name_parts(&statement->subject, lexer, "a table name");
}

static bool accept_index_verb(enum verb *out, struct lexer *lexer)
{
    for (enum verb verb = VERB_CREATE; verb <= VERB_DESCRIBE; verb++) {
        *out = verb;
        if (lexer_accept(lexer, verb_words(verb)))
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
        if (statement->verb == VERB_DESCRIBE && sees_table_to_describe(lexer))
            return parse_describe_table(statement, lexer);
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
