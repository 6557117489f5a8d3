#include "tui/cli/follow.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/run/run.h"
#include "tui/cli/command.h"
#include "tui/cli/interrupt.h"
#include "tui/cli/output.h"
#include "tui/cli/progress.h"
#include "tui/common/job_text.h"

/* The journal is read again after this share of the time it has been quiet: soon while a short run is under
 * way, and seldom during a long refresh. The run's end cuts a nap short. */
#define QUIET_SHARE 8
#define SHORTEST_NAP_MS 10
#define LONGEST_NAP_MS 100

struct follower {
    FILE *results;
    struct progress_line line;
};

static void print_outcome(const struct follower *follower, const struct run_item *item)
{
    if (item->result == RESULT_DONE)
        output_line(follower->results, "%s: %s", item->index, item->message);
    else
        output_line(stderr, "flintop: %s: %s %s: %s", item->index, item->operation->name,
                    item->result == RESULT_UNKNOWN ? "outcome unknown" : result_name(item->result),
                    item->message);
    fflush(follower->results);
}

static void on_line(void *context, const struct run_status *status, const struct journal_line *line)
{
    struct follower *follower = context;
    if (line->event == JOURNAL_FINISH)
        return;
    const struct run_item *item = &status->items[line->item];
    if (line->event == JOURNAL_STEP && status->count == 1) {
        progress_erase(&follower->line);
        output_line(stderr, "  [%zu/%zu] %s", item->steps_begun, item->step_count, line->text);
    } else if (line->event == JOURNAL_NOTE) {
        progress_erase(&follower->line);
        output_line(stderr, "  %s: %s", status->count == 1 ? "note" : item->index, line->text);
    } else if (line->event == JOURNAL_END) {
        progress_erase(&follower->line);
        print_outcome(follower, item);
    }
}

static void show_item(struct follower *follower, const struct run_status *status)
{
    const struct run_item *item = &status->items[0];
    bool counted = item->job_id && (item->progress.total > 0 || item->progress.rows > 0);
    char *text = counted ? job_progress_text(&item->progress)
                         : xasprintf("%s so far", duration_text(clock_now_ms() - status->started_ms).text);
    progress_show(&follower->line, counted ? job_progress_fraction(&item->progress) : -1, text);
    free(text);
}

static void show_bulk(struct follower *follower, const struct run_status *status)
{
    double done = 0;
    double planned = 0;
    for (size_t i = 0; i < status->count; i++) {
        const struct run_item *item = &status->items[i];
        planned += item->phase != RUN_SKIPPED;
        if (item->phase == RUN_ENDED)
            done += 1;
        else if (item->phase == RUN_RUNNING && job_progress_fraction(&item->progress) > 0)
            done += job_progress_fraction(&item->progress);
    }
    char *tally = run_tally(status);
    double elapsed_ms = (double)(clock_now_ms() - status->started_ms);
    char *text = done > 0 ? xasprintf("%s, ETA %s", tally,
                                      duration_text((int64_t)(elapsed_ms * (planned - done) / done)).text)
                          : xstrdup(tally);
    progress_show(&follower->line, planned > 0 ? done / planned : 0, text);
    free(text);
    free(tally);
}

static int report_leaving(const struct run_status *status)
{
    char *tally = run_tally(status);
    fputc('\n', stderr);
    output_line(stderr, "flintop: plan %s was confirmed, and goes on without this command (%s).", status->id,
                tally);
    output_line(stderr, "  To watch it: flintop jobs --follow %s", status->id);
    output_line(stderr, "  To stop it:  flintop jobs --stop %s", status->id);
    free(tally);
    return STATUS_SIGNALLED + interrupt_signal();
}

static void report_interrupted(const struct follower *follower, const struct run_status *status)
{
    for (size_t i = 0; i < status->count; i++)
        if (status->items[i].phase == RUN_ENDED && status->items[i].result == RESULT_UNKNOWN)
            print_outcome(follower, &status->items[i]);
}

/* A run that ended without a word, or whose job did, may have had no room to write one. */
static void report_log(const struct settings *settings, const struct run_status *status)
{
    char *folder = run_folder(settings, status->id);
    char *path = xasprintf("%s/log", folder);
    struct error err;
    if (file_append_line(path, "", false, &err) < 0)
        output_error(&err);
    else if (text_equal(status->ending, "interrupted"))
        output_line(stderr, "flintop: the process of plan %s ended early; its output is in %s", status->id,
                    path);
    free(path);
    free(folder);
}

static int report_end(const struct follower *follower, const struct settings *settings,
                      const struct run_status *status)
{
    size_t left = 0;
    for (size_t i = 0; i < status->count; i++)
        left += !run_item_is_done(&status->items[i]);
    if (left > 0 && text_equal(status->ending, "interrupted"))
        report_interrupted(follower, status);
    if (left > 0)
        report_log(settings, status);
    if (status->count > 1 || (left > 0 && !text_equal(status->ending, "finished"))) {
        char *tally = run_tally(status);
        output_line(stderr, "plan %s %s%s: %s", status->id, status->ending,
                    text_equal(status->ending, "halted") ? " after failures in a row" : "", tally);
        if (left > 0)
            output_line(stderr, "  To plan the rest afresh: flintop jobs --retry %s", status->id);
        free(tally);
    }
    return left > 0 ? STATUS_FAILED : STATUS_DONE;
}

int follow_run(const struct settings *settings, const char *id, FILE *results)
{
    struct journal_reader *reader;
    struct error err;
    if (journal_reader_new(&reader, settings, id, &err) < 0)
        return output_error(&err);
    interrupt_defer();
    struct follower follower = {.results = results};
    const struct run_status *status = journal_status(reader);
    char *folder = run_folder(settings, id);
    int64_t news_ms = clock_steady_ms();
    for (;;) {
        if (journal_read(reader, on_line, &follower))
            news_ms = clock_steady_ms();
        if (!status->alive || interrupt_signal())
            break;
        if (status->count == 1)
            show_item(&follower, status);
        else
            show_bulk(&follower, status);
        int64_t nap_ms = SHORTEST_NAP_MS + (clock_steady_ms() - news_ms) / QUIET_SHARE;
        process_nap(folder, nap_ms < LONGEST_NAP_MS ? (int)nap_ms : LONGEST_NAP_MS);
    }
    free(folder);
    progress_erase(&follower.line);
    int exit_status = status->alive ? report_leaving(status) : report_end(&follower, settings, status);
    journal_reader_free(reader);
    return exit_status;
}
