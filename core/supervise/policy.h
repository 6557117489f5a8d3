/* What policies may do, and when: budgets and back-off. Pure, with the time passed in. */
#ifndef FLINTOP_SUPERVISE_POLICY_H
#define FLINTOP_SUPERVISE_POLICY_H

#include "core/config/serve_sections.h"
#include "core/events/outages.h"
#include "core/plan/plan.h"
#include "core/poll/filter.h"

struct policy {
    struct policy_section section;
    const struct operation *operation;
    struct filter *filter;
    struct text_list accepted; /* hazards by name, and other_warnings */
    size_t failing;            /* indices that it would mend or has lately tried to, as of the last review */
};

struct policies {
    struct policy *items;
    size_t count;
};

/* One index's attempts, whichever policy made them. */
struct budget {
    char *index, *datasource, *policy;
    int64_t used, last_ms;
    int64_t next_ms; /* nothing is planned before this */
    int64_t well_ms; /* since when it has had no outage, or 0 */
    bool refused;    /* the last plan was not run, and that has been said */
    bool exhausted;  /* it is failing with no attempt left */
};

/* Start from {0}. */
struct budgets {
    struct budget *items;
    size_t count;
};

struct policy_turn {
    const struct policy *policy; /* NULL if nothing is due */
    const struct snapshot_row *row;
};

/* The settings must outlive them. Free them whether this fails or not. */
MUST_CHECK int policies_load(struct policies *out, const struct settings *settings, struct error *err);
void policies_free(struct policies *policies);
bool policy_is_halted(const struct policy *policy);

/* Brings the budgets and the counts of failing indices up to date. Says whether a budget changed. */
bool policies_review(struct policies *policies, struct budgets *budgets, const struct outages *outages,
                     int64_t now_ms);
/* After a review: the turn of this row, which may be NULL; and that of the first index that is due. */
struct policy_turn policies_turn_for(const struct policies *policies, const struct budgets *budgets,
                                     const struct snapshot_row *row, int64_t now_ms);
struct policy_turn policies_next_turn(const struct policies *policies, const struct budgets *budgets,
                                      const struct outages *outages, int64_t now_ms);
/* Why the policy does not run the plan, for the caller to free; or NULL. */
char *policy_objection(const struct policy *policy, const struct plan *plan);
/* Counts an attempt, and gives its number. */
int64_t budgets_spend(struct budgets *budgets, struct policy_turn turn, int64_t now_ms);
/* Takes back an attempt that was not made. Its back-off stands. */
void budgets_refund(struct budgets *budgets, struct policy_turn turn);
/* Puts off an index whose plan was not run, until `ready_ms` if that is to come. True the first time. */
bool budgets_put_off(struct budgets *budgets, struct policy_turn turn, int64_t ready_ms, int64_t now_ms);

extern const struct member budgets_members[];

#endif
