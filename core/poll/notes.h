/* Which notes an index gets. */
#ifndef FLINTOP_POLL_NOTES_H
#define FLINTOP_POLL_NOTES_H

#include "core/poll/inventory.h"

/* A bit for each enum note. `stock` may be NULL. */
unsigned notes_of(const struct snapshot_row *row, const struct stock *stock, const struct limits *limits,
                  int64_t retention_ms, int64_t now_ms);
void notes_mark_shared_checkpoints(struct inventory *inventory);

#endif
