/* Steps on the data index and its schedule. None of these can be made conditional, so each first looks
 * whether the entry is still this plan's. */
#include "core/local/registry.h"
#include "core/operation/steps.h"
#include "core/store/catalog.h"
#include "core/store/schedule.h"

/* A change that was made, or may have been, cannot be undone by putting the entry back. */
static int settle(struct execution *execution, int rc, const struct error *err)
{
    if (rc == 0 || err->kind == ERROR_UNREACHABLE) {
        execution_keep(execution);
        execution->changed = true;
        execution->unknown = rc < 0;
    }
    return rc;
}

int step_index_create(struct execution *execution, const json_t *arguments, struct error *err)
{
    const char *name = execution->plan->index;
    if (execution_check_entry(execution, err) < 0)
        return -1;
    if (settle(execution, catalog_create(execution->http, name, json_at(arguments, "body"), err), err) < 0) {
        if (!execution->unknown)
            local_index_remove(execution->settings, json_text_at(arguments, "key"), &(struct error){0});
        return -1;
    }
    struct data_index data;
    if (catalog_read(&data, NULL, execution->http, name, err) < 0)
        return -1;
    if (data.presence != PRESENCE_PRESENT)
        return error_set(err, ERROR_FAILED, "the data index was deleted as soon as it was created");
    text_copy(execution->uuid, sizeof execution->uuid, data.uuid);
    return 0;
}

int step_index_define(struct execution *execution, const json_t *arguments, struct error *err)
{
    if (execution_check_entry(execution, err) < 0)
        return -1;
    return settle(execution,
                  catalog_put_meta(execution->http, execution->plan->index, json_at(arguments, "meta"), err),
                  err);
}

int step_index_delete(struct execution *execution, const json_t *arguments, struct error *err)
{
    (void)arguments;
    if (execution_check_entry(execution, err) < 0)
        return -1;
    return settle(execution, catalog_delete(execution->http, execution->plan->index, execution->uuid, err),
                  err);
}

int step_schedule_write(struct execution *execution, const json_t *arguments, struct error *err)
{
    const struct plan *plan = execution->plan;
    if (execution_check_entry(execution, err) < 0)
        return -1;
    return schedule_write(execution->http, plan->index, plan->datasource,
                          json_text_at(arguments, "statement"), json_int_at(arguments, "interval_ms", 0),
                          err);
}

int step_schedule_disable(struct execution *execution, const json_t *arguments, struct error *err)
{
    (void)arguments;
    return execution_check_entry(execution, err) < 0
               ? -1
               : schedule_disable(execution->http, execution->plan->index, err);
}

int step_schedule_remove(struct execution *execution, const json_t *arguments, struct error *err)
{
    (void)arguments;
    return execution_check_entry(execution, err) < 0
               ? -1
               : schedule_remove(execution->http, execution->plan->index, err);
}
