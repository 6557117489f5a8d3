/* From an operation's key to its dialog. */
#ifndef FLINTOP_TUI_DASHBOARD_ACTIONS_OPERATE_H
#define FLINTOP_TUI_DASHBOARD_ACTIONS_OPERATE_H

#include "tui/dashboard/state/app.h"

/* The rows that an operation's key would act on now: those that are marked on one cluster, else the selected
 * group, else view_row. */
struct aim {
    struct table_row **rows; /* the caller frees the array */
    size_t count;
    bool from_marks, from_group;
};

struct aim operate_aim(struct app *app);
/* What the footer calls the operation's key, or NULL if it could work on none of the rows. */
const char *operate_hint(const struct aim *aim, const struct binding *binding);
/* The worst of them whose fix a key would carry out, or NULL. */
const struct table_row *operate_advised_row(const struct aim *aim);
/* That key, or NULL. */
const struct binding *operate_advice(const struct aim *aim);

/* On `row` alone, unless that is NULL. */
void operate(struct app *app, const struct binding *binding, struct table_row *row);
/* Forgets the indices that a menu or prompt was opened for. */
void operate_clear(struct app *app);

#endif
