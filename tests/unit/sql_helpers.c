#include "tests/unit/sql_helpers.h"

#include <stdlib.h>

#include "core/local/table.h"

static void release_script(void *script)
{
    script_free(script);
    free(script);
}

struct statement *parsed(struct sandbox *box, const char *sql)
{
    struct script *script = sandbox_keep(box, xcalloc(1, sizeof *script), release_script);
    struct error err;
    if (script_parse(script, sql, &err) < 0)
        FAIL_TEST("%s\n%s", sql, err.message);
    assert_int_equal(script->count, 1);
    return script->statements;
}

struct statement *qualified(struct sandbox *box, const char *sql)
{
    struct statement *statement = parsed(box, sql);
    assert_int_equal(statement_qualify(statement, "cat", NULL), 0);
    return statement;
}

json_t *table_of(struct sandbox *box, const char *sql)
{
    json_t *table = NULL;
    struct error err;
    if (table_from_statement(&table, qualified(box, sql), &err) < 0)
        FAIL_TEST("%s\n%s", sql, err.message);
    return sandbox_keep_json(box, table);
}

json_t *literal(struct sandbox *box, const char *text)
{
    return sandbox_json(box, "%s", sandbox_replace(box, text, "'", "\""));
}
