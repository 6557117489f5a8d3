#include "core/job/follow.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/process.h"

enum stop observer_stop(const struct observer *observer)
{
    return observer && observer->stopping ? observer->stopping(observer->context) : STOP_NONE;
}

void observer_note(const struct observer *observer, const char *text)
{
    if (observer && observer->note)
        observer->note(observer->context, text);
}

struct job_status job_follow(const struct settings *settings, const char *id, struct job_wait wait,
                             const struct observer *observer)
{
    char *folder = job_folder(settings, id);
    int64_t started_ms = clock_steady_ms();
    struct job_status status = {.alive = true};
    for (size_t told = 0; status.alive && (wait.until_gone || !(status.under_way || status.result));) {
        int64_t waited_ms = clock_steady_ms() - started_ms;
        enum stop stop = observer_stop(observer);
        if ((stop != STOP_NONE && !wait.stops_job) || (wait.limit_ms && waited_ms > wait.limit_ms))
            break;
        if (stop == STOP_ASKED)
            job_cancel(settings, id);
        else if (stop == STOP_SIGNALLED)
            job_stop(settings, id);
        /* The job's end cuts a nap short, but its first beat has to be looked for. */
        process_nap(folder, !wait.until_gone && waited_ms < SECOND_MS ? 2 : 25);
        job_status_clear(&status);
        if (job_read(&status, settings, id, NULL) < 0)
            status.alive = process_is_alive(folder);
        for (; told < status.warnings.count; told++)
            observer_note(observer, status.warnings.items[told]);
    }
    free(folder);
    return status;
}
