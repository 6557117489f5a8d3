/* Every change made from this machine: who, when, cluster, plan and outcome. One JSON object a line, each
 * with its format; only ever appended to. An intent without an outcome is a change that was cut short. */
#ifndef FLINTOP_RUN_AUDIT_H
#define FLINTOP_RUN_AUDIT_H

#include "core/operation/execute.h"

#define AUDIT_FORMAT 1
#define AUDIT_FILE "audit.log"

/* `run` and `item` pair an intent with its outcome. */
struct audit_subject {
    const struct settings *settings;
    const char *by, *run;
    size_t item;
    const struct plan *plan;
};

/* On disk when it returns. If it fails, the plan must not be run. */
MUST_CHECK int audit_intent(const struct audit_subject *subject, struct error *err);
/* Visible when it returns; on disk with the next intent, or audit_sync. */
MUST_CHECK int audit_outcome(const struct audit_subject *subject, const struct outcome *outcome,
                             struct error *err);
MUST_CHECK int audit_sync(const struct settings *settings, struct error *err);

#endif
