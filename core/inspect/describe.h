/* One index explained, for `describe` and the dashboard's details. */
#ifndef FLINTOP_INSPECT_DESCRIBE_H
#define FLINTOP_INSPECT_DESCRIBE_H

#include "core/poll/snapshot.h"

struct report_line {
    const char *section; /* "Condition", "Error", "Definition", ... */
    char *label;         /* NULL for a paragraph */
    char *text;          /* not yet safe for a terminal */
};

struct report {
    struct report_line *lines;
    size_t count;
};

/* Makes no request. What matters most comes first. */
void report_make(struct report *out, const struct snapshot_row *row, int64_t now_ms);
void report_free(struct report *report);

#endif
