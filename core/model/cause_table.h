/* The causes that flintop knows, and how each shows in an error. */
#ifndef FLINTOP_MODEL_CAUSE_TABLE_H
#define FLINTOP_MODEL_CAUSE_TABLE_H

#include <stdbool.h>

#include "core/base/memory.h"

enum outlook {
    OUTLOOK_UNKNOWN,
    OUTLOOK_HELPS, /* once the cause is gone */
    OUTLOOK_FUTILE,
    OUTLOOK_HARMS,
};

struct cause {
    const char *id;    /* one word, for filters and JSON: "disk" */
    const char *label; /* "disk full" */
    const char *first; /* what to do first, as a sentence */
    enum outlook outlook;
    bool needs_new_index; /* no job can work with the definition as it is */
    bool bars_new_index;  /* a new index could not be created or filled either */
};

#define MAX_SIGNS 18
#define MAX_HINTS 8

/* A sign is lower-case text to find in the error; '*' stands for anything, and a number must stand alone. A
 * hint is a sign that may wrap another error, so it counts only when no cause has a sign. */
struct known_cause {
    struct cause cause;
    const char *signs[MAX_SIGNS];
    const char *hints[MAX_HINTS];
};

/* Specific before general. */
extern const struct known_cause known_causes[];
extern const size_t known_cause_count;

#endif
