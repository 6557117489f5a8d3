#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/map.h"
#include "lib/refresh/file_task.h"
#include "lib/table/partition.h"
#include "lib/table/row_filter.h"

enum {
    PROGRESS_BYTES = 256 << 10,
    CLOCK_TICK_MS = 10,    /* the kernel stamps files with a clock that moves in steps */
    COARSE_TICK_MS = 2000, /* and some file systems keep whole seconds */
    PATIENCE_MS = 3600000, /* a buffered writer may rest long in the middle of a record */
};

struct file_run {
    struct file_task *task;
    struct file_reading *reading;
    const struct source *source;
    const struct file_sink *sink;
    int fd;
    struct stat status;
    struct reader reader;
    struct arena partition_texts;
    bool waiting; /* the last record was left */
};

uint64_t file_stamp(const struct source *source, const struct stat *status)
{
    const int64_t facts[] = {status->st_size,        status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec, status->st_ctim.tv_nsec, (int64_t)status->st_ino};
    return hash_bytes(source->fingerprint, facts, sizeof facts);
}

uint64_t object_stamp(const struct source *source, uint64_t size, const char *etag)
{
    return hash_text(source->fingerprint + size, etag);
}

static int64_t age_ms(struct timespec time)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (now.tv_sec - time.tv_sec) * 1000 + (now.tv_nsec - time.tv_nsec) / 1000000;
}

static bool has_changed(const struct file_run *run)
{
    struct stat now;
    return !run->reading->object &&
           (fstat(run->fd, &now) < 0 || file_stamp(run->source, &now) != run->task->after.stamp);
}

static bool is_still(const struct file_run *run)
{
    if (run->reading->object)
        return true;
    if (has_changed(run))
        return false;
    /* A time in the future says nothing, so such a file is still only if an earlier pass saw the same stamp.
     */
    int64_t age = age_ms(run->status.st_mtim);
    return age >= FILE_STILL_MS || (age < 0 && run->task->before.stamp == run->task->after.stamp);
}

static enum file_outcome fail(struct file_run *run, enum read_result result)
{
    const struct error *cause = &run->reader.err;
    struct error *err = run->reading->err = xmalloc(sizeof *err);
    *err = *cause;
    if (run->reader.incomplete && !run->reading->object)
        error_set(err, ERROR_UNREACHABLE,
                  "%s. If the file is still being written, refresh again when it is complete",
                  cause->message);
    else if (result == READ_MALFORMED)
        error_set(err, ERROR_MALFORMED, "%s. To skip such rows, set mode 'DROPMALFORMED'", cause->message);
    return FILE_FAILED;
}

/* Whether reading can go on, or end well, in spite of a bad record. */
static bool tolerate(struct file_run *run, enum read_result result)
{
    if (result == READ_MALFORMED && run->source->drop_malformed) {
        if (!run->reading->dropped++)
            run->reading->first_drop = xstrdup(run->reader.err.message);
        return true;
    }
    run->waiting = run->reader.incomplete && run->sink->patient && !run->reading->object &&
                   age_ms(run->status.st_mtim) < PATIENCE_MS;
    if (run->waiting)
        run->reading->unfinished = xstrdup(run->reader.err.message);
    return run->waiting;
}

static void give_batches(struct file_run *run)
{
    struct reader *reader = &run->reader;
    for (struct row_batch batch; (batch = run->source->format->read_batch(reader)).count;) {
        findings_add_batch(&reader->findings, run->source, batch);
        run->sink->batch(run->sink->context, reader, batch);
        run->task->after.documents += batch.count;
        run->task->after.rows += batch.count;
    }
}

static enum read_result give_row(struct file_run *run)
{
    struct reader *reader = &run->reader;
    struct file_record *after = &run->task->after;
    findings_add_row(&reader->findings, run->source, reader->row);
    if (run->source->filter && !row_filter_passes(run->source->filter, reader->row))
        return READ_ROW;
    enum read_result result = run->sink->row(run->sink->context, reader, after->rows);
    after->documents += result == READ_ROW;
    after->rows += result == READ_ROW && !reader->unterminated;
    if (run->sink->batch && run->source->format->read_batch && !reader->unterminated)
        give_batches(run);
    return result;
}

static enum file_outcome read_rows(struct file_run *run)
{
    struct reader *reader = &run->reader;
    struct file_record *after = &run->task->after;
    const struct file_sink *sink = run->sink;
    uint64_t next_progress = PROGRESS_BYTES;
    for (enum read_result result = READ_ROW; !run->waiting && (result = reader_next(reader)) != READ_END;) {
        if (reader->unterminated && !is_still(run)) {
            run->waiting = run->reading->unsettled = true;
            break;
        }
        if (result == READ_ROW && (result = give_row(run)) == READ_FAILED)
            return FILE_INTERRUPTED;
        if (result != READ_ROW && !tolerate(run, result))
            return fail(run, result);
        if (reader->consumed >= next_progress) {
            next_progress = reader->consumed + PROGRESS_BYTES;
            if (!sink->on_progress(sink->context, reader, after->rows))
                return FILE_INTERRUPTED;
        }
    }
    return FILE_READ;
}

static int open_reader(struct file_run *run)
{
    struct reader *reader = &run->reader;
    struct file_task *task = run->task;
    struct table_file file = run->reading->object
                                 ? table_file_remote(run->reading->object)
                                 : table_file_local(run->fd, task->path, (uint64_t)run->status.st_size);
    if (reader_open(reader, run->source, file) < 0)
        return -1;
    reader->had_rows = task->before.documents > 0;
    if (!file.size)
        return 0;
    return partition_read(run->source, run->task->path, reader->row, &run->partition_texts, &reader->err);
}

