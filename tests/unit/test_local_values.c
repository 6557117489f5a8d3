/* Numbers and times, from text and back. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "core/base/memory.h"
#include "core/model/type.h"
#include "lib/values/calendar.h"
#include "lib/values/value.h"
#include "tests/support/support.h"

/* The JSON for `text`, or "!" if it is refused. */
static const char *convert(struct sandbox *box, const char *type_text, const char *text, const char *pattern)
{
    struct flintop_type type;
    struct error err;
    struct value value;
    struct arena arena = {0};
    struct buffer out = {0};
    assert_int_equal(type_parse(&type, NULL, type_text, &err), 0);
    if (value_parse(&value, &type, slice_of(text), &(struct time_style){pattern, pattern, pattern, 0, false},
                    &arena))
        buffer_add_char(&out, '!');
    else
        value_print_json(&out, &value, &type, NULL);
    type_clear(&type);
    arena_free(&arena);
    return sandbox_keep(box, buffer_take(&out), free);
}

static void scalars_are_read_or_refused(void **state)
{
    static const char *const cases[][3] = {
        {"boolean", " TRUE ", "true"},
        {"boolean", "yes", "!"},
        {"int", "  ", "null"},
        {"tinyint", "-128", "-128"},
        {"tinyint", "128", "!"},
        {"smallint", "32768", "!"},
        {"int", "+007", "7"},
        {"int", "12.0", "12"},
        {"int", "12.5", "!"},
        {"int", "1.000", "!"},
        {"int", "1,000", "!"},
        {"int", "-", "!"},
        {"int", "2147483648", "!"},
        {"bigint", "-9223372036854775808", "-9223372036854775808"},
        {"bigint", "9223372036854775808", "!"},
        {"bigint", "18446744073709551617", "!"},
        {"double", "100", "100.0"},
        {"double", "1e10", "1.0E10"},
        {"double", ".0001", "1.0E-4"},
        {"double", "12345678.9", "1.23456789E7"},
        {"double", "-0", "-0.0"},
        {"double", "0.30000000000000004", "0.30000000000000004"},
        {"double", "1.7976931348623157e308", "1.7976931348623157E308"},
        {"double", "1e309", "!"},
        {"double", "NaN", "!"},
        {"double", "1,5", "!"},
        {"double", "0x10", "!"},
        {"double", "1e", "!"},
        {"float", "0.1", "0.1"},
        {"float", "16777217", "1.6777216E7"},
        {"float", "1e39", "!"},
        {"decimal(5,2)", "1.005", "1.01"},
        {"decimal(5,2)", "-1.005", "-1.01"},
        {"decimal(5,2)", "1e2", "100.00"},
        {"decimal(5,2)", "0.0004", "0.00"},
        {"decimal(5,2)", "999.995", "!"},
        {"decimal(5,0)", "0e99", "0"},
        {"decimal(38,1)", "9999999999999999999999999999999999999.9",
         "9999999999999999999999999999999999999.9"},
        {"string", "a\x01\"\\", "\"a\\u0001\\\"\\\\\""},
        {"string", "\xfc", "!"},
        {"string", "\xed\xa0\x80", "!"},
        {"string", "\xc0\x80", "!"},
        {"char(3)", "é", "\"é  \""},
        {"binary", "\xff", "\"/w==\""},
        {"date", "2024-2-9", "\"2024-02-09\""},
        {"date", "2023-02-29", "!"},
        {"date", "01/02/2024", "!"},
        {"date", "2024-02-09 00:00:00", "\"2024-02-09\""},
        {"timestamp", "2024-01-01", "\"2024-01-01T00:00:00.000000+0000\""},
        {"timestamp", "2024-01-01 1:02", "\"2024-01-01T01:02:00.000000+0000\""},
        {"timestamp", "2024-01-01T00:00:00.123456789 +0530", "\"2023-12-31T18:30:00.123456+0000\""},
        {"timestamp", "2024-01-01 00:00:00 UTC", "\"2024-01-01T00:00:00.000000+0000\""},
        {"timestamp", "2024-01-01 00:00:00 CET", "!"},
        {"timestamp", "2024-01-01 24:00:00", "!"},
        {"timestamp", "9999-12-31 23:00:00-02", "!"},
        {"timestamp_ntz", "2024-01-01 00:00:00Z", "!"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(convert(*state, cases[i][0], cases[i][1], NULL), cases[i][2]);
}

static void patterns_are_followed(void **state)
{
    static const char *const cases[][3] = {
        {"dd/MMM/yyyy:HH:mm:ss Z", "10/Oct/2000:13:55:36 -0700", "2000-10-10T20:55:36.000000"},
        {"MMMM d, yy h:mm a", "september 3, 24 12:05 AM", "2024-09-03T00:05:00.000000"},
        {"yyyyMMddHHmmssSSS", "20240229235959123", "2024-02-29T23:59:59.123000"},
        {"yyyy-MM-dd'T'HH:mm[:ss[.SSS]][XXX]", "2024-01-02T03:04+01:00", "2024-01-02T02:04:00.000000"},
        {"EEE, d MMM yyyy H 'o''clock'", "Tue, 2 Jan 2024 7 o'clock", "2024-01-02T07:00:00.000000"},
        {"yyyy-MM-dd HH:mm a", "2024-01-02 13:04 PM", "2024-01-02T13:04:00.000000"},
        {"yyyy-MM-dd HH:mm a", "2024-01-02 01:04 PM", "!"},
        {"yyyy-MM-dd HH:MM", "2024-01-02 03:04", "!"},
        {"[yyyy-MM-dd][dd/MM/yyyy]", "02/01/2024", "2024-01-02T00:00:00.000000"},
        {"dd/MM/yyyy", "13/13/2024", "!"},
        {"dd/MM/yyyy", "01/02/2024 x", "!"},
        {"dd/MM/yyyy", "01/02/24", "!"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(calendar_check_pattern(cases[i][0]).length, 0);
        ASSERT_CONTAINS(convert(*state, "timestamp", cases[i][1], cases[i][0]), cases[i][2]);
    }
    static const char *const unknown[] = {"YYYY", "yyyy-DD", "hh:mm", "'open",
                                          "[HH",  "HH]",     "ddd",   "dd/mm/yyyy"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_int_not_equal(calendar_check_pattern(unknown[i]).length, 0);
}

static void the_calendar_agrees_with_the_c_library(void **state)
{
    (void)state;
    struct buffer out = {0};
    for (int64_t day = -354285; day <= 2932896; day += day > -30000 && day < 60000 ? 1 : 97) {
        char expected[64];
        struct tm parts;
        struct wall_time back;
        assert_true(strftime(expected, sizeof expected, "%F %a", gmtime_r(&(time_t){day * 86400}, &parts)));
        out.length = 0;
        calendar_print_date(&out, day);
        assert_true(calendar_parse(&back, buffer_slice(&out), NULL));
        assert_int_equal(back.micros, day * MICROS_PER_DAY);
        calendar_print(&out, back, " E");
        assert_string_equal(buffer_text(&out), expected);
    }
    buffer_free(&out);
}

/* A time in the usual shape has a quick way, which a zone at the end turns off. */
static void the_quick_way_for_times_agrees_with_the_general_one(void **state)
{
    (void)state;
    static const char usual[] = "2024-02-29 23:59:58.1234567";
    for (size_t length = 19; length < sizeof usual; length++) {
        for (size_t at = 0; at < 19; at++) {
            for (int byte = 0; byte < 256; byte++) {
                char text[sizeof usual + 4];
                struct wall_time quick = {0}, general = {0};
                memcpy(mempcpy(text, usual, length), " UTC", sizeof " UTC");
                text[at] = (char)byte;
                bool sound = calendar_parse(&quick, (struct slice){text, length}, NULL) && !quick.has_offset;
                assert_int_equal(sound, calendar_parse(&general, (struct slice){text, length + 4}, NULL));
                assert_true(!sound || quick.micros == general.micros);
            }
        }
    }
}

static void reals_read_back_the_same(void **state)
{
    (void)state;
    struct buffer out = {0};
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 40000; i++) {
        bool single = i % 2;
        double number =
            i % 4 < 2 ? ldexp(erand48(seed), (int)(nrand48(seed) % 200) - 100) : (double)nrand48(seed) / 1000;
        number = single ? (float)number : number;
        double back = 0;
        out.length = 0;
        number_print_real(&out, number, single);
        assert_true(number == (single ? strtof(buffer_text(&out), NULL) : strtod(buffer_text(&out), NULL)));
        assert_int_equal(number_parse_real(&back, buffer_slice(&out), single), NUMBER_OK);
        assert_true(back == number);
    }
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(scalars_are_read_or_refused),
        OFFLINE_TEST(patterns_are_followed),
        cmocka_unit_test(the_calendar_agrees_with_the_c_library),
        cmocka_unit_test(the_quick_way_for_times_agrees_with_the_general_one),
        cmocka_unit_test(reals_read_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
