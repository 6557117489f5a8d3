#include "core/base/struct_json.h"

#include <stdlib.h>

#define AT(type, value, offset) (*(type *)((char *)(value) + (offset)))

/* NULL for a member that is zero or empty, which is left out. */
static json_t *member_to_json(const void *value, const struct member *member)
{
    const void *at = (const char *)value + member->offset;
    json_t *json = NULL;
    switch (member->type) {
    case MEMBER_TEXT:
        return AT(char *, at, 0) ? json_text(AT(char *, at, 0)) : NULL;
    case MEMBER_FLAG:
        return AT(bool, at, 0) ? json_true() : NULL;
    case MEMBER_NUMBER:
        return AT(int64_t, at, 0) ? json_integer(AT(int64_t, at, 0)) : NULL;
    case MEMBER_INT:
        return AT(int, at, 0) ? json_integer(AT(int, at, 0)) : NULL;
    case MEMBER_JSON:
        return json_incref(AT(json_t *, at, 0));
    case MEMBER_TEXT_LIST:
        return AT(struct text_list, at, 0).count ? json_from_text_list(at) : NULL;
    case MEMBER_STRUCT:
        return struct_to_json(at, member->members);
    case MEMBER_ARRAY:
        json = json_array();
        for (size_t i = 0; i < AT(size_t, value, member->count_offset); i++)
            json_array_append_new(json,
                                  struct_to_json(AT(char *, at, 0) + i * member->item_size, member->members));
    }
    return json;
}

json_t *struct_to_json(const void *value, const struct member *members)
{
    json_t *json = json_object();
    for (const struct member *member = members; member->key; member++) {
        json_t *item = member_to_json(value, member);
        if (item)
            json_object_set_new(json, member->key, item);
    }
    return json;
}

static void member_from_json(void *value, const struct member *member, json_t *json)
{
    void *at = (char *)value + member->offset;
    switch (member->type) {
    case MEMBER_TEXT:
        AT(char *, at, 0) = xstrdup(json_string_value(json));
        break;
    case MEMBER_FLAG:
        AT(bool, at, 0) = json_is_true(json);
        break;
    case MEMBER_NUMBER:
        AT(int64_t, at, 0) = json_integer_value(json);
        break;
    case MEMBER_INT:
        AT(int, at, 0) = (int)json_integer_value(json);
        break;
    case MEMBER_JSON:
        AT(json_t *, at, 0) = json_incref(json);
        break;
    case MEMBER_TEXT_LIST:
        json_to_text_list(at, json);
        break;
    case MEMBER_STRUCT:
        struct_from_json(at, member->members, json);
        break;
    case MEMBER_ARRAY:
        for (size_t i = 0; i < json_array_size(json); i++) {
            AT(char *, at, 0) = array_grow(AT(char *, at, 0), i, member->item_size);
            struct_from_json(AT(char *, at, 0) + i * member->item_size, member->members,
                             json_array_get(json, i));
        }
        AT(size_t, value, member->count_offset) = json_array_size(json);
    }
}

void struct_from_json(void *value, const struct member *members, const json_t *json)
{
    for (const struct member *member = members; member->key; member++)
        member_from_json(value, member, json_object_get(json, member->key));
}

void struct_copy(void *value, const struct member *members, const void *original)
{
    json_t *json = struct_to_json(original, members);
    struct_from_json(value, members, json);
    json_decref(json);
}

void struct_clear(void *value, const struct member *members)
{
    for (const struct member *member = members; member->key; member++) {
        void *at = (char *)value + member->offset;
        if (member->type == MEMBER_ARRAY) {
            for (size_t *left = &AT(size_t, value, member->count_offset); *left > 0;)
                struct_clear(AT(char *, at, 0) + --*left * member->item_size, member->members);
        }
        if (member->type == MEMBER_TEXT || member->type == MEMBER_ARRAY) {
            free(AT(char *, at, 0));
            AT(char *, at, 0) = NULL;
        } else if (member->type == MEMBER_JSON) {
            json_decref(AT(json_t *, at, 0));
            AT(json_t *, at, 0) = NULL;
        } else if (member->type == MEMBER_TEXT_LIST) {
            text_list_free(at);
        } else if (member->type == MEMBER_STRUCT) {
            struct_clear(at, member->members);
        }
    }
}
