/* The steps that claim a Spark index for one operator, and hand its statements to Spark. */
#include <stdlib.h>
#include <unistd.h>

#include "core/backend/backend.h"
#include "core/backend/spark/task.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/model/cause.h"
#include "core/store/catalog.h"
#include "core/store/schedule.h"

#define TURN_WAIT_MS (2 * MINUTE_MS)
#define TURN_INTERVAL_MS 20

/* The plan has seen this job beat or fall silent, so under it `refreshing` is no transaction. */
static void note_stream(struct transaction *transaction)
{
    const struct entry *entry = transaction->record.entry;
    if (entry && entry->state == STATE_REFRESHING)
        transaction->stream_start_ms = entry->job_start_ms;
}

/* A claim does not keep Flint, or its scheduler, from beginning a transaction. */
MUST_CHECK static int expect_writable(const struct transaction *transaction, struct error *err)
{
    const struct entry *entry = transaction->record.entry;

    if (!entry)
        return error_set(err, ERROR_CONFLICT, "the entry was removed meanwhile");
    if (!text_equal(entry->claim.id, transaction->claim))
        return error_set(err, ERROR_CONFLICT, "the claim has lapsed, and %s has taken the index over",
                         text_or(entry->claim.by, "somebody else"));
    if (state_is_transient(entry->state) ||
        (entry->state == STATE_REFRESHING && entry->job_start_ms != transaction->stream_start_ms))
        return error_set(err, ERROR_CONFLICT, "another operation has made it %s meanwhile",
                         entry->state_text);
    return 0;
}

MUST_CHECK static int write_if_writable(struct transaction *transaction, struct entry_patch *patch,
                                        struct error *err)
{
    if (expect_writable(transaction, err) == 0)
        return transaction_write(transaction, patch, err);
    patch_clear(patch);
    return -1;
}

static bool is_unused_entry(const struct transaction *transaction)
{
    struct data_index data;
    struct error err;

    return transaction->plan->operation->creates && transaction->record.entry->state == STATE_EMPTY &&
           !entry_is_claimed(transaction->record.entry, transaction_now_ms(transaction)) &&
           catalog_read(&data, NULL, transaction->http, transaction->plan->index, &err) == 0 &&
           data.presence == PRESENCE_ABSENT;
}

/* A statement's monitor lets go of the claim itself; this is for a plan that ended between statements. */
static void release_claim(struct transaction *transaction)
{
    struct entry *claimed = entry_ref(transaction->record.entry);
    struct entry_patch release = {0};
    struct error err;

    patch_claim(&release, (struct claim){0});
    if (claimed && !transaction->unknown && transaction_reload(transaction, &err) == 0 &&
        transaction->record.entry) {
        const struct entry *entry = transaction->record.entry;
        if (expect_writable(transaction, &err) == 0 && entry->state == claimed->state &&
            entry->job_start_ms == claimed->job_start_ms &&
            log_update(&transaction->record, transaction->http, &release, &err) < 0)
            transaction_note(transaction, "the claim stays until it lapses: %s", err.message);
        if (is_unused_entry(transaction) && log_remove(&transaction->record, transaction->http, &err) < 0)
            transaction_note(transaction, "an empty entry is left: %s", err.message);
    }
    patch_clear(&release);
    entry_unref(claimed);
}

MUST_CHECK static int write_claim(struct transaction *transaction, const struct step *step, struct error *err)
{
    int64_t now_ms = transaction_now_ms(transaction);
    struct entry_patch patch = {0};

    random_id(transaction->claim);
    transaction->on_failure = release_claim;
    note_stream(transaction);
    patch_claim(&patch, (struct claim){transaction->claim, transaction->operator_name,
                                       transaction->plan->operation->name,
                                       now_ms + spark_short_claim_ms(transaction->settings)});
    if (step->claim.old_job_ended && transaction->record.entry) {
        patch_job_ended(&patch, transaction->record.entry);
        patch_writer_ended(&patch, transaction->record.entry);
    }
    /* Flint would create a missing entry without any condition, over that of a rival. */
    if (!transaction->record.entry) {
        patch_state(&patch, STATE_EMPTY);
        patch_datasource(&patch, transaction->plan->datasource);
        patch_update_time(&patch, now_ms);
    }
    return transaction_write(transaction, &patch, err);
}

/* Returns the lock under which this machine's plans ask and claim, one at a time. */
MUST_CHECK static int take_turn(const struct settings *settings, struct error *err)
{
    char *path = xasprintf("%s/spark-turn", settings->state_dir);
    int64_t deadline_ms = clock_steady_ms() + TURN_WAIT_MS;
    int fd = -1;

    if (folder_make(settings->state_dir, err) == 0)
        while ((fd = file_lock(path, err)) < 0 && err->kind == ERROR_CONFLICT &&
               clock_steady_ms() < deadline_ms)
            clock_sleep_ms(TURN_INTERVAL_MS);
    free(path);
    return fd;
}

