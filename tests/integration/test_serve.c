/* flintop serve through a night: notices, policies, and the next shift's report. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/healing.h"
#include "tests/support/loopback.h"
#include "tests/support/serving.h"
#include "tests/support/watching.h"

static void a_killed_job_is_announced_mended_and_remembered(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, NOTIFY_FILE HEAL);
    people_table(box);
    const char *index = people_index(box, "live", AUTO);
    assert_false(os_index_exists(box, serve_history(box)));
    struct program *serve = SERVE(box, "serve");
    int64_t killed_ms = test_now_ms();
    end_job(box, index);

    WAIT_UNTIL(NOTICE_COUNT(box, "ended", "index") == 1);
    const json_t *began = serve_notices(box, "began", "index");
    assert_int_equal(json_array_size(began), 1);
    assert_string_equal(dig_text(began, "0.command"), sandbox_text(box, "flintop recover %s", index));
    assert_string_equal(dig_text(began, "0.id"), dig_text(serve_notices(box, "ended", "index"), "0.id"));
    os_await_beat(box, index);
    assert_int_equal(policy_runs(box), 1);
    WAIT_UNTIL(strstr(loopback_page(box, serve_port(serve), "/metrics"),
                      sandbox_text(box, "action=\"recover\",result=\"done\",cluster=\"%s\"} 1\n", box->url)));

    const json_t *report = report_elsewhere(box);
    assert_int_equal(json_array_size(dig(report, "outages")), 1);
    assert_string_equal(dig_text(report, "outages.0.index"), index);
    assert_string_equal(dig_text(report, "outages.0.operation"), "recover");
    ASSERT_CONTAINS(dig_text(report, "outages.0.by"), "policy heal");
    assert_true(dig_int(report, "outages.0.ended_ms") > killed_ms);
    assert_in_range(dig_int(report, "outages.0.length_ms"), 1, test_now_ms() - killed_ms + 10000);
    ASSERT_CONTAINS(run_elsewhere(box, WORDS("events", index, "--filter", "condition:stale"))->out,
                    "ok -> stale");

    /* Somebody else's change reaches everybody, and this machine lists its own once. */
    serve_stop(serve);
    ASSERT_EXIT(run_elsewhere(box, WORDS("ack", index, "--for", "1h", "--note", "new <b>disks")), 0);
    const char *events = FLINTOP_OK(box, "events")->out;
    ASSERT_CONTAINS(events, "new <b>disks");
    assert_int_equal(count_in(events, "recover by policy heal"), 1);
    ASSERT_CONTAINS(run_elsewhere(box, WORDS("events"))->out, "nobody has been watching for");
    ASSERT_CONTAINS(FLINTOP_OK(box, "report", "--markdown")->out, ": new \\<b\\>disks\n");
}

static void a_policy_refreshes_an_index_that_is_behind(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, NOTIFY_FILE "[freshness]\n* = 1h\n[lag]\ninterval = 1s\n"
                                     "[policy heal]\nfilter = condition:behind\naction = refresh\n");
    people_table(box);
    const char *index = people_index(box, "late", INCREMENTAL);
    const struct timespec long_ago = {test_now_ms() / 1000 - 7200, 0}, times[2] = {long_ago, long_ago};
    assert_int_equal(utimensat(AT_FDCWD, sandbox_path(box, "people/a.csv"), times, 0), 0);
    struct program *serve = SERVE(box, "serve");
    WAIT_UNTIL(serve_said(serve, "behind -> ok"));
    assert_int_equal(os_count(box, index), 2);
    assert_int_equal(policy_runs(box), 1);
}

static void a_plan_that_outlasts_the_lease_holds_up_no_notice_and_is_run(void **state)
{
    struct sandbox *box = *state;
    const char *plugins = sandbox_built(box, "tests/plugins"), *index = sandbox_index(box, "t_a_index");
    serve_configure(box, NOTIFY_FILE "[policy heal]\nfilter = condition:refresh_failed\naction = refresh\n");
    FLINTOP_OK(box, "--plugin-dir", plugins, "sql",
               "CREATE TABLE default.t (id INT) USING trick; CREATE INDEX a ON default.t (id)");
    ASSERT_EXIT(
        FLINTOP(box, "--plugin-dir", plugins, "refresh", index, "--yes", "-o", "plugin.trick.do=exit"), 1);
    struct program *serve =
        SERVE(box, "--plugin-dir", plugins, "serve", "-o", "plugin.trick.while_planning=dawdle");
    WAIT_UNTIL(NOTICE_COUNT(box, "ended", "index") == 1 && serve_said(serve, "attempt 1 of 3"));
    assert_int_equal(os_count(box, index), 1);
    ASSERT_CONTAINS(strstr(serve->err, "notified file"), "attempt 1 of 3");
}

static void a_dry_run_and_read_only_mode_change_nothing(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, NOTIFY_FILE HEAL);
    people_table(box);
    const char *index = people_index(box, "live", AUTO);
    kill_job(box, index);
    int64_t seq_no = os_entry_seq_no(box, index);

    struct program *dry = SERVE(box, "serve", "--dry-run");
    WAIT_UNTIL(serve_said(dry, sandbox_text(box, "would recover %s", index)) &&
               serve_said(dry, "would notify file"));
    serve_stop(dry);
    assert_int_equal(NOTICE_COUNT(box, "began", "index"), 0);

    struct program *careful = SERVE(box, "serve", "--read-only");
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") == 1);
    ASSERT_CONTAINS(loopback_page(box, serve_port(careful), "/metrics"), "condition=\"stale\",cause=");
    serve_stop(careful);
    assert_int_equal(os_entry_seq_no(box, index), seq_no);
    assert_false(os_index_exists(box, serve_history(box)));
    ASSERT_CONTAINS(FLINTOP_OK(box, "report")->out, "only what this machine saw");
}

