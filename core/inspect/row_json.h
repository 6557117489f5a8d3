/* A row as `list --json` gives it. */
#ifndef FLINTOP_INSPECT_ROW_JSON_H
#define FLINTOP_INSPECT_ROW_JSON_H

#include "core/poll/snapshot.h"

json_t *report_row_json(const struct snapshot_row *row, int64_t now_ms);
/* Adds the same as one line of printable ASCII: the fast way, for many rows. */
void report_row_text(struct buffer *out, const struct snapshot_row *row, int64_t now_ms);

#endif
