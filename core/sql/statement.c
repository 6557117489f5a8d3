#include "core/sql/statement.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/encoding.h"

#define DEFAULT_DATABASE "default"

#define OF(name) MEMBER(struct statement, name)
const struct member statement_members[] = {
    OF(verb),
    OF(kind),
    OF(subject),
    OF(index),
    OF(conditional),
    OF(extended),
    OF(columns),
    OF(options),
    OF(filter),
    OF(query),
    OF(format),
    OF(location),
    OF(partition_columns),
    OF(rows),
    OF(row_count),
    OF(row_width),
    OF(properties),
    {0},
};

void statement_clear(struct statement *statement)
{
    struct_clear(statement, statement_members);
    *statement = (struct statement){0};
}

void script_free(struct script *script)
{
    for (size_t i = 0; i < script->count; i++)
        statement_clear(&script->statements[i]);
    free(script->statements);
    *script = (struct script){0};
}

static bool names_a_subject(enum verb verb)
{
    return verb != VERB_RECOVER && verb != VERB_SHOW_INDEXES && verb != VERB_SHOW_TABLES;
}

MUST_CHECK static int check_new_name(const struct statement *create, struct error *err)
{
    char *name = statement_index_name(create);
    int rc = 0;
    if (!name_is_exact(name))
        rc = error_set(err, ERROR_USAGE,
                       "an index's whole name can have at most %d bytes, and no '*' or control character: %s",
                       LONGEST_INDEX_NAME, name);
    free(name);
    return rc;
}

int statement_qualify(struct statement *statement, const char *datasource, struct error *err)
{
    if (!names_a_subject(statement->verb))
        return 0;
    const struct text_list *parts = &statement->subject;
    if (parts->count == 0)
        return error_set(err, ERROR_USAGE, "the statement names no table or view");
    size_t qualifiers = parts->count > 2 ? 2 : parts->count - 1;
    const char *catalog = qualifiers == 2 ? parts->items[0] : datasource;
    const char *database = qualifiers > 0 ? parts->items[qualifiers - 1] : DEFAULT_DATABASE;
    if (text_is_empty(catalog))
        return error_set(err, ERROR_USAGE,
                         "which catalog is %s.%s in? Write CATALOG.%s.%s, or give --datasource", database,
                         parts->items[qualifiers], database, parts->items[qualifiers]);
    if (strchr(catalog, '.') || strchr(database, '.'))
        return error_set(err, ERROR_USAGE, "the name of a catalog or database cannot hold a dot: %s",
                         strchr(catalog, '.') ? catalog : database);

    const struct text_list rest = {parts->items + qualifiers, parts->count - qualifiers};
    struct text_list qualified = {0};
    text_list_add(&qualified, catalog);
    text_list_add(&qualified, database);
    text_list_take(&qualified, text_list_join(&rest, "."));
    text_list_free(&statement->subject);
    statement->subject = qualified;
    return statement->verb == VERB_CREATE ? check_new_name(statement, err) : 0;
}

char *statement_subject(const struct statement *statement)
{
    return text_list_join(&statement->subject, ".");
}

char *statement_index_name(const struct statement *statement)
{
    if (statement->verb == VERB_RECOVER)
        return name_sanitise(statement->index);
    char *subject = statement_subject(statement);
    char *name = name_of_index(statement->kind, subject, statement->index);
    char *sanitised = name_sanitise(name);
    free(name);
    free(subject);
    return sanitised;
}

/* Before 0.5, Flint finds the entry only by the name as it was first spelled, which the id keeps. */
static char *name_to_recover(const char *index_name, const struct definition *definition)
{
    const char *id = definition ? definition->latest_id : NULL;
    char *sanitised = name_from_entry_id(id);
    char *name = id && text_equal(sanitised, index_name) ? base64_decode_text(id) : xstrdup(index_name);
    free(sanitised);
    return name;
}

MUST_CHECK static int check_target(const struct statement *statement, const char *index_name,
                                   struct error *err)
{
    const struct text_list *parts = &statement->subject;
    if (parts->count != 3 || text_list_has(parts, ""))
        return error_set(err, ERROR_MALFORMED, "the _meta of %s does not name a catalog, a database and a %s",
                         index_name, statement->kind == KIND_MV ? "view" : "table");
    if (statement->kind == KIND_COVERING && text_is_empty(statement->index))
        return error_set(err, ERROR_MALFORMED, "the _meta of %s has no name", index_name);
    char *reached = statement_index_name(statement);
    int rc = 0;
    if (!text_equal(reached, index_name))
        rc = error_set(err, ERROR_REFUSED,
                       "the _meta of %s describes %s, so a statement would act on that index", index_name,
                       reached);
    free(reached);
    return rc;
}

int statement_for_index(struct statement *out, enum verb verb, const char *index_name,
                        const struct definition *definition, struct error *err)
{
    if (verb == VERB_RECOVER) {
        *out = (struct statement){.verb = verb, .index = name_to_recover(index_name, definition)};
        return 0;
    }
    const char *subject = definition_subject(definition);
    if (!subject)
        return error_set(err, ERROR_MALFORMED, "%s has no _meta that says what it indexes", index_name);
    struct statement statement = {
        .verb = verb,
        .kind = definition->kind,
        .index = definition->kind == KIND_COVERING ? xstrdup(definition->name) : NULL,
        .options = verb == VERB_ALTER ? json_object() : NULL,
    };
    name_split(&statement.subject, subject);
    if (check_target(&statement, index_name, err) < 0) {
        statement_clear(&statement);
        return -1;
    }
    *out = statement;
    return 0;
}
