/* Reads JSON straight into the values of a Spark type. A general parser would not do: it rounds decimals
 * through doubles, and builds a tree of fields that no index asked for. */
#ifndef FLINTOP_PLUGINS_JSON_PARSER_H
#define FLINTOP_PLUGINS_JSON_PARSER_H

#include "core/base/arena.h"
#include "lib/values/value.h"

enum {
    JSON_DEEPEST = 200,
    JSON_MOST_ITEMS = 200000
};

struct json_parser {
    const char *at, *end; /* after a failure, `at` is its place */
    const struct time_style *style;
    struct arena *arena;
    const char *null_text; /* a string that stands for null, or NULL */
    bool literal; /* from a statement: unknown fields are errors, and a list fills a struct in order */
    int depth;
    size_t items;

    bool no_known_key; /* the row has keys, but none of them is a column */
    bool ran_out;      /* it failed because the text ended */
    char field[128];
    char cause[512];
};

void json_parser_start(struct json_parser *parser, struct slice text, const struct time_style *style,
                       struct arena *arena);
/* The text is one object; members that are not `wanted` are only checked for syntax. */
bool json_parse_row(struct json_parser *parser, struct value *row, const struct flintop_type *columns,
                    size_t count, const bool *wanted);
/* The text is one value. */
bool json_parse_value(struct json_parser *parser, struct value *out, const struct flintop_type *type);

#endif
