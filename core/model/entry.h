/* An index's document in the state log, as any version of Flint, the SQL plugin or flintop wrote it. No other
 * file knows the names of its fields. */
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

/* In place of a condition: an ack ahead of planned work, which holds through any condition and any job. */
#define ACK_ANY "any"

struct local_job {
    const char *home; /* the installation's id */
    const char *host, *plugin;
    int64_t beat_ms; /* its monitor.interval */
};

/* A rebuild keeps this in a document of its own, shaped like an entry, since the entry goes with the index.
 */
struct rebuild {
    const char *index, *statement;
    const char *old_uuid; /* of the data index that is replaced */
    const char *backend;
    bool paused; /* the new index is to show as paused, as the old one did */
};

/* Immutable and shared by reference. Text is NULL, and a time 0, when the field is missing or empty. */
struct entry {
    const char *log, *id; /* the log index's name, and the document's id */
    int64_t seq_no, primary_term;
    char *malformed;   /* what could not be understood */
    bool lacks_fields; /* newer Flint or the SQL plugin would fail on it: a field is missing or mistyped */

    enum state state;
    char *state_text; /* as stored */
    char *version, *job_id, *application_id, *error;
    int64_t job_start_ms, last_update_ms, refresh_start_ms, refresh_complete_ms;

    /* Ours, which docs/formats.md lists. Flint keeps them unchanged when it starts another job, so those
     * about a job are read only while they name the entry's current one. */
    bool too_new; /* a later flintop wrote it */
    char *txn;    /* new with every write */
    struct local_job job;
    char *retry; /* "helps" or "futile" */
    char *stall; /* why its local job moves no rows */
    char *previous_error;
    enum state from_state; /* where flintop's transaction set out from; STATE_UNKNOWN after another writer */
    bool refresh_failed;   /* the last one-shot refresh did */
    bool paused;           /* the reader also checks that the mode is manual */
    bool terminated;       /* its job was ended by a signal, as at shutdown */
    bool restart_begun;    /* auto refresh was turned off only to be turned on again */
    bool job_ended;        /* its job's driver was seen to end */
    bool writer_ended;     /* so was the one that last wrote to it */
    int64_t silent_since_ms; /* flintop made it `failed` for its silence, which proves no death */
    struct launch {          /* the last job that flintop started on Spark, if its plugin named it */
        const char *id, *application, *plugin;
        bool took_over; /* it is the entry's current job */
        bool is_newest; /* no job has started since it was launched */
    } launch;
    struct claim {
        const char *id, *by, *operation;
        int64_t until_ms; /* the reader checks the time */
    } claim;
    struct last_operation {
        const char *operation, *by;
        int64_t at_ms;
        int64_t docs; /* the data index's count then, or -1 */
    } last;
    struct ack {
        const char *condition, *by, *note;
        int64_t until_ms;
        int64_t update_ms; /* lastUpdateTime when it was given */
    } ack;

    struct rebuild rebuild; /* `index` is NULL unless this is such a document */

    _Atomic int references;
};

/* From a search hit or a get reply: _index, _id, _seq_no, _primary_term, _source. Never fails: see
 * `malformed`. */
struct entry *entry_new(const json_t *document);
/* The same from text, where the document is the next value. Also gives its `type`, which may be missing. */
struct entry *entry_scan(struct token *type, struct scanner *scanner);
struct entry *entry_ref(struct entry *entry);
void entry_unref(struct entry *entry);

/* The id of the document that holds the index's rebuild. The caller frees it. */
char *rebuild_record_id(const char *index);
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
const char *entry_application_id(const struct entry *entry);
bool entry_is_claimed(const struct entry *entry, int64_t now_ms);

/* Changes to an entry. Start from {0}. */
struct entry_patch {
    json_t *fields;
};

void patch_clear(struct entry_patch *patch);
bool patch_is_empty(const struct entry_patch *patch);
void patch_merge(struct entry_patch *patch, const struct entry_patch *more);
/* Adds to `undo` what `patch` is about to replace in the stored `source`, unless `undo` has it already. */
void patch_remember(struct entry_patch *undo, const struct entry_patch *patch, const json_t *source);
/* STATE_UNKNOWN if it leaves the state alone. */
enum state patch_new_state(const struct entry_patch *patch);
bool patch_may_end_operation(const struct entry_patch *patch);
/* What to write: the patch, `txn`, and whatever Flint needs that `source` lacks. `was` is read from `source`;
 * both are empty for a new entry. */
json_t *patch_complete(const struct entry_patch *patch, const json_t *source, const struct entry *was,
                       const char *txn);

void patch_state(struct entry_patch *patch, enum state state);
void patch_update_time(struct entry_patch *patch, int64_t now_ms);
/* Both, in a transaction of flintop's. `entry` may be NULL. */
void patch_transition(struct entry_patch *patch, const struct entry *entry, enum state state, int64_t now_ms);
void patch_datasource(struct entry_patch *patch, const char *name);
void patch_job_ids(struct entry_patch *patch, const char *job_id, const char *application_id);
void patch_local_job(struct entry_patch *patch, const char *id, const struct local_job *job, int64_t now_ms);
void patch_refresh_started(struct entry_patch *patch, int64_t at_ms);
void patch_refresh_completed(struct entry_patch *patch, int64_t at_ms);
/* 0 takes a failure back. */
void patch_refresh_failed(struct entry_patch *patch, int64_t at_ms);
void patch_stall(struct entry_patch *patch, const struct entry *entry, const char *why);
/* Clears the error, and keeps `error` as the previous one. NULL changes nothing. */
void patch_retire_error(struct entry_patch *patch, const char *error);
void patch_error(struct entry_patch *patch, const struct entry *entry, const char *error, const char *retry);
void patch_paused(struct entry_patch *patch, bool paused);
/* Of the entry's job; NULL says that no restart is under way. */
void patch_restart_begun(struct entry_patch *patch, const struct entry *entry);
void patch_terminated(struct entry_patch *patch, const struct entry *entry);
void patch_job_ended(struct entry_patch *patch, const struct entry *entry);
void patch_writer_ended(struct entry_patch *patch, const struct entry *entry);
void patch_silent_since(struct entry_patch *patch, int64_t at_ms);
void patch_launch(struct entry_patch *patch, int64_t old_job_start_ms, struct launch launch);
void patch_launch_took_over(struct entry_patch *patch, const struct entry *entry);
/* The `operation` of a claim that waits for a deletion of the data index, which may still arrive. */
#define CLAIM_FOR_DELETION "deletion"
/* Without `by`, it only renews the claim; {0} ends it. */
void patch_claim(struct entry_patch *patch, struct claim claim);
void patch_operation(struct entry_patch *patch, struct last_operation last);
void patch_rebuild(struct entry_patch *patch, const struct rebuild *rebuild);
void patch_ack(struct entry_patch *patch, const struct entry *entry, struct ack ack);

#endif
