/* Finding a run that is queued or running under a name, whoever started it. */
#ifndef FLINTOP_EMR_SERVERLESS_LIVE_RUNS_H
#define FLINTOP_EMR_SERVERLESS_LIVE_RUNS_H

#include "emr-serverless/api.h"

/* Refuses, or with --force warns, if there is one besides the entry's own job. */
int live_runs_expect_none(struct flintop_job *job, const char *application, const char *name);

#endif
