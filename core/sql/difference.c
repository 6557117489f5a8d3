#include "core/sql/difference.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/model/interval.h"
#include "core/model/location.h"
#include "core/sql/export.h"
#include "core/sql/skipping_kind.h"

struct comparing {
    const struct statement *left, *right;
    enum comparison comparison;
    struct differences found;
};

static void note(struct comparing *comparing, const char *part, bool is_option, const char *left,
                 const char *right)
{
    *ARRAY_PUSH(comparing->found.items, comparing->found.count) =
        (struct difference){xstrdup(part), is_option, xstrdup(left), xstrdup(right)};
}

/* SQL as a run of tokens, with names and keywords in lower case, and without `catalog`. The caller frees it.
 */
static char *plain_sql(const char *sql, const char *catalog)
{
    struct buffer out = {0};
    struct lexer lexer;
    if (lexer_start(&lexer, text_or(sql, ""), NULL) < 0)
        return xstrdup(sql);
    for (bool after_dot = false; lexer.token.kind != LEXEME_END && lexer.token.kind != LEXEME_UNCLOSED;) {
        struct lexeme token = lexer.token;
        size_t quote = token.kind == LEXEME_QUOTED_NAME;
        char *text = xstrndup(token.start + quote, token.length - 2 * quote);
        lexer_advance(&lexer);
        if (token.kind != LEXEME_STRING)
            text_lower(text);
        bool is_catalog = catalog && !after_dot && strcasecmp(text, catalog) == 0 && lexer_sees(&lexer, ".");
        buffer_printf(&out, "%s ", is_catalog ? "" : text);
        after_dot = text_equal(text, ".");
        free(text);
    }
    return buffer_take(&out);
}

static const char *ignored_catalog(const struct comparing *comparing, const struct statement *side)
{
    return comparing->comparison == COMPARE_CLUSTERS ? side->subject.items[0] : NULL;
}

static bool is_same_sql(const struct comparing *comparing, const char *left, const char *right)
{
    char *a = plain_sql(left, ignored_catalog(comparing, comparing->left));
    char *b = plain_sql(right, ignored_catalog(comparing, comparing->right));
    bool same = text_equal(a, b);
    free(a);
    free(b);
    return same;
}

static void compare_sql(struct comparing *comparing, const char *part, const char *left, const char *right)
{
    if (!is_same_sql(comparing, left, right))
        note(comparing, part, false, left, right);
}

/* Those of an index are sorted: their order means nothing, and Flint does not keep it. */
static char *columns_text(const struct statement *statement)
{
    struct text_list columns = {0};
    for (size_t i = 0; i < json_array_size(statement->columns); i++) {
        const json_t *column = json_array_get(statement->columns, i);
        struct buffer out = {0};
        char *name = xstrdup(text_or(json_text_at(column, "columnName"), ""));
        text_lower(name);
        buffer_add(&out, name);
        free(name);
        if (statement->verb == VERB_CREATE_TABLE)
            buffer_printf(&out, " %s", json_text_at(column, "columnType"));
        else
            print_skipping_kind(&out, column);
        text_list_take(&columns, buffer_take(&out));
    }
    if (statement->verb == VERB_CREATE)
        text_list_sort(&columns);
    char *text = text_list_join(&columns, ", ");
    text_list_free(&columns);
    return text;
}

/* Takes both. */
static void compare_names(struct comparing *comparing, const char *part, char *left, char *right)
{
    if (strcasecmp(left, right) != 0)
        note(comparing, part, false, text_or(left, NULL), text_or(right, NULL));
    free(left);
    free(right);
}

/* extra_options has a key for each table, by its full name. */
static json_t *load_json(const char *text, const char *catalog)
{
    json_t *parsed = json_loads(text, 0, NULL), *plain = json_object(), *value = NULL;
    const char *key = NULL;
    json_object_foreach(parsed, key, value)
    {
        bool in_catalog =
            catalog && strncasecmp(key, catalog, strlen(catalog)) == 0 && key[strlen(catalog)] == '.';
        json_object_set(plain, in_catalog ? key + strlen(catalog) : key, value);
    }
    json_decref(parsed);
    return plain;
}

/* A local index stores its folder as an absolute one, and nobody knows where its file was applied from. */
static bool is_same_checkpoint(const char *a, const char *b)
{
    size_t a_length = checkpoint_stem_length(a), b_length = checkpoint_stem_length(b);
    const char *shorter = a_length < b_length ? a : b, *longer = a_length < b_length ? b : a;
    size_t length = a_length < b_length ? a_length : b_length, extra = a_length + b_length - 2 * length;
    if (extra && !(location_is_relative(shorter) && *longer == '/' && longer[extra - 1] == '/'))
        return false;
    return strncmp(longer + extra, shorter, length) == 0;
}

