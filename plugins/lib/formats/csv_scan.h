/* Finds the ends of all the fields in a stretch of CSV that has no quotes, many records at a time. */
#ifndef FLINTOP_PLUGINS_CSV_SCAN_H
#define FLINTOP_PLUGINS_CSV_SCAN_H

#include "core/base/slice.h"

enum {
    CSV_SCAN_BLOCK = 64,
    CSV_SCAN_MOST = 16384
};

struct csv_scan {
    size_t count, lines; /* how many fields have ended, and how many of them with a line feed */
    bool ascii;          /* if false, it may still be */
    bool has_returns;    /* if true, it may still have no CR */
    /* -1, and then the offsets of separators and line feeds. So field i lies between marks i and i + 1. */
    int16_t marks[1 + CSV_SCAN_MOST + CSV_SCAN_BLOCK];
};

/* Stops at the first quote, or CR without LF. The length of `text` is a multiple of CSV_SCAN_BLOCK and at
 * most CSV_SCAN_MOST, and the byte after it can be read. */
typedef void csv_scanner(struct csv_scan *scan, struct slice text, char separator, int quote);

enum csv_scan_way {
    CSV_SCAN_AVX512,
    CSV_SCAN_AVX2,
    CSV_SCAN_PORTABLY
};

/* The first scanner from `way` on that this processor can run. All give the same result. */
csv_scanner *csv_scanner_from(enum csv_scan_way way);

#endif
