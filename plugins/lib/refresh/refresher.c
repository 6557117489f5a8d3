#include "lib/refresh/refresher.h"

#include "lib/base/heap.h"
#include "lib/refresh/host_keys.h"
#include "lib/refresh/pass.h"
#include "lib/refresh/reconcile.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Files that are written or removed without pause must not hold a one-shot refresh for ever. */
enum {
    SETTLE_ROUNDS = 4,
    LISTING_ROUNDS = 4,
};

static void tell(const struct refresher *refresher, const char *text)
{
    struct flintop_job *job = refresher->job;
    (refresher->mode == REFRESHER_STREAMING ? job->host->log : job->host->warn)(job, "%s", text);
}

void refresher_notice(struct refresher *refresher, const char *format, ...)
{
    struct problem notice;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(notice.text, sizeof notice.text, format, arguments);
    va_end(arguments);
    uint64_t hash = XXH3_64bits(notice.text, strlen(notice.text));
    for (size_t i = 0; i < REFRESHER_NOTICES; i++)
        if (refresher->notices[i] == hash)
            return;
    if (refresher->notice_count < REFRESHER_NOTICES) {
        refresher->notices[refresher->notice_count] = hash;
        tell(refresher, notice.text);
    } else if (refresher->notice_count == REFRESHER_NOTICES) {
        tell(refresher, "further notices about the table's files are left out");
    }
    refresher->notice_count++;
}

static void tell_drops(struct refresher *refresher)
{
    if (!refresher->dropped)
        return;
    char *text = heap_format("skipped %" PRIu64 " malformed row%s (mode 'DROPMALFORMED'); the first: %s",
                             refresher->dropped, refresher->dropped == 1 ? "" : "s", refresher->first_drop);
    tell(refresher, text);
    free(text);
    free(refresher->first_drop);
    refresher->first_drop = NULL;
    refresher->dropped = 0;
}

static void tell_deletions(struct refresher *refresher)
{
    char *text = deletions_take_summary(&refresher->deletions);
    if (text)
        tell(refresher, text);
    free(text);
}

void refresher_hold(struct refresher *refresher, char *why)
{
    free(refresher->held);
    refresher->held = why;
}

int refresher_open(struct refresher *refresher, struct flintop_job *job, enum refresher_mode mode)
{
    struct problem problem;
    *refresher = (struct refresher){.job = job, .mode = mode, .forced = job->force};
    refresher->forcing = heap_format("flintop %s %s --force",
                                     mode == REFRESHER_STREAMING ? "recover" : "refresh", job->index->name);
    return recipe_open(&refresher->recipe, job->table, job->index, &problem) < 0
               ? problem_fail_job(job, &problem)
               : 0;
}

void refresher_close(struct refresher *refresher)
{
    tell_drops(refresher);
    tell_deletions(refresher);
    free(refresher->held);
    free(refresher->doubt);
    free(refresher->forcing);
    path_list_release(&refresher->unsettled);
    recipe_close(&refresher->recipe);
}

/* Sets `complete` if the ledger now accounts for the whole table. */
static int make_pass(struct refresher *refresher, const struct path_list *only, bool everything,
                     bool *complete)
{
    struct pass pass = {.refresher = refresher, .everything = everything};
    int result = pass_plan(&pass, only);
    /* Not before, since `only` may be this list. */
    path_list_release(&refresher->unsettled);
    if (result == 0 && (pass.task_count || pass.uncommitted))
        result = pass_run(&pass);
    *complete = result == 0 && pass.whole && !pass.partial && !refresher->job->host->stopping(refresher->job);
    pass_release(&pass);
    return result;
}

/* Lists the table again while files vanish under the pass, to learn whether they are gone. */
static int make_passes(struct refresher *refresher, const struct path_list *only, bool everything,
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
    bool numbered = refresher->recipe.covering != NULL;
    bool complete = false;
    uint64_t missing = 0, surplus = 0;
    if (refresher->doubt && reconcile_count_surplus(job, &surplus) < 0)
        return -1;
    if (surplus) {
        refresher_hold(
            refresher,
            heap_format("%s, and the checkpoint does not say where some rows came from, so the index is "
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
    tell_drops(refresher);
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

int refresher_pass(struct refresher *refresher, const struct path_list *only)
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
    tell_drops(refresher);
    tell_deletions(refresher);
    if (refresher->held)
        refresher_notice(refresher, "%s", refresher->held);
    job->host->checkpoint_put(job, HOST_KEY_WAITING, refresher->held);
    return result;
}

int refresher_settle(struct refresher *refresher)
{
    struct flintop_job *job = refresher->job;
    for (int round = 0; round < SETTLE_ROUNDS && refresher->unsettled.count; round++) {
        if (!job->host->wait(job, -1, FILE_STILL_MS + 1))
            return 0;
        if (refresher_pass(refresher, &refresher->unsettled) < 0)
            return -1;
    }
    return 0;
}

int refresher_run_once(struct flintop_job *job, enum refresher_mode mode)
{
    struct refresher refresher;
    bool done = refresher_open(&refresher, job, mode) == 0 && refresher_pass(&refresher, NULL) == 0 &&
                refresher_settle(&refresher) == 0;
    for (size_t i = 0; done && i < refresher.unsettled.count; i++)
        refresher_notice(&refresher, "%s is still being written; the rest of it is left for the next refresh",
                         refresher.unsettled.paths[i]);
    if (done && refresher.must_list)
        refresher_notice(&refresher,
                         "files keep vanishing while the table is read; what became of them is left for "
                         "the next refresh");
    if (done && refresher.held)
        done = job->host->fail(job, FLINTOP_RETRY_HELPS, "%s", refresher.held) == 0;
    refresher_close(&refresher);
    return done ? 0 : -1;
}
