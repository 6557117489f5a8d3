/* Structs as JSON objects, for pipes and files. A table of members, which ends with {0}, says how. */
#ifndef FLINTOP_BASE_STRUCT_JSON_H
#define FLINTOP_BASE_STRUCT_JSON_H

#include "core/base/json.h"

enum member_type {
    MEMBER_TEXT,
    MEMBER_FLAG,
    MEMBER_NUMBER, /* of 64 bits */
    MEMBER_INT,    /* or an enum */
    MEMBER_JSON,
    MEMBER_TEXT_LIST,
    MEMBER_STRUCT,
    MEMBER_ARRAY, /* of structs */
};

struct member {
    const char *key;
    enum member_type type;
    size_t offset;
    const struct member *members;   /* of a struct, or of an array's items */
    size_t count_offset, item_size; /* of an array */
};

/* clang-format off */
#define MEMBER(owner, name) {.key = #name, .offset = offsetof(owner, name),                              \
    .type = _Generic(((owner *)0)->name, char *: MEMBER_TEXT, const char *: MEMBER_TEXT, bool: MEMBER_FLAG, \
                     int64_t: MEMBER_NUMBER, size_t: MEMBER_NUMBER, int: MEMBER_INT, unsigned: MEMBER_INT,  \
                     json_t *: MEMBER_JSON, struct text_list: MEMBER_TEXT_LIST)}
#define STRUCT_MEMBER(owner, name, table) \
    {.key = #name, .offset = offsetof(owner, name), .type = MEMBER_STRUCT, .members = (table)}
#define ARRAY_MEMBER(owner, name, count, table)                                              \
    {.key = #name, .offset = offsetof(owner, name), .type = MEMBER_ARRAY, .members = (table), \
     .count_offset = offsetof(owner, count), .item_size = sizeof *((owner *)0)->name}
/* clang-format on */

json_t *struct_to_json(const void *value, const struct member *members);
/* These two fill a zeroed struct, which then owns its members. What the JSON lacks stays zero. */
void struct_from_json(void *value, const struct member *members, const json_t *json);
void struct_copy(void *value, const struct member *members, const void *original);
/* Frees what the members own, and leaves those empty. */
void struct_clear(void *value, const struct member *members);

#endif
