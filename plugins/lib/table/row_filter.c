#include "lib/table/row_filter.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/lexer.h"
#include "lib/table/findings.h"
#include "lib/values/calendar.h"

enum {
    DEEPEST = 100,
    MOST_DIGITS = 38
};

/* In this order, AND is the least of its terms and OR the greatest. */
enum truth {
    NO,
    UNKNOWN,
    YES
};

enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    NULL_SAFE = 8
};

/* What both sides of a comparison are turned into. */
enum domain {
    DOMAIN_NONE,
    DOMAIN_BOOLEAN,
    DOMAIN_TEXT,
    DOMAIN_TIME,
    DOMAIN_EXACT,
    DOMAIN_FLOAT,
    DOMAIN_DOUBLE
};

struct operand {
    const struct field_path *column; /* NULL for a literal */
    struct value literal;
    struct flintop_type type;
    struct slice spelling;
};

struct condition {
    enum {
        ALL,
        ANY,
        COMPARISON
    } kind;
    bool negated;
    struct condition *terms, *next;
    struct operand left, right;
    unsigned accepted; /* of LESS, EQUAL, GREATER and NULL_SAFE */
    enum domain domain;
};

struct row_filter {
    struct arena arena;
    struct condition *root;
};

struct parser {
    struct lexer lexer;
    struct source *source;
    struct arena *arena;
    int depth;
};

static const struct time_style utc = {0};

static const struct value *value_of(const struct operand *operand, const struct value *row)
{
    return operand->column ? field_path_follow(operand->column, row) : &operand->literal;
}

