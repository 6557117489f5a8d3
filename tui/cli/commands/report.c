/* flintop report */
#include <stdlib.h>

#include "core/events/handover.h"
#include "tui/cli/output.h"
#include "tui/cli/period.h"

int report_command(const struct invocation *call)
{
    struct period period;
    struct handover handover;
    struct error err;
    if (period_read(&period, call, &err) < 0)
        return output_usage("report", "%s", err.message);
    if (call->flags[FLAG_JSON] && call->flags[FLAG_MARKDOWN])
        return output_usage("report", "give --json or --markdown, not both");
    if (handover_read(&handover, call->http, period.since_ms, period.until_ms, &err) < 0)
        return output_error(&err);
    if (call->flags[FLAG_JSON]) {
        output_json(handover_json(&handover));
    } else {
        char *text =
            handover_print(&handover, call->flags[FLAG_MARKDOWN] ? HANDOVER_MARKDOWN : HANDOVER_TEXT);
        fputs(text, stdout);
        free(text);
    }
    int status = handover.snapshot ? STATUS_DONE : output_error(&handover.unread);
    handover_free(&handover);
    return status;
}
