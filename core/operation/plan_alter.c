/* Pause, resume, and any other ALTER. */
#include <stdlib.h>

#include "core/operation/planners.h"
#include "core/operation/spark.h"

static void move_checkpoint(struct planning *planning, const char *checkpoint)
{
    if (checkpoint)
        plan_add_step(planning, "local.move_checkpoint",
                      json_pack("{s:s, s:o}", "key", planning->row->definition->home.key, "checkpoint",
                                json_text(checkpoint)),
                      "keep its checkpoint in %s from now on", checkpoint);
}

static void put_definition(struct planning *planning, json_t *meta)
{
    plan_add_step(planning, "index.define", json_pack("{s:O}", "meta", meta), "change its mode to %s",
                  mode_name(options_mode(json_at(meta, "options"))));
}

static void pause_local(struct planning *planning, json_t *meta, const char *checkpoint)
{
    if (!plan_expect_state(planning, IN_STATE(ACTIVE) | IN_STATE(REFRESHING) | IN_STATE(FAILED)))
        return;
    /* Any machine may pause it; only its home may say where its files go. */
    if (checkpoint)
        json_decref(plan_own_job(planning, meta, checkpoint));
    plan_begin(planning, STATE_UPDATING);
    /* The definition first: if that is refused, the job has not been touched. */
    put_definition(planning, meta);
    plan_stop_job(planning);
    move_checkpoint(planning, checkpoint);
    plan_write_state(planning, STATE_ACTIVE, json_pack("{s:b}", "flintopPaused", true));
    plan_set_success_message(planning, "paused: it is now refreshed only on request");
}

static void resume_local(struct planning *planning, json_t *meta, const char *checkpoint)
{
    json_t *job =
        plan_expect_state(planning, IN_STATE(ACTIVE)) ? plan_own_job(planning, meta, checkpoint) : NULL;
    if (!job)
        return;
    plan_begin(planning, STATE_UPDATING);
    move_checkpoint(planning, checkpoint);
    put_definition(planning, meta);
    plan_run_job(planning, job, STATE_UPDATING);
    plan_set_success_message(planning, "resumed: its job is running");
}

/* Takes `options`. With `only_check`, a stream is vetted and not started. */
static void plan_options(struct planning *planning, json_t *options, const json_t *given, bool only_check)
{
    json_t *meta = json_deep_copy(planning->row->definition->meta);
    json_object_set_new(meta, "options", options);
    const char *location = json_text_at(given, "checkpoint_location");
    char *checkpoint = location ? plan_checkpoint_folder(planning, location) : NULL;
    if (options_mode(options) != MODE_AUTO)
        pause_local(planning, meta, checkpoint);
    else if (!only_check)
        resume_local(planning, meta, checkpoint);
    else if (plan_is_ready(planning))
        json_decref(plan_own_job(planning, meta, checkpoint));
    free(checkpoint);
    json_decref(meta);
}

/* A stream's options change by a pause and a resume. If that resume would be refused, says why now, before
 * anybody has paused for it. */
static void foresee_resume(struct planning *planning, const json_t *given)
{
    json_t *off = json_pack("{s:s}", "auto_refresh", "false");
    json_t *on = json_pack("{s:s}", "auto_refresh", "true");
    json_object_update(on, (json_t *)given);
    json_t *paused = NULL;
    json_t *resumed = NULL;
    if (options_for_alter(&paused, planning->row->definition->options, off, true, NULL) == 0 &&
        options_for_alter(&resumed, paused, on, true, NULL) == 0)
        plan_options(planning, resumed, given, true);
    json_decref(paused);
    json_decref(on);
    json_decref(off);
}

static void alter_local(struct planning *planning, const json_t *given)
{
    const struct definition *definition = planning->row->definition;
    json_t *options = NULL;
    struct error err;
    if (options_for_alter(&options, definition->options, given, true, &err) == 0) {
        plan_options(planning, options, given, false);
        return;
    }
    if (definition->mode == MODE_AUTO)
        foresee_resume(planning, given);
    plan_refuse(planning, "%s (state %s, mode %s)", err.message, state_name(planning->row->entry->state),
                mode_name(definition->mode));
}

/* A broken checkpoint stops the stream. Whoever then tries another must not be sent to recover first. */
static bool may_move_spark_checkpoint(struct planning *planning)
{
    const json_t *given = planning->statement ? planning->statement->options : NULL;
    json_t *options = NULL;
    struct error err;
    if (json_object_get(given, "checkpoint_location") &&
        options_for_alter(&options, planning->row->definition->options, given, false, &err) < 0)
        plan_refuse(planning, "%s", err.message);
    json_decref(options);
    return plan_is_ready(planning);
}

void plan_alter(struct planning *planning)
{
    if (!plan_expect_state(planning, IN_STATE(ACTIVE) | IN_STATE(REFRESHING) | IN_STATE(FAILED)))
        return;
    const struct entry *entry = planning->row->entry;
    bool resuming = planning->plan->operation == OPERATION_RESUME;
    bool already = resuming != mode_is_manual(row_mode(planning->row)) && !entry->restart_begun &&
                   (resuming || !row_is_half_paused(planning->row));
    if (already && !planning->statement) {
        plan_nothing(planning, "auto refresh is already %s (state %s): %s", resuming ? "on" : "off",
                     state_name(entry->state), plan_ways_on(planning));
    } else if (!plan_is_local(planning)) {
        if (row_mode(planning->row) != MODE_AUTO || may_move_spark_checkpoint(planning))
            spark_plan(planning);
    } else {
        json_t *toggle = json_pack("{s:s}", "auto_refresh", resuming ? "true" : "false");
        alter_local(planning, planning->statement ? planning->statement->options : toggle);
        json_decref(toggle);
    }
}