static void an_ack_ahead_of_work_keeps_an_index_silent_until_it_is_lifted(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, NOTIFY_FILE);
    const char *planned = plant(box, "planned", AUTO_OPTIONS, "{\"state\": \"refreshing\"}");
    const char *other = plant(box, "other", MANUAL_OPTIONS, "{}");
    ASSERT_CONTAINS(FLINTOP_OK(box, "ack", "*other*", "--for", "1h")->out, "nothing to silence");
    FLINTOP_OK(box, "ack", planned, "--for", "1h", "--note", "upgrade");
    struct program *serve = SERVE(box, "serve");
    os_entry_patch(box, planned, "{\"state\": \"failed\", \"jobStartTime\": 5, \"jobId\": \"next\"}");
    WAIT_UNTIL(serve_said(serve, "ok -> failed"));
    FLINTOP_OK(box, "check");
    os_entry_patch(box, other, "{\"state\": \"failed\", \"error\": \"OutOfMemoryError\"}");
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") > 0);
    ASSERT_JSON_EQUAL(dig(serve_notices(box, "began", "index"), "0.indices"),
                      sandbox_json(box, "[\"%s\"]", other));
    assert_string_equal(dig_text(FLINTOP_JSON(box, "report", "--json"), "acks.0.note"), "upgrade");

    FLINTOP_OK(box, "ack", planned, "--for", "0");
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") == 2);
}

static void what_only_a_watcher_knows_reaches_other_commands(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, "stuck_after = 1s\nsizes_interval = 200ms\n" NOTIFY_FILE);
    const char *index = plant(box, "quiet", AUTO_OPTIONS, "{\"state\": \"refreshing\", \"jobStartTime\": 5}");
    os_ok(box, "POST", "{}", "/%s/_doc?refresh=true", index);
    struct program *serve = SERVE(box, "serve");
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "no_growth") == 1);
    WAIT_UNTIL(strstr(FLINTOP_OK(box, "check")->out, "(no_growth)"));
    ASSERT_CONTAINS(FLINTOP_OK(box, "describe", index)->out, "written nothing for a long time");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "list", "--json", "--filter", "note:no_growth"), "0.name"),
                        index);
    ASSERT_CONTAINS(FLINTOP_OK(box, "metrics")->out, "note=\"no_growth\"");
    serve_stop(serve);
    ASSERT_LACKS(FLINTOP_OK(box, "check")->out, "no_growth");
}

static void several_clusters_are_read_together_and_a_dead_one_hides_nothing(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "down", AUTO_OPTIONS, "{\"state\": \"failed\"}");
    int port = 0;
    int reserved = loopback_reserve(&port);
    serve_configure(box, sandbox_text(box,
                                      NOTIFY_FILE "[profile up]\nurl = %s\ndatasource = %s\n"
                                                  "[profile away]\nurl = http://127.0.0.1:%d\nretries = 0\n",
                                      box->url, box->datasource, port));
    const json_t *rows =
        sandbox_json(box, "%s", ASSERT_EXIT(FLINTOP_BARE(box, "list", "--all-profiles", "--json"), 1)->out);
    assert_string_equal(dig_text(rows, "0.cluster"), "up");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP_BARE(box, "list", "--profiles", "up"), 0)->out, "CLUSTER");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP_BARE(box, "check", "--all-profiles"), 2)->out,
                    "up: 1 failed, 0 of 1 ok; away: ");
    const char *metrics = ASSERT_EXIT(FLINTOP_BARE(box, "metrics", "--all-profiles"), 1)->out;
    ASSERT_CONTAINS(metrics, "\nflintop_up{cluster=\"up\"} 1\nflintop_up{cluster=\"away\"} 0\n");
    RUN_OK(box, "sh", "-c", "promtool check metrics <\"$0\"", sandbox_write(box, "metrics", metrics));

    struct program *serve = serve_await(RUN_START(box, program_flintop_path(box), "serve", "--all-profiles"));
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") == 1 && NOTICE_COUNT(box, "began", "unreadable") == 1);
    assert_string_equal(dig_text(serve_notices(box, "began", "index"), "0.command"),
                        sandbox_text(box, "flintop --profile up recover %s", index));
    assert_string_equal(dig_text(serve_notices(box, "began", "unreadable"), "0.cluster"), "away");
    ASSERT_CONTAINS(loopback_page(box, serve_port(serve), "/healthz"), "away: cannot be read");
    serve_stop(serve);
    close(reserved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_killed_job_is_announced_mended_and_remembered),
        SANDBOX_TEST(a_policy_refreshes_an_index_that_is_behind),
        SANDBOX_TEST(a_plan_that_outlasts_the_lease_holds_up_no_notice_and_is_run),
        SANDBOX_TEST(a_dry_run_and_read_only_mode_change_nothing),
        SANDBOX_TEST(an_ack_ahead_of_work_keeps_an_index_silent_until_it_is_lifted),
        SANDBOX_TEST(what_only_a_watcher_knows_reaches_other_commands),
        SANDBOX_TEST(several_clusters_are_read_together_and_a_dead_one_hides_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
