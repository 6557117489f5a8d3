#include "core/plan/planner.h"

#include <stdlib.h>

#include "core/local/checkpoint.h"
#include "core/model/hazard.h"
#include "core/model/location.h"
#include "core/plan/forecast.h"

void plan_add_step(struct planning *planning, const struct step *step, const char *format, ...)
{
    if (!plan_is_ready(planning))
        return;
    struct step named = *step;
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    named.text = text;
    plan_append_step(planning->plan, &named);
    free(text);
}

void plan_set_state(struct planning *planning, const struct step *step)
{
    plan_add_step(planning, step, "set the state to %s", state_name(step->state));
}

void plan_warn(struct planning *planning, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    if (!text_list_has(&planning->plan->warnings, text))
        text_list_add(&planning->plan->warnings, text);
    free(text);
}

void plan_set_success_message(struct planning *planning, const char *format, ...)
{
    free(planning->plan->success);
    FORMAT_ARGUMENTS(planning->plan->success, format);
}

void plan_set_label(struct planning *planning, const char *action)
{
    free(planning->plan->action);
    planning->plan->action = xstrdup(action);
}

void plan_refuse(struct planning *planning, const char *format, ...)
{
    char *reason = NULL;
    FORMAT_ARGUMENTS(reason, format);
    plan_conclude(planning->plan, PLAN_REFUSED, reason);
}

void plan_nothing(struct planning *planning, const char *format, ...)
{
    char *reason = NULL;
    FORMAT_ARGUMENTS(reason, format);
    plan_conclude(planning->plan, PLAN_NOTHING, reason);
}

bool plan_require_force(struct planning *planning, const char *format, ...)
{
    if (!plan_is_ready(planning))
        return false;
    struct plan *plan = planning->plan;
    char *risk = NULL;
    FORMAT_ARGUMENTS(risk, format);
    if (planning->request->force) {
        plan_warn(planning, "forced: %s", risk);
        plan->forced = plan->needs_typing = true;
    } else {
        plan_refuse(planning, "%s; --force goes ahead anyway", risk);
        plan->force_helps = true;
    }
    free(risk);
    return planning->request->force;
}

void plan_lapses(struct planning *planning, enum lapse lapse, int64_t left_ms)
{
    if (!planning->plan->force_helps)
        return;
    planning->plan->lapse = lapse;
    planning->plan->ready_ms = planning->now_ms + left_ms;
}

bool plan_is_ready(const struct planning *planning)
{
    return planning->plan->verdict == PLAN_READY;
}

const char *plan_next_moves(const struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum mode mode = row_mode(row);
    enum state state = row->entry ? row->entry->state : STATE_EMPTY;
    if (row->rebuild)
        return "rebuild goes on from where it stopped, and repair --force gives that up";
    if (text_equal(planning->verdict.fix, "repair"))
        return "repair is the way out";
    if (text_equal(planning->verdict.fix, "drop"))
        return "no job can work with its definition: drop and vacuum it, and create it again";
    if (state == STATE_UNKNOWN)
        return "flintop does not know that state; repair --force makes it active";
    if (state == STATE_DELETED)
        return "it was dropped: vacuum it, and then it can be created again";
    if (state == STATE_FAILED || planning->verdict.condition == CONDITION_STALE)
        return "it can be recovered or dropped";
    if (state == STATE_REFRESHING && mode == MODE_AUTO)
        return "its job refreshes it; it can be paused, dropped, or recovered to replace the job";
    if (state == STATE_ACTIVE)
        return mode_is_manual(mode) ? "it can be refreshed, resumed or dropped"
               : mode == MODE_AUTO  ? "it can be recovered or dropped"
                                    : "it can be refreshed, recovered or dropped";
    return "wait for that to end, or repair it if it is stuck";
}

bool plan_expect_state(struct planning *planning, unsigned states)
{
    const struct entry *entry = planning->row->entry;
    if (entry && (states & (1U << entry->state)))
        return plan_is_ready(planning);
    if (!entry) {
        plan_refuse(planning, "it has no entry; repair %s it",
                    planning->row->definition ? "adopts" : "removes");
        return false;
    }
    bool in_use = entry->state == STATE_REFRESHING || state_is_transient(entry->state);
    char *holder =
        in_use && entry->from_state != STATE_UNKNOWN && entry->last.by
            ? xasprintf(" (%s ran %s)", entry->last.by, text_or(entry->last.operation, "something"))
            : NULL;
    plan_refuse(planning, "cannot %s an index in state %s%s: %s", planning->plan->operation->name,
                text_or(entry->state_text, "unknown"), text_or(holder, ""), plan_next_moves(planning));
    free(holder);
    return false;
}

