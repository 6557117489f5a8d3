/* What an entry proves about a statement that was handed to Spark. Times in an entry come from other
 * machines' clocks, so they are only ever compared with each other. */
#ifndef FLINTOP_BACKEND_SPARK_EVIDENCE_H
#define FLINTOP_BACKEND_SPARK_EVIDENCE_H

#include "core/plan/plan.h"

/* A stream stops itself at its fifth failed beat; one more allows for the time that they take. */
#define SPARK_BEATS_TO_DEATH 6

enum stage {
    STAGE_NOTHING_YET,
    STAGE_BEGUN,   /* Flint is inside its transaction */
    STAGE_STARTED, /* a new stream, that has not beaten yet */
    STAGE_REACHED,
    STAGE_ROLLED_BACK,
    STAGE_FAILED,    /* Flint wrote `failed` */
    STAGE_CUT_SHORT, /* a refresh was ended by a cancel or a repair, and not by its job */
    STAGE_OVERTAKEN, /* another operation got there first */
};

/* One look at an index. `entry` is NULL when there is none. */
struct observation {
    const struct entry *entry;
    enum mode mode;
    bool has_data;
};

/* The index just before the statement was handed over. */
struct before {
    enum state state;
    enum mode mode;
    int64_t job_start_ms, last_update_ms, refresh_start_ms, refresh_complete_ms;
};

/* Start with `goal` and `before`. */
struct evidence {
    enum goal goal;
    struct before before;

    bool begun;
    int64_t begun_update_ms; /* lastUpdateTime, when Flint was last seen inside its transaction */
    int64_t stream_start_ms, stream_update_ms;
    int stream_writes; /* different ones seen */
};

/* `entry` may be NULL. */
struct before evidence_before(const struct entry *entry, enum mode mode);

enum stage evidence_weigh(struct evidence *evidence, const struct observation *observation);
/* Whether success and a rollback leave the same entry, so that the plugin's word is needed as well. */
bool evidence_needs_plugin(const struct evidence *evidence);

#endif
