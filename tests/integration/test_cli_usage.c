/* What the command line does before, or without, a cluster. */
#include "tests/support/support.h"
#include "tui/cli/command.h"

static void help_covers_every_command_and_its_own_flags(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "config/flintop/config.ini", "not a config file");
    const char *overview = ASSERT_EXIT(FLINTOP_BARE(box, "--help"), 0)->out;
    size_t count;
    const struct command *all = commands(&count);
    for (size_t i = 1; i < count; i++)
        ASSERT_CONTAINS(overview, sandbox_text(box, "\n  %s ", all[i].name));

    const char *help = ASSERT_EXIT(FLINTOP_BARE(box, "recover", "--help"), 0)->out;
    ASSERT_CONTAINS(help, "--mine");
    ASSERT_LACKS(help, "--since");
    assert_string_equal(ASSERT_EXIT(FLINTOP_BARE(box, "help", "recover"), 0)->out, help);
    assert_string_equal(ASSERT_EXIT(FLINTOP_BARE(box, "--version"), 0)->out, "flintop " FLINTOP_VERSION "\n");
}

static void bad_usage_exits_2_and_names_the_mistake(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        const char *words[6], *complaint;
    } cases[] = {
        {{"lsit"}, "unknown command \"lsit\""},
        {{"drop", "x", "--forc"}, "unknown option --forc"},
        {{"list", "--yes"}, "list does not take --yes"},
        {{"list", "--json=no"}, "--json takes no value"},
        {{"list", "--url"}, "--url needs a value"},
        {{"drop", "--filter", "", "--yes"}, "--filter needs a value"},
        {{"drop", "x", "--plugin", "--dry-run"}, "--plugin needs a value"},
        {{"list", "--filter", "colour:red"}, "colour"},
        {{"list", "-o", "watch.intervall=1s"}, "watch.intervall"},
        {{"describe"}, "describe needs INDEX"},
        {{"describe", "a", "b"}, "did not expect \"b\""},
        {{"recover", "--yes"}, "needs an INDEX"},
        {{"refresh", "--mine"}, "does not take --mine"},
        {{"ack", "x"}, "needs --for"},
        {{"ack", "x", "--for", "soon"}, "--for"},
        {{"events", "--since", "then"}, "--since"},
        {{"sql"}, "STATEMENTS or -f FILE"},
        {{"sql", "SHOW TABLES", "-f", "-"}, "STATEMENTS or -f FILE"},
        {{"sql", "REFRESH SKIPPING"}, "line 1"},
        {{"jobs", "--stop", "a", "--dry-run"}, "go with --retry"},
        {{"--internal", "run"}, "flintop's own use"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const *words = cases[i].words;
        struct program *run = FLINTOP_BARE(box, words[0], words[1], words[2], words[3]);
        ASSERT_CONTAINS(ASSERT_EXIT(run, 2)->err, cases[i].complaint);
        assert_string_equal(run->out, "");
    }
    ASSERT_LACKS(ASSERT_EXIT(FLINTOP_BARE(box, "--ulr=http://me:secret@127.0.0.1"), 2)->err, "secret");
}

static void a_cluster_that_is_away_is_a_failure_and_for_check_unknown(void **state)
{
    struct sandbox *box = *state;
    sandbox_option(box, "cluster.retries=0");
    struct program *run = ASSERT_EXIT(FLINTOP(box, "list", "--json"), 1);
    assert_string_equal(run->out, "");
    ASSERT_CONTAINS(run->err, "127.0.0.1");
    ASSERT_EXIT(FLINTOP(box, "recover", "flint_x", "--yes"), 1);
    ASSERT_EXIT(FLINTOP(box, "recover", "--mine", "--yes"), 1);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "metrics"), 1)->out,
                    sandbox_text(box, "\nflintop_up{cluster=\"%s\"} 0\n", box->url));
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check"), 3)->out, "FLINT UNKNOWN - ");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "--bogus", "check"), 3)->out, "unknown option --bogus");
    run = ASSERT_EXIT(FLINTOP(box, "check", "--json"), 3);
    assert_string_equal(dig_text(sandbox_json(box, "%s", run->out), "status"), "unknown");
}

static void local_commands_need_no_cluster(void **state)
{
    struct sandbox *box = *state;
    sandbox_option(box, "cluster.user=me");
    sandbox_option(box, "cluster.password_command=touch asked");
    assert_string_equal(FLINTOP_OK(box, "jobs", "--json")->out, "[]\n");
    assert_true(json_is_array(FLINTOP_JSON(box, "events", "--local", "--since=12h", "--json")));
    ASSERT_CONTAINS(FLINTOP_OK(box, "plugins")->out, "incremental");
    sandbox_write(box, "mine/broken.so", "no shared object");
    json_t *plugins = FLINTOP_JSON(box, "plugins", "--plugin-dir", "mine", "--json");
    assert_string_equal(dig_text(plugins, "0.name"), "broken");
    assert_true(json_is_false(dig(plugins, "0.usable")));
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "jobs", "--stop", "../../x"), 1)->err, "not the id of a plan");
    assert_false(test_file_exists(sandbox_path(box, "asked")));
    FLINTOP(box, "doctor", "-o", "cluster.retries=0");
    assert_true(test_file_exists(sandbox_path(box, "asked")));
}

static void lost_output_fails_unless_the_reader_left(void **state)
{
    struct sandbox *box = *state;
    struct program *run = RUN(box, "sh", "-c", "\"$0\" --help >/dev/full", program_flintop_path(box));
    ASSERT_CONTAINS(ASSERT_EXIT(run, 1)->err, "No space left");
    run = RUN_OK(box, "sh", "-c", "mkfifo p && exec 3<>p 4>p 3<&- && \"$0\" --help >&4",
                 program_flintop_path(box));
    assert_string_equal(run->err, "");
}

static void a_byte_order_mark_names_the_encoding_of_sql(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "plain.sql", "-- Zoë\r\nSHOW TABLES\r\n");
    RUN_OK(box, "iconv", "-f", "UTF-8", "-t", "UTF-16", "-o", "wide.sql", "plain.sql");
    assert_string_equal(FLINTOP_OK(box, "sql", "-f", "wide.sql")->out,
                        FLINTOP_OK(box, "sql", "-f", "plain.sql")->out);
    RUN_OK(box, "truncate", "-s", "-1", "wide.sql");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "sql", "-f", "wide.sql"), 2)->err,
                    "not in the encoding of its byte order mark");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(help_covers_every_command_and_its_own_flags),
        OFFLINE_TEST(bad_usage_exits_2_and_names_the_mistake),
        OFFLINE_TEST(a_cluster_that_is_away_is_a_failure_and_for_check_unknown),
        OFFLINE_TEST(local_commands_need_no_cluster),
        OFFLINE_TEST(a_byte_order_mark_names_the_encoding_of_sql),
        OFFLINE_TEST(lost_output_fails_unless_the_reader_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
