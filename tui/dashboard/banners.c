#include "tui/dashboard/banners.h"

#include <limits.h>
#include <stdlib.h>

#include "tui/dashboard/views/narrowing.h"

#define PROBLEM_LINES 2

/* A banner on the screen: one of a snapshot's, or that its cluster cannot be read. */
struct banner_line {
    const struct cluster *cluster;
    const struct banner *banner; /* NULL for the latter */
};

static int urgency(const struct banner_line *line)
{
    return line->banner ? severity_rank(line->banner->severity) : INT_MAX;
}

static void draw_banner(struct app *app, struct area *area, struct banner_line line, int most_lines,
                        int hidden)
{
    static const enum role roles[] = {[SEVERITY_OK] = ROLE_DIM,
                                      [SEVERITY_WARNING] = ROLE_WARNING_BANNER,
                                      [SEVERITY_CRITICAL] = ROLE_CRITICAL_BANNER,
                                      [SEVERITY_UNKNOWN] = ROLE_WARNING_BANNER};
    enum role role = line.banner ? roles[line.banner->severity] : ROLE_CRITICAL_BANNER;
    struct short_text more = hidden ? format_text("(+%d more) ", hidden) : (struct short_text){""};
    const char *lead = line.banner             ? ""
                       : line.cluster->watcher ? "Cannot read the cluster, still trying: "
                                               : "Cannot read the cluster: ";
    bool leads_on = line.banner && line.banner->filter;
    struct short_text key = format_text("%s Show ", action_key_text(ACTION_BANNER).text);
    int margin = leads_on ? text_width(key.text) : 0;
    struct page page = {0};
    page_printf(&page, role, NULL, "%s%s%s%s", more.text, app_name_cluster(app, line.cluster).text, lead,
                line.banner ? line.banner->text : line.cluster->status.problem.message);
    int height = page_height(&page, area->width - 2 - margin);
    struct area strip = area_take_top(area, int_min(height, most_lines));
    for (int i = 0; i < strip.height; i++) {
        struct pen pen = pen_at(strip, i);
        pen_cover(&pen, role);
        pen.x = pen.end;
        if (leads_on)
            app_add_hotspot(app, &pen, strip.left, binding_of_action(ACTION_BANNER),
                            narrowing_banner_name(line.cluster, line.banner).text);
    }
    struct pen first = pen_at(area_take_right(&strip, margin), 0);
    pen_text(&first, role, key.text);
    page_draw(&page, area_inset(strip, 0, 1));
    struct pen last = pen_at(strip, strip.height - 1);
    if (height > strip.height)
        pen_tail(&last, role, glyph(GLYPH_ELLIPSIS));
    page_clear(&page);
}

/* One cluster's come in its own order; those of several, the worst first. */
static size_t list_banners(struct banner_line **out, const struct app *app)
{
    struct banner_line *lines = NULL;
    size_t count = 0;
    for (const struct cluster *cluster = app->clusters; cluster < app->clusters + app->cluster_count;
         cluster++) {
        const struct snapshot *snapshot = cluster->status.snapshot;
        if (cluster->status.problem.kind != ERROR_NONE)
            *ARRAY_PUSH(lines, count) = (struct banner_line){cluster, NULL};
        for (size_t i = 0; snapshot && i < snapshot->banner_count; i++)
            *ARRAY_PUSH(lines, count) = (struct banner_line){cluster, &snapshot->banners[i]};
    }
    for (size_t i = 1; app->cluster_count > 1 && i < count; i++) {
        struct banner_line moved = lines[i];
        size_t at = i;
        for (; at > 0 && urgency(&lines[at - 1]) < urgency(&moved); at--)
            lines[at] = lines[at - 1];
        lines[at] = moved;
    }
    *out = lines;
    return count;
}

void banners_draw(struct app *app, struct area *area)
{
    struct banner_line *lines = NULL;
    size_t count = list_banners(&lines, app);
    /* With nothing in the table, there is room for the whole reason. */
    bool empty = app->table.size == 0 && count > 0 && !lines[0].banner;
    int floor = area->height - int_max(2, area->height / (empty ? 3 : 6));
    for (size_t i = 0; i < count && area->height > floor; i++) {
        int room = area->height - floor;
        int after = (int)(count - i - 1);
        int most_lines = int_max(1, room - after);
        draw_banner(app, area, lines[i],
                    lines[i].banner || empty ? most_lines : int_min(most_lines, PROBLEM_LINES),
                    room == 1 ? after : 0);
    }
    free(lines);
}
