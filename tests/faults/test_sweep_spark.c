/* Every fault at every request of every operation on a Spark index; or a seeded sample of those cases. */
#include <stdlib.h>

#include "core/base/text.h"
#include "tests/faults/lanes.h"
#include "tests/faults/spark_index.h"

/* The requests of the job that watches a stream count on past the command's end. */
#define STREAM_REQUESTS 3
#define CONVERGE_LIMIT_MS 60000

static void create(struct spark_index *index, const char *options)
{
    ASSERT_EXIT(spark_submit(index, spark_create_statement(index, options)), 0);
}

static void stage_full(struct spark_index *index)
{
    create(index, SPARK_FULL);
}

static void stage_incremental(struct spark_index *index)
{
    create(index, SPARK_INCREMENTAL);
}

static void stage_dropped(struct spark_index *index)
{
    struct sandbox *box = index->rig->box;
    stage_full(index);
    ASSERT_EXIT(
        spark_submit(index, sandbox_text(box, "DROP INDEX every ON %s.default.lake", box->datasource)), 0);
}

static void end_stream(struct spark_index *index, const char *how, const char *state)
{
    spark_steer(index, how, true);
    program_wait(spark_submit(index, spark_create_statement(index, SPARK_AUTO)));
    spark_steer(index, how, false);
    assert_string_equal(os_state(index->rig->box, index->name), state);
    os_entry_patch(index->rig->box, index->name, "{\"jobStartTime\": 500, \"lastUpdateTime\": 1000}");
}

static void stage_failed(struct spark_index *index)
{
    end_stream(index, "fail", "failed");
}

static void stage_dead(struct spark_index *index)
{
    end_stream(index, "die", "refreshing");
}

static void stage_stuck(struct spark_index *index)
{
    stage_full(index);
    os_entry_patch(index->rig->box, index->name, "{\"state\": \"updating\", \"lastUpdateTime\": 1000}");
}

static void stage_own_stream(struct spark_index *index)
{
    if (!spark_run(index, ORDER_CREATE_AUTO))
        spark_converge(index, CONVERGE_LIMIT_MS);
    if (spark_live_streams(index) != 1)
        FAIL_TEST("cannot start a stream:\n%s", index->last->err);
}

/* Somebody else's, which looks stale and is not. */
static void stage_foreign_stream(struct spark_index *index)
{
    spark_submit(index, spark_create_statement(index, SPARK_AUTO));
    WAIT_UNTIL(spark_live_streams(index) == 1);
    index->flag = "-owatch.stale_after=10ms";
}

static const struct scenario {
    const char *name;
    void (*stage)(struct spark_index *index);
    enum order order;
    bool handed_over; /* the launcher returns at once, and flintop cannot stop its job */
} scenarios[] = {
    {"create-auto", NULL, ORDER_CREATE_AUTO, false},
    {"create-manual", NULL, ORDER_CREATE_FULL, false},
    {"recover-dead", stage_dead, ORDER_RECOVER, false},
    {"refresh", stage_full, ORDER_REFRESH, false},
    {"vacuum", stage_dropped, ORDER_VACUUM, false},
    {"recover-failed", stage_failed, ORDER_RECOVER, false},
    {"recover-live", stage_foreign_stream, ORDER_RECOVER, false},
    {"resume", stage_incremental, ORDER_RESUME, false},
    {"repair-stuck", stage_stuck, ORDER_REPAIR, false},
    {"pause", stage_own_stream, ORDER_PAUSE, false},
    {"drop", stage_own_stream, ORDER_DROP, false},
    {"remote-create", NULL, ORDER_CREATE_AUTO, true},
    {"remote-recover", stage_failed, ORDER_RECOVER, true},
    {"remote-refresh", stage_full, ORDER_REFRESH, true},
    {"remote-pause", stage_own_stream, ORDER_PAUSE, true},
};

/* The scenario whose stage is still set, since its last trial changed nothing; or NULL. */
static const struct scenario *staged;

static void prepare(struct spark_index *index, const struct scenario *scenario)
{
    if (staged == scenario)
        return;
    spark_index_reset(index);
    spark_steer(index, "detach", scenario->handed_over && scenario->stage == stage_own_stream);
    if (scenario->stage)
        scenario->stage(index);
    spark_steer(index, "detach", scenario->handed_over);
}

