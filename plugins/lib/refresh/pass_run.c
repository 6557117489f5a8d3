#include "lib/refresh/pass_run.h"
#include "core/base/thread_pool.h"
#include "lib/documents/document.h"
#include "lib/job.h"
#include "lib/refresh/pass_writer.h"

/* A covering index has a document for each row. One thread reads far faster than OpenSearch indexes, and the
 * host sends meanwhile. */
struct covering_pass {
    struct pass_writer *writer;
    struct document_id id; /* of the file being read */
    struct buffer document;
};

static bool restart_file(void *context)
{
    return writer_mark_suspect(((struct covering_pass *)context)->writer);
}

static enum read_result write_row(void *context, struct reader *reader, uint64_t number)
{
    struct covering_pass *state = context;
    struct pass_writer *writer = state->writer;
    struct buffer *document = &state->document;
    const char *too_long = covering_print(writer->spec->covering, reader->row, document);
    if (too_long)
        return reader_reject(reader, 0, too_long,
                             "OpenSearch indexes no string above %d bytes; leave the column out of the index",
                             LONGEST_KEYWORD);
    const char *id = document_id_at(&state->id, number);
    writer_note_line(writer, id, number, reader->record_line);
    int result = writer->job->host->write_row(writer->job, id, document->data, document->length);
    return writer_check(writer, result) ? READ_ROW : READ_FAILED;
}

/* Commits in the middle of a long file, so that a kill does not cost all of it. */
static bool on_covering_progress(void *context, struct reader *reader, uint64_t rows)
{
    struct pass_writer *writer = ((struct covering_pass *)context)->writer;
    const struct file_task *task = &writer->pass->tasks[writer->next];
    if (!writer_report(writer, reader->file.bytes_read))
        return false;
    if (reader->unterminated)
        return true;
    if (!writer_commit_is_due(writer))
        return writer_poll_rejections(writer);
    if (!writer_collect_rejections(writer))
        return false;
    if (writer->refusal)
        return writer_commit(writer);
    uint64_t documents = rows > task->before.documents ? rows : task->before.documents;
    const struct file_record so_far = {RECORD_OPEN, task->after.stamp, reader_position(reader),
                                       rows,        documents,         task->after.rejected};
    writer_record(writer, task->uri, &so_far);
    return writer_commit(writer);
}

static bool cover_file(void *context, size_t item)
{
    struct covering_pass *state = context;
    struct pass_writer *writer = state->writer;
    struct file_task *task = &writer->pass->tasks[item];
    const struct file_sink sink = {
        .context = state,
        .resumes = !writer->pass->everything,
        .patient = writer->patient,
        .restart = restart_file,
        .row = write_row,
        .on_progress = on_covering_progress,
    };
    state->id = document_id_of(task->uri, true);
    file_task_run(task, &writer->spec->source, &sink);
    return writer_finish_task(writer, task);
}

static void prefetch_object(void *context, size_t worker, size_t item)
{
    const struct pass_writer *writer = ((struct covering_pass *)context)->writer;
    (void)worker;
    file_task_prefetch(&writer->pass->tasks[item], &writer->spec->source);
}

static bool await_object(void *context)
{
    return writer_report(((struct covering_pass *)context)->writer, 0);
}

/* Small objects would each cost a round trip, so other threads fetch the next few. */
static bool cover_objects(struct covering_pass *state)
{
    struct thread_pool_work pool = {
        .context = state,
        .item_count = state->writer->pass->read_count,
        .worker_count = THREAD_POOL_MOST_WORKERS,
        .work = prefetch_object,
        .finish = cover_file,
        .idle = await_object,
    };
    struct error err;
    if (thread_pool_run(&pool, &err) < 0)
        return writer_check(state->writer, job_fail(state->writer->job, &err));
    return !pool.abandoned;
}

static bool read_covering(struct pass_writer *writer)
{
    struct covering_pass state = {.writer = writer};
    bool going = !writer->pass->everything || writer_mark_suspect(writer);
    if (going && writer->spec->source.is_remote)
        going = cover_objects(&state);
    while (going && writer->next < writer->pass->read_count)
        going = cover_file(&state, writer->next);
    buffer_free(&state.document);
    return going;
}

/* A skipping index has a document for each file. Several threads read, and the caller's thread writes. */
struct skipping_pass {
    struct pass_writer *writer;
    struct thread_pool_work pool;
    struct summary_thread {
        const atomic_bool *abandoned;
        struct skipping *skipping;
        _Atomic uint64_t bytes_read;
    } threads[THREAD_POOL_MOST_WORKERS];
};

