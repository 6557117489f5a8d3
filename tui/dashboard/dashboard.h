/* The interactive screen. */
#ifndef FLINTOP_TUI_DASHBOARD_DASHBOARD_H
#define FLINTOP_TUI_DASHBOARD_DASHBOARD_H

#include "core/config/settings.h"

/* Runs until the user quits, and returns the exit status. `input` lets it load another profile. */
int dashboard_run(const struct settings *settings, const struct settings_input *input);

#endif
