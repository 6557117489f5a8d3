/* Drivers that hang, die inside a transaction, or come back from the dead. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/flint/stream.h"
#include "tests/support/proc.h"

static bool has_condition(struct sandbox *box, const char *index, const char *condition)
{
    return strcmp(dig_text(described(box, index), "condition"), condition) == 0;
}

/* Flint reads the checkpoint's metadata inside RECOVER's transaction, and a pipe there never answers. */
static void kill_inside_recover(struct sandbox *box, const char *index)
{
    const char *path = sandbox_path(box, "checkpoints/i/metadata"), *metadata = sandbox_read(box, path);

    assert_int_equal(unlink(path), 0);
    assert_int_equal(mkfifo(path, 0600), 0);
    struct program *recover = FLINTOP_START(box, "recover", index, "--yes");
    SPARK_WAIT(os_state_is(box, index, "recovering") || program_ended(recover));
    assert_int_equal(kill(spark_only_jvm(box), SIGKILL), 0);
    ASSERT_CONTAINS(spark_expect(recover, 1), "left recovering");
    assert_int_equal(unlink(path), 0);
    sandbox_write(box, path, metadata);
}

static void a_hung_a_killed_and_a_hollow_stream_need_no_force(void **state)
{
    struct sandbox *box = *state;

    events_add(box, 1, 20);
    const char *index = start_stream(box, "i", "");
    expect_one_stream(box, index, 20);
    await_commit(box, 0);

    assert_int_equal(kill(spark_only_jvm(box), SIGKILL), 0);
    await_failure(box, index);
    kill_inside_recover(box, index);
    assert_true(has_condition(box, index, "stuck"));
    ASSERT_EXIT(FLINTOP(box, "check"), 2);
    ON_SPARK(box, 0, "repair", index, "--yes");
    events_add(box, 21, 30);
    ON_SPARK(box, 0, "recover", index, "--yes");
    expect_one_stream(box, index, 30);
    await_commit(box, 1);

    pid_t hung = spark_only_jvm(box);
    assert_int_equal(kill(hung, SIGSTOP), 0);
    events_add(box, 31, 40);
    SPARK_WAIT(FLINTOP(box, "check", "-o", "watch.stale_after=30s")->status == 2);
    ON_SPARK(box, 0, "recover", index, "--yes", "-o", "watch.stale_after=30s");
    assert_false(is_running(hung));
    expect_one_stream(box, index, 40);

    os_ok(box, "PUT", "{\"_meta\": {}}", "/%s/_mapping", index);
    assert_true(has_condition(box, index, "hollow"));
    ON_SPARK(box, 0, "repair", index, "--yes");
    spark_await_jobs(box, 0);
    assert_false(os_index_exists(box, index));
    assert_null(os_entry(box, index));
}

static void an_old_job_that_wakes_and_dies_does_not_end_the_new_one(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "events_i_index");

    /* Started by hand, so that flintop cannot stop it. */
    events_add(box, 1, 20);
    spark_set(box, "spark.flint.datasource.name %s", box->datasource);
    struct program *old = program_start(
        box,
        WORDS(spark_submit_path(box), "--properties-file", spark_settings_path(box),
              sandbox_built(box, "plugins/flintop_driver.py"),
              sandbox_text(box, "CREATE INDEX i ON default.events (id, name) WITH (auto_refresh = true, %s)",
                           checkpoint_option(box, "i"))));
    SPARK_WAIT(program_ended(old) || test_file_exists(sandbox_path(box, "checkpoints/i/commits/0")));
    pid_t old_jvm = spark_only_jvm(box);
    assert_int_equal(kill(old_jvm, SIGSTOP), 0);

    events_add(box, 21, 30);
    ON_SPARK(box, 0, "recover", index, "--yes", "--force");
    await_commit(box, 1);
    assert_int_equal(kill(old_jvm, SIGCONT), 0);
    ASSERT_CONTAINS(spark_expect(old, 1), "flintop-cause: ");
    SPARK_WAIT(dig(os_entry(box, index), "flintopPreviousError") || live_jobs(box) == 0);
    events_add(box, 31, 40);
    expect_one_stream(box, index, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPARK_TEST(a_hung_a_killed_and_a_hollow_stream_need_no_force),
        SPARK_TEST(an_old_job_that_wakes_and_dies_does_not_end_the_new_one),
    };
    return RUN_SPARK_TESTS(tests, NULL);
}
