/* A run's journal: a first line that lists its items, then a line for each thing that happens to one. It is
 * for following a run, and is not synced: the audit log is what lasts. */
#ifndef FLINTOP_RUN_JOURNAL_H
#define FLINTOP_RUN_JOURNAL_H

#include "core/operation/execute.h"
#include "core/run/batch.h"

#define JOURNAL_FORMAT 1

/* Where a run keeps its journal. The caller frees it. */
char *run_folder(const struct settings *settings, const char *id);

enum run_item_phase {
    RUN_WAITING,
    RUN_RUNNING,
    RUN_ENDED, /* `result` counts */
    /* Its plan was not ready, or the run ended first. `result` is RESULT_DONE if there was nothing to do. */
    RUN_SKIPPED,
};

/* Owns everything. */
struct run_item {
    const struct operation *operation;
    char *index, *datasource, *action;
    enum run_item_phase phase;
    enum result result;
    char *message; /* the step under way, the outcome, or why it was skipped */
    char *job_id;  /* of the job that it waits for, or NULL */
    struct job_progress progress;
    struct text_list notes;
    size_t steps_begun, step_count;
};

struct run_status {
    char id[RANDOM_ID_SIZE];
    char *cluster, *by, *summary;
    int64_t started_ms, ended_ms;
    bool alive;
    int pid;      /* or 0 */
    char *ending; /* once it is not alive: "finished", "halted", "stopped" or "interrupted" */
    struct run_item *items;
    size_t count;
};

void run_status_clear(struct run_status *status);

enum journal_event {
    JOURNAL_BEGIN,
    JOURNAL_STEP,
    JOURNAL_NOTE,
    JOURNAL_JOB, /* the text is the id of the job that the item waits for */
    JOURNAL_END,
    JOURNAL_FINISH, /* of the run; the text is its ending */
};

struct journal_line {
    enum journal_event event;
    size_t item;
    enum result result; /* of JOURNAL_END */
    const char *text;
};

const char *journal_event_name(enum journal_event event);

MUST_CHECK int journal_create(const char *folder, const struct settings *settings, const struct batch *batch,
                              struct error *err);
/* One thread at a time. */
MUST_CHECK int journal_write(const char *folder, const struct journal_line *line, struct error *err);

struct journal_reader;

/* ERROR_NOT_FOUND unless `id` is a run of this machine; any text may be passed. Only the first line is read.
 */
MUST_CHECK int journal_reader_new(struct journal_reader **out, const struct settings *settings,
                                  const char *id, struct error *err);
void journal_reader_free(struct journal_reader *reader);

typedef void journal_listener(void *context, const struct run_status *status,
                              const struct journal_line *line);

/* Takes in what was written since the last call, and says whether there was any. It does not wait.
 * `listener`, which may be NULL, hears of each line once the status reflects it. */
bool journal_read(struct journal_reader *reader, journal_listener *listener, void *context);
/* Lends the status, which the caller may also take by leaving it zeroed. */
struct run_status *journal_status(struct journal_reader *reader);
/* Lends what an item was planned from, for batch_request_from_json. */
const json_t *journal_request(const struct journal_reader *reader, size_t item);

#endif
