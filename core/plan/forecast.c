#include "core/plan/forecast.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/map.h"
#include "core/local/table.h"

#define NEW_UUID "forecast"

struct foreseen_index {
    bool changed;
    int64_t waited_ms;
    struct entry_patch entry; /* whole; empty if there is none */
    json_t *meta;             /* NULL if there is no data index */
    bool is_new;
    int64_t docs;
    bool scheduled;
};

struct forecast {
    struct map indices;
    json_t *tables;  /* by name in lower case; null for one that is dropped */
    json_t *records; /* of local indices, by key */
    struct text_list removed_checkpoints;
};

struct forecast *forecast_new(void)
{
    struct forecast *forecast = xcalloc(1, sizeof *forecast);
    forecast->tables = json_object();
    forecast->records = json_object();
    return forecast;
}

void forecast_free(struct forecast *forecast)
{
    if (!forecast)
        return;
    for (size_t i = 0; i < forecast->indices.count; i++) {
        struct foreseen_index *index = forecast->indices.items[i].value;
        patch_clear(&index->entry);
        json_decref(index->meta);
        free((char *)forecast->indices.items[i].key);
        free(index);
    }
    map_free(&forecast->indices);
    json_decref(forecast->tables);
    json_decref(forecast->records);
    text_list_free(&forecast->removed_checkpoints);
    free(forecast);
}

static const struct foreseen_index *find(const struct forecast *forecast, const char *name)
{
    return forecast ? map_get(&forecast->indices, name) : NULL;
}

static struct foreseen_index *find_or_add(struct forecast *forecast, const char *name)
{
    struct foreseen_index *index = map_get(&forecast->indices, name);
    if (!index)
        map_put(&forecast->indices, xstrdup(name), index = xcalloc(1, sizeof *index));
    return index;
}

static void set_meta(struct foreseen_index *index, json_t *meta)
{
    json_decref(index->meta);
    index->meta = json_deep_copy(meta);
}

static void create_data(struct foreseen_index *index, json_t *meta)
{
    set_meta(index, meta);
    index->is_new = true;
    index->docs = 0;
}

static void set_table(struct forecast *forecast, const char *name, json_t *table)
{
    char *key = xstrdup(name);
    text_lower(key);
    json_object_set(forecast->tables, key, table);
    free(key);
}

static void finish_refresh(struct foreseen_index *index, int64_t now_ms)
{
    patch_refresh_completed(&index->entry, now_ms);
    patch_refresh_failed(&index->entry, 0);
    index->docs = -1;
}

static void learn_statement(struct forecast *forecast, struct foreseen_index *index, const struct plan *plan,
                            const struct step *step, int64_t now_ms)
{
    static const enum state states[] = {[GOAL_STREAM] = STATE_REFRESHING,
                                        [GOAL_SCHEDULED] = STATE_ACTIVE,
                                        [GOAL_REFRESHED] = STATE_ACTIVE,
                                        [GOAL_MANUAL] = STATE_ACTIVE,
                                        [GOAL_DROPPED] = STATE_DELETED};
    enum goal goal = step->delegated.goal;
    if (!step->delegated.is_last)
        return;
    if (goal == GOAL_GONE) {
        text_list_add(&forecast->removed_checkpoints,
                      text_or(json_text_at(plan->options, "checkpoint_location"), ""));
        patch_clear(&index->entry);
        set_meta(index, NULL);
        return;
    }
    if (plan->operation->creates)
        create_data(index, step->job.spec.meta);
    json_object_set(index->meta, "options", plan->options);
    patch_transition(&index->entry, NULL, states[goal], now_ms);
    patch_paused(&index->entry, step->delegated.pauses);
    index->scheduled = goal == GOAL_SCHEDULED || (index->scheduled && goal == GOAL_REFRESHED);
    if (goal == GOAL_REFRESHED)
        finish_refresh(index, now_ms);
}

static void learn_step(struct forecast *forecast, struct foreseen_index *index, const struct plan *plan,
                       const struct step *step, int64_t now_ms)
{
    if (step->kind == STEP_COMMIT) {
        patch_transition(&index->entry, NULL, step->state, now_ms);
        patch_paused(&index->entry, step->commit.paused);
    } else if (step->kind == STEP_RUN_JOB) {
        patch_transition(&index->entry, NULL, step->job.streaming ? STATE_REFRESHING : STATE_ACTIVE, now_ms);
        patch_local_job(&index->entry, LOCAL_JOB_PREFIX "new", &(struct local_job){0}, now_ms);
        patch_paused(&index->entry, false);
        finish_refresh(index, now_ms);
    } else if (step->kind == STEP_DELEGATE) {
        learn_statement(forecast, index, plan, step, now_ms);
    } else if (step->kind == STEP_REMOVE_ENTRY) {
        patch_clear(&index->entry);
    } else if (step->kind == STEP_CREATE_INDEX) {
        create_data(index, json_at(step->index.body, "mappings._meta"));
    } else if (step->kind == STEP_DEFINE_INDEX || step->kind == STEP_DELETE_INDEX) {
        set_meta(index, step->index.body);
    } else if (step->kind == STEP_WRITE_SCHEDULE || step->kind == STEP_DISABLE_SCHEDULE ||
               step->kind == STEP_REMOVE_SCHEDULE) {
        index->scheduled = step->kind == STEP_WRITE_SCHEDULE;
    } else if (step->kind == STEP_REGISTER_INDEX) {
        json_object_set_new(forecast->records, step->record.key,
                            json_pack("{s:s, s:s, s:s}", "name", plan->index, "table", step->record.table,
                                      "checkpoint", step->record.checkpoint));
    }
}

