/* Finds the ends of all the fields in a stretch of CSV that has no quotes, many records at a time. */
#ifndef FLINTOP_PLUGINS_CSV_SCAN_H
#define FLINTOP_PLUGINS_CSV_SCAN_H

#include "core/base/slice.h"

enum {
    CSV_SCAN_BLOCK = 64,
    CSV_SCAN_MOST = 16384
};

struct csv_scan {
    size_t count, lines; /* how many `ends` there are, and how many of them are line feeds */
    bool ascii;          /* if false, it may still be */
    uint16_t ends[CSV_SCAN_MOST + CSV_SCAN_BLOCK]; /* the offsets of separators and line feeds */
};

/* Stops at the first quote, or CR without LF. The length of `text` is a multiple of CSV_SCAN_BLOCK and at
 * most CSV_SCAN_MOST, and the byte after it can be read. Uses vector instructions where the processor has
 * them. */
void csv_scan(struct csv_scan *scan, struct slice text, char separator, int quote);
/* The same on any processor. */
void csv_scan_portably(struct csv_scan *scan, struct slice text, char separator, int quote);

#endif
