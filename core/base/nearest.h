/* Guessing what a mistyped name meant. */
#ifndef FLINTOP_BASE_NEAREST_H
#define FLINTOP_BASE_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

#define NEAREST_KEPT 3

/* Set `typed` and perhaps `whole`, and leave the rest zero. It borrows every text. */
struct nearest {
    const char *typed;
    bool whole; /* all of a name must be near, and not just a part */
    const char *names[NEAREST_KEPT];
    size_t count; /* of the names that are equally near, which may be more than are kept */
    size_t distance;
};

/* A name is near if some part of it is, so "invoices_01" finds "flint_shop_invoices_01_index". Case is
 * ignored, a dot counts as an underscore, and the stars of a glob count for nothing. */
void nearest_consider(struct nearest *nearest, const char *name);
/* ". Did you mean A or B?", to end a sentence with; or "" if no name was near. The caller frees it. */
char *nearest_text(const struct nearest *nearest);
/* How many characters must be added, removed or replaced to turn one into the other. */
size_t edit_distance(const char *a, const char *b);

#endif
