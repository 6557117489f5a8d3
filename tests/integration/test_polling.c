/* What one poll after another makes of a real cluster as it changes. */
#include <stdlib.h>

#include "core/model/note.h"
#include "tests/support/nginx.h"
#include "tests/support/support.h"
#include "tests/support/watching.h"

#define RANDOM_NAMES 700
#define RANDOM_ROUNDS 25

static bool becomes(struct polling *polling, const char *index, const char *condition)
{
    return text_equal(seen_condition(polling_next(polling), index), condition);
}

static const char *outline(struct sandbox *box, const struct snapshot *snapshot)
{
    struct buffer text = {0};
    for (size_t i = 0; i < snapshot->row_count; i++) {
        const struct snapshot_row *row = &snapshot->rows[i];
        const struct entry *entry = row->index.entry;
        buffer_printf(&text, "%s %s %lld %s\n", row->index.name, condition_name(row->verdict.condition),
                      entry ? (long long)entry->seq_no : -1, entry ? text_or(entry->error, "") : "");
    }
    return sandbox_keep(box, buffer_take(&text), free);
}

static void assert_same_lines(int round, const char *watched, const char *read)
{
    size_t line = 0;
    for (size_t i = 0; watched[i] || read[i]; i++) {
        if (watched[i] != read[i])
            FAIL_TEST("in round %d the watcher has\n%.200s\nand a full read\n%.200s", round, watched + line,
                      read + line);
        if (watched[i] == '\n')
            line = i + 1;
    }
}

static void change_at_random(struct sandbox *box, unsigned *seed, int count)
{
    static const char *const states[] = {"active", "failed", "deleted", "creating", "refreshing"};
    struct buffer body = {0};
    for (int i = 0; i < count; i++) {
        const char *id =
            os_entry_id(box, sandbox_index(box, sandbox_text(box, "n%06d", rand_r(seed) % RANDOM_NAMES)));
        int what = rand_r(seed) % 10;
        buffer_printf(&body, "{\"%s\":{\"_id\":\"%s\"}}\n", what < 4 ? "delete" : "index", id);
        if (what >= 4)
            buffer_printf(&body,
                          "{\"type\":\"%s\",\"state\":\"%s\",\"error\":\"e%d\",\"lastUpdateTime\":%lld}\n",
                          "flintindexstate", states[(size_t)rand_r(seed) % COUNT_OF(states)], rand_r(seed),
                          (long long)test_now_ms());
        if (what == 9)
            buffer_add(&body, "{\"index\":{}}\n{\"type\":\"statement\"}\n");
    }
    os_ok(box, "POST", sandbox_keep(box, buffer_take(&body), free),
          "/%s/_bulk?refresh=true&filter_path=errors", box->log);
}

static void create_log(struct sandbox *box, int shards)
{
    os_ok(box, "PUT", sandbox_text(box, "{\"settings\":{\"number_of_shards\":%d}}", shards), "/%s", box->log);
}

static void the_incremental_view_equals_a_full_read(void **state)
{
    struct sandbox *box = *state;
    unsigned seed = test_seed();
    plant_entries(box, 0, RANDOM_NAMES, "{}");
    for (int i = 0; i < 3; i++)
        plant_index(box, sandbox_text(box, "n%06d", i), MANUAL_OPTIONS);
    struct http_client *http = OWN_CLIENT(box, "watch.sizes_interval=1h");
    struct polling *polling = polling_open(box, http);
    for (int round = 0; round < RANDOM_ROUNDS; round++) {
        if (round % 10 == 9) {
            os_index_delete(box, box->log);
            create_log(box, round < 10 ? 1 : 3);
            change_at_random(box, &seed, RANDOM_NAMES);
        }
        change_at_random(box, &seed, 1 << rand_r(&seed) % 8);
        const char *watched = outline(box, polling_next(polling));
        assert_same_lines(round, watched, outline(box, look_once(box, http)));
    }
}

