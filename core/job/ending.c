#include "core/job/ending.h"

#include "core/model/cause.h"

const char *ending_retry_code(const char *cause, enum flintop_retry retry)
{
    enum outlook outlook = cause_of(cause)->outlook;
    if (retry == FLINTOP_RETRY_HELPS || (retry == FLINTOP_RETRY_UNKNOWN && outlook == OUTLOOK_HELPS))
        return "helps";
    return retry == FLINTOP_RETRY_FUTILE || outlook != OUTLOOK_UNKNOWN ? "futile" : "";
}

struct entry_patch ending_error(const struct entry *entry, const char *cause, enum flintop_retry retry)
{
    struct entry_patch patch = {0};
    patch_retire_error(&patch, entry->error);
    if (cause)
        patch_error(&patch, entry, cause, ending_retry_code(cause, retry));
    return patch;
}

struct entry_patch ending_patch(const struct entry *entry, bool streaming, const char *cause,
                                enum flintop_retry retry, int64_t now_ms)
{
    struct entry_patch patch = ending_error(entry, cause, retry);
    patch_state(&patch, streaming ? STATE_FAILED : STATE_ACTIVE);
    patch_update_time(&patch, now_ms);
    /* Never before the start, whatever the clock that gave that. */
    int64_t ended_ms = now_ms > entry->job_start_ms ? now_ms : entry->job_start_ms;
    if (!streaming)
        patch_refresh_failed(&patch, cause ? ended_ms : 0);
    if (!cause)
        patch_refresh_completed(&patch, ended_ms);
    return patch;
}

bool ending_is_up_to(const struct entry *entry, const char *job_id)
{
    return entry && entry->state == STATE_REFRESHING && text_equal(entry->job_id, job_id);
}
