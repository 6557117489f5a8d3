#include <inttypes.h>

#include "core/base/clock.h"
#include "lib/job.h"
#include "lib/refresh/file_watcher.h"
#include "lib/refresh/pass_run.h"
#include "lib/refresh/reconcile.h"
#include "lib/refresh/refresh.h"

enum {
    RESCAN_MS = 30000,          /* for changes that inotify misses: on NFS, or behind a link */
    UNWATCHED_RESCAN_MS = 1000, /* when it cannot watch at all */
    REMOTE_INTERVAL_MS = 10000, /* an object store tells of no change */
    GATHER_MS = 10,             /* lets a file that has just appeared be filled */
    LONGEST_REST_MS = 200,
};

/* Files that are written or removed without pause must not hold a one-shot refresh for ever. */
enum {
    SETTLE_ROUNDS = 4,
    LISTING_ROUNDS = 4,
};

/* Sets `complete` if the checkpoint now accounts for the whole table. */
static int make_pass(struct refresher *refresher, const struct text_list *only, bool everything,
                     bool *complete)
{
    struct pass pass = {.refresher = refresher, .everything = everything};
    int result = pass_plan(&pass, only);
    /* Not before, since `only` may be this list. */
    text_list_free(&refresher->unsettled);
    if (result == 0 && (pass.task_count || pass.uncommitted))
        result = pass_run(&pass);
    *complete = result == 0 && pass.whole && !pass.partial && !refresher->job->host->stopping(refresher->job);
    pass_release(&pass);
    return result;
}

/* Lists the table again while files vanish under the pass, to learn whether they are gone. */
static int make_passes(struct refresher *refresher, const struct text_list *only, bool everything,
                       bool *complete)
{
    struct flintop_job *job = refresher->job;
    int result = make_pass(refresher, only, everything, complete);
    for (int round = 1;
         round < LISTING_ROUNDS && result == 0 && refresher->must_list && !job->host->stopping(job); round++)
        result = make_pass(refresher, NULL, everything && !refresher->location_is_sound, complete);
    return result;
}

/* Once in each job: an earlier one may have been killed between writing documents and recording them. */
static int reconcile(struct refresher *refresher)
{
    struct flintop_job *job = refresher->job;
    bool numbered = refresher->spec.covering != NULL;
    bool complete = false;
    uint64_t missing = 0, surplus = 0;
    if (refresher->doubt && reconcile_count_surplus(job, &surplus) < 0)
        return -1;
    if (surplus) {
        refresher_hold(
            refresher,
            xasprintf("%s, and the checkpoint does not say where some rows came from, so the index is "
                      "left as it is; bring the files back, or delete those rows (%" PRIu64 ") with `%s`",
                      refresher->doubt, surplus, refresher->forcing));
        return 0;
    }
    refresher->reconciled = true;
    if (reconcile_index(job, numbered, &refresher->deletions, &missing) < 0)
        return -1;
    if (!missing)
        return 0;
    refresher_notice(
        refresher, "the index lacks %" PRIu64 " of the documents written to it, so every file is read again",
        missing);
    refresher_tell_drops(refresher);
    int result = make_passes(refresher, NULL, true, &complete);
    if (!complete)
        return result;
    if (reconcile_index(job, numbered, &refresher->deletions, &missing) < 0)
        return -1;
    if (missing && !refresher->unsettled.count)
        return job->host->fail(job, FLINTOP_RETRY_UNKNOWN,
                               "the index lacks %" PRIu64 " of the documents just written "
                               "to it; something else deletes them, or an ingest pipeline drops them",
                               missing);
    return 0;
}

/* Looks at the files in `only`, or with NULL at the whole table, and commits what it changed. */
static int refresh_pass(struct refresher *refresher, const struct text_list *only)
{
    struct flintop_job *job = refresher->job;
    bool complete = false;
    int result = make_passes(refresher, only, refresher->mode == REFRESHER_FULL && !only, &complete);
    if (complete && !refresher->reconciled)
        result = reconcile(refresher);
    /* The operator forced what was known then, and not whatever happens later. */
    refresher->forced = false;
    if (refresher->mode != REFRESHER_STREAMING)
        return result;
    refresher_tell_drops(refresher);
    refresher_tell_deletions(refresher);
    if (refresher->held)
        refresher_notice(refresher, "%s", refresher->held);
    job->host->report_waiting(job, refresher->held);
    return result;
}

