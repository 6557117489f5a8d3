/* The end of a run's driver log, from CloudWatch Logs or S3. */
#ifndef FLINTOP_EMR_SERVERLESS_DRIVER_LOG_H
#define FLINTOP_EMR_SERVERLESS_DRIVER_LOG_H

#include "emr-serverless/api.h"

/* Fills an empty buffer, with the run's passwords blanked out. ERROR_NOT_FOUND if there is no log. */
MUST_CHECK int driver_log_read(struct buffer *out, struct flintop_job *job, const json_t *run,
                               struct error *err);

#endif
