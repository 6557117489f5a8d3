/* The indices as the table shows them: a snapshot sorted, filtered and marked, with a selection that follows
 * its index from one snapshot to the next. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_INDEX_TABLE_H
#define FLINTOP_TUI_DASHBOARD_STATE_INDEX_TABLE_H

#include "core/poll/filter.h"
#include "tui/dashboard/state/columns.h"
#include "tui/dashboard/widgets/cursor.h"

struct index_table {
    struct snapshot *snapshot; /* NULL before the first */
    struct column_widths wanted;
    struct verdict conditions[CONDITION_COUNT]; /* the worst of each that occurs, worst first */
    size_t condition_count;
    const struct snapshot_row **sorted, **shown;
    size_t shown_count;
    struct cursor cursor; /* in `shown` */

    int sort;
    bool inverted;
    bool attention_only;
    char *filter_text;
    struct filter *filter;
    json_t *marks; /* a set of row keys; each is in the snapshot */
};

void index_table_init(struct index_table *table);
void index_table_clear(struct index_table *table);
/* Takes the reference. */
void index_table_show(struct index_table *table, struct snapshot *snapshot);
size_t index_table_size(const struct index_table *table);

void index_table_sort(struct index_table *table, int column, bool inverted);
/* On failure the old filter stays. */
MUST_CHECK int index_table_filter(struct index_table *table, const char *text, struct error *err);
void index_table_attention_only(struct index_table *table, bool only);

/* Rows are lent until the next snapshot, and NULL when there is none. */
const struct snapshot_row *index_table_selected(const struct index_table *table);
const struct snapshot_row *index_table_find(const struct index_table *table, const char *name,
                                            const char *datasource);
const struct snapshot_row *index_table_find_name(const struct index_table *table, const char *name);

bool index_table_is_marked(const struct index_table *table, const struct snapshot_row *row);
void index_table_mark(struct index_table *table, const struct snapshot_row *row, bool marked);
size_t index_table_mark_count(const struct index_table *table);
size_t index_table_hidden_mark_count(const struct index_table *table);
void index_table_unmark_all(struct index_table *table);

/* Whether `after` has a critical row, not acked, that was not one in `before`. */
bool snapshot_has_new_critical(const struct snapshot *before, const struct snapshot *after);

#endif
