/* Where a paste ends. Curses reads the keys from a pipe. */
#include <curses.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "tests/support/check.h"
#include "tui/dashboard/terminal/keyboard.h"

static int keys[2];

static int open_keyboard(void **state)
{
    FILE *nowhere = fopen("/dev/null", "we");
    assert_true(nowhere && pipe(keys) == 0 && dup2(keys[0], STDIN_FILENO) == STDIN_FILENO);
    *state = newterm("xterm", nowhere, stdin);
    assert_non_null(*state);
    keyboard_prepare();
    return 0;
}

static void send_keys(const char *text)
{
    assert_int_equal(write(keys[1], text, strlen(text)), strlen(text));
}

static void assert_next(int key, bool pasted)
{
    struct keypress press;
    assert_true(keyboard_read(&press));
    assert_int_equal(press.key, key);
    assert_int_equal(press.pasted, pasted);
}

static void a_paste_stays_text_while_the_dashboard_is_held_up(void **state)
{
    (void)state;
    send_keys("\033[200~ry\033[201~q");
    assert_next('r', true);
    clock_sleep_ms(700);
    assert_next('y', true);
    assert_next('q', false);
}

static void silence_ends_a_paste_whose_mark_was_lost(void **state)
{
    (void)state;
    send_keys("\033[200~r");
    assert_next('r', true);
    assert_false(keyboard_read(&(struct keypress){0}));
    send_keys("q");
    assert_next('q', false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_paste_stays_text_while_the_dashboard_is_held_up),
        cmocka_unit_test(silence_ends_a_paste_whose_mark_was_lost),
    };
    return cmocka_run_group_tests(tests, open_keyboard, NULL);
}
