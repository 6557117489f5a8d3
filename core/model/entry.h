/* An index's state document in the log, as any version of Flint, the SQL plugin or flintop wrote it. */
#ifndef FLINTOP_MODEL_ENTRY_H
#define FLINTOP_MODEL_ENTRY_H

#include "core/base/json.h"
#include "core/base/scan.h"
#include "core/model/name.h"
#include "core/model/state.h"

#define ENTRY_TYPE "flintindexstate"
#define ENTRY_FORMAT 1
/* A local job's id is this and a random id. */
#define LOCAL_JOB_PREFIX "flintop-"

/* Immutable and shared by reference. Text is NULL, and a time 0, when the field is missing or empty. */
struct entry {
    char *log, *id; /* the log index's name, and the document's id */
    int64_t seq_no, primary_term;
    char *malformed;   /* what could not be understood */
    bool lacks_fields; /* newer Flint or the SQL plugin would fail on it: a field is missing or mistyped */

    enum state state;
    char *state_text; /* as stored */
    char *version, *job_id, *application_id, *error;
    int64_t job_start_ms, last_update_ms, refresh_start_ms, refresh_complete_ms;

    /* Ours; flintopFormat is ENTRY_FORMAT. Flint keeps them unchanged, so each counts only while the
     * condition beside it holds, and is otherwise read as missing. */
    char *txn; /* flintopTxn: new with every write */
    struct {
        char *home, *host; /* flintopJobHome (the installation), flintopJobHost */
        char *plugin;      /* flintopJobPlugin */
        int64_t beat_ms;   /* flintopJobBeatMs: its monitor.interval */
    } job;                 /* while flintopJob equals jobId and flintopJobStart equals jobStartTime */
    char *retry;           /* flintopRetry, "helps" or "futile"; while flintopRetryOf equals jobStartTime */
    char *stall; /* flintopStall: why its local job moves no rows; while flintopStallOf equals jobStartTime */
    char *previous_error;  /* flintopPreviousError */
    enum state from_state; /* flintopFromState; while flintopToState equals state */
    bool refresh_failed;   /* flintopRefreshFailedAt > 0, and >= jobStartTime and lastRefreshCompleteTime */
    bool paused;           /* flintopPaused; the reader also checks that the mode is manual */
    bool restart_begun;    /* flintopRestartOf is present and equals jobStartTime */
    bool job_ended;        /* flintopEndedJobStart equals jobStartTime: that job's driver was seen to end */
    bool writer_ended;     /* flintopEndedUpdateTime equals lastUpdateTime: so was the one that last wrote */
    struct {
        char *id, *by, *operation; /* flintopClaimId, flintopClaimBy, flintopClaimOperation */
        int64_t until_ms;          /* flintopClaimUntil */
    } claim;                       /* while flintopClaimUntil > 0; the reader checks the time */
    struct {
        char *operation, *by; /* flintopOperation, flintopOperator */
        int64_t at_ms;        /* flintopOperationTime */
        int64_t docs;         /* flintopOperationDocs: the data index's count then, or -1 */
    } last;
    struct {
        char *condition, *by, *note; /* flintopAckCondition, flintopAckBy, flintopAckNote */
        int64_t until_ms;            /* flintopAckUntil */
        int64_t update_ms;           /* flintopAckUpdateTime: lastUpdateTime when it was given */
    } ack;                           /* while flintopAckJobStart equals jobStartTime */

    _Atomic int references;
};

/* From a search hit or a get reply: _index, _id, _seq_no, _primary_term, _source. Never fails: see
 * `malformed`. */
struct entry *entry_new(const json_t *document);
/* The same from text, where the document is the next value. Also gives its `type`, which may be missing. */
struct entry *entry_scan(struct token *type, struct scanner *scanner);
struct entry *entry_ref(struct entry *entry);
void entry_unref(struct entry *entry);

/* Lends the data source that a log's name stands for: "" for the bare LOG_PREFIX. */
const char *log_datasource(const char *log);
/* Whether the current job was started by a flintop, with a local plugin. */
bool entry_has_local_job(const struct entry *entry);
/* Whether it is `refreshing` with a heartbeat from Spark, which a one-shot never writes. */
bool entry_shows_spark_stream(const struct entry *entry);
/* "job J of application A"; or "its job" off EMR, where Flint records no ids. The caller frees it. */
char *entry_job_text(const struct entry *entry);
/* The job's id, or NULL where Flint had none to record. */
const char *entry_job_id(const struct entry *entry);
bool entry_is_claimed(const struct entry *entry, int64_t now_ms);

#endif
