/* Repair: the way out of each condition that Flint has none for. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/inspect/index_lookup.h"
#include "core/operation/operation.h"
#include "core/operation/removal.h"

static const char *what_remains(const struct planning *planning, enum state state)
{
    bool idle = state == STATE_FAILED || (state == STATE_ACTIVE && row_mode(planning->row) == MODE_AUTO);
    return idle ? "; recover starts its job" : "";
}

#define COMMIT(final_state, ...) STEP(STEP_COMMIT, .state = (final_state), __VA_ARGS__)

static void settle(struct planning *planning, const char *label, const struct step *commit)
{
    plan_set_label(planning, label);
    /* The entry first: a job that is only slow then fails its own next write. */
    plan_set_state(planning, commit);
    plan_stop_job(planning);
    plan_set_success_message(planning, "repaired: its state is now %s%s", state_name(commit->state),
                             what_remains(planning, commit->state));
}

static void purge(struct planning *planning, const char *label)
{
    plan_set_label(planning, label);
    plan_purge(planning);
    plan_set_success_message(planning, "repaired: what was left of it is gone");
}

static void adopt(struct planning *planning)
{
    const struct definition *definition = planning->row->definition;
    if (planning->request->in_bulk)
        plan_refuse(planning, "adopting is never done in bulk: repair it on its own, by its full name");
    if (definition->malformed)
        plan_require_force(
            planning,
            "its definition cannot be understood (%s): once adopted, it can only be dropped and vacuumed",
            definition->malformed);
    plan_set_label(planning, "adopt");
    planning->plan->needs_typing = true;
    plan_warn(planning, "it may once have been dropped; once it is adopted, Spark uses it for queries again");
    /* The SQL plugin drops an index only if it can cancel the entry's job, or see that it has ended. */
    struct emr_ids emr = definition_emr_ids(definition);
    plan_add_step(planning,
                  COMMIT(STATE_ACTIVE, .commit = {.job_id = emr.job, .application_id = emr.application}),
                  "give it an entry in %s, in state active", planning->plan->log);
    plan_set_success_message(planning, "adopted: its state is now active%s",
                             what_remains(planning, STATE_ACTIVE));
}

/* Flint writes an empty entry before it refuses a statement, in whichever state log it was told to use. */
static void gather_real_log(struct facts *facts, struct http_client *http, const struct request *request)
{
    const struct index_row *row = facts->row;
    struct index_lookup real = {0};
    struct error err;
    (void)request;
    if (!row->entry || row->entry->state != STATE_EMPTY || row->data.presence != PRESENCE_PRESENT)
        return;
    if (index_lookup_read(&real, http, &(struct target){.name = row->name}, &err) < 0)
        facts->unread = xstrdup(err.message);
    else if (real.row.entry && real.row.entry->state != STATE_EMPTY)
        facts->real_log = xstrdup(real.log);
    index_lookup_free(&real);
}

static void remove_twin(struct planning *planning)
{
    plan_set_label(planning, "remove entry");
    planning->plan->removes = true;
    planning->plan->guard.seq_no = planning->row->entry->seq_no;
    plan_add_step(planning, STEP(STEP_REMOVE_ENTRY),
                  "remove this empty entry from %s; the index and its real entry, in %s, stay",
                  planning->plan->log, planning->facts->real_log);
    plan_set_success_message(planning,
                             "repaired: the empty entry that a wrong data source name left is gone");
}

/* Returns whether the step that the entry is in may be taken over. */
static bool is_abandoned(struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum condition condition = planning->verdict.condition;
    int64_t silence_ms = row_silence_ms(row, planning->now_ms),
            wait_ms = planning->settings->watch.confirm_after;
    if (condition == CONDITION_STUCK || condition == CONDITION_LEFTOVER || row->liveness == LIVENESS_DEAD)
        return true;
    if (silence_ms <= planning->settings->watch.stuck_after)
        return plan_require_force(planning,
                                  "it has been %s for only %s, so somebody may still be at work on it",
                                  state_name(row->entry->state), duration_text(silence_ms).text);
    plan_add_step(planning, STEP(STEP_CONFIRM_STILL, .confirm.wait_ms = wait_ms),
                  "wait %s to see that nobody is at work on it: its state carries no time",
                  duration_text(wait_ms).text);
    return true;
}

/* Looks at what exists, and finishes the step or rolls it back. */
static void repair_transaction(struct planning *planning)
{
    const struct index_row *row = planning->row;
    const struct entry *entry = row->entry;
    if (!is_abandoned(planning))
        return;
    planning->plan->guard.seq_no = entry->seq_no;
    if (row->data.presence == PRESENCE_ABSENT) {
        plan_set_label(planning, "remove entry");
        plan_remove_entry(planning);
        plan_set_success_message(planning, "repaired: its entry was removed");
    } else if (entry->state == STATE_VACUUMING || !row->definition) {
        purge(planning, entry->state == STATE_VACUUMING ? "finish vacuum" : "roll back");
    } else if (entry->state == STATE_EMPTY) {
        adopt(planning);
    } else if (entry->state == STATE_DELETING) {
        if (row->schedule.presence == PRESENCE_PRESENT)
            plan_add_step(planning, STEP(STEP_DISABLE_SCHEDULE), "disable its schedule");
        settle(planning, "finish drop", COMMIT(STATE_DELETED));
    } else if (entry->from_state == STATE_FAILED && !mode_is_manual(row_mode(row))) {
        settle(planning, "roll back", COMMIT(STATE_FAILED));
    } else {
        bool paused =
            entry->from_state != STATE_UNKNOWN && text_equal(entry->last.operation, operation_pause.name);
        settle(planning, entry->state == STATE_CREATING ? "finish create" : "set active",
               COMMIT(STATE_ACTIVE, .commit.paused = paused));
    }
}

