/* The first process of a job whose plugin delegates to Spark. Flint writes the heartbeats. This reads the
 * entry for the statement's outcome, and then looks after any stream that it started. */
#ifndef FLINTOP_BACKEND_SPARK_MONITOR_H
#define FLINTOP_BACKEND_SPARK_MONITOR_H

#include "core/config/settings.h"

/* `json` is a struct spark_task. */
int spark_monitor_main(const struct settings *settings, const json_t *json);

#endif
