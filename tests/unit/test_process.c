/* Waiting for a detached process. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/process.h"
#include "tests/support/support.h"

static pid_t start_sleeper(struct sandbox *box, useconds_t life)
{
    pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0)
        _exit(usleep(life));
    sandbox_write(box, "pid", sandbox_text(box, "%d\n", (int)pid));
    return pid;
}

static int64_t time_nap(const struct sandbox *box, int limit_ms)
{
    int64_t began = test_steady_ms();
    process_nap(box->dir, limit_ms);
    return test_steady_ms() - began;
}

static void a_nap_ends_with_the_process(void **state)
{
    pid_t pid = start_sleeper(*state, 100000);
    assert_true(time_nap(*state, 60000) < 30000);
    assert_int_equal(waitpid(pid, NULL, WNOHANG), pid);
    assert_in_range(time_nap(*state, 60000), 1, 30000);
}

static void a_nap_is_whole_while_the_process_runs_or_has_no_pid(void **state)
{
    assert_true(time_nap(*state, 20) >= 20);
    pid_t pid = start_sleeper(*state, 60000000);
    int64_t napped = time_nap(*state, 20);
    kill(pid, SIGKILL);
    assert_int_equal(waitpid(pid, NULL, 0), pid);
    assert_true(napped >= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(a_nap_ends_with_the_process),
        OFFLINE_TEST(a_nap_is_whole_while_the_process_runs_or_has_no_pid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
