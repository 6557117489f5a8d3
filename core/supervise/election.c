#include "core/supervise/election.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/machine.h"

#define ROUNDS_PER_LEASE 5
/* So that a damaged lease cannot keep everybody waiting. */
#define LONGEST_LEASE_MS (10 * MINUTE_MS)

static int64_t expiry_ms(const struct election *election)
{
    int64_t duration_ms = election->lease.duration_ms;
    return election->changed_ms +
           (duration_ms > 0 && duration_ms <= LONGEST_LEASE_MS ? duration_ms : election->duration_ms);
}

bool election_see(struct election *election, struct lease lease, int64_t now_ms)
{
    if (!document_version_equal(lease.version, election->lease.version))
        election->changed_ms = now_ms;
    lease_clear(&election->lease);
    election->lease = lease;
    if (!lease.holder || text_equal(lease.holder, election->id) || now_ms >= expiry_ms(election) ||
        (lease.silent && !election->silent))
        return true;
    election->held_until_ms = 0;
    if (expiry_ms(election) < election->due_ms)
        election->due_ms = expiry_ms(election);
    return false;
}

void election_win(struct election *election, int64_t began_ms)
{
    election->changed_ms = began_ms;
    election->held_until_ms = began_ms + election->duration_ms;
}

void election_lose(struct election *election, int64_t now_ms)
{
    election->changed_ms = now_ms;
    election->held_until_ms = 0;
}

enum supervisor_role election_role(const struct election *election, int64_t now_ms)
{
    if (now_ms < election->held_until_ms)
        return SUPERVISOR_LEADER;
    return election->problem.kind != ERROR_NONE && now_ms >= expiry_ms(election) ? SUPERVISOR_ALONE
                                                                                 : SUPERVISOR_STANDBY;
}

void election_note_poll(struct election *election, int64_t polled_ms)
{
    if (!election->failing_since_ms || polled_ms <= election->failing_since_ms)
        election->answered_ms = 0;
    else if (!election->answered_ms)
        election->answered_ms = polled_ms;
}

/* One that is or was cut off may have been replaced, and would repeat what its successor has closed. So it
 * goes on alone only if the lease has failed it both before and after a poll that succeeded. */
bool election_lets_speak(const struct election *election, enum supervisor_role role)
{
    return role == SUPERVISOR_LEADER ||
           (role == SUPERVISOR_ALONE && election->answered_ms && election->tried_ms >= election->answered_ms);
}

void election_begin(struct election *election, const struct settings *settings, bool silent)
{
    *election = (struct election){
        .silent = silent, .duration_ms = settings->serve.lease, .changed_ms = clock_steady_ms()};
    random_id(election->id);
}

/* `holder` NULL lets go. */
MUST_CHECK static int write_lease(struct election *election, struct http_client *http, const char *holder,
                                  struct lease_news news, struct error *err)
{
    struct lease next = {
        .version = election->lease.version,
        .holder = xstrdup(holder),
        .by = machine_operator(),
        .silent = election->silent,
        .duration_ms = election->duration_ms,
        .watched_ms = news.watched_ms ? news.watched_ms : election->lease.watched_ms,
    };
    next.good_until_ms =
        next.watched_ms + (holder ? election->duration_ms + 3 * http_settings(http)->watch.interval : 0);
    for (size_t i = 0; i < news.quiet->count; i++)
        text_list_add(&next.quiet, news.quiet->items[i]);
    if (lease_write(&next, http, err) < 0) {
        lease_clear(&next);
        return -1;
    }
    lease_clear(&election->lease);
    election->lease = next;
    return 0;
}

void election_round(struct election *election, struct http_client *http, struct lease_news news)
{
    struct error err;
    struct lease lease;
    election->tried_ms = clock_steady_ms();
    election->due_ms = election->tried_ms + election->duration_ms / ROUNDS_PER_LEASE;
    int rc = lease_read(&lease, http, http_settings(http)->cluster.datasource, &err);
    if (rc < 0 && err.kind == ERROR_NOT_FOUND)
        rc = history_index_create(http, &err);
    int64_t began_ms = clock_steady_ms();
    if (rc == 0 && election_see(election, lease, began_ms)) {
        rc = write_lease(election, http, election->id, news, &err);
        if (rc == 0)
            election_win(election, began_ms);
        else if (err.kind == ERROR_CONFLICT)
            election_lose(election, clock_steady_ms());
    }
    election->problem = rc < 0 && err.kind != ERROR_CONFLICT ? err : (struct error){0};
    if (election->problem.kind == ERROR_NONE)
        election->failing_since_ms = 0;
    else if (!election->failing_since_ms)
        election->failing_since_ms = clock_steady_ms();
}

int election_resign(struct election *election, struct http_client *http, struct lease_news news,
                    struct error *err)
{
    return write_lease(election, http, NULL, news, err);
}
