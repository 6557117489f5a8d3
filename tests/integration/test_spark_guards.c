/* What keeps a plan off a Spark job that may be alive, at moments that the command line cannot pick. */
#include <stdlib.h>

#include "core/backend/spark/old_job.h"
#include "core/backend/spark/silence.h"
#include "core/base/clock.h"
#include "core/inspect/index_lookup.h"
#include "core/operation/execute.h"
#include "core/operation/operation.h"
#include "core/store/blocks.h"
#include "tests/integration/spark_rig.h"
#include "tests/support/canned.h"
#include "tests/support/client.h"

static void release_plan(void *plan)
{
    plan_free(plan);
}

static void release_lookup(void *lookup)
{
    index_lookup_free(lookup);
    free(lookup);
}

/* An empty plan for the index as it is now. No plugin is asked, since that takes the real program. */
static struct planning planning_of(struct sandbox *box, const char *index, const struct request *request)
{
    struct http_client *http = CLIENT(box, NULL);
    struct index_lookup *lookup = sandbox_keep(box, xcalloc(1, sizeof *lookup), release_lookup);
    struct plan *plan = sandbox_keep(box, xcalloc(1, sizeof *plan), release_plan);
    struct error err;

    ASSERT_OK(
        index_lookup_read(lookup, http, &(struct target){.name = index, .datasource = box->datasource}, &err),
        &err);
    lookup->row.seen_still_ms = request->seen_still_ms;
    const struct entry *entry = lookup->row.entry;
    *plan = (struct plan){
        .operation = request->operation,
        .index = xstrdup(index),
        .log = xstrdup(lookup->log),
        .entry_id = xstrdup(lookup->id),
        .guard = {.state = xstrdup(entry->state_text),
                  .job_id = xstrdup(entry->job_id),
                  .job_start_ms = entry->job_start_ms,
                  .seq_no = -1,
                  .uuid = xstrdup(lookup->row.data.uuid)},
    };
    struct facts *facts = sandbox_keep(box, xcalloc(1, sizeof *facts), free);
    facts->log_blocks_version = blocks_version(http, lookup->log);
    return (struct planning){.facts = facts,
                             .settings = http_settings(http),
                             .request = request,
                             .row = &lookup->row,
                             .now_ms = clock_now_ms(),
                             .plan = plan};
}

static struct plan *plan_after_watching(struct sandbox *box, const char *index, int64_t watched_ms)
{
    const struct request request = {.operation = &operation_recover,
                                    .seen_still_ms = watched_ms ? clock_now_ms() - watched_ms : 0};
    struct planning planning = planning_of(box, index, &request);

    spark_check_old_job(&planning, GOAL_STREAM);
    return planning.plan;
}

static void time_that_a_dashboard_has_watched_shortens_the_wait(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_silent_stream(box);
    struct outcome outcome;

    assert_int_equal(plan_after_watching(box, index, 0)->steps[0].silence.watched_ms, 0);
    const struct plan *plan = plan_after_watching(box, index, 4 * MINUTE_MS);
    assert_int_equal(plan->steps[0].kind, STEP_AWAIT_SILENCE);
    assert_in_range(plan->steps[0].silence.watched_ms, 4 * MINUTE_MS, 5 * MINUTE_MS);
    /* Six of these beats are within the four minutes, so the step has nothing left to wait for. */
    plan_execute(&outcome, CLIENT(box, "spark.beat_interval=40s"), plan, &(struct observer){0});
    assert_int_equal(outcome.result, RESULT_DONE);

    plan = plan_after_watching(box, index, 6 * MINUTE_MS);
    assert_int_equal(plan->verdict, PLAN_READY);
    assert_int_equal(plan->step_count, 0);
    os_entry_patch(box, index, "{\"lastUpdateTime\": %lld}", (long long)clock_now_ms());
    plan_execute(&outcome, CLIENT(box, NULL), plan, NULL);
    assert_int_equal(outcome.result, RESULT_REFUSED);
}

struct scheduler {
    struct sandbox *box;
    const char *index;
    int64_t seq_no;
};

static void refresh_after_the_claim(void *context, const char *step)
{
    struct scheduler *scheduler = context;

    if (!text_equal(step, "go on"))
        return;
    os_entry_patch(scheduler->box, scheduler->index, "{\"state\": \"refreshing\", \"jobStartTime\": %lld}",
                   (long long)clock_now_ms());
    scheduler->seq_no = os_entry_seq_no(scheduler->box, scheduler->index);
}

static void a_refresh_that_begins_under_a_claim_is_not_written_into(void **state)
{
    struct sandbox *box = *state;
    struct scheduler scheduler = {box, recording_load(box, "covering-people-external"), -1};
    const struct request request = {.operation = &operation_drop};

    static const enum step_kind kinds[] = {STEP_DELEGATE, STEP_MARK_RESTART, STEP_AWAIT_STATE};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct planning planning = planning_of(box, scheduler.index, &request);
        struct outcome outcome;

        plan_add_step(&planning, STEP(STEP_CLAIM), "claim");
        plan_add_step(&planning, STEP(kinds[i], .state = STATE_REFRESHING), "go on");
        plan_add_step(&planning, STEP(STEP_MARK_RESTART), "write");
        plan_execute(&outcome, CLIENT(box, NULL), planning.plan,
                     &(struct observer){.step = refresh_after_the_claim, .context = &scheduler});
        assert_int_equal(outcome.result, RESULT_FAILED);
        assert_int_equal(os_entry_seq_no(box, scheduler.index), scheduler.seq_no);
        os_entry_patch(box, scheduler.index, "{\"state\": \"active\", \"flintopClaimUntil\": 0}");
    }
}

/* The node is shared, so its own settings cannot be used for this. */
static void silence_under_a_block_on_the_whole_cluster_does_not_count(void **state)
{
    struct sandbox *box = *state;
    CANNED(box, {200, "{}"},
           {200, "{\"blocks\":{\"global\":{\"6\":{\"levels\":[\"write\",\"metadata_write\"]}}}}"},
           {200, "{}"}, {200, "{\"blocks\":{\"global\":{\"9\":{\"levels\":[\"metadata_write\"]}}}}"});
    struct http_client *http = CLIENT(box, NULL);
    char log[] = LOG_PREFIX;
    const struct entry entry = {.log = log};
    struct silence blocked = {.counting = true, .since_ms = clock_steady_ms() - HOUR_MS}, writable = blocked;

    assert_int_equal(silence_observe(&blocked, http, &entry), 0);
    assert_true(blocked.log_blocked);
    assert_true(silence_observe(&writable, http, &entry) >= HOUR_MS);
    assert_true(silence_observe(&blocked, http, &entry) < HOUR_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(time_that_a_dashboard_has_watched_shortens_the_wait),
        SANDBOX_TEST(a_refresh_that_begins_under_a_claim_is_not_written_into),
        OFFLINE_TEST(silence_under_a_block_on_the_whole_cluster_does_not_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
