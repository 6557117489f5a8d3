/* Repair. */
#include "tests/integration/local_index.h"
#include "tests/integration/spark_rig.h"

static void a_corrupted_index_loses_entry_and_schedule(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-external");
    os_index_delete(box, index);
    ASSERT_CONTAINS(FLINTOP_OK(box, "repair", index, "--dry-run")->out, "would skip the data");
    FLINTOP_OK(box, "repair", index, "--yes");
    assert_null(os_entry(box, index));
    assert_int_equal(os_status(box, "GET", NULL, OS_SCHEDULE, index), 404);
}

static void leftovers_are_removed(void **state)
{
    struct sandbox *box = *state;
    const char *entry_only = sandbox_index(box, "a_skipping_index");
    os_entry_put(box, entry_only, "{\"state\": \"empty\", \"lastUpdateTime\": 1000}");
    const char *index_only = sandbox_index(box, "b_skipping_index");
    os_ok(box, "PUT", "{}", "/%s", index_only);
    FLINTOP_OK(box, "repair", entry_only, index_only, "--yes");
    assert_null(os_entry(box, entry_only));
    assert_false(os_index_exists(box, index_only));
}

static void an_entry_under_an_old_unsanitised_id_is_found(void **state)
{
    struct sandbox *box = *state;
    const char *stored = sandbox_index(box, "Old_skipping_index");
    os_entry_put(box, stored, "{}");
    FLINTOP_OK(box, "repair", sandbox_index(box, "old_skipping_index"), "--yes");
    assert_null(os_entry(box, stored));
}

static void a_hollow_index_goes_once_its_job_is_silent(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-auto");
    os_index_delete(box, index);
    os_ok(box, "POST", "{\"id\": 1}", "/%s/_doc", index);
    assert_string_equal(condition_of(box, index), "hollow");
    ASSERT_CONTAINS(rig_refusal(box, "repair", index), "may be writing");
    ASSERT_CONTAINS(rig_refusal(box, "recover", index), "repair");
    rig_age(box, index, "refreshing", 7);
    FLINTOP_OK(box, "repair", index, "--yes");
    assert_null(os_entry(box, index));
    assert_false(os_index_exists(box, index));
}

static void untracked_indices_are_adopted_one_at_a_time(void **state)
{
    struct sandbox *box = *state;
    const char *first = recording_load(box, "covering-people-full");
    const char *second = recording_load(box, "mv-agg-full");
    os_entry_delete(box, first);
    os_entry_delete(box, second);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "repair", first, second, "--yes"), 1)->err,
                    "never done in bulk");
    assert_null(os_entry(box, first));
    ASSERT_CONTAINS(FLINTOP_OK(box, "repair", first, "--yes")->err, "may once have been dropped");
    assert_string_equal(condition_of(box, first), "ok");
    assert_int_equal(dig_int(os_entry(box, first), "lastRefreshCompleteTime"), 0);
}

static void a_copy_of_an_index_is_not_mistaken_for_it(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-full");
    const char *copy = sandbox_text(box, "%s_restored", index);
    os_ok(box, "PUT", sandbox_text(box, "{\"mappings\": %s}", sandbox_dump(box, os_mapping(box, index))),
          "/%s", copy);
    ASSERT_CONTAINS(rig_refusal(box, "drop", copy), "no entry");
    assert_string_equal(os_state(box, index), "active");
}

static void a_step_is_taken_over_only_past_its_limit(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-external");
    rig_age(box, index, "deleting", 1);
    ASSERT_CONTAINS(rig_refusal(box, "repair", index), "--force");
    rig_age(box, index, "deleting", 11);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "ack", index, "--for", "1h", "--yes"), 1)->err, "transaction");
    FLINTOP_OK(box, "repair", index, "--yes");
    assert_string_equal(os_state(box, index), "deleted");
    assert_true(json_is_false(dig(os_ok(box, "GET", NULL, OS_SCHEDULE, index), "_source.enabled")));
}

static void a_step_without_a_time_must_stay_still(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-full");
    os_entry_patch(box, index, "{\"state\": \"updating\", \"version\": \"1.0\", \"lastUpdateTime\": 1000}");
    struct program *repair = FLINTOP_START(box, "repair", index, "--yes", "-o", "watch.confirm_after=3s");
    WAIT_UNTIL(program_ended(repair) || sandbox_processes(box, "runs", NULL, 0));
    for (int write = 0; !program_ended(repair); write++)
        os_entry_patch(box, index, "{\"accountId\": \"still at work, %d\"}", write);
    ASSERT_EXIT(program_wait(repair), 1);
    assert_string_equal(os_state(box, index), "updating");

    FLINTOP_OK(box, "repair", index, "--yes", "-o", "watch.confirm_after=50ms");
    assert_string_equal(os_state(box, index), "active");
}

static void a_create_without_its_definition_is_rolled_back(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "half_skipping_index");
    os_entry_put(box, index, "{\"state\": \"creating\", \"lastUpdateTime\": 1000}");
    os_ok(box, "PUT", "{}", "/%s", index);
    FLINTOP_OK(box, "repair", index, "--yes");
    assert_null(os_entry(box, index));
    assert_false(os_index_exists(box, index));
}

