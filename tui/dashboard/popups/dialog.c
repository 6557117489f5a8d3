#include "tui/dashboard/popups/dialog.h"

#include <stdlib.h>
#include <string.h>

#include "tui/dashboard/popups/box.h"
#include "tui/dashboard/widgets/editor.h"

/* A longer title may be shortened, so the plan says it again. */
#define UNCUT_TITLE_WIDTH 52
#define DIALOG_WIDTH 104
#define LEGIBLE_WIDTH 16
#define PLANNING_FRAME_MS 100
#define FORCE_KEY '!'
#define COPY_KEY 'c'
/* It cannot be part of a word, so it confirms at once, whatever came before. */
#define CONFIRM_NOW_KEY PRESS_CONTROL('Y')

enum dialog_phase {
    DIALOG_PLANNING,
    DIALOG_ASKING,
    DIALOG_ANSWERED, /* `y` was pressed, and may yet turn out to begin a word */
    DIALOG_REFUSED,
};

struct dialog {
    enum dialog_phase phase;
    struct cluster *cluster;
    char *title;
    struct page text;
    bool seen;    /* this phase has been painted */
    char *phrase; /* to be typed; NULL when `y` is enough */
    struct editor typed;
    bool mistyped;
    bool amid_typing;  /* it may have been opened by a letter of some word */
    int64_t accept_ms; /* steady; when DIALOG_ANSWERED ends, and 0 before that phase */
    int key_after_yes; /* waits to be acted on until then; or 0 */
    void (*confirm)(struct app *app, struct cluster *cluster, const char *subject); /* NULL for a plan */
    char *subject;

    /* Of a plan */
    struct task *planning;
    const _Atomic size_t *planned; /* lent by the task, while planning */
    size_t target_count;
    plan_listener *listener;
    /* The operator expects to type a name. If the plan is refused instead, that name must not be taken for
     * keys. */
    bool expects_typing;
    struct targets targets;
    struct batch batch;
    bool force_helps;
    int64_t ready_ms; /* when waiting would end the first refusal, or 0 */
};

struct planning_work {
    struct targets targets;
    struct batch batch;
    _Atomic size_t planned;
};

static void count_planned(void *context, size_t done)
{
    ((struct planning_work *)context)->planned = done;
}

MUST_CHECK static int make_plans(void *data, const struct task_context *context, struct error *err)
{
    (void)err;
    struct planning_work *work = data;
    batch_make(&work->batch, context->http, work->targets.requests, work->targets.count, count_planned, work);
    return 0;
}

static void clear_planning(void *data)
{
    struct planning_work *work = data;
    targets_clear(&work->targets);
    batch_free(&work->batch);
}

static enum role plan_line_role(const char *line)
{
    line += strspn(line, " -");
    if (strncasecmp(line, "warning", strlen("warning")) == 0)
        return ROLE_WARNING;
    return strncasecmp(line, "refused", strlen("refused")) == 0 ? ROLE_CRITICAL : ROLE_TEXT;
}

static void describe_batch(struct dialog *dialog)
{
    size_t hidden = dialog->targets.hidden;
    if (hidden > 0)
        page_printf(&dialog->text, ROLE_WARNING, NULL, "This includes %zu marked %s that the filter hides.",
                    hidden, hidden == 1 ? "index" : "indices");
    if (dialog->targets.elsewhere > 0)
        page_printf(&dialog->text, ROLE_WARNING, NULL,
                    "A plan covers one cluster. Marked elsewhere, and left for another plan: %s.",
                    format_indices(dialog->targets.elsewhere).text);
    char *text = batch_print(&dialog->batch);
    for (char *rest = text; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        bool in_title =
            line == text && strcasecmp(line, dialog->title) == 0 && text_width(line) <= UNCUT_TITLE_WIDTH;
        page_add(&dialog->text, plan_line_role(line), NULL, in_title ? "" : line);
    }
    free(text);
}