static enum read_result sum_row(void *context, struct reader *reader, uint64_t number)
{
    (void)number;
    skipping_add(((struct summary_thread *)context)->skipping, reader->row);
    return READ_ROW;
}

static void sum_batch(void *context, struct reader *reader, struct row_batch batch)
{
    skipping_add_batch(((struct summary_thread *)context)->skipping, batch, reader->row);
}

static bool on_skipping_progress(void *context, struct reader *reader, uint64_t rows)
{
    struct summary_thread *thread = context;
    (void)rows;
    thread->bytes_read = reader->file.bytes_read;
    return !*thread->abandoned;
}

static void print_summary(struct file_task *task, const struct skipping *skipping)
{
    const char *too_long = skipping_too_long(skipping);
    if (!too_long) {
        skipping_print(skipping, task->uri, &task->reading->document);
        return;
    }
    task->reading->outcome = FILE_FAILED;
    task->reading->err = xcalloc(1, sizeof *task->reading->err);
    error_set(task->reading->err, ERROR_MALFORMED,
              "%s, column (%s): OpenSearch indexes no string above %d bytes, and the file's least or "
              "greatest is one; give the column a BLOOM_FILTER instead",
              task->path, too_long, LONGEST_KEYWORD);
}

static void sum_file(void *context, size_t worker, size_t item)
{
    struct skipping_pass *state = context;
    const struct pass_writer *writer = state->writer;
    struct summary_thread *thread = &state->threads[worker];
    struct file_task *task = &writer->pass->tasks[item];
    const struct file_sink sink = {.context = thread,
                                   .patient = writer->patient,
                                   .row = sum_row,
                                   .batch = sum_batch,
                                   .on_progress = on_skipping_progress};
    skipping_clear(thread->skipping);
    file_task_run(task, &writer->spec->source, &sink);
    thread->bytes_read = 0;

    /* While a file has no whole record yet, its old document stays. */
    bool keeps_old = !task->after.rows && (task->reading->unsettled || task->reading->unfinished);
    task->after.documents = keeps_old ? task->before.documents : task->after.documents > 0;
    if (task->reading->outcome == FILE_READ && task->after.documents && !keeps_old)
        print_summary(task, thread->skipping);
}

static bool write_summary(void *context, size_t item)
{
    struct pass_writer *writer = ((struct skipping_pass *)context)->writer;
    struct flintop_job *job = writer->job;
    struct file_task *task = &writer->pass->tasks[item];
    const struct buffer *document = &task->reading->document;
    if (document->length) {
        struct document_id id = document_id_of(task->uri, false);
        writer_note_line(writer, id.text, 0, 1);
        if (!writer_check(writer, job->host->write_row(job, id.text, document->data, document->length)))
            return false;
    }
    return writer_finish_task(writer, task);
}

static bool report_threads(void *context)
{
    struct skipping_pass *state = context;
    uint64_t bytes = 0;
    for (size_t i = 0; i < state->pool.worker_count; i++)
        bytes += state->threads[i].bytes_read;
    return writer_report(state->writer, bytes);
}

static bool read_skipping(struct pass_writer *writer)
{
    if (!writer_mark_suspect(writer))
        return false;
    /* Threads that read objects mostly wait. */
    size_t most = writer->spec->source.is_remote ? THREAD_POOL_MOST_WORKERS : thread_pool_size();
    size_t files = writer->pass->read_count, workers = files < most ? files : most;
    struct skipping_pass state = {
        .writer = writer,
        .pool =
            {
                .context = &state,
                .item_count = files,
                .worker_count = workers,
                .work = sum_file,
                .finish = write_summary,
                .idle = report_threads,
            },
    };
    struct error err;
    int result = 0;
    for (size_t i = 0; i < workers && result == 0; i++) {
        state.threads[i].abandoned = &state.pool.abandoned;
        state.threads[i].skipping = skipping_new(&writer->spec->source, writer->job->index, &err);
        result = state.threads[i].skipping ? 0 : -1;
    }
    if (result < 0 || thread_pool_run(&state.pool, &err) < 0)
        writer_check(writer, job_fail(writer->job, &err));
    for (size_t i = 0; i < workers; i++)
        skipping_free(state.threads[i].skipping);
    return !writer->failed && !state.pool.abandoned;
}

int pass_run(struct pass *pass)
{
    struct pass_writer writer = writer_start(pass);
    return writer_finish(&writer, writer.spec->covering ? read_covering(&writer) : read_skipping(&writer));
}
