/* What in an index's set-up can make a job lose or double rows, or fail. `describe` and every plan that
 * starts a job take them from here, so the two agree. */
#ifndef FLINTOP_MODEL_HAZARD_H
#define FLINTOP_MODEL_HAZARD_H

#include "core/model/freshness.h"
#include "core/model/note.h"

/* For a covering index over columns of a type that Spark misreads. */
#define MISREAD_WAY_OUT \
    "; leave such columns out, or set spark.flint.optimizer.covering.enabled=false where Spark is queried"

enum hazard {
    HAZARD_SHARED_CHECKPOINT,
    HAZARD_USED_CHECKPOINT,
    HAZARD_UNSEEN_CHECKPOINT,
    HAZARD_NO_CHECKPOINT,
    HAZARD_CHECKPOINT_NO_SCHEME,
    HAZARD_DOUBLES_ROWS,
    HAZARD_MAY_DOUBLE,
    HAZARD_SHARD_FULL,
    HAZARD_RELAPSED,
    HAZARD_COUNT,
};

/* What lies at a checkpoint location that the index has not had before. */
enum checkpoint_contents {
    CHECKPOINT_OWN_OR_EMPTY,
    CHECKPOINT_USED,
    CHECKPOINT_UNSEEN,
};

/* An index and its next job. It owns nothing. */
struct hazard_facts {
    const struct index_row *row; /* without a definition if the index is yet to be created */
    enum kind kind;
    bool local;
    const json_t *options; /* the job's, which an ALTER makes differ from the definition's */
    int64_t docs;          /* -1 when not known */
    unsigned notes;        /* a bit for each enum note */
    const char *sharer;    /* with NOTE_SHARED_CHECKPOINT: the other index, or NULL */
    enum checkpoint_contents contents;
    const struct last_batch *batch; /* in its own checkpoint, once the job has stopped; or NULL */
};

/* What may go wrong and how to avoid it, as a clause for the caller to free; NULL if it does not apply. */
char *hazard_explain(enum hazard hazard, const struct hazard_facts *facts);
/* The same for an index as it is. */
char *hazard_of_row(enum hazard hazard, const struct index_row *row, unsigned notes);
/* One word, which never changes: scripts and settings may name it. */
const char *hazard_name(enum hazard hazard);
bool hazard_always_needs_force(enum hazard hazard);
/* Whether a hazard says the same, and more. */
bool note_is_hazard(enum note note);

#endif
