#include "tui/dashboard/popups/box.h"

#include <stdlib.h>

int box_room(struct area screen)
{
    return int_max(0, screen.width - 4);
}

struct area box_draw(const struct cluster *cluster, struct area screen, int height, int width,
                     enum role border, const char *title)
{
    struct area box = {.height = int_min(height + 2, screen.height),
                       .width = int_min(width + 2, screen.width)};
    box.top = screen.top + (screen.height - box.height) / 2;
    box.left = screen.left + (screen.width - box.width) / 2;
    canvas_blank(box.left > 0 ? area_inset(box, 0, -1) : box);
    canvas_box(box, border);

    struct pen top = pen_at(area_inset(box, 0, 2), 0);
    if (cluster)
        cluster_draw_label(cluster, &top);
    char *fitted = text_shorten(title, pen_room(&top) - 2, FIT_MIDDLE);
    pen_printf(&top, ROLE_TITLE, " %s ", fitted);
    free(fitted);

    struct pen bottom = pen_at(area_inset(box, 0, 2), box.height - 1);
    char *url =
        cluster ? text_shorten(cluster->settings->cluster.url, pen_room(&bottom) - 2, FIT_MIDDLE) : NULL;
    if (url)
        pen_tail(&bottom, ROLE_DIM, format_text(" %s ", url).text);
    free(url);
    return area_inset(box, 1, 1);
}