static bool is_same_value(const struct comparing *comparing, const char *name, const char *left,
                          const char *right)
{
    int64_t left_ms = 0, right_ms = 0;
    if (text_equal(name, "checkpoint_location"))
        return comparing->comparison == COMPARE_CLUSTERS || is_same_checkpoint(left, right);
    if (text_equal(name, "refresh_interval") || text_equal(name, "watermark_delay"))
        return interval_parse(&left_ms, left, NULL) == 0 && interval_parse(&right_ms, right, NULL) == 0 &&
               left_ms == right_ms;
    if (text_equal(name, "id_expression"))
        return is_same_sql(comparing, left, right);
    if (left[strspn(left, " \n")] != '{')
        return strcasecmp(left, right) == 0;
    json_t *a = load_json(left, ignored_catalog(comparing, comparing->left));
    json_t *b = load_json(right, ignored_catalog(comparing, comparing->right));
    bool same = json_equal(a, b);
    json_decref(a);
    json_decref(b);
    return same;
}

/* Spark's own settings give these to an auto index, and a pause leaves them behind. */
static bool may_be_filled_in(const struct statement *statement, const char *name)
{
    return text_equal(name, "scheduler_mode") || text_equal(name, "checkpoint_location") ||
           (text_equal(name, "refresh_interval") && options_mode(statement->options) == MODE_SCHEDULED);
}

/* With "\0" for each NUL, for the caller to free. A switch that is left out is off. */
static char *option_text(const struct statement *statement, const char *name)
{
    const json_t *value = json_object_get(statement->options, name);
    const char *text = json_string_value(value);
    struct buffer out = {0};
    if (!text)
        return statement->verb == VERB_CREATE && text_has_suffix(name, "_refresh") ? xstrdup("false") : NULL;
    for (size_t i = 0; i < json_string_length(value); i++)
        buffer_append(&out, text[i] ? text + i : "\\0", text[i] ? 1 : 2);
    return buffer_take(&out);
}

static bool is_same_option(const struct comparing *comparing, const char *name, const char *left,
                           const char *right)
{
    if (comparing->left->verb == VERB_CREATE_TABLE || text_equal(left, right))
        return text_equal(left, right);
    if (left && right)
        return is_same_value(comparing, name, left, right);
    /* Before Flint 0.5 there was no other scheduler. */
    if (text_equal(name, "scheduler_mode") && strcasecmp(left ? left : right, "internal") == 0)
        return true;
    return left && comparing->comparison == COMPARE_WITH_WANTED && may_be_filled_in(comparing->left, name);
}

static void compare_options(struct comparing *comparing)
{
    json_t *names = json_object();
    json_object_update(names, comparing->left->options);
    json_object_update(names, comparing->right->options);
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at)) {
        const char *name = json_object_iter_key(at);
        char *left = option_text(comparing->left, name), *right = option_text(comparing->right, name);
        if (!is_same_option(comparing, name, left, right))
            note(comparing, name, true, left, right);
        free(left);
        free(right);
    }
    json_decref(names);
}

struct differences differences_between(const struct statement *left, const struct statement *right,
                                       enum comparison comparison)
{
    struct comparing comparing = {.left = left, .right = right, .comparison = comparison};
    /* Different tables can come to one index name. */
    if (comparison == COMPARE_WITH_WANTED)
        compare_names(&comparing, "table", statement_subject(left), statement_subject(right));
    compare_names(&comparing, "columns", columns_text(left), columns_text(right));
    compare_names(&comparing, "partitions", text_list_join(&left->partition_columns, ", "),
                  text_list_join(&right->partition_columns, ", "));
    compare_sql(&comparing, "filter", left->filter, right->filter);
    compare_sql(&comparing, "query", left->query, right->query);
    compare_sql(&comparing, "format", left->format, right->format);
    if (!text_equal(left->location, right->location))
        note(&comparing, "location", false, left->location, right->location);
    compare_options(&comparing);
    return comparing.found;
}

void differences_free(struct differences *differences)
{
    for (size_t i = 0; i < differences->count; i++) {
        free(differences->items[i].part);
        free(differences->items[i].left);
        free(differences->items[i].right);
    }
    free(differences->items);
    *differences = (struct differences){0};
}
