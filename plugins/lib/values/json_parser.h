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
    const char *at, *end;
    const struct time_style *style;
    struct arena *arena;
    const char *null_text; /* a string that stands for null, or NULL */
    bool literal;    /* from a statement: unknown fields are errors, and a list fills a struct in order */
    bool permissive; /* a field that does not fit becomes null, and the first is described as a failure is */
    /* Optional: told of a key that no member has, but that differs from one only in spaces, '_' and '-'. */
    void (*on_near_key)(void *context, const struct flintop_type *member, struct slice key);
    void *context;
    int depth;
    size_t items;

    bool known_key, other_key; /* the row has a key that is a column, and one that is not */
    bool passed_break;         /* a line break was among the blanks */
    size_t nulled;
    struct time_guess guessed;

    /* After a failure: */
    const char *flaw;
    bool ran_out; /* the text ended */
    char field[128];
    char cause[512];
};

void json_parser_start(struct json_parser *parser, struct slice text, const struct time_style *style,
                       struct arena *arena);
/* Reads one object; members that are not `wanted` are only checked for syntax. */
bool json_parse_row(struct json_parser *parser, struct value *row, const struct flintop_type *columns,
                    size_t count, const bool *wanted);
/* The text is one value. */
bool json_parse_value(struct json_parser *parser, struct value *out, const struct flintop_type *type);

/* For walking to the rows. Each passes blanks first. */

/* The next byte, or 0 at the end. */
char json_peek(struct json_parser *parser);
bool json_accept(struct json_parser *parser, char c);
bool json_skip_value(struct json_parser *parser);
/* Fails unless ',' or ']' comes next. */
bool json_sees_list_go_on(struct json_parser *parser);
/* Passes an object up to and including the '[' after `key`. A NULL `key` takes the first list of objects, and
 * gives its key in `found`. */
bool json_enter_wrapper(struct json_parser *parser, const char *key, struct slice *found);
/* Passes what follows the ']' of that list. */
bool json_leave_wrapper(struct json_parser *parser);

#endif
