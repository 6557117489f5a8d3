#include <inttypes.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "lib/documents/document.h"
#include "lib/job.h"
#include "lib/refresh/pass_writer.h"

/* A commit waits for all rows in flight, so it is not made often. */
enum {
    COMMIT_EVERY_MS = 15000,
    FEWEST_FILES_IN_PART = 5000,
    MOST_PARTS = 8,
};

#define MOST_RANGES 65536

/* OpenSearch rejects a row long after it was read, and names only its id. These lead back to its file and
 * line: each stands for documents of one file with consecutive numbers, from consecutive lines. */
struct line_range {
    char stem[DOCUMENT_ID_STEM];
    size_t task;
    uint64_t number, line; /* of the first */
};

struct rejection {
    size_t task;
    uint64_t number, line;
    char *cause, *id;
};

void writer_note_line(struct pass_writer *writer, const char *id, uint64_t number, uint64_t line)
{
    if (writer->range_count) {
        const struct line_range *last = &writer->ranges[writer->range_count - 1];
        if (last->task == writer->next && line - last->line == number - last->number)
            return;
    }
    struct line_range *range = ARRAY_PUSH(writer->ranges, writer->range_count);
    *range = (struct line_range){.task = writer->next, .number = number, .line = line};
    memcpy(range->stem, id, sizeof range->stem);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_ranges(const void *first, const void *second)
{
    const struct line_range *a = first, *b = second;
    int order = memcmp(a->stem, b->stem, sizeof a->stem);
    return order ? order : compare_numbers(a->number, b->number);
}

static int compare_rejections(const void *first, const void *second)
{
    const struct rejection *a = first, *b = second;
    return a->task == b->task ? compare_numbers(a->number, b->number) : compare_numbers(a->task, b->task);
}

/* Finds the file and line of a rejected row. The ranges must be sorted. */
static struct rejection locate(const struct pass_writer *writer, const struct flintop_rejection *report)
{
    const char *id = report->id;
    struct line_range wanted = {
        .number = writer->spec->covering ? strtoull(id + DOCUMENT_ID_STEM + 1, NULL, 10) : 0};
    memcpy(wanted.stem, id, sizeof wanted.stem);
    size_t low = 0, high = writer->range_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (compare_ranges(&writer->ranges[middle], &wanted) <= 0)
            low = middle;
        else
            high = middle;
    }
    const struct line_range *found = &writer->ranges[low];
    return (struct rejection){found->task, wanted.number, found->line + wanted.number - found->number,
                              xstrdup(report->cause), xstrdup(id)};
}

static char *describe(const struct pass_writer *writer, const struct rejection *rejection)
{
    const char *path = writer->pass->tasks[rejection->task].path,
               *unit = format_unit(writer->spec->source.format);
    if (writer->spec->covering)
        return xasprintf("%s, %s %" PRIu64 ": OpenSearch rejected the row: %s", path, unit, rejection->line,
                         rejection->cause);
    return xasprintf("%s, %s 1 onwards: OpenSearch rejected the file's summary, without which queries miss "
                     "the file: %s",
                     path, unit, rejection->cause);
}

static bool drop_row(struct pass_writer *writer, const struct rejection *rejection)
{
    struct refresher *refresher = writer->pass->refresher;
    struct file_record *after = &writer->pass->tasks[rejection->task].after;
    char *text = describe(writer, rejection);
    writer->job->host->log(writer->job, "skipped %s", text);
    if (writer->spec->covering && rejection->number < after->rows)
        after->rejected++;
    else
        after->documents = rejection->number; /* a summary, or a last record that is read again if it grows */
    refresher->dropped += writer->spec->covering || !after->rows ? 1 : after->rows;
    if (refresher->first_drop)
        free(text);
    else
        refresher->first_drop = text;
    /* An older row of the file may have this id. */
    return writer_check(writer, writer->job->host->delete_row(writer->job, rejection->id));
}

static void refuse_row(struct pass_writer *writer, const struct rejection *rejection)
{
    if (writer->refusal)
        return;
    char *text = describe(writer, rejection);
    writer->refusal = xasprintf("%s%s To skip such rows, set mode 'DROPMALFORMED'", text,
                                text_has_suffix(text, ".") ? "" : ".");
    free(text);
}

static bool settle(struct pass_writer *writer, const struct rejection *rejection)
{
    struct file_task *task = &writer->pass->tasks[rejection->task];
    /* Such a file is read again anyway, and if it was rewritten under the reader the row may be torn. */
    if (task->after.state == RECORD_SUSPECT)
        return true;
    bool going = true;
    if (writer->spec->source.drop_malformed) {
        going = drop_row(writer, rejection);
    } else {
        refuse_row(writer, rejection);
        task->after.state = RECORD_SUSPECT;
    }
    if (rejection->task < writer->next)
        writer_record(writer, task->uri, &task->after);
    return going;
}

