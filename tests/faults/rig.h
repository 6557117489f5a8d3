/* flintop behind the proxy, with tables to index and commands whose word is checked against the ledger. */
#ifndef TESTS_FAULTS_RIG_H
#define TESTS_FAULTS_RIG_H

#include <stdatomic.h>

#include "tests/faults/ledger.h"

#define RIG_MACHINES 2

enum order {
    ORDER_CREATE_FULL,
    ORDER_CREATE_INCREMENTAL,
    ORDER_CREATE_AUTO,
    ORDER_REFRESH,
    ORDER_RECOVER,
    ORDER_PAUSE,
    ORDER_RESUME,
    ORDER_REPAIR,
    ORDER_DROP,
    ORDER_VACUUM,
    ORDER_ACK,
    ORDER_COUNT,
};

/* Where an index may come to rest. */
enum rest {
    REST_GONE,
    REST_DROPPED,
    REST_MANUAL,
    REST_STREAMING,
    REST_NOWHERE, /* a violation */
};

/* A table of CSV files with the ids 0 to `rows` - 1, and its covering index. */
struct subject {
    const char *table, *index;
    int rows;
    enum rest rest; /* as of the last rig_converge */
};

struct attempt {
    int number;
    enum order order;
    const struct subject *subject;
    struct program *program;
    int earlier_removals;
};

struct rig {
    struct sandbox *box;
    struct ledger *ledger;
    struct proxy *proxy;
    struct subject subjects[LEDGER_INDICES];
    int subject_count, machine_count;
    int commands;
    const char *program;   /* flintop, or another build of it */
    const char *prefix[4]; /* more words for env, in front of it */

    /* Shared with the proxy's threads. */
    atomic_int target;        /* the command whose requests are counted, or 0 */
    _Atomic pid_t target_pid; /* -1 while it starts, 0 once it has ended */
    atomic_int seen, nth;     /* its requests so far, and the one to harm */
    _Atomic enum fault fault;
    const char *_Atomic part;   /* if set, only requests with this method, path or text count */
    atomic_uint noise_per_1000; /* of all requests, how many get a random fault that is no signal or delay */
};

/* Each machine is an installation of its own, with the same tables. The sandbox frees the rig. */
struct rig *rig_new(struct sandbox *box, int subjects, int machines);
void rig_add_file(struct rig *rig, struct subject *subject);
/* While it has no index. */
void rig_empty_table(struct rig *rig, struct subject *subject);
bool rig_equals_source(struct rig *rig, const struct subject *subject);

/* Aims a fault at a request of the next command, or of the plan or job that it starts; the first is 1. */
void rig_aim(struct rig *rig, enum fault fault, int nth);
bool rig_has_hit(struct rig *rig);

/* Any command, under a user name of its own by which the proxy knows its requests. */
struct program *rig_command(struct rig *rig, int machine, const char *const *arguments);
struct attempt rig_start(struct rig *rig, int machine, const struct subject *subject, enum order order);
/* Waits for it. False if it crashed, or failed without a message. */
bool rig_await(struct rig *rig, const struct attempt *attempt);
/* Waits for it, holds what it said against what it did, and returns whether it reported a change as done. */
bool rig_finish(struct rig *rig, const struct attempt *attempt);
bool rig_run(struct rig *rig, const struct subject *subject, enum order order);
/* Starts the order on the first subject, and holds its first request that has `part` at the proxy. */
struct attempt rig_hold(struct rig *rig, const char *part, enum order order);
/* Lets it finish, and returns the ledger's report. */
const char *rig_let_go(struct rig *rig, const struct attempt *held);

/* Returns once no plan runs, and no harmed request is on its way. */
void rig_end_faults(struct rig *rig);
/* Ends the faults, and follows flintop's advice until each index is gone, dropped, or ok and equal to its
 * source, with no job left but those of streaming indices. Anything else is a violation. */
void rig_converge(struct rig *rig);
/* Prints any violations since the last call under this heading. */
void rig_report(struct rig *rig, const char *format, ...) TEST_PRINTF(2, 3);
void rig_figures(int64_t figures[FIGURE_COUNT], struct rig *rig);

#endif
