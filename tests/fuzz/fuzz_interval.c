/* Spark's intervals, and the durations of settings. */
#include "core/config/settings.h"
#include "core/model/interval.h"
#include "tests/fuzz/harness.h"

static void check(int (*parse)(int64_t *, const char *, struct error *), const char *text, const char *unit)
{
    int64_t ms = -1, again = -1;
    struct error err = {0};
    if (parse(&ms, text, &err) < 0) {
        fuzz_check_error(&err);
        return;
    }
    char *plain = xasprintf("%lld%s", (long long)ms, unit);
    REQUIRE(ms >= 0 && parse(&again, plain, NULL) == 0 && again == ms);
    free(plain);
}

void fuzz_one(char *text, size_t size)
{
    (void)size;
    check(interval_parse, text, " milliseconds");
    check(duration_parse, text, "ms");
}
