#include "core/supervise/healer.h"

#include <stdlib.h>

#include "core/base/process.h"
#include "core/config/identity.h"
#include "core/operation/operation.h"
#include "core/run/run.h"

static void start_run(struct healer *healer, struct policy_turn turn, const struct batch *batch,
                      int64_t now_ms)
{
    const struct policy_section *section = &turn.policy->section;
    struct kept_state *shared = &healer->keeper->shared;
    struct settings *settings = NULL;
    struct policy_run run = {.policy = turn.policy};
    struct error err;
    /* Planning may have taken long, and an attempt that cannot be recorded is not spent. */
    if (!keeper_flush(healer->keeper))
        return;
    long long attempt = budgets_spend(&shared->state.budgets, turn, now_ms);
    shared->changed = true;
    if (!keeper_flush(healer->keeper))
        return;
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

void healer_take_turn(struct healer *healer, struct policy_turn turn, int64_t now_ms)
{
    struct request request = request_for_row(turn.policy->operation, &turn.row->index);
    struct batch batch;
    /* As for a filter on the command line: what has since been acked or mended is skipped. */
    request.selected = true;
    batch_make(&batch, healer->http, &request, 1, NULL, NULL);
    char *objection = policy_objection(turn.policy, batch.plans[0]);
    if (objection)
        put_off(healer, turn, batch.plans[0], objection, now_ms);
    else if (healer->dry_run)
        rehearse(healer, turn, batch.plans[0], now_ms);
    else
        start_run(healer, turn, &batch, now_ms);
    free(objection);
    batch_free(&batch);
    request_clear(&request);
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
