/* Keeps the index and the checkpoint in step while a pass reads its files: commits, deletions and rejected
 * rows. A function returns false when the pass must end, because it has `failed` or the job was told to stop.
 */
#ifndef FLINTOP_PLUGINS_PASS_WRITER_H
#define FLINTOP_PLUGINS_PASS_WRITER_H

#include "lib/refresh/pass_plan.h"

struct pass_writer {
    struct pass *pass;
    struct flintop_job *job;
    const struct index_spec *spec;
    bool patient; /* as in struct file_sink */
    bool failed, marked_suspect, uncommitted;
    size_t next; /* the first task that is not finished */
    size_t files_in_batch;
    int64_t committed_at;
    uint64_t finished_bytes, total_bytes;

    struct line_range *ranges; /* where the documents came from that OpenSearch may yet reject */
    size_t range_count;
    char *refusal; /* the rejected row that ends the pass at its next commit */
};

struct pass_writer writer_start(struct pass *pass);
/* If the pass is still `going`, deletes the rows of files that are gone and commits. Returns -1 if it has
 * failed. */
int writer_finish(struct pass_writer *writer, bool going);

/* Takes the result of a call to the host. */
bool writer_check(struct pass_writer *writer, int result);
/* Tells the host how far the pass has come. */
bool writer_report(struct pass_writer *writer, uint64_t unfinished_bytes);
/* Puts the record, for the next commit. */
void writer_record(struct pass_writer *writer, const char *uri, const struct file_record *record);
bool writer_commit_is_due(const struct pass_writer *writer);
bool writer_commit(struct pass_writer *writer);
/* Marks the records of the remaining files as suspect, and commits. Call it before changing documents that
 * a record accounts for. Otherwise a kill, followed by the old file's return, would leave a record that
 * matches the file but not the index. */
bool writer_mark_suspect(struct pass_writer *writer);
/* Call it for the task at `next`, once its documents are written. */
bool writer_finish_task(struct pass_writer *writer, struct file_task *task);

/* Call it before writing each document of the task at `next`, so that a rejection can name its line. */
void writer_note_line(struct pass_writer *writer, const char *id, uint64_t number, uint64_t line);
/* Waits for OpenSearch's word on every document, and enters what it rejected in the tasks and the checkpoint.
 */
bool writer_collect_rejections(struct pass_writer *writer);
/* The same, but only if a rejection is already known. Call it between whole records. */
bool writer_poll_rejections(struct pass_writer *writer);

#endif
