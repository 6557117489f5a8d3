/* A loopback relay in front of the test node, which makes the whole cluster seem to hang, fall or refuse. */
#ifndef TESTS_SUPPORT_RELAY_H
#define TESTS_SUPPORT_RELAY_H

#include "tests/support/sandbox.h"

enum relay_mood {
    RELAY_PASS,
    RELAY_HANG,   /* requests wait until the mood changes */
    RELAY_DOWN,   /* connections are closed unanswered */
    RELAY_REFUSE, /* 403, as the security plugin words it */
};

struct relay;

/* Sets box->url. The sandbox stops it. */
struct relay *relay_start(struct sandbox *box);
void relay_set(struct relay *relay, enum relay_mood mood);
/* How many connections have a request waiting under RELAY_HANG. */
int relay_waiting(const struct relay *relay);

#endif
