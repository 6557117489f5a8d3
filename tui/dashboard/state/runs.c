#include "tui/dashboard/state/runs.h"

#include <stdlib.h>
#include <string.h>

#define RUNS_LISTED 20
#define RUNS_KEPT 50
#define FOLLOW_MS 200
/* A bulk run must not turn the dashboard into a load on a cluster that is in trouble. */
#define EXTRA_POLL_MS SECOND_MS
/* A dashboard that has just opened says what came of the last bulk run, if it began this recently. */
#define RECENT_MS HOUR_MS

struct run_status *runs_find(const struct runs *runs, const char *id)
{
    for (size_t i = 0; i < runs->list.count; i++)
        if (text_equal(runs->list.items[i].id, id))
            return &runs->list.items[i];
    return NULL;
}

const struct run_status *runs_newest_alive(const struct runs *runs)
{
    for (size_t i = 0; i < runs->list.count; i++)
        if (runs->list.items[i].alive)
            return &runs->list.items[i];
    return NULL;
}

const struct run_item *runs_item_of(const struct runs *runs, const struct index_row *row)
{
    for (size_t r = 0; r < runs->list.count; r++) {
        const struct run_status *run = &runs->list.items[r];
        for (size_t i = 0; run->alive && i < run->count; i++) {
            const struct run_item *item = &run->items[i];
            if (item->phase <= RUN_RUNNING && text_equal(item->index, row->name) &&
                (!item->datasource || text_equal(item->datasource, row->datasource)))
                return item;
        }
    }
    return NULL;
}

static void announce(struct app *app, const struct cluster *cluster, const struct run_status *run)
{
    struct short_text where = app_name_cluster(app, cluster);
    if (run->count == 1) {
        const struct run_item *item = &run->items[0];
        if (run_item_is_done(item))
            app_tell(app, ROLE_OK, "%s%s: %s", where.text, item->index, text_or(item->message, "done"));
        else
            app_tell(app, run_item_role(item), "%s%s %s: %s: %s", where.text, item->operation->name,
                     item->index, run_item_word(item), text_or(item->message, text_or(run->ending, "")));
        for (size_t i = 0; i < item->notes.count; i++)
            app_tell_also(app, ROLE_WARNING, "%s", item->notes.items[i]);
    } else if (run_ended_well(run)) {
        app_tell(app, ROLE_OK, "%sRun finished: %s.", where.text, run_tally_text(run).text);
    } else {
        app_tell(app, ROLE_CRITICAL, "%sRun %s: %s. Press %s to see why, and to retry.", where.text,
                 run->ending, run_tally_text(run).text, binding_key_text(binding_of_view(&runs_view)).text);
    }
}

/* Takes `run`. */
static void insert_run(struct runs *runs, struct run_status run)
{
    struct run_list *list = &runs->list;
    list->items = xreallocarray(list->items, list->count + 1, sizeof run);
    size_t at = 0;
    while (at < list->count && list->items[at].started_ms > run.started_ms)
        at++;
    memmove(&list->items[at + 1], &list->items[at], (list->count++ - at) * sizeof run);
    list->items[at] = run;
    if (list->count > RUNS_KEPT && !list->items[list->count - 1].alive)
        run_status_clear(&list->items[--list->count]);
}

static bool has_moved_on(const struct run_status *before, const struct run_status *after)
{
    if (run_count(before).ended != run_count(after).ended)
        return true;
    return after->count == 1 && before->count == 1 && before->items->steps_begun != after->items->steps_begun;
}

/* Takes `run`. */
static void merge_run(struct app *app, struct cluster *cluster, struct run_status run)
{
    struct run_status *known = runs_find(cluster->runs, run.id);
    if (!known) {
        insert_run(cluster->runs, run);
        return;
    }
    bool just_ended = known->alive && !run.alive;
    int64_t now_ms = clock_steady_ms();
    bool due = just_ended || (has_moved_on(known, &run) && now_ms >= cluster->runs->next_poll_ms);
    if (due && !cluster->paused) {
        cluster_poll_now(cluster);
        cluster->runs->next_poll_ms = now_ms + EXTRA_POLL_MS;
    }
    run_status_clear(known);
    *known = run;
    if (just_ended)
        announce(app, cluster, known);
}

struct reading {
    struct cluster *cluster;
    bool whole_list;
    struct text_list followed;
    struct run_list found;
    int64_t began_ms;
};

