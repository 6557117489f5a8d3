/* Splitting a plugin's command, and finding the cause in its output. */
#include <stdlib.h>
#include <string.h>

#include "core/base/command_line.h"
#include "core/base/root_cause.h"
#include "tests/support/support.h"

static void a_command_is_split_without_a_shell(void **state)
{
    static const char *const expected[] = {"/home/x/run", "a b",           "c\"d\\e", "$F", "",
                                           "g h",         "--in=i 'j'; k", "~x"};
    const struct placeholder filling = {"{index}", "i 'j'; k"};
    struct text_list words = {0};
    struct error err;

    (void)state;
    setenv("HOME", "/home/x", 1);
    assert_int_equal(command_line_split(&words, " ~/run 'a b'\n\t\"c\\\"d\\e\" $F '' g\\ h --in={index} ~x ",
                                        &filling, 1, &err),
                     0);
    assert_int_equal(words.count, sizeof expected / sizeof expected[0]);
    for (size_t i = 0; i < words.count; i++)
        assert_string_equal(words.items[i], expected[i]);
    text_list_free(&words);
    assert_int_equal(command_line_split(&words, "a 'b", NULL, 0, &err), -1);
    ASSERT_CONTAINS(err.message, "quote");
    assert_int_equal(command_line_split(&words, "a && b", &filling, 1, &err), -1);
    ASSERT_CONTAINS(err.message, "needs a shell: put the command in a script");
}

#define STREAM_ERROR "1 2 ERROR MicroBatchExecution: Query q terminated with error\n"

static void the_most_telling_line_is_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"one\n\ntwo\n  \n", "two"},
        {"12:00 ERROR Client: lost\nbye", "12:00 ERROR Client: lost"},
        {"a.BException: outer\nCaused by: c.D: middle\r\n\tat x\nCaused by: e.F: inner\nINFO bye\n",
         "e.F: inner"},
        {"flintop-cause: said\nCaused by: later\n", "said"},
        {"SELECT 'flintop-cause: no'\nValueError: yes\n", "ValueError: yes"},
        {"Caused by: a.B: failure in bulk execution:\n[0]: blocked\n\tat x\n",
         "a.B: failure in bulk execution: [0]: blocked"},
        {STREAM_ERROR "a.StateException: two jobs\n\tat x\n1 2 ERROR Inbox: Ignoring\nCaused by: noise\n",
         "a.StateException: two jobs"},
        {STREAM_ERROR "a.BException: error while reading file s3://b/a.csv. Details:\n"
                      "Caused by: Malformed records are detected\nCaused by: c.D: xx\n",
         "malformed record in s3://b/a.csv: c.D: xx"},
        {STREAM_ERROR
         "a.BException: Failed to read log file file:/c/offsets/1. Garbage\nCaused by: c.D: bad\n"
         "1 2 INFO Later: bye\nflintop-cause: c.D: bad\n",
         "cannot read file:/c/offsets/1: c.D: bad"},
        {"1 2 WARN Task: error while reading file s3://b/retried.csv.\n1 2 ERROR Job: lost\n",
         "1 2 ERROR Job: lost"},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct root_cause cause = {0};
        for (const char *at = cases[i][0]; *at; at++)
            root_cause_feed(&cause, at, 1);
        assert_string_equal(root_cause_finish(&cause), cases[i][1]);
    }
}

static void an_endless_line_is_cut(void **state)
{
    struct root_cause cause = {0};

    (void)state;
    for (int i = 0; i < 10 * ROOT_CAUSE_SIZE; i++)
        root_cause_feed(&cause, "x", 1);
    assert_int_equal(strlen(root_cause_finish(&cause)), ROOT_CAUSE_SIZE - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_command_is_split_without_a_shell),
        cmocka_unit_test(the_most_telling_line_is_the_cause),
        cmocka_unit_test(an_endless_line_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
