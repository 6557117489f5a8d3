#include "core/supervise/supervisor.h"

#include <malloc.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/spawn.h"
#include "core/config/identity.h"
#include "core/events/watcher.h"
#include "core/supervise/dispatcher.h"
#include "core/supervise/healer.h"
#include "core/supervise/problems.h"

#define LONGEST_REST_MS SECOND_MS

struct supervisor {
    const struct settings *settings;
    struct serve_log log;
    bool dry_run;
    struct receivers receivers;
    struct text_list receiver_names;
    struct policies policies;
    struct counters counters;
    struct http_client *http;
    struct watcher *watcher;
    int wake_fd;
    pthread_t thread;
    bool started;
    atomic_bool stopping, leads;

    /* The thread's own. */
    struct keeper keeper;
    struct healer healer;
    struct dispatcher *dispatcher;
    bool speaks; /* for the indices: it leads, or goes on alone */
    bool filters_checked;
    int64_t judged_ms, incomplete_since_ms, unreadable_since_ms, readable_since_ms;

    pthread_mutex_t lock; /* over `status`, which only the thread changes */
    struct watch_status status;
};

static int64_t cluster_time_ms(const struct supervisor *supervisor)
{
    const struct snapshot *snapshot = supervisor->status.snapshot;
    return clock_now_ms() + (snapshot ? snapshot->clock_offset_ms : 0);
}

static bool is_readable(const struct watch_status *status)
{
    return status->snapshot && status->problem.kind == ERROR_NONE;
}

static void take_status(struct supervisor *supervisor)
{
    struct watch_status fresh;
    watcher_status(&fresh, supervisor->watcher);
    int64_t polling_ms = fresh.polling_since_ms ? clock_now_ms() - fresh.polling_since_ms : 0;
    if (fresh.problem.kind == ERROR_NONE && polling_ms > supervisor->settings->cluster.timeout)
        error_format(&fresh.problem, ERROR_UNREACHABLE, "a poll has had no answer for %s",
                     duration_text(polling_ms).text);
    pthread_mutex_lock(&supervisor->lock);
    struct snapshot *old = supervisor->status.snapshot;
    supervisor->status = fresh;
    pthread_mutex_unlock(&supervisor->lock);
    snapshot_unref(old);
    serve_log_outcome(&supervisor->log, &supervisor->unreadable_since_ms,
                      fresh.problem.kind != ERROR_NONE ? &fresh.problem : NULL,
                      "cannot read the cluster, and will keep trying", "the cluster answers again");
}

static void check_filter(const struct supervisor *supervisor, const char *kind, const char *name,
                         const struct filter *filter)
{
    struct text_list mistakes = {0};
    filter_find_mistakes(&mistakes, &mistakes, filter, supervisor->status.snapshot);
    for (size_t i = 0; i < mistakes.count; i++)
        serve_log(&supervisor->log, "warning: the filter of [%s %s]: %s", kind, name, mistakes.items[i]);
    text_list_free(&mistakes);
}

/* A mistyped word would mean silence on the night that it matters. */
static void check_filters(struct supervisor *supervisor)
{
    serve_log(&supervisor->log, "watching %zu indices", supervisor->status.snapshot->row_count);
    for (size_t i = 0; i < supervisor->receivers.count; i++)
        check_filter(supervisor, "notify", supervisor->receivers.items[i].section.name,
                     supervisor->receivers.items[i].filter);
    for (size_t i = 0; i < supervisor->policies.count; i++)
        check_filter(supervisor, "policy", supervisor->policies.items[i].section.name,
                     supervisor->policies.items[i].filter);
    supervisor->filters_checked = true;
}

static void count_transitions(struct supervisor *supervisor, const struct history *history, size_t first)
{
    enum {
        LOGGED = 20
    };
    for (size_t i = first; i < history->count; i++) {
        enum condition to = 0;
        while (to < CONDITION_COUNT && !text_equal(condition_name(to), history->items[i].to))
            to++;
        supervisor->counters.transitions[to]++;
        if (i - first < LOGGED)
            serve_log(&supervisor->log, "%s: %s", history->items[i].index, history->items[i].text);
    }
    if (history->count - first > LOGGED)
        serve_log(&supervisor->log, "and %zu more transitions", history->count - first - LOGGED);
}

