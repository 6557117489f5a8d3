#include "core/base/clock.h"

#include <limits.h>
#include <stdio.h>
#include <time.h>

static int64_t read_clock(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

int64_t clock_now_ms(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_steady_ms(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int clock_ms_until(int64_t deadline_ms)
{
    int64_t left_ms = deadline_ms - clock_steady_ms();
    return left_ms < 0 ? 0 : left_ms > INT_MAX ? INT_MAX : (int)left_ms;
}

void clock_sleep_ms(int64_t duration_ms)
{
    struct timespec span = {duration_ms / SECOND_MS, duration_ms % SECOND_MS * 1000000};
    if (duration_ms > 0)
        nanosleep(&span, NULL);
}

struct time_text duration_text(int64_t duration_ms)
{
    struct time_text out;
    long long s = duration_ms > 0 ? duration_ms / SECOND_MS : 0;
    if (s < 60)
        snprintf(out.text, sizeof out.text, "%llds", s);
    else if (s < 3600)
        snprintf(out.text, sizeof out.text, "%lldm%02llds", s / 60, s % 60);
    else if (s < 86400)
        snprintf(out.text, sizeof out.text, "%lldh%02lldm", s / 3600, s / 60 % 60);
    else
        snprintf(out.text, sizeof out.text, "%lldd%02lldh", s / 86400, s / 3600 % 24);
    return out;
}

struct time_text timestamp_text(int64_t epoch_ms)
{
    struct time_text out = {"?"};
    time_t seconds = epoch_ms / SECOND_MS;
    struct tm parts;
    if (gmtime_r(&seconds, &parts))
        strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return out;
}
