/* For tests that start from SQL. The sandbox owns every result. */
#ifndef TESTS_UNIT_SQL_HELPERS_H
#define TESTS_UNIT_SQL_HELPERS_H

#include "core/sql/statement.h"
#include "tests/support/support.h"

/* The one statement in `sql`; or the same with its names qualified, in the catalog "cat" by default. */
struct statement *parsed(struct sandbox *box, const char *sql);
struct statement *qualified(struct sandbox *box, const char *sql);
/* From a CREATE TABLE. */
json_t *table_of(struct sandbox *box, const char *sql);
/* JSON that is written with ' for ". */
json_t *literal(struct sandbox *box, const char *text);

#endif
