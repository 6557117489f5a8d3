#include "core/supervise/keeper.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/events/event_store.h"

/* Supervisors that share a state folder each take the first free set of files. */
#define MOST_FILE_SETS 16
#define RECORDS_PER_REQUEST 1000
#define MOST_UNRECORDED 30000
#define PRUNE_EVERY_MS HOUR_MS

static void load(struct keeper *keeper, struct kept_state *kept, const char *stem, const char *name)
{
    struct error err;
    kept->path = xasprintf("%s.%s.json", stem, name);
    if (supervisor_state_load(&kept->state, kept->path, &err) < 0)
        serve_log(keeper->log, "starting without what was saved on this machine: %s", err.message);
}

static void open_files(struct keeper *keeper)
{
    const struct settings *settings = http_settings(keeper->http);
    char *folder = settings_cluster_dir(settings, "serve"), *scope = event_store_scope(settings);
    struct error err = {.kind = ERROR_CONFLICT};
    for (int set = 1; keeper->lock_fd < 0 && err.kind == ERROR_CONFLICT && set <= MOST_FILE_SETS; set++) {
        char *stem = xasprintf("%s/%d%s%s%s", folder, set, keeper->writes ? "" : "r", scope ? "." : "",
                               text_or(scope, ""));
        char *lock = xasprintf("%s.lock", stem);
        keeper->lock_fd = file_lock(lock, &err);
        if (keeper->lock_fd >= 0) {
            load(keeper, &keeper->shared, stem, "shared");
            load(keeper, &keeper->own, stem, "own");
        }
        free(lock);
        free(stem);
    }
    if (keeper->lock_fd < 0)
        serve_log(keeper->log, "going on without saving anything on this machine: %s", err.message);
    free(scope);
    free(folder);
}

void keeper_open(struct keeper *keeper, struct http_client *http, const struct serve_log *log, bool dry_run,
                 bool silent)
{
    bool writes = !dry_run && !http_settings(http)->cluster.read_only;
    *keeper = (struct keeper){.role = writes ? SUPERVISOR_STANDBY : SUPERVISOR_ALONE,
                              .http = http,
                              .log = log,
                              .writes = writes,
                              .lock_fd = -1};
    election_begin(&keeper->election, http_settings(http), silent);
    if (!dry_run)
        open_files(keeper);
}

static struct lease_news news_of(const struct keeper *keeper)
{
    return (struct lease_news){keeper->watched_ms, &keeper->shared.state.quiet};
}

static void close_state(struct kept_state *kept)
{
    supervisor_state_clear(&kept->state);
    free(kept->path);
}

void keeper_close(struct keeper *keeper)
{
    struct error err;
    keeper->retry_ms = 0;
    (void)keeper_flush(keeper);
    if (keeper->role == SUPERVISOR_LEADER &&
        election_resign(&keeper->election, keeper->http, news_of(keeper), &err) < 0)
        serve_log(keeper->log, "the lease will have to run out: %s", err.message);
    lease_clear(&keeper->election.lease);
    close_state(&keeper->shared);
    close_state(&keeper->own);
    history_free(&keeper->unrecorded);
    if (keeper->lock_fd >= 0)
        close(keeper->lock_fd);
}

static void note_cluster(struct keeper *keeper, const struct error *err)
{
    if (err && err->kind == ERROR_CANCELLED)
        return;
    if (err) {
        keeper->failure = *err;
        keeper->retry_ms = keeper->election.due_ms;
    }
    serve_log_outcome(keeper->log, &keeper->failing_since_ms, err,
                      "cannot write the shared history, so no policy acts; notices go on",
                      "the shared history can be used again");
}

static void update_role(struct keeper *keeper)
{
    enum supervisor_role role = election_role(&keeper->election, clock_steady_ms());
    const struct lease *lease = &keeper->election.lease;
    if (role != keeper->role) {
        keeper->role = role;
        keeper->role_told = keeper->fetched = false;
    }
    bool follows =
        role == SUPERVISOR_STANDBY && lease->holder && !text_equal(lease->holder, keeper->election.id);
    if (follows) {
        history_free(&keeper->unrecorded);
        keeper->watched_ms = 0;
    }
    if (keeper->role_told || (role == SUPERVISOR_STANDBY && !follows))
        return;
    keeper->role_told = true;
    if (follows)
        serve_log(keeper->log, "standing by: %s leads", text_or(lease->by, "another supervisor"));
    else
        serve_log(keeper->log, role == SUPERVISOR_LEADER
                                   ? "leading: this supervisor notifies and acts"
                                   : "without the lease: this supervisor only notifies");
}

static void hold_round(struct keeper *keeper)
{
    election_round(&keeper->election, keeper->http, news_of(keeper));
    update_role(keeper);
    if (keeper->election.problem.kind != ERROR_NONE)
        note_cluster(keeper, &keeper->election.problem);
}

static void prune(struct keeper *keeper)
{
    struct error err;
    bool more = false;
    if (!keeper->watched_ms || clock_steady_ms() < keeper->prune_due_ms)
        return;
    int rc = history_prune(&more, keeper->http,
                           keeper->watched_ms - http_settings(keeper->http)->history.retention, &err);
    serve_log_outcome(keeper->log, &keeper->pruning_failing_since_ms, rc < 0 ? &err : NULL,
                      "cannot remove old records from the shared history", "old records are removed again");
    keeper->prune_due_ms = more ? 0 : clock_steady_ms() + PRUNE_EVERY_MS;
}

