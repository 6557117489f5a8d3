/* The interactive screen. */
#ifndef FLINTOP_TUI_DASHBOARD_DASHBOARD_H
#define FLINTOP_TUI_DASHBOARD_DASHBOARD_H

#include "core/config/profiles.h"

/* Runs until the operator quits or a signal ends it, and gives that signal or 0. `input` lets it load another
 * profile. */
MUST_CHECK int dashboard_run(int *signal_number, const struct profile_list *profiles,
                             const struct settings_input *input, struct error *err);

#endif
