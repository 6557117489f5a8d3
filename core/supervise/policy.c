#include "core/supervise/policy.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/model/hazard.h"
#include "core/operation/operation.h"

#define LONGEST_BACKOFF_MS DAY_MS
/* For `accept`: the warnings of a plan that are not hazards, and so have no name. */
#define OTHER_WARNINGS "other_warnings"

#define OF(name) MEMBER(struct budget, name)
static const struct member budget_members[] = {OF(index),   OF(datasource), OF(policy),
                                               OF(used),    OF(last_ms),    OF(next_ms),
                                               OF(well_ms), OF(exhausted),  {0}};
const struct member budgets_members[] = {ARRAY_MEMBER(struct budgets, items, count, budget_members), {0}};

MUST_CHECK static int check_accepted(const struct policy *policy, struct error *err)
{
    struct text_list known = {0};
    int rc = 0;
    for (enum hazard hazard = 0; hazard < HAZARD_COUNT; hazard++) {
        if (!hazard_always_needs_force(hazard))
            text_list_add(&known, hazard_name(hazard));
        else if (text_list_has(&policy->accepted, hazard_name(hazard)))
            rc = error_set(err, ERROR_USAGE, "accept: %s always needs --force, which a policy never uses",
                           hazard_name(hazard));
    }
    text_list_add(&known, OTHER_WARNINGS);
    char *names = text_list_join(&known, ", ");
    for (size_t i = 0; rc == 0 && i < policy->accepted.count; i++)
        if (!text_list_has(&known, policy->accepted.items[i]))
            rc = error_set(err, ERROR_USAGE, "accept: '%s' is not one of %s", policy->accepted.items[i],
                           names);
    free(names);
    text_list_free(&known);
    return rc;
}

int policies_load(struct policies *out, const struct settings *settings, struct error *err)
{
    struct policy_section *sections = NULL;
    size_t count = settings_policy_sections(&sections, settings);
    int rc = 0;
    *out = (struct policies){0};
    for (size_t i = 0; rc == 0 && i < count; i++) {
        struct policy *policy = ARRAY_PUSH(out->items, out->count);
        policy->section = sections[i];
        policy->operation = operation_find(sections[i].action);
        serve_section_words(&policy->accepted, sections[i].accept);
        if (filter_parse(&policy->filter, sections[i].filter, err) < 0 || check_accepted(policy, err) < 0)
            rc = error_prefix(err, "[policy %s]", sections[i].name);
    }
    free(sections);
    return rc;
}

void policies_free(struct policies *policies)
{
    for (size_t i = 0; i < policies->count; i++) {
        filter_free(policies->items[i].filter);
        text_list_free(&policies->items[i].accepted);
    }
    free(policies->items);
    *policies = (struct policies){0};
}

bool policy_is_halted(const struct policy *policy)
{
    return policy->failing > (size_t)policy->section.max_failing;
}

/* The first whose filter matches, and whose action is the advised fix; or NULL. */
static struct policy *policy_for(const struct policies *policies, const struct snapshot_row *row)
{
    if (!row || row->verdict.severity == SEVERITY_OK || row->verdict.acked ||
        (row->cause && row->cause->outlook >= OUTLOOK_FUTILE))
        return NULL;
    for (size_t i = 0; i < policies->count; i++) {
        struct policy *policy = &policies->items[i];
        if (text_equal(row->verdict.fix, policy->operation->name) && filter_matches(policy->filter, row))
            return policy;
    }
    return NULL;
}

static struct budget *budget_find(const struct budgets *budgets, const struct index_row *index)
{
    for (size_t i = 0; i < budgets->count; i++)
        if (text_equal(budgets->items[i].index, index->name) &&
            text_equal(budgets->items[i].datasource, index->datasource))
            return &budgets->items[i];
    return NULL;
}

/* NULL if its section is gone. */
static struct policy *policy_of(const struct policies *policies, const struct budget *budget)
{
    for (size_t i = 0; i < policies->count; i++)
        if (text_equal(policies->items[i].section.name, budget->policy))
            return &policies->items[i];
    return NULL;
}

static bool was_tried_lately(const struct budget *budget, const struct policy *policy, int64_t now_ms)
{
    return policy && budget->last_ms && now_ms - budget->last_ms < policy->section.failing_within;
}

/* An index gets its attempts back only by staying well: one that fails after each recover must run out. */
static bool age_budgets(struct budgets *budgets, const struct policies *policies,
                        const struct outages *outages, int64_t now_ms)
{
    bool changed = false;
    size_t kept = 0;
    for (size_t i = 0; i < budgets->count; i++) {
        struct budget budget = budgets->items[i];
        const struct policy *policy = policy_of(policies, &budget);
        bool well = !outages_find(outages, outage_key(budget.index, budget.datasource));
        changed |= well != (budget.well_ms != 0);
        budget.well_ms = !well ? 0 : budget.well_ms ? budget.well_ms : now_ms;
        budget.exhausted &= !well;
        if (well && (!budget.used || !policy || now_ms - budget.well_ms >= policy->section.reset_after)) {
            changed |= budget.used != 0;
            budget.used = budget.next_ms = 0;
            budget.refused = false;
        }
        if (well && !budget.used && !was_tried_lately(&budget, policy, now_ms)) {
            struct_clear(&budget, budget_members);
            changed = true;
        } else {
            budgets->items[kept++] = budget;
        }
    }
    budgets->count = kept;
    return changed;
}

