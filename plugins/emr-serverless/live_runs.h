/* Finding a run that is queued or running under a name, whoever started it. */
#ifndef FLINTOP_EMR_SERVERLESS_LIVE_RUNS_H
#define FLINTOP_EMR_SERVERLESS_LIVE_RUNS_H

#include "emr-serverless/api.h"

/* If the model's application has one besides the entry's own job: refuses, or with --force has it cancelled.
 */
int live_runs_expect_none(struct flintop_job *job, const json_t *model, const char *name);

#endif
