/* Many small allocations that are freed all at once. Start from {0}. */
#ifndef FLINTOP_BASE_ARENA_H
#define FLINTOP_BASE_ARENA_H

#include "core/base/memory.h"

struct arena {
    struct arena_block *block;
    size_t used;
};

void *arena_alloc(struct arena *arena, size_t size) NEVER_NULL;
/* Frees every allocation, but keeps one block for the next ones. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