void keeper_refresh(struct keeper *keeper)
{
    if (!keeper->writes)
        return;
    if (clock_steady_ms() < keeper->election.due_ms) {
        update_role(keeper);
        return;
    }
    hold_round(keeper);
    bool leads = keeper->role == SUPERVISOR_LEADER, sound = keeper->election.problem.kind == ERROR_NONE;
    struct error err;
    /* A standby follows the state too, in case it must go on without the cluster. */
    if (!leads || !keeper->fetched) {
        keeper->fetched =
            supervisor_state_fetch(&keeper->shared.state, keeper->http, keeper->election.id, &err) == 0;
        if (sound && !keeper->fetched)
            note_cluster(keeper, &err);
        /* Writing it at once makes the last leader's next write fail. */
        keeper->shared.changed |= leads;
    }
    if (sound && keeper->fetched &&
        !(leads && (keeper->shared.changed || keeper->unstored || keeper->unrecorded.count)))
        note_cluster(keeper, NULL);
    if (sound && leads)
        prune(keeper);
}

int64_t keeper_due_ms(const struct keeper *keeper)
{
    return keeper->writes ? keeper->election.due_ms : INT64_MAX;
}

bool keeper_may_speak(struct keeper *keeper, int64_t polled_ms)
{
    election_note_poll(&keeper->election, polled_ms);
    return !keeper->writes || election_lets_speak(&keeper->election, keeper->role);
}

void keeper_mark_watched(struct keeper *keeper, int64_t now_ms)
{
    const struct settings *settings = http_settings(keeper->http);
    int64_t last_ms = keeper->watched_ms ? keeper->watched_ms : keeper->election.lease.watched_ms;
    /* Polls of a slow cluster are far apart, and miss nothing. A new leader's are no such thing. */
    int64_t allowed_ms = 3 * settings->watch.interval + (keeper->watched_ms ? settings->serve.lease : 0);
    keeper->watched_ms = now_ms;
    if (!keeper->writes || (last_ms && now_ms - last_ms <= allowed_ms))
        return;
    history_push(&keeper->unrecorded,
                 (struct history_record){
                     .id = xasprintf("gap-%016llx-%lld",
                                     (unsigned long long)outage_key("", settings->cluster.datasource),
                                     (long long)last_ms),
                     .kind = EVENT_GAP,
                     .at_ms = now_ms,
                     .since_ms = last_ms,
                     .datasource = xstrdup(settings->cluster.datasource),
                     .text = xstrdup(""),
                 });
}

/* The records go first. If the state is then lost, the next leader makes them again under the same ids. */
MUST_CHECK static int store(struct keeper *keeper, struct error *err)
{
    size_t done = 0;
    int rc = 0;
    while (rc == 0 && keeper->role == SUPERVISOR_LEADER && done < keeper->unrecorded.count) {
        size_t left = keeper->unrecorded.count - done,
               count = left < RECORDS_PER_REQUEST ? left : RECORDS_PER_REQUEST;
        rc = history_add(keeper->http, keeper->unrecorded.items + done, count, err);
        done += rc == 0 ? count : 0;
        if (rc == 0 && clock_steady_ms() >= keeper->election.due_ms)
            hold_round(keeper);
    }
    history_shift(&keeper->unrecorded, done);
    if (rc == 0 && keeper->role == SUPERVISOR_LEADER && keeper->unstored) {
        rc = supervisor_state_store(&keeper->shared.state, keeper->http, keeper->election.id, err);
        keeper->unstored = rc < 0;
        keeper->fetched = rc == 0;
        keeper->shared.unsaved = true;
    }
    return rc;
}

MUST_CHECK static int save(struct kept_state *kept, struct error *err)
{
    kept->unsaved |= kept->changed;
    kept->changed = false;
    if (kept->path && kept->unsaved && supervisor_state_save(&kept->state, kept->path, err) < 0)
        return -1;
    kept->unsaved = false;
    return 0;
}

bool keeper_flush(struct keeper *keeper)
{
    struct error err;
    keeper->unstored |= keeper->shared.changed;
    if (keeper->role == SUPERVISOR_LEADER && keeper->fetched &&
        (keeper->unstored || keeper->unrecorded.count) && clock_steady_ms() >= keeper->retry_ms) {
        int rc = store(keeper, &err);
        if (rc < 0 && err.kind == ERROR_CONFLICT) {
            election_lose(&keeper->election, clock_steady_ms());
            update_role(keeper);
        } else {
            note_cluster(keeper, rc < 0 ? &err : NULL);
        }
    }
    if (!keeper->writes)
        history_free(&keeper->unrecorded);
    else if (keeper->unrecorded.count > MOST_UNRECORDED)
        history_shift(&keeper->unrecorded, keeper->unrecorded.count - MOST_UNRECORDED);
    int rc = save(&keeper->own, &err) | save(&keeper->shared, &err);
    serve_log_outcome(keeper->log, &keeper->disk_failing_since_ms, rc < 0 ? &err : NULL,
                      "cannot save its state on this machine, and goes on without",
                      "its state is saved on this machine again");
    return keeper->role == SUPERVISOR_LEADER && keeper->fetched && !keeper->unstored &&
           clock_steady_ms() < keeper->election.held_until_ms;
}