void forecast_learn(struct forecast *forecast, const struct plan *plan, const struct index_row *row,
                    const struct record *entry, bool stops_own_driver)
{
    if (!forecast)
        return;
    if (!row) {
        if (plan->steps->kind == STEP_ADD_TABLE || plan->steps->kind == STEP_REMOVE_TABLE)
            set_table(forecast, plan->index,
                      plan->steps->table.definition ? plan->steps->table.definition : json_null());
        return;
    }
    struct foreseen_index *index = find_or_add(forecast, plan->index);
    if (!index->changed) {
        index->changed = true;
        index->entry.fields = json_deep_copy(entry->source);
        index->meta = row->definition ? json_deep_copy(row->definition->meta) : NULL;
        index->docs = row->data.docs;
        index->scheduled = row->schedule.enabled;
    }
    if (stops_own_driver)
        patch_job_ended(&index->entry, row->entry);
    if (row->entry)
        patch_claim(&index->entry, (struct claim){0});
    int64_t now_ms = row_cluster_ms(row, forecast_now_ms(forecast, plan->index));
    for (size_t i = 0; i < plan->step_count; i++)
        learn_step(forecast, index, plan, &plan->steps[i], now_ms);
}

void forecast_wait(struct forecast *forecast, const struct plan *refused)
{
    find_or_add(forecast, refused->index)->waited_ms = refused->ready_ms + SECOND_MS - clock_now_ms();
}

int64_t forecast_now_ms(const struct forecast *forecast, const char *index)
{
    const struct foreseen_index *found = find(forecast, index);
    return clock_now_ms() + (found ? found->waited_ms : 0);
}

void forecast_index(const struct forecast *forecast, struct index_row *row, struct record *entry,
                    const char *log, const char *entry_id)
{
    const struct foreseen_index *index = find(forecast, row->name);
    if (!index || !index->changed)
        return;
    record_clear(entry);
    if (!patch_is_empty(&index->entry)) {
        json_t *source = patch_complete(&index->entry, NULL, &(struct entry){.log = log, .id = entry_id}, "");
        json_t *document = json_pack("{s:s?, s:s?, s:o}", "_index", log, "_id", entry_id, "_source", source);
        *entry = record_new(document);
        json_decref(document);
    }
    row->entry = entry->entry;
    row->entry_presence = row->entry ? PRESENCE_PRESENT : PRESENCE_ABSENT;
    row->liveness = LIVENESS_UNKNOWN;
    row->schedule = (struct schedule){.presence = index->scheduled ? PRESENCE_PRESENT : PRESENCE_ABSENT,
                                      .enabled = index->scheduled};
    definition_unref(row->definition);
    row->definition = index->meta ? definition_new(index->meta) : NULL;
    if (!index->meta)
        row->data = (struct data_index){.presence = PRESENCE_ABSENT, .docs = -1, .bytes = -1};
    else if (index->is_new)
        row->data = (struct data_index){
            .presence = PRESENCE_PRESENT, .uuid = NEW_UUID, .docs = index->docs, .bytes = -1};
}

bool forecast_is_new(const struct forecast *forecast, const char *index)
{
    const struct foreseen_index *found = find(forecast, index);
    return found && found->is_new;
}

bool forecast_removes_checkpoint(const struct forecast *forecast, const char *location)
{
    return forecast && text_list_has(&forecast->removed_checkpoints, location);
}

void forecast_checkpoints(const struct forecast *forecast, json_t *locations)
{
    for (size_t i = 0; forecast && i < forecast->indices.count; i++) {
        const char *name = forecast->indices.items[i].key;
        const struct foreseen_index *index = forecast->indices.items[i].value;
        const char *location = json_text_at(index->meta, "options.checkpoint_location");
        if (!text_is_empty(location))
            json_set_text(locations, name, location);
        else if (index->changed)
            json_object_del(locations, name);
    }
}

int forecast_table(json_t **out, const struct forecast *forecast, const struct settings *settings,
                   const char *name, struct error *err)
{
    char *key = xstrdup(name);
    text_lower(key);
    json_t *table = forecast ? json_object_get(forecast->tables, key) : NULL;
    free(key);
    if (!table)
        return table_load(out, settings, name, err);
    if (json_is_null(table))
        return error_set(err, ERROR_NOT_FOUND, "an earlier statement drops the table %s", name);
    *out = json_incref(table);
    return 0;
}

int forecast_local_index(struct local_index *out, const struct forecast *forecast,
                         const struct settings *settings, const char *key, struct error *err)
{
    const json_t *record = forecast ? json_object_get(forecast->records, key) : NULL;
    if (!record)
        return local_index_load(out, settings, key, err);
    *out = (struct local_index){.name = xstrdup(json_text_at(record, "name")),
                                .table = xstrdup(json_text_at(record, "table")),
                                .checkpoint = xstrdup(json_text_at(record, "checkpoint"))};
    return 0;
}
