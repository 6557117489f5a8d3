#include "tui/dashboard/footer.h"

#include <ctype.h>
#include <stdlib.h>

#include "tui/dashboard/actions/operate.h"
#include "tui/dashboard/actions/search.h"
#include "tui/dashboard/actions/statements.h"
#include "tui/dashboard/popups/prompt.h"
#include "tui/dashboard/state/runs.h"

#define NOTICE_LINES 4
#define RUN_BAR_WIDTH 16
#define LAST_DROP_RANK 9

/* What the footer calls the key, or NULL while the key could do nothing. */
static const char *hint_of(struct app *app, const struct aim *aim, const struct binding *binding)
{
    struct view *view = app->view;
    if (!binding->footer || !view_has_key(app, binding))
        return NULL;
    if (binding_operates(binding))
        return operate_hint(aim, binding);
    if (binding->action == ACTION_RIGHT && !view->type->hint && !page_has_more_columns(&view->page))
        return NULL;
    const char *hint =
        view->type->hint ? view->type->hint(app, view, binding->action, binding->footer) : binding->footer;
    bool needs_row = binding->set == KEYS_INDEX || (binding->set == KEYS_DETAILS && view->type->selected);
    return needs_row && hint == binding->footer && !view_row(app) ? NULL : hint;
}

static void draw_hint(struct app *app, const struct binding *binding, const char *hint, struct pen *pen)
{
    int from_x = pen->x;
    pen_hint(pen, binding_key_text(binding).text, format_text("%c%s", toupper(hint[0]), hint + 1).text);
    app_add_hotspot(app, pen, from_x, binding, NULL);
}

/* The advised key comes first. Where the rest do not all fit, those of the lowest drop rank are kept. */
static void draw_keys(struct app *app, struct pen pen)
{
    size_t count = 0;
    const struct binding *bindings = bindings_all(&count);
    struct aim aim = app->view->type->keys & KEYS_INDEX ? operate_aim(app) : (struct aim){0};
    const struct binding *advised = operate_advice(&aim);
    const char **shown = xcalloc(count, sizeof(const char *));
    int room = pen_room(&pen) + 2;
    for (int rank = -1; rank <= LAST_DROP_RANK; rank++) {
        for (size_t i = 0; i < count; i++) {
            const char *hint = (&bindings[i] == advised ? -1 : bindings[i].drop) == rank
                                   ? hint_of(app, &aim, &bindings[i])
                                   : NULL;
            int width = hint ? text_width(binding_key_text(&bindings[i]).text) + text_width(hint) + 3 : 0;
            if (hint && width <= room) {
                shown[i] = hint;
                room -= width;
            }
        }
    }
    if (advised && shown[advised - bindings])
        draw_hint(app, advised, shown[advised - bindings], &pen);
    for (size_t i = 0; i < count; i++)
        if (shown[i] && &bindings[i] != advised)
            draw_hint(app, &bindings[i], shown[i], &pen);
    free(shown);
    free(aim.rows);
}

static void draw_run(const struct app *app, const struct cluster *cluster, const struct run_status *run,
                     struct pen pen)
{
    struct short_text room;
    pen_text(&pen, ROLE_BUSY, app_name_cluster(app, cluster).text);
    if (run->count == 1) {
        const struct run_item *item = &run->items[0];
        pen_printf(&pen, ROLE_BUSY, "%s ", item->operation->name);
        struct short_text name =
            index_table_short_name(&app->table, cluster, item->index, pen_room(&pen) * 2 / 5);
        pen_printf(&pen, ROLE_TEXT, "%s ", name.text);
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
    const struct view_source *failed = view_problem(view);
    if (statements_are_querying(app))
        pen_text(&pen, ROLE_BUSY, "Running the query. Esc gives it up.");
    else if (failed)
        pen_printf(&pen, ROLE_CRITICAL, "%s%s", app_name_cluster(app, failed->cluster).text,
                   failed->problem.message);
    else if (view->search.text)
        search_draw_status(view, &pen);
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
    for (size_t i = 0; i < app->cluster_count; i++) {
        const struct run_status *run = runs_newest_alive(app->clusters[i].runs);
        if (run)
            draw_run(app, &app->clusters[i], run, pen_at(area_inset(area_take_bottom(area, 1), 0, 1), 0));
    }
}
