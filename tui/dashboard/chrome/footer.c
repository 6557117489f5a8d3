#include "tui/dashboard/chrome/footer.h"

#include <stdlib.h>

#define NOTICE_LINES 4
#define RUN_BAR_WIDTH 16
#define LAST_DROP_RANK 9

static int hint_width(const struct binding *binding)
{
    return text_width(binding_key_text(binding).text) + text_width(binding->footer) + 3;
}

static void draw_keys(const struct app *app, struct pen pen)
{
    size_t count = 0;
    const struct binding *bindings = bindings_all(&count);
    bool *shown = xcalloc(count, sizeof *shown);
    int room = pen_room(&pen) + 2;
    for (int rank = 0; rank <= LAST_DROP_RANK; rank++) {
        for (size_t i = 0; i < count; i++) {
            if (bindings[i].footer && bindings[i].drop == rank &&
                binding_works_in(&bindings[i], view_current(app)) && hint_width(&bindings[i]) <= room) {
                shown[i] = true;
                room -= hint_width(&bindings[i]);
            }
        }
    }
    bool read_only = app->cluster.settings->cluster.read_only;
    for (size_t i = 0; i < count; i++) {
        pen.cover = read_only && bindings[i].changes ? ROLE_DIM : ROLE_TEXT;
        if (shown[i])
            pen_hint(&pen, binding_key_text(&bindings[i]).text, bindings[i].footer);
    }
    free(shown);
}

static void draw_run(const struct run_status *run, struct pen pen)
{
    struct short_text room;
    if (run->count == 1) {
        const struct run_item *item = &run->items[0];
        pen_printf(&pen, ROLE_BUSY, "%s ", operation_info(item->operation)->name);
        pen_cell(&pen, ROLE_TEXT, item->index, int_min(text_width(item->index), pen_room(&pen) * 2 / 5),
                 FIT_MIDDLE);
        pen_rest(&pen, ROLE_BUSY, run_item_text(item, &room));
    } else if (run->count == 0) {
        pen_printf(&pen, ROLE_BUSY, "Starting: %s", run->summary);
    } else {
        struct run_counts counts = run_count(run);

        pen_printf(&pen, ROLE_GRAPH, "%s ", format_bar(counts.ended, run->count, RUN_BAR_WIDTH).text);
        pen_printf(&pen, counts.failed ? ROLE_CRITICAL : ROLE_BUSY, "%s  ", run_tally_text(run).text);
        pen_tail(&pen, ROLE_KEY, format_text("press %d to follow", VIEW_RUNS + 1).text);
        pen_rest(&pen, ROLE_DIM, run->summary);
    }
}

static void draw_status(struct app *app, struct area *area)
{
    const struct view *view = view_of(view_current(app));
    if (app->notice.until_ms) {
        int height = int_min(page_height(&app->notice.text, area->width - 2), NOTICE_LINES);
        page_draw(&app->notice.text, area_inset(area_take_bottom(area, height), 0, 1));
        return;
    }
    struct pen pen = pen_at(area_inset(area_take_bottom(area, 1), 0, 1), 0);
    if (app->cluster.statements.stage == STAGE_QUERYING)
        pen_text(&pen, ROLE_BUSY, "Running the query. Esc gives it up.");
    else if (app->cluster.views.problem.kind != ERROR_NONE)
        pen_rest(&pen, ROLE_CRITICAL, app->cluster.views.problem.message);
    else if (view->draw_status && app->modal == MODAL_NONE) /* its keys would not work */
        view->draw_status(app, &pen);
}

void footer_draw(struct app *app, struct area *area)
{
    if (app->modal == MODAL_PROMPT) {
        prompt_draw(app, area);
    } else {
        struct pen keys = pen_at(area_inset(area_take_bottom(area, 1), 0, 1), 0);
        if (app->modal == MODAL_NONE)
            draw_keys(app, keys);
        draw_status(app, area);
    }
    const struct run_status *run = runs_newest_alive(&app->cluster.runs);
    if (run)
        draw_run(run, pen_at(area_inset(area_take_bottom(area, 1), 0, 1), 0));
}
