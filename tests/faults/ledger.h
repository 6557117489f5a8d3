/* What each command really did, as seen at the proxy, held against the rules that must never break. It shares
 * no logic with the product. Safe from any thread. */
#ifndef TESTS_FAULTS_LEDGER_H
#define TESTS_FAULTS_LEDGER_H

#include "tests/faults/proxy.h"

#define LEDGER_INDICES 4
#define LEDGER_COMMANDS 65536

/* Counted over a run. */
enum figure {
    FIGURE_COMMANDS,
    FIGURE_REQUESTS,
    FIGURE_WRITES,
    FIGURE_TRANSITIONS,
    FIGURE_CASES,
    FIGURE_FAULTS,
    FIGURE_OPERATIONS,
    FIGURE_SUCCEEDED,
    FIGURE_FIXES,
    FIGURE_DELETIONS,
    FIGURE_RESTARTS,
    FIGURE_VIOLATIONS,
    FIGURE_COUNT,
};

/* Things that a command's writes achieved. */
enum deed {
    DEED_CREATED = 1 << 0,
    DEED_STARTED = 1 << 1, /* took the entry to `refreshing` */
    DEED_REFRESHED = 1 << 2,
    DEED_PAUSED = 1 << 3,
    DEED_DROPPED = 1 << 4,
    DEED_VACUUMED = 1 << 5,
    DEED_CLEANED_UP = 1 << 6,
    DEED_ACKED = 1 << 7,
    DEED_CHANGED_STATE = 1 << 8,
    DEED_WROTE = 1 << 9,
    DEED_UNSURE = 1 << 10, /* the node went away during a write */
};

struct ledger;

/* The sandbox frees it. */
struct ledger *ledger_new(struct sandbox *box);
/* Its indices are Flint's, which may go from active to failed while no driver runs. The proxy's threads call
 * `is_idle`. Before any request about an index. */
void ledger_expect_spark(struct ledger *ledger, bool (*is_idle)(const char *journal), const char *journal);
/* Before any request about that index. */
void ledger_watch(struct ledger *ledger, const char *index);
/* The proxy's forward hook. Changes to one index pass one at a time, so that each meets a known entry. */
void ledger_forward(struct ledger *ledger, struct exchange *exchange);
/* As an administrator might, behind flintop's back. */
void ledger_delete_index(struct ledger *ledger, const char *index);

unsigned ledger_deeds(struct ledger *ledger, int command);
/* How often the index's entry has been removed. */
int ledger_removals(struct ledger *ledger, const char *index);
void ledger_count(struct ledger *ledger, enum figure figure);
int64_t ledger_figure(struct ledger *ledger, enum figure figure);
/* One line, of those that are not 0 and of the violations. */
void figures_print(const char *title, const int64_t figures[FIGURE_COUNT]);

void ledger_violation(struct ledger *ledger, const char *format, ...) TEST_PRINTF(2, 3);
/* The violations since the last call, then the writes since then; "" if there was no violation. The sandbox
 * owns it. */
const char *ledger_take_report(struct ledger *ledger);

#endif