static void find_ways_past_refusal(struct dialog *dialog)
{
    int64_t now_ms = clock_now_ms();
    for (size_t i = 0; i < dialog->batch.count; i++) {
        const struct plan *plan = dialog->batch.plans[i];
        if (plan->verdict != PLAN_REFUSED)
            continue;
        dialog->force_helps |= plan->force_helps && !dialog->targets.requests[0].force;
        if (plan->ready_ms > now_ms && (dialog->ready_ms == 0 || plan->ready_ms < dialog->ready_ms))
            dialog->ready_ms = plan->ready_ms;
    }
}

/* What must be typed. A drop asks for the name even if its plan only removes a leftover entry. */
static char *phrase_of(const struct dialog *dialog)
{
    char *phrase = batch_phrase(&dialog->batch);
    if (!phrase && dialog->expects_typing && dialog->batch.count == 1)
        phrase = xstrdup(dialog->batch.plans[0]->index);
    /* As it is shown, since a control character cannot be typed. */
    char *typable = phrase ? text_printable(phrase, false) : NULL;
    free(phrase);
    return typable;
}

void dialog_free(struct dialog *dialog)
{
    if (!dialog)
        return;
    task_cancel(dialog->planning);
    free(dialog->title);
    free(dialog->phrase);
    free(dialog->subject);
    page_clear(&dialog->text);
    editor_clear(&dialog->typed);
    targets_clear(&dialog->targets);
    batch_free(&dialog->batch);
    free(dialog);
}

static void dialog_close(struct app *app)
{
    dialog_free(app->dialog);
    app->dialog = NULL;
}

/* In place of the one that is open, if any. Takes `title`. */
static struct dialog *dialog_open(struct app *app, struct cluster *cluster, char *title)
{
    struct dialog *dialog = xcalloc(1, sizeof *dialog);
    dialog->cluster = cluster;
    dialog->title = title;
    dialog->amid_typing =
        (app->dialog && app->dialog->amid_typing) || typing_is_under_way(&app->typing, clock_steady_ms());
    dialog_close(app);
    return app->dialog = dialog;
}

static void show_plans(struct app *app, void *data, const struct error *failure)
{
    struct planning_work *work = data;
    struct dialog *dialog = app->dialog;
    bool nothing = work->batch.count == 1 && work->batch.plans[0]->verdict == PLAN_NOTHING;
    if (failure || (nothing && (dialog->listener || !dialog->expects_typing))) {
        app_tell(app, failure ? ROLE_CRITICAL : ROLE_OK, "%s: %s", dialog->title,
                 failure ? failure->message : work->batch.plans[0]->reason);
        if (dialog->listener)
            dialog->listener(app, NULL, !failure);
        dialog_close(app);
        return;
    }
    dialog->targets = targets_take(&work->targets);
    dialog->batch = work->batch;
    work->batch = (struct batch){0};
    dialog->phase = batch_ready_count(&dialog->batch) > 0 ? DIALOG_ASKING : DIALOG_REFUSED;
    dialog->phrase = dialog->phase == DIALOG_ASKING ? phrase_of(dialog) : NULL;
    dialog->seen = false;
    find_ways_past_refusal(dialog);
    describe_batch(dialog);
}

static const struct task_type planning_task = {
    .work = make_plans, .finish = show_plans, .clear = clear_planning, .needs_http = true};

void dialog_plan(struct app *app, struct targets targets)
{
    struct planning_work *work = xcalloc(1, sizeof *work);
    work->targets = targets;
    struct dialog *dialog = dialog_open(app, targets.cluster, targets_title(&targets));
    dialog->target_count = targets.count;
    dialog->listener = targets.listener;
    dialog->expects_typing = targets.requests->operation->destroys || targets.requests->force;
    dialog->planned = &work->planned;
    app_start_task(app, dialog->cluster, &planning_task, work, &dialog->planning);
}

void dialog_ask(struct app *app, struct cluster *cluster, const char *title, const char *text,
                void (*confirm)(struct app *app, struct cluster *cluster, const char *subject),
                const char *subject)
{
    struct dialog *dialog = dialog_open(app, cluster, xstrdup(title));
    dialog->phase = DIALOG_ASKING;
    dialog->confirm = confirm;
    dialog->subject = xstrdup(subject);
    page_add(&dialog->text, ROLE_TEXT, NULL, text);
}