static const struct flintop_rejection *take_report(const struct pass_writer *writer)
{
    return writer->job->host->take_rejection(writer->job);
}

/* `report` is one that has been taken already, or NULL. */
static bool collect(struct pass_writer *writer, const struct flintop_rejection *report)
{
    struct rejection *rejections = NULL;
    size_t count = 0;
    bool going = writer_check(writer, writer->job->host->flush(writer->job));
    for (report = report ? report : take_report(writer); going && report; report = take_report(writer)) {
        if (!count)
            qsort(writer->ranges, writer->range_count, sizeof *writer->ranges, compare_ranges);
        *ARRAY_PUSH(rejections, count) = locate(writer, report);
    }
    writer->range_count = 0;
    if (count)
        qsort(rejections, count, sizeof *rejections, compare_rejections);
    for (size_t i = 0; i < count; i++) {
        going = going && settle(writer, &rejections[i]);
        free(rejections[i].cause);
        free(rejections[i].id);
    }
    free(rejections);
    return going;
}

bool writer_collect_rejections(struct pass_writer *writer)
{
    return !writer->range_count || collect(writer, NULL);
}

bool writer_poll_rejections(struct pass_writer *writer)
{
    const struct flintop_rejection *report = take_report(writer);
    if (!report && writer->range_count < MOST_RANGES)
        return true;
    return collect(writer, report) && (!writer->refusal || writer_commit(writer));
}

bool writer_check(struct pass_writer *writer, int result)
{
    writer->failed |= result < 0;
    return result >= 0;
}

bool writer_commit(struct pass_writer *writer)
{
    struct flintop_job *job = writer->job;
    if (!writer_collect_rejections(writer))
        return false;
    bool needed = writer->uncommitted;
    writer->uncommitted = false;
    writer->files_in_batch = 0;
    writer->committed_at = clock_steady_ms();
    if (needed && !writer_check(writer, job->host->commit(job)))
        return false;
    writer->pass->refresher->deletions.unconfirmed = false;
    return !writer->refusal ||
           writer_check(writer, job->host->fail(job, FLINTOP_RETRY_FUTILE, "%s", writer->refusal));
}

/* A commit's changes are held in memory, so a long pass is committed in parts. They are few, because each
 * uploads the whole of a checkpoint on S3. */
static size_t files_in_part(const struct pass_writer *writer)
{
    size_t share = writer->pass->task_count / MOST_PARTS;
    return share > FEWEST_FILES_IN_PART ? share : FEWEST_FILES_IN_PART;
}

bool writer_commit_is_due(const struct pass_writer *writer)
{
    size_t batch = writer->spec->files_per_batch;
    return (batch && writer->files_in_batch >= batch) || writer->files_in_batch >= files_in_part(writer) ||
           clock_steady_ms() - writer->committed_at >= COMMIT_EVERY_MS;
}

void writer_record(struct pass_writer *writer, const char *uri, const struct file_record *record)
{
    file_record_put(writer->job, uri, record);
    writer->uncommitted = true;
}

bool writer_mark_suspect(struct pass_writer *writer)
{
    if (writer->marked_suspect)
        return true;
    writer->marked_suspect = true;
    size_t marked = 0;
    for (size_t i = writer->next; i < writer->pass->task_count; i++) {
        struct file_record record = writer->pass->tasks[i].before;
        if (!record.documents || record.state == RECORD_SUSPECT)
            continue;
        record.state = RECORD_SUSPECT;
        writer_record(writer, writer->pass->tasks[i].uri, &record);
        if (++marked % files_in_part(writer) == 0 && !writer_commit(writer))
            return false;
    }
    return !marked || writer_commit(writer);
}

bool writer_report(struct pass_writer *writer, uint64_t unfinished_bytes)
{
    uint64_t done = writer->finished_bytes + unfinished_bytes, total = writer->total_bytes;
    /* The last step is the commit: rows that were only read are not in the index. */
    writer->job->host->progress(writer->job, done < total || !total ? done : total - 1, total);
    return !writer->job->host->stopping(writer->job);
}

