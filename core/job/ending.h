/* What the end of a job writes to its entry. */
#ifndef FLINTOP_JOB_ENDING_H
#define FLINTOP_JOB_ENDING_H

#include <flintop/plugin.h>

#include "core/model/entry.h"

/* `cause` is NULL for a one-shot that succeeded. A stream that ends is `failed`; a one-shot returns to
 * `active`. */
json_t *ending_fields(const struct entry *entry, bool streaming, const char *cause, enum flintop_retry retry,
                      int64_t now_ms);
/* For a stream on Spark. lastUpdateTime stays, since it is shown as the job's last heartbeat. */
json_t *ending_failed(const struct entry *entry, const char *cause);
/* Adds to `fields` those that record a cause, and returns it. */
json_t *ending_set_error(json_t *fields, const struct entry *entry, const char *cause,
                         enum flintop_retry retry);
/* Adds the fields that clear `error` and keep it as the previous one. */
void ending_retire_error(json_t *fields, const struct entry *entry);
/* Adds to `fields` those that end a claim, and returns it. */
json_t *ending_release_claim(json_t *fields);
/* Whether the entry still says that this job is running. `entry` may be NULL. */
bool ending_is_up_to(const struct entry *entry, const char *job_id);

#endif
