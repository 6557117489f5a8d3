/* A hash map from text to pointers. It owns neither: a key must last as long as its item. Start from {0}. */
#ifndef FLINTOP_BASE_MAP_H
#define FLINTOP_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map_item {
    const char *key;
    void *value;
    uint64_t hash;
};

struct map {
    struct map_item *items; /* `count` of them, in the order of adding until one is removed */
    size_t count;
    uint32_t *places; /* for each of `capacity`, an item's position plus one, or 0 */
    size_t capacity;
};

/* NULL for a missing or NULL key. */
void *map_get(const struct map *map, const char *key);
/* Adds, or replaces both key and value. */
void map_put(struct map *map, const char *key, void *value);
/* The last item takes its position, so a loop that removes should run backwards. A missing key is fine. */
void map_remove(struct map *map, const char *key);
void map_free(struct map *map);

/* XXH3. It is not for secrets. Checkpoints store such hashes, so the function cannot change. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length);
/* NULL hashes as "" does. */
uint64_t hash_text(uint64_t seed, const char *text);

#endif