static void judge_indices(struct supervisor *supervisor)
{
    struct keeper *keeper = &supervisor->keeper;
    struct supervisor_state *state = &keeper->shared.state;
    struct snapshot *snapshot = supervisor->status.snapshot;
    int64_t now_ms = cluster_time_ms(supervisor);
    if (!snapshot->incomplete || !supervisor->incomplete_since_ms)
        supervisor->incomplete_since_ms = snapshot->incomplete ? now_ms : 0;

    keeper_mark_watched(keeper, now_ms);
    size_t known = keeper->unrecorded.count;
    bool changed = outages_update(&state->outages, &keeper->unrecorded, snapshot, clock_now_ms());
    count_transitions(supervisor, &keeper->unrecorded, known);
    changed |= quiet_update(&state->quiet, snapshot);
    changed |= policies_review(&supervisor->policies, &state->budgets, &state->outages, now_ms);
    changed |= incidents_expire_others(&state->incidents, &supervisor->receiver_names, now_ms);
    const struct situation situation = {snapshot,
                                        &state->outages,
                                        &state->quiet,
                                        &supervisor->policies,
                                        &state->budgets,
                                        supervisor->incomplete_since_ms,
                                        supervisor->settings->serve.settle_after,
                                        now_ms};
    for (size_t i = 0; i < supervisor->receivers.count; i++) {
        const struct receiver *receiver = &supervisor->receivers.items[i];
        struct problems problems = {0};
        problems_find(&problems, &situation, receiver->filter);
        changed |= incidents_update(&state->incidents, receiver->section.name, problems.items, problems.count,
                                    supervisor->settings, now_ms);
        free(problems.items);
    }
    keeper->shared.changed |= changed;
}

/* `since_ms` is on the steady clock, and 0 while it is not yet known whether there is a problem. */
static struct problem own_problem(const struct supervisor *supervisor, enum problem_kind kind,
                                  enum severity severity, int64_t since_ms, const char *detail)
{
    int64_t lasted_ms = clock_steady_ms() - since_ms;
    struct problem problem =
        problem_of_cluster(kind, NULL, severity, cluster_time_ms(supervisor) - lasted_ms, detail);
    if (!since_ms || lasted_ms < supervisor->settings->serve.settle_after)
        problem.standing = PROBLEM_UNDECIDED;
    return problem;
}

/* The lease cannot say who reports these, so each supervisor reports its own. */
static void judge_reach(struct supervisor *supervisor)
{
    struct keeper *keeper = &supervisor->keeper;
    struct problem problems[2];
    size_t count = 0;
    bool readable = is_readable(&supervisor->status);
    if (!readable)
        problems[count++] = own_problem(supervisor, PROBLEM_UNREADABLE, SEVERITY_CRITICAL,
                                        supervisor->unreadable_since_ms, supervisor->status.problem.message);
    if (keeper->failing_since_ms) {
        /* A cluster that is away, or has only just come back, is one problem and not two. */
        int64_t since_ms = keeper->failing_since_ms > supervisor->readable_since_ms
                               ? keeper->failing_since_ms
                               : supervisor->readable_since_ms;
        problems[count++] =
            own_problem(supervisor, PROBLEM_NO_HISTORY, SEVERITY_WARNING,
                        readable ? since_ms + supervisor->settings->serve.lease : 0, keeper->failure.message);
    }
    keeper->own.changed |= incidents_expire_others(&keeper->own.state.incidents, &supervisor->receiver_names,
                                                   cluster_time_ms(supervisor));
    for (size_t i = 0; i < supervisor->receivers.count; i++)
        keeper->own.changed |=
            incidents_update(&keeper->own.state.incidents, supervisor->receiver_names.items[i], problems,
                             count, supervisor->settings, cluster_time_ms(supervisor));
}

