/* One process for each cluster looks after all the streams that this machine has handed over to Spark. A
 * stream is a file in a folder, which that process removes once the stream is no longer its entry's job. */
#ifndef FLINTOP_BACKEND_SPARK_HANDOVER_H
#define FLINTOP_BACKEND_SPARK_HANDOVER_H

#include "core/backend/spark/watch.h"

/* For a monitor whose stream has beaten, and runs elsewhere. Starts that process, unless it runs. */
MUST_CHECK int handover_give(const struct spark_watch *watch, struct error *err);

bool handover_is_task(const json_t *task);
/* The main function of that process. */
int handover_main(const struct settings *settings, const json_t *task);

#endif
