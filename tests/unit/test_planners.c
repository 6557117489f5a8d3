/* What each operation plans from given facts. No cluster is asked, and one plugin answers every question. */
#include <stdlib.h>
#include <string.h>

#include "core/operation/operation.h"
#include "core/operation/plan_make.h"
#include "tests/support/client.h"
#include "tests/unit/row_sketch.h"

#define STEPS(...) .verdict = PLAN_READY, .steps = {__VA_ARGS__, STEP_KINDS}
#define REFUSED .verdict = PLAN_REFUSED
#define NEEDS_FORCE REFUSED, .force_helps = true
#define NOTHING .verdict = PLAN_NOTHING
#define INDEX(...) .sketch = {.state = __VA_ARGS__}

#define STREAM(state, age) INDEX(state, .mode = MODE_AUTO, .age_ms = (age))
#define LOCAL_JOB "\"jobId\":\"flintop-1\",\"flintopJob\":\"flintop-1\",\"flintopJobStart\":7"
#define ACKED "\"flintopAckCondition\":\"failed\",\"flintopAckJobStart\":7,\"flintopAckUntil\":1800000000000"
#define LAUNCHED "\"flintopLaunchId\":\"j1\",\"flintopLaunchAfter\":7"
#define CLAIMED "\"flintopClaimId\":\"c\",\"flintopClaimUntil\":1700000060000"

#define SAID_OF(word, ...)                                                             \
    {                                                                                  \
        .ref = {"exec", "j1"}, .state = JOB_STATE_##word, .ended_ms = NOW, __VA_ARGS__ \
    }
#define JOB_IS(...)                     \
    .row.jobs = &(struct job_reports)   \
    {                                   \
        .current = SAID_OF(__VA_ARGS__) \
    }
#define LAUNCH_IS(...)                 \
    .row.jobs = &(struct job_reports)  \
    {                                  \
        .launch = SAID_OF(__VA_ARGS__) \
    }

static struct sharer busy_sharer = {(char[]){"other"}, (char[]){"s3://b/cp"}, true, true};

