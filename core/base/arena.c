#include "core/base/arena.h"

#include <stdlib.h>

enum {
    ARENA_BLOCK = 16384,
    ARENA_ALIGN = 16
};

struct arena_block {
    struct arena_block *older;
    size_t size;
    _Alignas(ARENA_ALIGN) char data[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + ARENA_ALIGN - 1) / ARENA_ALIGN * ARENA_ALIGN;
    if (!arena->block || arena->block->size - arena->used < size) {
        size_t room = size > ARENA_BLOCK ? size : ARENA_BLOCK;
        struct arena_block *block = xmalloc(sizeof *block + room);
        block->older = arena->block;
        block->size = room;
        *arena = (struct arena){block, 0};
    }
    arena->used += size;
    return arena->block->data + arena->used - size;
}

void arena_reset(struct arena *arena)
{
    while (arena->block && arena->block->older) {
        struct arena_block *older = arena->block->older;
        free(arena->block);
        arena->block = older;
    }
    arena->used = 0;
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    free(arena->block);
    arena->block = NULL;
}
