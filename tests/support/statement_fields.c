#include "tests/support/statement_fields.h"

#include <stdlib.h>

static json_t *list_or_none(const struct text_list *list)
{
    return list->count ? json_from_text_list(list) : NULL;
}

struct row_list {
    json_t *rows;
    size_t width, values;
};

static void add_value(const char *value, void *context)
{
    struct row_list *list = context;
    if (list->values % list->width == 0)
        json_array_append_new(list->rows, json_array());
    json_array_append_new(json_array_get(list->rows, list->values++ / list->width), json_text(value));
}

static json_t *rows_or_none(const struct statement *statement)
{
    if (!statement->rows)
        return NULL;
    struct row_list list = {.rows = json_array(), .width = statement->row_width};
    if (statement_visit_values(statement, add_value, &list, NULL) < 0 ||
        list.values != statement->row_count * statement->row_width)
        abort();
    return list.rows;
}

json_t *statement_fields(const struct statement *statement)
{
    static const char *const verbs[] = {
        "create",       "refresh",     "alter",        "drop",       "vacuum",      "describe", "recover",
        "show indexes", "show create", "create table", "drop table", "show tables", "insert",
    };
    return json_pack("{s:s, s:s*, s:o*, s:s*, s:o*, s:o*, s:O*, s:O*, s:s*, s:s*, s:s*, s:s*, s:o*, s:o*}",
                     "verb", verbs[statement->verb], "kind", kind_name(statement->kind), "subject",
                     list_or_none(&statement->subject), "index", statement->index, "conditional",
                     statement->conditional ? json_true() : NULL, "extended",
                     statement->extended ? json_true() : NULL, "columns", statement->columns, "options",
                     statement->options, "filter", statement->filter, "query", statement->query, "format",
                     statement->format, "location", statement->location, "partitions",
                     list_or_none(&statement->partition_columns), "rows", rows_or_none(statement));
}
