#include "core/model/type.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/name.h"

#define DEFAULT_PRECISION 10
#define LARGEST_PRECISION 38
#define MEMBER_LIMIT 1000 /* OpenSearch's default limit on an index's fields */

struct reader {
    struct scanner *scanner;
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

static const struct spelling *find_spelling(const struct scanner *scanner)
{
    for (const struct spelling *spelling = spellings; spelling < spellings + COUNT_OF(spellings); spelling++)
        for (size_t i = 0; i < COUNT_OF(spelling->words) && spelling->words[i]; i++)
            if (scanner_sees(scanner, spelling->words[i]))
                return spelling;
    return NULL;
}

static int read_type(struct flintop_type *out, const char *name, struct scanner *scanner, int depth)
{
    const struct spelling *spelling = find_spelling(scanner);
    if (!spelling)
        return scanner_fail(scanner, "a type such as STRING, INT, BIGINT, DOUBLE, BOOLEAN or TIMESTAMP");
    if (depth > SCANNER_DEPTH_LIMIT)
        return scanner_fail_at(scanner, scanner->token.start, "types can nest at most %d deep",
                               SCANNER_DEPTH_LIMIT);
    scanner_advance(scanner);
    struct flintop_type type = {.id = spelling->id, .name = xstrdup(name)};
    struct reader reader = {.scanner = scanner, .type = &type, .depth = depth};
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
    struct scanner *scanner = reader->scanner;
    struct flintop_type *type = reader->type;
    type->precision = DEFAULT_PRECISION;
    if (scanner_accept(scanner, "(")) {
        if (scanner_integer(&type->precision, scanner, "a precision", 1, LARGEST_PRECISION) < 0)
            return -1;
        if (scanner_accept(scanner, ",") &&
            scanner_integer(&type->scale, scanner, "a scale", 0, type->precision) < 0)
            return -1;
        if (scanner_expect(scanner, ")") < 0)
            return -1;
    }
    buffer_printf(&reader->text, "(%d,%d)", type->precision, type->scale);
    return 0;
}

static int read_length(struct reader *reader)
{
    if (scanner_expect(reader->scanner, "(") < 0 ||
        scanner_integer(&reader->type->precision, reader->scanner, "a length", 1, INT_MAX) < 0)
        return -1;
    buffer_printf(&reader->text, "(%d)", reader->type->precision);
    return scanner_expect(reader->scanner, ")");
}

/* A symbol that the type's text repeats. */
static int read_symbol(struct reader *reader, const char *symbol)
{
    buffer_add(&reader->text, symbol);
    return scanner_expect(reader->scanner, symbol);
}

static int read_member(struct reader *reader, const char *name)
{
    struct flintop_type member;
    if (read_type(&member, name, reader->scanner, reader->depth + 1) < 0)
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
    struct scanner *scanner = reader->scanner;
    if (reader->type->member_count == MEMBER_LIMIT)
        return scanner_fail_at(scanner, where, "a struct can have at most %d fields", MEMBER_LIMIT);
    if (find_member(reader->type->members, reader->type->member_count, name))
        return scanner_fail_at(scanner, where, "the struct already has a field %.200s", name);
    /* Spark leaves an odd name bare, and then cannot read its own text. */
    if (scanner_is_word(name))
        buffer_add(&reader->text, name);
    else
        scanner_quote_name(&reader->text, name);
    buffer_add(&reader->text, ":");
    scanner_accept(scanner, ":");
    return read_member(reader, name) < 0 ? -1 : type_skip_remarks(scanner);
}

static int read_struct(struct reader *reader)
{
    struct scanner *scanner = reader->scanner;
    if (read_symbol(reader, "<") < 0)
        return -1;
    for (bool more = !scanner_sees(scanner, ">"); more;) {
        const char *where = scanner->token.start;
        char *name = NULL;
        int rc =
            scanner_name(&name, scanner, "a field name") < 0 ? -1 : read_named_field(reader, name, where);
        free(name);
        if (rc < 0)
            return -1;
        more = scanner_accept(scanner, ",");
        buffer_add(&reader->text, more ? "," : "");
    }
    return read_symbol(reader, ">");
}

int type_skip_remarks(struct scanner *scanner)
{
    if (scanner_sees(scanner, "NOT NULL"))
        scanner_accept(scanner, "NOT NULL");
    if (!scanner_sees(scanner, "COMMENT"))
        return 0;
    scanner_advance(scanner);
    char *comment = NULL;
    int rc = scanner_string(&comment, scanner, "a comment in quotes");
    free(comment);
    return rc;
}

int type_scan(struct flintop_type *out, const char *name, struct scanner *scanner)
{
    return read_type(out, name, scanner, 0);
}

int type_parse(struct flintop_type *out, const char *name, const char *text, struct error *err)
{
    struct scanner scanner;
    struct flintop_type type = {0};
    if (scanner_start(&scanner, text_or(text, ""), err) < 0 || type_scan(&type, name, &scanner) < 0)
        return -1;
    if (scanner.token.kind != TOKEN_END) {
        type_clear(&type);
        return scanner_fail(&scanner, "the end of the type");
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
