/* Records flintop's requests with nginx, for curl to make again as a baseline. */
#ifndef TESTS_BENCH_REPLAY_H
#define TESTS_BENCH_REPLAY_H

#include "tests/support/support.h"

/* Points box->url at the recorder. */
void replay_record(struct sandbox *box);
/* Points box->url at the node again, and writes the requests so far whose target holds `part` to a curl
 * config file, whose path it returns. Conditions on sequence numbers are left out, so that the writes apply
 * again. */
const char *replay_script(struct sandbox *box, const char *part, int *request_count);
/* Runs one curl, and fails the test unless each request gets the status it got when it was recorded. */
void replay_run(struct sandbox *box, const char *script, int connections);

#endif
