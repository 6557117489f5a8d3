/* Faults at single moments that matter, which the sweep's sample may not pick. */
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/faults/spark_index.h"

static void a_late_fence_leaves_the_next_job_its_alias(void **state)
{
    struct rig *rig = rig_new(*state, 1, 1);
    struct subject *subject = &rig->subjects[0];
    struct attempt create = rig_hold(rig, "/_aliases", ORDER_CREATE_AUTO);
    assert_true(rig_run(rig, subject, ORDER_RECOVER));
    const char *job = dig_text(os_entry(rig->box, subject->index), "jobId");
    assert_string_equal(rig_let_go(rig, &create), "");
    assert_int_equal(os_status(rig->box, "GET", NULL, "/%s/_alias/%s", subject->index, job), 200);
    rig_add_file(rig, subject);
    rig_converge(rig);
    assert_string_equal(ledger_take_report(rig->ledger), "");
    assert_string_equal(dig_text(os_entry(rig->box, subject->index), "jobId"), job);
}

static void a_late_fence_lets_no_row_into_a_dropped_index(void **state)
{
    struct rig *rig = rig_new(*state, 1, 1);
    struct subject *subject = &rig->subjects[0];
    assert_true(rig_run(rig, subject, ORDER_CREATE_FULL));
    struct attempt refresh = rig_hold(rig, "/_aliases", ORDER_REFRESH);
    assert_true(rig_run(rig, subject, ORDER_DROP));
    assert_string_equal(rig_let_go(rig, &refresh), "");
    assert_int_equal(os_count(rig->box, subject->index), 0);
}

static void a_create_that_is_overtaken_at_any_request_is_told_by_whom(void **state)
{
    struct rig *rig = rig_new(*state, 1, 1);
    const char *const *create = WORDS("sql", "CREATE INDEX every ON default.t0 (id)");
    for (int nth = 1;; nth++) {
        rig_aim(rig, FAULT_HOLD, nth);
        struct program *first = rig_command(rig, 0, create);
        WAIT_UNTIL(rig_has_hit(rig));
        struct program *second = program_wait(rig_command(rig, 0, create));
        proxy_release(rig->proxy);
        bool overtaken = program_wait(first)->status != 0;
        ASSERT_EXIT(overtaken ? second : first, 0);
        ASSERT_CONTAINS(ASSERT_EXIT(overtaken ? first : second, 1)->err, "@");
        if (!overtaken)
            break;
        proxy_hold_again(rig->proxy);
        os_index_delete(rig->box, rig->subjects[0].index);
        os_entry_delete(rig->box, rig->subjects[0].index);
    }
}

/* A gateway's login page has status 200. */
static void a_page_in_reply_to_a_deletion_is_no_success(void **state)
{
    struct rig *rig = rig_new(*state, 1, 1);
    struct subject *subject = &rig->subjects[0];
    assert_true(rig_run(rig, subject, ORDER_CREATE_FULL) && rig_run(rig, subject, ORDER_DROP));
    rig->part = "DELETE";
    rig_aim(rig, FAULT_HTML, 1);
    bool done = rig_run(rig, subject, ORDER_VACUUM);
    assert_true(rig_has_hit(rig));
    assert_int_equal(os_index_exists(rig->box, subject->index), !done);
    assert_string_equal(ledger_take_report(rig->ledger), "");
}

static void a_rebuild_creates_nothing_while_its_deletion_is_under_way(void **state)
{
    struct rig *rig = rig_new(*state, 1, 1);
    struct subject *subject = &rig->subjects[0];
    assert_true(rig_run(rig, subject, ORDER_CREATE_FULL));
    rig->part = "DELETE";
    rig_aim(rig, FAULT_LATE, 1);
    const char *const *rebuild = WORDS("rebuild", subject->index, "--yes");
    const char *said = ASSERT_EXIT(rig_command(rig, 0, rebuild), 1)->err;
    ASSERT_CONTAINS(said, "may still arrive");
    ASSERT_CONTAINS(said, "its definition is saved");
    assert_int_equal(rig->seen, 1);
    assert_string_equal(os_state(rig->box, subject->index), "vacuuming");
    ASSERT_LACKS(said, "repair");

    struct program *again = rig_command(rig, 0, rebuild);
    WAIT_UNTIL(program_ended(again) || strstr(again->err, "more before its repair"));
    assert_false(program_ended(again));
    proxy_release(rig->proxy);
    ASSERT_EXIT(again, 0);
    assert_true(rig_equals_source(rig, subject));
    assert_string_equal(ledger_take_report(rig->ledger), "");
}

