/* What it costs to list fleets of several shapes, and to watch 1,000 data indices with many entries. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "tests/bench/fleet_loader.h"
#include "tests/bench/tap.h"
#include "tests/support/support.h"
#include "tests/support/terminal.h"
#include "tests/support/usage.h"

#define INDICES 1000
#define ENTRIES 10000
#define WARM_UPS 8
#define RUNS 9
#define IDLE_MS (30 * SECOND_MS)
#define NO_TARGET 0

struct cost {
    double ms, mb;
};

static bool missed;
static struct cost list_cost, screen_cost;

static void report(const char *what, double value, double target)
{
    printf("  %-66s %9.2f", what, value);
    if (target > NO_TARGET)
        printf("   at most %g: %s", target, value <= target ? "met" : "MISSED");
    printf("\n");
    missed |= target > NO_TARGET && value > target;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, RUNS, sizeof *values, compare);
    return values[RUNS / 2];
}

/* Not RUN(), which notices the end too late to time it. */
static double time_command(const char *const *words)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    int64_t began_ms = test_steady_ms();
    pid_t pid = 0;
    int status = 0;
    assert_int_equal(posix_spawnp(&pid, words[0], &actions, NULL, (char *const *)words, environ), 0);
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_int_equal(status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return (double)(test_steady_ms() - began_ms);
}

/* What an operator would fetch by hand: the state log, the mappings and _cat/indices, on one connection. */
static double time_curl(struct sandbox *box, const char *compression)
{
    const char *url = test_node_url();
    return time_command(WORDS("curl", "-q", "--silent", "--fail", "--fail-early", "--noproxy", "*",
                              compression, sandbox_text(box, "%s/%s/_search?size=10000", url, box->log),
                              sandbox_text(box, "%s/flint_*/_mapping", url),
                              sandbox_text(box, "%s/_cat/indices/flint_*", url)));
}

static double peak_mb(const struct terminal *terminal)
{
    return (double)usage_figure(terminal_pid(terminal), "VmHWM:") * 1024 / 1e6;
}

static double cpu_ms(pid_t pid)
{
    return usage_cpu_seconds(pid) * 1e3;
}

/* Waits for a row near the bottom of the first screen. */
static struct terminal *open_dashboard(struct sandbox *box, const char *row)
{
    struct terminal *terminal = DASHBOARD(box, 200, 60, NULL);
    terminal_look_at_once(terminal);
    WAIT_FOR(terminal, row);
    return terminal;
}

static void quit(struct terminal *terminal)
{
    terminal_type(terminal, "q");
    assert_int_equal(terminal_wait_exit(terminal), 0);
}

/* The commands take turns, so that a change in the machine's speed touches all alike. One search gives at
 * most 10,000 entries, so only up to there is there a baseline and a target. */
static void measure_listing(struct sandbox *box, const char *size, const char *row, bool has_targets)
{
    struct tap *tap = tap_start(box);
    time_command(program_flintop_words(box, WORDS("list")));
    struct traffic traffic = tap_take(tap);
    box->url = test_node_url();
    const char *const *list = program_flintop_words(box, WORDS("list"));
    const char *const *json = program_flintop_words(box, WORDS("list", "--json"));
    for (int i = 0; has_targets && i < WARM_UPS; i++) {
        time_curl(box, "--no-compressed");
        time_command(list);
    }
    double curl_ms[RUNS], gzip_ms[RUNS], list_ms[RUNS], json_ms[RUNS], screen_ms[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        curl_ms[i] = has_targets ? time_curl(box, "--no-compressed") : 0;
        gzip_ms[i] = has_targets ? time_curl(box, "--compressed") : 0;
        list_ms[i] = time_command(list);
        json_ms[i] = time_command(json);
        int64_t began_ms = test_steady_ms();
        struct terminal *terminal = open_dashboard(box, row);
        screen_ms[i] = (double)(test_steady_ms() - began_ms);
        screen_cost.mb = peak_mb(terminal);
        quit(terminal);
    }
    list_cost.ms = median(list_ms);
    screen_cost.ms = median(screen_ms);
    printf("Listing %s; medians of %d runs\n", size, RUNS);
    report("requests", (double)traffic.count, has_targets ? 8 : NO_TARGET);
    report("received, KB", (double)traffic.received / 1e3, NO_TARGET);
    report("list, ms", list_cost.ms, NO_TARGET);
    report("dashboard's peak resident memory, MB", screen_cost.mb, NO_TARGET);
    if (!has_targets)
        return;
    report("plain curl, ms", median(curl_ms), NO_TARGET);
    report("curl --compressed, ms", median(gzip_ms), NO_TARGET);
    report("list, times curl", list_cost.ms / median(curl_ms), 1.25);
    report("list --json, times curl", median(json_ms) / median(curl_ms), 1.25);
    report("first full screen, times curl", screen_cost.ms / median(curl_ms), 1.25);
}

static void report_poll(const char *what, struct polling *polling, struct tap *tap, bool idle)
{
    tap_take(tap);
    int64_t began_ms = test_steady_ms();
    polling_next(polling);
    int64_t took_ms = test_steady_ms() - began_ms;
    struct traffic traffic = tap_take(tap);
    double kb = (double)(traffic.sent + traffic.received) / 1e3;
    printf("  %-46s %3zu requests %8.1f KB %6lld ms", what, traffic.count, kb, (long long)took_ms);
    bool met = traffic.count <= 4 && kb <= 8;
    printf("%s\n", !idle ? "" : met ? "   at most 4 and 8 KB: met" : "   at most 4 and 8 KB: MISSED");
    missed |= idle && !met;
}

