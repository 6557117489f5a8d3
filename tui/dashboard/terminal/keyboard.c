#include "tui/dashboard/terminal/keyboard.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/memory.h"

#define ESCAPE_DELAY_MS 25
/* A paste whose closing mark was lost must not swallow the keyboard. */
#define PASTE_TIMEOUT_MS 500

enum {
    CODE_PASTE_BEGIN = KEY_MAX + 1000,
    CODE_PASTE_END
};

static const struct {
    int code, key;
} special_keys[] = {
    {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},       {KEY_LEFT, PRESS_LEFT},
    {KEY_RIGHT, PRESS_RIGHT},   {KEY_HOME, PRESS_HOME},       {KEY_END, PRESS_END},
    {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN}, {KEY_DC, PRESS_DELETE},
    {KEY_BTAB, PRESS_BACK_TAB}, {KEY_ENTER, PRESS_ENTER},     {KEY_BACKSPACE, PRESS_BACKSPACE},
    {KEY_F(1), PRESS_F1},       {KEY_F(4), PRESS_F4},         {KEY_F(5), PRESS_F5},
    {KEY_F(6), PRESS_F6},       {KEY_F(10), PRESS_F10},
};

/* Terminals send these whatever their description says; and the marks around pasted text. */
static const struct {
    const char *sequence;
    int code;
} extra_sequences[] = {
    {"\033[A", KEY_UP},
    {"\033[B", KEY_DOWN},
    {"\033[C", KEY_RIGHT},
    {"\033[D", KEY_LEFT},
    {"\033[H", KEY_HOME},
    {"\033[F", KEY_END},
    {"\033[1~", KEY_HOME},
    {"\033[4~", KEY_END},
    {"\033[200~", CODE_PASTE_BEGIN},
    {"\033[201~", CODE_PASTE_END},
};

static bool pasting;

void keyboard_prepare(void)
{
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    for (size_t i = 0; i < COUNT_OF(extra_sequences); i++)
        if (key_defined(extra_sequences[i].sequence) == 0 || extra_sequences[i].code > KEY_MAX)
            define_key(extra_sequences[i].sequence, extra_sequences[i].code);
}

static int translate(int kind, wint_t code)
{
    if (kind != KEY_CODE_YES)
        return code == '\n' ? PRESS_ENTER : code == '\b' ? PRESS_BACKSPACE : (int)code;
    for (size_t i = 0; i < COUNT_OF(special_keys); i++)
        if (special_keys[i].code == (int)code)
            return special_keys[i].key;
    return PRESS_OTHER;
}

/* Curses hands over a key that it does not know, such as Ctrl-Left or Alt-b, as Esc and the rest of its
 * bytes. Those must not be taken for keys: "[1;5D" would change the view, and then ask to drop an index. */
static int finish_escape(void)
{
    wint_t code = 0;
    int kind;
    while ((kind = get_wch(&code)) == OK && code == PRESS_ESCAPE)
        continue;
    if (kind == ERR)
        return PRESS_ESCAPE;
    if (kind == KEY_CODE_YES && code == CODE_PASTE_BEGIN) {
        pasting = true;
        return PRESS_ESCAPE;
    }
    /* Parameters, and then one final byte. The Linux console doubles the bracket of its function keys. */
    if (kind == OK && (code == '[' || code == 'O'))
        while (get_wch(&code) == OK && ((code >= '0' && code <= '?') || code == '['))
            continue;
    return PRESS_OTHER;
}

void keyboard_take_mouse(bool take)
{
    mouseinterval(0);
    mousemask(take ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
}

/* False for an event that means nothing here, such as letting go of a button. */
static bool read_mouse(struct keypress *out)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return false;
    int key = event.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
              : event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
              : event.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN
                                               : 0;
    *out = (struct keypress){.key = key, .y = event.y, .x = event.x};
    return key != 0;
}

/* Waits for the rest of a paste, since only silence may end one that lacks its mark. The clock would also end
 * it when this process is held up. */
static int read_code(wint_t *code)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int kind;
    while ((kind = get_wch(code)) == ERR && pasting)
        pasting = TEMP_FAILURE_RETRY(poll(&input, 1, PASTE_TIMEOUT_MS)) > 0 && input.revents == POLLIN;
    return kind;
}

bool keyboard_read(struct keypress *out)
{
    for (;;) {
        wint_t code = 0;
        int kind = read_code(&code);
        if (kind == ERR)
            return false;
        bool special = kind == KEY_CODE_YES;
        bool begins = special && code == CODE_PASTE_BEGIN;
        bool ends = special && code == CODE_PASTE_END;
        bool pasted = pasting = !ends && (begins || pasting);
        if (begins || ends || (special && code == KEY_RESIZE))
            continue;
        if (special && code == KEY_MOUSE) {
            if (read_mouse(out) && !pasted)
                return true;
            continue;
        }
        int key = translate(kind, code);
        *out = (struct keypress){.key = key == PRESS_ESCAPE && !pasted ? finish_escape() : key,
                                 .pasted = pasted};
        return true;
    }
}