static void plan_again(struct app *app, bool force)
{
    struct targets targets = targets_take(&app->dialog->targets);
    for (size_t i = 0; i < targets.count; i++)
        targets.requests[i].force |= force;
    targets_update_stillness(&targets, &app->table);
    dialog_plan(app, targets);
}

int64_t dialog_tick(struct app *app)
{
    if (app->dialog->phase == DIALOG_REFUSED && app->dialog->ready_ms &&
        clock_now_ms() > app->dialog->ready_ms)
        plan_again(app, false);
    if (app->dialog->planning)
        return clock_steady_ms() + PLANNING_FRAME_MS;
    return app->dialog->accept_ms ? app->dialog->accept_ms : INT64_MAX;
}

static void cancel(struct app *app)
{
    if (app->dialog->phase != DIALOG_REFUSED)
        app_tell(app, ROLE_TEXT, "Cancelled. Nothing was changed.");
    if (app->dialog->listener)
        app->dialog->listener(app, NULL, false);
    dialog_close(app);
}

int dialog_confirm(struct app *app)
{
    struct dialog *dialog = app->dialog;
    int waiting_key = dialog->key_after_yes;
    if (dialog->targets.from_marks)
        index_table_unmark(&app->table, dialog->cluster);
    if (dialog->confirm)
        dialog->confirm(app, dialog->cluster, dialog->subject);
    else
        runs_start(app, dialog->cluster, dialog->batch, dialog->listener);
    dialog->batch = (struct batch){0};
    dialog_close(app);
    return waiting_key;
}

int64_t dialog_yes_stands_ms(const struct dialog *dialog)
{
    return dialog ? dialog->accept_ms : 0;
}

bool dialog_was_seen(const struct dialog *dialog)
{
    return dialog->seen;
}

bool dialog_press_after_yes(struct app *app, struct keypress press)
{
    struct dialog *dialog = app->dialog;
    enum after_yes kind =
        press.pasted ? AFTER_YES_WORD : typing_after_yes(press.key, dialog->key_after_yes != 0);
    if (kind == AFTER_YES_WORD) {
        typing_note(&app->typing, press.key, KEY_USE_NONE, clock_steady_ms());
        cancel(app);
        app_tell_also(app, ROLE_WARNING,
                      "More text followed the y, so it was taken for typing. A y alone confirms.");
    } else if (kind == AFTER_YES_UNSURE) {
        dialog->key_after_yes = press.key;
        dialog->accept_ms = clock_steady_ms() + typing_next_letter_ms(&app->typing);
    }
    return kind != AFTER_YES_COMMAND;
}

/* Lends what a refusal says to run on Spark, or NULL. */
static const char *spark_statement_of(const struct dialog *dialog)
{
    return dialog->phase == DIALOG_REFUSED && dialog->batch.count == 1 ? dialog->batch.plans[0]->statement
                                                                       : NULL;
}

bool dialog_expects(const struct dialog *dialog, int key)
{
    if (key == 'y' || key == 'Y' || key == 'n' || key == 'N' || key == 'q')
        return true;
    return dialog->seen && (dialog->phrase || (key == FORCE_KEY && dialog->force_helps) ||
                            (key == COPY_KEY && spark_statement_of(dialog)));
}

static bool needs_ctrl_y(const struct dialog *dialog)
{
    /* Stray typing may hold a y or a count by chance, but not the name of an index. */
    return dialog->amid_typing && (!dialog->phrase || batch_ready_count(&dialog->batch) > 1);
}

static void answer_yes(struct app *app)
{
    if (needs_ctrl_y(app->dialog))
        return;
    app->dialog->phase = DIALOG_ANSWERED;
    app->dialog->accept_ms = clock_steady_ms() + typing_next_letter_ms(&app->typing);
}

/* As it was last drawn. */
static bool dialog_overflows(const struct dialog *dialog)
{
    return (int)dialog->text.line_count > dialog->text.height;
}

