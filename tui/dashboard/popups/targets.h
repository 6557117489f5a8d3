/* What an operation is aimed at. Targets are copied when the key is pressed, so nothing that moves on the
 * screen afterwards can change them. */
#ifndef FLINTOP_TUI_DASHBOARD_POPUPS_TARGETS_H
#define FLINTOP_TUI_DASHBOARD_POPUPS_TARGETS_H

#include "tui/dashboard/state/runs.h"

/* Start from {0}. */
struct targets {
    struct cluster *cluster; /* a plan never spans two */
    struct request *requests;
    size_t count;
    size_t hidden;    /* marked, but not shown under the filter */
    size_t elsewhere; /* marked on other clusters, and so left out */
    bool from_marks;
    plan_listener *listener; /* or NULL */
};

/* Leaves `targets` empty. */
struct targets targets_take(struct targets *targets);
/* Tells each request how long its entry has been seen unchanged, as of this table. */
void targets_update_stillness(struct targets *targets, const struct index_table *table);
void targets_clear(struct targets *targets);
/* "Recover flint_logs_skipping_index", "Drop 12 indices". The caller frees it. */
char *targets_title(const struct targets *targets);

#endif
