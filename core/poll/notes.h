/* Which notes an index gets. */
#ifndef FLINTOP_POLL_NOTES_H
#define FLINTOP_POLL_NOTES_H

#include "core/poll/index_cache.h"

/* A bit for each enum note. `cached` may be NULL. */
unsigned notes_of(const struct snapshot_row *row, const struct cached_index *cached,
                  const struct limits *limits, int64_t retention_ms, int64_t now_ms);

#endif