/* A file that is rewritten while it is read shows records that neither version has. The reader can only be
 * closed afterwards. */
static bool was_torn(struct file_run *run)
{
    if (!has_changed(run))
        return false;
    reader_close(&run->reader);
    return open_reader(run) < 0 || !reader_skip_to(&run->reader, &run->task->after.position);
}

static enum file_outcome read_file(struct file_run *run)
{
    const struct file_record *before = &run->task->before;
    struct file_record *after = &run->task->after;
    if (open_reader(run) < 0)
        return fail(run, READ_FAILED);
    bool sound = run->sink->resumes && (before->state == RECORD_DONE || before->state == RECORD_OPEN);
    bool resumed = sound && reader_resume(&run->reader, &before->position);
    if (resumed) {
        after->rows = after->documents = before->rows;
        after->rejected = before->rejected;
    } else if (sound) {
        reader_close(&run->reader);
        if (open_reader(run) < 0)
            return fail(run, READ_FAILED);
        if (!run->sink->restart(run->sink->context))
            return FILE_INTERRUPTED;
    }
    enum file_outcome outcome = read_rows(run);
    after->position = reader_position(&run->reader);
    run->reading->warning = run->reader.warning;
    findings_hint_folders(&run->reader.findings, run->source, run->task->path);
    findings_merge(&run->reading->findings, &run->reader.findings);
    /* Only text can be taken in part. */
    bool unfinished = run->waiting && !run->source->format->is_text;
    if (outcome != FILE_INTERRUPTED && (unfinished || was_torn(run))) {
        uint64_t documents = after->documents > before->documents ? after->documents : before->documents;
        *after = (struct file_record){.state = RECORD_SUSPECT, .documents = documents};
        run->reading->unsettled = !unfinished || !is_still(run);
        return FILE_READ;
    }
    if (run->waiting) {
        after->state = RECORD_OPEN;
        /* The last record's old document stays until it can be replaced. It goes if the file was read again
         * from its start, since it may then repeat one of the new rows. */
        after->documents += (resumed || !after->rows) && before->documents > after->documents;
    }
    return outcome;
}

/* A write within the tick of the last one would leave the stamp as it is, so that tick must be over before
 * the file counts as read. */
static enum record_state await_clock_tick(const struct stat *status)
{
    int64_t age = age_ms(status->st_ctim);
    if (age >= 0 && age <= CLOCK_TICK_MS)
        clock_sleep_ms(CLOCK_TICK_MS + 1 - age);
    return !status->st_ctim.tv_nsec && age <= COARSE_TICK_MS ? RECORD_OPEN : RECORD_DONE;
}

static void open_object(struct file_task *task, const struct source *source)
{
    task->reading->object = xmalloc(sizeof *task->reading->object);
    *task->reading->object =
        (struct object){.source = source, .uri = task->path, .etag = task->etag, .size = task->size};
}

static void close_object(struct file_task *task)
{
    if (task->reading->object)
        object_close(task->reading->object);
    free(task->reading->object);
    task->reading->object = NULL;
}

void file_task_prefetch(struct file_task *task, const struct source *source)
{
    task->reading = xcalloc(1, sizeof *task->reading);
    open_object(task, source);
    object_prefetch(task->reading->object);
}

static void read_object(struct file_run *run)
{
    struct file_task *task = run->task;
    if (!run->reading->object)
        open_object(task, run->source);
    task->after.state = RECORD_DONE;
    task->after.stamp = object_stamp(run->source, task->size, task->etag);
    run->reading->outcome = read_file(run);
    enum error_kind trouble =
        run->reading->outcome == FILE_FAILED ? run->reading->object->trouble : ERROR_NONE;
    if (trouble)
        task->after.state = RECORD_SUSPECT;
    if (trouble == ERROR_CONFLICT || trouble == ERROR_NOT_FOUND)
        run->reading->outcome = FILE_VANISHED;
    else if (trouble == ERROR_CANCELLED)
        run->reading->outcome = FILE_INTERRUPTED;
    run->reading->outage = trouble == ERROR_UNREACHABLE;
    reader_close(&run->reader);
    arena_free(&run->partition_texts);
    close_object(task);
}

void file_task_run(struct file_task *task, const struct source *source, const struct file_sink *sink)
{
    if (!task->reading)
        task->reading = xcalloc(1, sizeof *task->reading);
    struct file_run run = {.task = task, .reading = task->reading, .source = source, .sink = sink};
    if (source->is_remote) {
        read_object(&run);
        return;
    }
    run.fd = open(task->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (run.fd < 0 && (errno == ENOENT || errno == ENOTDIR)) {
        task->reading->outcome = FILE_VANISHED;
    } else if (run.fd < 0 || fstat(run.fd, &run.status) < 0) {
        error_errno(&run.reader.err, "cannot read %s", task->path);
        task->reading->outcome = fail(&run, READ_FAILED);
    } else {
        task->after.state = await_clock_tick(&run.status);
        task->after.stamp = file_stamp(source, &run.status);
        task->reading->outcome = read_file(&run);
        reader_close(&run.reader);
        arena_free(&run.partition_texts);
    }
    if (run.fd >= 0)
        close(run.fd);
}

void file_task_end_reading(struct file_task *task)
{
    struct file_reading *reading = task->reading;
    if (!reading)
        return;
    close_object(task);
    findings_release(&reading->findings);
    free(reading->first_drop);
    free(reading->unfinished);
    free(reading->err);
    buffer_free(&reading->document);
    free(reading);
    task->reading = NULL;
}

void file_task_release(struct file_task *task)
{
    file_task_end_reading(task);
    free(task->etag);
    free(task->path);
    free(task->uri);
}
