/* The tables registered on this machine, a versioned file each. Names are matched in any case. */
#ifndef FLINTOP_LOCAL_TABLE_H
#define FLINTOP_LOCAL_TABLE_H

#include "core/config/settings.h"
#include "core/model/type.h"
#include "core/sql/statement.h"

/* A table is an object: name; using (lower case); location (absolute, a URI, or null); options; columns
 * ({columnName, columnType}, partition columns last); partition_count; and, if it has TBLPROPERTIES,
 * properties. */

/* Checks a qualified CREATE TABLE. If that lists no columns, neither does the table, which cannot be added
 * so. */
MUST_CHECK int table_from_statement(json_t **out, const struct statement *statement, struct error *err);
/* ERROR_CONFLICT if the name is taken. */
MUST_CHECK int table_add(const struct settings *settings, const json_t *table, struct error *err);
/* Both give ERROR_NOT_FOUND if there is none. */
MUST_CHECK int table_load(json_t **out, const struct settings *settings, const char *name, struct error *err);
MUST_CHECK int table_remove(const struct settings *settings, const char *name, struct error *err);
/* An array, sorted by name. A table whose file cannot be read is {name, damaged: why}. */
MUST_CHECK int table_list(json_t **out, const struct settings *settings, struct error *err);

/* The table's columns, parsed. */
MUST_CHECK int table_columns(struct flintop_type **out, size_t *count, const json_t *table,
                             struct error *err);
void table_columns_free(struct flintop_type *columns, size_t count);

/* The rows of an INSERT, with text or NULL for each column of the table, in its order. */
struct table_rows {
    const char **values; /* they point into `text`, and into the statement's PARTITION values */
    size_t count;
    char *text;
};

/* Whether the statement's columns fit the table's. Its values are for a plugin to judge. */
MUST_CHECK int table_check_insert(const json_t *table, const struct statement *insert, struct error *err);
MUST_CHECK int table_rows(struct table_rows *out, const json_t *table, const struct statement *insert,
                          struct error *err);
void table_rows_free(struct table_rows *rows);

#endif