MUST_CHECK static int read_runs(void *data, const struct task_context *context, struct error *err)
{
    struct reading *reading = data;
    if (reading->whole_list)
        return run_list_read(&reading->found, context->settings, RUNS_LISTED, err);
    reading->found.items = xcalloc(reading->followed.count, sizeof *reading->found.items);
    for (size_t i = 0; i < reading->followed.count; i++) {
        if (run_read(&reading->found.items[i], context->settings, reading->followed.items[i], err) < 0)
            return -1;
        reading->found.count++;
    }
    return 0;
}

static void take_runs(struct app *app, void *data, const struct error *failure)
{
    struct reading *reading = data;
    struct cluster *cluster = reading->cluster;
    struct runs *runs = cluster->runs;
    if (failure)
        app_tell(app, ROLE_CRITICAL, "Cannot follow the runs: %s", failure->message);
    if (failure && !reading->whole_list)
        runs_find(runs, reading->followed.items[reading->found.count])->alive = false;
    for (size_t i = 0; i < reading->found.count; i++)
        merge_run(app, cluster, reading->found.items[i]);
    reading->found.count = 0;

    const struct run_status *newest = runs->list.count ? &runs->list.items[0] : NULL;
    if (!runs->listed && newest && !newest->alive && newest->count > 1 &&
        clock_now_ms() - newest->started_ms < RECENT_MS)
        announce(app, cluster, newest);
    runs->listed = true;
    /* The journal of a very large run is read less often. */
    int64_t now_ms = clock_steady_ms();
    runs->next_read_ms = now_ms + FOLLOW_MS + 4 * (now_ms - reading->began_ms);
}

static void clear_reading(void *data)
{
    struct reading *reading = data;
    text_list_free(&reading->followed);
    run_list_free(&reading->found);
}

static const struct task_type reading_task = {.work = read_runs, .finish = take_runs, .clear = clear_reading};

int64_t runs_tick(struct app *app, struct cluster *cluster)
{
    struct runs *runs = cluster->runs;
    if (runs->reading || (!runs->list_wanted && !runs_newest_alive(runs)))
        return INT64_MAX;
    if (clock_steady_ms() < runs->next_read_ms)
        return runs->next_read_ms;
    struct reading *reading = xcalloc(1, sizeof *reading);
    reading->cluster = cluster;
    reading->began_ms = clock_steady_ms();
    reading->whole_list = runs->list_wanted;
    runs->list_wanted = false;
    for (size_t i = 0; i < runs->list.count; i++)
        if (runs->list.items[i].alive)
            text_list_add(&reading->followed, runs->list.items[i].id);
    app_start_task(app, cluster, &reading_task, reading, &runs->reading);
    return INT64_MAX;
}

struct starting {
    struct cluster *cluster;
    struct batch batch;
    plan_listener *listener;
    char id[RANDOM_ID_SIZE];
};

MUST_CHECK static int start_run(void *data, const struct task_context *context, struct error *err)
{
    struct starting *starting = data;
    return run_start(starting->id, context->settings, &starting->batch, err);
}

static void follow_started(struct app *app, void *data, const struct error *failure)
{
    const struct starting *starting = data;
    const struct cluster *cluster = starting->cluster;
    if (failure) {
        app_tell(app, ROLE_CRITICAL, "Nothing was changed: %s", failure->message);
        if (starting->listener)
            starting->listener(app, NULL, false);
        return;
    }
    /* Counted as alive until it is read, so that its end is announced however soon that comes. */
    struct run_status *known = runs_find(cluster->runs, starting->id);
    if (known) {
        known->alive = true;
    } else {
        struct run_status run = {.alive = true, .started_ms = clock_now_ms()};
        text_copy(run.id, sizeof run.id, starting->id);
        run.summary = batch_summary(&starting->batch);
        insert_run(cluster->runs, run);
    }
    if (starting->listener)
        starting->listener(app, starting->id, false);
}

static void clear_starting(void *data)
{
    batch_free(&((struct starting *)data)->batch);
}

void runs_start(struct app *app, struct cluster *cluster, struct batch batch, plan_listener *listener)
{
    static const struct task_type task = {
        .work = start_run, .finish = follow_started, .clear = clear_starting, .confirmed = true};
    struct starting *starting = xcalloc(1, sizeof *starting);
    starting->cluster = cluster;
    starting->batch = batch;
    starting->listener = listener;
    app_start_task(app, cluster, &task, starting, NULL);
}

struct runs *runs_new(void)
{
    struct runs *runs = xcalloc(1, sizeof *runs);
    runs->list_wanted = true;
    return runs;
}

void runs_free(struct runs *runs)
{
    if (runs)
        run_list_free(&runs->list);
    free(runs);
}
