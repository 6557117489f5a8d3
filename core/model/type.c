#include "core/model/type.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/name.h"

#define DEFAULT_PRECISION 10
#define LARGEST_PRECISION 38
#define LONGEST_CHAR 32766 /* every value is padded to its length, and no keyword can be longer */
#define MEMBER_LIMIT 1000  /* OpenSearch's default limit on an index's fields */

struct reader {
    struct lexer *lexer;
    struct flintop_type *type;
    struct buffer text;
    int depth;
};

static int read_decimal(struct reader *reader);
static int read_length(struct reader *reader);
static int read_array(struct reader *reader);
static int read_map(struct reader *reader);
static int read_struct(struct reader *reader);

static const struct spelling {
    const char *words[3]; /* Spark prints the first */
    enum flintop_type_id id;
    int (*read_rest)(struct reader *reader);
} spellings[] = {
    {{"boolean"}, FLINTOP_BOOLEAN, NULL},
    {{"tinyint", "byte"}, FLINTOP_TINYINT, NULL},
    {{"smallint", "short"}, FLINTOP_SMALLINT, NULL},
    {{"int", "integer"}, FLINTOP_INT, NULL},
    {{"bigint", "long"}, FLINTOP_BIGINT, NULL},
    {{"float", "real"}, FLINTOP_FLOAT, NULL},
    {{"double"}, FLINTOP_DOUBLE, NULL},
    {{"decimal", "dec", "numeric"}, FLINTOP_DECIMAL, read_decimal},
    {{"string"}, FLINTOP_STRING, NULL},
    {{"char", "character"}, FLINTOP_STRING, read_length},
    {{"varchar"}, FLINTOP_STRING, read_length},
    {{"binary"}, FLINTOP_BINARY, NULL},
    {{"date"}, FLINTOP_DATE, NULL},
    {{"timestamp", "timestamp_ltz"}, FLINTOP_TIMESTAMP, NULL},
    {{"timestamp_ntz"}, FLINTOP_TIMESTAMP_NTZ, NULL},
    {{"array"}, FLINTOP_ARRAY, read_array},
    {{"map"}, FLINTOP_MAP, read_map},
    {{"struct"}, FLINTOP_STRUCT, read_struct},
};

static const struct spelling *find_spelling(const struct lexer *lexer)
{
    for (const struct spelling *spelling = spellings; spelling < spellings + COUNT_OF(spellings); spelling++)
        for (size_t i = 0; i < COUNT_OF(spelling->words) && spelling->words[i]; i++)
            if (lexer_sees(lexer, spelling->words[i]))
                return spelling;
    return NULL;
}

static int read_type(struct flintop_type *out, const char *name, struct lexer *lexer, int depth)
{
    const struct spelling *spelling = find_spelling(lexer);
    if (!spelling)
        return lexer_fail(lexer, "a type such as STRING, INT, BIGINT, DOUBLE, BOOLEAN or TIMESTAMP");
    if (depth > LEXER_DEPTH_LIMIT)
        return lexer_fail_at(lexer, lexer->token.start, "types can nest at most %d deep", LEXER_DEPTH_LIMIT);
    lexer_advance(lexer);
    struct flintop_type type = {.id = spelling->id, .name = xstrdup(name)};
    struct reader reader = {.lexer = lexer, .type = &type, .depth = depth};
    buffer_add(&reader.text, spelling->words[0]);
    int rc = spelling->read_rest ? spelling->read_rest(&reader) : 0;
    type.text = buffer_take(&reader.text);
    if (rc < 0)
        type_clear(&type);
    else
        *out = type;
    return rc;
}

static int read_decimal(struct reader *reader)
{
    struct lexer *lexer = reader->lexer;
    struct flintop_type *type = reader->type;
    type->precision = DEFAULT_PRECISION;
    if (lexer_accept(lexer, "(")) {
        if (lexer_integer(&type->precision, lexer, "a precision", 1, LARGEST_PRECISION) < 0)
            return -1;
        if (lexer_accept(lexer, ",") && lexer_integer(&type->scale, lexer, "a scale", 0, type->precision) < 0)
            return -1;
        if (lexer_expect(lexer, ")") < 0)
            return -1;
    }
    buffer_printf(&reader->text, "(%d,%d)", type->precision, type->scale);
    return 0;
}

static int read_length(struct reader *reader)
{
    int most = text_equal(buffer_text(&reader->text), "char") ? LONGEST_CHAR : INT_MAX;
    if (lexer_expect(reader->lexer, "(") < 0 ||
        lexer_integer(&reader->type->precision, reader->lexer, "a length", 1, most) < 0)
        return -1;
    buffer_printf(&reader->text, "(%d)", reader->type->precision);
    return lexer_expect(reader->lexer, ")");
}

