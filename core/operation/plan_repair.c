/* Repair: the way out of each condition that Flint has none for. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/job/ending.h"
#include "core/operation/planners.h"
#include "core/operation/spark.h"

static const char *what_remains(const struct planning *planning, enum state state)
{
    enum mode mode = row_mode(planning->row);
    bool idle = state == STATE_FAILED || (state == STATE_ACTIVE && mode == MODE_AUTO);
    return idle ? "; recover starts its job" : "";
}

static void settle(struct planning *planning, const char *action, enum state state, json_t *fields)
{
    plan_set_label(planning, action);
    /* The entry first: a job that is only slow then fails its own next write. */
    plan_write_state(planning, state, fields);
    plan_stop_job(planning);
    plan_set_success_message(planning, "repaired: its state is now %s%s", state_name(state),
                             what_remains(planning, state));
}

static void purge(struct planning *planning, const char *action)
{
    plan_set_label(planning, action);
    plan_purge(planning);
    plan_set_success_message(planning, "repaired: what was left of it is gone");
}

static void remove_entry(struct planning *planning)
{
    plan_set_label(planning, "remove entry");
    plan_remove_entry(planning);
    plan_set_success_message(planning, "repaired: its entry was removed");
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
    plan_add_step(
        planning, "entry.commit",
        json_pack("{s:s, s:o*}", "state", state_name(STATE_ACTIVE), "fields", definition_emr_ids(definition)),
        "give it an entry in %s, in state active", planning->plan->log);
    plan_set_success_message(planning, "adopted: its state is now active%s",
                             what_remains(planning, STATE_ACTIVE));
}

/* Flint writes an empty entry before it refuses a statement, in whichever log it was told to use. */
static bool remove_if_twin(struct planning *planning)
{
    const struct index_row *row = planning->row;
    struct index_lookup real = {0};
    struct error err;
    if (row->entry->state != STATE_EMPTY || row->data.presence != PRESENCE_PRESENT)
        return false;
    if (index_lookup_read(&real, planning->http, &(struct target){.name = row->name}, &err) < 0) {
        plan_refuse(planning, "whether another log has its real entry cannot be told: %s", err.message);
        return true;
    }
    bool twin = real.row.entry && real.row.entry->state != STATE_EMPTY;
    if (twin) {
        plan_set_label(planning, "remove entry");
        planning->plan->removes = true;
        planning->plan->guard.seq_no = row->entry->seq_no;
        plan_add_step(planning, "entry.remove", NULL,
                      "remove this empty entry from %s; the index and its real entry, in %s, stay",
                      planning->plan->log, real.log);
        plan_set_success_message(planning,
                                 "repaired: the empty entry that a wrong data source name left is gone");
    }
    index_lookup_free(&real);
    return twin;
}

/* Returns whether the step that the entry is in may be taken over. */
static bool is_abandoned(struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum condition condition = planning->verdict.condition;
    if (condition == CONDITION_STUCK || condition == CONDITION_LEFTOVER || row->liveness == LIVENESS_DEAD)
        return true;
    int64_t limit_ms = planning->settings->watch.stuck_after;
    if (row_silence_ms(row, planning->now_ms) <= limit_ms)
        return plan_require_force(
            planning, "it has been %s for only %s, so somebody may still be at work on it",
            state_name(row->entry->state), duration_text(row_silence_ms(row, planning->now_ms)).text);
    int64_t wait_ms = planning->settings->watch.confirm_after;
    plan_add_step(planning, "entry.confirm", json_pack("{s:I}", "wait_ms", (json_int_t)wait_ms),
                  "wait %s to see that nobody is at work on it: its state carries no time",
                  duration_text(wait_ms).text);
    return true;
}

/* Looks at what exists, and finishes the step or rolls it back. */
static void repair_transaction(struct planning *planning)
{
    const struct index_row *row = planning->row;
    const struct entry *entry = row->entry;
    if (remove_if_twin(planning) || !is_abandoned(planning))
        return;
    planning->plan->guard.seq_no = entry->seq_no;
    if (row->data.presence == PRESENCE_ABSENT) {
        remove_entry(planning);
    } else if (entry->state == STATE_VACUUMING || !row->definition) {
        purge(planning, entry->state == STATE_VACUUMING ? "finish vacuum" : "roll back");
    } else if (entry->state == STATE_EMPTY) {
        adopt(planning);
    } else if (entry->state == STATE_DELETING) {
        if (row->schedule.presence == PRESENCE_PRESENT)
            plan_add_step(planning, "schedule.disable", NULL, "disable its schedule");
        settle(planning, "finish drop", STATE_DELETED, NULL);
    } else if (entry->from_state == STATE_FAILED && !mode_is_manual(row_mode(row))) {
        settle(planning, "roll back", STATE_FAILED, NULL);
    } else {
        bool paused = entry->from_state != STATE_UNKNOWN && text_equal(entry->last.operation, "pause");
        settle(planning, entry->state == STATE_CREATING ? "finish create" : "set active", STATE_ACTIVE,
               paused ? json_pack("{s:b}", "flintopPaused", true) : NULL);
    }
}

