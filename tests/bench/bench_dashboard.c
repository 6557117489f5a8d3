/* The dashboard at 200x60, on one cluster of 10,000 rows and on three: from a key to the last byte of its
 * frame. */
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
#define CLUSTERS 3
#define TARGET_MB_EACH 40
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
    if (painted_ms - began_ms >= TARGET_MS)
        printf("  slow: %.1f ms until \"%s\"\n", painted_ms - began_ms, effect);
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

/* The same in the timeline. */
static void time_timeline_round(struct timings *timings, struct terminal *terminal)
{
    static const char *const steps[][2] = {
        {"j", " 2/30000"},   {"j", " 3/30000"},      {"G", "30000/30000"}, {"k", " 29999/30000"},
        {"g", " 1/30000"},   {"-", "LAST DAY"},      {"-", "LAST WEEK"},   {"+", "LAST DAY"},
        {"+", "LAST HOUR"},  {"/", "Tab completes"}, {"n", "Filter n"},    {"0", "Filter n0"},
        {"0", "Filter n00"}, {"1", "Filter n001"},   {"\003", "/30000"},   {ENTER, "> Details"},
        {"q", "q Quit"},     {"1", "CONDITION▼"},    {">", "BEAT▼"},       {"<", "CONDITION▼"},
        {"6", "LAST HOUR"},
    };
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        time_key(timings, terminal, steps[i][0], steps[i][1]);
    terminal_type(terminal, "g");
    WAIT_FOR(terminal, " 1/30000");
}

static void change_one_entry(struct sandbox *box, int round)
{
    os_entry_patch(box, sandbox_index(box, "changing"), "{\"jobStartTime\": %d}", round);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool report_keys(struct sandbox *box, struct terminal *terminal, const char *what, bool changing,
                        void (*round_of_keys)(struct timings *timings, struct terminal *terminal))
{
    struct timings timings = {0};
    for (int round = 0; round < ROUNDS; round++) {
        if (changing)
            change_one_entry(box, round);
        round_of_keys(&timings, terminal);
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

static double peak_mb(struct terminal *terminal)
{
    return (double)usage_figure(terminal_pid(terminal), "VmHWM:") * 1024 / 1e6;
}

/* Three profiles reach the one node, each through a relay of its own, and so poll it and keep events apart.
 * Before the keys are timed, a thousand indices change their condition twice, to give the timeline something
 * to draw. */
static bool report_three_clusters(struct sandbox *box, const char *node_url)
{
    const char *config = "[watch]\nstale_after = 1d\n";
    for (int i = 0; i < CLUSTERS; i++) {
        box->url = node_url;
        relay_start(box);
        config = sandbox_text(box, "%s[profile c%d]\nurl = %s\ndatasource = %s\ncluster.timeout = 10m\n",
                              config, i, box->url, box->datasource);
    }
    sandbox_write(box, "config/flintop/config.ini", config);
    struct terminal *terminal =
        terminal_start(box, 200, 60, WORDS(program_flintop_path(box), "--all-profiles"));
    terminal_look_at_once(terminal);
    WAIT_FOR(terminal, " 1/30000");
    plant_entries(box, 1000, 2000, "{\"state\":\"creating\"}");
    WAIT_FOR(terminal, "3000 busy");
    plant_entries(box, 1000, 2000, "{}");
    WAIT_FOR_NO(terminal, " busy");
    terminal_type(terminal, "6");
    WAIT_FOR(terminal, "busy (creating) -> corrupted");

    bool met = report_keys(box, terminal, "three clusters, timeline open", true, time_timeline_round);
    double each_mb = peak_mb(terminal) / CLUSTERS;
    printf("peak resident memory for each cluster: %.1f MB   under %d: %s\n", each_mb, TARGET_MB_EACH,
           each_mb < TARGET_MB_EACH ? "met" : "MISSED");
    terminal_type(terminal, "q");
    assert_int_equal(terminal_wait_exit(terminal), 0);
    return met && each_mb < TARGET_MB_EACH;
}

static void ten_thousand_rows(void **state)
{
    struct sandbox *box = *state;
    load_fleet(box, 100, ROWS - 1);
    os_entry_put(box, sandbox_index(box, "changing"), "{}");
    sandbox_option(box, "cluster.timeout=10m");
    const char *node_url = box->url;
    struct relay *relay = relay_start(box);
    struct terminal *terminal = DASHBOARD(box, 200, 60, NULL);
    terminal_look_at_once(terminal);
    WAIT_FOR(terminal, " 1/10000");

    bool met = report_keys(box, terminal, "fleet changing", true, time_round);
    relay_set(relay, RELAY_HANG);
    WAIT_FOR(terminal, "cluster slow");
    met &= report_keys(box, terminal, "server hanging", false, time_round);
    printf("peak resident memory after that: %.1f MB\n", peak_mb(terminal));
    terminal_type(terminal, "q");
    assert_int_equal(terminal_wait_exit(terminal), 0);
    met &= report_three_clusters(box, node_url);
    assert_true(met);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(ten_thousand_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