static void a_one_shot_on_spark_needs_force(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-full");
    os_entry_patch(box, index, "{\"jobId\": \"00f1\", \"applicationId\": \"00a1\"}");
    rig_age(box, index, "refreshing", 600);
    os_entry_patch(box, index, "{\"jobStartTime\": %lld}",
                   (long long)dig_int(os_entry(box, index), "lastUpdateTime"));
    ASSERT_CONTAINS(rig_refusal(box, "repair", index), "slow from dead");
    FLINTOP_OK(box, "repair", index, "--yes", "--force");
    assert_string_equal(condition_of(box, index), "refresh_failed");
    assert_string_equal(dig_text(os_entry(box, index), "jobId"), "00f1");
    assert_string_equal(dig_text(os_entry(box, index), "applicationId"), "00a1");
}

static void an_old_entry_gets_the_fields_it_lacks(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-full");
    os_entry_replace(
        box, index,
        sandbox_json(box, "{\"version\": \"1.0\", \"type\": \"flintindexstate\", \"state\": \"active\", "
                          "\"jobStartTime\": \"17\", \"lastUpdateTime\": 1700000000000, \"error\": null}"));
    FLINTOP_OK(box, "repair", index, "--yes");
    json_t *entry = os_entry(box, index);
    assert_int_equal(dig_int(entry, "jobStartTime"), 17);
    assert_int_equal(dig_int(entry, "lastRefreshStartTime"), 0);
    assert_int_equal(dig_int(entry, "lastUpdateTime"), 1700000000000);
    assert_string_equal(dig_text(entry, "dataSourceName"), box->datasource);
    assert_true(json_is_string(dig(entry, "error")));
    ASSERT_CONTAINS(FLINTOP_OK(box, "repair", index, "--yes")->out, "needs no repair");
}

static void a_hollow_index_under_a_spark_one_shot_needs_force(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "hollow_skipping_index");
    os_entry_put(box, index, "{\"state\": \"refreshing\", \"jobStartTime\": 1000, \"lastUpdateTime\": 1001}");
    os_ok(box, "PUT", "{}", "/%s", index);
    ASSERT_CONTAINS(rig_refusal(box, "repair", index), "slow from dead");
}

static void a_hollow_index_goes_with_its_live_local_job(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    sandbox_option(box, "monitor.interval=1h");
    const char *index = people_index(box, "a", AUTO);
    WAIT_UNTIL(dig_int(job_of(box, index), "progress.rows") == 2);
    os_index_delete(box, index);
    os_ok(box, "PUT", "{}", "/%s", index);
    FLINTOP_OK(box, "repair", index, "--yes");
    assert_null(os_entry(box, index));
    assert_int_equal(live_jobs(box), 0);
}

static void a_broken_definition_without_an_entry_has_a_way_out(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "odd_skipping_index");
    os_ok(box, "PUT", "{\"mappings\": {\"_meta\": {\"kind\": 7}}}", "/%s", index);
    ASSERT_CONTAINS(rig_refusal(box, "repair", index), "--force");
    FLINTOP_OK(box, "repair", index, "--yes", "--force");
    FLINTOP_OK(box, "drop", index, "--yes");
    FLINTOP_OK(box, "vacuum", index, "--yes");
    assert_false(os_index_exists(box, index));
}

static void an_orphaned_schedule_is_removed(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-external");
    os_index_delete(box, index);
    os_entry_delete(box, index);
    FLINTOP_OK(box, "repair", index, "--yes");
    assert_int_equal(os_status(box, "GET", NULL, OS_SCHEDULE, index), 404);
}

static void an_entry_of_a_newer_flintop_is_left_alone(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-full");
    os_entry_patch(box, index, "{\"flintopFormat\": 9}");
    ASSERT_CONTAINS(rig_refusal(box, "repair", index), "upgrade");
    ASSERT_CONTAINS(rig_refusal(box, "drop", index), "upgrade");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_corrupted_index_loses_entry_and_schedule),
        SANDBOX_TEST(leftovers_are_removed),
        SANDBOX_TEST(an_entry_under_an_old_unsanitised_id_is_found),
        SANDBOX_TEST(a_hollow_index_goes_once_its_job_is_silent),
        SANDBOX_TEST(untracked_indices_are_adopted_one_at_a_time),
        SANDBOX_TEST(a_copy_of_an_index_is_not_mistaken_for_it),
        SANDBOX_TEST(a_step_is_taken_over_only_past_its_limit),
        SANDBOX_TEST(a_step_without_a_time_must_stay_still),
        SANDBOX_TEST(a_create_without_its_definition_is_rolled_back),
        SANDBOX_TEST(a_one_shot_on_spark_needs_force),
        SANDBOX_TEST(an_old_entry_gets_the_fields_it_lacks),
        SANDBOX_TEST(a_hollow_index_under_a_spark_one_shot_needs_force),
        SANDBOX_TEST(a_hollow_index_goes_with_its_live_local_job),
        SANDBOX_TEST(a_broken_definition_without_an_entry_has_a_way_out),
        SANDBOX_TEST(an_orphaned_schedule_is_removed),
        SANDBOX_TEST(an_entry_of_a_newer_flintop_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
