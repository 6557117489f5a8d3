/* The index table's columns, and how they share the width of the screen. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_COLUMNS_H
#define FLINTOP_TUI_DASHBOARD_STATE_COLUMNS_H

#include "tui/dashboard/widgets/format.h"

#define COLUMN_LIMIT 24
/* The first column names the index. */
#define COLUMN_NAME 0

/* A cell's text may be borrowed from the row, or kept in `room`. */
struct cell {
    const struct snapshot_row *row;
    const struct run_item *activity; /* what a run is doing to the index, or NULL */
    int64_t now_ms;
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
    const char *(*word)(const struct snapshot_row *row);
    bool measured; /* it is as wide as its longest text, between its two widths */
};

/* Columns are numbered from 0, in the order of the screen. */
extern const int column_count;
const struct column *column_of(int id);
/* In any case; -1 if there is none. */
int column_named(const char *title);
const char *column_text(int id, struct cell *cell);
bool column_sorts(int id);
/* Rows of one snapshot. Ties keep its order, which is worst first. */
int column_compare(int id, const struct snapshot_row *a, const struct snapshot_row *b);

struct column_widths {
    int of[COLUMN_LIMIT]; /* 0: not shown */
    int gap;
};

/* What each would take to show all of this snapshot, which may be NULL. */
struct column_widths columns_measure(const struct snapshot *snapshot);
/* `kept` is shown however narrow the screen. */
struct column_widths columns_fit(const struct column_widths *wanted, int width, int kept);

#endif
