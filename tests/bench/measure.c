#include "tests/bench/measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/bench/replay.h"
#include "tests/support/proc.h"
#include "tests/support/usage.h"

double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double times[RUNS])
{
    qsort(times, RUNS, sizeof *times, compare);
    return times[RUNS / 2];
}

bool report(const char *what, double ours, const char *baseline_name, double baseline, double target)
{
    bool met = target == 0 || ours <= target * baseline;
    printf("%-44s %8.3f s  %-22s %8.3f s  ratio %5.2f", what, ours, baseline_name, baseline, ours / baseline);
    if (target > 0)
        printf("  target %.2f %s", target, met ? "met" : "MISSED");
    printf("\n");
    return met;
}

double refresh_for_memory(struct sandbox *box, const char *index)
{
    struct program *refresh = FLINTOP_START(box, "refresh", index, "--yes");
    long peaks[2] = {0};
    pid_t monitor = 0;
    while (!program_ended(refresh) && !monitor)
        sandbox_processes(box, "jobs", &monitor, 1);
    for (long peak = 0; (peak = usage_figure(monitor, "VmHWM:")); usleep(2000)) {
        long worker_peak = usage_figure(child_of(monitor), "VmHWM:");
        /* Only beside the worker: on its way out, the monitor touches megabytes of shared libraries. */
        peaks[0] = worker_peak ? peak : peaks[0];
        peaks[1] = worker_peak > peaks[1] ? worker_peak : peaks[1];
    }
    ASSERT_EXIT(refresh, 0);
    assert_true(peaks[1] > 0);
    return (double)(peaks[0] + peaks[1]) / 1024;
}

bool report_memory(const char *what, double small, double large, double limit)
{
    bool met = large < limit && large < 1.25 * small;
    printf("%-44s %8.1f MB, and %.1f MB at ten times the input  target: under %.0f MB and level, %s\n", what,
           small, large, limit, met ? "met" : "MISSED");
    return met;
}

void remove_index(struct sandbox *box, const char *index, int rows)
{
    assert_int_equal(os_count(box, index), rows);
    FLINTOP_OK(box, "drop", index, "--yes");
    FLINTOP_OK(box, "vacuum", index, "--yes");
}

const char *create_covering(struct sandbox *box, const char *table, const char *options)
{
    SQL_OK(box, "CREATE INDEX every ON default.%s (ts, clientip, method, path, status, size) %s", table,
           options);
    return sandbox_index(box, sandbox_text(box, "%s_every_index", table));
}

double time_covering(struct sandbox *box, const char *table, int rows)
{
    const char *index = create_covering(box, table, "");
    double time = 0;
    SECONDS(time, FLINTOP_OK(box, "refresh", index, "--yes"));
    remove_index(box, index, rows);
    return time;
}

static double time_bulk_bodies(struct sandbox *box, const char *script, const char *index, int rows)
{
    const char *alias = strstr(sandbox_read(box, script), test_node_url()) + strlen(test_node_url()) + 1;
    double time = 0;
    os_ok(box, "PUT", NULL, "/%s/_alias/%.*s", index, (int)strcspn(alias, "/"), alias);
    SECONDS(time, replay_run(box, script, 2));
    remove_index(box, index, rows);
    return time;
}

struct covering_times time_covering_beside_curl(struct sandbox *box, const char *table, const char *script,
                                                int rows)
{
    double ours[RUNS], curl[RUNS];
    /* Turn by turn, so that a node that is still warming up favours neither. */
    for (int i = 0; i < RUNS; i++) {
        curl[i] = time_bulk_bodies(box, script, create_covering(box, table, ""), rows);
        ours[i] = time_covering(box, table, rows);
    }
    return (struct covering_times){median(ours), median(curl)};
}
