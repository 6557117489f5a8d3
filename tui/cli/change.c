#include "tui/cli/change.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/plan/forecast.h"
#include "core/plugin/plugins.h"
#include "core/run/run.h"
#include "tui/cli/follow.h"
#include "tui/cli/interrupt.h"
#include "tui/cli/output.h"
#include "tui/cli/progress.h"
#include "tui/common/requests.h"

#define LOOK_EVERY_MS (5 * SECOND_MS)
#define LAPSE_SLACK_MS (30 * SECOND_MS)

struct planning_progress {
    struct progress_line line;
    size_t count;
};

static void on_planned(void *context, size_t done)
{
    struct planning_progress *progress = context;
    if (done == progress->count)
        return;
    char *text = xasprintf("planned %zu of %zu", done, progress->count);
    progress_show(&progress->line, (double)done / (double)progress->count, text);
    free(text);
}

static void plan(struct batch *batch, const struct invocation *call, const struct change *change)
{
    for (size_t i = 0; i < change->count; i++) {
        struct request *request = &change->requests[i];
        request->force = call->flags[FLAG_FORCE] != NULL;
        if (call->flags[FLAG_PLUGIN]) {
            free(request->plugin);
            request->plugin = xstrdup(call->flags[FLAG_PLUGIN]);
        }
    }
    struct planning_progress progress = {.count = change->count};
    batch_make(batch, call->http, change->requests, change->count, on_planned, &progress);
    progress_erase(&progress.line);
}

/* With --json, standard output holds JSON alone. */
static FILE *results_of(const struct invocation *call)
{
    return call->flags[FLAG_JSON] ? stderr : stdout;
}

static void print_batch(FILE *to, const struct batch *batch)
{
    char *text = batch_print(batch);
    output_lines(to, 0, text);
    free(text);
}

static void print_refusal(const struct plan *plan)
{
    output_line(stderr, "flintop: %s: %s refused: %s", text_or(plan->index, "?"), plan->operation->name,
                plan->reason);
    /* Whoever goes on to force it should know the rest first. */
    for (size_t i = 0; plan->force_helps && i < plan->warnings.count; i++)
        output_line(stderr, "  warning: %s", plan->warnings.items[i]);
    if (plan->ready_ms)
        output_line(stderr, "  This lapses by itself in %s.",
                    duration_text(plan->ready_ms - clock_now_ms()).text);
    if (plan->statement) {
        output_line(stderr, "  The statement to run on Spark:");
        output_lines(stderr, 4, plan->statement);
    }
}

/* Says what became of the plans that will not run, and gives the exit status that they call for. */
static int report_unready(const struct invocation *call, const struct batch *batch, bool quietly)
{
    int status = STATUS_DONE;
    for (size_t i = 0; i < batch->count; i++) {
        const struct plan *plan = batch->plans[i];
        if (plan->verdict == PLAN_REFUSED)
            status = STATUS_FAILED;
        if (plan->verdict == PLAN_REFUSED && !quietly)
            print_refusal(plan);
        else if (plan->verdict == PLAN_NOTHING && !quietly)
            output_line(results_of(call), "%s: %s", plan->index, plan->reason);
    }
    return status;
}

