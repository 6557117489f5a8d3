/* What the end of a job writes to its entry. */
#ifndef FLINTOP_JOB_ENDING_H
#define FLINTOP_JOB_ENDING_H

#include <flintop/plugin.h>

#include "core/model/entry.h"

/* `cause` is NULL for a one-shot that succeeded. A stream that ends is `failed`; a one-shot returns to
 * `active`. */
struct entry_patch ending_patch(const struct entry *entry, bool streaming, const char *cause,
                                enum flintop_retry retry, int64_t now_ms);
/* Only the cause, with the earlier error kept as the previous one. */
struct entry_patch ending_error(const struct entry *entry, const char *cause, enum flintop_retry retry);
/* The word that is stored for whether a retry helps. */
const char *ending_retry_code(const char *cause, enum flintop_retry retry);
/* Whether the entry still says that this job is running. `entry` may be NULL. */
bool ending_is_up_to(const struct entry *entry, const char *job_id);

#endif
