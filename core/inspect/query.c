#include "core/inspect/query.h"

#include <stdlib.h>
#include <string.h>

#include "core/inspect/index_lookup.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/poll/poller.h"
#include "core/sql/export.h"

enum {
    CATALOG,
    DATABASE,
    REST
};

bool query_is_one(const struct statement *statement)
{
    return statement->verb == VERB_SHOW_INDEXES || statement->verb == VERB_SHOW_TABLES ||
           statement->verb == VERB_DESCRIBE || statement->verb == VERB_SHOW_CREATE;
}

static json_t *result_new(const char *const *columns, size_t count)
{
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, json_string(columns[i]));
    return json_pack("{s:o, s:[]}", "columns", names, "rows");
}

/* Takes `row`, and keeps as many of its values as the result has columns. */
static void result_add(json_t *result, json_t *row)
{
    while (json_array_size(row) > json_array_size(json_object_get(result, "columns")))
        json_array_remove(row, json_array_size(row) - 1);
    json_array_append_new(json_object_get(result, "rows"), row);
}

static const char *part(const struct text_list *parts, size_t position)
{
    return position < parts->count ? parts->items[position] : NULL;
}

/* Whether the statement's IN clause, if it has one, covers this catalog and database. */
static bool is_within(const struct text_list *scope, const char *catalog, const char *database)
{
    return (scope->count <= CATALOG || name_same(scope->items[CATALOG], catalog)) &&
           (scope->count <= DATABASE || name_same(scope->items[DATABASE], database));
}

/* Flint says "unavailable" of an index without an entry. */
static const char *status_of(const struct index_row *row)
{
    if (row->entry)
        return state_name(row->entry->state);
    return row->entry_presence == PRESENCE_ABSENT ? "unavailable" : state_name(STATE_UNKNOWN);
}

static const char *error_of(const struct index_row *row)
{
    const char *spoiled =
        row->definition && row->definition->malformed ? row->definition->malformed : row->unreadable;
    return text_or(row->entry ? row->entry->error : NULL, text_or(spoiled, ""));
}

static json_t *index_row_new(const struct index_row *row, const struct text_list *subject)
{
    static const struct definition unread = {0};
    const struct definition *definition = row->definition ? row->definition : &unread;
    const char *table = definition->kind == KIND_MV ? NULL : part(subject, REST);
    const char *name = definition->kind == KIND_MV         ? part(subject, REST)
                       : definition->kind == KIND_COVERING ? definition->name
                                                           : NULL;
    json_t *automatic =
        definition->mode == MODE_UNKNOWN ? json_null() : json_boolean(!mode_is_manual(definition->mode));
    return json_pack("[o, o, o, o, o, o, o, o]", json_text(row->name), json_text(kind_name(definition->kind)),
                     json_text(part(subject, DATABASE)), json_text(table), json_text(name), automatic,
                     json_text(status_of(row)), json_text(error_of(row)));
}

static int compare_names(const void *a, const void *b)
{
    const struct index_row *left = &((const struct snapshot_row *)a)->index;
    const struct index_row *right = &((const struct snapshot_row *)b)->index;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(text_or(left->datasource, ""), text_or(right->datasource, ""));
}

/* For an index whose definition does not say where it belongs. */
static bool name_suggests(const char *name, const struct text_list *scope)
{
    char *joined = text_list_join(scope, "_"), *start = xasprintf(INDEX_PREFIX "%s_", joined);
    char *sanitised = name_sanitise(start);
    bool within = scope->count == 0 || text_has_prefix(name, sanitised);
    free(sanitised);
    free(start);
    free(joined);
    return within;
}

/* As in Flint, an index is listed by its definition: an entry alone is not one. A definition that cannot be
 * read or understood still gets a row, or the list would look complete. */
static void add_index(json_t *result, const struct index_row *row, const struct text_list *scope)
{
    if (!row->definition && row->data.presence != PRESENCE_UNKNOWN)
        return;
    const char *qualified = definition_subject(row->definition);
    struct text_list subject = {0};
    if (qualified)
        name_split(&subject, qualified);
    if (qualified ? is_within(scope, part(&subject, CATALOG), part(&subject, DATABASE))
                  : name_suggests(row->name, scope))
        result_add(result, index_row_new(row, &subject));
    text_list_free(&subject);
}

