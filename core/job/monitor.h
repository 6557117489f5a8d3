/* A job's first process. It runs the plugin in a child, and keeps the entry true to what that child does. */
#ifndef FLINTOP_JOB_MONITOR_H
#define FLINTOP_JOB_MONITOR_H

#include "core/config/settings.h"

#define MONITOR_ROLE "job"

/* The main function of that role; returns the exit status. */
int monitor_main(const struct settings *settings, const json_t *task);

#endif
