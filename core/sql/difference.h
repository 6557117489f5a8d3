/* How two CREATE statements for one index or table differ in meaning. Spelling, case, white space and
 * defaults do not count. */
#ifndef FLINTOP_SQL_DIFFERENCE_H
#define FLINTOP_SQL_DIFFERENCE_H

#include "core/sql/statement.h"

struct difference {
    char *part; /* "table", "columns", "filter", "query", "format" and so on, or an option's name */
    bool is_option;
    char *left, *right; /* NULL where that side has none */
};

struct differences {
    struct difference *items;
    size_t count;
};

enum comparison {
    /* What Spark fills in on the left may be left out on the right. */
    COMPARE_WITH_WANTED,
    /* The catalogs' names, and where checkpoints lie, do not count. */
    COMPARE_CLUSTERS,
};

struct differences differences_between(const struct statement *left, const struct statement *right,
                                       enum comparison comparison);
void differences_free(struct differences *differences);

#endif
