/* For LD_PRELOAD: a machine whose clock is $WRONG_CLOCK_SECONDS ahead, or behind if that is negative. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t id, struct timespec *now) // NOLINT(readability-inconsistent-declaration-*)
{
    int rc = (int)syscall(SYS_clock_gettime, id, now);
    const char *seconds = getenv("WRONG_CLOCK_SECONDS");
    if (rc == 0 && id == CLOCK_REALTIME && seconds)
        now->tv_sec += strtol(seconds, NULL, 10);
    return rc;
}
