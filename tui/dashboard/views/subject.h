/* The index or job that the details, documents and log views are about. */
#ifndef FLINTOP_TUI_DASHBOARD_VIEWS_SUBJECT_H
#define FLINTOP_TUI_DASHBOARD_VIEWS_SUBJECT_H

#include "core/poll/snapshot.h"
#include "tui/dashboard/widgets/page.h"

struct app;

struct subject {
    char *name, *datasource;
    char *job_id; /* when the log was opened from the list of jobs */
    struct page details, documents, log;
    char *log_path;
};

void subject_choose(struct app *app, const char *name, const char *datasource);
void subject_clear(struct subject *subject);
/* NULL when it is gone. */
const struct snapshot_row *subject_row(const struct app *app);
/* Keys that work on any index: operations, copying, and opening its views. `row` may be NULL. */
bool subject_act(struct app *app, enum action action, const struct snapshot_row *row);

#endif
