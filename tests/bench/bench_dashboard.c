/* The dashboard on 10,000 rows at 200x60: from a key to the last byte of its frame. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "tests/bench/fleet_loader.h"
#include "tests/support/relay.h"
#include "tests/support/support.h"
#include "tests/support/terminal.h"
#include "tests/support/usage.h"

#define ROWS 10000
#define ROUNDS 40
#define MOST_KEYS (ROUNDS * 32)
#define TARGET_MS 16
/* Output that pauses this long is a whole frame. */
#define QUIET_US 2000

struct timings {
    double ms[MOST_KEYS];
    double cpu_ms[MOST_KEYS]; /* the dashboard's own, which a busy machine does not stretch */
    size_t count;
};

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void time_key(struct timings *timings, struct terminal *terminal, const char *key, const char *effect)
{
    assert_false(terminal_shows(terminal, effect));
    double cpu_before = usage_cpu_seconds(terminal_pid(terminal));
    double began_ms = now_ms();
    terminal_type(terminal, key);
    WAIT_FOR(terminal, effect);
    double painted_ms;
    size_t length;
    do {
        length = terminal_output_length(terminal);
        painted_ms = now_ms();
        usleep(QUIET_US);
    } while (terminal_output_length(terminal) != length);
    timings->cpu_ms[timings->count] = (usage_cpu_seconds(terminal_pid(terminal)) - cpu_before) * 1e3;
    timings->ms[timings->count++] = painted_ms - began_ms;
    usleep(10000); /* so that a run spans several polls */
}

/* Moving, sorting, filtering, marking and opening, ending where it began. */
static void time_round(struct timings *timings, struct terminal *terminal)
{
    static const char *const steps[][2] = {
        {"j", " 2/10000"},    {"j", " 3/10000"},   {"G", "10000/10000"},  {"k", " 9999/10000"},
        {"g", " 1/10000"},    {"I", "CONDITION▲"}, {"I", "CONDITION▼"},   {">", "BEAT▼"},
        {"<", "CONDITION▼"},  {"<", "STATE▲"},     {">", "CONDITION▼"},   {"/", "Tab completes"},
        {"n", "Filter n"},    {"0", "Filter n0"},  {"0", "Filter n00"},   {"1", "Filter n001"},
        {"\003", "/10000"},   {"g", " 1/10000"},   {"*", "10000 marked"}, {"U", "Press "},
        {ENTER, "> Details"}, {"q", "q Quit"},
    };
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        time_key(timings, terminal, steps[i][0], steps[i][1]);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool report_keys(struct sandbox *box, struct terminal *terminal, const char *what, bool changing)
{
    struct timings timings = {0};
    for (int round = 0; round < ROUNDS; round++) {
        if (changing)
            os_entry_patch(box, sandbox_index(box, "changing"), "{\"jobStartTime\": %d}", round);
        time_round(&timings, terminal);
    }
    qsort(timings.ms, timings.count, sizeof *timings.ms, compare_times);
    double p99_ms = timings.ms[timings.count * 99 / 100];
    printf("%s, %zu keys, ms to the painted screen: median %.1f, worst %.1f, p99 %.1f   under %d: %s\n", what,
           timings.count, timings.ms[timings.count / 2], timings.ms[timings.count - 1], p99_ms, TARGET_MS,
           p99_ms < TARGET_MS ? "met" : "MISSED");
    qsort(timings.cpu_ms, timings.count, sizeof *timings.cpu_ms, compare_times);
    printf("  of which processor time: median %.1f, p99 %.1f\n", timings.cpu_ms[timings.count / 2],
           timings.cpu_ms[timings.count * 99 / 100]);
    return p99_ms < TARGET_MS;
}

static void ten_thousand_rows(void **state)
{
    struct sandbox *box = *state;
    load_fleet(box, 100, ROWS - 1);
    os_entry_put(box, sandbox_index(box, "changing"), "{}");
    sandbox_option(box, "cluster.timeout=10m");
    struct relay *relay = relay_start(box);
    struct terminal *terminal = DASHBOARD(box, 200, 60, NULL);
    WAIT_FOR(terminal, " 1/10000");

    bool met = report_keys(box, terminal, "fleet changing", true);
    relay_set(relay, RELAY_HANG);
    WAIT_FOR(terminal, "cluster slow");
    met &= report_keys(box, terminal, "server hanging", false);
    printf("peak resident memory after that: %.1f MB\n",
           (double)usage_figure(terminal_pid(terminal), "VmHWM:") * 1024 / 1e6);
    terminal_type(terminal, "q");
    assert_int_equal(terminal_wait_exit(terminal), 0);
    assert_true(met);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(ten_thousand_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
