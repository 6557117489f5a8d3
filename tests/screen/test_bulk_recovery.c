/* The night that 80 indices fail: real jobs, one cause, one confirmation, and a connection that drops. */
#include <signal.h>

#include "tests/screen/scene.h"

#define FLEET 80
#define CREATORS 4

static int64_t count_in_state(struct sandbox *box, const char *state)
{
    os_ok(box, "POST", NULL, "/%s/_refresh", box->log);
    return dig_int(os_ok(box, "GET", NULL, "/%s/_count?q=state:%s", box->log, state), "count");
}

static int64_t count_rows(struct sandbox *box)
{
    return dig_int(os_ok(box, "GET", NULL, "/%s/_count", sandbox_index(box, "*")), "count");
}

static void block_writes(struct sandbox *box, bool blocked)
{
    os_ok(box, "PUT", blocked ? "{\"index.blocks.write\": true}" : "{\"index.blocks.write\": null}",
          "/%s/_settings", sandbox_index(box, "*"));
}

static void create_fleet(struct sandbox *box)
{
    struct program *creators[CREATORS];
    /* The first makes the state log. Until its shard has started, the others would be refused. */
    SQL_OK(box, "CREATE INDEX n00 ON default.t (id) WITH (" AUTO_REFRESH ")");
    for (int c = 0; c < CREATORS; c++) {
        const char *script = "";
        for (int i = c + 1; i < FLEET; i += CREATORS)
            script = sandbox_text(box, "%sCREATE INDEX n%02d ON default.t (id) WITH (" AUTO_REFRESH ");",
                                  script, i);
        creators[c] = FLINTOP_START(box, "sql", script);
    }
    for (int c = 0; c < CREATORS; c++)
        ASSERT_EXIT(creators[c], 0);
}

static void eighty_failures_are_recovered_with_one_confirmation(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    create_fleet(box);
    WAIT_UNTIL(count_rows(box) == FLEET);
    block_writes(box, true);
    scene_add_row(box, 2);

    struct terminal *terminal = scene_open(box, 100, 30);
    WAIT_FOR_LINE(terminal, "80 failed: write block", "block still on");
    block_writes(box, false);
    WAIT_FOR_LINE(terminal, "80 failed: write block", "block lifted");
    PRESS(terminal, "/condition:failed" ENTER "*r", ASKING);
    WAIT_FOR(terminal, "80 recover");
    terminal_type(terminal, "y");
    WAIT_ON_SCREEN(terminal, count_in_state(box, "failed") <= FLEET / 2);

    /* The run is held still, so that it cannot end before the next dashboard has looked. */
    pid_t run = 0;
    assert_int_equal(sandbox_processes(box, "runs", &run, 1), 1);
    terminal_hang_up(terminal);
    kill(run, SIGSTOP);
    assert_int_equal(terminal_wait_exit(terminal), 128 + SIGHUP);
    terminal = scene_open(box, 100, 30);
    WAIT_FOR_LINE(terminal, "waiting", "80 recover");
    assert_true(count_in_state(box, "failed") > 0);
    kill(run, SIGCONT);

    WAIT_FOR(terminal, "Run finished: 80 done");
    WAIT_FOR(terminal, "80 indices  80 ok");
    scene_quit(terminal);
    assert_int_equal(count_in_state(box, "refreshing"), FLEET);
    WAIT_UNTIL(count_rows(box) == (int64_t)2 * FLEET);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(eighty_failures_are_recovered_with_one_confirmation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
