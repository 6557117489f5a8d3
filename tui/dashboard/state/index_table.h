/* The indices of every cluster as the table shows them: sorted, filtered, grouped and marked, with a
 * selection that follows its index from one snapshot to the next. Rows, groups and lines are lent until the
 * table next changes. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_INDEX_TABLE_H
#define FLINTOP_TUI_DASHBOARD_STATE_INDEX_TABLE_H

#include "core/poll/filter.h"
#include "tui/dashboard/state/columns.h"
#include "tui/dashboard/widgets/cursor.h"

struct table_row {
    const struct snapshot_row *row;
    struct cluster *cluster;
    size_t rank; /* its place among all, worst first */
    bool marked;
};

enum grouping {
    GROUPING_NONE,
    GROUPING_CAUSE,
    GROUPING_SOURCE,
    GROUPING_TABLE,
};

/* Its members are of one cluster, so that one plan can cover them. */
struct table_group {
    const char *name;
    const struct table_row *worst;
    struct table_row **members;
    size_t count;
    bool open;
};

/* An index, or the heading of a group. */
struct table_line {
    struct table_row *row; /* NULL for a heading */
    const struct table_group *group;
};

struct index_table {
    struct table_part *parts; /* one for each cluster */
    size_t part_count;
    unsigned generation; /* it changes whenever `matching` does */
    struct column_widths wanted;
    struct verdict conditions[CONDITION_COUNT]; /* the worst of each that occurs, worst first */
    size_t condition_count, counts[CONDITION_COUNT];

    struct table_row **worst_first, **sorted;
    size_t size, mark_count;
    struct table_row **matching; /* what the filters let through */
    size_t matching_count;
    struct table_group *groups;
    size_t group_count;
    struct table_line *lines;
    size_t line_count;
    struct cursor cursor; /* in `lines` */

    int sort;
    bool inverted;
    /* Call index_table_narrow after changing one of these three. */
    bool attention_only;
    const struct cluster *only_cluster; /* or NULL */
    enum grouping grouping;
    bool narrowed_by_banner; /* `only_cluster` came with the filter, and goes with it */
    char *filter_text;
    struct filter *filter;
};

void index_table_init(struct index_table *table, struct cluster *clusters, size_t count);
void index_table_clear(struct index_table *table);
/* Takes in the cluster's new snapshot. Returns whether an index has turned critical since its last. */
bool index_table_update(struct index_table *table, const struct cluster *cluster);

void index_table_sort(struct index_table *table, int column, bool inverted);
/* On failure the old filter stays. */
MUST_CHECK int index_table_filter(struct index_table *table, const char *text, struct error *err);
void index_table_narrow(struct index_table *table);
void index_table_fold(struct index_table *table, const struct table_group *group);

/* Both parts are NULL when the table is empty. */
struct table_line index_table_selected(const struct index_table *table);
/* In that data source; with NULL, in any. NULL if there is none. */
struct table_row *index_table_find(const struct index_table *table, const struct cluster *cluster,
                                   const char *name, const char *datasource);
/* For a column of names in another list. The index need not exist any more. */
struct short_text index_table_short_name(const struct index_table *table, const struct cluster *cluster,
                                         const char *name, int width);

void index_table_mark(struct index_table *table, struct table_row *row, bool marked);
/* On one cluster; with NULL, on all. */
void index_table_unmark(struct index_table *table, const struct cluster *cluster);
size_t index_table_hidden_marks(const struct index_table *table, const struct cluster *cluster);

#endif
