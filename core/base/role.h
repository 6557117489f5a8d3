/* The other side of process.h: this program, started again in a role. */
#ifndef FLINTOP_BASE_ROLE_H
#define FLINTOP_BASE_ROLE_H

#include "core/base/json.h"

/* Waits for the input, and detaches if it was asked to. */
MUST_CHECK int role_begin(json_t **input, struct error *err);
/* For a forked child: lets go of the lock, so that the process counts as dead once its parent is. */
void role_disown_lock(void);
/* Sends the result that process_ask waits for. Call it once. */
void role_answer(const json_t *answer);

#endif
