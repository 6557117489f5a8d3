#include "emr-serverless/pace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "emr-serverless/api.h"

#define LOCK_CHECK_MS 2
#define MOST_SCALE 1000
/* No queue is that long, so the clock has been set back. */
#define LONGEST_QUEUE_MS (10 * MINUTE_MS)

static int give_up(struct flintop_job *job)
{
    return job->host->fail(job, FLINTOP_RETRY_HELPS,
                           "stopped while waiting for its turn within EMR's rate limit");
}

int pace_lock_file(struct flintop_job *job, const char *name)
{
    const char *folder = job->host->state_folder(job);
    if (!folder)
        return -1;

    char *path = xasprintf("%s/" EMR_PLUGIN "-%s", folder, name);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        job->host->fail(job, FLINTOP_RETRY_UNKNOWN, "cannot open %s: %s", path, strerror(errno));
    free(path);
    while (file >= 0 && flock(file, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        if (!job->host->wait(job, -1, LOCK_CHECK_MS)) {
            close(file);
            return give_up(job);
        }
    }
    return file;
}

/* The file holds the time when the calls made so far will have been paid for. */
int pace_wait(struct flintop_job *job, const char *name, struct quota quota)
{
    int64_t scale = 1, paid_ms = 0;
    if (!text_to_int64(&scale, text_or(emr_setting(job, "quota_factor"), "1")) || scale < 1 ||
        scale > MOST_SCALE)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "plugin." EMR_PLUGIN ".quota_factor must be a whole number from 1 to %d",
                               MOST_SCALE);
    int file = pace_lock_file(job, name);
    if (file < 0)
        return -1;

    int64_t now_ms = clock_now_ms(), rate = quota.per_second * scale, cost_ms = (SECOND_MS + rate - 1) / rate;
    if (pread(file, &paid_ms, sizeof paid_ms, 0) != sizeof paid_ms || paid_ms < now_ms ||
        paid_ms > now_ms + LONGEST_QUEUE_MS)
        paid_ms = now_ms;
    paid_ms += cost_ms;
    if (pwrite(file, &paid_ms, sizeof paid_ms, 0) < 0)
        job->host->log(job, "calls are not paced: %s", strerror(errno));
    close(file);

    int64_t wait_ms = paid_ms - now_ms - quota.burst * scale * cost_ms;
    return wait_ms <= 0 || job->host->wait(job, -1, wait_ms) ? 0 : give_up(job);
}