static void a_new_log_with_the_same_totals_is_noticed(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", MANUAL_OPTIONS, "{\"lastUpdateTime\":5}");
    struct polling *polling = polling_open(box, OWN_CLIENT(box, "watch.sizes_interval=1h"));
    assert_true(becomes(polling, index, "ok"));
    os_index_delete(box, box->log);
    os_entry_put(box, index, "{\"state\":\"failed\",\"lastUpdateTime\":5}");
    assert_true(becomes(polling, index, "failed"));
    os_index_delete(box, box->log);
    assert_true(becomes(polling, index, "untracked"));
    os_entry_put(box, index, "{}");
    assert_true(becomes(polling, index, "ok"));
}

/* The cluster's health is news too, and other tests on the node change it. */
static void assert_poll_is_quiet(struct polling *polling)
{
    enum health before = polling->snapshot->health;
    polling_next(polling);
    assert_int_equal(polling->published, polling->snapshot->health != before);
}

static void nothing_is_published_while_nothing_changes(void **state)
{
    struct sandbox *box = *state;
    plant_entries(box, 0, 300, "{}");
    const char *index = plant_index(box, "n000007", MANUAL_OPTIONS);
    nginx_start(box, &(struct nginx){0});
    struct polling *polling = polling_open(box, OWN_CLIENT(box, "watch.sizes_interval=1h"));
    polling_next(polling);
    assert_true(polling->published);
    /* nginx logs a request after answering it, so only a later answer shows that the log has caught up. */
    assert_poll_is_quiet(polling);
    size_t before = strlen(nginx_requests(box));
    for (int i = 0; i < 3; i++)
        assert_poll_is_quiet(polling);
    ASSERT_LACKS(nginx_requests(box) + before, "_mget");
    os_entry_patch(box, index, "{\"error\":\"new\"}");
    assert_string_equal(seen_row(polling_next(polling), index)->index.entry->error, "new");
}

static void changes_to_indices_and_schedules_are_followed(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", AUTO_OPTIONS, "{\"state\":\"refreshing\"}");
    const char *scheduled = recording_load(box, "covering-people-external");
    struct polling *polling = polling_open(box, OWN_CLIENT(box, "watch.sizes_interval=1h"));
    assert_true(becomes(polling, index, "ok"));

    /* A pause: with the old definition, the new entry would read as stopped. */
    os_ok(box, "PUT", sandbox_text(box, "{\"_meta\":%s}", plant_meta(box, "a", MANUAL_OPTIONS)),
          "/%s/_mapping", index);
    os_ok(box, "POST", "{}", "/%s/_doc?refresh=true", index);
    os_entry_patch(box, index, "{\"state\":\"active\",\"flintopPaused\":true}");
    assert_true(becomes(polling, index, "paused"));
    assert_int_equal(seen_row(polling->snapshot, index)->index.data.docs, 1);

    os_ok(box, "DELETE", NULL, OS_SCHEDULE "?refresh=true", scheduled);
    assert_true(becomes(polling, scheduled, "unscheduled"));
    os_index_delete(box, index);
    WAIT_UNTIL(becomes(polling, index, "corrupted"));
    os_entry_delete(box, index);
    assert_true(becomes(polling, index, "absent"));
}

static void an_entry_without_a_type_is_found_by_its_id(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", MANUAL_OPTIONS, "{\"type\":null}");
    struct polling *polling = polling_open(box, OWN_CLIENT(box, NULL));
    assert_true(becomes(polling, index, "ok"));
    os_entry_patch(box, index, "{\"state\":\"failed\"}");
    assert_true(becomes(polling, index, "failed"));
    os_entry_delete(box, index);
    assert_true(becomes(polling, index, "untracked"));
}

