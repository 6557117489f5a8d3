#include "lib/documents/bloom.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "core/base/memory.h"
#include "lib/values/value.h"

enum {
    SPARK_SEED = 42,
    FORMAT_VERSION = 1,
    MOST_CANDIDATES = 30,
    RECENT = 4096,
    LONG_DECIMAL_DIGITS = 18
};

struct candidate {
    int64_t items;
    uint32_t hash_count, word_count;
    uint64_t *words;
};

struct bloom {
    struct candidate candidates[MOST_CANDIDATES];
    size_t count, best;
    int64_t distinct;
    uint64_t recent[RECENT]; /* adding a hash again changes nothing, so known ones are passed over */
};

struct bloom *bloom_new(int64_t items, int64_t candidates, double false_positive_rate)
{
    if (candidates > MOST_CANDIDATES || items > INT32_MAX)
        return NULL;
    struct bloom *bloom = xcalloc(1, sizeof *bloom);
    for (double total = 0; bloom->count < (size_t)candidates; items *= 2) {
        double bits = trunc(-(double)items * log(false_positive_rate) / (M_LN2 * M_LN2));
        total += bits / 8;
        if (total > BLOOM_MOST_BYTES || bits < 1) {
            bloom_free(bloom);
            return NULL;
        }
        uint32_t word_count = (uint32_t)ceil(bits / 64);
        bloom->candidates[bloom->count++] = (struct candidate){
            .items = items,
            .hash_count = (uint32_t)fmax(1, floor(bits / (double)items * M_LN2 + 0.5)),
            .word_count = word_count,
            .words = xcalloc(word_count, sizeof(uint64_t)),
        };
    }
    return bloom;
}

void bloom_free(struct bloom *bloom)
{
    for (size_t i = 0; bloom && i < bloom->count; i++)
        free(bloom->candidates[i].words);
    free(bloom);
}

void bloom_clear(struct bloom *bloom)
{
    if (!bloom->distinct)
        return;
    for (size_t i = 0; i < bloom->count; i++)
        memset(bloom->candidates[i].words, 0, bloom->candidates[i].word_count * sizeof(uint64_t));
    memset(bloom->recent, 0, sizeof bloom->recent);
    bloom->best = 0;
    bloom->distinct = 0;
}

static uint64_t hash_32(uint32_t number)
{
    number = htole32(number);
    return XXH64(&number, sizeof number, SPARK_SEED);
}

static uint64_t hash_64(uint64_t number)
{
    number = htole64(number);
    return XXH64(&number, sizeof number, SPARK_SEED);
}

/* As the bytes of Java's BigInteger: big-endian two's complement, as few as keep the sign. */
static uint64_t hash_wide(decimal_digits number)
{
    unsigned char bytes[sizeof number];
    size_t first = sizeof bytes;
    do {
        bytes[--first] = (unsigned char)number;
        number >>= 8;
    } while (first && number != (bytes[first] & 0x80 ? -1 : 0));
    return XXH64(bytes + first, sizeof bytes - first, SPARK_SEED);
}

static uint64_t hash_real(double real, bool single)
{
    real = real == 0 ? 0.0 : real; /* -0.0 counts as 0.0 */
    float rounded = (float)real;
    uint64_t wide = 0;
    uint32_t narrow = 0;
    memcpy(&wide, &real, sizeof wide);
    memcpy(&narrow, &rounded, sizeof narrow);
    return single ? hash_32(narrow) : hash_64(wide);
}

/* Spark's xxhash64(). */
static uint64_t hash_value(const struct value *value, const struct flintop_type *type)
{
    if (!value->present)
        return SPARK_SEED;
    switch (type->id) {
    case FLINTOP_STRING:
    case FLINTOP_BINARY:
        return XXH64(value->text.data, value->text.length, SPARK_SEED);
    case FLINTOP_FLOAT:
    case FLINTOP_DOUBLE:
        return hash_real(value->real, type->id == FLINTOP_FLOAT);
    case FLINTOP_DECIMAL:
        return type->precision <= LONG_DECIMAL_DIGITS ? hash_64((uint64_t)value->decimal)
                                                      : hash_wide(value->decimal);
    case FLINTOP_BIGINT:
    case FLINTOP_TIMESTAMP:
    case FLINTOP_TIMESTAMP_NTZ:
        return hash_64((uint64_t)value->integer);
    default:
        return hash_32((uint32_t)value->integer);
    }
}

static uint32_t rotate(uint32_t word, int by)
{
    return word << by | word >> (32 - by);
}

/* Murmur3 x86_32 of eight little-endian bytes. */
static uint32_t murmur(uint64_t number, uint32_t hash)
{
    for (int half = 0; half < 2; half++, number >>= 32)
        hash = rotate(hash ^ rotate((uint32_t)number * 0xcc9e2d51U, 15) * 0x1b873593U, 13) * 5 + 0xe6546b64U;
    hash ^= sizeof number;
    hash = (hash ^ hash >> 16) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return hash ^ hash >> 16;
}

/* Returns whether a bit changed. */
static bool set_bits(const struct candidate *candidate, uint32_t first, uint32_t step)
{
    uint64_t changed = 0;
    for (uint32_t i = 1; i <= candidate->hash_count; i++) {
        uint32_t combined = first + i * step;
        uint32_t bit = (combined >> 31 ? ~combined : combined) % (candidate->word_count * 64);
        uint64_t mask = UINT64_C(1) << bit % 64;
        changed |= mask & ~candidate->words[bit / 64];
        candidate->words[bit / 64] |= mask;
    }
    return changed != 0;
}

void bloom_add(struct bloom *bloom, const struct value *value, const struct flintop_type *type)
{
    uint64_t hash = hash_value(value, type), *recent = &bloom->recent[hash % RECENT];
    if (hash && *recent == hash)
        return;
    *recent = hash;
    uint32_t first = murmur(hash, 0), step = murmur(hash, first);
    size_t largest = bloom->count - 1;
    bloom->distinct += set_bits(&bloom->candidates[largest], first, step);
    if (bloom->best < largest && bloom->distinct > bloom->candidates[bloom->best].items)
        bloom->best++;
    for (size_t i = bloom->best; i < largest; i++)
        set_bits(&bloom->candidates[i], first, step);
}

void bloom_print(const struct bloom *bloom, struct buffer *out)
{
    const struct candidate *best = &bloom->candidates[bloom->best];
    const uint32_t head[] = {htobe32(FORMAT_VERSION), htobe32(best->hash_count), htobe32(best->word_count)};
    struct buffer stored = {0};
    buffer_append(&stored, head, sizeof head);
    for (uint32_t i = 0; i < best->word_count; i++) {
        uint64_t word = htobe64(best->words[i]);
        buffer_append(&stored, &word, sizeof word);
    }
    value_print_base64(out, buffer_slice(&stored));
    buffer_free(&stored);
}
