/* The detached process that carries out a run. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/config/identity.h"
#include "core/events/events.h"
#include "core/events/history.h"
#include "core/run/audit.h"
#include "core/run/run.h"
#include "core/store/cluster_clock.h"

struct runner {
    const struct settings *settings;
    const char *id;
    char *folder, *stop_path, *by;
    struct plan **plans; /* NULL for an item that is skipped */
    size_t count;
    size_t max_failures;

    pthread_mutex_t mutex; /* guards the journal, and all below */
    pthread_cond_t changed;
    size_t next, running, failures_in_a_row;
    struct text_list proven; /* actions that have worked once */
    const char *ending;      /* set once no further item may begin */
};

struct item {
    struct runner *runner;
    size_t number;
};

static atomic_bool terminated;

static void on_signal(int signal_number)
{
    if (signal_number != SIGHUP)
        atomic_store(&terminated, true);
}

/* A handler rather than SIG_IGN, which jobs would inherit. */
static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGHUP, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static enum stop stop_wanted(const struct runner *runner)
{
    if (access(runner->stop_path, F_OK) == 0)
        return STOP_ASKED;
    return atomic_load(&terminated) ? STOP_SIGNALLED : STOP_NONE;
}

static bool is_stopping(const struct runner *runner)
{
    return stop_wanted(runner) != STOP_NONE;
}

/* For what cannot go into the journal. */
static void complain(const struct runner *runner, const struct error *err)
{
    char *path = xasprintf("%s/log", runner->folder);
    IGNORE_FAILURE(file_append_line(path, err->message, false, NULL)); /* there is nowhere else to say it */
    free(path);
}

MUST_CHECK static int record(struct runner *runner, struct journal_line line, struct error *err)
{
    pthread_mutex_lock(&runner->mutex);
    int rc = journal_write(runner->folder, &line, err);
    pthread_mutex_unlock(&runner->mutex);
    if (rc < 0)
        complain(runner, err);
    return rc;
}

static void record_text(const struct item *item, enum journal_event event, const char *text)
{
    struct error err;
    IGNORE_FAILURE(record(item->runner,
                          (struct journal_line){.event = event, .item = item->number, .text = text},
                          &err)); /* `record` has complained */
}

static void on_step(void *context, const char *text)
{
    record_text(context, JOURNAL_STEP, text);
}

static void on_job(void *context, const char *job_id)
{
    record_text(context, JOURNAL_JOB, job_id);
}

static void on_note(void *context, const char *text)
{
    record_text(context, JOURNAL_NOTE, text);
}

static enum stop on_stopping(void *context)
{
    return stop_wanted(((const struct item *)context)->runner);
}

static void add_to_history(struct item *item, struct http_client *http, const struct plan *plan, char *text,
                           bool done)
{
    struct history_record record = {
        .kind = EVENT_MADE,
        .at_ms = plan->log ? cluster_now_ms(http, plan->log) : clock_now_ms(),
        .index = plan->index,
        .datasource = plan->datasource,
        .text = text,
        .operation = done ? xstrdup(plan->operation->name) : NULL,
        .by = item->runner->by,
    };
    struct error err;
    if (history_add_change(http, &record, &err) < 0) {
        error_prefix(&err, "the outcome is missing from any shared history");
        complain(item->runner, &err);
    }
    free(record.operation);
}

static void record_outcome(struct item *item, struct http_client *http, const struct audit_subject *subject,
                           const struct outcome *outcome)
{
    struct error err;
    if (audit_outcome(subject, outcome, &err) < 0) {
        error_prefix(&err, "the outcome is missing from the audit log");
        on_note(item, err.message);
    }
    char *text = xasprintf("%s by %s: %s: %s", subject->plan->operation->name, subject->by,
                           result_name(outcome->result), outcome->message);
    if (events_record_made(subject->settings, subject->plan->index, subject->plan->datasource,
                           outcome->result == RESULT_DONE ? subject->plan->operation->name : NULL, text,
                           &err) < 0) {
        error_prefix(&err, "the outcome is missing from the events");
        on_note(item, err.message);
    }
    if (!subject->plan->operation->on_table)
        add_to_history(item, http, subject->plan, text, outcome->result == RESULT_DONE);
    free(text);
}

