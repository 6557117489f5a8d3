/* The monitor of a job whose plugin delegates to Spark. Flint writes the heartbeats. */
#ifndef FLINTOP_JOB_SPARK_MONITOR_H
#define FLINTOP_JOB_SPARK_MONITOR_H

#include "core/config/settings.h"

/* Called by monitor_main for a task whose "delegating" is true; returns the exit status. */
int spark_monitor_main(const struct settings *settings, const json_t *task);

#endif
