#include "tui/dashboard/chrome/dialog.h"

#include <stdlib.h>
#include <string.h>

#include "tui/dashboard/actions/clipboard.h"
#include "tui/dashboard/app.h"

/* A longer title may be shortened, so the plan says it again. */
#define SURE_TITLE_WIDTH 52

struct planning_work {
    struct targets targets;
    struct batch batch;
    _Atomic size_t planned;
};

static void count_planned(void *context, size_t done)
{
    ((struct planning_work *)context)->planned = done;
}

static int make_plans(void *data, const struct task_tools *tools, struct error *err)
{
    (void)err;
    struct planning_work *work = data;
    batch_make(&work->batch, tools->http, work->targets.requests, work->targets.count, count_planned, work);
    return 0;
}

static void clear_planning(void *data)
{
    struct planning_work *work = data;
    targets_clear(&work->targets);
    batch_free(&work->batch);
}

static void start_run(struct app *app)
{
    if (app->dialog.targets.from_marks)
        index_table_unmark_all(&app->cluster.table);
    runs_start(app, app->dialog.batch, app->dialog.for_statement);
    app->dialog.batch = (struct batch){0};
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
    char *text = batch_print(&dialog->batch);
    for (char *rest = text; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        bool in_title =
            line == text && strcasecmp(line, dialog->title) == 0 && text_width(line) <= SURE_TITLE_WIDTH;
        page_add(&dialog->text, plan_line_role(line), NULL, in_title ? "" : line);
    }
    free(text);
}

static void note_ways_on(struct dialog *dialog)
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

/* A drop that comes down to cleaning up is still asked for as a drop. */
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

static void dialog_close(struct app *app)
{
    dialog_clear(&app->dialog);
    app->modal = MODAL_NONE;
}

static void show_plans(struct app *app, void *data, const struct error *failure)
{
    struct planning_work *work = data;
    struct dialog *dialog = &app->dialog;
    bool nothing = work->batch.count == 1 && work->batch.plans[0]->verdict == PLAN_NOTHING;
    if (failure || (nothing && (dialog->for_statement || !dialog->expects_typing))) {
        app_tell(app, failure ? ROLE_CRITICAL : ROLE_OK, "%s: %s", dialog->title,
                 failure ? failure->message : work->batch.plans[0]->reason);
        if (dialog->for_statement)
            statements_step_ended(app, !failure);
        dialog_close(app);
        return;
    }
    dialog->planned = NULL;
    dialog->targets = targets_take(&work->targets);
    dialog->batch = work->batch;
    work->batch = (struct batch){0};
    dialog->phase = batch_ready_count(&dialog->batch) > 0 ? DIALOG_ASKING : DIALOG_REFUSED;
    dialog->phrase = dialog->phase == DIALOG_ASKING ? phrase_of(dialog) : NULL;
    dialog->confirm = start_run;
    dialog->seen = false;
    note_ways_on(dialog);
    describe_batch(dialog);
}

static const struct task_type planning_task = {
    .work = make_plans, .finish = show_plans, .clear = clear_planning, .needs_http = true};

void dialog_plan(struct app *app, struct targets targets)
{
    struct planning_work *work = xcalloc(1, sizeof *work);
    work->targets = targets;
    bool amid_typing = app->dialog.amid_typing || typing_is_under_way(&app->typing, clock_steady_ms());
    dialog_clear(&app->dialog);
    app->dialog.amid_typing = amid_typing;
    app->dialog.title = targets_title(&targets);
    app->dialog.target_count = targets.count;
    app->dialog.for_statement = targets.from_statement;
    app->dialog.expects_typing =
        operation_info(targets.requests->operation)->destroys || targets.requests->force;
    app->dialog.planned = &work->planned;
    app->modal = MODAL_DIALOG;
    app_start_task(app, &planning_task, work);
}

void dialog_ask(struct app *app, const char *title, const char *text, void (*confirm)(struct app *app))
{
    app->dialog = (struct dialog){.phase = DIALOG_ASKING, .title = xstrdup(title), .confirm = confirm};
    app->dialog.amid_typing = typing_is_under_way(&app->typing, clock_steady_ms());
    page_add(&app->dialog.text, ROLE_TEXT, NULL, text);
    app->modal = MODAL_DIALOG;
}

void dialog_clear(struct dialog *dialog)
{
    free(dialog->title);
    free(dialog->phrase);
    page_clear(&dialog->text);
    editor_clear(&dialog->typed);
    targets_clear(&dialog->targets);
    batch_free(&dialog->batch);
    *dialog = (struct dialog){0};
}