static const struct planner_case {
    const char *name;
    const struct operation *operation;
    struct sketch sketch;
    struct request request;
    struct facts facts;
    bool local, no_plugin;

    enum plan_verdict verdict;
    enum step_kind steps[8];
    bool force_helps, lapses;
    const char *action, *hazard, *warning;
} cases[] = {
    {"a failed stream starts at once", &operation_recover, STREAM("failed", 0),
     STEPS(STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE), .hazard = "may_double"},
    {"a silent stream is watched first", &operation_recover, STREAM("refreshing", HOUR_MS),
     STEPS(STEP_AWAIT_SILENCE, STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE)},
    {"one whose driver was seen to end is not", &operation_recover, STREAM("refreshing", HOUR_MS),
     .facts.job_known_dead = true, STEPS(STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE)},
    {"a stale driver of this machine is stopped", &operation_recover, STREAM("refreshing", HOUR_MS),
     .facts.own_driver = "flintop-1", STEPS(STEP_CLAIM, STEP_STOP_DRIVER, STEP_DELEGATE)},
    {"a silent job that runs is cancelled", &operation_recover,
     INDEX("refreshing", .mode = MODE_AUTO, .age_ms = HOUR_MS, JOB_IS(RUNNING, .cancellable = true)),
     STEPS(STEP_CANCEL_JOB, STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE)},
    {"or waited out, if it cannot be", &operation_recover,
     INDEX("refreshing", .mode = MODE_AUTO, .age_ms = HOUR_MS, JOB_IS(RUNNING)),
     STEPS(STEP_AWAIT_SILENCE, STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE)},
    {"a beating one is cancelled only by force", &operation_recover,
     INDEX("refreshing", .mode = MODE_AUTO, JOB_IS(RUNNING, .cancellable = true)), NEEDS_FORCE,
     .lapses = true},
    {"a queued launch holds off a second", &operation_recover,
     INDEX("failed", .mode = MODE_AUTO, LAUNCH_IS(QUEUED, .cancellable = true)), NEEDS_FORCE},
    {"even by force, unless it can be cancelled", &operation_recover,
     INDEX("failed", .mode = MODE_AUTO, LAUNCH_IS(QUEUED)), REFUSED},
    {"and so does one that its manager cannot be asked about", &operation_recover,
     INDEX("failed", .mode = MODE_AUTO, .fields = LAUNCHED,
           LAUNCH_IS(UNKNOWN, .problem = (char[]){"no answer"})),
     NEEDS_FORCE},
    {"but not one that never reached its manager", &operation_recover,
     INDEX("failed", .mode = MODE_AUTO, .fields = LAUNCHED, LAUNCH_IS(UNKNOWN)),
     STEPS(STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE)},
    {"a job that runs on under `failed` is cancelled", &operation_recover,
     INDEX("failed", .mode = MODE_AUTO, JOB_IS(RUNNING, .cancellable = true)),
     STEPS(STEP_CANCEL_JOB, STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE)},
    {"or warned of, if it cannot be", &operation_recover, INDEX("failed", .mode = MODE_AUTO, JOB_IS(RUNNING)),
     STEPS(STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE),
     .warning = "j1 is running, and cannot cancel it"},
    {"also where silence made it `failed`", &operation_recover,
     INDEX("failed", .mode = MODE_AUTO, .fields = "\"flintopSilentSince\":7", JOB_IS(RUNNING)),
     STEPS(STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE),
     .warning = "j1 is running, and cannot cancel it"},
    {"and so is a launch that nobody can be asked about", &operation_recover,
     INDEX("failed", .mode = MODE_AUTO, .fields = LAUNCHED),
     STEPS(STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE), .warning = "if it is still queued"},
    {"a paused stream is cancelled", &operation_pause,
     INDEX("refreshing", .mode = MODE_AUTO, JOB_IS(RUNNING, .cancellable = true)),
     STEPS(STEP_CLAIM, STEP_DELEGATE, STEP_STOP_ALL_DRIVERS, STEP_CANCEL_STREAM)},
    {"the end of the job that paused it is not the stream's", &operation_resume,
     INDEX("active", JOB_IS(SUCCEEDED)), NEEDS_FORCE, .lapses = true},
    {"a dead job's refresh is rolled back, claim or not", &operation_repair,
     INDEX("refreshing", .fields = CLAIMED ",\"lastRefreshStartTime\":7", JOB_IS(FAILED)), STEPS(STEP_COMMIT),
     .action = "roll back"},
    {"and so is its transaction", &operation_repair, INDEX("recovering", .mode = MODE_AUTO, JOB_IS(FAILED)),
     STEPS(STEP_COMMIT), .action = "set active"},
    {"a live job's is not, however old", &operation_repair,
     INDEX("recovering", .mode = MODE_AUTO, .age_ms = DAY_MS, JOB_IS(RUNNING)), REFUSED,
     .action = "set active"},
    {"but force may cancel that job", &operation_repair,
     INDEX("refreshing", .age_ms = DAY_MS, .fields = "\"lastRefreshStartTime\":7",
           JOB_IS(RUNNING, .cancellable = true)),
     NEEDS_FORCE, .action = "roll back"},
    {"a beating stream is left alone", &operation_recover, STREAM("refreshing", 0), NEEDS_FORCE,
     .lapses = true},
    {"a healthy stream is skipped in bulk", &operation_recover, STREAM("refreshing", 0),
     .request.in_bulk = true, NOTHING},
    {"a manual index has no job", &operation_recover, INDEX("active"), NOTHING},
    {"a schedule is written without Spark", &operation_recover, INDEX("failed", .mode = MODE_SCHEDULED),
     .no_plugin = true, STEPS(STEP_BEGIN, STEP_WRITE_SCHEDULE, STEP_COMMIT)},
    {"Spark needs a plugin", &operation_recover, STREAM("failed", 0), .no_plugin = true, REFUSED},
    {"and a writable cluster", &operation_recover, STREAM("failed", 0), .facts.cluster_blocked = true,
     REFUSED},
    {"a checkpoint in use is not shared", &operation_recover, STREAM("failed", 0),
     .facts = {.sharers = &busy_sharer, .sharer_count = 1}, NEEDS_FORCE, .hazard = "shared_checkpoint"},
    {"a claim holds others off", &operation_recover, INDEX("failed", .mode = MODE_AUTO, .fields = CLAIMED),
     NEEDS_FORCE, .lapses = true},
    {"a selection skips an ack", &operation_recover, INDEX("failed", .mode = MODE_AUTO, .fields = ACKED),
     .request.selected = true, NOTHING},
    {"a name does not", &operation_recover, INDEX("failed", .mode = MODE_AUTO, .fields = ACKED),
     STEPS(STEP_CLAIM, STEP_STOP_ALL_DRIVERS, STEP_DELEGATE)},
    {"corruption is cleaned up instead", &operation_recover, INDEX("failed", .shape = NO_DATA),
     STEPS(STEP_REMOVE_ENTRY), .action = "remove entry"},
    {"an unreadable entry is not touched", &operation_recover, INDEX(NULL, .shape = LOG_UNREADABLE), REFUSED},
    {"nor a newer flintop's", &operation_recover,
     INDEX("failed", .mode = MODE_AUTO, .fields = "\"flintopFormat\":99"), REFUSED},
    {"only its home starts a local job", &operation_recover, STREAM("failed", 0), .local = true, REFUSED},

    {"an empty index is refreshed", &operation_refresh, INDEX("active"), STEPS(STEP_CLAIM, STEP_DELEGATE)},
    {"a full one would double", &operation_refresh, INDEX("active"), .facts.docs = 5, NEEDS_FORCE,
     .hazard = "doubles_rows"},
    {"a dropped one is not refreshed", &operation_refresh, INDEX("deleted"), REFUSED},

    {"a block is lifted", &operation_unblock, INDEX("active", .row.data.blocks = BLOCK_DISK_FULL),
     STEPS(STEP_UNBLOCK)},
    {"but not while the disk is full", &operation_unblock,
     INDEX("active", .row.data.blocks = BLOCK_DISK_FULL), .facts.full_disk = (char[]){"n1 is full"},
     .request.force = true, REFUSED},
    {"or might be", &operation_unblock, INDEX("active", .row.log_blocks = BLOCK_DISK_FULL),
     .facts.unread = (char[]){"403"}, NEEDS_FORCE},

    {"a stream on Spark is paused", &operation_pause, STREAM("refreshing", 0),
     STEPS(STEP_CLAIM, STEP_DELEGATE, STEP_STOP_ALL_DRIVERS)},
    {"any machine pauses a local one", &operation_pause, STREAM("refreshing", 0), .local = true,
     STEPS(STEP_BEGIN, STEP_DEFINE_INDEX, STEP_STOP_JOB, STEP_COMMIT)},
    {"a manual index is paused already", &operation_pause, INDEX("active"), NOTHING},
    {"a stream is resumed already", &operation_resume, STREAM("refreshing", 0), NOTHING},
    {"the last stream may outlive its pause", &operation_resume, INDEX("active"), NEEDS_FORCE,
     .lapses = true},
    {"but not by an hour", &operation_resume, INDEX("active", .age_ms = HOUR_MS),
     STEPS(STEP_CLAIM, STEP_DELEGATE)},

    {"a drop goes through Spark", &operation_drop, INDEX("active"),
     STEPS(STEP_CLAIM, STEP_DELEGATE, STEP_STOP_ALL_DRIVERS)},
    {"or round it", &operation_drop, INDEX("active"), .no_plugin = true, STEPS(STEP_BEGIN, STEP_COMMIT)},
    {"as a broken definition must", &operation_drop, INDEX("active", .shape = BAD_META),
     STEPS(STEP_BEGIN, STEP_COMMIT)},
    {"a local drop stops the job", &operation_drop, STREAM("refreshing", 0), .local = true,
     STEPS(STEP_BEGIN, STEP_STOP_JOB, STEP_COMMIT)},

    {"only a dropped index is vacuumed", &operation_vacuum, INDEX("active"), REFUSED},
    {"once its job cannot be writing", &operation_vacuum, INDEX("deleted"), NEEDS_FORCE, .lapses = true},
    {"and no other index needs its checkpoint", &operation_vacuum, STREAM("deleted", HOUR_MS),
     .facts = {.sharers = &busy_sharer, .sharer_count = 1}, NEEDS_FORCE},
    {"a vacuum round Spark", &operation_vacuum, INDEX("deleted", .age_ms = HOUR_MS), .no_plugin = true,
     STEPS(STEP_BEGIN, STEP_DELETE_INDEX, STEP_REMOVE_ENTRY)},
    {"a local vacuum", &operation_vacuum, INDEX("deleted"), .local = true,
     STEPS(STEP_BEGIN, STEP_STOP_JOB, STEP_DELETE_INDEX, STEP_FORGET_INDEX, STEP_REMOVE_ENTRY)},

    {"a whole index needs no repair", &operation_repair, INDEX("active"), NOTHING},
    {"a failed stream needs a recover", &operation_repair, STREAM("failed", 0), REFUSED},
    {"an untracked index is adopted", &operation_repair, INDEX(NULL), STEPS(STEP_COMMIT), .action = "adopt"},
    {"but not in bulk", &operation_repair, INDEX(NULL), .request.in_bulk = true, REFUSED, .action = "adopt"},
    {"a foreign index is spared", &operation_repair, INDEX(NULL, .shape = NO_META), .request.selected = true,
     REFUSED, .action = "remove index"},
    {"a young transaction may be at work", &operation_repair, INDEX("deleting"), NEEDS_FORCE},
    {"an old drop is finished", &operation_repair, INDEX("deleting", .age_ms = HOUR_MS), STEPS(STEP_COMMIT),
     .action = "finish drop"},
    {"an old vacuum too", &operation_repair, INDEX("vacuuming", .age_ms = HOUR_MS),
     STEPS(STEP_DELETE_INDEX, STEP_REMOVE_ENTRY), .action = "finish vacuum"},
    {"a twin is removed", &operation_repair, INDEX("empty"), .facts.real_log = (char[]){"real"},
     STEPS(STEP_REMOVE_ENTRY), .action = "remove entry"},
    {"a slow refresh on Spark may be alive", &operation_repair,
     INDEX("refreshing", .age_ms = DAY_MS, .fields = "\"lastRefreshStartTime\":7"), NEEDS_FORCE,
     .action = "roll back"},
    {"a dead local one is rolled back", &operation_repair,
     INDEX("refreshing", .fields = LOCAL_JOB, .row.liveness = LIVENESS_DEAD), .local = true,
     STEPS(STEP_COMMIT, STEP_STOP_JOB), .action = "roll back"},

    {"an ack is a note", &operation_ack, INDEX("failed", .shape = NO_DATA), .request.ack_ms = HOUR_MS,
     STEPS(STEP_ACK)},
    {"which would break Flint's transaction", &operation_ack, INDEX("updating", .age_ms = HOUR_MS),
     .request.ack_ms = HOUR_MS, REFUSED},
};

