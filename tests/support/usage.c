#include "tests/support/usage.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/support/check.h"

long usage_figure(pid_t pid, const char *label)
{
    char path[64], line[256];
    long figure = 0;
    snprintf(path, sizeof path, "/proc/%d/status", (int)pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            figure = strtol(line + strlen(label), NULL, 10);
    fclose(file);
    return figure;
}

long usage_descriptors(pid_t pid)
{
    char pattern[64];
    glob_t found;
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", (int)pid);
    assert_int_equal(glob(pattern, GLOB_NOSORT, NULL, &found), 0);
    long count = (long)found.gl_pathc;
    globfree(&found);
    return count;
}

double usage_cpu_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    assert_int_equal(clock_getcpuclockid(pid, &clock), 0);
    assert_int_equal(clock_gettime(clock, &used), 0);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}
