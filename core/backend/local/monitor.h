/* A local job's first process. It runs the plugin in a child, and keeps the entry true to what that child
 * does. */
#ifndef FLINTOP_BACKEND_LOCAL_MONITOR_H
#define FLINTOP_BACKEND_LOCAL_MONITOR_H

#include "core/config/settings.h"

/* `json` is a struct job_task. */
int local_monitor_main(const struct settings *settings, const json_t *json);

#endif
