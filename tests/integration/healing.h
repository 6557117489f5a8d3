/* A policy at work on local indices, for the tests of `serve`. */
#ifndef FLINTOP_TESTS_INTEGRATION_HEALING_H
#define FLINTOP_TESTS_INTEGRATION_HEALING_H

#include "tests/integration/local_index.h"

#define HEAL "[policy heal]\nfilter = condition:failed,stale\naction = recover\n"

/* How many runs the policy `heal` has begun, by the audit log. */
int policy_runs(struct sandbox *box);
/* Unlike kill_job, it does not wait to see the job dead: a policy may have replaced it by then. */
void end_job(struct sandbox *box, const char *index);
/* The hand-over, as another machine gives it. */
json_t *report_elsewhere(struct sandbox *box);

#endif