static int consult(struct plugin_answer *out, const struct settings *settings,
                   const struct plugin_question *question, struct error *err)
{
    (void)settings;
    (void)err;
    out->plugin.name = xstrdup(question->name);
    return 0;
}

static void release_plan(void *plan)
{
    plan_free(plan);
}

static const struct plan *planned(struct sandbox *box, const struct planner_case *given, bool force)
{
    struct index_row row = draw(box, &given->sketch);
    struct request request = given->request;
    struct facts facts = given->facts;
    if (given->local)
        row.definition->local = true;
    request.operation = given->operation;
    request.index = (char *)row.name;
    request.force = force;
    facts.row = &row;
    facts.now_ms = NOW;
    facts.log = LOG_PREFIX;
    facts.consult = consult;
    const struct settings *settings = SETTINGS(box, given->no_plugin ? NULL : "cluster.spark_plugin=exec");
    return sandbox_keep(box, plan_decide(settings, &request, &facts), release_plan);
}

static bool warns_of(const struct plan *plan, const char *text)
{
    for (size_t i = 0; i < plan->warnings.count; i++)
        if (strstr(plan->warnings.items[i], text))
            return true;
    return false;
}

static bool is_as_expected(const struct plan *plan, const struct planner_case *expected)
{
    for (size_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].kind != expected->steps[i])
            return false;
    return plan->verdict == expected->verdict && plan->force_helps == expected->force_helps &&
           (plan->ready_ms > NOW) == expected->lapses &&
           (plan->verdict == PLAN_READY ? expected->steps[plan->step_count] == STEP_KINDS
                                        : plan->step_count == 0) &&
           text_equal(plan->action, text_or(expected->action, expected->operation->name)) &&
           (!expected->warning || warns_of(plan, expected->warning)) &&
           (!expected->hazard || text_list_has(&plan->hazards, expected->hazard));
}

