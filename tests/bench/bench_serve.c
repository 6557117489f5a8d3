/* flintop serve on 10,000 entries. Nearly all have lost their data index, so each is an open outage: the
 * worst case for what a supervisor keeps. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/fleet_loader.h"
#include "tests/support/serving.h"
#include "tests/support/usage.h"

#define ENTRIES 10000
#define INDICES 20
#define POLL_MS 2000
#define ROUNDS 5
#define REST_SECONDS 30
#define SOAK_ROUNDS 40

static bool missed;

static void report(const char *what, double value, double target)
{
    printf("  %-60s %9.2f", what, value);
    if (target > 0)
        printf("   at most %g: %s", target, value <= target ? "met" : "MISSED");
    printf("\n");
    fflush(stdout);
    missed |= target > 0 && value > target;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

static double megabytes(const struct program *serve, const char *figure)
{
    return (double)usage_figure(serve->pid, figure) * 1024 / 1e6;
}

/* As curl measures it. */
static double time_download(struct sandbox *box, const char *url)
{
    const char *seconds = RUN_OK(box, "curl", "-q", "--silent", "--fail", "--noproxy", "*", "--output",
                                 "/dev/null", "--write-out", "%{time_total}", url)
                              ->out;
    return strtod(seconds, NULL) * 1e3;
}

/* Fails a stream and mends it, and gives the time from the failure to its notice. */
static double fail_once(struct sandbox *box)
{
    const char *index = sandbox_index(box, "n000000");
    size_t began = NOTICE_COUNT(box, "began", "index"), ended = NOTICE_COUNT(box, "ended", "index");
    os_entry_patch(box, index, "{\"state\": \"failed\"}");
    int64_t failed_ms = test_steady_ms();
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") > began);
    double taken_ms = (double)(test_steady_ms() - failed_ms);
    os_entry_patch(box, index, "{\"state\": \"refreshing\"}");
    WAIT_UNTIL(NOTICE_COUNT(box, "ended", "index") > ended);
    return taken_ms;
}

static struct program *start(struct sandbox *box, int poll_ms)
{
    struct program *serve =
        SERVE(box, "serve", "-o", "serve.lease=15s", "-o", sandbox_text(box, "watch.interval=%dms", poll_ms));
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") == 2 || program_ended(serve));
    return serve;
}

static void measure_rest_and_answers(struct sandbox *box)
{
    struct program *serve = start(box, POLL_MS);
    const char *url = sandbox_text(box, "http://127.0.0.1:%d/metrics", serve_port(serve));
    double notices[ROUNDS], scrapes[ROUNDS], searches[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        notices[i] = fail_once(box);
        scrapes[i] = time_download(box, url);
        searches[i] =
            time_download(box, sandbox_text(box, "%s/%s/_search?size=%d", box->url, box->log, ENTRIES));
    }
    report("from a failure to its notice, median, in polls", median(notices) / POLL_MS, 0);
    report("  the slowest", notices[ROUNDS - 1] / POLL_MS, 2);
    report("/metrics, ms", median(scrapes), 100);
    report("  against curl fetching the state log", median(scrapes) / median(searches), 0);
    double cpu_seconds = usage_cpu_seconds(serve->pid);
    sleep(REST_SECONDS);
    report("at rest, % of a core", (usage_cpu_seconds(serve->pid) - cpu_seconds) * 100 / REST_SECONDS, 1);
    report("at rest, resident MB", megabytes(serve, "VmRSS:"), 40);
    report("peak resident MB", megabytes(serve, "VmHWM:"), 0);
    serve_stop(serve);
}

/* The least of a few readings, since a poll under way holds a second snapshot. */
static double soak(struct sandbox *box, struct program *serve, int rounds)
{
    const char *url = sandbox_text(box, "http://127.0.0.1:%d/metrics", serve_port(serve));
    double least = 1e9;
    for (int i = 0; i < rounds; i++) {
        fail_once(box);
        time_download(box, url);
        if (i >= rounds - ROUNDS && megabytes(serve, "VmRSS:") < least)
            least = megabytes(serve, "VmRSS:");
    }
    return least;
}

static void ten_thousand_entries(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, "[flintop]\nserve.group_within = 10ms\n" NOTIFY_FILE);
    load_fleet(box, INDICES, ENTRIES);
    measure_rest_and_answers(box);

    struct program *serve = SERVE(box, "serve", "-o", "serve.lease=15s", "-o", "watch.interval=100ms", "-o",
                                  "serve.settle_after=10ms");
    double early = soak(box, serve, SOAK_ROUNDS / 4), late = soak(box, serve, SOAK_ROUNDS);
    report("soak: resident MB after 10 outages and scrapes", early, 0);
    report("  after 40 more, against that", late / early, 1.1);
    serve_stop(serve);
    assert_false(missed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(ten_thousand_entries)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
