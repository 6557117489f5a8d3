/* One cluster that is being watched. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_CLUSTER_H
#define FLINTOP_TUI_DASHBOARD_STATE_CLUSTER_H

#include "core/base/clock.h"
#include "core/events/watcher.h"
#include "tui/dashboard/state/lag_history.h"
#include "tui/dashboard/terminal/canvas.h"

#define LABEL_WIDTH 20

struct cluster {
    const struct settings *settings;
    struct settings *loaded; /* `settings`, if the dashboard loaded them and must free them */
    const char *label;       /* its label, else the name of its profile; or NULL */
    enum role label_role;
    struct watcher *watcher; /* NULL if it could not be started: `status.problem` says why */
    struct runs *runs;
    struct watch_status status; /* holds a reference to the last snapshot */
    struct lag_history lags;
    bool paused;
    const char *watch_only; /* why no index could be recovered from here, or NULL */
};

/* Even after a failure `out` can be shown, and must be closed. */
MUST_CHECK int cluster_open(struct cluster *out, const struct settings *settings, struct error *err);
void cluster_close(struct cluster *cluster);
/* Takes what the watcher has found. Returns whether that is a new snapshot. */
bool cluster_update(struct cluster *cluster);
/* The time to judge its rows by. While no fresh data comes it stands still, so that healthy jobs do not seem
 * to fall silent. */
int64_t cluster_time_ms(const struct cluster *cluster);
/* Whether a poll has been under way for long enough to point that out. */
bool cluster_is_slow(const struct cluster *cluster);
/* Whether a plugin is set up for this index, which must have a definition. */
bool cluster_can_start_job(const struct cluster *cluster, const struct index_row *row);
void cluster_poll_now(const struct cluster *cluster);
void cluster_draw_label(const struct cluster *cluster, struct pen *pen);

#endif
