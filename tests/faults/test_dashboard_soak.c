/* The dashboard in use while the fleet churns and the cluster comes and goes: ten minutes in full, a few laps
 * otherwise. Memory, descriptors and threads must end as they were after warming up. */
#include <stdio.h>

#include "tests/support/relay.h"
#include "tests/support/support.h"
#include "tests/support/terminal.h"
#include "tests/support/usage.h"

#define FULL_MS INT64_C(600000)
#define ENTRIES 200
#define CHANGES_A_LAP 40
/* Connections that may or may not be open between polls; and the allocator's slack. */
#define SPARE_DESCRIPTORS 6
#define SPARE_KIB 2048

struct usage {
    long resident_kib, descriptors;
};

static void churn(struct sandbox *box, unsigned *seed)
{
    static const char *const states[] = {"active", "refreshing", "failed", "creating", "deleted"};
    const char *lines = "";
    for (int i = 0; i < CHANGES_A_LAP; i++) {
        *seed = *seed * 1103515245U + 12345U;
        unsigned roll = *seed >> 8;
        const char *id =
            os_entry_id(box, sandbox_index(box, sandbox_text(box, "n%03u_index", roll % ENTRIES)));
        if (roll / ENTRIES % 4 == 0)
            lines = sandbox_text(box, "%s{\"delete\": {\"_id\": \"%s\"}}\n", lines, id);
        else
            lines = sandbox_text(
                box,
                "%s{\"index\": {\"_id\": \"%s\"}}\n{\"type\": \"flintindexstate\", \"state\": \"%s\", "
                "\"error\": \"attempt %u\", \"lastUpdateTime\": %lld}\n",
                lines, id, states[roll / 1000 % 5], roll, (long long)test_now_ms());
    }
    os_ok(box, "POST", lines, "/%s/_bulk?refresh=true", box->log);
}

static void tour(struct terminal *terminal)
{
    static const char *const steps[][2] = {
        {"/batch_index" ENTER, " 1/1"},
        {ENTER, "> Details"},
        {"o", "\"_source\""},
        {"l", "following"},
        {"1f", "any other key"},
        {"y", "_index: refreshed"},
        {"F", "one-shot"},
        {"q2", "WHEN"},
        {"3", "finished"},
        {"4", "incremental done"},
        {"5", "streaming"},
        {":SHOW FLINT INDEXES" ENTER, "flint_index_name"},
        {"Tj", "Choose"},
        {"q1/\003*I>", "marked"},
        {"U<", "CONDITION▼"},
    };
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        terminal_type(terminal, steps[i][0]);
        WAIT_FOR(terminal, steps[i][1]);
    }
}

static void lose_cluster(struct terminal *terminal, struct relay *relay)
{
    relay_set(relay, RELAY_HANG);
    terminal_type(terminal, "r");
    WAIT_FOR(terminal, "to make the plan");
    terminal_type(terminal, ESCAPE);
    WAIT_FOR(terminal, "Nothing was changed");
    relay_set(relay, RELAY_DOWN);
    WAIT_FOR(terminal, "Cannot read the cluster");
    relay_set(relay, RELAY_PASS);
    WAIT_FOR_NO(terminal, "Cannot read the cluster");
}

static struct usage usage_at_rest(struct terminal *terminal)
{
    pid_t pid = terminal_pid(terminal);
    /* One draws, one watches and one measures lag; a task that never ended would be a fourth. */
    WAIT_ON_SCREEN(terminal, usage_figure(pid, "Threads:") == 3);
    return (struct usage){usage_figure(pid, "VmRSS:"), usage_descriptors(pid)};
}

static void nothing_piles_up(void **state)
{
    struct sandbox *box = *state;
    sandbox_option(box, "watch.interval=100ms");
    sandbox_option(box, "events.max_size=64K");
    sandbox_write(box, "t/1.csv", "1\n");
    SQL_OK(box,
           "CREATE TABLE default.t (id INT) USING CSV LOCATION '%s';"
           "CREATE INDEX batch ON default.t (id) WITH (incremental_refresh = true)",
           sandbox_path(box, "t"));
    struct relay *relay = relay_start(box);
    struct terminal *terminal = DASHBOARD(box, 160, 50, NULL);
    WAIT_FOR(terminal, "1 index");

    bool full = test_faults_in_full();
    int64_t began_ms = test_steady_ms();
    struct usage warm = {0}, last = {0};
    unsigned seed = 1;
    int lap = 0;
    for (; full ? test_steady_ms() - began_ms < FULL_MS : lap < 2; lap++) {
        churn(box, &seed);
        tour(terminal);
        lose_cluster(terminal, relay);
        last = usage_at_rest(terminal);
        if (lap == 0 || (full && test_steady_ms() - began_ms < FULL_MS / 5))
            warm = last;
    }
    printf("%d laps; resident %ld KiB once warm, %ld KiB at the end; descriptors %ld and %ld\n", lap,
           warm.resident_kib, last.resident_kib, warm.descriptors, last.descriptors);
    assert_in_range(last.descriptors, 1, warm.descriptors + SPARE_DESCRIPTORS);
#ifndef __SANITIZE_ADDRESS__ /* which holds freed memory back, and reports leaks itself */
    assert_in_range(last.resident_kib, 1, warm.resident_kib + SPARE_KIB);
#endif
    terminal_type(terminal, "q");
    assert_int_equal(terminal_wait_exit(terminal), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(nothing_piles_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
