/* Flint SQL, and the statements for local tables, as values. */
#ifndef FLINTOP_SQL_STATEMENT_H
#define FLINTOP_SQL_STATEMENT_H

#include "core/base/struct_json.h"
#include "core/model/definition.h"

enum verb {
    VERB_CREATE,
    VERB_REFRESH,
    VERB_ALTER,
    VERB_DROP,
    VERB_VACUUM,
    VERB_DESCRIBE, /* with no kind, of a table */
    VERB_RECOVER,
    VERB_SHOW_INDEXES,
    VERB_SHOW_CREATE, /* of an index, or with no kind of a table */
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
    json_t *columns;    /* of an index or table, shaped like indexedColumns; an index's lack columnType */
    json_t *options;    /* WITH or OPTIONS, an object of strings; that of id_expression may hold NUL */
    json_t *properties; /* TBLPROPERTIES, an object of strings */
    char *filter, *query;
    char *format, *location;
    struct text_list partition_columns;
    /* What follows VALUES, as it was typed: parsed, a short value would take a hundred times its size. The
     * rows are in the order of INSERT's column list (`columns`) and lack its PARTITION values (`options`):
     * see table_rows. */
    char *rows;
    size_t row_count, row_width;
};

extern const struct member statement_members[];

struct script {
    struct statement *statements;
    size_t count;
};

/* One or more statements, separated by semicolons. A syntax error is ERROR_USAGE and has three lines: where
 * it is and what was expected; the text there; a caret. */
MUST_CHECK int script_parse(struct script *out, const char *text, struct error *err);
void script_free(struct script *script);
void statement_clear(struct statement *statement);

/* `value` is NULL for SQL's NULL, and JSON text for an array, map or struct. */
typedef void value_visitor(const char *value, void *context);
/* Lends each value of an INSERT, row after row. */
MUST_CHECK int statement_visit_values(const struct statement *insert, value_visitor *visit, void *context,
                                      struct error *err);

/* For completion, in upper case and then NULL. options_name has the options. */
const char *const *statement_keywords(void);

/* Text that parses to the same statement, and that Flint and the SQL plugin read rightly. The caller frees
 * it. */
char *statement_print(const struct statement *statement);
/* The same with a line for each clause and option, for a file. */
char *statement_print_lines(const struct statement *statement);

/* Gives `subject` its three parts: the catalog from `datasource`, which may be NULL, and the database
 * "default". SHOW and RECOVER are left as they are. */
MUST_CHECK int statement_qualify(struct statement *statement, const char *datasource, struct error *err);
/* Of a qualified statement; the caller frees them. The index's name is sanitised. */
char *statement_subject(const struct statement *statement);
char *statement_index_name(const struct statement *statement);

/* The REFRESH, ALTER (with no options yet), DROP, VACUUM, DESCRIBE or RECOVER of an existing index. Refuses a
 * definition that would lead Flint to another index. */
MUST_CHECK int statement_for_index(struct statement *out, enum verb verb, const char *index_name,
                                   const struct definition *definition, struct error *err);

#endif
