#include "core/base/map.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "core/base/memory.h"

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length)
{
    return XXH3_64bits_withSeed(bytes, length, seed);
}

uint64_t hash_text(uint64_t seed, const char *text)
{
    return text ? hash_bytes(seed, text, strlen(text)) : hash_bytes(seed, "", 0);
}

/* Where the key is, or the free place where it would go. */
static size_t find_place(const struct map *map, const char *key, uint64_t hash)
{
    size_t mask = map->capacity - 1, place = hash & mask;
    for (; map->places[place]; place = (place + 1) & mask) {
        const struct map_item *item = &map->items[map->places[place] - 1];
        if (item->hash == hash && strcmp(item->key, key) == 0)
            break;
    }
    return place;
}

void *map_get(const struct map *map, const char *key)
{
    uint32_t position = key && map->count ? map->places[find_place(map, key, hash_text(0, key))] : 0;
    return position ? map->items[position - 1].value : NULL;
}

static void grow(struct map *map)
{
    map->capacity = map->capacity ? map->capacity * 2 : 16;
    map->items = xreallocarray(map->items, map->capacity / 2, sizeof *map->items);
    free(map->places);
    map->places = xcalloc(map->capacity, sizeof *map->places);
    for (size_t i = 0; i < map->count; i++)
        map->places[find_place(map, map->items[i].key, map->items[i].hash)] = (uint32_t)i + 1;
}

void map_put(struct map *map, const char *key, void *value)
{
    if (map->count == map->capacity / 2)
        grow(map);
    uint64_t hash = hash_text(0, key);
    uint32_t *position = &map->places[find_place(map, key, hash)];
    if (!*position)
        *position = (uint32_t)++map->count;
    map->items[*position - 1] = (struct map_item){key, value, hash};
}

/* Moves later items back, so that no search stops early at the hole. */
static void close_hole(struct map *map, size_t hole)
{
    size_t mask = map->capacity - 1;
    for (size_t place = (hole + 1) & mask; map->places[place]; place = (place + 1) & mask) {
        size_t home = map->items[map->places[place] - 1].hash & mask;
        if (((place - home) & mask) >= ((place - hole) & mask)) {
            map->places[hole] = map->places[place];
            hole = place;
        }
    }
    map->places[hole] = 0;
}

void map_remove(struct map *map, const char *key)
{
    if (!map->count)
        return;
    size_t place = find_place(map, key, hash_text(0, key));
    uint32_t position = map->places[place];
    if (!position)
        return;
    close_hole(map, place);
    const struct map_item *last = &map->items[--map->count];
    if (position > map->count)
        return;
    map->places[find_place(map, last->key, last->hash)] = position;
    map->items[position - 1] = *last;
}

void map_free(struct map *map)
{
    free(map->items);
    free(map->places);
    *map = (struct map){0};
}
