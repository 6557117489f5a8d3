/* Drop and vacuum. */
#include <stdlib.h>

#include "core/model/location.h"
#include "core/operation/planners.h"
#include "core/operation/spark.h"
#include "core/store/catalog.h"

/* Flint cannot name an index whose definition is missing or broken, so those are removed directly. */
static bool goes_through_spark(const struct planning *planning)
{
    const struct definition *definition = planning->row->definition;
    return definition && !definition->malformed && !definition->local && plan_named_plugin(planning, false);
}

static void warn_of_spark_job(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    if (entry->state != STATE_REFRESHING || spark_job_is_known_dead(planning) ||
        spark_plan_stop_own_driver(planning))
        return;
    if (plan_flint_may_be_busy(planning))
        plan_require_force(planning,
                           "in state refreshing, Flint may be in the middle of a transaction on it");
    char *job = entry_job_text(entry);
    plan_warn(planning,
              "no plugin is set, so %s on Spark is not cancelled: a stream may write for five more beats",
              job);
    free(job);
}

void plan_drop(struct planning *planning)
{
    planning->plan->needs_typing = planning->plan->removes = true;
    if (!plan_expect_state(planning, IN_STATE(ACTIVE) | IN_STATE(REFRESHING) | IN_STATE(FAILED)))
        return;
    if (goes_through_spark(planning)) {
        spark_plan(planning);
        return;
    }
    if (!plan_is_local(planning))
        warn_of_spark_job(planning);
    plan_begin(planning, STATE_DELETING);
    plan_stop_job(planning);
    if (planning->row->schedule.presence == PRESENCE_PRESENT || row_mode(planning->row) == MODE_SCHEDULED)
        plan_add_step(planning, "schedule.disable", NULL, "disable its schedule");
    plan_write_state(planning, STATE_DELETED, NULL);
    plan_set_success_message(planning, "dropped; vacuum deletes its data");
}

static bool is_dropped(const struct planning *planning, const char *name)
{
    struct index_lookup survey = {0};
    struct error unread;
    bool dropped = index_lookup_read(&survey, planning->http, &(struct target){.name = name}, &unread) == 0 &&
                   survey.row.entry && survey.row.entry->state == STATE_DELETED;
    index_lookup_free(&survey);
    return dropped;
}

static void expect_own_checkpoint(struct planning *planning)
{
    const char *own = definition_option(planning->row->definition, "checkpoint_location");
    json_t *all = NULL;
    struct error err;
    if (text_is_empty(own))
        return;
    if (catalog_checkpoints(&all, planning->http, &err) < 0) {
        plan_require_force(planning, "whether another index shares its checkpoint cannot be told: %s",
                           err.message);
        return;
    }
    const char *name = NULL;
    json_t *location = NULL;
    json_object_foreach(all, name, location)
    {
        if (!text_equal(name, planning->plan->index) && locations_overlap(own, json_string_value(location)) &&
            !is_dropped(planning, name))
            plan_require_force(
                planning,
                "it is in state deleted, but %s shares its checkpoint (%s): move or drop that first", name,
                json_string_value(location));
    }
    json_decref(all);
}

void plan_vacuum(struct planning *planning)
{
    planning->plan->needs_typing = planning->plan->removes = true;
    if (!plan_expect_state(planning, IN_STATE(DELETED)))
        return;
    plan_expect_spark_silence(planning);
    expect_own_checkpoint(planning);
    if (!plan_is_ready(planning))
        return;
    if (goes_through_spark(planning)) {
        spark_plan(planning);
        return;
    }
    plan_begin(planning, STATE_VACUUMING);
    plan_purge(planning);
    plan_set_success_message(planning, "vacuumed: its data index and entry are gone");
}
