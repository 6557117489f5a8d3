#include "tui/dashboard/header.h"

#include <stdlib.h>

#include "tui/dashboard/state/view.h"

/* A poll that has taken this long is pointed out. */
#define SLOW_POLL_MS (3 * SECOND_MS)
#define BANNER_LINES 2
#define SMALL_HEIGHT 10

static void draw_freshness(const struct cluster *cluster, struct pen *pen)
{
    const struct watch_status *status = &cluster->status;
    int64_t now_ms = clock_now_ms();
    bool failing = status->problem.kind != ERROR_NONE;
    bool slow = status->polling_since_ms && now_ms - status->polling_since_ms > SLOW_POLL_MS;
    enum role role = failing ? ROLE_CRITICAL : slow || cluster->paused ? ROLE_WARNING : ROLE_DIM;
    const char *why = cluster->paused ? "polling paused, " : slow ? "cluster slow, " : "";
    if (cluster->status.snapshot)
        pen_tail(pen, role,
                 format_text("%sdata %s old", why, duration_text(now_ms - status->confirmed_ms).text).text);
    else
        pen_tail(pen, role, format_text("%s%s", why, failing ? "no data" : "connecting").text);
}

static void draw_cluster(const struct cluster *cluster, struct pen pen)
{
    static const enum role health_roles[] = {
        [HEALTH_GREEN] = ROLE_OK, [HEALTH_YELLOW] = ROLE_WARNING, [HEALTH_RED] = ROLE_CRITICAL};
    const struct snapshot *snapshot = cluster->status.snapshot;
    pen_text(&pen, ROLE_TITLE, "flintop ");
    cluster_draw_label(cluster, &pen);
    pen.x++;
    draw_freshness(cluster, &pen);
    pen.end--;
    if (snapshot && snapshot->cluster_name) {
        int width = int_min(text_width(snapshot->cluster_name), int_max(0, pen_room(&pen) - 7));
        pen_cell(&pen, ROLE_TEXT, snapshot->cluster_name, width, FIT_MIDDLE);
    }
    if (snapshot && snapshot->health != HEALTH_UNKNOWN)
        pen_printf(&pen, health_roles[snapshot->health], "%s  ", health_name(snapshot->health));
    pen_cell(&pen, ROLE_DIM, cluster->settings->cluster.url, pen_room(&pen), FIT_MIDDLE);
}

/* Worst first, as the table is. What does not fit is summed up, never cut off. */
static void draw_counts(const struct cluster *cluster, const struct index_table *table, struct pen pen)
{
    if (cluster->watch_only)
        pen_tail(&pen, ROLE_WARNING, format_text("watch only: %s", cluster->watch_only).text);
    if (!table->snapshot)
        return;
    size_t left = index_table_size(table);
    pen_printf(&pen, ROLE_TITLE, "%zu %s", left, left == 1 ? "index" : "indices");
    for (size_t i = 0; i < table->condition_count; i++) {
        const struct verdict *worst = &table->conditions[i];
        size_t count = table->snapshot->counts[worst->condition];
        struct short_text text =
            format_text("%zu %s%s", count, condition_name(worst->condition), worst->acked ? ACKED : "");
        int reserve = left > count ? text_width(format_text("  +%zu", left - count).text) : 0;
        if (2 + text_width(text.text) + reserve > pen_room(&pen)) {
            pen_printf(&pen, ROLE_DIM, "  +%zu", left);
            return;
        }
        pen.x += 2;
        pen_text(&pen, verdict_role(worst), text.text);
        left -= count;
    }
}

static void draw_banner(struct area *area, enum role role, const char *text, int most_lines)
{
    struct page page = {0};
    page_add(&page, role, NULL, text);
    int height = page_height(&page, area->width - 2);
    struct area strip = area_take_top(area, int_min(height, most_lines));
    for (int line = 0; line < strip.height; line++) {
        struct pen pen = pen_at(strip, line);
        pen_cover(&pen, role);
    }
    page_draw(&page, area_inset(strip, 0, 1));
    struct pen last = pen_at(strip, strip.height - 1);
    if (height > strip.height)
        pen_tail(&last, role, glyph(GLYPH_ELLIPSIS));
    page_clear(&page);
}

static void draw_banners(const struct cluster *cluster, struct area *area)
{
    static const enum role roles[] = {[SEVERITY_OK] = ROLE_DIM,
                                      [SEVERITY_WARNING] = ROLE_WARNING_BANNER,
                                      [SEVERITY_CRITICAL] = ROLE_CRITICAL_BANNER,
                                      [SEVERITY_UNKNOWN] = ROLE_WARNING_BANNER};
    const struct snapshot *snapshot = cluster->status.snapshot;
    int floor = area->height - int_max(2, area->height / 6);
    if (cluster->status.problem.kind != ERROR_NONE) {
        char *text = xasprintf("Cannot read the cluster, still trying: %s", cluster->status.problem.message);
        draw_banner(area, ROLE_CRITICAL_BANNER, text, snapshot ? BANNER_LINES : area->height / 3);
        free(text);
    }
    for (size_t i = 0; snapshot && i < snapshot->banner_count && area->height > floor; i++) {
        const struct banner *banner = &snapshot->banners[i];
        int room = area->height - floor;
        int after = (int)(snapshot->banner_count - i - 1);
        char *text =
            room == 1 && after > 0 ? xasprintf("(+%d more) %s", after, banner->text) : xstrdup(banner->text);
        draw_banner(area, roles[banner->severity], text, int_max(1, room - after));
        free(text);
    }
}

static void draw_selection(const struct index_table *table, struct pen *pen)
{
    if (table->shown_count > 0)
        pen_tail(pen, ROLE_DIM, format_text("%zu/%zu", table->cursor.at + 1, table->shown_count).text);
    if (table->attention_only)
        pen_tail(pen, ROLE_MARKED, "attention");
    if (table->filter_text) {
        char *filter = text_shorten(table->filter_text, pen_room(pen) - 2, FIT_MIDDLE);
        pen_tail(pen, ROLE_MARKED, format_text("/%s", filter).text);
        free(filter);
    }
}

static void draw_opened(const struct view *view, struct pen *pen)
{
    if (!view->below)
        return;
    draw_opened(view->below, pen);
    pen_printf(pen, ROLE_SELECTED, " > %s", view->type->title);
}

static void draw_tabs(const struct app *app, struct pen pen)
{
    for (int key = '1'; binding_of_key(key, 0); key++) {
        const struct view_type *tab = binding_of_key(key, 0)->view;
        bool open = view_tab(app)->type == tab;
        pen_printf(&pen, open ? ROLE_SELECTED : ROLE_KEY, " %c", key);
        pen_printf(&pen, open ? ROLE_SELECTED : ROLE_TEXT, " %s", tab->title);
        if (open)
            draw_opened(app->view, &pen);
        pen_text(&pen, open ? ROLE_SELECTED : ROLE_TEXT, " ");
    }
    pen.end--;
    if (app->view->type == &indices_view)
        draw_selection(&app->table, &pen);
}

void header_draw(const struct app *app, struct area *area)
{
    bool small = area->height < SMALL_HEIGHT;
    draw_cluster(&app->cluster, pen_at(area_inset(area_take_top(area, 1), 0, 1), 0));
    if (small)
        return;
    draw_counts(&app->cluster, &app->table, pen_at(area_inset(area_take_top(area, 1), 0, 1), 0));
    draw_banners(&app->cluster, area);
    draw_tabs(app, pen_at(area_take_top(area, 1), 0));
}
