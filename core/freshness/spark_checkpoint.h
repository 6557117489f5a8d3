/* Reads the checkpoint of a Spark stream over files. offsets/N is written when batch N begins and commits/N
 * when it ends; each offset names a position in sources/0, whose files list what was taken. What is damaged,
 * of an unknown version, or not about files is ERROR_MALFORMED. */
#ifndef FLINTOP_FRESHNESS_SPARK_CHECKPOINT_H
#define FLINTOP_FRESHNESS_SPARK_CHECKPOINT_H

#include "core/freshness/meter.h"
#include "core/model/freshness.h"

/* Each number is -1 before the first batch. */
struct spark_checkpoint {
    struct meter *meter;
    const char *location;
    int64_t begun_batch, committed_batch;
    int64_t begun_position, committed_position; /* their logOffset */
};

/* `location` is lent, and must be under lag.locations. ERROR_NOT_FOUND if no job has used it. */
MUST_CHECK int spark_checkpoint_open(struct spark_checkpoint *out, struct meter *meter, const char *location,
                                     struct error *err);

/* Lent for the length of a visit. */
struct source_file {
    const char *uri; /* not escaped */
    int64_t modified_ms;
    bool committed;
};

typedef void source_file_visitor(void *context, const struct source_file *file);
/* Visits every file that a batch has begun to take, in bounded memory. */
MUST_CHECK int spark_checkpoint_each_file(const struct spark_checkpoint *checkpoint,
                                          source_file_visitor *visit, void *context, struct error *err);
MUST_CHECK int spark_checkpoint_last_batch(struct last_batch *out, const struct spark_checkpoint *checkpoint,
                                           struct error *err);

#endif
