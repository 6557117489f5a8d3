/* What flintop concludes from entry, data index, schedule and clock. */
#ifndef FLINTOP_MODEL_CONDITION_H
#define FLINTOP_MODEL_CONDITION_H

#include "core/model/row.h"

/* The first that fits wins. */
enum condition {
    CONDITION_UNKNOWN,
    CONDITION_REBUILDING,
    CONDITION_LEFTOVER,
    CONDITION_CORRUPTED,
    CONDITION_HOLLOW,
    CONDITION_UNTRACKED,
    CONDITION_FAILED,
    CONDITION_STALE,
    CONDITION_STUCK,
    CONDITION_DROPPED,
    CONDITION_BLOCKED,
    CONDITION_STALLED,
    CONDITION_BUSY,
    CONDITION_DISABLED,
    CONDITION_STOPPED,
    CONDITION_PAUSED,
    CONDITION_REFRESH_FAILED,
    CONDITION_UNSCHEDULED,
    CONDITION_OVERDUE,
    CONDITION_BEHIND,
    CONDITION_OK,
    CONDITION_COUNT,
};

/* The exit status of a monitoring check. */
enum severity {
    SEVERITY_OK,
    SEVERITY_WARNING,
    SEVERITY_CRITICAL,
    SEVERITY_UNKNOWN,
};

struct limits {
    int64_t stale_after_ms, stuck_after_ms, long_refresh_after_ms;
};

struct verdict {
    enum condition condition;
    enum severity severity;
    const char *fix; /* the advised subcommand, such as "recover"; or NULL */
    bool acked;      /* a live ack names this condition */
};

const char *condition_name(enum condition condition);
/* Ok or behind: nothing is wrong with its state or its job. */
bool condition_is_healthy(enum condition condition);
/* "ok", "warning", "critical", "unknown" */
const char *severity_name(enum severity severity);
/* Higher is worse: ok, warning, unknown, critical. */
int severity_rank(enum severity severity);
/* A transient state that the SQL plugin wrote carries no time, and is timed from `seen_still_ms` unless it is
 * `confirmed_still`. One that a local job of this installation held, now known dead, is stuck at once: the
 * job holds it if the write that began it gave jobStartTime and lastUpdateTime the same time. */
struct verdict row_judge(const struct index_row *row, const struct limits *limits, int64_t now_ms);
/* Whether the state is such a one, so that it must be read twice before it can be called stuck. */
bool row_is_untimed(const struct index_row *row);
/* The SQL plugin has turned auto refresh off, and then failed to cancel the stream. */
bool row_is_half_paused(const struct index_row *row);
/* For a row with an entry: how long it has been in its state; and since it was last refreshed or scheduled.
 */
int64_t row_state_age_ms(const struct index_row *row, int64_t now_ms);
int64_t row_unrefreshed_ms(const struct index_row *row, int64_t now_ms);
/* The condition in a sentence. The caller frees it. */
char *row_explain(const struct index_row *row, const struct verdict *verdict, int64_t now_ms);
/* -1 unless its job should be beating, or was when it failed. */
int64_t row_heartbeat_age_ms(const struct index_row *row, int64_t now_ms);

enum severity condition_severity(enum condition condition);
/* False for an unknown name. */
bool condition_parse(enum condition *out, const char *name);

#endif
