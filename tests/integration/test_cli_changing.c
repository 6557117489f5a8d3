/* What stands between a command and a change: confirmation, the audit log, scripts and --read-only. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/proc.h"
#include "tests/support/support.h"
#include "tests/support/terminal.h"

static const char *create_table(struct sandbox *box)
{
    sandbox_write(box, "people/1.csv", "1,Ada\n2,Bo\n");
    return sandbox_text(box, "CREATE TABLE default.people (id INT, name STRING) USING csv LOCATION '%s'",
                        sandbox_path(box, "people"));
}

static const char *create_index(struct sandbox *box)
{
    SQL_OK(box, "%s; CREATE INDEX every ON default.people (id, name)", create_table(box));
    return sandbox_index(box, "people_every_index");
}

static json_t *audit_lines(struct sandbox *box)
{
    const char *log = sandbox_read(box, "state/flintop/audit.log");
    return sandbox_json(box, "[%s]", sandbox_replace(box, log, "}\n{", "},{"));
}

static void without_a_terminal_a_change_needs_yes(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    int64_t seq_no = os_entry_seq_no(box, index);
    struct program *run = ASSERT_EXIT(FLINTOP(box, "refresh", index), 1);
    ASSERT_CONTAINS(run->err, "--yes");
    assert_string_equal(run->out, "");
    ASSERT_EXIT(FLINTOP(box, "sql", "DROP INDEX every ON default.people"), 1);
    const char *plan = FLINTOP_OK(box, "refresh", index, "--dry-run", "--yes")->out;
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "vacuum", index, "--dry-run"), 1)->err, "active");
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", index)->out, "no job to recover");
    ASSERT_EXIT(FLINTOP(box, "refresh", index, "flint_typo*", "--yes"), 1);
    assert_int_equal(os_entry_seq_no(box, index), seq_no);

    run = FLINTOP_OK(box, "-y", "refresh", "*_every_*", index);
    ASSERT_CONTAINS(run->out, index);
    ASSERT_CONTAINS(run->err, "[1/");
    assert_int_equal(os_count(box, index), 2);

    json_t *audit = audit_lines(box);
    assert_int_equal(json_array_size(audit), 6);
    assert_int_equal(dig_int(audit, "4.format"), 1);
    assert_string_equal(dig_text(audit, "4.event"), "intent");
    assert_string_equal(dig_text(audit, "4.cluster"), box->url);
    assert_string_equal(dig_text(audit, "4.by"), dig_text(os_entry(box, index), "flintopOperator"));
    assert_string_equal(dig_text(audit, "4.plan"), plan);
    assert_string_equal(dig_text(audit, "5.run"), dig_text(audit, "4.run"));
    assert_string_equal(dig_text(audit, "5.result"), "done");
    ASSERT_CONTAINS(FLINTOP_OK(box, "events", "--since", "1h")->out, "refresh by ");

    assert_int_equal(unlink(sandbox_path(box, "state/flintop/audit.log")), 0);
    assert_int_equal(symlink("/dev/full", sandbox_path(box, "state/flintop/audit.log")), 0);
    run = ASSERT_EXIT(FLINTOP(box, "drop", index, "--yes"), 1);
    ASSERT_CONTAINS(run->err, "nothing was changed");
    ASSERT_CONTAINS(run->err, "audit.log: No space left");
    assert_string_equal(os_state(box, index), "active");
}

static void answer(struct terminal *terminal, const char *question, const char *keys, int status)
{
    WAIT_FOR(terminal, question);
    terminal_type(terminal, keys);
    assert_int_equal(terminal_wait_exit(terminal), status);
}

static void nothing_is_started_before_the_answer(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    int64_t seq_no = os_entry_seq_no(box, index);
    struct terminal *terminal =
        terminal_start(box, 100, 30, program_flintop_words(box, WORDS("refresh", index)));
    WAIT_FOR(terminal, "[y/N]");
    assert_false(child_of(terminal_pid(terminal)) > 0);
    answer(terminal, "[y/N]", "n\r", 1);
    assert_int_equal(os_entry_seq_no(box, index), seq_no);
}

static void on_a_terminal_it_asks(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    answer(DASHBOARD(box, 200, 50, "refresh", index), "[y/N]", "\n", 1);
    struct terminal *terminal = DASHBOARD(box, 200, 50, "refresh", index);
    answer(terminal, "[y/N]", "\x03", 128 + SIGINT);
    WAIT_FOR(terminal, "nothing was changed");
    assert_int_equal(os_count(box, index), 0);
    answer(DASHBOARD(box, 200, 50, "refresh", index), "[y/N]", "y\n", 0);
    assert_int_equal(os_count(box, index), 2);

    const char *question = sandbox_text(box, "Type %s to confirm", index);
    answer(DASHBOARD(box, 200, 50, "drop", index), question, "y\n", 1);
    assert_string_equal(os_state(box, index), "active");
    answer(DASHBOARD(box, 200, 50, "sql", "DROP INDEX every ON default.people"), question,
           sandbox_text(box, "%s\n", index), 0);
    assert_string_equal(os_state(box, index), "deleted");

    const char *corrupted = sandbox_index(box, "gone_index");
    os_entry_put(box, corrupted, "{}");
    terminal = DASHBOARD(box, 200, 50, "vacuum", "flint_*");
    answer(terminal, "Type 2 to confirm", "2\n", 0);
    ASSERT_CONTAINS(terminal_screen(terminal), "1 remove entry, 1 vacuum");
    assert_null(os_entry(box, corrupted));
    assert_false(os_index_exists(box, index));
}

static void a_script_is_parsed_whole_and_stops_at_its_first_failure(void **state)
{
    struct sandbox *box = *state;
    const char *table = create_table(box);
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "%s;\nCREATE NONSENSE", table), 2)->err, "line 2");
    const char *dropping = sandbox_text(box, "%s; DROP SKIPPING INDEX ON default.people", table);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "sql", dropping), 1)->err, "nothing was run");
    assert_string_equal(FLINTOP_OK(box, "sql", "--json", "-- a comment\nSHOW TABLES")->out, "[]\n");

    sandbox_write(box, "script.sql",
                  sandbox_text(box,
                               "\xef\xbb\xbf%s;\r\nCREATE INDEX a ON default.people (id);\r\n"
                               "REFRESH INDEX a ON default.people;\r\nSHOW FLINT INDEXES;\r\n"
                               "CREATE INDEX b ON default.people (height);\r\n"
                               "CREATE INDEX c ON default.people (id);\r\n",
                               table));
    struct program *run = RUN(box, "sh", "-c", "\"$0\" --datasource \"$1\" sql --json -f - <script.sql",
                              program_flintop_path(box), box->datasource);
    ASSERT_CONTAINS(run->err, "height");
    ASSERT_CONTAINS(run->err, "stopped at statement 5 of 6");
    assert_int_not_equal(run->status, 0);
    assert_string_equal(dig_text(sandbox_json(box, "%s", run->out), "0.status"), "active");
    assert_int_equal(os_count(box, sandbox_index(box, "people_a_index")), 2);
    assert_false(os_index_exists(box, sandbox_index(box, "people_c_index")));
}

static void read_only_refuses_every_change(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    int64_t seq_no = os_entry_seq_no(box, index);
    const char *const changes[][3] = {
        {"recover", index},
        {"refresh", index},
        {"pause", index},
        {"resume", index},
        {"repair", index},
        {"drop", index},
        {"vacuum", index},
        {"ack", index, "--for=1h"},
        {"sql", "CREATE INDEX other ON default.people (id)"},
        {"sql", "INSERT INTO default.people VALUES (3, 'Cy')"},
        {"sql", "CREATE TABLE default.more (id INT) USING csv LOCATION 'more'"},
        {"jobs", "--stop", dig_text(audit_lines(box), "0.run")},
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        const char *const *words = changes[i];
        struct program *run =
            FLINTOP(box, "--read-only", "-ocluster.read_only=false", "--yes", words[0], words[1], words[2]);
        ASSERT_CONTAINS(ASSERT_EXIT(run, 1)->err, "read-only");
    }
    assert_int_equal(os_entry_seq_no(box, index), seq_no);
    assert_int_equal(json_array_size(audit_lines(box)), 4);
    ASSERT_CONTAINS(FLINTOP_OK(box, "sql", "SHOW FLINT INDEXES", "--read-only")->out, index);
}

static void a_refusal_gives_the_statement_for_spark(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-auto");
    os_entry_patch(box, index, "{\"state\": \"failed\"}");
    struct program *run = ASSERT_EXIT(FLINTOP(box, "recover", index, "--yes"), 1);
    ASSERT_CONTAINS(run->err, "RECOVER INDEX JOB");
    assert_string_equal(run->out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(without_a_terminal_a_change_needs_yes),
        SANDBOX_TEST(on_a_terminal_it_asks),
        SANDBOX_TEST(nothing_is_started_before_the_answer),
        SANDBOX_TEST(a_script_is_parsed_whole_and_stops_at_its_first_failure),
        SANDBOX_TEST(read_only_refuses_every_change),
        SANDBOX_TEST(a_refusal_gives_the_statement_for_spark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
