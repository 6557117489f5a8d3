#include "tui/dashboard/header.h"

#include <stdlib.h>

#include "tui/dashboard/actions/profiles.h"
#include "tui/dashboard/banners.h"
#include "tui/dashboard/state/view.h"

#define SMALL_HEIGHT 10
#define CLUSTER_LINES 3

static const enum role health_roles[] = {[HEALTH_UNKNOWN] = ROLE_DIM,
                                         [HEALTH_GREEN] = ROLE_OK,
                                         [HEALTH_YELLOW] = ROLE_WARNING,
                                         [HEALTH_RED] = ROLE_CRITICAL};

static void draw_freshness(const struct cluster *cluster, struct pen *pen)
{
    const struct watch_status *status = &cluster->status;
    int64_t now_ms = clock_now_ms();
    bool failing = status->problem.kind != ERROR_NONE;
    bool slow = cluster_is_slow(cluster);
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

/* How one of several clusters stands, in a word or two. */
static struct short_text cluster_standing(const struct cluster *cluster, enum role *role)
{
    const struct snapshot *snapshot = cluster->status.snapshot;
    struct time_text age = duration_text(clock_now_ms() - cluster->status.confirmed_ms);
    const char *trouble = cluster->status.problem.kind != ERROR_NONE ? "down"
                          : cluster->paused                          ? "paused"
                          : cluster_is_slow(cluster)                 ? "slow"
                                                                     : NULL;
    *role = cluster->status.problem.kind != ERROR_NONE ? ROLE_CRITICAL
            : trouble                                  ? ROLE_WARNING
                      : health_roles[snapshot ? snapshot->health : HEALTH_UNKNOWN];
    if (!snapshot)
        return format_text("%s", text_or(trouble, "connecting"));
    if (trouble)
        return format_text("%s, data %s old", trouble, age.text);
    return format_text("%s%s", text_or(health_name(snapshot->health), "up"),
                       cluster->settings->cluster.read_only ? ", read-only" : "");
}

static void draw_clusters(struct app *app, struct area *area, int most_lines)
{
    struct pen pen = pen_at(area_inset(area_take_top(area, 1), 0, 1), 0);
    pen_text(&pen, ROLE_TITLE, "flintop ");
    for (size_t i = 0; i < app->cluster_count; i++) {
        const struct cluster *cluster = &app->clusters[i];
        enum role role = ROLE_TEXT;
        struct short_text standing = cluster_standing(cluster, &role);
        struct short_text more = format_text("+%zu more", app->cluster_count - i);
        int reserve = most_lines == 1 && i + 1 < app->cluster_count ? text_width(more.text) + 2 : 0;
        if (int_min(text_width(cluster->label), LABEL_WIDTH) + text_width(standing.text) + 3 + reserve >
            pen_room(&pen)) {
            if (--most_lines == 0) {
                pen_text(&pen, ROLE_DIM, more.text);
                return;
            }
            pen = pen_at(area_inset(area_take_top(area, 1), 0, 1), 0);
        }
        int from_x = pen.x;
        cluster_draw_label(cluster, &pen);
        pen_printf(&pen, role, " %s  ", standing.text);
        app_add_hotspot(app, &pen, from_x, binding_of_action(ACTION_PROFILE),
                        cluster == app->table.only_cluster ? PROFILES_ALL : cluster->settings->profile);
    }
}

/* Worst first, as the table is. What does not fit is summed up, never cut off. */
static void draw_counts(const struct app *app, struct pen pen)
{
    const struct index_table *table = &app->table;
    if (app->cluster_count == 1 && app->clusters->watch_only)
        pen_tail(&pen, ROLE_WARNING, format_text("watch only: %s", app->clusters->watch_only).text);
    if (table->size == 0 && !app->clusters->status.snapshot)
        return;
    size_t left = table->size;
    pen_text(&pen, ROLE_TITLE, format_indices(left).text);
    for (size_t i = 0; i < table->condition_count; i++) {
        const struct verdict *worst = &table->conditions[i];
        size_t count = table->counts[worst->condition];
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

/* What narrows the table, for the end of the line of tabs. */
static struct short_text narrowing_text(const struct index_table *table)
{
    return format_text("%s%s%s%s%s", table->only_cluster ? table->only_cluster->label : "",
                       table->only_cluster ? " " : "", table->attention_only ? "attention " : "",
                       table->filter_text ? "/" : "", text_or(table->filter_text, ""));
}

static struct short_text opened_text(const struct view *view)
{
    return view->below ? format_text("%s > %s", opened_text(view->below).text, view->type->title)
                       : format_text(" %s", view->type->title);
}

static const struct binding *tab_at(int position)
{
    return binding_of_key('1' + position, 0);
}

static void draw_tabs(struct app *app, struct pen pen)
{
    bool in_table = app->view->type == &indices_view;
    const struct cursor *cursor = in_table ? &app->table.cursor : &app->view->cursor;
    bool narrowed = app->view->type->keys & KEYS_FILTER;
    struct short_text narrowing = narrowed ? narrowing_text(&app->table) : (struct short_text){""};
    struct short_text opened = opened_text(app->view);
    pen.end--;
    /* Asking for the row makes a view list its rows again, if the filter has changed. */
    if (narrowed && (view_row(app) || cursor->count > 0))
        pen_tail(&pen, ROLE_DIM, format_text("%zu/%zu", cursor->at + 1, cursor->count).text);
    /* Where there is too little room, the last tabs show only their digits. */
    int count = 0;
    while (tab_at(count))
        count++;
    int room = pen_room(&pen) - 3 * count - text_width(opened.text) - text_width(narrowing.text);
    for (int i = 0; i < count; i++) {
        const struct view_type *tab = tab_at(i)->view;
        bool open = view_tab(app)->type == tab;
        int from_x = pen.x;
        room -= open ? 0 : text_width(tab->title) + 1;
        pen_printf(&pen, open ? ROLE_SELECTED : ROLE_KEY, " %d", i + 1);
        if (open)
            pen_printf(&pen, ROLE_SELECTED, "%s ", opened.text);
        else
            pen_printf(&pen, ROLE_TEXT, " %s%s", room >= 0 ? tab->title : "", room >= 0 ? " " : "");
        app_add_hotspot(app, &pen, from_x, tab_at(i), NULL);
    }
    char *fitted = text_shorten(narrowing.text, pen_room(&pen), FIT_MIDDLE);
    pen_tail(&pen, ROLE_MARKED, fitted);
    free(fitted);
}

void header_draw(struct app *app, struct area *area)
{
    bool small = area->height < SMALL_HEIGHT;
    if (app->cluster_count > 1)
        draw_clusters(app, area, small ? 1 : CLUSTER_LINES);
    else
        draw_cluster(app->clusters, pen_at(area_inset(area_take_top(area, 1), 0, 1), 0));
    if (small)
        return;
    draw_counts(app, pen_at(area_inset(area_take_top(area, 1), 0, 1), 0));
    banners_draw(app, area);
    draw_tabs(app, pen_at(area_take_top(area, 1), 0));
}