static void update_voice(struct supervisor *supervisor)
{
    bool spoke = supervisor->speaks;
    int64_t polled_ms = clock_steady_ms() - (clock_now_ms() - supervisor->status.confirmed_ms);
    supervisor->speaks =
        keeper_may_speak(&supervisor->keeper, is_readable(&supervisor->status) ? polled_ms : 0);
    supervisor->leads = supervisor->keeper.role == SUPERVISOR_LEADER;
    if (supervisor->speaks && !spoke) {
        /* The state that it has taken over may be newer than its last poll. */
        supervisor->judged_ms = supervisor->status.confirmed_ms;
        if (supervisor->status.snapshot)
            watcher_poll_now(supervisor->watcher);
    }
}

static size_t list_outboxes(struct outbox outboxes[2], struct supervisor *supervisor)
{
    struct keeper *keeper = &supervisor->keeper;
    outboxes[0] = (struct outbox){&keeper->own.state.incidents, &keeper->own.changed, false};
    outboxes[1] =
        (struct outbox){&keeper->shared.state.incidents, &keeper->shared.changed, !supervisor->speaks};
    return 2;
}

static void take_round(struct supervisor *supervisor)
{
    struct keeper *keeper = &supervisor->keeper;
    struct outbox outboxes[2];
    keeper_refresh(keeper);
    take_status(supervisor);
    bool readable = is_readable(&supervisor->status);
    if (!readable || !supervisor->readable_since_ms)
        supervisor->readable_since_ms = readable ? clock_steady_ms() : 0;
    update_voice(supervisor);
    if (readable && !supervisor->filters_checked)
        check_filters(supervisor);
    bool judges = readable && supervisor->speaks && supervisor->status.confirmed_ms != supervisor->judged_ms;
    if (judges) {
        supervisor->judged_ms = supervisor->status.confirmed_ms;
        judge_indices(supervisor);
    }
    judge_reach(supervisor);

    /* A notice is stored before it is sent, and an attempt before it is made. */
    bool busy = keeper->shared.changed, may_act = keeper_flush(keeper);
    update_voice(supervisor);
    dispatcher_work(supervisor->dispatcher, outboxes, list_outboxes(outboxes, supervisor),
                    cluster_time_ms(supervisor));
    if (!readable || !(may_act || supervisor->dry_run))
        healer_give_up(&supervisor->healer,
                       readable ? "this supervisor may no longer act" : "the cluster cannot be read");
    else if (judges)
        healer_take_turn(&supervisor->healer, cluster_time_ms(supervisor));
    healer_follow(&supervisor->healer);
    (void)keeper_flush(keeper);
    if (busy)
        malloc_trim(0);
}

static bool is_stopping(void *supervisor)
{
    return ((struct supervisor *)supervisor)->stopping;
}

static void *supervise(void *context)
{
    struct supervisor *supervisor = context;
    struct pollfd watched[] = {{watcher_fd(supervisor->watcher), POLLIN, 0},
                               {supervisor->wake_fd, POLLIN, 0}};
    struct outbox outboxes[2];
    keeper_open(&supervisor->keeper, supervisor->http, &supervisor->log, supervisor->dry_run,
                !supervisor->receivers.count);
    while (!supervisor->stopping) {
        eventfd_t wakings = 0;
        eventfd_read(supervisor->wake_fd, &wakings); /* it fails only when there were none */
        take_round(supervisor);
        int rest_ms = clock_ms_until(keeper_due_ms(&supervisor->keeper));
        if (!supervisor->stopping)
            poll(watched, COUNT_OF(watched), rest_ms < LONGEST_REST_MS ? rest_ms : (int)LONGEST_REST_MS);
    }
    dispatcher_finish(supervisor->dispatcher, outboxes, list_outboxes(outboxes, supervisor));
    keeper_close(&supervisor->keeper);
    healer_finish(&supervisor->healer);
    return NULL;
}

