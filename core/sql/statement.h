/* Flint SQL, and the statements for local tables, as values. */
#ifndef FLINTOP_SQL_STATEMENT_H
#define FLINTOP_SQL_STATEMENT_H

#include "core/model/definition.h"

enum verb {
    VERB_CREATE,
    VERB_REFRESH,
    VERB_ALTER,
    VERB_DROP,
    VERB_VACUUM,
    VERB_DESCRIBE,
    VERB_RECOVER,
    VERB_SHOW_INDEXES,
    VERB_CREATE_TABLE,
    VERB_DROP_TABLE,
    VERB_SHOW_TABLES,
    VERB_INSERT,
};

/* Owns everything. What a verb does not use is NULL. */
struct statement {
    enum verb verb;
    enum kind kind;
    struct text_list subject; /* the parts of the table's or view's name, or of SHOW's IN */
    char *index;              /* a covering index's own name; for RECOVER, the whole name as typed */
    bool conditional;         /* IF NOT EXISTS, or IF EXISTS */
    bool extended;
    json_t *columns; /* of an index or table, shaped like indexedColumns; an index's lack columnType */
    json_t *options; /* WITH or OPTIONS, an object of strings */
    char *filter, *query;
    char *format, *location;
    struct text_list partition_columns;
    json_t *rows; /* arrays of strings and nulls */
};

struct script {
    struct statement *statements;
    size_t count;
};

/* Statements separated by semicolons. A syntax error is ERROR_USAGE, with line, column and what was expected.
 */
int script_parse(struct script *out, const char *text, struct error *err);
void script_free(struct script *script);
void statement_clear(struct statement *statement);

/* Text that parses to the same statement, and that Flint and the SQL plugin read rightly. The caller frees
 * it. */
char *statement_print(const struct statement *statement);

/* Gives `subject` its three parts: the catalog from `datasource`, which may be NULL, and the database
 * "default". */
int statement_qualify(struct statement *statement, const char *datasource, struct error *err);
/* Of a qualified statement; the caller frees them. The index's name is sanitised. */
char *statement_subject(const struct statement *statement);
char *statement_index_name(const struct statement *statement);

/* The REFRESH, ALTER (with no options yet), DROP, VACUUM, DESCRIBE or RECOVER of an existing index. */
int statement_for_index(struct statement *out, enum verb verb, const char *index_name,
                        const struct definition *definition, struct error *err);

#endif