/* Gives unsettled files a few moments to become still. */
static int refresh_unsettled(struct refresher *refresher)
{
    struct flintop_job *job = refresher->job;
    for (int round = 0; round < SETTLE_ROUNDS && refresher->unsettled.count; round++) {
        if (!job->host->wait(job, -1, FILE_STILL_MS + 1))
            return 0;
        if (refresh_pass(refresher, &refresher->unsettled) < 0)
            return -1;
    }
    return 0;
}

int refresh_once(struct flintop_job *job, enum refresher_mode mode)
{
    struct refresher refresher;
    bool done = refresher_open(&refresher, job, mode) == 0 && refresh_pass(&refresher, NULL) == 0 &&
                refresh_unsettled(&refresher) == 0;
    for (size_t i = 0; done && i < refresher.unsettled.count; i++)
        refresher_notice(&refresher, "%s is still being written; the rest of it is left for the next refresh",
                         refresher.unsettled.items[i]);
    if (done && refresher.must_list)
        refresher_notice(&refresher,
                         "files keep vanishing while the table is read; what became of them is left for "
                         "the next refresh");
    if (done && refresher.held)
        done = job->host->fail(job, FLINTOP_RETRY_HELPS, "%s", refresher.held) == 0;
    refresher_close(&refresher);
    return done ? 0 : -1;
}

static int run_at_intervals(struct refresher *refresher, int64_t interval)
{
    struct flintop_job *job = refresher->job;
    int64_t left = 0;
    do {
        int64_t due = clock_steady_ms() + interval;
        if (refresh_pass(refresher, NULL) < 0 ||
            (interval > FILE_STILL_MS && refresh_unsettled(refresher) < 0))
            return -1;
        left = due - clock_steady_ms();
    } while (job->host->wait(job, -1, left > 0 ? left : 0));
    return 0;
}

static void watch_folder(void *context, const char *path)
{
    file_watcher_add_folder(context, path);
}

/* Waits for a change or for `due`, but at least until `rested`, so that a busy writer cannot keep a processor
 * busy too. False if the job must stop. */
static bool await_change(struct flintop_job *job, struct file_watcher *watcher, int64_t due, int64_t rested)
{
    for (int64_t now = clock_steady_ms(); now < due && !watcher->lost_track && !watcher->touched.count;
         now = clock_steady_ms()) {
        if (!job->host->wait(job, watcher->fd, due - now))
            return false;
        file_watcher_read(watcher);
    }
    int64_t rest = rested - clock_steady_ms();
    if (!job->host->wait(job, -1, rest > GATHER_MS ? rest : GATHER_MS))
        return false;
    file_watcher_read(watcher);
    return true;
}

static int follow(struct refresher *refresher, struct file_watcher *watcher)
{
    int64_t rescan_at = 0, due = 0, rested = 0;
    do {
        int64_t began = clock_steady_ms();
        bool whole = watcher->lost_track || began >= rescan_at;
        if (whole)
            file_watcher_restart(watcher);
        for (size_t i = 0; !whole && i < refresher->unsettled.count; i++)
            file_watcher_touch(watcher, refresher->unsettled.items[i]);
        if (refresh_pass(refresher, whole ? NULL : &watcher->touched) < 0)
            return -1;
        text_list_free(&watcher->touched);
        int64_t now = clock_steady_ms();
        if (whole)
            rescan_at = now + (watcher->watch_errno ? UNWATCHED_RESCAN_MS : RESCAN_MS);
        if (watcher->watch_errno)
            refresher_notice(refresher,
                             "cannot watch the table's folders (%s; see the limits under fs.inotify), so "
                             "they are listed every second",
                             strerror(watcher->watch_errno));
        due = refresher->unsettled.count ? now + FILE_STILL_MS : rescan_at;
        rested = now + (now - began < LONGEST_REST_MS ? now - began : LONGEST_REST_MS);
    } while (await_change(refresher->job, watcher, due, rested));
    return 0;
}

static int run_on_changes(struct refresher *refresher)
{
    struct file_watcher watcher;
    file_watcher_open(&watcher, refresher->spec.source.root);
    refresher->on_folder = watch_folder;
    refresher->folder_context = &watcher;
    int result = follow(refresher, &watcher);
    refresher->folder_context = NULL;
    file_watcher_close(&watcher);
    return result;
}

int refresh_stream(struct flintop_job *job)
{
    struct refresher refresher;
    int64_t interval = job->index->refresh_interval_ms;
    int result = refresher_open(&refresher, job, REFRESHER_STREAMING);
    if (interval <= 0 && refresher.spec.source.is_remote)
        interval = REMOTE_INTERVAL_MS;
    if (result == 0)
        result = interval > 0 ? run_at_intervals(&refresher, interval) : run_on_changes(&refresher);
    refresher_close(&refresher);
    return result;
}
