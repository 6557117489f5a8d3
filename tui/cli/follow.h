/* Showing a run as it happens. */
#ifndef FLINTOP_TUI_CLI_FOLLOW_H
#define FLINTOP_TUI_CLI_FOLLOW_H

#include <stdio.h>

#include "core/config/settings.h"

/* Until it ends, or Ctrl-C. What was done goes to `results`, and all else to standard error. Returns the exit
 * status. */
int follow_run(const struct settings *settings, const char *id, FILE *results);

#endif
