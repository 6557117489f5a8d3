/* Asking the manager of a job on Spark about it, through a plugin. Every call blocks, for a limited time. */
#ifndef FLINTOP_BACKEND_SPARK_MANAGER_H
#define FLINTOP_BACKEND_SPARK_MANAGER_H

#include "core/config/settings.h"
#include "core/model/row.h"

/* Both lend from the row and the settings. The id is NULL if no manager can be asked. */
struct job_ref manager_current_job(const struct settings *settings, const struct index_row *row);
struct job_ref manager_pending_launch(const struct settings *settings, const struct index_row *row);

/* Fills each report, of which only `ref` is set. One about which its plugin has nothing to say is cleared.
 * Those that there was no time for get neither a state_text nor a problem. */
void manager_inspect(const struct settings *settings, struct job_report **reports, size_t count,
                     bool with_link);
/* The same for one job. The caller clears the report. */
struct job_report manager_inspect_one(const struct settings *settings, const struct job_ref *ref);
/* Only asks for it: the job may take long to end. */
MUST_CHECK int manager_cancel(const struct settings *settings, const struct job_ref *ref, struct error *err);
/* The end of the driver's log, for the caller to free; NULL if the plugin reads no logs. */
MUST_CHECK int manager_read_log(char **out, const struct settings *settings, const struct job_ref *ref,
                                struct error *err);
/* The time between two questions about a job that is being waited for. */
int64_t manager_interval_ms(const struct settings *settings);

#endif
