#include "core/run/batch.h"

#include "core/backend/backend.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "core/store/catalog.h"

/* Planning mostly waits, for the cluster or a plugin; more at once would only load a cluster in trouble. */
#define PLANNERS 4

struct planners {
    const struct settings *settings;
    const struct request *requests;
    struct batch *batch;
    atomic_size_t next, done;
};

static bool plan_next(struct planners *planners, struct http_client *http)
{
    size_t i = atomic_fetch_add(&planners->next, 1);
    if (i >= planners->batch->count)
        return false;
    planners->batch->plans[i] = plan_make(http, &planners->requests[i]);
    atomic_fetch_add(&planners->done, 1);
    return true;
}

static void *help_planning(void *context)
{
    struct planners *planners = context;
    struct http_client *http = NULL;
    if (http_client_new(&http, planners->settings, NULL) == 0)
        while (plan_next(planners, http))
            continue;
    http_client_free(http);
    return NULL;
}

static json_t *request_json(const struct request *request)
{
    json_t *json = json_object();
    json_set_text(json, "operation", request->operation->name);
    json_set_text(json, "index", request->index);
    json_set_text(json, "datasource", request->datasource);
    json_set_text(json, "log", request->log);
    json_set_text(json, "entry_id", request->entry_id);
    char *statement = request->statement ? statement_print(request->statement) : NULL;
    json_set_text(json, "statement", statement);
    free(statement);
    json_set_text(json, "plugin", request->plugin);
    json_set_bool(json, "selected", request->selected);
    json_set_bool(json, "in_bulk", request->in_bulk);
    json_set_bool(json, "ack_ahead", request->ack_ahead);
    json_set_int(json, "ack_ms", request->ack_ms);
    json_set_text(json, "ack_note", request->ack_note);
    return json;
}

int batch_request_from_json(struct request *out, const json_t *json, struct error *err)
{
    const char *name = text_or(json_text_at(json, "operation"), "");
    const struct operation *operation = operation_find(name);
    struct script script = {0};
    if (!operation)
        return error_set(err, ERROR_MALFORMED, "the operation \"%s\" is not known", name);
    if (json_text_at(json, "statement") && script_parse(&script, json_text_at(json, "statement"), err) < 0)
        return -1;
    while (script.count > 1)
        statement_clear(&script.statements[--script.count]);
    *out = (struct request){
        .operation = operation,
        .index = xstrdup(json_text_at(json, "index")),
        .datasource = xstrdup(json_text_at(json, "datasource")),
        .log = xstrdup(json_text_at(json, "log")),
        .entry_id = xstrdup(json_text_at(json, "entry_id")),
        .statement = script.statements,
        .plugin = xstrdup(json_text_at(json, "plugin")),
        /* Older journals do not say how an index was picked. */
        .selected = json_true_at(json, json_at(json, "selected") ? "selected" : "in_bulk"),
        .in_bulk = json_true_at(json, "in_bulk"),
        .ack_ahead = json_true_at(json, "ack_ahead"),
        .ack_ms = json_int_at(json, "ack_ms", 0),
        .ack_note = xstrdup(json_text_at(json, "ack_note")),
        .knows_old_uuid = json_text_at(json, "old_uuid") != NULL,
    };
    text_copy(out->old_uuid, sizeof out->old_uuid, text_or(json_text_at(json, "old_uuid"), ""));
    return 0;
}

/* NULL where each plan had better ask for itself, and report what goes wrong. */
static json_t *read_checkpoints(struct http_client *http, size_t plan_count)
{
    json_t *checkpoints = NULL;
    struct error unread;
    return plan_count > 1 && catalog_checkpoints(&checkpoints, http, &unread) == 0 ? checkpoints : NULL;
}

/* Each plan saw the other index idle, and one confirmation would start both. */
static void start_one_job_per_checkpoint(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct plan *plan = batch->plans[i];
        for (size_t j = 0; j < i && plan->shared_checkpoint && plan->verdict == PLAN_READY; j++) {
            const struct plan *first = batch->plans[j];
            if (first->verdict != PLAN_READY ||
                !text_equal(first->shared_checkpoint, plan->shared_checkpoint))
                continue;
            plan_conclude(plan, PLAN_REFUSED,
                          xasprintf("%s has the same checkpoint, and this run starts its job; `flintop "
                                    "describe` says how to part them",
                                    first->index));
        }
    }
}

/* A retry must not take the index that a rebuild has made for the one that it was to replace. */
static void note_old_uuid(json_t *json, const struct request *request, const struct plan *plan)
{
    if (plan->step_count && plan->steps->kind == STEP_SAVE_REBUILD)
        json_set_text(json, "old_uuid", text_or(plan->steps->rebuild.old_uuid, ""));
    else if (request->knows_old_uuid)
        json_set_text(json, "old_uuid", request->old_uuid);
}

void batch_make(struct batch *out, struct http_client *http, struct request *requests, size_t count,
                void (*progress)(void *context, size_t done), void *context)
{
    *out = (struct batch){
        .plans = xcalloc(count, sizeof(struct plan *)), .count = count, .requests = json_array()};
    json_t *checkpoints = read_checkpoints(http, count);
    for (size_t i = 0; i < count; i++) {
        requests[i].checkpoints = checkpoints;
        if (count > 1 || requests[i].selected)
            requests[i].in_bulk = true;
        json_array_append_new(out->requests, request_json(&requests[i]));
    }

    struct planners planners = {.settings = http_settings(http), .requests = requests, .batch = out};
    pthread_t helpers[PLANNERS - 1];
    size_t started = 0;
    while (started < COUNT_OF(helpers) && started + 1 < count &&
           pthread_create(&helpers[started], NULL, help_planning, &planners) == 0)
        started++;
    while (plan_next(&planners, http))
        if (progress)
            progress(context, atomic_load(&planners.done));
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    for (size_t i = 0; i < count; i++)
        requests[i].checkpoints = NULL;
    json_decref(checkpoints);
    start_one_job_per_checkpoint(out);
    out->concurrency = planners.settings->run.concurrency;
    for (size_t i = 0; i < count; i++) {
        note_old_uuid(json_array_get(out->requests, i), &requests[i], out->plans[i]);
        int64_t wait_ms = backend_longest_wait_ms(out->plans[i], planners.settings);
        out->longest_wait_ms = wait_ms > out->longest_wait_ms ? wait_ms : out->longest_wait_ms;
    }
    if (progress)
        progress(context, count);
}

void batch_free(struct batch *batch)
{
    if (!batch)
        return;
    for (size_t i = 0; i < batch->count; i++)
        plan_free(batch->plans[i]);
    free(batch->plans);
    json_decref(batch->requests);
    *batch = (struct batch){0};
}

size_t batch_ready_count(const struct batch *batch)
{
    size_t ready = 0;
    for (size_t i = 0; i < batch->count; i++)
        ready += batch->plans[i]->verdict == PLAN_READY;
    return ready;
}

char *batch_phrase(const struct batch *batch)
{
    const struct plan *typed = NULL;
    for (size_t i = 0; i < batch->count; i++) {
        const struct plan *plan = batch->plans[i];
        if (plan->verdict == PLAN_READY && (plan->needs_typing || (plan->removes && batch->count > 1)))
            typed = plan;
    }
    if (!typed)
        return NULL;
    size_t ready = batch_ready_count(batch);
    return ready == 1 ? xstrdup(typed->index) : xasprintf("%zu", ready);
}
