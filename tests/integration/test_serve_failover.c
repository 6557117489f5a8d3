/* Two supervisors on one cluster: the leader dies, is cut off, or has nobody to tell. */
#include <string.h>

#include "tests/integration/healing.h"
#include "tests/support/relay.h"
#include "tests/support/serving.h"
#include "tests/support/watching.h"

/* The receiver kills the supervisor that calls it, once, before or after it has taken the notice. */
#define TRAP                                                                                 \
    "notice=$(cat); event=began; case $notice in *'\"event\":\"ended'*) event=ended; esac\n" \
    "if rm before-$event 2>/dev/null; then kill -9 $PPID; exit 1; fi\n"                      \
    "printf '%s\\n' \"$notice\" >>notices\n"                                                 \
    "if rm after-$event 2>/dev/null; then kill -9 $PPID; fi\n"

static size_t leader_of(struct sandbox *box, struct program *const pair[2])
{
    size_t leader = 0;
    WAIT_UNTIL(strstr(loopback_page(box, serve_port(pair[leader ^= 1]), "/healthz"), "leading"));
    return leader;
}

/* A leader that dies may leave the end of the outage before to be told again, so earlier ones do not count.
 */
static int endings_of_last_outage(struct sandbox *box)
{
    const char *notices = sandbox_read(box, "notices");
    for (const char *next; (next = strstr(notices, "\"event\":\"began"));)
        notices = next + 1;
    return count_in(notices, "\"event\":\"ended");
}

static void two_supervisors_lose_no_notice_and_start_no_job_twice(void **state)
{
    struct sandbox *box = *state;
    static const char *const steps[] = {"none",      "unseen",       "before-began", "after-began",
                                        "attempted", "before-ended", "after-ended"};
    sandbox_write(box, "trap.sh", TRAP);
    serve_configure(box, "[notify file]\ncommand = sh trap.sh\n" HEAL
                         "max_attempts = 20\nbackoff = 5s\nreset_after = 10ms\n");
    people_table(box);
    const char *index = people_index(box, "live", AUTO);
    struct program *pair[2] = {SERVE(box, "serve"), SERVE(box, "serve")};
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
        size_t leader = leader_of(box, pair);
        size_t began = NOTICE_COUNT(box, "began", "index");
        const char *job = dig_text(os_entry(box, index), "jobId");
        print_message("the leader dies at: %s\n", steps[step]);
        sandbox_write(box, steps[step], "");
        if (strcmp(steps[step], "unseen") == 0)
            program_kill(pair[leader]);
        end_job(box, index);
        if (strcmp(steps[step], "attempted") == 0) {
            WAIT_UNTIL(policy_runs(box) > (int)step);
            program_kill(pair[leader]);
        }
        WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") > began);
        WAIT_UNTIL(endings_of_last_outage(box) > (strcmp(steps[step], "after-ended") == 0));
        assert_in_range(NOTICE_COUNT(box, "began", "index"), began + 1, began + 1 + (step > 1));
        assert_string_not_equal(dig_text(os_entry(box, index), "jobId"), job);
        assert_int_equal(policy_runs(box), step + 1);
        WAIT_UNTIL(live_jobs(box) == 1);
        assert_int_equal(program_ended(pair[0]) + program_ended(pair[1]), step > 0);
        for (size_t i = 0; i < 2; i++)
            pair[i] = program_ended(pair[i]) ? SERVE(box, "serve") : pair[i];
    }
    assert_int_equal(json_array_size(dig(report_elsewhere(box), "outages")), sizeof steps / sizeof *steps);
}

static void attempts_are_counted_across_supervisors_and_then_people_are_told(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, NOTIFY_FILE HEAL "max_attempts = 1\n");
    people_table(box);
    const char *index = people_index(box, "live", AUTO);
    struct program *first = SERVE(box, "serve");
    end_job(box, index);
    WAIT_UNTIL(NOTICE_COUNT(box, "ended", "index") == 1);
    WAIT_UNTIL(sandbox_processes(box, "runs", &(pid_t){0}, 1) == 0);
    struct program *second = SERVE(box, "serve");
    program_kill(first);
    WAIT_UNTIL(serve_said(second, "leading"));
    kill_job(box, index);
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "attempts_used") == 1);
    assert_int_equal(policy_runs(box), 1);
    assert_int_equal(live_jobs(box), 0);
}

/* It refuses every notice until the file `open` exists. */
#define NOTIFY_ONCE_OPEN "[notify file]\ncommand = sh -c 'test -e open && cat >>notices'\n"

static void one_without_receivers_loses_no_notice_and_gives_way(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, NOTIFY_ONCE_OPEN);
    const char *index = plant(box, "down", AUTO_OPTIONS, "{\"state\": \"failed\"}");
    struct program *first = SERVE(box, "serve");
    WAIT_UNTIL(serve_said(first, "cannot notify file"));
    serve_stop(first);

    serve_configure(box, "");
    struct program *silent = SERVE(box, "serve");
    os_entry_patch(box, index, "{\"state\": \"refreshing\"}");
    WAIT_UNTIL(serve_said(silent, "failed -> ok"));

    serve_configure(box, NOTIFY_ONCE_OPEN);
    sandbox_write(box, "open", "");
    SERVE(box, "serve");
    WAIT_UNTIL(NOTICE_COUNT(box, "ended", "index") == 1 && serve_said(silent, "standing by"));
    assert_int_equal(NOTICE_COUNT(box, "began", "index"), 1);
}

static void a_leader_that_is_cut_off_leaves_its_notices_to_the_next(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, "[cluster]\nretries = 0\n" NOTIFY_ONCE_OPEN);
    const char *node = box->url, *index = plant(box, "down", AUTO_OPTIONS, "{\"state\": \"failed\"}");
    struct relay *relay = relay_start(box);
    struct program *cut_off = SERVE(box, "serve");
    box->url = node;
    WAIT_UNTIL(serve_said(cut_off, "cannot notify file"));
    relay_set(relay, RELAY_DOWN);
    WAIT_UNTIL(serve_said(cut_off, "without the lease"));

    sandbox_write(box, "open", "");
    SERVE(box, "serve");
    os_entry_patch(box, index, "{\"state\": \"refreshing\"}");
    WAIT_UNTIL(NOTICE_COUNT(box, "ended", "index") == 1 && NOTICE_COUNT(box, "began", "unreadable") == 1);
    relay_set(relay, RELAY_PASS);
    WAIT_UNTIL(NOTICE_COUNT(box, "ended", "unreadable") == 1 && serve_said(cut_off, "standing by"));
    assert_int_equal(NOTICE_COUNT(box, "began", "index"), 1);
    assert_int_equal(NOTICE_COUNT(box, "ended", "index"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(two_supervisors_lose_no_notice_and_start_no_job_twice),
        SANDBOX_TEST(attempts_are_counted_across_supervisors_and_then_people_are_told),
        SANDBOX_TEST(one_without_receivers_loses_no_notice_and_gives_way),
        SANDBOX_TEST(a_leader_that_is_cut_off_leaves_its_notices_to_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
