#include "tui/cli/period.h"

#include <time.h>

#include "core/base/clock.h"
#include "core/config/value.h"

static bool read_time(int64_t *out_ms, const char *text)
{
    static const char *const layouts[] = {"%Y-%m-%dT%T", "%Y-%m-%d %T", "%Y-%m-%dT%R", "%Y-%m-%d %R",
                                          "%Y-%m-%d"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct tm parts = {.tm_isdst = -1}, zone = {0};
        const char *rest = strptime(text, layouts[i], &parts);
        bool has_zone = rest && *rest;
        if (has_zone)
            rest = strptime(rest, "%z", &zone);
        if (!rest || *rest)
            continue;
        int day = parts.tm_mday;
        *out_ms = (has_zone ? timegm(&parts) - zone.tm_gmtoff : mktime(&parts)) * SECOND_MS;
        return parts.tm_mday == day && *out_ms > 0; /* 30 February would have become March */
    }
    return false;
}

int moment_parse(int64_t *out_ms, const char *text, int64_t now_ms, struct error *err)
{
    int64_t ago_ms = 0;
    if (duration_parse(&ago_ms, text, NULL) == 0)
        *out_ms = ago_ms < now_ms ? now_ms - ago_ms : 1;
    else if (!read_time(out_ms, text))
        return error_set(err, ERROR_USAGE,
                         "'%s' is not a duration such as 12h, or a time such as 2026-05-01T22:00Z", text);
    return 0;
}

int period_read(struct period *out, const struct invocation *call, struct error *err)
{
    int64_t now_ms = clock_now_ms();
    *out = (struct period){0};
    if (call->flags[FLAG_UNTIL] && moment_parse(&out->until_ms, call->flags[FLAG_UNTIL], now_ms, err) < 0)
        return error_prefix(err, "--until");
    int64_t end_ms = out->until_ms ? out->until_ms : now_ms;
    out->since_ms = end_ms > DAY_MS ? end_ms - DAY_MS : 1;
    if (call->flags[FLAG_SINCE] && moment_parse(&out->since_ms, call->flags[FLAG_SINCE], now_ms, err) < 0)
        return error_prefix(err, "--since");
    if (out->since_ms > end_ms)
        return error_set(err, ERROR_USAGE, "--since is %s, which is after %s",
                         timestamp_text(out->since_ms).text, out->until_ms ? "--until" : "now");
    return 0;
}
