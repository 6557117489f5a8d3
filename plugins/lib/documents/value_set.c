#include "lib/documents/value_set.h"

#include <endian.h>
#include <stdlib.h>
#include <xxhash.h>

#include "core/base/memory.h"

enum {
    FIRST_SLOTS = 256
};

struct value_slot {
    uint64_t key;
    size_t number; /* of the value, from 1; 0 marks a free slot */
};

/* Of a text shorter than eight bytes, at the start of `bytes`. */
static inline uint64_t short_key(const char bytes[sizeof(uint64_t)], size_t length)
{
    uint64_t word = 0, end_mark = UINT64_C(1) << 8 * length;
    memcpy(&word, bytes, sizeof word);
    return (le64toh(word) & (end_mark - 1)) | end_mark;
}

/* The value itself where it fits, and then `exact` is set; else a hash, which never equals such a key. */
static inline uint64_t key_of(const struct value *value, const struct flintop_type *type, bool *exact)
{
    if (!value_is_text(type)) {
        /* A real is taken by its bits, so 0.0 and -0.0 are two values, as they are to Spark. */
        *exact = type->id != FLINTOP_DECIMAL;
        return *exact ? (uint64_t)value->integer : (uint64_t)value->decimal;
    }
    *exact = value->text.length < sizeof(uint64_t);
    if (!*exact)
        return XXH3_64bits(value->text.data, value->text.length) | UINT64_C(1) << 63;
    char bytes[sizeof(uint64_t)] = "";
    for (size_t i = 0; i < value->text.length; i++)
        bytes[i] = value->text.data[i];
    return short_key(bytes, value->text.length);
}

static inline size_t first_slot(uint64_t key, size_t slot_count)
{
    return (size_t)((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (slot_count - 1);
}

RARELY static void grow(struct value_set *set)
{
    size_t count = set->slot_count ? 2 * set->slot_count : FIRST_SLOTS;
    struct value_slot *slots = xcalloc(count, sizeof *slots);
    for (size_t i = 0; i < set->slot_count; i++) {
        if (!set->slots[i].number)
            continue;
        size_t at = first_slot(set->slots[i].key, count);
        while (slots[at].number)
            at = (at + 1) & (count - 1);
        slots[at] = set->slots[i];
    }
    free(set->slots);
    set->slots = slots;
    set->slot_count = count;
}

RARELY static size_t append(struct value_set *set, const struct value *value, const struct flintop_type *type)
{
    struct value *copy = ARRAY_PUSH(set->values, set->count);
    *copy = *value;
    if (value_is_text(type))
        copy->text.data =
            memcpy(arena_alloc(&set->texts, value->text.length), value->text.data, value->text.length);
    return set->count;
}

void value_set_add(struct value_set *set, const struct value *value, const struct flintop_type *type)
{
    if (set->count >= set->slot_count / 2)
        grow(set);
    bool exact = false;
    uint64_t key = key_of(value, type, &exact);
    size_t at = first_slot(key, set->slot_count);
    for (; set->slots[at].number; at = (at + 1) & (set->slot_count - 1))
        if (set->slots[at].key == key &&
            (exact || value_compare(&set->values[set->slots[at].number - 1], value, type) == 0))
            return;
    set->slots[at] = (struct value_slot){key, append(set, value, type)};
}

/* Nearly every value is there already, and in the first slot that is tried. Returns the next that is not. */
static inline const struct value *pass_known(const struct value_set *set, const struct value *value,
                                             const struct value *end, bool is_text)
{
    const struct value_slot *slots = set->slots;
    for (size_t slot_count = set->slot_count; value < end; value++) {
        if (!value->present)
            continue;
        if (is_text && value->text.length >= sizeof(uint64_t))
            break;
        uint64_t key = is_text ? short_key(value->text.data, value->text.length) : (uint64_t)value->integer;
        const struct value_slot *slot = &slots[first_slot(key, slot_count)];
        if (slot->key != key || !slot->number)
            break;
    }
    return value;
}

void value_set_add_column(struct value_set *set, const struct value *values, size_t count,
                          const struct flintop_type *type)
{
    const struct value *end = values + count;
    for (const struct value *value = values; value < end; value++) {
        if (set->slot_count && type->id != FLINTOP_DECIMAL)
            value =
                value_is_text(type) ? pass_known(set, value, end, true) : pass_known(set, value, end, false);
        if (value == end)
            break;
        if (value->present)
            value_set_add(set, value, type);
    }
}

void value_set_release(struct value_set *set)
{
    arena_free(&set->texts);
    free(set->values);
    free(set->slots);
    *set = (struct value_set){0};
}
