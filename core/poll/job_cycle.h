/* The side cycle that asks how jobs on Spark are. It asks only about indices that look wrong and the one that
 * is selected, and asks on a thread of its own, so that a slow manager never delays a poll. */
#ifndef FLINTOP_POLL_JOB_CYCLE_H
#define FLINTOP_POLL_JOB_CYCLE_H

#include "core/poll/snapshot.h"

struct job_cycle;

/* Unless it is `watching`, there is no later poll that could take the answers, so it waits for them. */
struct job_cycle *job_cycle_new(const struct settings *settings, bool watching);
/* Does not wait for a question that is under way. */
void job_cycle_free(struct job_cycle *cycle);

/* Lends what is known of the row's job until the next job_cycle_turn; or NULL. */
struct job_reports *job_cycle_reports(const struct job_cycle *cycle, const struct index_row *row);
/* Takes the answers that have come, and asks about the rows that are due. True if the rows must be joined
 * again, because what they were lent has changed. */
bool job_cycle_turn(struct job_cycle *cycle, const struct snapshot_row *rows, size_t count);
/* Names the index that the operator looks at, or none. Any thread may call this. */
void job_cycle_select(struct job_cycle *cycle, const char *index);

#endif