static void repair_one_shot(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    /* By the job, since Spark can refresh an index that was created here. */
    backend_of(NULL, entry)->expect_refresh_ended(planning);
    planning->plan->guard.seq_no = planning->request->force ? -1 : entry->seq_no;
    settle(planning, "roll back", COMMIT(STATE_ACTIVE, .commit.refresh_died = true));
}

static void repair_half_pause(struct planning *planning)
{
    char *job = entry_job_text(planning->row->entry);
    if (!planning->facts->job_known_dead)
        plan_require_force(
            planning,
            "its stream may still run: pause it again through async-query, or see on Spark that %s has ended",
            job);
    free(job);
    settle(planning, "finish pause", COMMIT(STATE_ACTIVE, .commit.paused = true));
}

static void repair_hollow(struct planning *planning)
{
    if (planning->backend->expect_job_ended)
        planning->backend->expect_job_ended(planning);
    planning->backend->begin(planning, STATE_VACUUMING);
    purge(planning, "remove both");
}

static void complete_entry(struct planning *planning)
{
    if (backend_may_be_in_transaction(planning))
        plan_require_force(planning,
                           "Flint may be in the middle of a transaction on it, which a write would break");
    plan_set_label(planning, "add fields");
    plan_add_step(planning, STEP(STEP_TOUCH), "add the fields that newer Flint needs to its entry");
    plan_set_success_message(planning, "repaired: its entry has every field");
}

static void repair_whole(struct planning *planning)
{
    const struct index_row *row = planning->row;
    const struct entry *entry = row->entry;
    if (entry->state == STATE_UNKNOWN) {
        plan_require_force(planning, "its state, %s, is not one that flintop knows, and would become active",
                           text_or(entry->state_text, "which is missing"));
        settle(planning, "set active", COMMIT(STATE_ACTIVE));
    } else if (entry->state == STATE_FAILED && mode_is_manual(row_mode(row))) {
        settle(planning, "set active", COMMIT(STATE_ACTIVE));
    } else if (row_is_half_paused(row)) {
        repair_half_pause(planning);
    } else if (entry->state == STATE_REFRESHING && row_mode(row) != MODE_AUTO) {
        repair_one_shot(planning);
    } else if (entry->lacks_fields || entry->malformed) {
        complete_entry(planning);
    } else if (row_claim_left_ms(row, planning->now_ms) > 0) { /* only a forced plan gets this far */
        plan_set_label(planning, "lift claim");
        plan_add_step(planning, STEP(STEP_TOUCH), "lift the claim");
        plan_set_success_message(planning, "repaired: its claim is lifted");
    } else if (planning->verdict.fix && planning->verdict.severity != SEVERITY_OK) {
        plan_refuse(planning, "it is %s (state %s), which repair does not mend: use %s",
                    condition_name(planning->verdict.condition), state_name(entry->state),
                    planning->verdict.fix);
    } else if (row_block_text(row)) {
        plan_refuse(planning,
                    "its data index is %s (state %s), which only the cluster's administrator can mend",
                    row_block_text(row), state_name(entry->state));
    } else {
        plan_nothing(planning, "it needs no repair (state %s)", state_name(entry->state));
    }
}

static void plan_repair(struct planning *planning)
{
    const struct index_row *row = planning->row;
    backend_expect_no_transaction(planning);
    if (row->rebuild) {
        const struct rebuild *saved = &row->rebuild->rebuild;
        if (planning->request->selected)
            plan_refuse(planning, "it is being rebuilt, and that is given up only by its full name");
        plan_require_force(
            planning, "it is being rebuilt, and rebuild goes on with that; giving it up leaves it as it is");
        plan_set_label(planning, "give up rebuild");
        plan_add_step(
            planning,
            STEP(STEP_END_REBUILD, .rebuild = {.statement = saved->statement, .old_uuid = saved->old_uuid}),
            "forget its saved definition: %s", saved->statement);
        plan_set_success_message(planning, "its rebuild is given up");
    } else if (!row->entry && row->data.presence == PRESENCE_ABSENT) {
        plan_set_label(planning, "remove schedule");
        planning->plan->removes = true;
        plan_remove_schedule(planning);
        plan_set_success_message(planning, "repaired: the schedule that was left of it is gone");
    } else if (!row->entry && row->definition) {
        adopt(planning);
    } else if (!row->entry) {
        if (planning->request->selected || (planning->request->in_bulk && row->data.docs != 0))
            plan_refuse(planning, "it may be somebody else's: repair it on its own, by its full name");
        plan_warn(planning, "it has neither a definition nor an entry: make sure that it is Flint's");
        purge(planning, "remove index");
    } else if (planning->verdict.condition == CONDITION_HOLLOW && !state_is_transient(row->entry->state)) {
        repair_hollow(planning);
    } else if (planning->facts->unread) {
        plan_refuse(planning, "whether another state log has its real entry cannot be told: %s",
                    planning->facts->unread);
    } else if (planning->facts->real_log) {
        remove_twin(planning);
    } else if (row->entry->state == STATE_EMPTY || state_is_transient(row->entry->state)) {
        repair_transaction(planning);
    } else {
        repair_whole(planning);
    }
}

const struct operation operation_repair = {
    .name = "repair",
    .summary = "Do what a broken index's condition calls for",
    .is_command = true,
    .key = 'x',
    .repairs = true,
    .gather = gather_real_log,
    .plan = plan_repair,
};
