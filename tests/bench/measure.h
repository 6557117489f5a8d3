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

/* Over the columns of a web log. Returns the index's name. */
const char *create_covering(struct sandbox *box, const char *table, const char *options);
/* Of a full refresh of a new covering index, which is then removed. */
double time_covering(struct sandbox *box, const char *table, int rows);

struct covering_times {
    double ours, curl;
};

/* The medians of time_covering, and of curl sending the bulk bodies of a replay_script to such an index. */
struct covering_times time_covering_beside_curl(struct sandbox *box, const char *table, const char *script,
                                                int rows);

#endif
