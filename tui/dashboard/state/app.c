#include "tui/dashboard/state/app.h"

#include <stdio.h>
#include <stdlib.h>

#include "tui/dashboard/terminal/console.h"

#define NEWS_MS (8 * SECOND_MS)
/* What came of an action waits for an operator who looked away; a key clears it. */
#define OUTCOME_MS (10 * MINUTE_MS)
/* For this long a key does not clear bad news, since it may have been pressed before the news came. */
#define READING_MS (2 * SECOND_MS)

/* Takes `text`. */
static void tell(struct app *app, enum role role, char *text)
{
    if (app->screen_gone) {
        char *safe = text_printable(text, false);
        (void)fprintf(stderr, "flintop: %s\n", safe);
        free(safe);
    }
    if (!app->notice.until_ms)
        page_clear(&app->notice.text);
    page_add(&app->notice.text, role, NULL, text);
    free(text);
    int64_t now_ms = clock_steady_ms();
    app->notice.until_ms = now_ms + (role == ROLE_TEXT ? NEWS_MS : OUTCOME_MS);
    app->notice.safe_until_ms = role == ROLE_TEXT || role == ROLE_OK ? 0 : now_ms + READING_MS;
}

void app_tell(struct app *app, enum role role, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    app->notice.until_ms = 0;
    tell(app, role, text);
}

void app_tell_also(struct app *app, enum role role, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    tell(app, role, text);
}

void app_copy(struct app *app, const char *text)
{
    console_copy(text);
    app_tell(app, ROLE_OK, "Sent to the clipboard: %s", text);
}

void app_start_task(struct app *app, const struct cluster *cluster, const struct task_type *type, void *data,
                    struct task **handle)
{
    task_start(app->tasks, cluster->settings, type, data, handle);
}

void app_add_hotspot(struct app *app, const struct pen *pen, int from_x, const struct binding *binding,
                     const char *argument)
{
    if (app->mouse)
        *ARRAY_PUSH(app->hotspots, app->hotspot_count) =
            (struct hotspot){{pen->y, from_x, 1, int_min(pen->x, pen->end) - from_x},
                             binding,
                             format_text("%s", text_or(argument, ""))};
}

struct short_text app_name_cluster(const struct app *app, const struct cluster *cluster)
{
    return app->cluster_count > 1 ? format_text("%s: ", cluster->label) : (struct short_text){""};
}

bool app_has_popup(const struct app *app)
{
    return app->prompt || app->menu || app->dialog;
}

void app_end(struct app *app, int signal_number)
{
    app->ending = true;
    app->ending_signal = signal_number;
}
