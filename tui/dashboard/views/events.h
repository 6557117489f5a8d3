/* What was seen and done, newest first. */
#ifndef FLINTOP_TUI_DASHBOARD_VIEWS_EVENTS_H
#define FLINTOP_TUI_DASHBOARD_VIEWS_EVENTS_H

#include "core/events/events.h"
#include "tui/dashboard/state/view.h"

/* For a view's `read`: with the shared history, if the context has a client. */
MUST_CHECK int events_read_for_view(struct event_list *out, const struct task_context *context,
                                    int64_t since_ms, struct error *err);

#endif