static size_t count_beats(const struct snapshot *snapshot, int64_t at_ms)
{
    size_t count = 0;
    for (size_t i = 0; i < snapshot->row_count; i++)
        count += snapshot->rows[i].index.entry && snapshot->rows[i].index.entry->last_update_ms == at_ms;
    return count;
}

/* Each change must show after the one poll that is measured. */
static void measure_polls(struct sandbox *box, int entries)
{
    struct tap *tap = tap_start(box);
    struct polling *polling = polling_open(box, OWN_CLIENT(box, "watch.sizes_interval=1h"));
    polling_next(polling);
    polling_next(polling);
    printf("One poll of %d entries, both ways on the wire; each change showed after that poll\n", entries);
    report_poll("nothing changed", polling, tap, true);
    assert_false(polling->published);
    for (int beats = 1; beats <= 100; beats *= 10) {
        int64_t now_ms = test_now_ms();
        plant_entries(
            box, 0, beats,
            sandbox_text(box, "{\"state\":\"refreshing\",\"lastUpdateTime\":%lld}", (long long)now_ms));
        report_poll(sandbox_text(box, "heartbeats: %d", beats), polling, tap, false);
        assert_int_equal(count_beats(polling->snapshot, now_ms), beats);
    }
    const char *index = sandbox_index(box, "n005000");
    os_entry_delete(box, index);
    report_poll("an entry deleted", polling, tap, false);
    assert_string_equal(seen_condition(polling->snapshot, index), "absent");
    plant_entries(box, 5000, 5001, "{}");
    report_poll("an entry created", polling, tap, false);
    assert_string_equal(seen_condition(polling->snapshot, index), "corrupted");

    struct polling *measuring = polling_open(box, OWN_CLIENT(box, "watch.sizes_interval=100ms"));
    polling_next(measuring);
    clock_sleep_ms(200);
    report_poll("nothing changed, with sizes and rates", measuring, tap, false);
    box->url = test_node_url();
}

static void measure_new_log(struct sandbox *box, int entries)
{
    struct tap *tap = tap_start(box);
    struct polling *polling = polling_open(box, OWN_CLIENT(box, "watch.sizes_interval=1h"));
    polling_next(polling);
    os_index_delete(box, box->log);
    plant_entries(box, 0, entries, "{\"state\":\"failed\"}");
    report_poll("the log created again", polling, tap, false);
    assert_int_equal(polling->snapshot->counts[CONDITION_FAILED], INDICES);
    box->url = test_node_url();
}

/* 500 streams that beat once a minute make eight `beats` a second. */
static void measure_idling(struct sandbox *box, int beats)
{
    struct terminal *terminal = open_dashboard(box, "_n001020");
    double used_ms = cpu_ms(terminal_pid(terminal));
    int64_t began_ms = test_steady_ms();
    for (int next = 0; test_steady_ms() - began_ms < IDLE_MS; next += beats) {
        plant_entries(box, next, next + beats, "{\"state\":\"refreshing\"}");
        clock_sleep_ms(SECOND_MS);
        terminal_screen(terminal);
    }
    used_ms = cpu_ms(terminal_pid(terminal)) - used_ms;
    printf("The dashboard at 200x60 with %d rows and %d heartbeats a second, left alone for %s\n", ENTRIES,
           beats, duration_text(IDLE_MS).text);
    report("share of a core, %", 100 * used_ms / (double)(test_steady_ms() - began_ms),
           beats ? NO_TARGET : 1);
    report("peak resident memory, MB", peak_mb(terminal), 40);
    quit(terminal);
}

static void a_fleet_that_lost_its_indices(void **state)
{
    struct sandbox *box = *state;
    missed = false;
    load_fleet(box, 100, ENTRIES);
    measure_listing(box, "a broken fleet: 100 indices and 10,000 entries", "_n000120", true);
    assert_int_equal(look_own(box)->counts[CONDITION_CORRUPTED], ENTRIES - 100);
    assert_false(missed);
}

static void a_large_fleet(void **state)
{
    struct sandbox *box = *state;
    missed = false;
    load_fleet(box, INDICES, INDICES);
    measure_listing(box, "a healthy fleet: 1,000 indices, each with its entry", "_n000520", true);
    plant_entries(box, INDICES, ENTRIES, "{}");
    measure_listing(box, "1,000 indices and 10,000 entries", "_n001020", true);
    struct cost small_list = list_cost, small_screen = screen_cost;
    measure_idling(box, 0);
    measure_idling(box, 8);
    measure_polls(box, ENTRIES);

    plant_entries(box, ENTRIES, 10 * ENTRIES, "{}");
    measure_listing(box, "1,000 indices and 100,000 entries", "_n001020", false);
    report("list, times that of 10,000", list_cost.ms / small_list.ms, 12);
    report("first full screen, times that of 10,000", screen_cost.ms / small_screen.ms, 12);
    report("memory, times that of 10,000", screen_cost.mb / small_screen.mb, 12);
    measure_polls(box, 10 * ENTRIES);
    measure_new_log(box, ENTRIES);
    assert_false(missed);
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    const struct CMUnitTest tests[] = {SANDBOX_TEST(a_fleet_that_lost_its_indices),
                                       SANDBOX_TEST(a_large_fleet)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