static void a_job_whose_clock_is_behind_is_well_while_it_is_seen_to_beat(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", AUTO_OPTIONS, "{\"state\":\"refreshing\",\"lastUpdateTime\":1000}");
    struct polling *polling = polling_open(box, OWN_CLIENT(box, NULL));
    assert_true(becomes(polling, index, "stale"));
    os_entry_patch(box, index, "{\"flintopClaimId\":\"not a beat\"}");
    assert_true(becomes(polling, index, "stale"));
    os_entry_patch(box, index, "{\"lastUpdateTime\":61000}");
    assert_true(becomes(polling, index, "ok"));
    os_entry_patch(box, index, "{\"lastUpdateTime\":241000}");
    const int8_t *beats = seen_row(polling_next(polling), index)->trend->beats;
    assert_memory_equal(beats + TREND_LENGTH - 5, ((int8_t[]){-1, 1, 0, 0, 1}), 5);
}

static void time_alone_makes_a_job_stale_and_a_state_stuck(void **state)
{
    struct sandbox *box = *state;
    const char *ahead =
        plant(box, "a", AUTO_OPTIONS, "{\"state\":\"refreshing\",\"lastUpdateTime\":9000000000000}");
    const char *untimed =
        plant(box, "b", AUTO_OPTIONS, "{\"state\":\"deleting\",\"version\":\"1.0\",\"lastUpdateTime\":1000}");
    struct polling *polling =
        polling_open(box, OWN_CLIENT(box, "watch.stale_after=300ms", "watch.stuck_after=300ms"));
    assert_true(becomes(polling_open(box, OWN_CLIENT(box, NULL)), untimed, "busy"));
    WAIT_UNTIL(becomes(polling, untimed, "stuck"));
    WAIT_UNTIL(becomes(polling, ahead, "stale"));
}

static void growth_is_measured_and_its_absence_noted(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", AUTO_OPTIONS, "{\"state\":\"refreshing\"}");
    struct polling *polling =
        polling_open(box, OWN_CLIENT(box, "watch.sizes_interval=100ms", "watch.stuck_after=500ms"));
    assert_int_equal(seen_row(polling_next(polling), index)->notes, 1U << NOTE_BEATING_EMPTY);
    os_ok(box, "POST", "{}", "/%s/_doc?refresh=true", index);
    WAIT_UNTIL(seen_row(polling_next(polling), index)->trend->rows_per_second > 0);
    WAIT_UNTIL(seen_row(polling_next(polling), index)->notes == 1U << NOTE_NO_GROWTH);
    assert_string_equal(seen_condition(polling->snapshot, index), "ok");
}

static void an_ack_ends_with_its_condition(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", MANUAL_OPTIONS,
                              "{\"flintopAckCondition\":\"blocked\",\"flintopAckJobStart\":0,"
                              "\"flintopAckUntil\":9000000000000}");
    os_write_block(box, index, true);
    struct polling *polling = polling_open(box, OWN_CLIENT(box, "watch.sizes_interval=100ms"));
    assert_true(seen_row(polling_next(polling), index)->verdict.acked);
    os_write_block(box, index, false);
    WAIT_UNTIL(becomes(polling, index, "ok"));
    os_write_block(box, index, true);
    WAIT_UNTIL(becomes(polling, index, "blocked"));
    assert_false(seen_row(polling->snapshot, index)->verdict.acked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(the_incremental_view_equals_a_full_read),
        SANDBOX_TEST(a_new_log_with_the_same_totals_is_noticed),
        SANDBOX_TEST(nothing_is_published_while_nothing_changes),
        SANDBOX_TEST(changes_to_indices_and_schedules_are_followed),
        SANDBOX_TEST(an_entry_without_a_type_is_found_by_its_id),
        SANDBOX_TEST(a_job_whose_clock_is_behind_is_well_while_it_is_seen_to_beat),
        SANDBOX_TEST(time_alone_makes_a_job_stale_and_a_state_stuck),
        SANDBOX_TEST(growth_is_measured_and_its_absence_noted),
        SANDBOX_TEST(an_ack_ends_with_its_condition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
