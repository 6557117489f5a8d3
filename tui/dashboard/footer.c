#include "tui/dashboard/footer.h"

#include <stdlib.h>

#include "tui/dashboard/actions/statements.h"
#include "tui/dashboard/popups/prompt.h"
#include "tui/dashboard/state/runs.h"
#include "tui/dashboard/state/view.h"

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
            if (bindings[i].footer && bindings[i].drop == rank && view_has_key(app, &bindings[i]) &&
                hint_width(&bindings[i]) <= room) {
                shown[i] = true;
                room -= hint_width(&bindings[i]);
            }
        }
    }
    bool read_only = app->cluster.settings->cluster.read_only;
    for (size_t i = 0; i < count; i++) {
        enum action action = bindings[i].action;
        bool changes =
            action == ACTION_OPERATE || action == ACTION_REFRESH_WITH || action == ACTION_RETRY_RUN;
        pen.cover = read_only && changes ? ROLE_DIM : ROLE_TEXT;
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
        pen_printf(&pen, ROLE_BUSY, "%s ", item->operation->name);
        pen_cell(&pen, ROLE_TEXT, item->index, int_min(text_width(item->index), pen_room(&pen) * 2 / 5),
                 FIT_MIDDLE);
        pen_rest(&pen, ROLE_BUSY, run_item_text(item, &room));
    } else if (run->count == 0) {
        pen_printf(&pen, ROLE_BUSY, "Starting: %s", run->summary);
    } else {
        struct run_counts counts = run_count(run);

        pen_printf(&pen, ROLE_GRAPH, "%s ", format_bar(counts.ended, run->count, RUN_BAR_WIDTH).text);
        pen_printf(&pen, counts.failed ? ROLE_CRITICAL : ROLE_BUSY, "%s  ", run_tally_text(run).text);
        pen_tail(&pen, ROLE_KEY,
                 format_text("press %s to follow", binding_key_text(binding_of_view(&runs_view)).text).text);
        pen_rest(&pen, ROLE_DIM, run->summary);
    }
}

static void draw_status(struct app *app, struct area *area)
{
    struct view *view = app->view;
    if (app->notice.until_ms) {
        page_draw_at_bottom(&app->notice.text, area, NOTICE_LINES);
        return;
    }
    struct pen pen = pen_at(area_inset(area_take_bottom(area, 1), 0, 1), 0);
    if (statements_are_querying(app))
        pen_text(&pen, ROLE_BUSY, "Running the query. Esc gives it up.");
    else if (view->problem.kind != ERROR_NONE)
        pen_rest(&pen, ROLE_CRITICAL, view->problem.message);
    else if (view->type->draw_status && !app_has_popup(app)) /* its keys would not work */
        view->type->draw_status(app, view, &pen);
}

void footer_draw(struct app *app, struct area *area)
{
    if (app->prompt) {
        prompt_draw(app, area);
    } else {
        struct pen keys = pen_at(area_inset(area_take_bottom(area, 1), 0, 1), 0);
        if (!app_has_popup(app))
            draw_keys(app, keys);
        draw_status(app, area);
    }
    const struct run_status *run = runs_newest_alive(app->runs);
    if (run)
        draw_run(run, pen_at(area_inset(area_take_bottom(area, 1), 0, 1), 0));
}
