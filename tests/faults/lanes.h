/* A sweep's cases are shared among lanes. Each is the test program again, with a sandbox and a proxy of its
 * own. */
#ifndef TESTS_FAULTS_LANES_H
#define TESTS_FAULTS_LANES_H

#include "tests/faults/ledger.h"

struct lane {
    int number, count;
    unsigned seed;
};

struct aim {
    enum fault fault;
    int nth;
};

struct aims {
    struct aim *items;
    size_t count;
};

/* Starts the lanes, prints their figures, and fails the test if one met a violation. A sample has three. */
void lanes_run(struct sandbox *box, const char *title, int lanes_in_full);

/* False unless this process is a lane. */
bool lane_read(struct lane *out, int argc, char **argv);
bool lane_takes(const struct lane *lane, const char *scenario, size_t number, size_t scenarios);
/* This lane's cases of a scenario. The requests are counted, not listed, so that a new one is covered
 * unasked. The caller frees the items. */
struct aims lane_aims(struct lane *lane, const char *scenario, size_t number, int requests);
/* Hands its figures to lanes_run. */
void lane_finish(struct ledger *ledger);

#endif
