/* An index that Flint's stand-in runs, with flintop behind the proxy. The stand-in goes straight to the node,
 * so what it did is read from its journal, its processes and the entry. */
#ifndef TESTS_FAULTS_SPARK_INDEX_H
#define TESTS_FAULTS_SPARK_INDEX_H

#include "tests/faults/rig.h"

#define SPARK_AUTO "auto_refresh = true"
#define SPARK_INCREMENTAL "incremental_refresh = true"
#define SPARK_FULL "auto_refresh = false"
#define SPARK_CLAIM_MS 6000
#define SPARK_STALE_AFTER_MS 2000

struct spark_index {
    struct rig *rig;
    const char *name;
    const char *journal;        /* the path of the stand-in's */
    const char *flag;           /* one more for each command, or NULL */
    const struct program *last; /* the last command that was given an order */
};

struct spark_index spark_index_new(struct sandbox *box);
/* Ends its jobs, and removes it. */
void spark_index_reset(struct spark_index *index);
/* Creates or removes one of the files that steer the stand-in. */
void spark_steer(struct spark_index *index, const char *file, bool present);
const char *spark_create_statement(struct spark_index *index, const char *options);
/* Starts the statement on Spark, without flintop. */
struct program *spark_submit(struct spark_index *index, const char *statement);
int spark_launches(struct spark_index *index);
int spark_live_streams(struct spark_index *index);

/* Runs the order, holds what it said against the cluster, and returns whether it reported a change as done.
 */
bool spark_run(struct spark_index *index, enum order order);
/* Ends the faults, and follows flintop's advice until the index is gone, dropped, paused or ok, unclaimed,
 * and with as many streams as that calls for. Anything else within the limit is a violation. */
void spark_converge(struct spark_index *index, int64_t limit_ms);

#endif