static void a_deletion_under_way_holds_a_repair_back_unless_it_is_forced(void **state)
{
    struct rig *rig = rig_new(*state, 1, 1);
    const char *index = rig->subjects[0].index;
    assert_true(rig_run(rig, rig->subjects, ORDER_CREATE_FULL) && rig_run(rig, rig->subjects, ORDER_DROP));
    rig->part = "DELETE";
    rig_aim(rig, FAULT_DROP_REQUEST, 1);
    ASSERT_CONTAINS(ASSERT_EXIT(rig_command(rig, 0, WORDS("vacuum", index, "--yes")), 1)->err,
                    "other operations wait up to 10m");
    ASSERT_CONTAINS(ASSERT_EXIT(rig_command(rig, 0, WORDS("repair", index, "--yes")), 1)->err,
                    "has claimed it for deletion");
    assert_true(os_index_exists(rig->box, index));
    ASSERT_EXIT(rig_command(rig, 0, WORDS("repair", index, "--yes", "--force")), 0);
    assert_false(os_index_exists(rig->box, index));
    assert_null(os_entry(rig->box, index));
}

static void a_deletion_whose_reply_is_lost_succeeds(void **state)
{
    struct rig *rig = rig_new(*state, 1, 1);
    struct subject *subject = &rig->subjects[0];
    assert_true(rig_run(rig, subject, ORDER_CREATE_FULL) && rig_run(rig, subject, ORDER_DROP));
    rig->part = "DELETE";
    rig_aim(rig, FAULT_DROP_REPLY, 1);
    assert_true(rig_run(rig, subject, ORDER_VACUUM));
    assert_int_equal(rig->seen, 1);
    assert_false(os_index_exists(rig->box, subject->index));
}

static bool has_announced_driver(struct sandbox *box)
{
    return program_wait(RUN_START(box, "grep", "-rqs", "^flintop-driver", box->state_dir))->status == 0;
}

static void a_write_that_outlives_its_driver_is_taken_back(void **state)
{
    struct sandbox *box = *state;
    struct spark_index index = spark_index_new(box);
    struct rig *rig = index.rig;
    ASSERT_EXIT(spark_submit(&index, spark_create_statement(&index, SPARK_FULL)), 0);
    int turn = open(sandbox_path(box, "spark"), O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(turn, LOCK_EX), 0); /* the stand-in waits for it just before its first write */
    rig->part = "flintopRefreshFailedAt";
    rig_aim(rig, FAULT_HOLD, 1);
    struct program *refresh = rig_command(rig, 0, WORDS("refresh", index.name, "--yes"));
    pid_t monitor = 0;
    WAIT_UNTIL(sandbox_processes(box, "jobs", &monitor, 1) == 1 && has_announced_driver(box));
    assert_int_equal(kill(monitor, SIGHUP), 0);

    WAIT_UNTIL(rig_has_hit(rig));
    long long now_ms = test_now_ms();
    os_entry_patch(box, index.name,
                   "{\"state\": \"refreshing\", \"jobStartTime\": %lld, \"lastRefreshStartTime\": %lld, "
                   "\"lastUpdateTime\": %lld}",
                   now_ms, now_ms, now_ms);
    proxy_release(rig->proxy);
    ASSERT_EXIT(refresh, 1);
    close(turn);
    assert_string_equal(os_state(box, index.name), "active");
    assert_true(spark_run(&index, ORDER_REFRESH));
    assert_string_equal(ledger_take_report(rig->ledger), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_late_fence_leaves_the_next_job_its_alias),
        SANDBOX_TEST(a_late_fence_lets_no_row_into_a_dropped_index),
        SANDBOX_TEST(a_create_that_is_overtaken_at_any_request_is_told_by_whom),
        SANDBOX_TEST(a_page_in_reply_to_a_deletion_is_no_success),
        SANDBOX_TEST(a_rebuild_creates_nothing_while_its_deletion_is_under_way),
        SANDBOX_TEST(a_deletion_under_way_holds_a_repair_back_unless_it_is_forced),
        SANDBOX_TEST(a_deletion_whose_reply_is_lost_succeeds),
        SANDBOX_TEST(a_write_that_outlives_its_driver_is_taken_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
