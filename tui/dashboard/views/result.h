/* The results of queries typed at the prompt. */
#ifndef FLINTOP_TUI_DASHBOARD_VIEWS_RESULT_H
#define FLINTOP_TUI_DASHBOARD_VIEWS_RESULT_H

#include "tui/dashboard/state/view.h"

extern const struct view_type result_view;

/* Adds a table in the form that query_run gives, under a heading. */
void result_add(struct page *page, const char *heading, const json_t *table);

#endif