static bool on_terminal(void)
{
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

bool change_can_be_confirmed(const struct invocation *call)
{
    return call->flags[FLAG_YES] || on_terminal();
}

static bool ask(const struct settings *settings, const char *phrase)
{
    const char *profile = settings->profile;
    output_line(stderr, "On %s%s%s.", text_or(profile, ""), profile ? ", " : "", settings->cluster.url);
    char *shown = phrase ? text_printable(phrase, false) : NULL;
    /* What was typed before the plan could be read is no answer to it. */
    tcflush(STDIN_FILENO, TCIFLUSH);
    if (shown)
        fprintf(stderr, "Type %s to confirm: ", shown);
    else
        fprintf(stderr, "Go ahead? [y/N] ");
    char *answer = NULL;
    size_t size = 0;
    bool agreed = false;
    clearerr(stdin);
    if (getline(&answer, &size, stdin) > 0 && strchr(answer, '\n')) {
        answer[strcspn(answer, "\r\n")] = '\0';
        agreed = shown ? text_equal(answer, shown)
                       : strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
    } else {
        fputc('\n', stderr);
    }
    free(answer);
    free(shown);
    return agreed;
}

/* What somebody who is not asked should still hear. */
static void announce(const struct invocation *call, const struct batch *batch)
{
    if (batch->count > 1) {
        char *summary = batch_summary(batch);
        output_line(stderr, "%s", summary);
        free(summary);
    }
    report_unready(call, batch, false);
    for (size_t i = 0; i < batch->count; i++) {
        const struct plan *plan = batch->plans[i];
        for (size_t j = 0; plan->verdict == PLAN_READY && j < plan->warnings.count; j++)
            output_line(stderr, "warning: %s: %s", plan->index, plan->warnings.items[j]);
    }
}

static bool confirm(const struct invocation *call, const struct change *change, const struct batch *batch)
{
    char *phrase = batch_phrase(batch);
    bool agreed =
        call->flags[FLAG_YES] || change->confirmed || (change->routine && !(phrase && on_terminal()));
    if (agreed) {
        announce(call, batch);
    } else {
        print_batch(stderr, batch);
        agreed = on_terminal() && ask(call->settings, phrase);
        if (!agreed)
            output_line(stderr, "flintop: %s, so this was not done",
                        on_terminal() ? "not confirmed" : "there is no terminal to ask on and no --yes");
    }
    free(phrase);
    return agreed;
}

static int carry_out(const struct invocation *call, const struct change *change, const struct batch *batch)
{
    char id[RANDOM_ID_SIZE];
    struct error err;
    if (batch_ready_count(batch) == 0)
        return report_unready(call, batch, false);
    if (call->flags[FLAG_DRY_RUN]) {
        print_batch(results_of(call), batch);
        return report_unready(call, batch, true);
    }
    if (!confirm(call, change, batch))
        return STATUS_FAILED;
    interrupt_defer();
    if (run_start(id, call->settings, batch, &err) < 0)
        return output_error(&err);
    return follow_run(call->settings, id, results_of(call));
}

/* A claim means that somebody else is at work, which is worth waiting out only if stopping would leave a
 * script half done. */
static bool will_lapse(const struct change *change, const struct plan *plan)
{
    return change->waits && plan->verdict == PLAN_REFUSED && plan->ready_ms &&
           (plan->lapse == LAPSE_OLD_JOB || (plan->lapse == LAPSE_CLAIM && change->after_others));
}

static void plan_when_ready(struct batch *batch, const struct invocation *call, const struct change *change)
{
    struct forecast *forecast = change->requests->forecast;
    int64_t deadline_ms = 0;
    for (plan(batch, call, change); will_lapse(change, batch->plans[0]); plan(batch, call, change)) {
        const struct plan *refused = batch->plans[0];
        int64_t left_ms = refused->ready_ms - clock_now_ms();
        /* A job that writes again has not ended after all. */
        if (deadline_ms && refused->ready_ms > deadline_ms)
            break;
        if (!deadline_ms)
            output_line(stderr, "%s: %s up to %s before its %s, until its last job or claim has ended",
                        refused->index, forecast ? "would wait" : "waiting", duration_text(left_ms).text,
                        refused->operation->name);
        deadline_ms = deadline_ms ? deadline_ms : refused->ready_ms + LAPSE_SLACK_MS;
        if (forecast)
            forecast_wait(forecast, refused);
        else
            clock_sleep_ms(left_ms < LOOK_EVERY_MS ? (left_ms > 0 ? left_ms : 0) + 20 : LOOK_EVERY_MS);
        batch_free(batch);
    }
}

int change_make(const struct invocation *call, const struct change *change)
{
    struct error err;
    if (!call->flags[FLAG_DRY_RUN] && run_permitted(call->settings, &err) < 0)
        return output_error(&err);
    interrupt_ends_with(change->after_others
                            ? "\nflintop: interrupted; only what is reported above was done\n"
                            : "\nflintop: interrupted; nothing was changed\n");
    struct batch batch;
    plan_when_ready(&batch, call, change);
    int status = carry_out(call, change, &batch);
    batch_free(&batch);
    return status;
}

/* Prints the plans, and gives the exit status that they call for. `*phrase` is set as batch_phrase does. */
static int foresee(const struct invocation *call, const struct change *change, size_t *ready, char **phrase)
{
    struct forecast *forecast = forecast_new();
    int status = STATUS_DONE;
    bool needs_typing = false;
    for (size_t i = 0; i < change->count; i++) {
        struct batch batch;
        change->requests[i].forecast = forecast;
        plan_when_ready(&batch, call,
                        &(struct change){.requests = &change->requests[i], .count = 1, .waits = true});
        change->requests[i].forecast = NULL;
        if (batch_ready_count(&batch))
            print_batch(call->flags[FLAG_DRY_RUN] ? stdout : stderr, &batch);
        status |= report_unready(call, &batch, false);
        *ready += batch_ready_count(&batch);
        needs_typing = needs_typing || batch.plans[0]->needs_typing;
        batch_free(&batch);
    }
    *phrase = needs_typing ? xasprintf("%zu", *ready) : NULL;
    forecast_free(forecast);
    return status;
}

int change_make_in_turn(const struct invocation *call, const struct change *change)
{
    size_t ready = 0;
    char *phrase = NULL;
    int status = foresee(call, change, &ready, &phrase);
    bool goes_on = status == STATUS_DONE && ready && !call->flags[FLAG_DRY_RUN];
    if (status != STATUS_DONE && ready)
        output_line(stderr, "flintop: since not all of it can be done, nothing was changed");
    if (goes_on && !call->flags[FLAG_YES] && !(on_terminal() && ask(call->settings, phrase))) {
        output_line(stderr, "flintop: %s, so this was not done",
                    on_terminal() ? "not confirmed" : "there is no terminal to ask on and no --yes");
        status = STATUS_FAILED;
    }
    for (size_t i = 0; goes_on && status == STATUS_DONE && i < change->count; i++) {
        status = change_make(call, &(struct change){.requests = &change->requests[i],
                                                    .count = 1,
                                                    .confirmed = true,
                                                    .waits = true,
                                                    .after_others = i > 0});
        if (status == STATUS_DONE && interrupt_signal())
            status = STATUS_SIGNALLED + interrupt_signal();
        if (status != STATUS_DONE && i + 1 < change->count)
            output_line(stderr, "flintop: stopped at change %zu of %zu; running it again does the rest",
                        i + 1, change->count);
    }
    free(phrase);
    return status;
}

void change_clear(struct change *change)
{
    requests_free(change->requests, change->count);
    *change = (struct change){0};
}
