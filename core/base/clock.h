/* Time, in milliseconds. */
#ifndef FLINTOP_BASE_CLOCK_H
#define FLINTOP_BASE_CLOCK_H

#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* Since the epoch: for timestamps. */
int64_t clock_now_ms(void);
/* Never jumps: for intervals and deadlines. */
int64_t clock_steady_ms(void);
/* What is left before a deadline on that clock, as a time-out for poll: never negative. */
int clock_ms_until(int64_t deadline_ms);
/* A signal may cut it short. */
void clock_sleep_ms(int64_t duration_ms);

/* Returned by value, so that it can stand in an argument list: duration_text(age).text */
struct time_text {
    char text[40];
};

/* The two largest units: "4s", "3m05s", "2h10m", "12d03h". */
struct time_text duration_text(int64_t duration_ms);
/* "2024-05-01T10:01:00Z" */
struct time_text timestamp_text(int64_t epoch_ms);

#endif
