#include "tests/integration/healing.h"

#include <signal.h>

int policy_runs(struct sandbox *box)
{
    const char *path = sandbox_text(box, "%s/audit.log", box->state_dir);
    return count_in(sandbox_read(box, path), "\"event\":\"intent\",\"by\":\"policy heal (");
}

void end_job(struct sandbox *box, const char *index)
{
    int64_t pid = dig_int(job_of(box, index), "pid");
    assert_true(pid > 1);
    assert_int_equal(kill((pid_t)pid, SIGKILL), 0);
}

json_t *report_elsewhere(struct sandbox *box)
{
    return sandbox_json(box, "%s",
                        ASSERT_EXIT(run_elsewhere(box, WORDS("report", "--since", "12h", "--json")), 0)->out);
}