int supervisor_new(struct supervisor **out, const struct settings *settings,
                   struct supervisor_options options, struct error *err)
{
    struct supervisor *supervisor = xcalloc(1, sizeof *supervisor);
    supervisor->settings = settings;
    supervisor->log = (struct serve_log){options.log, settings_cluster_name(settings)};
    supervisor->dry_run = options.dry_run;
    supervisor->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_init(&supervisor->lock, NULL);
    int rc = supervisor->wake_fd < 0 ? error_errno(err, "cannot start supervising") : 0;
    if (rc < 0 || receivers_load(&supervisor->receivers, settings, err) < 0 ||
        policies_load(&supervisor->policies, settings, err) < 0 ||
        http_client_new(&supervisor->http, settings, err) < 0 ||
        http_client_new(&supervisor->healer.http, settings, err) < 0) {
        supervisor_free(supervisor);
        return -1;
    }
    if (settings->cluster.read_only)
        policies_free(&supervisor->policies);
    /* Planning only reads, and may be cut short. The keeper's last writes must not be. */
    http_forbid_changes(supervisor->healer.http);
    http_stop_when(supervisor->healer.http, is_stopping, supervisor);
    for (size_t i = 0; i < supervisor->receivers.count; i++)
        text_list_add(&supervisor->receiver_names, supervisor->receivers.items[i].section.name);
    struct counters *counters = &supervisor->counters;
    counters->notices = xcalloc(supervisor->receivers.count + 1, sizeof *counters->notices);
    counters->runs = xcalloc(supervisor->policies.count + 1, sizeof *counters->runs);
    supervisor->healer =
        (struct healer){supervisor->healer.http, &supervisor->keeper,       &supervisor->policies, counters,
                        &supervisor->log,        .dry_run = options.dry_run};
    supervisor->dispatcher = dispatcher_new((struct dispatcher_setup){
        &supervisor->receivers, counters->notices, &supervisor->log, supervisor->wake_fd, options.dry_run});
    *out = supervisor;
    return 0;
}

int supervisor_start(struct supervisor *supervisor, struct error *err)
{
    if (!supervisor->receivers.count)
        serve_log(&supervisor->log, "there is no [notify NAME] section, so nobody is told");
    if (supervisor->dry_run)
        serve_log(&supervisor->log, "dry run: nothing is sent, and nothing is written to the cluster");
    if (supervisor->settings->cluster.read_only)
        serve_log(&supervisor->log, "read-only mode: no lease, no shared history and no policies");
    if (watcher_start(&supervisor->watcher, supervisor->settings, err) < 0)
        return -1;
    int failure = spawn_thread(&supervisor->thread, supervise, supervisor);
    supervisor->started = !failure;
    return failure ? error_set(err, ERROR_FAILED, "cannot start supervising: %s", strerror(failure)) : 0;
}

void supervisor_stop(struct supervisor *supervisor)
{
    supervisor->stopping = true;
    eventfd_write(supervisor->wake_fd, 1); /* it fails only when it is readable already */
}

void supervisor_free(struct supervisor *supervisor)
{
    if (!supervisor)
        return;
    if (supervisor->started) {
        supervisor_stop(supervisor);
        pthread_join(supervisor->thread, NULL);
    }
    watcher_free(supervisor->watcher);
    snapshot_unref(supervisor->status.snapshot);
    dispatcher_free(supervisor->dispatcher);
    http_client_free(supervisor->healer.http);
    http_client_free(supervisor->http);
    free(supervisor->counters.notices);
    free(supervisor->counters.runs);
    policies_free(&supervisor->policies);
    text_list_free(&supervisor->receiver_names);
    receivers_free(&supervisor->receivers);
    if (supervisor->wake_fd >= 0)
        close(supervisor->wake_fd);
    pthread_mutex_destroy(&supervisor->lock);
    free(supervisor);
}

void supervisor_look(struct supervisor_view *out, struct supervisor *supervisor)
{
    pthread_mutex_lock(&supervisor->lock);
    const struct watch_status *status = &supervisor->status;
    *out = (struct supervisor_view){
        .reading = {supervisor->log.cluster, is_readable(status), snapshot_ref(status->snapshot),
                    status->confirmed_ms},
        .leads = supervisor->leads,
        .counters = &supervisor->counters,
        .receivers = &supervisor->receivers,
        .policies = &supervisor->policies,
    };
    pthread_mutex_unlock(&supervisor->lock);
}
