#include "core/plan/steps.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/machine.h"
#include "core/job/ending.h"
#include "core/local/registry.h"
#include "core/store/blocks.h"
#include "core/store/catalog.h"
#include "core/store/schedule.h"

MUST_CHECK static int write_undoably(struct transaction *transaction, struct entry_patch *patch,
                                     struct error *err)
{
    transaction->open_state = patch_new_state(patch);
    if (transaction_write(transaction, patch, err) < 0)
        return -1;
    free(transaction->open_job);
    transaction->open_job = xstrdup(transaction->record.entry->job_id);
    return 0;
}

/* A job id of its own fences the job before it, and its lock shows at once if this process dies. */
MUST_CHECK static int take_job(struct entry_patch *patch, struct transaction *transaction, int64_t now_ms,
                               struct error *err)
{
    const struct plan *plan = transaction->plan;
    char installation[RANDOM_ID_SIZE];
    if (installation_id(installation, transaction->settings, true, err) < 0 ||
        job_reserve(&transaction->ticket, transaction->settings, plan->index, plan->plugin,
                    plan->operation->name, err) < 0)
        return -1;
    char *host = machine_host();
    const struct local_job job = {installation, host, plan->plugin, transaction->settings->monitor.interval};
    patch_local_job(patch, transaction->ticket.id, &job, now_ms);
    free(host);
    patch_clear(&transaction->earlier_job);
    patch_remember(&transaction->earlier_job, patch, transaction->record.source);
    return 0;
}

int step_begin(struct transaction *transaction, const struct step *step, struct error *err)
{
    int64_t now_ms = transaction_now_ms(transaction);
    struct entry_patch patch = {0};
    if (step->begin.takes_job && take_job(&patch, transaction, now_ms, err) < 0)
        return -1;
    patch_transition(&patch, transaction->record.entry, step->state, now_ms);
    if (step->begin.one_shot)
        patch_refresh_started(&patch, now_ms);
    transaction_keep(transaction);
    patch_remember(&transaction->undo, &patch, transaction->record.source);
    transaction->undo_removes = !transaction->record.entry;
    if (write_undoably(transaction, &patch, err) == 0)
        return 0;
    transaction_keep(transaction);
    return -1;
}

int step_advance(struct transaction *transaction, const struct step *step, struct error *err)
{
    const struct entry *entry = transaction->record.entry;
    struct entry_patch patch = {0};
    patch_transition(&patch, entry, step->state, transaction_now_ms(transaction));
    patch_retire_error(&patch, entry->error);
    patch_paused(&patch, false);
    patch_refresh_failed(&patch, 0);
    if (!patch_is_empty(&transaction->undo))
        patch_remember(&transaction->undo, &patch, transaction->record.source);
    return write_undoably(transaction, &patch, err);
}

int step_commit(struct transaction *transaction, const struct step *step, struct error *err)
{
    const struct entry *entry = transaction->record.entry;
    int64_t now_ms = transaction_now_ms(transaction);
    struct entry_patch patch = {0};
    if (step->commit.refresh_died)
        patch = ending_patch(entry, false, "the refresh's job died before it finished", FLINTOP_RETRY_HELPS,
                             now_ms);
    patch_transition(&patch, entry, step->state, now_ms);
    if (step->commit.paused)
        patch_paused(&patch, true);
    if (step->commit.retires_error)
        patch_retire_error(&patch, entry->error);
    if (step->commit.job_id)
        patch_job_ids(&patch, step->commit.job_id, step->commit.application_id);
    /* No job ran under this transaction's id, so the entry goes back to naming the last one that did. */
    if (transaction->ticket.id[0])
        patch_merge(&patch, &transaction->earlier_job);
    /* The work is done, so going back would be a lie. */
    transaction_keep(transaction);
    if (transaction_write(transaction, &patch, err) < 0)
        return -1;
    job_release(&transaction->ticket, transaction->settings);
    return 0;
}

int step_touch(struct transaction *transaction, const struct step *step, struct error *err)
{
    (void)step;
    return transaction_write(transaction, &(struct entry_patch){0}, err);
}

int step_ack(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct entry_patch patch = {0};
    patch_ack(&patch, transaction->record.entry, step->ack);
    return transaction_write(transaction, &patch, err);
}

