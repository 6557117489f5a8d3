/* The runs of steps that remove parts of an index, which several operations share. */
#ifndef FLINTOP_OPERATION_REMOVAL_H
#define FLINTOP_OPERATION_REMOVAL_H

#include "core/backend/backend.h"

/* These two add nothing unless the index has one, and the job only if its backend can stop it. */
void plan_stop_job(struct planning *planning);
void plan_remove_schedule(struct planning *planning);
/* Removes an entry that has no data index, with what it leaves behind. */
void plan_remove_entry(struct planning *planning);
/* Deletes the data index, then what belongs to it, then the entry if there is one. */
void plan_purge(struct planning *planning);

#endif
