/* Flint's bloom filters, bit for bit. A classic one is an adaptive one with a single candidate. */
#ifndef FLINTOP_PLUGINS_BLOOM_H
#define FLINTOP_PLUGINS_BLOOM_H

#include "lib/values/value.h"

enum {
    BLOOM_ADAPTIVE_ITEMS = 1024,
    BLOOM_MOST_BYTES = 8 << 20
};

struct bloom;

/* Candidates are sized for `items`, twice that, and so on. NULL if together they would exceed the limit. */
struct bloom *bloom_new(int64_t items, int64_t candidates, double false_positive_rate);
void bloom_free(struct bloom *bloom);
void bloom_clear(struct bloom *bloom);
/* Nulls count as a value. */
void bloom_add(struct bloom *bloom, const struct value *value, const struct flintop_type *type);
/* Appends the best candidate as a JSON string. */
void bloom_print(const struct bloom *bloom, struct buffer *out);

#endif
