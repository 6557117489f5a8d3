/* This machine's runs, the indices of one, and stopping or retrying it. */
#include <stdlib.h>

#include "tui/dashboard/popups/dialog.h"
#include "tui/dashboard/state/view.h"

#define WORD_WIDTH 11
#define PHASE_WIDTH 7
#define ACTION_WIDTH 12
#define BAR_WIDTH 10

/* The run that the cursor was on when the list was last drawn. */
struct runs_state {
    size_t at;
    char id[RANDOM_ID_SIZE];
};

static const struct view_type run_view;

MUST_CHECK static int stop_run(void *id, const struct task_context *context, struct error *err)
{
    return run_stop(context->settings, id, err);
}

static void report_not_stopped(struct app *app, void *id, const struct error *failure)
{
    (void)id;
    if (failure)
        app_tell(app, ROLE_CRITICAL, "Cannot stop the run: %s", failure->message);
}

static void stop_confirmed(struct app *app, struct cluster *cluster, const char *id)
{
    static const struct task_type task = {.work = stop_run, .finish = report_not_stopped, .confirmed = true};
    app_tell(app, ROLE_TEXT, "Asking the run to stop.");
    app_start_task(app, cluster, &task, xstrdup(id), NULL);
}

static void ask_to_stop(struct app *app, struct cluster *cluster, const struct run_status *run)
{
    if (!run->alive) {
        app_tell(app, ROLE_TEXT, "That run has ended.");
        return;
    }
    char *text = xasprintf("%s: %s.\nNo further index is begun, and a one-shot refresh under way is stopped. "
                           "What is done stays done, and the rest can be retried.",
                           text_or(run->summary, "run"), run_tally_text(run).text);
    dialog_ask(app, cluster, "Stop the run", text, stop_confirmed, run->id);
    free(text);
}

struct retrying {
    char id[RANDOM_ID_SIZE];
    struct targets targets;
};

MUST_CHECK static int read_undone(void *data, const struct task_context *context, struct error *err)
{
    struct retrying *retrying = data;
    return run_retry_requests(&retrying->targets.requests, &retrying->targets.count, context->settings,
                              retrying->id, err);
}

static void plan_undone(struct app *app, void *data, const struct error *failure)
{
    struct targets *targets = &((struct retrying *)data)->targets;
    if (failure) {
        app_tell(app, ROLE_WARNING, "Cannot retry: %s", failure->message);
    } else if (targets->count == 0) {
        app_tell(app, ROLE_TEXT, "That run left nothing to retry.");
    } else if (!app_has_popup(app)) { /* else the operator has moved on */
        targets_update_stillness(targets, &app->table);
        dialog_plan(app, targets_take(targets));
    }
}

static void clear_retrying(void *data)
{
    targets_clear(&((struct retrying *)data)->targets);
}

static void retry(struct app *app, struct cluster *cluster, const struct run_status *run)
{
    static const struct task_type task = {
        .work = read_undone, .finish = plan_undone, .clear = clear_retrying};
    if (run->alive) {
        app_tell(app, ROLE_TEXT, "That run is still going.");
        return;
    }
    struct retrying *retrying = xcalloc(1, sizeof *retrying);
    retrying->targets.cluster = cluster;
    text_copy(retrying->id, sizeof retrying->id, run->id);
    app_start_task(app, cluster, &task, retrying, NULL);
}

static int compare_newest_first(const void *a, const void *b)
{
    const struct run_status *left = ((const struct view_item *)a)->value,
                            *right = ((const struct view_item *)b)->value;
    return compare_int64(&right->started_ms, &left->started_ms);
}

/* The runs are followed whichever view is open, so the items are made anew whenever they are needed. */
static void list_items(struct app *app, struct view *view)
{
    view_drop_items(view);
    const struct run_status *opened =
        view->subject.id ? runs_find(view->subject.cluster->runs, view->subject.id) : NULL;
    for (size_t i = 0; opened && i < opened->count; i++)
        view_add_item(view, view->subject.cluster, &opened->items[i]);
    if (view->subject.id)
        return;
    for (struct cluster *cluster = app->clusters; cluster < app->clusters + app->cluster_count; cluster++)
        for (size_t i = 0; i < cluster->runs->list.count; i++)
            view_add_item(view, cluster, &cluster->runs->list.items[i]);
    if (view->item_count > 1)
        qsort(view->items, view->item_count, sizeof *view->items, compare_newest_first);
}

/* Its value is NULL if there is none. */
static struct view_item selected_run(struct app *app, struct view *view)
{
    list_items(app, view);
    if (view->subject.id)
        return (struct view_item){view->subject.cluster,
                                  runs_find(view->subject.cluster->runs, view->subject.id)};
    return view_item(view) ? *view_item(view) : (struct view_item){0};
}

