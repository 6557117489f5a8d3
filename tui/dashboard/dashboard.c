/* The one loop: it waits for keys, signals, the watcher, finished tasks and the clock, and then paints. */
#include "tui/dashboard/dashboard.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tui/dashboard/actions/operate.h"
#include "tui/dashboard/actions/profiles.h"
#include "tui/dashboard/actions/search.h"
#include "tui/dashboard/actions/statements.h"
#include "tui/dashboard/actions/themes.h"
#include "tui/dashboard/footer.h"
#include "tui/dashboard/header.h"
#include "tui/dashboard/input.h"
#include "tui/dashboard/popups/dialog.h"
#include "tui/dashboard/popups/menu.h"
#include "tui/dashboard/popups/prompt.h"
#include "tui/dashboard/state/view.h"
#include "tui/dashboard/terminal/console.h"

static void paint(struct app *app)
{
    struct area area = console_begin_frame();
    struct area screen = area;
    free(app->hotspots);
    app->hotspots = NULL;
    app->hotspot_count = 0;
    header_draw(app, &area);
    footer_draw(app, &area);
    canvas_highlight(app->view->search.text);
    app->view->type->draw(app, app->view, area);
    canvas_highlight(NULL);
    if (app->menu)
        menu_draw(app, screen);
    if (app->dialog) {
        canvas_fade(area_inset(screen, 1, 0));
        dialog_draw(app, screen);
    }
    console_end_frame();
}

static int64_t earlier(int64_t a_ms, int64_t b_ms)
{
    return a_ms < b_ms ? a_ms : b_ms;
}

/* Does what is due, and returns how long the loop may sleep. */
static int tick(struct app *app)
{
    if (clock_steady_ms() >= app->notice.until_ms)
        app->notice.until_ms = 0;
    statements_tick(app);
    int64_t due_ms = view_tick(app);
    for (size_t i = 0; i < app->cluster_count; i++)
        due_ms = earlier(due_ms, runs_tick(app, &app->clusters[i]));
    if (app->dialog)
        due_ms = earlier(due_ms, dialog_tick(app));
    /* Ages tick together, on the second. */
    return int_max(0, (int)earlier(due_ms - clock_steady_ms(), SECOND_MS - clock_now_ms() % SECOND_MS));
}

/* Returns whether there was a new snapshot. */
static bool take_news(struct app *app, struct cluster *cluster)
{
    const struct snapshot *old = cluster->status.snapshot;
    size_t were_busy = old ? old->counts[CONDITION_BUSY] : SIZE_MAX;
    if (!cluster_update(cluster))
        return false;
    /* A command in another terminal may have begun a run. */
    if (cluster->status.snapshot->counts[CONDITION_BUSY] > were_busy)
        cluster->runs->list_wanted = true;
    if (index_table_update(&app->table, cluster) && app->bell)
        console_bell();
    return true;
}

static void name_selection(struct app *app)
{
    const struct table_row *row = view_row(app);
    for (struct cluster *cluster = app->clusters; cluster < app->clusters + app->cluster_count; cluster++)
        if (cluster->watcher)
            watcher_select(cluster->watcher, row && row->cluster == cluster ? row->row->index.name : NULL);
}

static void wait_and_react(struct app *app, int timeout_ms)
{
    enum {
        KEYS,
        SIGNALS,
        TASKS,
        WATCHERS
    };
    struct pollfd *watched = xcalloc(WATCHERS + app->cluster_count, sizeof *watched);
    watched[KEYS].fd = STDIN_FILENO;
    watched[SIGNALS].fd = console_signal_fd();
    watched[TASKS].fd = tasks_fd(app->tasks);
    for (size_t i = 0; i < app->cluster_count; i++)
        watched[WATCHERS + i].fd = app->clusters[i].watcher ? watcher_fd(app->clusters[i].watcher) : -1;
    for (size_t i = 0; i < WATCHERS + app->cluster_count; i++)
        watched[i].events = POLLIN;
    poll(watched, WATCHERS + app->cluster_count, timeout_ms);
    const struct pollfd sources[] = {watched[KEYS], watched[SIGNALS], watched[TASKS]};
    free(watched);
    int fatal_signal = console_take_signals();
    if (!fatal_signal && sources[KEYS].revents & (POLLHUP | POLLERR | POLLNVAL))
        fatal_signal = SIGHUP;
    if (fatal_signal) {
        /* No more letters can come, so a `y` stands. */
        if (fatal_signal == SIGHUP && dialog_yes_stands_ms(app->dialog))
            dialog_confirm(app);
        app_end(app, fatal_signal);
        return;
    }
    /* Before the keys are read, so that a `y` stands only if none had come by its time. */
    int64_t now_ms = clock_steady_ms();
    /* Keys first: they are about the picture that the operator saw. */
    if (sources[KEYS].revents || dialog_yes_stands_ms(app->dialog))
        input_read(app);
    int64_t yes_ms = dialog_yes_stands_ms(app->dialog);
    if (!app->ending && yes_ms && now_ms >= yes_ms)
        input_accept_yes(app);
    if (app->ending)
        return;
    /* A large snapshot takes some milliseconds. So a key is painted first, and waits for at most one; the
     * news that is left wakes the loop again at once. */
    for (size_t i = 0; i < app->cluster_count && !sources[KEYS].revents; i++)
        if (take_news(app, &app->clusters[i]))
            break;
    if (sources[TASKS].revents)
        tasks_finish(app->tasks, app);
    /* What was typed before a question is painted is no answer to it. */
    if (app->dialog && !dialog_was_seen(app->dialog))
        input_read(app);
}

MUST_CHECK static int run(struct app *app, const struct settings *settings, struct error *err)
{
    if (settings->ui.columns && columns_parse(&app->columns, settings->ui.columns, err) < 0)
        return error_prefix(err, "ui.columns");
    if (themes_load(app, settings, err) < 0 || tasks_new(&app->tasks, err) < 0 ||
        profiles_watch_first(app, err) < 0 || console_open(settings->ui.ascii, err) < 0)
        return -1;
    themes_apply(app);
    keyboard_take_mouse(app->mouse);
    prompt_load_history(app);
    while (!app->ending) {
        int timeout_ms = tick(app);
        paint(app);
        if (search_catch_up(app->view))
            paint(app);
        name_selection(app);
        wait_and_react(app, timeout_ms);
    }
    console_close();
    app->screen_gone = true;
    tasks_settle(app->tasks, app);
    bool work_goes_on = false;
    for (size_t i = 0; i < app->cluster_count; i++)
        work_goes_on |= runs_newest_alive(app->clusters[i].runs) != NULL;
    if (work_goes_on)
        app_tell(app, ROLE_TEXT, "confirmed work goes on; `flintop jobs` or the next dashboard shows it");
    return 0;
}

int dashboard_run(int *signal_number, const struct profile_list *profiles, const struct settings_input *input,
                  struct error *err)
{
    struct app *app = xcalloc(1, sizeof *app);
    app->input = input;
    const struct settings *settings = profiles->items[0];
    app->first_profiles = profiles;
    app->mouse = settings->ui.mouse;
    app->bell = settings->ui.bell;
    int rc = run(app, settings, err);
    *signal_number = app->ending_signal;
    prompt_free(app->prompt);
    menu_free(app->menu);
    dialog_free(app->dialog);
    operate_clear(app);
    profiles_stop_watching(app);
    tasks_free(app->tasks);
    page_clear(&app->notice.text);
    text_list_free(&app->history);
    text_list_free(&app->theme_folders);
    free(app->hotspots);
    free(app);
    return rc;
}
