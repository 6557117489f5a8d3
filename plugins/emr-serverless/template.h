/* Finding the run that a new one is modelled on. */
#ifndef FLINTOP_EMR_SERVERLESS_TEMPLATE_H
#define FLINTOP_EMR_SERVERLESS_TEMPLATE_H

#include "emr-serverless/api.h"

/* Refuses settings that describe only part of a run. */
int template_validate(struct flintop_job *job);
/* Gives a run as GetJobRun does, which the caller releases. One made from the settings has no jobRunId. */
int template_find(json_t **out, struct flintop_job *job);

#endif
