/* The index table's columns, and how they share the width of the screen. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_COLUMNS_H
#define FLINTOP_TUI_DASHBOARD_STATE_COLUMNS_H

#include "tui/dashboard/state/cluster.h"
#include "tui/dashboard/state/short_name.h"

#define COLUMN_LIMIT 24
/* These two come first, and stay in place when the others scroll. */
#define COLUMN_CLUSTER 0
#define COLUMN_NAME 1
#define COLUMN_BIT(id) (1U << (id))

/* A cell's text may be borrowed from the row, or kept in `room`. */
struct cell {
    const struct snapshot_row *row;
    const struct cluster *cluster;
    const struct run_item *activity; /* what a run is doing to the index, or NULL */
    int width;
    enum role role;
    struct short_text room;
};

struct column {
    const char *title;
    int width, narrow_width; /* on a wide screen, and on a narrow one */
    int drop;                /* on a narrow screen the highest goes first */
    enum fit fit;
    const char *(*text)(struct cell *cell); /* NULL: its word, abbreviated to fit */
    /* What it sorts by: a figure, largest first; else a word. With neither it does not sort. */
    double (*figure)(const struct snapshot_row *row);
    const char *(*word)(const struct cell *cell);
    bool measured; /* it is as wide as its longest text, between its two widths */
};

/* Columns are numbered from 0, in the order of the screen. */
extern const int column_count;
const struct column *column_of(int id);
/* In any case; -1 if there is none. */
int column_named(const char *title);
const char *column_text(int id, struct cell *cell);
bool column_sorts(int id);
/* "INDEX, docs": a bit for each. An unknown title is ERROR_USAGE. */
MUST_CHECK int columns_parse(unsigned *out, const char *titles, struct error *err);

struct column_widths {
    int of[COLUMN_LIMIT]; /* 0: not shown */
    int gap;
    struct name_lengths names;
};

/* What each would take to show all of this cluster's rows. The cluster's own column is left out. */
struct column_widths columns_measure(const struct cluster *cluster);
/* Leaves out the least important columns until the rest fit. `kept` is shown however narrow the screen. */
struct column_widths columns_fit(const struct column_widths *wanted, int width, int kept);
/* Shows the `chosen` columns in their order, from `first` for as far as they fit. */
struct column_widths columns_scroll(const struct column_widths *wanted, int width, unsigned chosen,
                                    int first);

#endif
