/* A pass under way: pass_run.c keeps its ledger, and pass_covering.c or pass_skipping.c reads its files.
 * Functions that return bool give false when the pass must end: it failed, and `failed` is set, or the job
 * was told to stop. */
#ifndef FLINTOP_PLUGINS_PASS_RUN_H
#define FLINTOP_PLUGINS_PASS_RUN_H

#include "lib/refresh/pass.h"

struct running {
    struct pass *pass;
    struct flintop_job *job;
    const struct recipe *recipe;
    bool patient; /* as in struct file_sink */
    bool failed, disowned, uncommitted;
    size_t next; /* the first task that is not finished */
    size_t files_in_batch;
    int64_t committed_at;
    uint64_t finished_bytes, total_bytes;

    struct stretch *stretches; /* where the documents came from that OpenSearch may yet reject */
    size_t stretch_count;
    char *refusal; /* the rejected row that ends the pass at its next commit */
};

/* Takes the result of a call to the host. */
bool running_check(struct running *running, int result);
/* Tells the host how far the pass has come. */
bool running_report(struct running *running, uint64_t unfinished_bytes);
/* Enters it in the ledger, for the next commit. */
void running_record(struct running *running, const char *uri, const struct ledger_entry *entry);
bool running_commit_is_due(const struct running *running);
bool running_commit(struct running *running);
/* Comes before any change to documents that the ledger vouches for. Otherwise a kill, followed by the old
 * file's return, would leave an entry that matches the file but not the index. One commit covers the pass. */
bool running_disown(struct running *running);
/* Of the task at `next`, once its documents are written. */
bool running_finish_task(struct running *running, struct file_task *task);

/* In pass_rejections.c. This comes before the first document is written, */
void running_expect_rejections(struct running *running);
/* and this before each, which is of the task at `next`. */
void running_note_line(struct running *running, const char *id, uint64_t number, uint64_t line);
/* Waits for OpenSearch's word on every document, and enters what it rejected in the tasks and the ledger. */
bool running_collect_rejections(struct running *running);
/* The same, if any is known of. Between whole records only. */
bool running_poll_rejections(struct running *running);

/* Each reads every file of the pass. */
bool pass_read_covering(struct running *running);
bool pass_read_skipping(struct running *running);

#endif
