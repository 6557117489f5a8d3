/* Planning a job on a local index. */
#include <string.h>

#include "core/config/path.h"
#include "core/local/checkpoint.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/model/location.h"
#include "core/operation/planners.h"

char *plan_checkpoint_folder(struct planning *planning, const char *location)
{
    location = location_path(location);
    if (strstr(location, "://")) {
        plan_refuse(planning, "checkpoint_location of a local index must be a folder on this machine, not %s",
                    location);
        return NULL;
    }
    return path_absolute(location, NULL);
}

json_t *plan_new_job(struct planning *planning, json_t *meta, json_t *table, const char *checkpoint)
{
    struct plan *plan = planning->plan;
    struct error err;
    if (checkpoint_check_folder(checkpoint, &err) < 0) {
        plan_refuse(planning, "checkpoint_location: %s", err.message);
        return NULL;
    }
    enum mode mode = options_mode(json_at(meta, "options"));
    struct plugin_question question = {
        .name = plan_named_plugin(planning, true),
        .preferred = mode_name(mode),
        .roles = 1U << (mode == MODE_AUTO ? FLINTOP_STREAMING : FLINTOP_ONE_SHOT),
        .brief = job_spec_new(operation_info(plan->operation)->name, plan->index, plan->datasource, meta,
                              plan->guard.state, table),
    };
    json_set_bool(question.brief, "force", planning->request->force);
    struct plugin_answer answer = {0};
    json_t *job = NULL;
    if (plan_consult(planning, &answer, &question))
        job = json_pack("{s:s, s:s, s:O, s:o, s:b}", "plugin", answer.plugin.name, "plugin_path",
                        answer.plugin.path, "brief", question.brief, "checkpoint", json_text(checkpoint),
                        "streaming", mode == MODE_AUTO);
    plan_weigh_hazards(planning, json_at(meta, "options"), true);
    plugin_answer_clear(&answer);
    json_decref(question.brief);
    return job;
}

static int find_at_home(struct local_index *index, const struct planning *planning, struct error *err)
{
    const struct home *home = &planning->row->definition->home;
    char installation[RANDOM_ID_SIZE] = "";
    if (installation_id(installation, planning->settings, false, err) < 0)
        return -1;
    if (!text_equal(installation, home->installation))
        return error_set(
            err, ERROR_REFUSED,
            "it is a local index of another flintop installation, on %s: only that one can start "
            "its jobs; from here it can be paused or dropped",
            text_or(home->host, "an unknown host"));
    if (local_index_load(index, planning->settings, home->key, err) < 0)
        return error_prefix(err,
                            "this machine's record of it cannot be read; drop, vacuum and create it again");
    if (!text_equal(index->name, planning->plan->index))
        return error_set(err, ERROR_REFUSED, "it is a copy of %s, and has no source of its own", index->name);
    return 0;
}

json_t *plan_own_job(struct planning *planning, json_t *meta, const char *checkpoint)
{
    struct local_index index = {0};
    json_t *table = NULL;
    json_t *job = NULL;
    struct error err;
    if (find_at_home(&index, planning, &err) < 0)
        plan_refuse(planning, "%s", err.message);
    else if (table_load(&table, planning->settings, index.table, &err) < 0)
        plan_refuse(planning, "%s; %s", err.message,
                    err.kind == ERROR_NOT_FOUND ? "CREATE TABLE registers it again"
                                                : "DROP TABLE and CREATE TABLE register it afresh");
    else
        job = plan_new_job(planning, meta, table, checkpoint ? checkpoint : index.checkpoint);
    json_decref(table);
    local_index_clear(&index);
    return job;
}

void plan_run_job(struct planning *planning, json_t *job, enum state open)
{
    const struct entry *entry = planning->row->entry;
    bool replaces = entry && entry->state == STATE_REFRESHING && planning->row->liveness != LIVENESS_DEAD &&
                    planning->plan->operation != OPERATION_CREATE;
    if (replaces)
        plan_add_step(planning, "job.fence", NULL, "stop the running job %s", text_or(entry->job_id, ""));
    else
        plan_add_step(planning, "job.fence", NULL, "let only the new job write rows");
    if (open != STATE_REFRESHING)
        plan_add_step(planning, "entry.advance", json_pack("{s:s}", "state", state_name(STATE_REFRESHING)),
                      "set the state to refreshing");
    plan_add_step(planning, "job.run", job,
                  json_true_at(job, "streaming") ? "start plugin %s, and wait for its first heartbeat"
                                                 : "run plugin %s, then set the state to active",
                  planning->plan->plugin);
}
