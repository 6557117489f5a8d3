/* The indices as the table shows them: a snapshot sorted, filtered and marked, with a selection that follows
 * its index from one snapshot to the next. */
#ifndef FLINTOP_TUI_DASHBOARD_FLEET_H
#define FLINTOP_TUI_DASHBOARD_FLEET_H

#include "core/watch/filter.h"
#include "tui/dashboard/columns.h"
#include "tui/dashboard/cursor.h"

struct fleet {
    struct snapshot *snapshot; /* NULL before the first */
    struct column_widths wanted;
    struct verdict conditions[CONDITION_COUNT]; /* the worst of each that occurs, worst first */
    size_t condition_count;
    const struct snapshot_row **sorted, **shown;
    size_t shown_count;
    struct cursor cursor; /* in `shown` */

    enum column_id sort;
    bool inverted;
    bool attention_only;
    char *filter_text;
    struct filter *filter;
    json_t *marks; /* a set of row keys; each is in the snapshot */
};

void fleet_init(struct fleet *fleet);
void fleet_clear(struct fleet *fleet);
/* Takes the reference. */
void fleet_show(struct fleet *fleet, struct snapshot *snapshot);
size_t fleet_size(const struct fleet *fleet);

void fleet_sort(struct fleet *fleet, enum column_id column, bool inverted);
/* On failure the old filter stays. */
int fleet_filter(struct fleet *fleet, const char *text, struct error *err);
void fleet_attention_only(struct fleet *fleet, bool only);

/* Rows are lent until the next snapshot, and NULL when there is none. */
const struct snapshot_row *fleet_selected(const struct fleet *fleet);
const struct snapshot_row *fleet_find(const struct fleet *fleet, const char *name, const char *datasource);
const struct snapshot_row *fleet_find_name(const struct fleet *fleet, const char *name);

bool fleet_is_marked(const struct fleet *fleet, const struct snapshot_row *row);
void fleet_mark(struct fleet *fleet, const struct snapshot_row *row, bool marked);
size_t fleet_mark_count(const struct fleet *fleet);
size_t fleet_hidden_mark_count(const struct fleet *fleet);
void fleet_unmark_all(struct fleet *fleet);

/* Whether `after` has a critical row, not acked, that was not one in `before`. */
bool snapshot_has_new_critical(const struct snapshot *before, const struct snapshot *after);

#endif