static void repair_one_shot(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    char *job = entry_job_text(entry);
    if (!entry_has_local_job(entry))
        plan_require_force(
            planning,
            "a refresh on Spark has been in state refreshing for %s, and age cannot tell slow from dead: "
            "see on Spark that %s has ended",
            duration_text(row_silence_ms(planning->row, planning->now_ms)).text, job);
    else if (planning->verdict.condition != CONDITION_STALE)
        plan_require_force(planning, "it is in state refreshing, and its job is still at work");
    free(job);
    planning->plan->guard.seq_no = planning->request->force ? -1 : entry->seq_no;
    json_t *fields = ending_fields(entry, false, "the refresh's job died before it finished",
                                   FLINTOP_RETRY_HELPS, row_cluster_ms(planning->row, planning->now_ms));
    settle(planning, "roll back", STATE_ACTIVE, fields);
}

static void repair_half_pause(struct planning *planning)
{
    char *job = entry_job_text(planning->row->entry);
    plan_require_force(
        planning,
        "its stream may still run: pause it again through async-query, or see on Spark that %s has ended",
        job);
    free(job);
    settle(planning, "finish pause", STATE_ACTIVE, json_pack("{s:b}", "flintopPaused", true));
}

static void repair_hollow(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    bool never_beat = entry->last_update_ms - entry->job_start_ms < planning->settings->spark.beat_interval;
    if (plan_expect_spark_silence(planning) && entry->state == STATE_REFRESHING && !plan_is_local(planning) &&
        never_beat && !spark_has_own_driver(planning) && !spark_job_is_known_dead(planning))
        plan_require_force(
            planning,
            "in state refreshing, its Spark job may be a one-shot, whose age cannot tell slow from dead");
    plan_begin(planning, STATE_VACUUMING);
    purge(planning, "remove both");
}

static void complete_entry(struct planning *planning)
{
    if (plan_flint_may_be_busy(planning))
        plan_require_force(planning,
                           "Flint may be in the middle of a transaction on it, which a write would break");
    plan_set_label(planning, "add fields");
    plan_add_step(planning, "entry.note", NULL, "add the fields that newer Flint needs to its entry");
    plan_set_success_message(planning, "repaired: its entry has every field");
}

/* Only a forced plan gets past a claim. */
static void lift_claim(struct planning *planning)
{
    plan_set_label(planning, "lift claim");
    plan_add_step(planning, "entry.note", NULL, "lift the claim");
    plan_set_success_message(planning, "repaired: its claim is lifted");
}

static void repair_whole(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    enum mode mode = row_mode(planning->row);
    if (entry->state == STATE_UNKNOWN) {
        plan_require_force(planning, "its state, %s, is not one that flintop knows, and would become active",
                           text_or(entry->state_text, "which is missing"));
        settle(planning, "set active", STATE_ACTIVE, NULL);
    } else if (entry->state == STATE_FAILED && mode_is_manual(mode)) {
        settle(planning, "set active", STATE_ACTIVE, NULL);
    } else if (row_is_half_paused(planning->row)) {
        repair_half_pause(planning);
    } else if (entry->state == STATE_REFRESHING && mode != MODE_AUTO) {
        repair_one_shot(planning);
    } else if (entry->lacks_fields || entry->malformed) {
        complete_entry(planning);
    } else if (row_claim_left_ms(planning->row, planning->now_ms) > 0) {
        lift_claim(planning);
    } else if (planning->verdict.fix && planning->verdict.severity != SEVERITY_OK) {
        plan_refuse(planning, "it is %s (state %s), which repair does not mend: use %s",
                    condition_name(planning->verdict.condition), state_name(entry->state),
                    planning->verdict.fix);
    } else if (row_block_text(planning->row)) {
        plan_refuse(planning,
                    "its data index is %s (state %s), which only the cluster's administrator can mend",
                    row_block_text(planning->row), state_name(entry->state));
    } else {
        plan_nothing(planning, "it needs no repair (state %s)", state_name(entry->state));
    }
}

void plan_repair(struct planning *planning)
{
    const struct index_row *row = planning->row;
    if (!row->entry && row->data.presence == PRESENCE_ABSENT) {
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
    } else if (row->entry->state == STATE_EMPTY || state_is_transient(row->entry->state)) {
        repair_transaction(planning);
    } else {
        repair_whole(planning);
    }
}
