/* The hazards of the job that a plan starts: finding the facts, and choosing between a warning and a refusal.
 */
#include <stdlib.h>
#include <string.h>

#include "core/local/checkpoint.h"
#include "core/model/hazard.h"
#include "core/model/location.h"
#include "core/operation/planners.h"
#include "core/poll/notes.h"
#include "core/store/catalog.h"

/* A template that gave a whole fleet one location must not cost a look at each index, for each plan. */
#define MOST_SHARERS_SURVEYED 16

/* Another index whose checkpoint overlaps the job's. */
struct sharer {
    char *name;
    bool same_folder;
    bool at_work; /* its job may be using the checkpoint now */
};

static bool may_be_at_work(const struct planning *planning, const char *name)
{
    struct index_lookup survey = {0};
    struct error unread;
    if (index_lookup_read(&survey, planning->http, &(struct target){.name = name}, &unread) < 0)
        return true;
    const struct index_row *row = &survey.row;
    const struct entry *entry = row->entry;
    bool at_work = row->entry_presence == PRESENCE_UNKNOWN;
    if (entry && entry->state != STATE_DELETED)
        at_work = entry->state == STATE_REFRESHING || state_is_transient(entry->state) ||
                  row->schedule.enabled || row_claim_left_ms(row, planning->now_ms) > 0;
    index_lookup_free(&survey);
    return at_work;
}

/* Gives the one that matters most. */
static struct sharer choose_sharer(const struct planning *planning, json_t *checkpoints, const char *own)
{
    struct sharer chosen = {0};
    char *own_key = location_key(own);
    size_t surveyed = 0;
    for (void *at = json_object_iter(checkpoints); at && !chosen.at_work && surveyed < MOST_SHARERS_SURVEYED;
         at = json_object_iter_next(checkpoints, at)) {
        const char *name = json_object_iter_key(at);
        const char *location = json_string_value(json_object_iter_value(at));
        if (text_equal(name, planning->plan->index) || !locations_overlap(own, location))
            continue;
        char *key = location_key(location);
        bool same_folder = text_equal(key, own_key);
        free(key);
        surveyed += same_folder;
        bool at_work = same_folder && may_be_at_work(planning, name);
        if (!chosen.name || at_work || (same_folder && !chosen.same_folder)) {
            free(chosen.name);
            chosen = (struct sharer){xstrdup(name), same_folder, at_work};
        }
    }
    free(own_key);
    return chosen;
}

static struct sharer find_sharer(struct planning *planning, const char *checkpoint)
{
    json_t *checkpoints = planning->request->checkpoints;
    json_t *read = NULL;
    struct error err;
    if (!checkpoints && catalog_checkpoints(&read, planning->http, &err) < 0) {
        plan_warn(planning, "whether another index shares its checkpoint cannot be told: %s", err.message);
        return (struct sharer){0};
    }
    struct sharer sharer = choose_sharer(planning, checkpoints ? checkpoints : read, checkpoint);
    json_decref(read);
    return sharer;
}

/* Only for a location that the operator has just typed: the cluster's text never picks a file. */
static enum checkpoint_contents look_into(const char *checkpoint)
{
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

static struct hazard_facts gather_facts(const struct planning *planning, const json_t *options, bool local)
{
    const struct index_row *row = planning->row;
    const struct snapshot_row judged = {.index = *row, .verdict = planning->verdict};
    const struct limits limits = limits_from_settings(planning->settings);
    struct hazard_facts facts = {
        .row = row,
        .kind = row->definition ? row->definition->kind : planning->statement->kind,
        .local = local,
        .options = options,
        .docs = -1,
        .notes = row->definition ? notes_of(&judged, NULL, &limits, 0, planning->now_ms) : 0,
    };
    /* The survey's count may lag, so where it decides, the rows are counted afresh. */
    char *if_not_empty = hazard_explain(HAZARD_DOUBLES_ROWS, &facts);
    if (if_not_empty)
        facts.docs = catalog_count(planning->http, row->name);
    free(if_not_empty);
    return facts;
}

void plan_weigh_hazards(struct planning *planning, const json_t *options, bool local)
{
    if (!plan_is_ready(planning))
        return;
    struct hazard_facts facts = gather_facts(planning, options, local);
    const char *checkpoint = text_or(json_text_at(options, "checkpoint_location"), NULL);
    bool is_new = checkpoint && !text_equal(checkpoint, definition_option(planning->row->definition,
                                                                          "checkpoint_location"));
    struct sharer sharer = checkpoint ? find_sharer(planning, checkpoint) : (struct sharer){0};
    if (sharer.name) {
        facts.notes |= 1U << NOTE_SHARED_CHECKPOINT;
        facts.sharer = sharer.name;
    }
    if (is_new && !sharer.same_folder)
        facts.contents = look_into(checkpoint);

    /* Local jobs name their files after their index, and never read another's. */
    bool shares_progress = sharer.same_folder && !local && options_mode(options) != MODE_FULL;
    const bool needs_force[HAZARD_COUNT] = {
        [HAZARD_SHARED_CHECKPOINT] = shares_progress && (sharer.at_work || is_new),
        [HAZARD_USED_CHECKPOINT] = true,
        [HAZARD_DOUBLES_ROWS] = true,
    };
    for (enum hazard hazard = 0; hazard < HAZARD_COUNT; hazard++)
        raise_hazard(planning, hazard, &facts, needs_force[hazard]);
    if (shares_progress)
        planning->plan->shared_checkpoint = location_key(checkpoint);
    free(sharer.name);
}
