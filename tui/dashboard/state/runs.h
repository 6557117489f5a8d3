/* Starting confirmed work, and following this machine's runs, whoever started them. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_RUNS_H
#define FLINTOP_TUI_DASHBOARD_STATE_RUNS_H

#include "tui/dashboard/state/app.h"

struct runs {
    struct run_list list; /* newest first */
    bool list_wanted;     /* set it to look for runs that others have started */
    bool listed;
    struct task *reading;
    int64_t next_read_ms, next_poll_ms; /* steady */
};

/* Is told what came of a plan: the run that it started; or, with a NULL `run_id`, whether there was nothing
 * to do. */
typedef void plan_listener(struct app *app, const char *run_id, bool nothing_to_do);

struct runs *runs_new(void);
void runs_free(struct runs *runs);
/* Takes the batch. `listener` may be NULL. */
void runs_start(struct app *app, struct cluster *cluster, struct batch batch, plan_listener *listener);
/* Reads what is due, and returns when to call again, by the steady clock. */
int64_t runs_tick(struct app *app, struct cluster *cluster);

/* These lend, or give NULL. */
struct run_status *runs_find(const struct runs *runs, const char *id);
const struct run_status *runs_newest_alive(const struct runs *runs);
/* Of a live run, and not yet ended. */
const struct run_item *runs_item_of(const struct runs *runs, const struct index_row *row);

#endif