/* A plugin that planned steps is asked again: the plans before this one may have used up what it counted. */
int step_claim(struct transaction *transaction, const struct step *step, struct error *err)
{
    const struct plugin_question question = {
        .name = step->job.spec.plugin, .roles = 1U << FLINTOP_DELEGATING, .spec = step->job.spec};
    struct plugin_answer answer = {0};

    if (!question.name)
        return write_claim(transaction, step, err);
    int turn = take_turn(transaction->settings, err);
    if (turn < 0)
        return -1;
    int rc = plugin_consult(&answer, transaction->settings, &question, err) < 0
                 ? -1
                 : write_claim(transaction, step, err);
    plugin_answer_clear(&answer);
    close(turn);
    return rc;
}

/* It cannot be renewed once Spark has the statement, so it must last until Flint has begun. */
MUST_CHECK static int extend_claim(struct transaction *transaction, struct error *err)
{
    struct entry_patch patch = {0};
    if (!*transaction->claim)
        return 0;
    patch_claim(&patch, (struct claim){.id = transaction->claim,
                                       .until_ms = transaction_now_ms(transaction) +
                                                   transaction->settings->spark.start_timeout});
    return write_if_writable(transaction, &patch, err);
}

/* A table has no entry, so the plugin's word is all that there is. */
MUST_CHECK static int delegate_table(struct transaction *transaction, const struct step *step,
                                     struct error *err)
{
    const struct spark_task task = {.job.spec = step->job.spec};
    transaction->changed = true;
    enum job_result result = spark_task_run(&task, transaction->settings, transaction->observer, err);
    transaction->unknown = result == JOB_UNKNOWN;
    return result == JOB_DONE ? 0 : -1;
}

int step_delegate(struct transaction *transaction, const struct step *step, struct error *err)
{
    const struct plan *plan = transaction->plan;
    if (plan->operation->on_table)
        return delegate_table(transaction, step, err);
    enum goal goal = step->delegated.goal;
    struct data_index data;
    enum mode mode;
    struct error unread;
    if (catalog_read_mode(&data, &mode, transaction->http, plan->index, err) < 0 ||
        extend_claim(transaction, err) < 0)
        return -1;

    const struct entry *entry = transaction->record.entry;
    struct spark_task task = {
        .job = {.spec = step->job.spec, .log = plan->log, .entry_id = plan->entry_id},
        .statement = step->delegated,
        .before = evidence_before(entry, mode),
        .claim = text_or(transaction->claim, NULL),
        .earlier_error = entry ? entry->error : NULL,
    };
    transaction->changed = true;
    enum job_result result = spark_task_run(&task, transaction->settings, transaction->observer, err);
    transaction->unknown = result == JOB_UNKNOWN;
    if (result == JOB_FAILED && plan->operation->creates && transaction_reload(transaction, &unread) == 0 &&
        transaction->record.entry && transaction->record.entry->state == STATE_FAILED)
        return error_set(err, ERROR_FAILED, "%s; the index exists, and is failed. %s", err->message,
                         cause_of(transaction->record.entry->error)->first);
    if (result != JOB_DONE)
        return -1;
    if (goal == GOAL_REFRESHED && catalog_refresh(transaction->http, plan->index, err) < 0)
        transaction_note(transaction, "the new rows may take a moment to become searchable: %s",
                         err->message);
    /* The last statement's outcome stands, even if the entry cannot be read again. */
    if (transaction_reload(transaction, err) < 0)
        return step->delegated.is_last ? 0 : -1;
    if (goal == GOAL_STREAM)
        note_stream(transaction);
    return 0;
}

int step_mark_restart(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct entry_patch patch = {0};
    (void)step;
    patch_restart_begun(&patch, transaction->record.entry);
    return write_if_writable(transaction, &patch, err);
}

/* lastUpdateTime stays: it tells when a job last showed life. */
int step_write_state(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct entry_patch patch = {0};
    patch_state(&patch, step->state);
    return write_if_writable(transaction, &patch, err);
}

int step_await_state(struct transaction *transaction, const struct step *step, struct error *err)
{
    int64_t deadline_ms = clock_steady_ms() + transaction->settings->spark.start_timeout;

    while (transaction_reload(transaction, err) < 0 || !transaction->record.entry ||
           transaction->record.entry->state != step->state) {
        if (clock_steady_ms() > deadline_ms || transaction_is_stopping(transaction)) {
            transaction->unknown = true;
            return error_set(err, ERROR_FAILED, "the state was not seen to become %s",
                             state_name(step->state));
        }
        clock_sleep_ms(transaction->settings->spark.poll_interval);
    }
    return 0;
}

/* A schedule that never fires. */
int step_stub_schedule(struct transaction *transaction, const struct step *step, struct error *err)
{
    const struct plan *plan = transaction->plan;
    (void)step;
    transaction->changed = true;
    if (schedule_write(transaction->http, plan->index, plan->datasource, "SELECT 1", DAY_MS, err) < 0)
        return -1;
    return schedule_disable(transaction->http, plan->index, err);
}
