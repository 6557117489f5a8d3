/* Every fault at every request of every operation on a local index; or a seeded sample of those cases. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "tests/faults/lanes.h"
#include "tests/faults/rig.h"

/* A stream's requests count on past the command's end, through a new file and a heartbeat. */
#define STREAM_REQUESTS 6

static bool fail_job(struct rig *rig, struct subject *subject)
{
    pid_t monitor;
    if (sandbox_processes(rig->box, "jobs", &monitor, 1) != 1 || kill(monitor, SIGTERM) != 0)
        return false;
    WAIT_UNTIL(live_jobs(rig->box) == 0);
    return os_state_is(rig->box, subject->index, "failed");
}

static bool pause_job(struct rig *rig, struct subject *subject)
{
    return rig_run(rig, subject, ORDER_PAUSE);
}

static bool delete_data(struct rig *rig, struct subject *subject)
{
    ledger_delete_index(rig->ledger, subject->index);
    return true;
}

static bool delete_entry(struct rig *rig, struct subject *subject)
{
    os_entry_delete(rig->box, subject->index);
    return true;
}

static bool strand(struct rig *rig, struct subject *subject)
{
    os_entry_patch(rig->box, subject->index, "{\"state\": \"deleting\", \"lastUpdateTime\": 1000}");
    return true;
}

static const struct scenario {
    const char *name;
    enum rest from;
    enum order order;
    bool (*stage)(struct rig *rig, struct subject *subject);
    bool streams;
} scenarios[] = {
    {"create-auto", REST_GONE, ORDER_CREATE_AUTO, NULL, true},
    {"create-manual", REST_GONE, ORDER_CREATE_FULL, NULL, false},
    {"vacuum", REST_DROPPED, ORDER_VACUUM, NULL, false},
    {"drop", REST_STREAMING, ORDER_DROP, NULL, false},
    {"pause", REST_STREAMING, ORDER_PAUSE, NULL, false},
    {"resume", REST_STREAMING, ORDER_RESUME, pause_job, false},
    {"recover-failed", REST_STREAMING, ORDER_RECOVER, fail_job, false},
    {"recover-live", REST_STREAMING, ORDER_RECOVER, NULL, false},
    {"refresh-incremental", REST_STREAMING, ORDER_REFRESH, pause_job, false},
    {"ack", REST_STREAMING, ORDER_ACK, fail_job, false},
    {"clean-up", REST_MANUAL, ORDER_RECOVER, delete_data, false},
    {"repair-stuck", REST_MANUAL, ORDER_REPAIR, strand, false},
    {"adopt", REST_MANUAL, ORDER_REPAIR, delete_entry, false},
    {"refresh-full", REST_MANUAL, ORDER_REFRESH, NULL, false},
};

struct trial {
    const struct scenario *scenario;
    enum fault fault;
    int nth;
};

static enum order order_towards(enum rest from, enum rest to)
{
    if (from == REST_GONE)
        return to == REST_STREAMING ? ORDER_CREATE_AUTO : ORDER_CREATE_FULL;
    return from == REST_DROPPED ? ORDER_VACUUM : ORDER_DROP;
}

static enum rest rest_after(enum order order)
{
    if (order == ORDER_CREATE_AUTO || order == ORDER_CREATE_FULL)
        return order == ORDER_CREATE_AUTO ? REST_STREAMING : REST_MANUAL;
    return order == ORDER_DROP ? REST_DROPPED : REST_GONE;
}

static bool step_towards(struct rig *rig, struct subject *subject, enum rest rest)
{
    enum order order = order_towards(subject->rest, rest);
    if (!rig_run(rig, subject, order))
        return false;
    subject->rest = rest_after(order);
    return true;
}

/* The scenario whose stage is still set, since its last trial failed before it wrote anything; or NULL. */
static const struct scenario *staged;

static void prepare(struct rig *rig, struct subject *subject, const struct scenario *scenario)
{
    if (staged == scenario)
        return;
    if (staged)
        rig_converge(rig);
    for (int tries = 0; tries < 8; tries++) {
        if (subject->rest == REST_GONE)
            rig_empty_table(rig, subject);
        if (subject->rest == REST_NOWHERE) {
            ledger_delete_index(rig->ledger, subject->index);
            delete_entry(rig, subject);
        } else if (subject->rest != scenario->from) {
            if (step_towards(rig, subject, scenario->from))
                continue;
        } else if (!scenario->stage || scenario->stage(rig, subject)) {
            return;
        }
        rig_converge(rig);
    }
    FAIL_TEST("cannot set the stage for %s", scenario->name);
}

