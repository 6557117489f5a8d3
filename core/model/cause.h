/* Why a job failed, and whether starting it again can help. */
#ifndef FLINTOP_MODEL_CAUSE_H
#define FLINTOP_MODEL_CAUSE_H

#include "core/model/row.h"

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
};

/* Never NULL: there is a row for an empty error, and one for an error that no other matches. */
const struct cause *cause_of(const char *error);
/* The same, but for an error that no row matches, the job's own word on whether a retry helps counts. */
const struct cause *cause_of_entry(const struct entry *entry);
/* Whether the data index's blocks tell if it is over. */
bool cause_is_block(const struct cause *cause);
/* Every cause in turn, then NULL. */
const struct cause *cause_at(size_t position);
/* As a sentence. */
const char *outlook_text(enum outlook outlook);
/* One word, for JSON; NULL for OUTLOOK_UNKNOWN. */
const char *outlook_name(enum outlook outlook);
/* What would make a job on this index fail right now, such as "the write block is still on"; or NULL. */
const char *cause_still_there(const struct index_row *row);

#endif