static decimal_digits power_of_ten(int exponent)
{
    decimal_digits power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

static decimal_digits digits_of(const struct value *value, const struct flintop_type *type)
{
    return type->id == FLINTOP_DECIMAL ? value->decimal : value->integer;
}

/* Whole parts first, since two numbers at one scale might not fit. */
static int compare_exact(decimal_digits a, int a_scale, decimal_digits b, int b_scale)
{
    decimal_digits a_unit = power_of_ten(a_scale), b_unit = power_of_ten(b_scale);
    if (a / a_unit != b / b_unit)
        return VALUE_ORDER(a / a_unit, b / b_unit);
    return VALUE_ORDER(a % a_unit * power_of_ten(b_scale - a_scale),
                       b % b_unit * power_of_ten(a_scale - b_scale));
}

static double real_of(const struct value *value, const struct flintop_type *type, enum domain domain)
{
    if (type->id == FLINTOP_FLOAT || type->id == FLINTOP_DOUBLE)
        return value->real;
    if (type->id != FLINTOP_DECIMAL)
        return domain == DOMAIN_FLOAT ? (float)value->integer : (double)value->integer;
    struct buffer text = {0}; /* dividing would round twice */
    double real = 0;
    number_print_decimal(&text, value->decimal, type->scale);
    number_parse_real(&real, buffer_slice(&text), false);
    buffer_free(&text);
    return real;
}

static int64_t micros_of(const struct value *value, const struct flintop_type *type)
{
    return type->id == FLINTOP_DATE ? value->integer * MICROS_PER_DAY : value->integer;
}

static int compare(const struct condition *comparison, const struct value *a, const struct value *b)
{
    const struct flintop_type *left = &comparison->left.type, *right = &comparison->right.type;
    if (comparison->domain == DOMAIN_TIME)
        return VALUE_ORDER(micros_of(a, left), micros_of(b, right));
    if (comparison->domain == DOMAIN_EXACT)
        return compare_exact(digits_of(a, left), left->scale, digits_of(b, right), right->scale);
    if (comparison->domain < DOMAIN_FLOAT)
        return value_compare(a, b, left);
    double x = real_of(a, left, comparison->domain), y = real_of(b, right, comparison->domain);
    return isnan(x) || isnan(y) ? !isnan(y) - !isnan(x) : VALUE_ORDER(x, y); /* NaN is the greatest */
}

static enum truth judge_comparison(const struct condition *comparison, const struct value *row)
{
    const struct value *a = value_of(&comparison->left, row), *b = value_of(&comparison->right, row);
    if (!a->present || !b->present)
        return !(comparison->accepted & NULL_SAFE) ? UNKNOWN : a->present == b->present ? YES : NO;
    int order = compare(comparison, a, b);
    return comparison->accepted & (order < 0 ? LESS : order > 0 ? GREATER : EQUAL) ? YES : NO;
}

static enum truth judge(const struct condition *condition, const struct value *row)
{
    enum truth decisive = condition->kind == ALL ? NO : YES;
    enum truth truth = condition->kind == COMPARISON ? judge_comparison(condition, row) : YES - decisive;
    for (const struct condition *term = condition->terms; term && truth != decisive; term = term->next) {
        enum truth own = judge(term, row);
        truth = own == YES - decisive ? truth : own;
    }
    return condition->negated ? YES - truth : truth;
}

bool row_filter_passes(const struct row_filter *filter, const struct value *row)
{
    return judge(filter->root, row) == YES;
}

static int refuse(struct parser *parser, const char *what, struct slice spelling)
{
    return error_set(
        parser->lexer.err, ERROR_USAGE,
        "%s %s in WHERE needs Spark; a local refresh takes comparisons, IN, BETWEEN, IS NULL, AND, "
        "OR and NOT. " SOURCE_USE_SPARK,
        what, slice_excerpt(spelling).text);
}

static int refuse_token(struct parser *parser)
{
    struct lexeme token = parser->lexer.token;
    if (token.kind != LEXEME_WORD && token.kind != LEXEME_SYMBOL)
        return lexer_fail(&parser->lexer, NULL);
    return refuse(parser, token.kind == LEXEME_WORD ? "the keyword" : "the operator",
                  (struct slice){token.start, token.length});
}

static void *keep(struct parser *parser, const void *data, size_t size)
{
    return memcpy(arena_alloc(parser->arena, size), data, size);
}

static int convert(struct parser *parser, struct operand *literal, struct flintop_type type,
                   struct slice text)
{
    literal->type = type;
    if (!value_parse(&literal->literal, &type, text, &utc, parser->arena) &&
        (literal->literal.present || value_is_text(&type)))
        return 0;
    return error_set(parser->lexer.err, ERROR_USAGE, "%s in WHERE does not fit %s", slice_excerpt(text).text,
                     type.text);
}

static int parse_text(struct parser *parser, struct operand *out, enum flintop_type_id id, const char *name)
{
    struct buffer text = {0};
    if (lexer_string_with_nul(&text, &parser->lexer, "text in quotes") < 0)
        return -1;
    struct slice kept = {keep(parser, buffer_text(&text), text.length + 1), text.length};
    buffer_free(&text);
    return convert(parser, out, (struct flintop_type){.id = id, .text = name}, kept);
}

static int parse_number(struct parser *parser, struct operand *out, bool negative)
{
    struct slice text = {parser->lexer.token.start, parser->lexer.token.length};
    while (text.data[text.length - 1] > '9')
        text.length--;
    struct slice suffix = {text.data + text.length, parser->lexer.token.length - text.length};
    const char *point = memchr(text.data, '.', text.length);
    struct flintop_type type = {.id = FLINTOP_BIGINT, .text = "a number"};
    int64_t whole = 0;
    if (slice_is(suffix, "F")) {
        type.id = FLINTOP_FLOAT;
    } else if (slice_is(suffix, "D") || strspn(text.data, "0123456789.") < text.length) {
        type.id = FLINTOP_DOUBLE;
    } else if (point || slice_is(suffix, "BD") ||
               number_parse_integer(&whole, text, INT64_MAX) != NUMBER_OK) {
        type.id = FLINTOP_DECIMAL;
        type.precision = MOST_DIGITS;
        type.scale = point ? (int)(suffix.data - point - 1) : 0;
    }
    if (type.scale > MOST_DIGITS)
        return refuse(parser, "the long number", text);
    lexer_advance(&parser->lexer);
    char *signed_text = arena_alloc(parser->arena, text.length + 1);
    signed_text[0] = '-';
    memcpy(signed_text + 1, text.data, text.length);
    return convert(parser, out, type, (struct slice){signed_text + !negative, text.length + negative});
}

static int find_column(struct parser *parser, struct operand *out, const char *name)
{
    struct field_path path;
    if (lexer_sees(&parser->lexer, "("))
        return refuse(parser, "the function", slice_of(name));
    const struct flintop_column column = {.name = keep(parser, name, strlen(name) + 1)};
    if (field_path_find(&path, parser->source, &column, parser->lexer.err) < 0)
        return error_prefix(parser->lexer.err, "in WHERE");
    parser->source->wanted[path.steps[0]] = true;
    findings_watch(parser->source, &path, name);
    out->column = keep(parser, &path, sizeof path);
    out->type = *path.type;
    return 0;
}

static int parse_column(struct parser *parser, struct operand *out)
{
    struct buffer name = {0};
    int result = 0;
    do {
        char *part = NULL;
        result = lexer_name(&part, &parser->lexer, "a column or a value");
        buffer_printf(&name, "%s%s", name.length ? "." : "", text_or(part, ""));
        free(part);
    } while (result == 0 && lexer_accept(&parser->lexer, "."));
    result = result < 0 ? -1 : find_column(parser, out, name.data);
    buffer_free(&name);
    return result;
}

static int parse_bare_operand(struct parser *parser, struct operand *out)
{
    static const struct {
        const char *word;
        enum flintop_type_id id;
    } typed[] = {
        {"date", FLINTOP_DATE}, {"timestamp", FLINTOP_TIMESTAMP}, {"timestamp_ntz", FLINTOP_TIMESTAMP_NTZ}};
    struct lexer *lexer = &parser->lexer, ahead = *lexer;
    struct slice token = {lexer->token.start, lexer->token.length};
    lexer_advance(&ahead);
    for (size_t i = 0; i < COUNT_OF(typed); i++)
        if (ahead.token.kind == LEXEME_STRING && lexer_accept(lexer, typed[i].word))
            return parse_text(parser, out, typed[i].id, typed[i].word);
    if (lexer->token.kind == LEXEME_STRING)
        return parse_text(parser, out, FLINTOP_STRING, "string");
    if (lexer->token.kind == LEXEME_NUMBER ||
        (ahead.token.kind == LEXEME_NUMBER && (lexer_accept(lexer, "-") || lexer_accept(lexer, "+"))))
        return parse_number(parser, out, token.data[0] == '-');
    if (lexer_accept(lexer, "NULL"))
        return 0;
    if (lexer_accept(lexer, "TRUE") || lexer_accept(lexer, "FALSE"))
        return convert(parser, out, (struct flintop_type){.id = FLINTOP_BOOLEAN, .text = "boolean"}, token);
    if (lexer->token.kind == LEXEME_SYMBOL || lexer_sees(lexer, "CASE") || lexer_sees(lexer, "SELECT") ||
        lexer_sees(lexer, "INTERVAL") || lexer_sees(lexer, "CURRENT_DATE") ||
        lexer_sees(lexer, "CURRENT_TIMESTAMP"))
        return refuse_token(parser);
    return parse_column(parser, out);
}

static int parse_operand(struct parser *parser, struct operand *out)
{
    const char *start = parser->lexer.token.start;
    *out = (struct operand){0};
    if (parse_bare_operand(parser, out) < 0)
        return -1;
    out->spelling = (struct slice){start, (size_t)(parser->lexer.previous_end - start)};
    return 0;
}

static enum domain domain_of(const struct flintop_type *type)
{
    switch (type->id) {
    case FLINTOP_BOOLEAN:
        return DOMAIN_BOOLEAN;
    case FLINTOP_STRING:
    case FLINTOP_BINARY:
        return DOMAIN_TEXT;
    case FLINTOP_DATE:
    case FLINTOP_TIMESTAMP:
    case FLINTOP_TIMESTAMP_NTZ:
        return DOMAIN_TIME;
    case FLINTOP_FLOAT:
        return DOMAIN_FLOAT;
    case FLINTOP_DOUBLE:
        return DOMAIN_DOUBLE;
    default:
        return value_is_scalar(type) ? DOMAIN_EXACT : DOMAIN_NONE;
    }
}

static bool is_quoted(const struct operand *operand)
{
    return !operand->column && operand->type.id == FLINTOP_STRING;
}

static bool is_null(const struct operand *operand)
{
    return !operand->column && !operand->literal.present;
}

/* As in Spark, text in quotes takes the type of the other side, but is a double beside a decimal. */
static int adapt(struct parser *parser, struct operand *operand, const struct operand *other)
{
    if (!is_quoted(operand) || !value_is_scalar(&other->type))
        return 0;
    struct flintop_type type = other->type;
    type.id = type.id == FLINTOP_DECIMAL ? FLINTOP_DOUBLE : type.id;
    return convert(parser, operand, type, operand->literal.text);
}

static int choose_domain(struct parser *parser, struct condition *comparison)
{
    struct operand *left = &comparison->left, *right = &comparison->right;
    if (is_null(left) || is_null(right))
        return 0;
    if (adapt(parser, left, right) < 0 || adapt(parser, right, left) < 0)
        return -1;
    enum domain a = domain_of(&left->type), b = domain_of(&right->type);
    comparison->domain = a > b ? a : b;
    if (comparison->domain == DOMAIN_FLOAT &&
        (left->type.id == FLINTOP_DECIMAL || right->type.id == FLINTOP_DECIMAL))
        comparison->domain = DOMAIN_DOUBLE;
    if ((a == b && a != DOMAIN_NONE) || (a >= DOMAIN_EXACT && b >= DOMAIN_EXACT))
        return 0;
    return error_set(parser->lexer.err, ERROR_USAGE,
                     "WHERE compares %s (%s) with %s (%s); a local refresh compares only values of one kind",
                     slice_excerpt(left->spelling).text, left->type.text, slice_excerpt(right->spelling).text,
                     right->type.text);
}

/* The order of terms does not matter, so the new one goes in front. */
static struct condition *add_term(struct parser *parser, struct condition *parent, struct condition term)
{
    term.next = parent->terms;
    return parent->terms = keep(parser, &term, sizeof term);
}

static int add_comparison(struct parser *parser, struct condition *parent, const struct operand *left,
                          unsigned accepted, const struct operand *right)
{
    return choose_domain(
        parser, add_term(parser, parent,
                         (struct condition){
                             .kind = COMPARISON, .left = *left, .right = *right, .accepted = accepted}));
}

static int parse_right_side(struct parser *parser, struct condition *parent, const struct operand *left,
                            unsigned accepted)
{
    struct operand right;
    return parse_operand(parser, &right) < 0 ? -1 : add_comparison(parser, parent, left, accepted, &right);
}

/* Text in quotes makes Spark compare a whole list as text. That is the same only if the text is spelled as
 * Spark would print the value. */
static int check_listed_text(struct parser *parser, const struct operand *converted, struct slice text)
{
    enum flintop_type_id id = converted->type.id;
    if (value_is_text(&converted->type))
        return 0;
    struct buffer printed = {0};
    value_print(&printed, &converted->literal, &converted->type, NULL);
    bool same = (id == FLINTOP_DATE || domain_of(&converted->type) == DOMAIN_EXACT) &&
                slice_equals(buffer_slice(&printed), text);
    buffer_free(&printed);
    return same ? 0
                : error_set(parser->lexer.err, ERROR_USAGE,
                            "Spark would compare %s after IN as text; write it as a value of type %s",
                            slice_excerpt(converted->spelling).text, converted->type.text);
}

static int parse_in_list(struct parser *parser, struct condition *any, const struct operand *left)
{
    any->kind = ANY;
    if (lexer_expect(&parser->lexer, "(") < 0)
        return -1;
    do {
        struct operand item;
        if (parse_operand(parser, &item) < 0 || add_comparison(parser, any, left, EQUAL, &item) < 0 ||
            (is_quoted(&item) && check_listed_text(parser, &any->terms->right, item.literal.text) < 0))
            return -1;
    } while (lexer_accept(&parser->lexer, ","));
    return lexer_accept(&parser->lexer, ")") ? 0 : refuse_token(parser);
}

static int parse_predicate(struct parser *parser, struct condition *parent)
{
    static const struct {
        const char *symbols;
        unsigned accepted;
    } operators[] = {{"< = >", EQUAL | NULL_SAFE},
                     {"< =", LESS | EQUAL},
                     {"> =", GREATER | EQUAL},
                     {"< >", LESS | GREATER},
                     {"! =", LESS | GREATER},
                     {"= =", EQUAL},
                     {"=", EQUAL},
                     {"<", LESS},
                     {">", GREATER}};
    static const struct operand null = {0};
    static const struct operand yes = {.literal = {.present = true, .integer = 1},
                                       .type = {.id = FLINTOP_BOOLEAN, .text = "boolean"},
                                       .spelling = {"TRUE", 4}};
    struct lexer *lexer = &parser->lexer;
    struct operand left;
    if (parse_operand(parser, &left) < 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (lexer_accept(lexer, operators[i].symbols))
            return parse_right_side(parser, parent, &left, operators[i].accepted);
    bool is = lexer_accept(lexer, "IS");
    struct condition *own =
        add_term(parser, parent, (struct condition){.kind = ALL, .negated = lexer_accept(lexer, "NOT")});
    if (is)
        return lexer_accept(lexer, "NULL") ? add_comparison(parser, own, &left, EQUAL | NULL_SAFE, &null)
                                           : refuse_token(parser);
    if (lexer_accept(lexer, "IN"))
        return parse_in_list(parser, own, &left);
    if (lexer_accept(lexer, "BETWEEN"))
        return parse_right_side(parser, own, &left, GREATER | EQUAL) < 0 || lexer_expect(lexer, "AND") < 0
                   ? -1
                   : parse_right_side(parser, own, &left, LESS | EQUAL);
    bool ends = lexer->token.kind == LEXEME_END || lexer_sees(lexer, ")") || lexer_sees(lexer, "AND") ||
                lexer_sees(lexer, "OR");
    return ends && !own->negated ? add_comparison(parser, own, &left, EQUAL, &yes) : refuse_token(parser);
}

static int parse_any(struct parser *parser, struct condition *any);

static int parse_term(struct parser *parser, struct condition *all)
{
    bool negated = false;
    while (lexer_accept(&parser->lexer, "NOT"))
        negated = !negated;
    struct condition *term = add_term(parser, all, (struct condition){.kind = ANY, .negated = negated});
    if (!lexer_accept(&parser->lexer, "("))
        return parse_predicate(parser, term);
    if (++parser->depth > DEEPEST)
        return error_set(parser->lexer.err, ERROR_USAGE, "WHERE can nest at most %d deep", DEEPEST);
    if (parse_any(parser, term) < 0)
        return -1;
    parser->depth--;
    return lexer_accept(&parser->lexer, ")") ? 0 : refuse_token(parser);
}

static int parse_any(struct parser *parser, struct condition *any)
{
    do {
        struct condition *all = add_term(parser, any, (struct condition){.kind = ALL});
        do {
            if (parse_term(parser, all) < 0)
                return -1;
        } while (lexer_accept(&parser->lexer, "AND"));
    } while (lexer_accept(&parser->lexer, "OR"));
    return 0;
}

struct row_filter *row_filter_new(struct source *source, const char *text, struct error *err)
{
    struct row_filter *filter = xcalloc(1, sizeof *filter);
    struct parser parser = {.source = source, .arena = &filter->arena};
    filter->root = keep(&parser, &(struct condition){.kind = ANY}, sizeof *filter->root);
    if (lexer_start(&parser.lexer, text, err) == 0 && parse_any(&parser, filter->root) == 0 &&
        (parser.lexer.token.kind == LEXEME_END || refuse_token(&parser) == 0))
        return filter;
    row_filter_free(filter);
    return NULL;
}

void row_filter_free(struct row_filter *filter)
{
    if (filter)
        arena_free(&filter->arena);
    free(filter);
}
