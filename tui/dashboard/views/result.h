/* The results of queries typed at the prompt. */
#ifndef FLINTOP_TUI_DASHBOARD_VIEWS_RESULT_H
#define FLINTOP_TUI_DASHBOARD_VIEWS_RESULT_H

#include "tui/dashboard/state/view.h"

extern const struct view_type result_view;

/* Adds what query_run gave, under the statement. */
void result_add(struct page *page, const char *statement, const json_t *table);

#endif