/* Returns how many requests the operation made. */
static int run_trial(struct spark_index *index, const struct scenario *scenario, struct aim aim)
{
    struct rig *rig = index->rig;
    prepare(index, scenario);
    int launches = spark_launches(index);
    int64_t began_ms = test_steady_ms();
    rig_aim(rig, aim.fault, aim.nth);
    bool done = spark_run(index, scenario->order);
    int command = rig->commands, requests = rig->seen;
    if (aim.fault == FAULT_NONE && done == (scenario->stage == stage_foreign_stream))
        ledger_violation(rig->ledger, "without a fault, the operation %s:\n%s",
                         done ? "went ahead" : "failed", index->last->err);
    if (done && spark_live_streams(index) > 0 && scenario->order != ORDER_PAUSE &&
        scenario->order != ORDER_DROP) {
        WAIT_UNTIL(rig_has_hit(rig) || live_jobs(rig->box) == 0);
        requests += STREAM_REQUESTS;
    }
    bool was_hit = aim.fault != FAULT_NONE && rig_has_hit(rig);
    rig_end_faults(rig);
    bool untouched = !done && ledger_deeds(rig->ledger, command) == 0 && spark_launches(index) == launches &&
                     (live_jobs(rig->box) == 0 || scenario->stage == stage_own_stream);
    staged = untouched ? scenario : NULL;
    if (!untouched) {
        /* As an operator would, who does not know how far it got. Past the claim, Spark may still be queued.
         */
        if (!done && test_steady_ms() - began_ms < SPARK_CLAIM_MS / 2)
            spark_run(index, scenario->order);
        index->flag = NULL;
        spark_converge(index, CONVERGE_LIMIT_MS);
    }
    rig_report(rig, "FLINTOP_TEST_CASE=%s:%s:%d", scenario->name, fault_name(aim.fault), aim.nth);
    if (was_hit)
        ledger_count(rig->ledger, FIGURE_CASES);
    return requests;
}

static struct lane lane;

static void run_lane(void **state)
{
    struct spark_index index = spark_index_new(*state);
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        if (!lane_takes(&lane, scenarios[i].name, i, COUNT_OF(scenarios)))
            continue;
        int requests = run_trial(&index, &scenarios[i], (struct aim){FAULT_NONE, 0});
        struct aims aims = lane_aims(&lane, scenarios[i].name, i, requests);
        sandbox_keep(*state, aims.items, free);
        for (size_t aim = 0; aim < aims.count; aim++)
            run_trial(&index, &scenarios[i], aims.items[aim]);
    }
    spark_index_reset(&index);
    lane_finish(index.rig->ledger);
}

static void no_fault_at_any_request_breaks_a_rule(void **state)
{
    lanes_run(*state, "Spark sweep", 24); /* its cases mostly wait for beats and claims */
}

static void each_rule_can_be_broken(void **state)
{
    struct spark_index index = spark_index_new(*state);
    struct rig *rig = index.rig;
    stage_foreign_stream(&index);
    index.flag = "--force";
    spark_run(&index, ORDER_RECOVER);
    ASSERT_CONTAINS(ledger_take_report(rig->ledger), "two jobs: recover beside job-");

    spark_index_reset(&index);
    stage_dead(&index);
    index.flag = "-owatch.stale_after=1d";
    os_entry_patch(rig->box, index.name, "{\"lastUpdateTime\": %lld}", (long long)(test_now_ms() - 60000));
    spark_converge(&index, 0);
    ASSERT_CONTAINS(ledger_take_report(rig->ledger), "false ok");

    index.flag = "--read-only";
    spark_converge(&index, 0);
    ASSERT_CONTAINS(ledger_take_report(rig->ledger), "no way out");

    rig->prefix[0] = "sh";
    rig->program = sandbox_write(rig->box, "boaster", "echo '[1/1] done' >&2\n");
    spark_run(&index, ORDER_RECOVER);
    ASSERT_CONTAINS(ledger_take_report(rig->ledger), "false success");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest one_lane[] = {SANDBOX_TEST(run_lane)};
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(each_rule_can_be_broken),
        SANDBOX_TEST(no_fault_at_any_request_breaks_a_rule),
    };
    if (lane_read(&lane, argc, argv))
        return cmocka_run_group_tests(one_lane, NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
