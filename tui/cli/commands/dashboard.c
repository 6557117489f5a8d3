/* flintop, with no command */
#include <unistd.h>

#include "tui/cli/command.h"
#include "tui/cli/output.h"
#include "tui/dashboard/dashboard.h"

int dashboard_command(const struct invocation *call)
{
    bool is_listing = !isatty(STDOUT_FILENO) || call->flags[FLAG_JSON];
    if (is_listing)
        return list_command(call);
    struct error err;
    int signal_number = 0;
    if (dashboard_run(&signal_number, &call->profiles, &call->input, &err) < 0)
        return output_error(&err);
    return signal_number ? STATUS_SIGNALLED + signal_number : STATUS_DONE;
}