static void press_in_phrase(struct app *app, struct keypress press)
{
    struct dialog *dialog = app->dialog;
    dialog->mistyped = false;
    if (press.key != PRESS_ENTER && press.key != CONFIRM_NOW_KEY)
        editor_press(&dialog->typed, press);
    else if (press.pasted || (press.key == PRESS_ENTER && needs_ctrl_y(dialog)))
        return;
    else if (text_equal(editor_text(&dialog->typed), dialog->phrase))
        dialog_confirm(app);
    else
        dialog->mistyped = true;
}

void dialog_press(struct app *app, struct keypress press)
{
    struct dialog *dialog = app->dialog;
    if (press.key == PRESS_ESCAPE && !press.pasted) {
        cancel(app);
        return;
    }
    /* The mouse only scrolls here: a stray click neither confirms nor cancels. */
    if (press.key == PRESS_WHEEL_UP || press.key == PRESS_WHEEL_DOWN)
        page_scroll(&dialog->text, press.key == PRESS_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
    if (press.key >= PRESS_CLICK && press.key <= PRESS_WHEEL_DOWN)
        return;
    dialog->amid_typing |= typing_is_under_way(&app->typing, clock_steady_ms());
    if (dialog->phase == DIALOG_PLANNING || !dialog->seen || (press.pasted && !dialog->phrase))
        return;
    bool scrolls = press.key == PRESS_UP || press.key == PRESS_DOWN || press.key == PRESS_PAGE_UP ||
                   press.key == PRESS_PAGE_DOWN;
    if (scrolls && dialog_overflows(dialog))
        page_scroll(&dialog->text, action_of_key(press.key));
    else if (press.key == FORCE_KEY && dialog->force_helps && !editor_text(&dialog->typed)[0])
        plan_again(app, true);
    else if (dialog->phrase)
        press_in_phrase(app, press);
    else if (press.key == COPY_KEY && spark_statement_of(dialog))
        app_copy(app, spark_statement_of(dialog));
    else if (press.key == 'y' && dialog->phase == DIALOG_ASKING)
        answer_yes(app);
    else if (press.key == CONFIRM_NOW_KEY && dialog->phase == DIALOG_ASKING)
        dialog_confirm(app);
    else if (dialog->phase == DIALOG_ASKING || !dialog->expects_typing || press.key == PRESS_ENTER)
        cancel(app);
}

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
        pen_hint(&pen, needs_ctrl_y(dialog) ? "Ctrl-Y" : dialog->phrase ? "Enter" : "y", "Confirm");
    if (dialog->force_helps)
        pen_hint(&pen, (char[]){FORCE_KEY, '\0'}, "Plan again with force");
    if (spark_statement_of(dialog))
        pen_hint(&pen, (char[]){COPY_KEY, '\0'}, "Copy the statement");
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
    if (dialog->phase == DIALOG_ASKING && needs_ctrl_y(dialog))
        page_printf(request, ROLE_WARNING, NULL,
                    "The last keys looked like typing, so %s does not confirm this.",
                    dialog->phrase ? "Enter" : "y");
    if (dialog->phrase)
        page_printf(request, dialog->mistyped ? ROLE_CRITICAL : ROLE_TITLE, NULL, "%s %s",
                    dialog->mistyped ? "That is not it. Type" : "To confirm, type", dialog->phrase);
}

void dialog_draw(struct app *app, struct area screen)
{
    struct dialog *dialog = app->dialog;
    int width = int_min(DIALOG_WIDTH, box_room(screen));
    struct page request = {0};
    write_request(&request, dialog);
    int request_height = page_height(&request, width - 3);
    int below = 2 + (request_height ? request_height + 1 : 0) + (dialog->phrase ? 1 : 0);
    enum role border = dialog->phrase                    ? ROLE_CRITICAL
                       : dialog->phase == DIALOG_REFUSED ? ROLE_WARNING
                                                         : ROLE_KEY;
    struct area inside =
        box_draw(dialog->cluster, screen, int_max(2, page_height(&dialog->text, width - 3)) + below, width,
                 border, dialog->title);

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
