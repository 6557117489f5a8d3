/* Keys, pasted text and the mouse, from the open console. */
#ifndef FLINTOP_TUI_DASHBOARD_TERMINAL_KEYBOARD_H
#define FLINTOP_TUI_DASHBOARD_TERMINAL_KEYBOARD_H

#include <stdbool.h>

/* A key is a character's code point, or one of these. */
enum special_key {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_F1,
    PRESS_F4,
    PRESS_F5,
    PRESS_F6,
    PRESS_F10,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_OTHER,
};
#define PRESS_CONTROL(letter) ((letter) - '@')

struct keypress {
    int key;
    bool pasted;
    int y, x; /* of a click */
};

/* Teaches curses the sequences that a terminal's description may lack. */
void keyboard_prepare(void);
/* While the mouse is taken, the terminal no longer selects text with it. */
void keyboard_take_mouse(bool take);
/* False when no key is waiting. */
bool keyboard_read(struct keypress *out);

#endif
