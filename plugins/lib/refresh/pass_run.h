/* Reads the files of a planned pass, and turns their rows into documents. */
#ifndef FLINTOP_PLUGINS_PASS_RUN_H
#define FLINTOP_PLUGINS_PASS_RUN_H

#include "lib/refresh/pass_plan.h"

/* Returns 0, also when the job was told to stop, or -1 with the cause given to the host. */
int pass_run(struct pass *pass);

#endif
