/* The plugins on the search path, and why any cannot be used. */
#ifndef FLINTOP_TUI_DASHBOARD_VIEWS_PLUGINS_H
#define FLINTOP_TUI_DASHBOARD_VIEWS_PLUGINS_H

#include "tui/dashboard/state/tasks.h"

/* A task's `work` and `clear`, on a struct plugin_list. */
MUST_CHECK int plugins_scan(void *data, const struct task_context *context, struct error *err);
void plugins_scan_clear(void *data);

#endif
