#include "tui/dashboard/widgets/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"
#include "tui/common/job_text.h"

#define ITEM_BAR_WIDTH 10

struct short_text format_text(const char *format, ...)
{
    struct short_text out;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

/* Frees `text`. */
static struct short_text format_taking(char *text)
{
    struct short_text out = {""};
    text_copy(out.text, sizeof out.text, text);
    free(text);
    return out;
}

static void append(struct short_text *out, const char *text)
{
    size_t used = strlen(out->text);
    text_copy(out->text + used, sizeof out->text - used, text);
}

static struct short_text scaled(double value, double base, const char *units)
{
    for (value /= base; value >= 999.5 && units[1]; units++)
        value /= base;
    return format_text("%.*f%c", value < 9.95, value, *units);
}

struct short_text format_count(int64_t count)
{
    if (count < 0)
        return (struct short_text){""};
    return count < 100000 ? format_text("%" PRId64, count) : scaled((double)count, 1000, "kMGTPE");
}

struct short_text format_bytes(int64_t bytes)
{
    if (bytes < 0)
        return (struct short_text){""};
    return bytes < 1000 ? format_text("%" PRId64 "B", bytes) : scaled((double)bytes, 1024, "KMGTPE");
}

struct short_text format_age(int64_t age_ms)
{
    if (age_ms >= 100 * DAY_MS)
        return format_text("%lldd", (long long)(age_ms / DAY_MS));
    return format_text("%s", age_ms < 0 ? "" : duration_text(age_ms).text);
}

struct short_text format_indices(size_t count)
{
    return format_text("%zu %s", count, count == 1 ? "index" : "indices");
}

struct short_text format_rate(float per_second)
{
    if (per_second < 0)
        return (struct short_text){""};
    if (per_second >= 999.5F)
        return format_text("%s/s", scaled(per_second, 1000, "kMGTPE").text);
    return format_text("%.*f/s", per_second > 0 && per_second < 9.95F, per_second);
}

static struct short_text format_local_time(int64_t epoch_ms, const char *format)
{
    struct short_text out = {""};
    time_t seconds = (time_t)(epoch_ms / SECOND_MS);
    struct tm local;
    if (localtime_r(&seconds, &local))
        (void)strftime(out.text, sizeof out.text, format, &local);
    return out;
}

struct short_text format_moment(int64_t epoch_ms)
{
    return format_local_time(epoch_ms, "%b %d %H:%M:%S");
}

struct short_text format_weekday_time(int64_t epoch_ms)
{
    return format_local_time(epoch_ms, "%a %H:%M");
}

struct short_text format_sparkline(const float *samples, int count)
{
    struct short_text out = {""};
    float highest = 0;
    for (int i = 0; i < count; i++)
        highest = samples[i] > highest ? samples[i] : highest;
    for (int i = 0; i < count; i++) {
        /* Anything at all stands above nothing. */
        int level = samples[i] > 0 ? 1 + (int)(samples[i] / highest * (GLYPH_LEVELS - 2)) : 0;
        append(&out, samples[i] < 0 ? " " : glyph(GLYPH_LEVEL + level));
    }
    return out;
}

struct short_text format_growth(const struct trend *trend, int width)
{
    return trend ? format_sparkline(trend->growth + TREND_LENGTH - width, width) : (struct short_text){""};
}

struct short_text format_beats(const struct trend *trend, int width)
{
    struct short_text out = {""};
    for (int i = TREND_LENGTH - width; trend && i < TREND_LENGTH; i++)
        append(&out, trend->beats[i] < 0 ? " " : glyph(trend->beats[i] ? GLYPH_BEAT : GLYPH_MISSED_BEAT));
    return out;
}

struct short_text format_bar(uint64_t done, uint64_t total, int width)
{
    struct short_text out = {""};
    int full = done >= total ? width : (int)((double)done / (double)total * width);
    for (int i = 0; i < width; i++)
        append(&out, glyph(i < full ? GLYPH_BAR_FULL : GLYPH_BAR_EMPTY));
    return out;
}

struct short_text format_progress(const struct job_progress *progress, int bar_width)
{
    struct short_text text = format_taking(job_progress_text(progress));
    if (progress->total == 0)
        return text;
    return format_text("%s %s", format_bar(progress->done, progress->total, bar_width).text, text.text);
}

enum role beats_role(const struct trend *trend)
{
    return trend && trend->beats[TREND_LENGTH - 1] == 0 ? ROLE_WARNING : ROLE_OK;
}

enum role severity_role(enum severity severity)
{
    static const enum role roles[] = {
        [SEVERITY_OK] = ROLE_OK,
        [SEVERITY_WARNING] = ROLE_WARNING,
        [SEVERITY_CRITICAL] = ROLE_CRITICAL,
        [SEVERITY_UNKNOWN] = ROLE_UNKNOWN,
    };
    return roles[severity];
}

enum role verdict_role(const struct verdict *verdict)
{
    if (verdict->acked || verdict->condition == CONDITION_DROPPED)
        return ROLE_DIM;
    return verdict->condition == CONDITION_BUSY ? ROLE_BUSY : severity_role(verdict->severity);
}

struct run_counts run_count(const struct run_status *run)
{
    struct run_counts counts = {0};
    for (size_t i = 0; i < run->count; i++) {
        const struct run_item *item = &run->items[i];
        counts.ended += item->phase == RUN_ENDED || item->phase == RUN_SKIPPED;
        counts.done += run_item_is_done(item);
        counts.failed += item->phase == RUN_ENDED && item->result != RESULT_DONE;
    }
    return counts;
}

bool run_ended_well(const struct run_status *run)
{
    return text_equal(run->ending, "finished") && run_count(run).failed == 0;
}

struct short_text run_tally_text(const struct run_status *run)
{
    return format_taking(run_tally(run));
}

const char *run_item_text(const struct run_item *item, struct short_text *room)
{
    if (item->phase != RUN_RUNNING || (item->progress.total == 0 && item->progress.rows == 0))
        return text_or(item->message, run_item_word(item));
    *room = format_progress(&item->progress, ITEM_BAR_WIDTH);
    return room->text;
}

enum role run_item_role(const struct run_item *item)
{
    static const enum role phases[] = {
        [RUN_WAITING] = ROLE_DIM, [RUN_RUNNING] = ROLE_BUSY, [RUN_SKIPPED] = ROLE_WARNING};
    static const enum role results[] = {[RESULT_DONE] = ROLE_OK,
                                        [RESULT_REFUSED] = ROLE_WARNING,
                                        [RESULT_FAILED] = ROLE_CRITICAL,
                                        [RESULT_UNKNOWN] = ROLE_UNKNOWN};
    return item->phase == RUN_ENDED ? results[item->result] : phases[item->phase];
}