/* A symbol that the type's text repeats. */
static int read_symbol(struct reader *reader, const char *symbol)
{
    buffer_add(&reader->text, symbol);
    return lexer_expect(reader->lexer, symbol);
}

static int read_member(struct reader *reader, const char *name)
{
    struct flintop_type member;
    if (read_type(&member, name, reader->lexer, reader->depth + 1) < 0)
        return -1;
    struct flintop_type *members = (struct flintop_type *)reader->type->members;
    *ARRAY_PUSH(members, reader->type->member_count) = member;
    reader->type->members = members;
    buffer_add(&reader->text, member.text);
    return 0;
}

static int read_array(struct reader *reader)
{
    return read_symbol(reader, "<") < 0 || read_member(reader, NULL) < 0 ? -1 : read_symbol(reader, ">");
}

static int read_map(struct reader *reader)
{
    if (read_symbol(reader, "<") < 0 || read_member(reader, NULL) < 0 || read_symbol(reader, ",") < 0 ||
        read_member(reader, NULL) < 0)
        return -1;
    return read_symbol(reader, ">");
}

static const struct flintop_type *find_member(const struct flintop_type *members, size_t count,
                                              const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (name_same(members[i].name, name))
            return &members[i];
    return NULL;
}

static int read_named_field(struct reader *reader, const char *name, const char *where)
{
    struct lexer *lexer = reader->lexer;
    if (reader->type->member_count == MEMBER_LIMIT)
        return lexer_fail_at(lexer, where, "a struct can have at most %d fields", MEMBER_LIMIT);
    if (find_member(reader->type->members, reader->type->member_count, name))
        return lexer_fail_at(lexer, where, "the struct already has a field %.200s", name);
    /* Spark leaves an odd name bare, and then cannot read its own text. */
    if (lexer_is_word(name))
        buffer_add(&reader->text, name);
    else
        lexer_quote_name(&reader->text, name);
    buffer_add(&reader->text, ":");
    lexer_accept(lexer, ":");
    return read_member(reader, name) < 0 ? -1 : type_skip_remarks(lexer);
}

static int read_struct(struct reader *reader)
{
    struct lexer *lexer = reader->lexer;
    if (read_symbol(reader, "<") < 0)
        return -1;
    for (bool more = !lexer_sees(lexer, ">"); more;) {
        const char *where = lexer->token.start;
        char *name = NULL;
        int rc = lexer_name(&name, lexer, "a field name") < 0 ? -1 : read_named_field(reader, name, where);
        free(name);
        if (rc < 0)
            return -1;
        more = lexer_accept(lexer, ",");
        buffer_add(&reader->text, more ? "," : "");
    }
    return read_symbol(reader, ">");
}

int type_skip_remarks(struct lexer *lexer)
{
    if (lexer_sees(lexer, "NOT NULL"))
        lexer_accept(lexer, "NOT NULL");
    if (!lexer_sees(lexer, "COMMENT"))
        return 0;
    lexer_advance(lexer);
    struct buffer comment = {0};
    int rc = lexer_string_with_nul(&comment, lexer, "a comment in quotes");
    buffer_free(&comment);
    return rc;
}

int type_scan(struct flintop_type *out, const char *name, struct lexer *lexer)
{
    return read_type(out, name, lexer, 0);
}

int type_parse(struct flintop_type *out, const char *name, const char *text, struct error *err)
{
    struct lexer lexer;
    struct flintop_type type = {0};
    if (lexer_start(&lexer, text_or(text, ""), err) < 0 || type_scan(&type, name, &lexer) < 0)
        return -1;
    if (lexer.token.kind != LEXEME_END) {
        type_clear(&type);
        return lexer_fail(&lexer, "the end of the type");
    }
    *out = type;
    return 0;
}

const struct flintop_type *type_find(const struct flintop_type *columns, size_t count, const char *path,
                                     struct text_list *spelling)
{
    for (;;) {
        /* A name may itself hold dots, so the whole is tried first. */
        const struct flintop_type *found = find_member(columns, count, path);
        const char *dot = found ? NULL : strchr(path, '.');
        if (dot) {
            char *head = xstrndup(path, (size_t)(dot - path));
            found = find_member(columns, count, head);
            free(head);
        }
        if (!found || (dot && found->id != FLINTOP_STRUCT))
            return NULL;
        if (spelling)
            text_list_add(spelling, found->name);
        if (!dot)
            return found;
        columns = found->members;
        count = found->member_count;
        path = dot + 1;
    }
}

void type_clear(struct flintop_type *type)
{
    struct flintop_type *members = (struct flintop_type *)type->members;
    for (size_t i = 0; i < type->member_count; i++)
        type_clear(&members[i]);
    free(members);
    free((char *)type->name);
    free((char *)type->text);
    *type = (struct flintop_type){0};
}
