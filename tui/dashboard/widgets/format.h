/* Figures, graphs and outcomes as text and colours. Text is returned by value, so nobody frees it. */
#ifndef FLINTOP_TUI_DASHBOARD_WIDGETS_FORMAT_H
#define FLINTOP_TUI_DASHBOARD_WIDGETS_FORMAT_H

#include "core/poll/snapshot.h"
#include "core/run/run.h"
#include "tui/dashboard/terminal/canvas.h"

/* Follows a condition that is silenced. */
#define ACKED " ack"

struct short_text {
    char text[192];
};

struct short_text format_text(const char *format, ...) PRINTF_LIKE(1, 2);
/* "99999", "123k", "1.2M": five cells at most. Like the next two, "" for what is not known. */
struct short_text format_count(int64_t count);
struct short_text format_bytes(int64_t bytes);
struct short_text format_rate(float per_second);
/* "3m05s", or "123d": six cells at most. */
struct short_text format_age(int64_t age_ms);
/* "1 index", "40 indices" */
struct short_text format_indices(size_t count);
/* Local time: "May 01 10:01:00". */
#define MOMENT_WIDTH 15
struct short_text format_moment(int64_t epoch_ms);
/* "Tue 10:01" */
#define WEEKDAY_TIME_WIDTH 9
struct short_text format_weekday_time(int64_t epoch_ms);

/* The last `width` samples, at most TREND_LENGTH. `trend` may be NULL. */
struct short_text format_growth(const struct trend *trend, int width);
struct short_text format_beats(const struct trend *trend, int width);
struct short_text format_bar(uint64_t done, uint64_t total, int width);
/* A bar, per cent and ETA as far as they are known, and the rows. */
struct short_text format_progress(const struct job_progress *progress, int bar_width);

/* Samples as a sparkline, scaled to the highest. One that is negative is left blank. */
struct short_text format_sparkline(const float *samples, int count);

enum role beats_role(const struct trend *trend);
enum role severity_role(enum severity severity);
enum role verdict_role(const struct verdict *verdict);

struct run_counts {
    size_t ended; /* or skipped */
    size_t done, failed;
};

struct run_counts run_count(const struct run_status *run);
/* It was not cut short, and all that it tried succeeded. */
bool run_ended_well(const struct run_status *run);
/* "71 done, 2 failed, 7 waiting" */
struct short_text run_tally_text(const struct run_status *run);
/* Its progress while it has some, else its message. `room` may hold the text. */
const char *run_item_text(const struct run_item *item, struct short_text *room);
enum role run_item_role(const struct run_item *item);

#endif
