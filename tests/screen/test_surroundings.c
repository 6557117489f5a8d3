/* A cluster and a terminal that misbehave, and changing from one cluster to another. */
#include <signal.h>

#include "tests/screen/scene.h"
#include "tests/support/relay.h"

static void assert_keys_answer(struct terminal *terminal)
{
    PRESS(terminal, "?", "> Help");
    PRESS(terminal, "q", "alpha_index");
}

static void the_last_data_stays_while_the_cluster_is_away(void **state)
{
    struct sandbox *box = *state;
    const char *index = scene_spark_index(box, "alpha", BEATING);
    struct relay *relay = relay_start(box);
    relay_set(relay, RELAY_DOWN);
    struct terminal *terminal = DASHBOARD(box, 100, 24, NULL);
    WAIT_FOR(terminal, "Cannot read the cluster");
    WAIT_FOR(terminal, "No data yet");
    relay_set(relay, RELAY_PASS);
    WAIT_FOR(terminal, "1 ok");

    relay_set(relay, RELAY_HANG);
    WAIT_FOR(terminal, "cluster slow, data");
    assert_keys_answer(terminal);
    PRESS(terminal, "r", "to make the plan");
    DISMISS(terminal, "to make the plan");
    PRESS(terminal, ":SHOW FLINT INDEXES" ENTER, "Running the query");
    DISMISS(terminal, "Running the query");

    relay_set(relay, RELAY_DOWN);
    WAIT_FOR(terminal, "Cannot read the cluster");
    assert_keys_answer(terminal);
    relay_set(relay, RELAY_REFUSE);
    WAIT_FOR(terminal, "security_exception");
    assert_keys_answer(terminal);
    WAIT_FOR_LINE(terminal, "alpha_index", "refreshing");

    os_entry_patch(box, index, FAILED_BY_BLOCK);
    relay_set(relay, RELAY_PASS);
    WAIT_FOR_LINE(terminal, "alpha_index", "failed");
    WAIT_FOR_NO(terminal, "Cannot read");

    relay_set(relay, RELAY_HANG);
    terminal_type(terminal, "o");
    WAIT_UNTIL(relay_waiting(relay) >= 2);
    terminal_type(terminal, "qq");
    WAIT_WITHIN(15000, terminal_ended(terminal)); /* well before the requests would time out */
    assert_int_equal(terminal_wait_exit(terminal), 0);
}

static void it_follows_the_size_of_the_terminal(void **state)
{
    scene_spark_index(*state, "alpha", BEATING);
    struct terminal *terminal = scene_open(*state, 80, 24);
    terminal_resize(terminal, 180, 50);
    WAIT_ON_SCREEN(terminal,
                   terminal_line_of(terminal, "q Quit") == 49 && terminal_shows(terminal, "GROWTH"));
    terminal_resize(terminal, 60, 12);
    WAIT_ON_SCREEN(terminal,
                   terminal_line_of(terminal, "q Quit") == 11 && !terminal_shows(terminal, "GROWTH"));
    assert_keys_answer(terminal);
    scene_quit(terminal);
}

static void it_is_suspended_and_resumed_by_a_shell(void **state)
{
    struct sandbox *box = *state;
    scene_spark_index(box, "alpha", BEATING);
    struct terminal *terminal = terminal_start(box, 80, 24, WORDS("bash", "--norc", "--noediting", "-i"));
    PRESS(terminal,
          sandbox_text(box, "%s --url %s --datasource %s" ENTER, program_flintop_path(box), box->url,
                       box->datasource),
          "alpha_index");
    PRESS(terminal, "\032", "Stopped");
    assert_true(terminal_is_restored(terminal));
    terminal_resize(terminal, 100, 30);
    terminal_type(terminal, "fg" ENTER);
    WAIT_ON_SCREEN(terminal, terminal_line_of(terminal, "q Quit") == 29);
    PRESS(terminal, "\033OP", "> Help");
    terminal_type(terminal, "qq");
    WAIT_ON_SCREEN(terminal, terminal_is_restored(terminal));
    PRESS(terminal, "echo status $?" ENTER, "status 0");
}

static void every_ending_restores_the_terminal(void **state)
{
    struct sandbox *box = *state;
    struct terminal *terminal = scene_open(box, 80, 24);
    WAIT_FOR(terminal, "No Flint indices here");
    terminal_type(terminal, "T\003");
    assert_int_equal(terminal_wait_exit(terminal), 128 + SIGINT);
    assert_true(terminal_is_restored(terminal));

    terminal = scene_open(box, 80, 24);
    kill(terminal_pid(terminal), SIGTERM);
    assert_int_equal(terminal_wait_exit(terminal), 128 + SIGTERM);
    assert_true(terminal_is_restored(terminal));

    terminal = scene_open(box, 80, 24);
    terminal_hang_up(terminal);
    assert_int_equal(terminal_wait_exit(terminal), 128 + SIGHUP);

    terminal = terminal_start(box, 120, 24,
                              WORDS("env", "TERM=dumb", program_flintop_path(box), "--url", box->url,
                                    "--datasource", box->datasource));
    assert_int_equal(terminal_wait_exit(terminal), 1);
    WAIT_FOR(terminal, "cannot draw on a terminal of type \"dumb\"");
    assert_true(terminal_is_restored(terminal));
}

