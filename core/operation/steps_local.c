/* Steps on what this machine keeps: tables, and the records and checkpoints of local indices. */
#include <stdlib.h>

#include "core/local/checkpoint.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/operation/steps.h"
#include "core/plugin/insert.h"

int step_local_register(struct execution *execution, const json_t *arguments, struct error *err)
{
    struct local_index index = {
        .key = xstrdup(json_text_at(arguments, "key")),
        .cluster = xstrdup(settings_cluster(execution->settings)),
        .name = xstrdup(execution->plan->index),
        .table = xstrdup(json_text_at(arguments, "table")),
        .checkpoint = xstrdup(json_text_at(arguments, "checkpoint")),
    };
    int rc = local_index_save(execution->settings, &index, err);
    local_index_clear(&index);
    return rc;
}

static void copy_value(const char *key, const char *value, void *to)
{
    checkpoint_put(to, key, value);
}

/* One that cannot be read is left behind: starting afresh only repeats work. */
static int copy_checkpoint(const char *from, const char *to, const char *uuid, struct error *err)
{
    struct checkpoint *old = NULL;
    struct checkpoint *new = NULL;
    int rc = 0;
    if (checkpoint_open(&old, from, uuid, err) == 0 && (rc = checkpoint_open(&new, to, uuid, err)) == 0) {
        checkpoint_each(old, copy_value, new);
        rc = checkpoint_commit(new, err);
    }
    checkpoint_free(new);
    checkpoint_free(old);
    return rc;
}

int step_local_move_checkpoint(struct execution *execution, const json_t *arguments, struct error *err)
{
    struct local_index index = {0};
    if (local_index_load(&index, execution->settings, json_text_at(arguments, "key"), err) < 0)
        return -1;
    char *old = index.checkpoint;
    index.checkpoint = xstrdup(json_text_at(arguments, "checkpoint"));
    int rc = 0;
    if (!text_equal(old, index.checkpoint)) {
        rc = copy_checkpoint(old, index.checkpoint, execution->uuid, err);
        if (rc == 0)
            rc = local_index_save(execution->settings, &index, err);
        if (rc == 0)
            checkpoint_remove(old, execution->uuid, &(struct error){0});
    }
    free(old);
    local_index_clear(&index);
    return rc;
}

/* Never fails: the data is already gone, and the entry must follow it. */
int step_local_forget(struct execution *execution, const json_t *arguments, struct error *err)
{
    const char *key = json_text_at(arguments, "key");
    struct local_index index = {0};
    if (!key || local_index_load(&index, execution->settings, key, err) < 0)
        return 0;
    /* A snapshot restored on another cluster carries the original's key. */
    bool is_original = text_equal(index.cluster, settings_cluster(execution->settings));
    if (text_equal(index.name, execution->plan->index) &&
        (checkpoint_remove(index.checkpoint, execution->uuid, err) < 0 ||
         (is_original && local_index_remove(execution->settings, key, err) < 0)))
        execution_note(execution, "its checkpoint stays: %s", err->message);
    local_index_clear(&index);
    return 0;
}

int step_table_add(struct execution *execution, const json_t *arguments, struct error *err)
{
    return table_add(execution->settings, json_at(arguments, "table"), err);
}

int step_table_remove(struct execution *execution, const json_t *arguments, struct error *err)
{
    (void)arguments;
    return table_remove(execution->settings, execution->plan->index, err);
}

static bool is_stopping(const void *execution)
{
    return execution_is_stopping(execution);
}

int step_table_insert(struct execution *execution, const json_t *arguments, struct error *err)
{
    struct text_list warnings = {0};
    enum insert_ending ending =
        insert_run(&warnings, execution->settings, arguments, is_stopping, execution, err);
    for (size_t i = 0; i < warnings.count; i++)
        execution_note(execution, "%s", warnings.items[i]);
    text_list_free(&warnings);
    execution->changed = ending != INSERT_NOT_BEGUN;
    execution->unknown = ending == INSERT_CUT_SHORT;
    if (execution->unknown)
        return error_set(err, ERROR_FAILED, "%s; look at the table before you insert these rows again",
                         err->message);
    return ending == INSERT_DONE ? 0 : -1;
}
