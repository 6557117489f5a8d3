/* Which indices the table and the timeline show: by a filter, by need of attention, or by a banner. */
#ifndef FLINTOP_TUI_DASHBOARD_VIEWS_NARROWING_H
#define FLINTOP_TUI_DASHBOARD_VIEWS_NARROWING_H

#include "tui/dashboard/state/view.h"

void narrowing_ask_for_filter(struct app *app);
/* A prompt's `complete`. */
void narrowing_complete_filter(struct text_list *words, struct app *app, const char *before,
                               const char *start);
/* What chooses that banner in the menu below. */
struct short_text narrowing_banner_name(const struct cluster *cluster, const struct banner *banner);
/* Opens a menu of the banners; or with `at_once`, shows the indices of the only one. */
void narrowing_show_banner(struct app *app, bool at_once);
/* What Esc does: it undoes the filter, else the choice of attention or of a cluster, else the marks. */
void narrowing_undo(struct app *app);
/* For a table with no line. */
const char *narrowing_why_empty(const struct app *app);

#endif
