#include "lib/value_set.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    FIRST_SLOTS = 256
};

struct value_slot {
    uint32_t hash;
    uint32_t number; /* of the value, from 1; 0 marks a free slot */
};

static uint32_t hash_value(const struct datum *datum, const struct flintop_type *type)
{
    if (datum_is_text(type))
        return (uint32_t)XXH3_64bits(datum->text.data, datum->text.length);
    /* A real is taken by its bits, so 0.0 and -0.0 are two values, as they are to Spark. */
    uint64_t bits = type->id == FLINTOP_DECIMAL ? (uint64_t)datum->decimal : (uint64_t)datum->integer;
    return (uint32_t)((bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static void grow(struct value_set *set)
{
    size_t count = set->slot_count ? 2 * set->slot_count : FIRST_SLOTS;
    struct value_slot *slots = heap_zeroed(count, sizeof *slots);
    for (size_t i = 0; i < set->slot_count; i++) {
        size_t at = set->slots[i].hash & (count - 1);
        while (set->slots[i].number && slots[at].number)
            at = (at + 1) & (count - 1);
        if (set->slots[i].number)
            slots[at] = set->slots[i];
    }
    free(set->slots);
    set->slots = slots;
    set->slot_count = count;
}

void value_set_add(struct value_set *set, const struct datum *datum, const struct flintop_type *type)
{
    if (set->count >= set->slot_count / 2)
        grow(set);
    uint32_t hash = hash_value(datum, type);
    size_t at = hash & (set->slot_count - 1);
    for (; set->slots[at].number; at = (at + 1) & (set->slot_count - 1))
        if (set->slots[at].hash == hash &&
            datum_compare(&set->values[set->slots[at].number - 1], datum, type) == 0)
            return;
    set->values = heap_extend(set->values, set->count, sizeof *set->values);
    struct datum *copy = &set->values[set->count++];
    *copy = *datum;
    if (datum_is_text(type))
        copy->text.data =
            memcpy(scratch_take(&set->texts, datum->text.length), datum->text.data, datum->text.length);
    set->slots[at] = (struct value_slot){hash, (uint32_t)set->count};
}

void value_set_release(struct value_set *set)
{
    scratch_release(&set->texts);
    free(set->values);
    free(set->slots);
    *set = (struct value_set){0};
}