MUST_CHECK static int show_indexes(json_t **out, struct http_client *http, const struct statement *show,
                                   struct error *err)
{
    static const char *const columns[] = {"flint_index_name", "kind",         "database", "table",
                                          "index_name",       "auto_refresh", "status",   "error"};
    struct snapshot *snapshot = NULL;
    if (snapshot_read(&snapshot, http, err) < 0)
        return -1;
    /* Nobody else has this snapshot, so it may be put in another order. */
    qsort(snapshot->rows, snapshot->row_count, sizeof *snapshot->rows, compare_names);
    *out = result_new(columns, COUNT_OF(columns) - !show->extended);
    for (size_t i = 0; i < snapshot->row_count; i++)
        add_index(*out, &snapshot->rows[i].index, &show->subject);
    snapshot_unref(snapshot);
    return 0;
}

static void add_table(json_t *result, const json_t *table, const struct text_list *scope)
{
    struct text_list name = {0};
    name_split(&name, json_text_at(table, "name"));
    const char *catalog = part(&name, CATALOG), *database = part(&name, DATABASE);
    /* One name after IN may be either. */
    if (is_within(scope, catalog, database) || (scope->count == 1 && name_same(scope->items[0], database)))
        result_add(result, json_pack("[o, o, o, o, o, o]", json_text(catalog), json_text(database),
                                     json_text(part(&name, REST)), json_text(json_text_at(table, "using")),
                                     json_text(json_text_at(table, "location")),
                                     json_text(text_or(json_text_at(table, "damaged"), ""))));
    text_list_free(&name);
}

MUST_CHECK static int show_tables(json_t **out, const struct settings *settings, const struct statement *show,
                                  struct error *err)
{
    static const char *const columns[] = {"catalog", "database", "table", "format", "location", "error"};
    json_t *tables = NULL;
    if (table_list(&tables, settings, err) < 0)
        return -1;
    *out = result_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < json_array_size(tables); i++)
        add_table(*out, json_array_get(tables, i), &show->subject);
    json_decref(tables);
    return 0;
}

static json_t *description_new(const struct definition *definition)
{
    static const struct {
        const char *names[3];
        size_t count;
    } headings[] = {
        [KIND_SKIPPING] = {{"indexed_col_name", "data_type", "skip_type"}, 3},
        [KIND_COVERING] = {{"indexed_col_name", "data_type", "index_type"}, 3},
        [KIND_MV] = {{"output_col_name", "data_type"}, 2},
    };
    json_t *result = result_new(headings[definition->kind].names, headings[definition->kind].count);
    for (size_t i = 0; i < json_array_size(definition->columns); i++) {
        const json_t *column = json_array_get(definition->columns, i);
        const char *how = definition->kind == KIND_SKIPPING ? json_text_at(column, "kind") : "indexed";
        result_add(result, json_pack("[o, o, o]", json_text(json_text_at(column, "columnName")),
                                     json_text(json_text_at(column, "columnType")), json_text(how)));
    }
    return result;
}

MUST_CHECK static int check_describable(const struct index_row *row, enum kind kind, struct error *err)
{
    const struct definition *definition = row->definition;
    if (row->data.presence == PRESENCE_ABSENT)
        return error_set(err, ERROR_NOT_FOUND,
                         row->entry ? "%s has an entry and no data index: see flintop describe"
                                    : "there is no index %s",
                         row->name);
    if (!definition)
        return error_set(err, ERROR_FAILED, "cannot describe %s: %s", row->name,
                         row->data.presence == PRESENCE_PRESENT
                             ? "it has no _meta"
                             : text_or(row->unreadable, "it cannot be read"));
    if (definition->kind == KIND_UNKNOWN || !definition->columns)
        return error_set(err, ERROR_MALFORMED, "cannot describe %s: %s", row->name,
                         text_or(definition->malformed, "its _meta lists no columns"));
    if (definition->kind != kind)
        return error_set(err, ERROR_NOT_FOUND, "%s is of the kind %s, not %s", row->name,
                         kind_name(definition->kind), kind_name(kind));
    return 0;
}

/* Takes the statement. */
static json_t *creation_new(struct statement *create)
{
    static const char *const columns[] = {"statement"};
    json_t *result = result_new(columns, COUNT_OF(columns));
    char *text = statement_print(create);
    result_add(result, json_pack("[o]", json_text(text)));
    free(text);
    statement_clear(create);
    return result;
}