static void each_case_gets_its_plan(void **state)
{
    for (const struct planner_case *given = cases; given < cases + COUNT_OF(cases); given++) {
        const struct plan *plan = planned(*state, given, false);
        if (!is_as_expected(plan, given))
            fail_msg("%s, but: %s", given->name, plan_print(plan));
    }
}

static void force_lifts_just_the_refusals_that_offer_it(void **state)
{
    for (const struct planner_case *given = cases; given < cases + COUNT_OF(cases); given++) {
        const struct plan *plan = planned(*state, given, true);
        if (given->verdict == PLAN_REFUSED &&
            (given->force_helps ? !plan->forced || plan->verdict != PLAN_READY
                                : plan->verdict != PLAN_REFUSED))
            fail_msg("%s, and forced: %s", given->name, plan_print(plan));
    }
}

static void force_past_a_claim_warns_of_its_job(void **state)
{
    const struct planner_case claimed = {"", &operation_recover,
                                         INDEX("failed", .mode = MODE_AUTO, .fields = CLAIMED)};

    assert_true(warns_of(planned(*state, &claimed, true), "may be queued"));
}

static void a_plan_reaches_its_runner_whole(void **state)
{
    struct sandbox *box = *state;
    for (const struct planner_case *given = cases; given < cases + COUNT_OF(cases); given++) {
        const struct plan *plan = planned(box, given, false);
        json_t *json = sandbox_keep_json(box, plan_to_json(plan));
        const struct plan *read = sandbox_keep(
            box, plan_from_json(json, operation_find(dig_text(json, "operation"))), release_plan);
        assert_true(is_as_expected(read, given));
        assert_true(json_equal(json, sandbox_keep_json(box, plan_to_json(read))));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(each_case_gets_its_plan),
        OFFLINE_TEST(force_lifts_just_the_refusals_that_offer_it),
        OFFLINE_TEST(force_past_a_claim_warns_of_its_job),
        OFFLINE_TEST(a_plan_reaches_its_runner_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
