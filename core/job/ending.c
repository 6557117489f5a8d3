#include "core/job/ending.h"

#include <string.h>

#include "core/model/cause.h"

/* As Flint cuts it. */
#define ERROR_LIMIT 1000

void ending_retire_error(json_t *fields, const struct entry *entry)
{
    if (!entry || !entry->error)
        return;
    json_set_text(fields, "flintopPreviousError", entry->error);
    json_set_text(fields, "error", "");
}

static const char *retry_code(const char *cause, enum flintop_retry retry)
{
    enum outlook outlook = cause_of(cause)->outlook;
    if (retry == FLINTOP_RETRY_HELPS || (retry == FLINTOP_RETRY_UNKNOWN && outlook == OUTLOOK_HELPS))
        return "helps";
    return retry == FLINTOP_RETRY_FUTILE || outlook != OUTLOOK_UNKNOWN ? "futile" : "";
}

json_t *ending_set_error(json_t *fields, const struct entry *entry, const char *cause,
                         enum flintop_retry retry)
{
    char cut[ERROR_LIMIT + 1];
    text_copy(cut, sizeof cut, cause);
    text_repair_utf8(cut);
    ending_retire_error(fields, entry);
    json_object_set_new(fields, "error", json_sprintf("%s%s", cut, strlen(cause) > ERROR_LIMIT ? "..." : ""));
    json_set_text(fields, "flintopRetry", retry_code(cause, retry));
    json_set_int(fields, "flintopRetryOf", entry->job_start_ms);
    return fields;
}

json_t *ending_failed(const struct entry *entry, const char *cause)
{
    return ending_set_error(json_pack("{s:s}", "state", state_name(STATE_FAILED)), entry, cause,
                            FLINTOP_RETRY_UNKNOWN);
}

json_t *ending_fields(const struct entry *entry, bool streaming, const char *cause, enum flintop_retry retry,
                      int64_t now_ms)
{
    json_t *fields = json_object();
    json_set_text(fields, "state", state_name(streaming ? STATE_FAILED : STATE_ACTIVE));
    json_set_int(fields, "lastUpdateTime", now_ms);
    /* Never before the start, whatever the clock that gave that. */
    int64_t ended_ms = now_ms > entry->job_start_ms ? now_ms : entry->job_start_ms;
    if (!streaming)
        json_set_int(fields, "flintopRefreshFailedAt", cause ? ended_ms : 0);
    if (cause)
        return ending_set_error(fields, entry, cause, retry);
    ending_retire_error(fields, entry);
    json_set_int(fields, "lastRefreshCompleteTime", ended_ms);
    return fields;
}

bool ending_is_up_to(const struct entry *entry, const char *job_id)
{
    return entry && entry->state == STATE_REFRESHING && text_equal(entry->job_id, job_id);
}

json_t *ending_release_claim(json_t *fields)
{
    json_set_text(fields, "flintopClaimId", "");
    json_set_int(fields, "flintopClaimUntil", 0);
    return fields;
}
