/* Takes and prints the figures of refreshes. */
#ifndef TESTS_BENCH_MEASURE_H
#define TESTS_BENCH_MEASURE_H

#include "tests/support/support.h"

enum {
    RUNS = 11
};

#define SECONDS(out, action)               \
    do {                                   \
        double seconds_began = seconds();  \
        action;                            \
        (out) = seconds() - seconds_began; \
    } while (0)

double seconds(void);
/* Sorts them. */
double median(double times[RUNS]);
/* Both return whether the target is met; a `target` of 0 means that there is none. */
bool report(const char *what, double ours, const char *baseline_name, double baseline, double target);
bool report_memory(const char *what, double small, double large, double limit);

/* Refreshes, and gives the peak resident memory of the job's monitor plus that of its worker, in MB. */
double refresh_for_memory(struct sandbox *box, const char *index);
/* Checks its rows first. Removing an index also ends its merges, which would slow the next run. */
void remove_index(struct sandbox *box, const char *index, int rows);
/* Has curl send the bulk bodies of a replay_script to a new, empty index, which is then removed. */
double time_bulk_bodies(struct sandbox *box, const char *script, const char *index, int rows);

#endif
