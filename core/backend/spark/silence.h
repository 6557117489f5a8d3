/* Timing how long a Spark job has not beaten although it could have. Only what is seen from here counts, on
 * this machine's steady clock. */
#ifndef FLINTOP_BACKEND_SPARK_SILENCE_H
#define FLINTOP_BACKEND_SPARK_SILENCE_H

#include "core/http/client.h"
#include "core/model/entry.h"

/* Start from {0}. */
struct silence {
    int64_t trust_ms; /* for how long after a beat the state log is taken to be writable, to save requests */
    bool counting;
    bool log_blocked; /* at the last look */
    int64_t last_update_ms, since_ms, trusted_since_ms;
};

/* Takes the entry as just read, or NULL if it could not be, and returns the silence so far. A beat, a failed
 * read and a write block on the state log each start it again. */
int64_t silence_observe(struct silence *silence, struct http_client *http, const struct entry *entry);

#endif
