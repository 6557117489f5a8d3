/* CREATE TABLE ... USING glue: a local table that takes its definition from the Glue Data Catalog. */
#ifndef FLINTOP_LOCAL_TABLE_GLUE_H
#define FLINTOP_LOCAL_TABLE_GLUE_H

#include "core/config/settings.h"
#include "core/sql/statement.h"

bool table_is_from_glue(const struct statement *create);
/* Asks Glue, and gives the table that a CREATE TABLE with its columns, format, location and options would.
 * The statement's own options and LOCATION take the place of Glue's. */
MUST_CHECK int table_from_glue(json_t **out, const struct settings *settings, const struct statement *create,
                               struct error *err);

#endif
