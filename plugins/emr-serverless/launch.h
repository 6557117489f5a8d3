/* Starting a run of FlintJob: as a clone of the index's last run, or from a template. */
#ifndef FLINTOP_EMR_SERVERLESS_LAUNCH_H
#define FLINTOP_EMR_SERVERLESS_LAUNCH_H

#include <flintop/plugin.h>

int launch_plan(struct flintop_job *job);
int launch_run(struct flintop_job *job);

#endif