static bool act(struct app *app, struct view *view, enum action action)
{
    struct view_item selected = selected_run(app, view);
    const struct run_status *run = selected.value;
    if (run && action == ACTION_STOP_RUN)
        ask_to_stop(app, selected.cluster, run);
    else if (run && action == ACTION_RETRY_RUN)
        retry(app, selected.cluster, run);
    else if (run && action == ACTION_OPEN && !view->subject.id)
        view_open(app, &run_view, &(struct subject){.cluster = selected.cluster, .id = (char *)run->id});
    else
        return false;
    return true;
}

static const char *hint(struct app *app, struct view *view, enum action action, const char *usual)
{
    if (action != ACTION_STOP_RUN && action != ACTION_RETRY_RUN && action != ACTION_OPEN)
        return usual;
    struct view_item selected = selected_run(app, view);
    const struct run_status *run = selected.value;
    if (!run || (action == ACTION_STOP_RUN && !run->alive))
        return NULL;
    bool can_retry =
        !run->alive && run_count(run).done < run->count && !selected.cluster->settings->cluster.read_only;
    return action != ACTION_RETRY_RUN || can_retry ? usual : NULL;
}

static bool item_has(const struct run_item *item, const char *text)
{
    return text_holds(item->index, text) || text_holds(run_item_word(item), text) ||
           text_holds(item->message, text);
}

static bool line_has(const struct view *view, size_t line, const char *text)
{
    if (view->subject.id)
        return item_has(view->items[line].value, text);
    const struct run_status *run = view->items[line].value;
    for (size_t i = 0; i < run->count; i++)
        if (item_has(&run->items[i], text))
            return true;
    return text_holds(run->summary, text);
}

static void draw_item_titles(const struct app *app, struct area *area)
{
    struct pen heading = view_heading(area);
    pen_printf(&heading, ROLE_HEADING, "%-*s %-*s %-*s OUTCOME", view_name_width(app, *area), "INDEX",
               ACTION_WIDTH, "ACTION", PHASE_WIDTH, "STATE");
}

static const char *name_of(const void *item)
{
    return ((const struct run_item *)item)->index;
}

static void draw_item(const struct run_item *item, const char *name, int name_width, struct pen pen)
{
    struct short_text room;
    pen_cell(&pen, ROLE_TEXT, name, name_width, FIT_LEFT);
    pen_cell(&pen, ROLE_TEXT, text_or(item->action, item->operation->name), ACTION_WIDTH, FIT_LEFT);
    pen_cell(&pen, run_item_role(item), run_item_word(item), PHASE_WIDTH, FIT_LEFT);
    if (item->phase != RUN_WAITING)
        pen_rest(&pen, ROLE_TEXT, run_item_text(item, &room));
}

static int urgency(const struct run_item *item)
{
    static const int of_phase[] = {[RUN_RUNNING] = 0, [RUN_SKIPPED] = 2, [RUN_WAITING] = 3, [RUN_ENDED] = 4};
    return item->phase == RUN_ENDED && item->result != RESULT_DONE ? 1 : of_phase[item->phase];
}

/* As many as fit: those under way first, then those that went wrong. */
static void draw_preview(const struct app *app, struct cluster *cluster, const struct run_status *run,
                         struct area area)
{
    draw_item_titles(app, &area);
    struct view_item *shown = xcalloc((size_t)area.height + 1, sizeof *shown);
    int count = 0;
    for (int level = 0; level <= 4; level++)
        for (size_t i = 0; i < run->count && count < area.height; i++)
            if (urgency(&run->items[i]) == level)
                shown[count++] = (struct view_item){cluster, &run->items[i]};
    int name_width = view_name_width(app, area);
    struct short_text *names = view_items_short_names(app, shown, (size_t)count, name_width, name_of);
    for (int line = 0; line < count; line++)
        draw_item(shown[line].value, names[line].text, name_width, pen_at(area_inset(area, 0, 1), line));
    free(names);
    free(shown);
}

static void draw_run(const struct app *app, const struct view_item *item, struct pen pen)
{
    const struct run_status *run = item->value;
    struct run_counts counts = run_count(run);
    bool well = run_ended_well(run);
    view_draw_cluster(app, item->cluster, &pen);
    pen_cell(&pen, ROLE_DIM, format_moment(run->started_ms).text, MOMENT_WIDTH, FIT_LEFT);
    const char *word = run->alive ? "running" : text_or(run->ending, "lost");
    if (!well && text_equal(word, "finished"))
        word = run->count == 1 ? run_item_word(run->items) : "some failed";
    pen_cell(&pen, run->alive ? ROLE_BUSY : well ? ROLE_OK : ROLE_CRITICAL, word, WORD_WIDTH, FIT_LEFT);
    if (run->count == 1) {
        pen_printf(&pen, ROLE_TEXT, "%s ", run->items->operation->name);
        pen_rest(&pen, ROLE_TEXT,
                 index_table_short_name(&app->table, item->cluster, run->items->index, pen_room(&pen)).text);
        return;
    }
    pen_cell(&pen, ROLE_TEXT, run->summary, int_min(text_width(run->summary) + 1, pen_room(&pen) / 2),
             FIT_LEFT);
    if (run->alive)
        pen_cell(&pen, ROLE_GRAPH, format_bar(counts.ended, run->count, BAR_WIDTH).text, BAR_WIDTH, FIT_LEFT);
    pen_rest(&pen, counts.failed ? ROLE_CRITICAL : ROLE_TEXT, run_tally_text(run).text);
}

