/* Which supervisor of a cluster notifies and acts. No clocks are compared: a lease is free once it has been
 * seen not to change for its duration, on the steady clock of whoever wants it. */
#ifndef FLINTOP_SUPERVISE_ELECTION_H
#define FLINTOP_SUPERVISE_ELECTION_H

#include "core/base/encoding.h"
#include "core/events/lease.h"

enum supervisor_role {
    SUPERVISOR_STANDBY,
    SUPERVISOR_LEADER,
    SUPERVISOR_ALONE, /* it cannot use the lease, so it notifies and does not act */
};

/* Times are on the steady clock. */
struct election {
    char id[RANDOM_ID_SIZE];
    bool silent;         /* this one has no receiver */
    int64_t duration_ms; /* of the leases that this one writes */
    struct lease lease;  /* as last read or written */
    int64_t changed_ms;  /* when that version was first seen; at first, when this one started */
    int64_t held_until_ms, due_ms;
    int64_t tried_ms;         /* when the last round began */
    int64_t failing_since_ms; /* since when every round has failed, or 0 */
    int64_t answered_ms;      /* since when polls have succeeded all the same, or 0 */
    struct error problem;     /* of the last round, or ERROR_NONE */
};

/* These six are pure. */
/* Takes `lease`, and says whether this supervisor may now write it. */
bool election_see(struct election *election, struct lease lease, int64_t now_ms);
/* After a write that began at `began_ms`. */
void election_win(struct election *election, int64_t began_ms);
/* Somebody else has written the lease or the state. */
void election_lose(struct election *election, int64_t now_ms);
enum supervisor_role election_role(const struct election *election, int64_t now_ms);
/* `polled_ms` is when the indices were last read, or 0 if they cannot be. */
void election_note_poll(struct election *election, int64_t polled_ms);
/* Whether one in this role tells people about the indices. */
bool election_lets_speak(const struct election *election, enum supervisor_role role);

/* What the holder tells others. */
struct lease_news {
    int64_t watched_ms; /* 0 keeps what the lease says */
    const struct text_list *quiet;
};

void election_begin(struct election *election, const struct settings *settings, bool silent);
/* Reads the lease, and takes or renews it if it may. Creates the history's index if there is none. */
void election_round(struct election *election, struct http_client *http, struct lease_news news);
/* Lets another take over at once. */
MUST_CHECK int election_resign(struct election *election, struct http_client *http, struct lease_news news,
                               struct error *err);

#endif