/* Deletes the documents that the file no longer has, and enters it in the checkpoint. */
static bool conclude(struct pass_writer *writer, const struct file_task *task)
{
    if (task->after.documents < task->before.documents) {
        struct document_id id = document_id_of(task->uri, writer->spec->covering != NULL);
        if (!writer_mark_suspect(writer))
            return false;
        uint64_t rows = task->before.documents - task->after.documents,
                 stored = file_record_stored(&task->before);
        deletions_add(&writer->pass->refresher->deletions, writer->job,
                      task->path ? DELETION_FILE_SHORTER : DELETION_FILE_GONE, task->uri,
                      rows < stored ? rows : stored);
        for (uint64_t number = task->after.documents; number < task->before.documents; number++)
            if (!writer_check(writer,
                              writer->job->host->delete_row(writer->job, document_id_at(&id, number))))
                return false;
    }
    writer_record(writer, task->uri, &task->after);
    return true;
}

static void pass_on_findings(const struct pass_writer *writer, struct file_task *task)
{
    struct refresher *refresher = writer->pass->refresher;
    if (task->reading->unsettled)
        text_list_add(&refresher->unsettled, task->path);
    /* A stream meets half-written records all the time, and mentions only those that last. */
    if (task->reading->unfinished && (writer->pass->whole || refresher->mode != REFRESHER_STREAMING))
        refresher_notice(refresher, "left a %s that looks half-written until the file grows: %s",
                         writer->spec->source.format->is_text ? "last record" : "file",
                         task->reading->unfinished);
    if (task->reading->warning.what)
        refresher_notice(refresher, "%s, %s %" PRIu64 ": %s", task->path,
                         format_unit(writer->spec->source.format), task->reading->warning.line,
                         task->reading->warning.what);
    if (task->reading->unsettled && writer->spec->skipping)
        return; /* the whole file is read, and its bad rows counted, again */
    findings_merge(&refresher->findings, &task->reading->findings);
    refresher->dropped += task->reading->dropped;
    if (!refresher->first_drop) {
        refresher->first_drop = task->reading->first_drop;
        task->reading->first_drop = NULL;
    }
}

bool writer_finish_task(struct pass_writer *writer, struct file_task *task)
{
    if (task->reading->outcome == FILE_INTERRUPTED)
        return false;
    struct refresher *refresher = writer->pass->refresher;
    /* A file that was read in part may have left documents that no record accounts for. */
    if (task->reading->outcome != FILE_READ && task->after.documents)
        refresher->reconciled = false;
    if (task->reading->outage && refresher->mode == REFRESHER_STREAMING) {
        refresher_hold(refresher, xstrdup(task->reading->err->message));
        writer->pass->partial = true;
        writer_commit(writer);
        return false;
    }
    if (task->reading->outcome == FILE_FAILED)
        return writer_commit(writer) && writer_check(writer, job_fail(writer->job, task->reading->err));
    if (task->reading->outcome == FILE_VANISHED)
        writer->pass->partial = refresher->must_list = true;
    else if (!conclude(writer, task))
        return false;
    pass_on_findings(writer, task);
    file_task_end_reading(task);
    writer->next++;
    writer->files_in_batch++;
    writer->finished_bytes += task->size;
    return writer_poll_rejections(writer) && writer_report(writer, 0) &&
           (!writer_commit_is_due(writer) || writer_commit(writer));
}

struct pass_writer writer_start(struct pass *pass)
{
    struct pass_writer writer = {
        .pass = pass,
        .job = pass->refresher->job,
        .spec = &pass->refresher->spec,
        .patient =
            pass->refresher->mode == REFRESHER_STREAMING ||
            (pass->refresher->mode == REFRESHER_INCREMENTAL && pass->refresher->spec.source.format->is_text),
        .uncommitted = pass->uncommitted,
        .committed_at = clock_steady_ms(),
    };
    take_report(&writer); /* tells the host that rejected rows are handled here */
    for (size_t i = 0; i < pass->read_count; i++)
        writer.total_bytes += pass->tasks[i].size;
    return writer;
}

int writer_finish(struct pass_writer *writer, bool going)
{
    const struct pass *pass = writer->pass;
    /* Removals come last, so that the index is not empty while its files are replaced by others. */
    if (going && writer->next < pass->task_count)
        going = writer_collect_rejections(writer) && (!writer->refusal || writer_commit(writer));
    for (; going && writer->next < pass->task_count; writer->next++)
        going = conclude(writer, &pass->tasks[writer->next]) && writer_report(writer, 0);
    if (going && writer_commit(writer) && pass->task_count)
        writer->job->host->progress(writer->job, writer->total_bytes, writer->total_bytes);
    free(writer->ranges);
    free(writer->refusal);
    return writer->failed ? -1 : 0;
}