static void add_fact(json_t *result, const char *name, const char *value)
{
    result_add(result, json_pack("[o, o, n]", json_text(name), json_text(value)));
}

static void add_columns(json_t *result, const json_t *columns, size_t first)
{
    for (size_t i = first; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        add_fact(result, json_text_at(column, "columnName"), json_text_at(column, "columnType"));
    }
}

static void add_pairs(json_t *result, const char *name, json_t *pairs)
{
    struct buffer text = {0};
    for (void *at = json_object_iter(pairs); at; at = json_object_iter_next(pairs, at))
        buffer_printf(&text, "%s%s=%s", text.length ? ", " : "[", json_object_iter_key(at),
                      text_or(json_string_value(json_object_iter_value(at)), ""));
    if (text.length) {
        buffer_add_char(&text, ']');
        add_fact(result, name, text.data);
    }
    buffer_free(&text);
}

/* In Spark's layout. Takes the statement. */
static json_t *table_description_new(struct statement *create, bool extended)
{
    static const char *const columns[] = {"col_name", "data_type", "comment"};
    json_t *result = result_new(columns, COUNT_OF(columns));
    add_columns(result, create->columns, 0);
    if (create->partition_columns.count) {
        add_fact(result, "# Partition Information", "");
        add_fact(result, "# col_name", "data_type");
        add_columns(result, create->columns,
                    json_array_size(create->columns) - create->partition_columns.count);
    }
    if (extended) {
        add_fact(result, "# Detailed Table Information", "");
        add_fact(result, "Provider", create->format);
        add_fact(result, "Location", create->location);
        add_pairs(result, "Storage Properties", create->options);
        add_pairs(result, "Table Properties", create->properties);
    }
    statement_clear(create);
    return result;
}

MUST_CHECK static int show_table(json_t **out, const struct settings *settings, struct statement *show,
                                 struct error *err)
{
    if (statement_qualify(show, settings->cluster.datasource, err) < 0)
        return -1;
    char *name = statement_subject(show);
    struct statement create;
    json_t *table = NULL;
    int rc = table_load(&table, settings, name, err) < 0 ? -1 : export_table(&create, table, err);
    if (rc == 0)
        *out = show->verb == VERB_DESCRIBE ? table_description_new(&create, show->extended)
                                           : creation_new(&create);
    json_decref(table);
    free(name);
    return rc;
}

MUST_CHECK static int describe(json_t **out, struct http_client *http, struct statement *statement,
                               struct error *err)
{
    const char *datasource = http_settings(http)->cluster.datasource;
    if (statement_qualify(statement, datasource, err) < 0)
        return -1;
    char *name = statement_index_name(statement);
    const struct target target = {.name = name,
                                  .datasource = text_or(datasource, statement->subject.items[CATALOG])};
    struct index_lookup lookup;
    int rc = index_lookup_read(&lookup, http, &target, err);
    if (rc == 0) {
        bool creation = statement->verb == VERB_SHOW_CREATE;
        struct statement create;
        if (!(creation && lookup.row.rebuild))
            rc = check_describable(&lookup.row, statement->kind, err);
        if (rc == 0 && creation)
            rc = export_row(&create, &lookup.row, err);
        if (rc == 0 && creation)
            local_index_resolve_checkpoint(create.options, http_settings(http), &lookup.row);
        if (rc == 0)
            *out = creation ? creation_new(&create) : description_new(lookup.row.definition);
        char *suggestion = row_exists(&lookup.row) ? NULL : snapshot_read_suggestion(http, name);
        if (rc < 0 && suggestion)
            error_format(err, err->kind, "%s%s", err->message, suggestion);
        free(suggestion);
        index_lookup_free(&lookup);
    }
    free(name);
    return rc;
}

int query_run(json_t **out, struct http_client *http, struct statement *statement, struct error *err)
{
    if (statement->verb == VERB_SHOW_INDEXES)
        return show_indexes(out, http, statement, err);
    if (statement->verb == VERB_SHOW_TABLES)
        return show_tables(out, http_settings(http), statement, err);
    if (query_is_one(statement) && statement->kind == KIND_UNKNOWN)
        return show_table(out, http_settings(http), statement, err);
    if (query_is_one(statement))
        return describe(out, http, statement, err);
    return error_set(err, ERROR_USAGE, "the statement is not SHOW or DESCRIBE");
}