/* A failure that spreads slowly never has many indices waiting, since the policy mends each as it comes. */
static void count_failing(struct policies *policies, const struct budgets *budgets,
                          const struct outages *outages, int64_t now_ms)
{
    for (size_t i = 0; i < policies->count; i++)
        policies->items[i].failing = 0;
    for (size_t i = 0; i < outages->count; i++) {
        struct policy *policy = policy_for(policies, outages->items[i].row);
        if (policy)
            policy->failing++;
    }
    for (size_t i = 0; i < budgets->count; i++) {
        const struct budget *budget = &budgets->items[i];
        const struct outage *outage = outages_find(outages, outage_key(budget->index, budget->datasource));
        struct policy *policy = policy_of(policies, budget);
        if (was_tried_lately(budget, policy, now_ms) &&
            !(outage && policy_for(policies, outage->row) == policy))
            policy->failing++;
    }
}

bool policies_review(struct policies *policies, struct budgets *budgets, const struct outages *outages,
                     int64_t now_ms)
{
    bool changed = age_budgets(budgets, policies, outages, now_ms);
    count_failing(policies, budgets, outages, now_ms);
    for (size_t i = 0; i < budgets->count; i++) {
        struct budget *budget = &budgets->items[i];
        const struct outage *outage = outages_find(outages, outage_key(budget->index, budget->datasource));
        const struct policy *policy = outage ? policy_for(policies, outage->row) : NULL;
        if (!policy || policy_is_halted(policy))
            continue;
        /* The last attempt may still be at work, unless this outage came after it. */
        bool exhausted = budget->used >= policy->section.max_attempts &&
                         (now_ms >= budget->next_ms || outage->seen_ms > budget->last_ms);
        changed |= exhausted != budget->exhausted;
        budget->exhausted = exhausted;
    }
    return changed;
}

struct policy_turn policies_turn_for(const struct policies *policies, const struct budgets *budgets,
                                     const struct snapshot_row *row, int64_t now_ms)
{
    const struct policy *policy = policy_for(policies, row);
    if (!policy || policy_is_halted(policy))
        return (struct policy_turn){0};
    const struct budget *budget = budget_find(budgets, &row->index);
    bool due = !budget || (now_ms >= budget->next_ms && budget->used < policy->section.max_attempts);
    return due ? (struct policy_turn){policy, row} : (struct policy_turn){0};
}

struct policy_turn policies_next_turn(const struct policies *policies, const struct budgets *budgets,
                                      const struct outages *outages, int64_t now_ms)
{
    struct policy_turn turn = {0};
    for (size_t i = 0; i < outages->count && !turn.policy; i++)
        turn = policies_turn_for(policies, budgets, outages->items[i].row, now_ms);
    return turn;
}

char *policy_objection(const struct policy *policy, const struct plan *plan)
{
    if (plan->verdict != PLAN_READY)
        return xasprintf("%s%s", plan->force_helps ? "it would need --force: " : "", plan->reason);
    if (plan->forced || plan->needs_typing || plan->removes)
        return xasprintf("its plan would %s, which a person must confirm", plan->action);
    /* The planner asks the job's manager why it ended, which a poll may not yet have heard. */
    if (plan->futile)
        return xstrdup("a retry cannot mend its cause");
    for (size_t i = 0; i < plan->hazards.count; i++) {
        const char *hazard = plan->hazards.items[i];
        /* A relapse is what the budget is for. */
        if (!text_list_has(&policy->accepted, hazard) && !text_equal(hazard, hazard_name(HAZARD_RELAPSED)))
            return xasprintf(
                "its plan warns of %s; read it with --dry-run, and add `accept = %s` if that is safe", hazard,
                hazard);
    }
    /* Each hazard is one of the warnings. */
    if (plan->warnings.count <= plan->hazards.count || text_list_has(&policy->accepted, OTHER_WARNINGS))
        return NULL;
    char *warnings = text_list_join(&plan->warnings, "; ");
    char *objection =
        xasprintf("its plan warns: %s. Add `accept = " OTHER_WARNINGS "` if that is safe", warnings);
    free(warnings);
    return objection;
}

static struct budget *budget_of(struct budgets *budgets, struct policy_turn turn)
{
    struct budget *budget = budget_find(budgets, &turn.row->index);
    if (!budget) {
        budget = ARRAY_PUSH(budgets->items, budgets->count);
        budget->index = xstrdup(turn.row->index.name);
        budget->datasource = xstrdup(turn.row->index.datasource);
    }
    free(budget->policy);
    budget->policy = xstrdup(turn.policy->section.name);
    return budget;
}

int64_t budgets_spend(struct budgets *budgets, struct policy_turn turn, int64_t now_ms)
{
    struct budget *budget = budget_of(budgets, turn);
    int64_t wait_ms = turn.policy->section.backoff;
    for (int64_t i = 0; i < budget->used && wait_ms < LONGEST_BACKOFF_MS; i++)
        wait_ms *= 2;
    budget->last_ms = now_ms;
    budget->next_ms = now_ms + (wait_ms < LONGEST_BACKOFF_MS ? wait_ms : LONGEST_BACKOFF_MS);
    budget->refused = false;
    return ++budget->used;
}

void budgets_refund(struct budgets *budgets, struct policy_turn turn)
{
    budget_of(budgets, turn)->used--;
}

bool budgets_put_off(struct budgets *budgets, struct policy_turn turn, int64_t ready_ms, int64_t now_ms)
{
    struct budget *budget = budget_of(budgets, turn);
    bool first = !budget->refused;
    budget->next_ms = ready_ms > now_ms ? ready_ms : now_ms + turn.policy->section.backoff;
    budget->refused = true;
    return first;
}