static void check_outcome(struct rig *rig, const struct attempt *attempt, const struct trial *trial,
                          bool done)
{
    if (!done && (attempt->program->status == 0 || trial->fault == FAULT_NONE))
        ledger_violation(rig->ledger, "nothing was done, and there was something to do:\n%s%s",
                         attempt->program->err, attempt->program->out);
    if (done && attempt->order == ORDER_REFRESH && !rig_equals_source(rig, attempt->subject))
        ledger_violation(rig->ledger, "false success: the refresh ended before its rows were searchable");
    if (done && attempt->order == ORDER_VACUUM && os_index_exists(rig->box, attempt->subject->index))
        ledger_violation(rig->ledger, "false success: the vacuum left the data index");
}

/* Returns how many requests the operation made. */
static int run_trial(struct rig *rig, const struct trial *trial)
{
    struct subject *subject = &rig->subjects[0];
    const struct scenario *scenario = trial->scenario;
    prepare(rig, subject, scenario);
    if (scenario->order == ORDER_REFRESH || scenario->order == ORDER_RESUME ||
        scenario->order == ORDER_RECOVER)
        rig_add_file(rig, subject);
    rig_aim(rig, trial->fault, trial->nth);
    struct attempt attempt = rig_start(rig, 0, subject, scenario->order);
    bool done = rig_finish(rig, &attempt);
    int requests = rig->seen;
    check_outcome(rig, &attempt, trial, done);
    if (done && scenario->streams) {
        rig_add_file(rig, subject);
        WAIT_UNTIL(rig_has_hit(rig) || live_jobs(rig->box) == 0);
        requests += STREAM_REQUESTS;
    }
    bool untouched = attempt.program->status != 0 && !strstr(attempt.program->err, "[1/") &&
                     trial->fault < FAULT_DELAY && ledger_deeds(rig->ledger, attempt.number) == 0;
    staged = untouched ? scenario : NULL;
    if (!staged)
        rig_converge(rig);
    rig_report(rig, "FLINTOP_TEST_CASE=%s:%s:%d", scenario->name, fault_name(trial->fault), trial->nth);
    if (trial->fault != FAULT_NONE)
        ledger_count(rig->ledger, FIGURE_CASES);
    return requests;
}

static struct lane lane;

struct trials {
    struct trial *items;
    size_t count;
};

static void add_trials(struct trials *trials, struct rig *rig, size_t number)
{
    const struct scenario *scenario = &scenarios[number];
    int requests = run_trial(rig, &(struct trial){scenario, FAULT_NONE, 0});
    struct aims aims = lane_aims(&lane, scenario->name, number, requests);
    for (size_t i = 0; i < aims.count; i++)
        *ARRAY_PUSH(trials->items, trials->count) =
            (struct trial){scenario, aims.items[i].fault, aims.items[i].nth};
    free(aims.items);
}

/* One that starts where the index now rests, if there is one: setting the stage is most of the cost. */
static struct trial take_trial(struct trials *trials, enum rest rest)
{
    size_t chosen = 0;
    while (chosen < trials->count &&
           (staged ? trials->items[chosen].scenario != staged : trials->items[chosen].scenario->from != rest))
        chosen++;
    chosen = chosen < trials->count ? chosen : 0;
    struct trial trial = trials->items[chosen];
    memmove(&trials->items[chosen], &trials->items[chosen + 1], (--trials->count - chosen) * sizeof trial);
    return trial;
}

static void run_lane(void **state)
{
    struct rig *rig = rig_new(*state, 1, 1);
    struct trials trials = {0};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        if (lane_takes(&lane, scenarios[i].name, i, COUNT_OF(scenarios)))
            add_trials(&trials, rig, i);
    sandbox_keep(rig->box, trials.items, free);
    while (trials.count > 0) {
        struct trial trial = take_trial(&trials, rig->subjects[0].rest);
        run_trial(rig, &trial);
    }
    if (staged)
        rig_converge(rig);
    rig_report(rig, "after the last case");
    lane_finish(rig->ledger);
}

static void no_fault_at_any_request_breaks_a_rule(void **state)
{
    lanes_run(*state, "sweep", 6);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest one_lane[] = {SANDBOX_TEST(run_lane)};
    const struct CMUnitTest tests[] = {SANDBOX_TEST(no_fault_at_any_request_breaks_a_rule)};
    if (lane_read(&lane, argc, argv))
        return cmocka_run_group_tests(one_lane, NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
