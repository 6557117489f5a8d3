#include "core/supervise/healer.h"

#include <stdlib.h>

#include "core/base/process.h"
#include "core/base/spawn.h"
#include "core/config/identity.h"
#include "core/operation/operation.h"
#include "core/run/run.h"

struct draft {
    const struct policy *policy;
    struct http_client *http;
    uint64_t key; /* of the outage */
    struct request request;
    bool given_up;
    pthread_t thread;
    atomic_bool made; /* then the thread has set the batch */
    struct batch batch;
};

void healer_give_up(struct healer *healer, const char *why)
{
    struct draft *draft = healer->draft;
    if (!draft || draft->given_up)
        return;
    draft->given_up = true;
    serve_log(healer->log, "policy %s: dropping the plan to %s %s, which uses no attempt: %s",
              draft->policy->section.name, draft->policy->section.action, draft->request.index, why);
}

static void start_run(struct healer *healer, struct policy_turn turn, const struct batch *batch,
                      int64_t now_ms)
{
    const struct policy_section *section = &turn.policy->section;
    struct kept_state *shared = &healer->keeper->shared;
    struct settings *settings = NULL;
    struct policy_run run = {.policy = turn.policy};
    struct error err;
    long long attempt = budgets_spend(&shared->state.budgets, turn, now_ms);
    shared->changed = true;
    if (!keeper_flush(healer->keeper)) {
        budgets_refund(&shared->state.budgets, turn);
        shared->changed = true;
        healer_give_up(healer, "the attempt could not be stored");
        return;
    }
    if (settings_for_policy(&settings, http_settings(healer->http), section->name, &err) < 0 ||
        run_start(run.id, settings, batch, &err) < 0) {
        serve_log(healer->log, "policy %s: cannot %s %s: %s", section->name, section->action,
                  turn.row->index.name, err.message);
        healer->counters->runs[turn.policy - healer->policies->items][RESULT_REFUSED]++;
    } else {
        serve_log(healer->log, "policy %s: %s %s, attempt %lld of %lld, as plan %s", section->name,
                  section->action, turn.row->index.name, attempt, (long long)section->max_attempts, run.id);
        *ARRAY_PUSH(healer->runs, healer->run_count) = run;
    }
    settings_free(settings);
}

static void put_off(struct healer *healer, struct policy_turn turn, const struct plan *plan,
                    const char *objection, int64_t now_ms)
{
    const struct policy_section *section = &turn.policy->section;
    int64_t ready_ms = plan->ready_ms ? row_cluster_ms(&turn.row->index, plan->ready_ms) : 0;
    if (budgets_put_off(&healer->keeper->shared.state.budgets, turn, ready_ms, now_ms))
        serve_log(healer->log, "policy %s: leaving %s alone: %s", section->name, turn.row->index.name,
                  objection);
}

static void rehearse(struct healer *healer, struct policy_turn turn, const struct plan *plan, int64_t now_ms)
{
    char *text = plan_print(plan);
    serve_log(healer->log, "policy %s: would %s %s: %s", turn.policy->section.name,
              turn.policy->section.action, turn.row->index.name, text);
    (void)budgets_put_off(&healer->keeper->shared.state.budgets, turn, INT64_MAX, now_ms);
    free(text);
}

static void *make_plan(void *context)
{
    struct draft *draft = context;
    batch_make(&draft->batch, draft->http, &draft->request, 1, NULL, NULL);
    draft->made = true;
    return NULL;
}

static void draft_free(struct draft *draft)
{
    batch_free(&draft->batch);
    request_clear(&draft->request);
    free(draft);
}

static void begin_draft(struct healer *healer, struct policy_turn turn, int64_t now_ms)
{
    struct draft *draft = xmalloc(sizeof *draft);
    *draft = (struct draft){.policy = turn.policy,
                            .http = healer->http,
                            .key = outage_key(turn.row->index.name, turn.row->index.datasource),
                            .request = request_for_row(turn.policy->operation, &turn.row->index)};
    /* As for a filter on the command line: what has since been acked or mended is skipped. */
    draft->request.selected = true;
    int failure = spawn_thread(&draft->thread, make_plan, draft);
    if (!failure) {
        healer->draft = draft;
        return;
    }
    if (budgets_put_off(&healer->keeper->shared.state.budgets, turn, 0, now_ms))
        serve_log(healer->log, "policy %s: cannot start a thread to plan for %s: %s",
                  turn.policy->section.name, turn.row->index.name, strerror(failure));
    draft_free(draft);
}

static void end_draft(struct healer *healer)
{
    pthread_join(healer->draft->thread, NULL);
    draft_free(healer->draft);
    healer->draft = NULL;
}

static void carry_out_draft(struct healer *healer, int64_t now_ms)
{
    const struct draft *draft = healer->draft;
    const struct plan *plan = draft->batch.plans[0];
    const struct supervisor_state *state = &healer->keeper->shared.state;
    const struct outage *outage = outages_find(&state->outages, draft->key);
    struct policy_turn turn =
        policies_turn_for(healer->policies, &state->budgets, outage ? outage->row : NULL, now_ms);
    char *objection = policy_objection(draft->policy, plan);
    if (turn.policy != draft->policy)
        healer_give_up(healer, policy_is_halted(draft->policy) ? "too many indices fail together"
                                                               : "the index has changed");
    else if (objection)
        put_off(healer, turn, plan, objection, now_ms);
    else if (healer->dry_run)
        rehearse(healer, turn, plan, now_ms);
    else
        start_run(healer, turn, &draft->batch, now_ms);
    free(objection);
}

void healer_take_turn(struct healer *healer, int64_t now_ms)
{
    const struct supervisor_state *state = &healer->keeper->shared.state;
    if (healer->draft && !healer->draft->made)
        return;
    if (healer->draft && !healer->draft->given_up)
        carry_out_draft(healer, now_ms);
    if (healer->draft)
        end_draft(healer);
    struct policy_turn turn = policies_next_turn(healer->policies, &state->budgets, &state->outages, now_ms);
    if (turn.policy)
        begin_draft(healer, turn, now_ms);
}

void healer_finish(struct healer *healer)
{
    healer_give_up(healer, "this supervisor is stopping");
    if (healer->draft)
        end_draft(healer);
    free(healer->runs);
}

static void report_run(struct healer *healer, const struct policy_run *run)
{
    struct run_status status = {0};
    struct error err;
    enum result result = RESULT_UNKNOWN;
    if (run_read(&status, http_settings(healer->http), run->id, &err) < 0) {
        serve_log(healer->log, "policy %s: the outcome of plan %s is not known: %s",
                  run->policy->section.name, run->id, err.message);
    } else if (status.count) {
        result = status.items[0].phase == RUN_ENDED ? status.items[0].result : RESULT_UNKNOWN;
        serve_log(healer->log, "policy %s: %s: %s: %s", run->policy->section.name, status.items[0].index,
                  result_name(result), text_or(status.items[0].message, "it was interrupted"));
    }
    healer->counters->runs[run->policy - healer->policies->items][result]++;
    run_status_clear(&status);
}

void healer_follow(struct healer *healer)
{
    for (size_t i = healer->run_count; i-- > 0;) {
        char *folder = run_folder(http_settings(healer->http), healer->runs[i].id);
        if (!process_is_alive(folder)) {
            report_run(healer, &healer->runs[i]);
            healer->runs[i] = healer->runs[--healer->run_count];
        }
        free(folder);
    }
}
