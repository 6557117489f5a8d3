#include "tui/dashboard/terminal/console.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/encoding.h"
#include "core/base/files.h"
#include "tui/dashboard/terminal/keyboard.h"

static const int handled_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH};

static struct {
    SCREEN *screen;
    int signals[2];
    int cursor_y, cursor_x;
} console;

static void on_signal(int number)
{
    int saved = errno;
    unsigned char byte = (unsigned char)number;
    ssize_t written = write(console.signals[1], &byte, 1);
    (void)written; /* a full pipe wakes the loop just as well */
    errno = saved;
}

static void handle_signal(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

static void send_sequence(const char *sequence)
{
    (void)fd_write_all(STDOUT_FILENO, sequence, strlen(sequence)); /* the loop notices a lost terminal */
}

static void set_bracketed_paste(bool on)
{
    send_sequence(on ? "\033[?2004h" : "\033[?2004l");
}

int console_open(bool ascii, struct error *err)
{
    if (!isatty(STDIN_FILENO))
        return error_set(err, ERROR_USAGE, "the dashboard needs a terminal as its input; try `flintop list`");
    glyphs_choose(ascii);
    if (pipe2(console.signals, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_errno(err, "cannot make a pipe");
    /* Before curses starts, so that it installs no handlers of its own. */
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        handle_signal(handled_signals[i], on_signal);

    console.screen = newterm(NULL, stdout, stdin);
    if (!console.screen || !tigetstr("cup")) {
        if (console.screen)
            endwin();
        return error_set(err, ERROR_FAILED,
                         "cannot draw on a terminal of type \"%s\"; set TERM, or try "
                         "`flintop list`",
                         text_or(getenv("TERM"), ""));
    }
    raw();
    noecho();
    nonl();
    keyboard_prepare();
    set_bracketed_paste(true);
    return 0;
}

void console_close(void)
{
    console_leave();
    delscreen(console.screen);
    console.screen = NULL;
}

int console_signal_fd(void)
{
    return console.signals[0];
}

static void follow_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
    console_repaint();
}

void console_leave(void)
{
    set_bracketed_paste(false);
    endwin();
    /* Again: leaving the second screen makes some terminals restore a cursor that was saved while hidden. */
    if (tigetstr("cnorm")) {
        putp(tigetstr("cnorm"));
        (void)fflush(stdout);
    }
}

void console_return(void)
{
    refresh();
    set_bracketed_paste(true);
    follow_size();
}

void console_suspend(void)
{
    console_leave();
    handle_signal(SIGTSTP, SIG_DFL);
    kill(0, SIGTSTP); /* the whole job, as the terminal would: a wrapping script must stop too */
    handle_signal(SIGTSTP, on_signal);
    console_return();
}

int console_take_signals(void)
{
    unsigned char number = 0;
    while (read(console.signals[0], &number, 1) == 1) {
        if (number == SIGTSTP)
            console_suspend();
        else if (number == SIGCONT)
            reset_prog_mode(); /* a shell may have set its own modes meanwhile */
        else if (number == SIGWINCH)
            follow_size();
        else
            return number;
    }
    return 0;
}

struct area console_begin_frame(void)
{
    erase();
    console.cursor_y = -1;
    return (struct area){0, 0, LINES, COLS};
}

void console_place_cursor(int y, int x)
{
    console.cursor_y = y;
    console.cursor_x = x;
}

void console_end_frame(void)
{
    bool shown = console.cursor_y >= 0 && move(console.cursor_y, console.cursor_x) != ERR;
    leaveok(stdscr, !shown);
    curs_set(shown);
    refresh();
}

void console_repaint(void)
{
    clearok(curscr, TRUE);
}

void console_bell(void)
{
    beep();
}

void console_copy(const char *text)
{
    char *safe = text_printable(text, true);
    char *capped = xmalloc(CLIPBOARD_LIMIT + 1);
    text_copy(capped, CLIPBOARD_LIMIT + 1, safe);
    char *encoded = base64_encode(capped, strlen(capped));
    char *sequence = xasprintf("\033]52;c;%s\a", encoded);
    send_sequence(sequence);
    free(sequence);
    free(encoded);
    free(capped);
    free(safe);
}
