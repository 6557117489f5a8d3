#include "core/sql/skipping_kind.h"

#include <limits.h>
#include <string.h>

#define PARAMETER_COUNT 2
#define DEFAULT_FPP "0.03"

struct parameter {
    const char *name, *fallback;
    int most; /* 0: a probability */
};

static const struct skipping_kind {
    const char *name;
    const char *adaptive; /* stored with the parameters; "false" is also written before them */
    struct parameter parameters[PARAMETER_COUNT];
} kinds[] = {
    {"PARTITION", NULL, {{0}}},
    {"VALUE_SET", NULL, {{"max_size", "100", INT_MAX}}},
    {"MIN_MAX", NULL, {{0}}},
    {"BLOOM_FILTER", "false", {{"num_items", "10000", INT_MAX}, {"fpp", DEFAULT_FPP, 0}}},
    /* Each candidate is twice the size of the last, from 1,024 items. */
    {"BLOOM_FILTER", "true", {{"num_candidates", "10", 20}, {"fpp", DEFAULT_FPP, 0}}},
};

static bool is_fixed_size(const struct skipping_kind *kind)
{
    return text_equal(kind->adaptive, "false");
}

static const struct skipping_kind *accept_kind(struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    lexer_advance(&ahead);
    bool fixed_size = lexer_sees(&ahead, "( FALSE");
    for (const struct skipping_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if ((fixed_size || !is_fixed_size(kind)) && lexer_accept(lexer, kind->name))
            return kind;
    return NULL;
}

/* Flint's grammar has no exponent here. */
static int parse_probability(json_t *parameters, const char *name, struct lexer *lexer)
{
    struct lexeme token = lexer->token;
    if (token.kind != LEXEME_NUMBER)
        return lexer_fail(lexer, name);
    const char *point = token.start + strspn(token.start, "0"), *end = token.start + token.length;
    bool plain = *point == '.' && point + 1 + strspn(point + 1, "0123456789") == end;
    while (plain && end[-1] == '0')
        end--;
    if (!plain || end == point + 1)
        return lexer_fail_at(lexer, token.start,
                             "%s must be a plain decimal between 0 and 1, such as " DEFAULT_FPP, name);
    json_object_set_new(parameters, name, json_sprintf("0%.*s", (int)(end - point), point));
    lexer_advance(lexer);
    return 0;
}

static int parse_parameter(json_t *parameters, const struct parameter *parameter, struct lexer *lexer)
{
    if (!parameter->most)
        return parse_probability(parameters, parameter->name, lexer);
    int value = 0;
    if (lexer_integer(&value, lexer, parameter->name, 1, parameter->most) < 0)
        return -1;
    json_object_set_new(parameters, parameter->name, json_sprintf("%d", value));
    return 0;
}

static size_t count_parameters(const struct skipping_kind *kind)
{
    size_t count = 0;
    while (count < PARAMETER_COUNT && kind->parameters[count].name)
        count++;
    return count;
}

int parse_skipping_kind(json_t *column, struct lexer *lexer)
{
    const struct skipping_kind *kind = accept_kind(lexer);
    if (!kind)
        return lexer_fail(lexer, NULL);
    json_t *parameters = json_object();
    json_set_text(column, "kind", kind->name);
    json_object_set_new(column, "parameters", parameters);
    if (kind->adaptive)
        json_set_text(parameters, "adaptive", kind->adaptive);
    size_t count = count_parameters(kind);
    for (size_t i = 0; i < count; i++)
        json_set_text(parameters, kind->parameters[i].name, kind->parameters[i].fallback);
    if (count == 0 || !lexer_accept(lexer, "("))
        return 0;

    bool follows = is_fixed_size(kind) && lexer_accept(lexer, "FALSE");
    for (size_t i = 0; i < count && (!follows || lexer_accept(lexer, ",")); i++, follows = true)
        if (parse_parameter(parameters, &kind->parameters[i], lexer) < 0)
            return -1;
    return lexer_expect(lexer, ")");
}

static const struct skipping_kind *kind_of(const json_t *column)
{
    const char *adaptive = text_or(json_text_at(column, "parameters.adaptive"), "true");
    for (const struct skipping_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (text_equal(kind->name, json_text_at(column, "kind")) &&
            (!kind->adaptive || text_equal(kind->adaptive, adaptive)))
            return kind;
    return NULL;
}

void print_skipping_kind(struct buffer *out, const json_t *column)
{
    const struct skipping_kind *kind = kind_of(column);
    if (!kind)
        return;
    const char *values[PARAMETER_COUNT] = {0};
    size_t needed = 0; /* defaults at the end are left out, for Flint versions without the parameter */
    for (size_t i = 0; i < count_parameters(kind); i++) {
        const struct parameter *parameter = &kind->parameters[i];
        values[i] = text_or(json_text_at(json_object_get(column, "parameters"), parameter->name),
                            parameter->fallback);
        if (!text_equal(values[i], parameter->fallback))
            needed = i + 1;
    }
    bool fixed_size = is_fixed_size(kind);
    buffer_printf(out, " %s%s", kind->name, fixed_size ? "(false" : "");
    for (size_t i = 0; i < needed; i++)
        buffer_printf(out, "%s%s", fixed_size || i > 0 ? ", " : "(", values[i]);
    buffer_add(out, fixed_size || needed > 0 ? ")" : "");
}
