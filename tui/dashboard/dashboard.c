/* The one loop: it waits for keys, signals, the watcher, finished tasks and the clock, and then paints. */
#include "tui/dashboard/dashboard.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tui/dashboard/appearance.h"
#include "tui/dashboard/chrome/footer.h"
#include "tui/dashboard/chrome/header.h"
#include "tui/dashboard/cluster.h"
#include "tui/dashboard/input.h"
#include "tui/dashboard/terminal/console.h"

/* How often a bar moves while a bulk plan is being made. */
#define PLANNING_FRAME_MS 100

static void paint(struct app *app)
{
    struct area area = console_begin_frame();
    struct area screen = area;
    header_draw(app, &area);
    footer_draw(app, &area);
    view_of(view_current(app))->draw(app, area);
    if (app->modal == MODAL_MENU)
        menu_draw(app, screen);
    if (app->modal == MODAL_DIALOG) {
        canvas_fade(area_inset(screen, 1, 0));
        dialog_draw(app, screen);
    }
    console_end_frame();
}

/* Does what is due, and returns how long the loop may sleep. */
static int tick(struct app *app)
{
    if (clock_steady_ms() >= app->notice.until_ms)
        app->notice.until_ms = 0;
    dialog_tick(app);
    statements_tick(app);
    int64_t view_due_ms = view_tick(app);
    int64_t runs_due_ms = runs_tick(app);
    int64_t wait_ms = (view_due_ms < runs_due_ms ? view_due_ms : runs_due_ms) - clock_steady_ms();
    /* Ages tick together, on the second. */
    int64_t frame_ms = app->dialog.planned ? PLANNING_FRAME_MS : SECOND_MS - clock_now_ms() % SECOND_MS;
    if (app->dialog.phase == DIALOG_ANSWERED && app->dialog.accept_ms - clock_steady_ms() < frame_ms)
        frame_ms = app->dialog.accept_ms - clock_steady_ms();
    return int_max(0, (int)(wait_ms < frame_ms ? wait_ms : frame_ms));
}

static void wait_and_react(struct app *app, int timeout_ms)
{
    enum {
        KEYS,
        SIGNALS,
        WATCHER,
        TASKS
    };
    struct pollfd sources[] = {
        [KEYS] = {.fd = STDIN_FILENO, .events = POLLIN},
        [SIGNALS] = {.fd = console_signal_fd(), .events = POLLIN},
        [WATCHER] = {.fd = watcher_fd(app->cluster.watcher), .events = POLLIN},
        [TASKS] = {.fd = tasks_fd(app->tasks), .events = POLLIN},
    };
    int ready = poll(sources, COUNT_OF(sources), timeout_ms);
    int fatal_signal = console_take_signals();
    if (!fatal_signal && sources[KEYS].revents & (POLLHUP | POLLERR | POLLNVAL))
        fatal_signal = SIGHUP;
    if (fatal_signal) {
        /* No more letters can come, so a `y` stands. */
        if (fatal_signal == SIGHUP && app->dialog.phase == DIALOG_ANSWERED)
            dialog_confirm(app);
        app_end(app, fatal_signal);
        return;
    }
    /* Keys first: they are about the picture that the operator saw. */
    bool answered = app->dialog.phase == DIALOG_ANSWERED;
    if (sources[KEYS].revents || answered)
        input_read(app);
    if (!app->ending && app->dialog.phase == DIALOG_ANSWERED && clock_steady_ms() >= app->dialog.accept_ms)
        input_accept(app);
    if (app->ending)
        return;
    if (ready == 0 || sources[WATCHER].revents)
        cluster_update(app);
    if (sources[TASKS].revents)
        tasks_finish(app->tasks, app);
    /* What was typed before a question is painted is no answer to it. */
    if (app->modal == MODAL_DIALOG && !app->dialog.seen)
        input_read(app);
}

static int run(struct app *app, const struct settings *settings, struct error *err)
{
    if (appearance_load(app, settings, err) < 0 || tasks_new(&app->tasks, err) < 0 ||
        cluster_open(app, settings, err) < 0 || console_open(settings->ui.ascii, err) < 0)
        return -1;
    appearance_apply(app);
    history_load(&app->history, settings);
    while (!app->ending) {
        int timeout_ms = tick(app);
        paint(app);
        wait_and_react(app, timeout_ms);
    }
    console_close();
    app->screen_gone = true;
    tasks_settle(app->tasks, app);
    if (runs_newest_alive(&app->cluster.runs))
        app_tell(app, ROLE_TEXT, "confirmed work goes on; `flintop jobs` or the next dashboard shows it");
    return 0;
}

int dashboard_run(int *signal_number, const struct settings *settings, const struct settings_input *input,
                  struct error *err)
{
    struct app *app = xcalloc(1, sizeof *app);
    app->input = input;
    app->first_settings = settings;
    app->bell = settings->ui.bell;
    int rc = run(app, settings, err);
    *signal_number = app->ending_signal;
    cluster_close(app);
    tasks_free(app->tasks);
    prompt_clear(&app->prompt);
    menu_clear(&app->menu);
    dialog_clear(&app->dialog);
    page_clear(&app->notice.text);
    page_clear(&app->help);
    history_clear(&app->history);
    text_list_free(&app->theme_folders);
    free(app);
    return rc;
}
