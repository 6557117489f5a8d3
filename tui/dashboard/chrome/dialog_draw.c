/* How the dialog looks in each of its phases. */
#include "tui/dashboard/chrome/box.h"
#include "tui/dashboard/chrome/dialog.h"

#define DIALOG_WIDTH 104
#define LEGIBLE_WIDTH 16

static void draw_planning(const struct dialog *dialog, struct area inside)
{
    struct pen pen = pen_at(inside, 1);
    pen_text(&pen, ROLE_TEXT, "Reading the cluster to make the plan");
    if (dialog->target_count > 1) {
        size_t planned = *dialog->planned;
        pen_printf(&pen, ROLE_GRAPH, "  %s", format_bar(planned, dialog->target_count, 16).text);
        pen_printf(&pen, ROLE_TEXT, " %zu/%zu", planned, dialog->target_count);
    }
}

static void draw_hints(const struct dialog *dialog, struct pen pen)
{
    if (dialog->phase == DIALOG_ANSWERED) {
        pen_text(&pen, ROLE_BUSY, "Starting  ");
        pen_hint(&pen, "Esc", "Cancel");
        return;
    }
    if (dialog->phase == DIALOG_ASKING)
        pen_hint(&pen, dialog_needs_sure_key(dialog) ? "Ctrl-Y" : dialog->phrase ? "Enter" : "y", "Confirm");
    if (dialog->force_helps)
        pen_hint(&pen, (char[]){DIALOG_FORCE_KEY, '\0'}, "Plan again with force");
    if (dialog_spark_statement(dialog))
        pen_hint(&pen, (char[]){DIALOG_COPY_KEY, '\0'}, "Copy the statement");
    if (dialog->phase == DIALOG_ASKING && !dialog->phrase)
        pen_hint(&pen, "any other key", "Cancel");
    else
        pen_hint(&pen, "Esc", dialog->phase == DIALOG_REFUSED ? "Close" : "Cancel");
    if (dialog_overflows(dialog))
        pen_hint(&pen, "Up Down", "Scroll");
}

/* What stands between the plan and the keys: a countdown, or what to type. */
static void write_request(struct page *request, const struct dialog *dialog)
{
    if (dialog->phase == DIALOG_REFUSED && dialog->ready_ms)
        page_printf(request, ROLE_WARNING, NULL, "Planning again in %s, when the wait is over.",
                    duration_text(dialog->ready_ms - clock_now_ms() + SECOND_MS - 1).text);
    if (dialog->phase == DIALOG_ASKING && dialog_needs_sure_key(dialog))
        page_printf(request, ROLE_WARNING, NULL,
                    "The last keys looked like typing, so %s does not confirm this.",
                    dialog->phrase ? "Enter" : "y");
    if (dialog->phrase)
        page_printf(request, dialog->mistyped ? ROLE_CRITICAL : ROLE_TITLE, NULL, "%s %s",
                    dialog->mistyped ? "That is not it. Type" : "To confirm, type", dialog->phrase);
}

void dialog_draw(struct app *app, struct area screen)
{
    struct dialog *dialog = &app->dialog;
    int width = int_min(DIALOG_WIDTH, box_room(screen));
    struct page request = {0};
    write_request(&request, dialog);
    int request_height = page_height(&request, width - 3);
    int below = 2 + (request_height ? request_height + 1 : 0) + (dialog->phrase ? 1 : 0);
    enum role border = dialog->phrase                    ? ROLE_CRITICAL
                       : dialog->phase == DIALOG_REFUSED ? ROLE_WARNING
                                                         : ROLE_KEY;
    struct area inside = box_draw(app, screen, int_max(2, page_height(&dialog->text, width - 3)) + below,
                                  width, border, dialog->title);

    struct area keys = area_inset(area_take_bottom(&inside, below), 0, 1);
    if (dialog->phase == DIALOG_PLANNING)
        draw_planning(dialog, area_inset(inside, 0, 1));
    page_draw_scrolling(&dialog->text, inside);
    draw_hints(dialog, pen_at(area_take_bottom(&keys, 1), 0));
    area_take_top(&keys, 1);
    page_draw(&request, area_take_top(&keys, request_height));
    if (dialog->phrase) {
        struct pen pen = pen_at(keys, 0);
        pen_text(&pen, ROLE_KEY, "> ");
        editor_draw(&dialog->typed, &pen);
    }
    page_clear(&request);
    /* On a screen too small to show any of the plan, nothing can be confirmed. */
    dialog->seen |= dialog->phase != DIALOG_PLANNING && inside.height > 1 && inside.width >= LEGIBLE_WIDTH;
}