const char *plan_named_plugin(const struct settings *settings, const struct request *request,
                              const char *index)
{
    return text_or(request->plugin, text_or(settings_plugin_rule(settings, index), NULL));
}

struct job_spec plan_job_spec(const struct planning *planning, json_t *meta)
{
    const struct plan *plan = planning->plan;
    const struct entry *entry = planning->row->entry;
    return (struct job_spec){.operation = plan->operation->name,
                             .index = plan->index,
                             .datasource = plan->datasource,
                             .state = entry ? state_name(entry->state) : NULL,
                             .job_id = entry ? entry_job_id(entry) : NULL,
                             .application_id = entry ? entry_application_id(entry) : NULL,
                             .force = planning->request->force,
                             .meta = meta};
}

bool plan_consult(struct planning *planning, struct plugin_question *question)
{
    struct plugin_answer *answer = &planning->answer;
    struct error err;
    plugin_answer_clear(answer);
    if (planning->facts->consult(answer, planning->settings, question, &err) < 0) {
        plan_refuse(planning, "%s", err.message);
        return false;
    }
    for (size_t i = 0; i < answer->warnings.count; i++)
        plan_warn(planning, "%s", answer->warnings.items[i]);
    free(planning->plan->plugin);
    planning->plan->plugin = xstrdup(answer->plugin.name);
    question->spec.plugin = answer->plugin.name;
    question->spec.plugin_path = answer->plugin.path;
    return true;
}

/* Only for a location that the operator has just typed, which need not be under lag.locations to be looked at
 * on this machine. */
static enum checkpoint_contents look_into(const char *checkpoint, const struct last_batch *batch)
{
    if (batch->status != BATCH_UNKNOWN)
        return batch->status == BATCH_NO_CHECKPOINT ? CHECKPOINT_OWN_OR_EMPTY : CHECKPOINT_USED;
    const char *path = location_path(checkpoint);
    if (path[0] != '/')
        return CHECKPOINT_UNSEEN;
    return checkpoint_is_sparks(path) ? CHECKPOINT_USED : CHECKPOINT_OWN_OR_EMPTY;
}

static void raise_hazard(struct planning *planning, enum hazard hazard, const struct hazard_facts *facts,
                         bool needs_force)
{
    char *text = hazard_explain(hazard, facts);
    if (!text)
        return;
    text_list_add(&planning->plan->hazards, hazard_name(hazard));
    if (needs_force && plan_is_ready(planning))
        plan_require_force(planning, "%s [%s]", text, hazard_name(hazard));
    else
        plan_warn(planning, "%s [%s]", text, hazard_name(hazard));
    free(text);
}

void plan_weigh_hazards(struct planning *planning, const json_t *options, bool local)
{
    if (!plan_is_ready(planning))
        return;
    const struct facts *known = planning->facts;
    const struct definition *definition = planning->row->definition;
    const char *checkpoint = text_or(json_text_at(options, "checkpoint_location"), NULL);
    bool is_new = checkpoint && !text_equal(checkpoint, definition_option(definition, "checkpoint_location"));
    struct sharer sharer = checkpoint && known->sharer_count ? known->sharers[0] : (struct sharer){0};
    /* A job that still runs may begin another batch before it is stopped. */
    bool may_go_on = planning->row->entry && planning->row->entry->state == STATE_REFRESHING &&
                     planning->verdict.condition != CONDITION_STALE && !known->job_known_dead;
    const struct hazard_facts facts = {
        .row = planning->row,
        .kind = definition ? definition->kind : planning->statement->kind,
        .local = local,
        .options = options,
        .docs = known->docs,
        .notes = known->notes | (sharer.name ? 1U << NOTE_SHARED_CHECKPOINT : 0),
        .sharer = sharer.name,
        .contents = is_new && !sharer.same_folder &&
                            !forecast_removes_checkpoint(planning->request->forecast, checkpoint)
                        ? look_into(checkpoint, &known->batch)
                        : CHECKPOINT_OWN_OR_EMPTY,
        .batch = is_new || may_go_on ? NULL : &known->batch,
    };
    if (checkpoint && known->unread)
        plan_warn(planning, "whether another index shares its checkpoint cannot be told: %s", known->unread);

    /* Local jobs name their files after their index, and never read another's. */
    bool shares_progress = sharer.same_folder && !local && options_mode(options) != MODE_FULL;
    bool clashes = shares_progress && (sharer.at_work || is_new);
    for (enum hazard hazard = 0; hazard < HAZARD_COUNT; hazard++)
        raise_hazard(planning, hazard, &facts,
                     hazard == HAZARD_SHARED_CHECKPOINT ? clashes : hazard_always_needs_force(hazard));
    if (shares_progress)
        planning->plan->shared_checkpoint = location_key(checkpoint);
}
