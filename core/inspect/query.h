/* The statements that only read: SHOW FLINT INDEXES, SHOW TABLES, SHOW CREATE and DESCRIBE. */
#ifndef FLINTOP_INSPECT_QUERY_H
#define FLINTOP_INSPECT_QUERY_H

#include "core/http/client.h"
#include "core/sql/statement.h"

bool query_is_one(const struct statement *statement);
/* Gives {"columns": [name, ...], "rows": [[string, boolean or null, ...], ...]}, with Flint's columns. It
 * qualifies the statement's names. */
MUST_CHECK int query_run(json_t **out, struct http_client *http, struct statement *statement,
                         struct error *err);

#endif
