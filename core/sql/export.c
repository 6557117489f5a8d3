#include "core/sql/export.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/buffer.h"

#define RENEWED ".rebuilt-"
#define STAMP_LENGTH 14

/* The cluster's replies are read with U+FFFD for NUL, which Flint's manual uses to join the parts of an id.
 */
static json_t *with_nul_again(const char *text)
{
    static const char stand_in[] = "\ufffd";
    struct buffer out = {0};
    for (const char *found; (found = strstr(text, stand_in)); text = found + strlen(stand_in)) {
        buffer_append(&out, text, (size_t)(found - text));
        buffer_append(&out, "", 1);
    }
    buffer_add(&out, text);
    json_t *value = json_stringn(buffer_text(&out), out.length);
    buffer_free(&out);
    return value;
}

static void add_option(json_t *options, const struct definition *definition, const char *name)
{
    const char *value = definition_option(definition, name);
    if (text_is_empty(value) || (text_has_suffix(name, "_refresh") && text_equal(value, "false")))
        return;
    bool has_nul = !definition->local && text_equal(name, "id_expression");
    json_object_set_new(options, name, has_nul ? with_nul_again(value) : json_text(value));
}

/* In the order of Flint's list, so that two exports compare line by line. Those of a later Flint follow. */
static json_t *options_of(const struct definition *definition)
{
    json_t *options = json_object(), *stored = (json_t *)definition->options;
    for (size_t i = 0; options_name(i); i++)
        add_option(options, definition, options_name(i));
    for (void *at = json_object_iter(stored); at; at = json_object_iter_next(stored, at))
        add_option(options, definition, json_object_iter_key(at));
    return options;
}

/* The query and the filter are the cluster's text, and are printed as they are. Reading the statement back
 * proves that they end where they should, and leaves out a trailing comment that would swallow the options.
 */
MUST_CHECK static int read_back(struct statement *out, struct statement *draft, struct error *err)
{
    json_t *options = draft->options;
    draft->options = NULL;
    char *text = statement_print(draft);
    struct script script = {0};
    int rc = script_parse(&script, text, err);
    if (rc == 0 && (script.count != 1 || json_object_size(script.statements->options)))
        rc = error_set(err, ERROR_MALFORMED, "its query or filter runs on into other SQL");
    if (rc == 0) {
        *out = *script.statements;
        script.count = 0;
        json_decref(out->options);
        out->options = json_incref(options);
    }
    script_free(&script);
    statement_clear(draft);
    json_decref(options);
    free(text);
    return rc;
}

int export_index(struct statement *out, const char *index_name, const struct definition *definition,
                 struct error *err)
{
    struct statement draft;
    if (!definition || definition->malformed)
        return error_set(err, ERROR_MALFORMED, "%s cannot be exported: %s", index_name,
                         definition ? definition->malformed : "it has no definition");
    if (statement_for_index(&draft, VERB_CREATE, index_name, definition, err) < 0)
        return -1;
    draft.options = options_of(definition);
    draft.query = definition->kind == KIND_MV ? xstrdup(definition->source) : NULL;
    draft.filter = definition->kind == KIND_COVERING ? xstrdup(definition->filter) : NULL;
    draft.columns = definition->kind == KIND_MV ? NULL : json_deep_copy(definition->columns);
    if (read_back(out, &draft, err) == 0)
        return 0;
    err->kind = ERROR_MALFORMED;
    return error_prefix(err, "%s cannot be exported", index_name);
}

/* The saved text is the cluster's, so it must be one CREATE of this very index. */
MUST_CHECK static int read_saved(struct statement *out, const struct index_row *row, struct error *err)
{
    struct script script = {0};
    if (script_parse(&script, row->rebuild->rebuild.statement, err) < 0)
        return error_prefix(err, "the saved definition of %s cannot be read", row->name);
    struct statement *saved = script.statements;
    bool creates =
        script.count == 1 && saved->verb == VERB_CREATE && statement_qualify(saved, NULL, err) == 0;
    char *name = creates ? statement_index_name(saved) : NULL;
    int rc = text_equal(name, row->name)
                 ? 0
                 : error_set(err, ERROR_MALFORMED, "the saved definition of %s is not its own", row->name);
    if (rc == 0) {
        *out = *saved;
        script.count = 0;
    }
    script_free(&script);
    free(name);
    return rc;
}

int export_row(struct statement *out, const struct index_row *row, struct error *err)
{
    return row->rebuild ? read_saved(out, row, err) : export_index(out, row->name, row->definition, err);
}

int export_table(struct statement *out, const json_t *table, struct error *err)
{
    const json_t *columns = json_at(table, "columns");
    size_t count = json_array_size(columns), partitions = (size_t)json_int_at(table, "partition_count", 0);
    if (!count || partitions > count || !json_text_at(table, "using"))
        return error_set(err, ERROR_MALFORMED, "the table %s cannot be exported: %s",
                         json_text_at(table, "name"),
                         text_or(json_text_at(table, "damaged"), "its record is incomplete"));
    *out = (struct statement){.verb = VERB_CREATE_TABLE,
                              .columns = json_deep_copy(columns),
                              .options = json_deep_copy(json_at(table, "options")),
                              .properties = json_deep_copy(json_at(table, "properties")),
                              .format = xstrdup(json_text_at(table, "using")),
                              .location = xstrdup(json_text_at(table, "location"))};
    name_split(&out->subject, json_text_at(table, "name"));
    for (size_t i = count - partitions; i < count; i++)
        text_list_add(&out->partition_columns, json_text_at(json_array_get(columns, i), "columnName"));
    return 0;
}

size_t checkpoint_stem_length(const char *location)
{
    size_t length = strlen(location), suffix = strlen(RENEWED) + STAMP_LENGTH;
    while (length > 1 && location[length - 1] == '/')
        length--;
    bool renewed = length > suffix && text_has_prefix(location + length - suffix, RENEWED) &&
                   strspn(location + length - STAMP_LENGTH, "0123456789") == STAMP_LENGTH;
    if (!renewed)
        return length;
    /* The suffix of a bucket stands after a slash. */
    return length - suffix - (length > suffix + 1 && location[length - suffix - 1] == '/');
}

char *checkpoint_renewed(const char *location, int64_t now_ms)
{
    char stamp[STAMP_LENGTH + 1] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){now_ms / 1000}, &parts))
        (void)strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", &parts);
    /* A bucket has nothing beside it. */
    const char *authority = strstr(location, "://");
    int length = (int)checkpoint_stem_length(location);
    bool is_bucket = authority && authority + 3 + strcspn(authority + 3, "/") >= location + length;
    return xasprintf("%.*s%s" RENEWED "%s", length, location, is_bucket ? "/" : "", stamp);
}