static int colour_of_label(struct terminal *terminal, const char *label)
{
    struct look look;
    return terminal_look(&look, terminal, label) && look.reverse ? look.foreground : -2;
}

static void profiles_are_labelled_and_switched(void **state)
{
    struct sandbox *box = *state;
    os_entry_put(box, scene_index(box, "alpha"), "{}");
    const char *direct = box->url;
    struct relay *relay = relay_start(box);
    relay_set(relay, RELAY_DOWN);
    sandbox_write(
        box, "config/flintop/config.ini",
        sandbox_text(box,
                     "[profile live]\nurl = %s\ndatasource = %s\nlabel = PROD\ncolour = red\n"
                     "[profile spare]\nurl = %s\ndatasource = %s\ncolour = blue\nread_only = true\n",
                     direct, box->datasource, box->url, box->datasource));
    struct terminal *terminal = terminal_start(
        box, 100, 24,
        WORDS(program_flintop_path(box), "--profile", "live", "--url", direct, "-o", "watch.interval=200ms"));
    WAIT_FOR(terminal, "1 corrupted");
    assert_int_equal(colour_of_label(terminal, "PROD"), 1);
    PRESS(terminal, " x", ASKING);
    WAIT_FOR_LINE(terminal, "PROD", "Repair flint_");
    WAIT_FOR_LINE(terminal, "┘", direct);

    PRESS(terminal, "nPj" ENTER, "Cannot read the cluster");
    WAIT_FOR_LINE(terminal, "flintop  spare", box->url);
    assert_int_equal(colour_of_label(terminal, "spare"), 4);
    assert_false(terminal_shows(terminal, "alpha_index"));
    relay_set(relay, RELAY_PASS);
    WAIT_FOR_LINE(terminal, "1 corrupted", "watch only: read-only");
    WAIT_FOR_LINE(terminal, "alpha_index", "corrupted");
    scene_quit(terminal);
}

static void a_switch_keeps_read_only_and_leaves_the_first_clusters_flags(void **state)
{
    struct sandbox *box = *state;
    scene_spark_index(box, "alpha", FAILED_BY_BLOCK);
    sandbox_write(box, "config/flintop/config.ini",
                  sandbox_text(box,
                               "[profile live]\nurl = %s\ndatasource = %s\n"
                               "[profile spare]\nurl = %s\ndatasource = %s\nspark_plugin = spark\n",
                               box->url, box->datasource, box->url, box->datasource));
    const char *program = program_flintop_path(box);
    struct terminal *terminal = terminal_start(box, 120, 30,
                                               WORDS("env", "FLINTOP_PROFILE=live", program, "-o",
                                                     "cluster.read_only=yes", "-o", "cluster.label=FLAGGED"));
    WAIT_FOR(terminal, "watch only: read-only");
    PRESS(terminal, "Pj" ENTER, "Now watching spare");
    WAIT_FOR_LINE(terminal, "1 failed", "watch only: read-only");
    assert_false(terminal_shows(terminal, "FLAGGED"));
    PRESS(terminal, "Pk" ENTER, "FLAGGED");
    scene_quit(terminal);

    terminal = terminal_start(box, 120, 30,
                              WORDS(program, "--profile", "live", "-o", "plugin.spark.command=/bin/echo"));
    WAIT_FOR(terminal, "1 failed");
    PRESS(terminal, "Pj" ENTER, "Now watching spare");
    WAIT_FOR(terminal, "alpha_index");
    PRESS(terminal, "r", "plugin.spark.command");
    assert_false(scene_says(terminal, ASKING));
    DISMISS(terminal, "plugin.spark.command");
    scene_quit(terminal);
}

static void keys_that_the_terminal_does_not_describe_do_nothing(void **state)
{
    /* Ctrl-Left, Shift-F2, Alt-x, Alt-Backspace, Alt-Up and F4, as one terminal or another sends them. */
    static const char odd_keys[] = "\033[1;5D\033O2Q\033x\033\177\033\033[A\033[[D";
    struct sandbox *box = *state;
    scene_spark_index(box, "alpha", BEATING);
    struct terminal *terminal = scene_open_with(box, 80, 24, "TERM=vt100", NULL);
    PRESS(terminal, sandbox_text(box, "*%s?", odd_keys), "Indices > Help");
    PRESS(terminal, "q", "1 marked");
    PRESS(terminal, sandbox_text(box, ":SHOW%s TABLES", odd_keys), ": SHOW TABLES");
    PRESS(terminal, ESCAPE PASTED("q") "?", "Indices > Help");
    scene_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_last_data_stays_while_the_cluster_is_away),
        SCENE_TEST(it_follows_the_size_of_the_terminal),
        SCENE_TEST(it_is_suspended_and_resumed_by_a_shell),
        SCENE_TEST(every_ending_restores_the_terminal),
        SCENE_TEST(profiles_are_labelled_and_switched),
        SCENE_TEST(a_switch_keeps_read_only_and_leaves_the_first_clusters_flags),
        SCENE_TEST(keys_that_the_terminal_does_not_describe_do_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
