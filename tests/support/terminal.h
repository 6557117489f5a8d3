/* A program on a pseudo-terminal, and the screen that libvterm makes of its output:
 *
 *     struct terminal *terminal = DASHBOARD(box, 80, 24, NULL);
 *     WAIT_FOR(terminal, "1 failed");
 *     terminal_type(terminal, "r");
 *
 * It is an xterm-256color in a UTF-8 locale, unless the command is `env NAME=VALUE ...`. Every function that
 * looks at the screen first waits until the dashboard has read all keys and has finished painting. So a test
 * never sees half a picture, or the one from before its keys. That needs /proc/PID/syscall to be readable. */
#ifndef TESTS_SUPPORT_TERMINAL_H
#define TESTS_SUPPORT_TERMINAL_H

#include "tests/support/program.h"

#define ENTER "\r"
#define ESCAPE "\033"
#define ARROW_UP "\033OA"
#define ARROW_DOWN "\033OB"
#define ARROW_RIGHT "\033OC"
#define PASTED(text) "\033[200~" text "\033[201~"

struct terminal;

/* flintop as FLINTOP() would run it; NULL stands for no arguments. */
#define DASHBOARD(box, width, height, ...) \
    terminal_start((box), (width), (height), program_flintop_words((box), WORDS(__VA_ARGS__)))
/* The program leads a session of its own, and is killed at teardown. */
struct terminal *terminal_start(struct sandbox *box, int width, int height, const char *const *words);
pid_t terminal_pid(const struct terminal *terminal);
/* For timing: from now on the screen is whatever has been written, with no wait for the dashboard. */
void terminal_look_at_once(struct terminal *terminal);

void terminal_type(struct terminal *terminal, const char *keys);
void terminal_resize(struct terminal *terminal, int width, int height);
/* As when an SSH connection drops. */
void terminal_hang_up(struct terminal *terminal);

/* Lines end in a newline and have no trailing blanks. Lent until the screen is next looked at. */
const char *terminal_screen(struct terminal *terminal);
bool terminal_shows(struct terminal *terminal, const char *text);
/* Whether one line holds both. */
bool terminal_line_shows(struct terminal *terminal, const char *text, const char *also);
/* The number of the first line that holds it, from 0; or -1. */
int terminal_line_of(struct terminal *terminal, const char *text);

/* Colours are 0 to 255, or -1 for the terminal's default. */
struct look {
    int foreground, background;
    bool bold, underline, reverse;
};

/* As the screen was when it was last looked at. */
struct look terminal_look_at(struct terminal *terminal, int line, int column);
/* Of the first cell of the text. False if it is not on the screen. */
bool terminal_look(struct look *out, struct terminal *terminal, const char *text);

/* Every byte that the program has written, or the last megabytes of them. Lent likewise. */
const char *terminal_output(struct terminal *terminal);
size_t terminal_output_length(struct terminal *terminal);
int terminal_bells(struct terminal *terminal);
/* Whether it is as a shell expects it: first screen, cursor shown, echo and line editing on. */
bool terminal_is_restored(struct terminal *terminal);

/* Does not wait. */
bool terminal_ended(struct terminal *terminal);
/* Waits, and returns the exit status, or 128 plus the signal. */
int terminal_wait_exit(struct terminal *terminal);

/* As WAIT_UNTIL, but it wakes as soon as the program writes, and shows the screen when it fails. */
#define WAIT_FOR(terminal, text) WAIT_ON_SCREEN((terminal), terminal_shows((terminal), (text)))
#define WAIT_FOR_LINE(terminal, text, also) \
    WAIT_ON_SCREEN((terminal), terminal_line_shows((terminal), (text), (also)))
#define WAIT_FOR_NO(terminal, text) WAIT_ON_SCREEN((terminal), !terminal_shows((terminal), (text)))
#define WAIT_ON_SCREEN(terminal, condition)                                         \
    do {                                                                            \
        int64_t wait_began = test_steady_ms();                                      \
        while (!(condition))                                                        \
            terminal_pause(__FILE__, __LINE__, #condition, wait_began, (terminal)); \
    } while (0)
void terminal_pause(const char *file, int line, const char *condition, int64_t began_ms,
                    struct terminal *terminal);

#endif
