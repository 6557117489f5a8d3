/* One cluster that is being watched. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_CLUSTER_H
#define FLINTOP_TUI_DASHBOARD_STATE_CLUSTER_H

#include "core/base/clock.h"
#include "core/events/watcher.h"
#include "tui/dashboard/terminal/canvas.h"

struct cluster {
    const struct settings *settings;
    struct settings *loaded; /* `settings`, if the dashboard loaded them and must free them */
    struct watcher *watcher;
    struct watch_status status; /* holds a reference to the last snapshot */
    bool paused;
    const char *watch_only; /* why no index could be recovered from here, or NULL */
};

MUST_CHECK int cluster_open(struct cluster *out, const struct settings *settings, struct error *err);
void cluster_close(struct cluster *cluster);
/* Takes what the watcher has found. Returns whether that is a new snapshot. */
bool cluster_update(struct cluster *cluster);
/* The time to judge its rows by. While no fresh data comes it stands still, so that healthy jobs do not seem
 * to fall silent. */
int64_t cluster_time_ms(const struct cluster *cluster);
/* The profile's label, else its name, if there is either. */
void cluster_draw_label(const struct cluster *cluster, struct pen *pen);

#endif
