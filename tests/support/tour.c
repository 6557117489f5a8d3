#include "tests/support/tour.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/support.h"
#include "tests/support/terminal.h"

static const char *condition(struct sandbox *box, const char *index)
{
    return dig_text(FLINTOP_JSON(box, "list", index, "--json"), "0.condition");
}

static void operate(struct sandbox *box, const char *operation, const char *index, const char *state_after)
{
    FLINTOP_OK(box, operation, index, "--yes");
    assert_string_equal(os_state(box, index), state_after);
}

static void remove_index(struct sandbox *box, const char *index)
{
    operate(box, "drop", index, "deleted");
    operate(box, "vacuum", index, "");
    assert_false(os_index_exists(box, index));
}

static void watch_on_the_dashboard(struct sandbox *box, const char *stream)
{
    struct terminal *terminal = DASHBOARD(box, 160, 40, NULL);
    WAIT_FOR_LINE(terminal, "people_all_auto", "failed");
    os_entry_patch(box, stream, "{\"state\": \"refreshing\", \"lastUpdateTime\": %lld}",
                   (long long)test_now_ms() - 3600000);
    WAIT_FOR_LINE(terminal, "people_all_auto", "stale");
    os_entry_delete(box, stream);
    WAIT_FOR_LINE(terminal, "people_all_auto", "untracked");
    terminal_type(terminal, "q");
    assert_int_equal(terminal_wait_exit(terminal), 0);
}

void tour_watching(struct sandbox *box)
{
    const char *stream = recording_load(box, "covering-people-auto");
    const char *scheduled = recording_load(box, "skipping-people-external");
    const char *gone = recording_load(box, "covering-people-incremental");
    os_entry_patch(box, stream, "{\"state\": \"failed\"}");
    os_index_delete(box, gone);

    const json_t *rows = FLINTOP_JSON(box, "list", "--json");
    assert_int_equal(json_array_size(rows), 3);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = dig_text(row, "name");
        const char *expected = !strcmp(name, stream) ? "failed" : !strcmp(name, gone) ? "corrupted" : "ok";
        assert_string_equal(dig_text(row, "condition"), expected);
        assert_string_equal(dig_text(FLINTOP_JSON(box, "describe", name, "--json"), "condition"), expected);
    }
    assert_true(dig_int(FLINTOP_JSON(box, "describe", scheduled, "--json"), "newest_row_ms") > 0);
    assert_int_equal(json_array_size(FLINTOP_JSON(box, "rows", scheduled, "--limit", "1", "--json")), 1);
    ASSERT_CONTAINS(FLINTOP_OK(box, "export", scheduled)->out, "CREATE SKIPPING INDEX");
    ASSERT_EXIT(FLINTOP(box, "check"), 2);
    ASSERT_CONTAINS(FLINTOP_OK(box, "metrics")->out, scheduled);
    assert_string_equal(dig_text(FLINTOP_JSON(box, "doctor", "--json"), "datasources.0.can_see.answer"),
                        "yes");
    FLINTOP_OK(box, "drop", scheduled, "--dry-run");
    watch_on_the_dashboard(box, stream);
}

static void mend_without_spark(struct sandbox *box)
{
    const char *index = recording_load(box, "skipping-people-external");
    os_ok(box, "DELETE", NULL, OS_SCHEDULE "?refresh=true", index);
    FLINTOP_OK(box, "ack", index, "--for", "1h");
    operate(box, "recover", index, "active");
    assert_true(json_is_true(dig(os_ok(box, "GET", NULL, OS_SCHEDULE, index), "_source.enabled")));
    remove_index(box, index);
    assert_int_equal(os_status(box, "GET", NULL, OS_SCHEDULE, index), 404);

    /* Adopting an index whose log is gone makes a new log. */
    index = recording_load(box, "covering-people-incremental");
    os_index_delete(box, box->log);
    operate(box, "repair", index, "active");
    os_index_delete(box, index);
    operate(box, "repair", index, "");
}

void tour_spark_indices(struct sandbox *box)
{
    mend_without_spark(box);

    sandbox_write(box, "spark/journal", "");
    sandbox_option(box, "cluster.spark_plugin=exec");
    sandbox_option(box, "spark.poll_interval=40ms");
    sandbox_option(box, "spark.beat_interval=400ms");
    sandbox_option(box,
                   sandbox_text(box, "plugin.exec.command='%s' '%s' {datasource}",
                                sandbox_built(box, "tests/tools/flint_standin"), sandbox_path(box, "spark")));
    const char *index = recording_load(box, "covering-people-auto");
    os_entry_patch(box, index, "{\"state\": \"failed\"}");
    operate(box, "recover", index, "refreshing");
    operate(box, "pause", index, "active");
    WAIT_UNTIL(FLINTOP(box, "resume", index, "--dry-run")->status == 0);
    operate(box, "resume", index, "refreshing");
    operate(box, "drop", index, "deleted");
}

static const char *create_local(struct sandbox *box, const char *name, const char *options)
{
    SQL_OK(box, "CREATE INDEX %s ON default.t (n) WITH (%s)", name, options);
    return sandbox_index(box, sandbox_text(box, "t_%s_index", name));
}

static void refresh_by_hand(struct sandbox *box, const char *name, const char *options)
{
    const char *index = create_local(box, name, options);
    const char *passing = sandbox_write(box, "t/passing.csv", "3\n");
    operate(box, "refresh", index, "active");
    assert_int_equal(os_count(box, index), 3);
    assert_int_equal(unlink(passing), 0);
    operate(box, "refresh", index, "active");
    assert_int_equal(os_count(box, index), 2);
    remove_index(box, index);
}

static void run_a_stream(struct sandbox *box)
{
    const char *index = create_local(box, "stream", "auto_refresh = true");
    WAIT_UNTIL(os_count(box, index) == 2);
    os_await_beat(box, index);
    operate(box, "pause", index, "active");
    operate(box, "resume", index, "refreshing");

    pid_t job = 0;
    WAIT_UNTIL(sandbox_processes(box, "jobs", &job, 1) == 1);
    assert_int_equal(kill(-job, SIGKILL), 0);
    WAIT_UNTIL(live_jobs(box) == 0);
    sandbox_write(box, "t/later.csv", "4\n");
    operate(box, "recover", index, "refreshing");
    WAIT_UNTIL(os_count(box, index) == 3);
    for (int beat = 0; beat < 3; beat++)
        os_await_beat(box, index);
    assert_string_equal(condition(box, index), "ok");
    ASSERT_CONTAINS(FLINTOP_OK(box, "jobs", "--json")->out, dig_text(os_entry(box, index), "jobId"));
    operate(box, "rebuild", index, "refreshing");
    WAIT_UNTIL(os_count(box, index) == 3);
    remove_index(box, index);
}

void tour_local_indices(struct sandbox *box)
{
    sandbox_option(box, "monitor.interval=200ms");
    sandbox_write(box, "t/a.csv", "1\n2\n");
    SQL_OK(box, "CREATE TABLE default.t (n int) USING csv LOCATION '%s'", sandbox_path(box, "t"));
    refresh_by_hand(box, "whole", "auto_refresh = false");
    refresh_by_hand(box, "growing", "incremental_refresh = true");
    run_a_stream(box);
}