/* `http` is this thread's client, made on first use. */
static enum result run_item(struct runner *runner, size_t number, struct http_client **http)
{
    struct item item = {.runner = runner, .number = number};
    const struct audit_subject subject = {runner->settings, runner->by, runner->id, number,
                                          runner->plans[number]};
    const struct observer observer = {on_step, on_job, on_note, on_stopping, &item};
    struct outcome outcome = {.result = RESULT_REFUSED};
    struct error err;
    if (record(runner, (struct journal_line){.event = JOURNAL_BEGIN, .item = number}, &err) < 0 ||
        (!*http && http_client_new(http, runner->settings, &err) < 0) || audit_intent(&subject, &err) < 0) {
        error_prefix(&err, "nothing was changed");
        text_copy(outcome.message, sizeof outcome.message, err.message);
    } else {
        plan_execute(&outcome, *http, subject.plan, &observer);
        record_outcome(&item, *http, &subject, &outcome);
    }
    IGNORE_FAILURE(record(runner, (struct journal_line){JOURNAL_END, number, outcome.result, outcome.message},
                          &err)); /* `record` has complained */
    return outcome.result;
}

static const char *action_of(const struct plan *plan)
{
    return text_or(plan->action, plan->operation->name);
}

/* Waits until the next item may begin; false when none will. Each action goes alone until it has worked once:
 * that an entry could be removed says nothing of whether a job can start. */
static bool take_item(struct runner *runner, size_t *number)
{
    bool taken = false;
    pthread_mutex_lock(&runner->mutex);
    while (!taken && !runner->ending && runner->next < runner->count) {
        const struct plan *plan = runner->plans[runner->next];
        if (!plan)
            runner->next++;
        else if (is_stopping(runner))
            runner->ending = "stopped";
        else if (runner->failures_in_a_row >= runner->max_failures)
            runner->ending = "halted";
        else if (runner->running > 0 && !text_list_has(&runner->proven, action_of(plan)))
            pthread_cond_wait(&runner->changed, &runner->mutex);
        else
            taken = true;
    }
    if (taken) {
        *number = runner->next++;
        runner->running++;
    }
    pthread_mutex_unlock(&runner->mutex);
    return taken;
}

static void settle_item(struct runner *runner, size_t number, enum result result)
{
    const char *action = action_of(runner->plans[number]);
    pthread_mutex_lock(&runner->mutex);
    runner->running--;
    if (result != RESULT_DONE && is_stopping(runner))
        runner->ending = "stopped";
    /* A success that comes after the limit was reached does not lift the halt. */
    if (runner->failures_in_a_row < runner->max_failures)
        runner->failures_in_a_row = result == RESULT_DONE ? 0 : runner->failures_in_a_row + 1;
    if (result == RESULT_DONE && !text_list_has(&runner->proven, action))
        text_list_add(&runner->proven, action);
    pthread_cond_broadcast(&runner->changed);
    pthread_mutex_unlock(&runner->mutex);
}

static void *work(void *context)
{
    struct runner *runner = context;
    struct http_client *http = NULL;
    size_t number;
    while (take_item(runner, &number))
        settle_item(runner, number, run_item(runner, number, &http));
    http_client_free(http);
    return NULL;
}

static void work_together(struct runner *runner)
{
    size_t wanted = (size_t)runner->settings->run.concurrency;
    if (wanted > runner->count)
        wanted = runner->count;
    pthread_t *helpers = xcalloc(wanted, sizeof *helpers);
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, work, runner) == 0)
        started++;
    work(runner);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    free(helpers);
}

static void read_plans(struct runner *runner, const json_t *plans)
{
    runner->count = json_array_size(plans);
    runner->plans = xcalloc(runner->count, sizeof(struct plan *));
    for (size_t i = 0; i < runner->count; i++) {
        const json_t *plan = json_array_get(plans, i);
        if (!json_is_null(plan))
            runner->plans[i] = plan_from_json(plan, operation_find(json_text_at(plan, "operation")));
    }
}

static void runner_clear(struct runner *runner)
{
    for (size_t i = 0; i < runner->count; i++)
        plan_free(runner->plans[i]);
    free(runner->plans);
    text_list_free(&runner->proven);
    free(runner->by);
    free(runner->stop_path);
    free(runner->folder);
}

int run_main(const struct settings *settings, const json_t *task)
{
    catch_signals();
    struct runner runner = {
        .settings = settings,
        .id = text_or(json_text_at(task, "id"), ""),
        .max_failures = (size_t)settings->run.max_failures,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    if (!random_id_valid(runner.id))
        return EXIT_FAILURE;
    runner.folder = run_folder(settings, runner.id);
    runner.stop_path = xasprintf("%s/" RUN_STOP_FILE, runner.folder);
    runner.by = settings_operator(settings);

    struct error err;
    read_plans(&runner, json_object_get(task, "plans"));
    work_together(&runner);
    int rc = record(
        &runner, (struct journal_line){.event = JOURNAL_FINISH, .text = text_or(runner.ending, "finished")},
        &err);
    /* After the last line, so that nobody waits for them. */
    if (audit_sync(settings, &err) < 0)
        complain(&runner, &err);
    run_prune(settings);
    runner_clear(&runner);
    return rc < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
