/* What is learnt of a job on Spark from a driver of this machine, and from a manager's commands. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/integration/spark_rig.h"
#include "tests/screen/scene.h"
#include "tests/support/canned.h"
#include "tests/support/proc.h"
#include "tests/support/watching.h"

/* A manager whose word about each job is the file status-JOB. */
static void use_manager(struct sandbox *box)
{
    const char *script = sandbox_write(box, "spark/manager",
                                       "#!/bin/sh\ncd \"${0%/*}\" && echo \"$1 $2\" >>asked\ncase $1 in\n"
                                       "status) while [ -e hang ]; do sleep 0.1; done\n"
                                       "    cat \"status-$2\" 2>/dev/null || echo running;;\n"
                                       "cancel) echo cancelled >\"status-$2\";;\n"
                                       "logs) echo \"the log of $2\";;\nesac\n");
    assert_int_equal(chmod(script, 0700), 0);
    rig_use(box, "exec");
    rig_set(box, "asked", "");
    sandbox_option(box, "spark.ask_timeout=1m");
    for (const char *const *action = WORDS("status", "cancel", "logs"); *action; action++)
        sandbox_option(box,
                       sandbox_text(box, "plugin.exec.%s_command='%s' %s {job}", *action, script, *action));
}

static void set_status(struct sandbox *box, const char *job, const char *text)
{
    rig_set(box, sandbox_text(box, "status-%s", job), text);
}

static const char *listed(struct sandbox *box, const char *index, const char *path)
{
    return dig_text(json_array_get(FLINTOP_JSON(box, "list", index, "--json"), 0), path);
}

static void one_process_watches_every_handed_over_stream_and_writes_why_one_ended(void **state)
{
    struct sandbox *box = *state;
    const char *first = rig_failed_stream(box), *second = recording_load(box, "skipping-logs-auto");
    os_entry_patch(box, second, "{\"state\": \"failed\"}");
    use_manager(box);
    rig_set(box, "detach", "");
    rig_set(box, "unannounced", "");

    FLINTOP_OK(box, "recover", second, "--yes");
    pid_t second_pid = rig_stream_pid(box);
    FLINTOP_OK(box, "recover", first, "--yes");
    WAIT_UNTIL(live_jobs(box) == 1);
    const char *job = dig_text(os_entry(box, first), "flintopLaunchId");
    assert_string_equal(dig_text(os_entry(box, first), "jobId"), "unknown");
    assert_string_equal(FLINTOP_OK(box, "logs", first)->out, sandbox_text(box, "the log of %s\n", job));

    kill(rig_stream_pid(box), SIGKILL);
    set_status(box, job, "FAILED: the node was lost\r\nlink: http://manager.invalid/7\r\n");
    WAIT_UNTIL(os_state_is(box, first, "failed"));
    ASSERT_CONTAINS(dig_text(os_entry(box, first), "error"), "is failed: the node was lost");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "describe", first, "--json"), "job.link"),
                        "http://manager.invalid/7");
    FLINTOP_OK(box, "recover", first, "--dry-run", "-o", "spark.beat_interval=1h");
    assert_int_equal(live_jobs(box), 1);

    kill(second_pid, SIGKILL);
    set_status(box, dig_text(os_entry(box, second), "flintopLaunchId"), "cancelled");
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_string_equal(os_state(box, second), "failed");
}

static void a_refresh_whose_driver_was_killed_with_its_job_is_repaired_without_force(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "skipping-logs-incremental");
    pid_t job = 0;
    rig_use(box, "spark");
    rig_set(box, "hold-inside", "");
    struct program *refresh = FLINTOP_START(box, "refresh", index, "--yes");
    WAIT_UNTIL(rig_count(box, "holding hold-inside"));

    int64_t inside = os_entry_seq_no(box, index);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "repair", index, "--yes", "--force"), 1),
                    sandbox_text(box, "end process %d", (int)rig_driver_pid(box)));
    assert_int_equal(os_entry_seq_no(box, index), inside);
    assert_string_equal(listed(box, index, "condition"), "busy");

    assert_int_equal(sandbox_processes(box, "jobs", &job, 1), 1);
    kill(job, SIGKILL);
    ASSERT_EXIT(program_wait(refresh), 1);
    WAIT_UNTIL(!is_running(rig_driver_pid(box)));
    assert_string_equal(listed(box, index, "condition"), "stale");
    assert_string_equal(listed(box, index, "fix"), "repair");

    /* A refresh that began long after the driver's death is somebody else's. */
    long long started_ms = dig_int(os_entry(box, index), "jobStartTime");
    os_entry_patch(box, index, "{\"jobStartTime\": %lld, \"lastUpdateTime\": %lld}", started_ms + 600000,
                   started_ms + 600000);
    ASSERT_CONTAINS(rig_refusal(box, "repair", index), "--force");
    os_entry_patch(box, index, "{\"jobStartTime\": %lld, \"lastUpdateTime\": %lld}", started_ms, started_ms);

    FLINTOP_OK(box, "repair", index, "--yes");
    assert_string_equal(listed(box, index, "condition"), "refresh_failed");
    assert_false(rig_is_claimed(box, index));
}