int step_confirm_still(struct transaction *transaction, const struct step *step, struct error *err)
{
    int64_t deadline_ms = clock_steady_ms() + step->confirm.wait_ms;
    for (int left_ms = 1; left_ms > 0; left_ms = clock_ms_until(deadline_ms)) {
        if (transaction_is_stopping(transaction))
            return error_set(err, ERROR_CANCELLED, "stopped before anything was changed");
        clock_sleep_ms(left_ms < 100 ? left_ms : 100);
    }
    return transaction_check_entry(transaction, err);
}

int step_remove_entry(struct transaction *transaction, const struct step *step, struct error *err)
{
    (void)step;
    transaction_keep(transaction);
    return transaction_write(transaction, NULL, err);
}

/* A change to the data index that was made, or may have been, cannot be undone by putting the entry back. */
static int keep_if_made(struct transaction *transaction, int rc, const struct error *err)
{
    if (rc == 0 || err->kind == ERROR_UNREACHABLE) {
        transaction_keep(transaction);
        transaction->changed = true;
        transaction->unknown = rc < 0;
    }
    return rc;
}

int step_create_index(struct transaction *transaction, const struct step *step, struct error *err)
{
    const char *name = transaction->plan->index;
    if (keep_if_made(transaction, catalog_create(transaction->http, name, step->index.body, err), err) < 0) {
        struct error stays;
        if (!transaction->unknown && local_index_remove(transaction->settings, step->record.key, &stays) < 0)
            transaction_note(transaction, "its record on this machine stays: %s", stays.message);
        return -1;
    }
    struct data_index data;
    if (catalog_read(&data, NULL, transaction->http, name, err) < 0)
        return -1;
    if (data.presence != PRESENCE_PRESENT)
        return error_set(err, ERROR_FAILED, "the data index was deleted as soon as it was created");
    text_copy(transaction->uuid, sizeof transaction->uuid, data.uuid);
    return 0;
}

int step_define_index(struct transaction *transaction, const struct step *step, struct error *err)
{
    int rc = catalog_put_meta(transaction->http, transaction->plan->index, step->index.body, err);
    return keep_if_made(transaction, rc, err);
}

/* Keeps everybody from finishing the removal and creating the index again, while the deletion may arrive. */
static void claim_for_deletion(struct transaction *transaction, struct error *err)
{
    int64_t wait_ms = transaction->settings->watch.stuck_after;
    struct entry_patch patch = {0};
    struct error why;
    random_id(transaction->claim);
    patch_claim(&patch, (struct claim){transaction->claim, transaction->operator_name, CLAIM_FOR_DELETION,
                                       transaction_now_ms(transaction) + wait_ms});
    if (transaction->record.entry && transaction_write(transaction, &patch, &why) == 0)
        error_set(err, err->kind, "%s; other operations wait up to %s for it", err->message,
                  duration_text(wait_ms).text);
    else
        error_set(err, err->kind, "%s; let %s pass before you repair, rebuild or create it", err->message,
                  duration_text(wait_ms).text);
    patch_clear(&patch);
}

int step_delete_index(struct transaction *transaction, const struct step *step, struct error *err)
{
    (void)step;
    bool under_way = false;
    int rc = catalog_delete(&under_way, transaction->http, transaction->plan->index, transaction->uuid, err);
    if (rc < 0 && under_way)
        claim_for_deletion(transaction, err);
    return keep_if_made(transaction, rc, err);
}

int step_write_schedule(struct transaction *transaction, const struct step *step, struct error *err)
{
    const struct plan *plan = transaction->plan;
    return schedule_write(transaction->http, plan->index, plan->datasource, step->schedule.statement,
                          step->schedule.interval_ms, err);
}

int step_disable_schedule(struct transaction *transaction, const struct step *step, struct error *err)
{
    (void)step;
    return schedule_disable(transaction->http, transaction->plan->index, err);
}

int step_remove_schedule(struct transaction *transaction, const struct step *step, struct error *err)
{
    (void)step;
    return schedule_remove(transaction->http, transaction->plan->index, err);
}

int step_unblock(struct transaction *transaction, const struct step *step, struct error *err)
{
    int rc = blocks_lift(transaction->http, step->unblock.index, step->unblock.block, err);
    transaction->changed = transaction->changed || rc == 0;
    transaction->unknown = rc < 0 && err->kind == ERROR_UNREACHABLE;
    return rc;
}