static void draw_runs(struct app *app, struct view *view, struct area area)
{
    struct runs_state *state = view->state;
    list_items(app, view);
    struct pen heading = view_heading(&area);
    view_draw_cluster(app, NULL, &heading);
    pen_printf(&heading, ROLE_HEADING, "%-*s %-*s WHAT", MOMENT_WIDTH, "STARTED", WORD_WIDTH, "STATE");
    if (view->item_count == 0) {
        canvas_placeholder(area, app->clusters->runs->listed ? "No operation has been run from this machine."
                                                             : "Reading");
        return;
    }
    /* Away from the top, the cursor stays with its run when newer ones come. */
    for (size_t i = view->cursor.at; state->at > 0 && view->cursor.at == state->at && i < view->item_count;
         i++) {
        if (text_equal(((const struct run_status *)view->items[i].value)->id, state->id)) {
            view->cursor.at = i;
            break;
        }
    }
    struct area list = area_take_top(&area, int_min((int)view->item_count, int_max(1, area.height / 2)));
    size_t end = cursor_frame(&view->cursor, view->item_count, list);
    for (size_t i = view->cursor.top; i < end; i++)
        draw_run(app, &view->items[i], cursor_pen(&view->cursor, i));
    const struct view_item *selected = &view->items[view->cursor.at];
    const struct run_status *run = selected->value;
    state->at = view->cursor.at;
    text_copy(state->id, sizeof state->id, run->id);
    area_take_top(&area, 1);
    draw_preview(app, selected->cluster, run, area);
}

static void look_for_runs(struct app *app, struct view *view, void *data)
{
    (void)data;
    list_items(app, view); /* those of its last drawing may be gone, and a search may come before the next */
    for (size_t i = 0; i < app->cluster_count; i++)
        app->clusters[i].runs->list_wanted = true;
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    const struct run_status *run = selected_run(app, view).value;
    if (run && run->by)
        pen_printf(pen, ROLE_DIM, "Run %s by %s: %s", run->id, run->by, run_tally_text(run).text);
}

const struct view_type runs_view = {
    .title = "Runs",
    .keys = KEYS_TAB | KEYS_RUN | KEYS_SEARCH | KEYS_DETAILS,
    .state_size = sizeof(struct runs_state),
    .draw = draw_runs,
    .draw_status = draw_status,
    .act = act,
    .hint = hint,
    .line_has = line_has,
    .read_every_ms = 2 * SECOND_MS,
    .prepare = look_for_runs,
};

static void draw_outcome(const struct run_item *item, struct area *area)
{
    struct page page = {0};
    page_add(&page, ROLE_TITLE, NULL, item->index);
    page_add(&page, run_item_role(item), NULL, text_or(item->message, run_item_word(item)));
    for (size_t i = 0; i < item->notes.count; i++)
        page_add(&page, ROLE_WARNING, NULL, item->notes.items[i]);
    view_draw_box(&page, area);
}

static void draw_items(struct app *app, struct view *view, struct area area)
{
    list_items(app, view);
    draw_item_titles(app, &area);
    if (view_item(view))
        draw_outcome(view_item(view)->value, &area);
    size_t end = cursor_frame(&view->cursor, view->item_count, area);
    int name_width = view_name_width(app, area);
    struct short_text *names = view_short_names(app, view, end, name_width, name_of);
    for (size_t i = view->cursor.top; i < end; i++)
        draw_item(view->items[i].value, names[i - view->cursor.top].text, name_width,
                  cursor_pen(&view->cursor, i));
    free(names);
}

static struct table_row *selected_index(struct app *app, struct view *view)
{
    list_items(app, view);
    const struct run_item *item = view_item(view) ? view_item(view)->value : NULL;
    return item ? index_table_find(&app->table, view->subject.cluster, item->index, item->datasource) : NULL;
}

static const struct view_type run_view = {
    .title = "Run",
    .keys = KEYS_OPENED | KEYS_RUN | KEYS_SEARCH | KEYS_DETAILS,
    .draw = draw_items,
    .selected = selected_index,
    .draw_status = draw_status,
    .act = act,
    .hint = hint,
    .line_has = line_has,
};
