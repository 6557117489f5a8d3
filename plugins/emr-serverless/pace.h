/* Keeps all of this machine's processes together under a quota of calls, through a file that they share. */
#ifndef FLINTOP_EMR_SERVERLESS_PACE_H
#define FLINTOP_EMR_SERVERLESS_PACE_H

#include <flintop/plugin.h>

struct quota {
    int per_second, burst;
};

/* Returns when it is the turn of one more call of this name. */
int pace_wait(struct flintop_job *job, const char *name, struct quota quota);
/* Opens and locks the plugin's shared file `name`. Closing it ends the lock. */
int pace_lock_file(struct flintop_job *job, const char *name);

#endif
