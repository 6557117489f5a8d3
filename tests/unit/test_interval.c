#include "core/model/interval.h"
#include "tests/support/support.h"

static void intervals_add_up(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t ms;
    } cases[] = {
        {"10 seconds", 10000},     {"1 Minute", 60000},      {" INTERVAL 1 hour\t30 minutes ", 5400000},
        {"1.5 seconds", 1500},     {".25 second", 250},      {"2 weeks 1 day", 1296000000},
        {"200 milliseconds", 200}, {"2500 microseconds", 2}, {"0 seconds", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ms = -1;
        assert_int_equal(interval_parse(&ms, cases[i].text, NULL), 0);
        assert_int_equal(ms, cases[i].ms);
    }
}

static void a_bad_interval_says_why(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"10m", "a number, a space and a unit"},
        {"10seconds", "a space"},
        {"", "a number"},
        {"interval", "a number"},
        {"5", "a unit"},
        {"1 hour x", "a unit"},
        {". seconds", "a number"},
        {"1 month", "no fixed length"},
        {"2 years", "no fixed length"},
        {"1.5 hours", "only seconds"},
        {"-1 second", "negative"},
        {"99999999999999999999 seconds", "too long"},
        {"15000000 weeks 15000000 weeks", "too long"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ms = 0;
        struct error err;
        assert_int_equal(interval_parse(&ms, cases[i][0], &err), -1);
        ASSERT_CONTAINS(err.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_add_up),
        cmocka_unit_test(a_bad_interval_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
