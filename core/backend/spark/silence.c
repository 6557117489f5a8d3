#include "core/backend/spark/silence.h"

#include "core/base/clock.h"
#include "core/store/blocks.h"

int64_t silence_observe(struct silence *silence, struct http_client *http, const struct entry *entry)
{
    int64_t now_ms = clock_steady_ms();

    silence->log_blocked = false;
    if (!entry || !silence->counting || entry->last_update_ms != silence->last_update_ms) {
        silence->counting = entry != NULL;
        silence->last_update_ms = entry ? entry->last_update_ms : 0;
        silence->since_ms = silence->trusted_since_ms = now_ms;
    } else if (now_ms - silence->trusted_since_ms >= silence->trust_ms &&
               (blocks_on_log(&silence->log_blocked, http, entry->log) < 0 || silence->log_blocked)) {
        silence->since_ms = clock_steady_ms();
        return 0;
    }
    return now_ms - silence->since_ms;
}
