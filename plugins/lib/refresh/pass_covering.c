/* A document for each row. One thread reads far faster than OpenSearch indexes, and the host sends meanwhile.
 */
#include "lib/documents/document_id.h"
#include "lib/documents/keyword.h"
#include "lib/refresh/pass_run.h"

struct copying {
    struct running *running;
    struct document_id id; /* of the file being read */
    struct bytes document;
};

static bool restart_file(void *context)
{
    return running_disown(((struct copying *)context)->running);
}

static enum read_result write_row(void *context, struct reader *reader, uint64_t number)
{
    struct copying *copying = context;
    struct running *running = copying->running;
    struct bytes *document = &copying->document;
    const char *too_long = covering_print(running->recipe->covering, reader->row, document);
    if (too_long)
        return reader_reject(reader, 0, too_long,
                             "OpenSearch indexes no string above %d bytes; leave the column out of the index",
                             LONGEST_KEYWORD);
    const char *id = document_id_at(&copying->id, number);
    running_note_line(running, id, number, reader->record_line);
    int result = running->job->host->write_row(running->job, id, document->data, document->length);
    return running_check(running, result) ? READ_ROW : READ_FAILED;
}

/* Commits in the middle of a long file, so that a kill does not cost all of it. */
static bool pulse(void *context, struct reader *reader, uint64_t rows)
{
    struct running *running = ((struct copying *)context)->running;
    const struct file_task *task = &running->pass->tasks[running->next];
    if (!running_report(running, reader->intake.file_offset))
        return false;
    if (reader->unterminated)
        return true;
    if (!running_commit_is_due(running))
        return running_poll_rejections(running);
    if (!running_collect_rejections(running))
        return false;
    if (running->refusal)
        return running_commit(running);
    uint64_t documents = rows > task->before.documents ? rows : task->before.documents;
    const struct ledger_entry so_far = {LEDGER_OPEN, task->after.stamp, reader_position(reader),
                                        rows,        documents,         task->after.rejected};
    running_record(running, task->uri, &so_far);
    return running_commit(running);
}

bool pass_read_covering(struct running *running)
{
    struct copying copying = {.running = running};
    const struct file_sink sink = {
        .context = &copying,
        .resumes = !running->pass->everything,
        .patient = running->patient,
        .restart = restart_file,
        .row = write_row,
        .pulse = pulse,
    };
    bool going = !running->pass->everything || running_disown(running);
    while (going && running->next < running->pass->read_count) {
        struct file_task *task = &running->pass->tasks[running->next];
        copying.id = document_id_of(task->uri, true);
        file_task_run(task, &running->recipe->source, &sink);
        going = running_finish_task(running, task);
    }
    bytes_release(&copying.document);
    return going;
}
