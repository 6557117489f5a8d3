#include "core/supervise/problems.h"

#include "core/base/map.h"
#include "core/model/note.h"

/* The list travels in the lease, which is written every few seconds. */
#define MOST_QUIET 1000

static void index_names(struct map *map, const struct text_list *names)
{
    for (size_t i = 0; i < names->count; i++)
        map_put(map, names->items[i], names->items[i]);
}

static bool is_not_seen_growing(const struct snapshot_row *row)
{
    return row->verdict.condition == CONDITION_OK && row->index.entry &&
           row->index.entry->state == STATE_REFRESHING && row->trend && !row->trend->grew_ms;
}

bool quiet_update(struct text_list *quiet, const struct snapshot *snapshot)
{
    struct text_list now = {0};
    struct map before = {0};
    bool changed = false;
    index_names(&before, quiet);
    for (size_t i = 0; i < snapshot->row_count && now.count < MOST_QUIET; i++) {
        const struct snapshot_row *row = &snapshot->rows[i];
        bool was = map_get(&before, row->index.name);
        if (row->notes & 1U << NOTE_NO_GROWTH || (was && is_not_seen_growing(row))) {
            text_list_add(&now, row->index.name);
            changed |= !was;
        }
    }
    changed |= now.count != quiet->count;
    map_free(&before);
    text_list_free(quiet);
    *quiet = now;
    return changed;
}

struct problem problem_of_cluster(enum problem_kind kind, const char *policy, enum severity severity,
                                  int64_t since_ms, const char *detail)
{
    return (struct problem){.key = hash_text(kind, policy),
                            .kind = kind,
                            .severity = severity,
                            .since_ms = since_ms,
                            .policy = policy,
                            .detail = detail};
}

/* `ripe` is false while it is too early to tell anybody. */
static void add_for_row(struct problems *problems, struct problem problem, const struct filter *filter,
                        bool ripe)
{
    const struct snapshot_row *row = problem.row;
    bool is_unclear = !row || (row->verdict.severity == SEVERITY_OK && problem.kind != PROBLEM_NO_GROWTH);
    if (row && row->verdict.acked)
        problem.standing = PROBLEM_ACKED;
    else if (is_unclear || !ripe || !filter_matches(filter, row))
        problem.standing = PROBLEM_UNDECIDED;
    *ARRAY_PUSH(problems->items, problems->count) = problem;
}

/* An index that no longer passes the filter is not mended, and must not be reported as resolved. */
static void add_outages(struct problems *problems, const struct situation *situation,
                        const struct filter *filter)
{
    for (size_t i = 0; i < situation->outages->count; i++) {
        const struct outage *outage = &situation->outages->items[i];
        enum severity severity = outage->row ? outage->row->verdict.severity : SEVERITY_OK;
        add_for_row(problems,
                    (struct problem){.key = outage->key,
                                     .kind = PROBLEM_INDEX,
                                     .severity = severity,
                                     .since_ms = outage->since_ms,
                                     .row = outage->row},
                    filter,
                    severity == SEVERITY_CRITICAL ||
                        situation->now_ms - outage->seen_ms >= situation->settle_ms);
    }
}

static void add_quiet(struct problems *problems, const struct situation *situation,
                      const struct filter *filter)
{
    struct map quiet = {0};
    index_names(&quiet, situation->quiet);
    for (size_t i = 0; quiet.count && i < situation->snapshot->row_count; i++) {
        const struct snapshot_row *row = &situation->snapshot->rows[i];
        if (!map_get(&quiet, row->index.name))
            continue;
        add_for_row(
            problems,
            (struct problem){.key = outage_key(row->index.name, row->index.datasource) + PROBLEM_NO_GROWTH,
                             .kind = PROBLEM_NO_GROWTH,
                             .severity = SEVERITY_WARNING,
                             .since_ms = situation->now_ms,
                             .row = row},
            filter, row->notes & 1U << NOTE_NO_GROWTH);
    }
    map_free(&quiet);
}

static void add_policies(struct problems *problems, const struct situation *situation,
                         const struct filter *filter)
{
    for (size_t i = 0; i < situation->budgets->count; i++) {
        const struct budget *budget = &situation->budgets->items[i];
        const struct outage *outage =
            outages_find(situation->outages, outage_key(budget->index, budget->datasource));
        if (budget->exhausted && outage)
            add_for_row(problems,
                        (struct problem){.key = outage->key + PROBLEM_ATTEMPTS_USED,
                                         .kind = PROBLEM_ATTEMPTS_USED,
                                         .severity = SEVERITY_CRITICAL,
                                         .since_ms = outage->since_ms,
                                         .row = outage->row,
                                         .policy = budget->policy},
                        filter, true);
    }
    for (size_t i = 0; i < situation->policies->count; i++) {
        const struct policy *policy = &situation->policies->items[i];
        if (policy_is_halted(policy))
            *ARRAY_PUSH(problems->items, problems->count) = problem_of_cluster(
                PROBLEM_POLICY_HALTED, policy->section.name, SEVERITY_CRITICAL, situation->now_ms, NULL);
    }
}

static const char *banner_text(const struct snapshot *snapshot, enum banner_kind kind)
{
    for (size_t i = 0; i < snapshot->banner_count; i++)
        if (snapshot->banners[i].kind == kind)
            return snapshot->banners[i].text;
    return NULL;
}

void problems_find(struct problems *out, const struct situation *situation, const struct filter *filter)
{
    const struct snapshot *snapshot = situation->snapshot;
    add_outages(out, situation, filter);
    add_quiet(out, situation, filter);
    add_policies(out, situation, filter);
    const char *blocked = banner_text(snapshot, BANNER_LOG_BLOCKED);
    if (blocked)
        *ARRAY_PUSH(out->items, out->count) =
            problem_of_cluster(PROBLEM_LOG_BLOCKED, NULL, SEVERITY_CRITICAL, situation->now_ms, blocked);
    if (snapshot->incomplete) {
        struct problem *problem = ARRAY_PUSH(out->items, out->count);
        *problem =
            problem_of_cluster(PROBLEM_PARTLY_UNREADABLE, NULL, SEVERITY_UNKNOWN,
                               situation->incomplete_since_ms, banner_text(snapshot, BANNER_UNREADABLE));
        if (situation->now_ms - situation->incomplete_since_ms < situation->settle_ms)
            problem->standing = PROBLEM_UNDECIDED;
    }
}