static void plan_again(struct app *app, bool force)
{
    struct targets targets = targets_take(&app->dialog.targets);
    for (size_t i = 0; i < targets.count; i++)
        targets.requests[i].force |= force;
    targets_update_stillness(&targets, &app->cluster.table);
    dialog_plan(app, targets);
}

void dialog_tick(struct app *app)
{
    const struct dialog *dialog = &app->dialog;
    if (dialog->phase == DIALOG_REFUSED && dialog->ready_ms && clock_now_ms() > dialog->ready_ms)
        plan_again(app, false);
}

static void cancel(struct app *app)
{
    if (app->dialog.phase != DIALOG_REFUSED)
        app_tell(app, ROLE_TEXT, "Cancelled. Nothing was changed.");
    if (app->dialog.for_statement)
        statements_step_ended(app, false);
    task_cancel(app->tasks, &planning_task);
    dialog_close(app);
}

void dialog_withdraw(struct app *app)
{
    cancel(app);
    app_tell_also(app, ROLE_WARNING,
                  "More text followed the y, so it was taken for typing. A y alone confirms.");
}

void dialog_confirm(struct app *app)
{
    app->dialog.confirm(app);
    dialog_close(app);
}

bool dialog_expects(const struct dialog *dialog, int key)
{
    if (key == 'y' || key == 'Y' || key == 'n' || key == 'N' || key == 'q')
        return true;
    return dialog->seen && (dialog->phrase || (key == DIALOG_FORCE_KEY && dialog->force_helps) ||
                            (key == DIALOG_COPY_KEY && dialog_spark_statement(dialog)));
}

bool dialog_needs_sure_key(const struct dialog *dialog)
{
    /* Text may hold a count by chance, but not an index's name. */
    return dialog->amid_typing && (!dialog->phrase || batch_ready_count(&dialog->batch) > 1);
}

static void answer_yes(struct app *app)
{
    if (dialog_needs_sure_key(&app->dialog))
        return;
    app->dialog.phase = DIALOG_ANSWERED;
    app->dialog.accept_ms = clock_steady_ms() + typing_next_letter_ms(&app->typing);
}

const char *dialog_spark_statement(const struct dialog *dialog)
{
    return dialog->phase == DIALOG_REFUSED && dialog->batch.count == 1 ? dialog->batch.plans[0]->statement
                                                                       : NULL;
}

bool dialog_overflows(const struct dialog *dialog)
{
    return (int)dialog->text.line_count > dialog->text.height;
}

static void press_in_phrase(struct app *app, struct keypress press)
{
    struct dialog *dialog = &app->dialog;
    dialog->mistyped = false;
    if (press.key != PRESS_ENTER && press.key != DIALOG_SURE_KEY)
        editor_press(&dialog->typed, press);
    else if (press.pasted || (press.key == PRESS_ENTER && dialog_needs_sure_key(dialog)))
        return;
    else if (text_equal(editor_text(&dialog->typed), dialog->phrase))
        dialog_confirm(app);
    else
        dialog->mistyped = true;
}

void dialog_press(struct app *app, struct keypress press)
{
    struct dialog *dialog = &app->dialog;
    if (press.key == PRESS_ESCAPE && !press.pasted) {
        cancel(app);
        return;
    }
    dialog->amid_typing |= typing_is_under_way(&app->typing, clock_steady_ms());
    if (dialog->phase == DIALOG_PLANNING || !dialog->seen || (press.pasted && !dialog->phrase))
        return;
    bool scrolls = press.key == PRESS_UP || press.key == PRESS_DOWN || press.key == PRESS_PAGE_UP ||
                   press.key == PRESS_PAGE_DOWN;
    if (scrolls && dialog_overflows(dialog))
        page_scroll(&dialog->text, action_of_key(press.key, VIEW_HELP));
    else if (press.key == DIALOG_FORCE_KEY && dialog->force_helps && !editor_text(&dialog->typed)[0])
        plan_again(app, true);
    else if (dialog->phrase)
        press_in_phrase(app, press);
    else if (press.key == DIALOG_COPY_KEY && dialog_spark_statement(dialog))
        clipboard_copy(app, dialog_spark_statement(dialog));
    else if (press.key == 'y' && dialog->phase == DIALOG_ASKING)
        answer_yes(app);
    else if (press.key == DIALOG_SURE_KEY && dialog->phase == DIALOG_ASKING)
        dialog_confirm(app);
    else if (dialog->phase == DIALOG_ASKING || !dialog->expects_typing || press.key == PRESS_ENTER)
        cancel(app);
}