static void a_bad_answer_or_id_says_nothing(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_silent_stream(box);
    use_manager(box);

    set_status(box, "old-job", "Login expired\n");
    ASSERT_CONTAINS(listed(box, index, "job.problem"), "printed \"Login expired\"");
    os_entry_patch(box, index, "{\"jobId\": \"--all\"}");
    ASSERT_CONTAINS(listed(box, index, "job.problem"), "not made of letters");
    assert_string_equal(sandbox_read(box, "spark/asked"), "status old-job\n");

    os_entry_patch(box, index, "{\"jobId\": \"slow\"}");
    rig_set(box, "hang", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--dry-run", "-o", "spark.ask_timeout=200ms"), 0),
                    "did not answer in time");
}

static void a_watcher_asks_only_when_in_doubt_or_selected_and_never_waits(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-auto");
    os_entry_patch(box, index, "{\"jobId\": \"a\"}");
    use_manager(box);
    sandbox_option(box, "spark.beat_interval=1m");
    struct polling *polling = polling_open(box, OWN_CLIENT(box, NULL));

    polling_next(polling);
    assert_null(polling_next(polling)->rows->index.jobs);
    poller_select(polling->poller, index);
    WAIT_UNTIL(job_report_is_active(row_job_report(&polling_next(polling)->rows->index)));
    poller_select(polling->poller, NULL);
    assert_string_equal(sandbox_read(box, "spark/asked"), "status a\n");

    rig_set(box, "hang", "");
    set_status(box, "b", "failed No space left on device");
    os_entry_patch(box, index, "{\"jobId\": \"b\", \"lastUpdateTime\": %lld}",
                   (long long)test_now_ms() - 100000);
    WAIT_UNTIL(polling_next(polling) && strstr(sandbox_read(box, "spark/asked"), "status b"));
    assert_int_equal(polling_next(polling)->rows->verdict.condition, CONDITION_OK);
    rig_clear(box, "hang");
    WAIT_UNTIL(polling_next(polling)->rows->verdict.condition == CONDITION_STALE);
    assert_non_null(polling->snapshot->rows->cause);
}

static void the_manuals_plugin_is_all_that_a_new_manager_needs(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_silent_stream(box), *node = box->url;
    const char *code =
        strstr(sandbox_read(box, sandbox_source(box, "docs/plugins.md")), "#include <flintop/plugin.h>\n");
    assert_non_null(code);
    sandbox_write(box, "mine/mine.c", sandbox_text(box, "%.*s", (int)(strstr(code, "```") - code), code));
    RUN_OK(box, "cc", "-shared", "-fPIC", "-Wall", "-Werror", "-I", sandbox_source(box, "plugins/include"),
           "mine/mine.c", "-o", "mine/mine.so");
    struct canned *manager = CANNED(box, {404, ""}, {200, "dead"});
    sandbox_option(box, sandbox_text(box, "plugin.mine.url=%s", box->url));
    box->url = node;
    sandbox_option(box, "cluster.job_plugin=mine");
    rig_use(box, "exec");
    os_entry_patch(box, index, "{\"jobId\": \"42\"}");

    ASSERT_CONTAINS(SAID(FLINTOP(box, "--plugin-dir", "mine", "recover", index, "--dry-run"), 0),
                    "six beats");
    FLINTOP_OK(box, "--plugin-dir", "mine", "recover", index, "--yes", "-o", "spark.beat_interval=1h");
    ASSERT_CONTAINS(canned_request(manager, 1), "GET /jobs/42 ");
    assert_null(strstr(canned_request(manager, 1), "Authorization"));
}

static void the_dashboard_shows_the_reason_and_opens_the_log_at_its_cause(void **state)
{
    struct sandbox *box = *state;
    rig_silent_stream(box);
    use_manager(box);
    set_status(box, "old-job", "failed the node was lost");
    const char *noise = sandbox_repeat(box, "INFO all is well\n", 200);
    const char *log = sandbox_write(
        box, "driver.log", sandbox_text(box, "%sCaused by: a.Error: boom\n%sthe end\n", noise, noise));
    sandbox_option(box, sandbox_text(box, "plugin.exec.logs_command=cat '%s'", log));

    struct terminal *terminal = DASHBOARD(box, 120, 30, NULL);
    WAIT_FOR(terminal, "is failed: the node was lost");
    PRESS(terminal, "l", "Caused by: a.Error: boom");
    WAIT_FOR(terminal, "job old-job, from exec");
    PRESS(terminal, "G", "the end");
    scene_quit(terminal);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(one_process_watches_every_handed_over_stream_and_writes_why_one_ended),
        SANDBOX_TEST(a_refresh_whose_driver_was_killed_with_its_job_is_repaired_without_force),
        SANDBOX_TEST(the_manuals_plugin_is_all_that_a_new_manager_needs),
        SANDBOX_TEST(the_dashboard_shows_the_reason_and_opens_the_log_at_its_cause),
        SANDBOX_TEST(a_bad_answer_or_id_says_nothing),
        SANDBOX_TEST(a_watcher_asks_only_when_in_doubt_or_selected_and_never_waits),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
