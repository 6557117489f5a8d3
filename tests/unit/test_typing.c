/* Which runs of keys count as typing, at any pace. */
#include "core/base/memory.h"
#include "tests/support/check.h"
#include "tui/dashboard/keys.h"
#include "tui/dashboard/state/typing.h"

#define START_MS 1000000

/* Presses the keys in the table, and gives the time of the last. */
static int64_t press(struct typing *typing, const char *keys, int64_t gap_ms)
{
    int64_t now_ms = typing->last_ms ? typing->last_ms : START_MS;
    for (; *keys; keys++) {
        now_ms += gap_ms;
        bool bound = action_of_key(*keys) != ACTION_NONE;
        typing_note(typing, *keys, bound ? KEY_USE_COMMAND : KEY_USE_NONE, now_ms);
    }
    return now_ms;
}

static bool is_typing(const char *keys, int64_t gap_ms)
{
    struct typing typing = {0};
    int64_t now_ms = press(&typing, keys, gap_ms);
    return typing_is_under_way(&typing, now_ms);
}

static void words_are_typing_and_commands_are_not(void **state)
{
    (void)state;
    static const char *const words[] = {"ver", "tr", "dr", "gor", "*.p", "see r", "we\rjr", "hi\tf"};
    static const char *const commands[] = {"r",   "jjkr", "gr",  "Gx", "or",
                                           "lqr", "*r",   "  r", "1r", "we\033r"};
    for (int64_t gap_ms = 0; gap_ms <= 3000; gap_ms += 250) {
        for (size_t i = 0; i < COUNT_OF(words); i++)
            assert_true(is_typing(words[i], gap_ms));
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            assert_false(is_typing(commands[i], gap_ms));
    }
}

static void typing_is_forgotten_after_a_pause(void **state)
{
    (void)state;
    assert_true(is_typing("ver", 9000));
    assert_false(is_typing("ver", 11000));
    assert_false(is_typing("dr", 4000));
}

static void the_wait_after_yes_follows_the_pace(void **state)
{
    (void)state;
    static const int64_t waits_ms[][2] = {{20, 500}, {400, 800}, {1200, 1500}, {5000, 500}};
    for (size_t i = 0; i < COUNT_OF(waits_ms); i++) {
        struct typing typing = {0};
        press(&typing, "py", waits_ms[i][0]);
        assert_int_equal(typing_next_letter_ms(&typing), waits_ms[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_typing_and_commands_are_not),
        cmocka_unit_test(typing_is_forgotten_after_a_pause),
        cmocka_unit_test(the_wait_after_yes_follows_the_pace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
