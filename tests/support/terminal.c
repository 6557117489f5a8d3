#include "tests/support/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vterm.h>

#include "tests/support/proc.h"

#define OUTPUT_KEPT ((size_t)8 << 20)
#define PAUSE_MS 20
#define CELL_BYTES (4 * VTERM_MAX_CHARS_PER_CELL)

struct terminal {
    pid_t pid;
    int fd; /* -1 once hung up */
    bool ended;
    int status;
    bool looks_at_once;

    VTerm *vterm;
    VTermScreen *screen;
    int width, height;
    bool second_screen, cursor_hidden;
    int bells;

    char *output;
    size_t output_length;
    char *text; /* NULL when the screen has changed */
};

static int on_property(VTermProp property, VTermValue *value, void *context)
{
    struct terminal *terminal = context;
    if (property == VTERM_PROP_ALTSCREEN)
        terminal->second_screen = value->boolean;
    if (property == VTERM_PROP_CURSORVISIBLE)
        terminal->cursor_hidden = !value->boolean;
    return 1;
}

static int on_bell(void *context)
{
    ((struct terminal *)context)->bells++;
    return 1;
}

static void release(void *item)
{
    struct terminal *terminal = item;
    if (!terminal->ended) {
        kill(terminal->pid, SIGKILL);
        waitpid(terminal->pid, NULL, 0);
    }
    terminal_hang_up(terminal);
    vterm_free(terminal->vterm);
    free(terminal->output);
    free(terminal->text);
    free(terminal);
}

static _Noreturn void become(const struct sandbox *box, const char *const *words)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGTSTP};
    static const char *const unset[] = {"NO_COLOR", "LINES", "COLUMNS", "ESCDELAY"};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        signal(signals[i], SIG_DFL);
    for (size_t i = 0; i < sizeof unset / sizeof *unset; i++)
        unsetenv(unset[i]);
    setenv("TERM", "xterm-256color", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    if (chdir(box->dir) == 0)
        execvp(words[0], (char *const *)words);
    perror(words[0]);
    _exit(127);
}

struct terminal *terminal_start(struct sandbox *box, int width, int height, const char *const *words)
{
    static const VTermScreenCallbacks callbacks = {.settermprop = on_property, .bell = on_bell};
    int fd = -1;
    struct winsize size = {.ws_row = (unsigned short)height, .ws_col = (unsigned short)width};
    pid_t pid = forkpty(&fd, NULL, NULL, &size);
    if (pid == 0)
        become(box, words);
    assert_true(pid > 0);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    fcntl(fd, F_SETFL, O_NONBLOCK);

    struct terminal *terminal = calloc(1, sizeof *terminal);
    if (!terminal)
        FAIL_TEST("out of memory");
    *terminal = (struct terminal){.pid = pid, .fd = fd, .width = width, .height = height};
    terminal->output = calloc(1, OUTPUT_KEPT + 1);
    terminal->vterm = vterm_new(height, width);
    vterm_set_utf8(terminal->vterm, 1);
    terminal->screen = vterm_obtain_screen(terminal->vterm);
    vterm_screen_set_callbacks(terminal->screen, &callbacks, terminal);
    vterm_screen_enable_altscreen(terminal->screen, 1);
    vterm_screen_reset(terminal->screen, 1);
    return sandbox_keep(box, terminal, release);
}

pid_t terminal_pid(const struct terminal *terminal)
{
    return terminal->pid;
}

static void forget_text(struct terminal *terminal)
{
    free(terminal->text);
    terminal->text = NULL;
}

/* Returns whether there was any. */
static bool read_output(struct terminal *terminal)
{
    bool any = false;
    char bytes[16384];
    for (ssize_t length; terminal->fd >= 0 && (length = read(terminal->fd, bytes, sizeof bytes)) > 0;) {
        if (terminal->output_length + (size_t)length > OUTPUT_KEPT)
            terminal->output_length = 0;
        memcpy(terminal->output + terminal->output_length, bytes, (size_t)length);
        terminal->output_length += (size_t)length;
        terminal->output[terminal->output_length] = '\0';
        vterm_input_write(terminal->vterm, bytes, (size_t)length);
        forget_text(terminal);
        any = true;
    }
    return any;
}

static bool has_unread_keys(const struct terminal *terminal)
{
    struct pollfd keys = {.fd = ioctl(terminal->fd, TIOCGPTPEER, O_RDONLY | O_NOCTTY | O_CLOEXEC),
                          .events = POLLIN};
    assert_true(keys.fd >= 0);
    bool unread = poll(&keys, 1, 0) > 0;
    close(keys.fd);
    return unread;
}

/* Only the dashboard turns line editing off. It paints before each sleep of its loop, which polls several
 * files; a poll of one is a wait for the rest of an Esc sequence or of a paste. */
static bool dashboard_is_at_work(const struct terminal *terminal)
{
    struct termios modes;
    if (terminal->fd < 0 || tcgetattr(terminal->fd, &modes) < 0 || modes.c_lflag & ICANON)
        return false;
    pid_t pid = tcgetpgrp(terminal->fd);
    if (!is_running(pid))
        return false;
    if (has_unread_keys(terminal))
        return true;
    long files = files_polled_by(pid);
    return files == 0 || files == 1;
}

static void take_output(struct terminal *terminal)
{
    int64_t began_ms = test_steady_ms();
    read_output(terminal);
    while (!terminal->looks_at_once) {
        bool at_work = dashboard_is_at_work(terminal);
        if (!read_output(terminal) && !at_work)
            return;
        if (test_steady_ms() - began_ms > WAIT_LIMIT_MS) {
            terminal->looks_at_once = true;
            FAIL_TEST("the dashboard does not come to rest\n%s", terminal_screen(terminal));
        }
        poll(&(struct pollfd){.fd = terminal->fd, .events = POLLIN}, 1, at_work ? 1 : 0);
    }
}

void terminal_look_at_once(struct terminal *terminal)
{
    terminal->looks_at_once = true;
}

void terminal_type(struct terminal *terminal, const char *keys)
{
    int64_t began_ms = test_steady_ms();
    bool looked_at_once = terminal->looks_at_once;
    terminal->looks_at_once = true; /* a pause in the middle would end a paste */
    while (*keys) {
        ssize_t written = write(terminal->fd, keys, strlen(keys));
        if (written > 0)
            keys += written;
        else if (errno == EAGAIN)
            terminal_pause(__FILE__, __LINE__, "the keys are read", began_ms, terminal);
        else
            FAIL_TEST("cannot type: %s\n%s", strerror(errno), terminal_screen(terminal));
    }
    terminal->looks_at_once = looked_at_once;
}

void terminal_resize(struct terminal *terminal, int width, int height)
{
    take_output(terminal);
    terminal->width = width;
    terminal->height = height;
    vterm_set_size(terminal->vterm, height, width);
    forget_text(terminal);
    struct winsize size = {.ws_row = (unsigned short)height, .ws_col = (unsigned short)width};
    assert_int_equal(ioctl(terminal->fd, TIOCSWINSZ, &size), 0);
}

void terminal_hang_up(struct terminal *terminal)
{
    if (terminal->fd >= 0)
        close(terminal->fd);
    terminal->fd = -1;
}

static char *put_character(char *to, uint32_t c)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = c < 0x80 ? 0 : c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
    *to++ = (char)(leads[more] | c >> (6 * more));
    while (more-- > 0)
        *to++ = (char)(0x80 | (c >> (6 * more) & 0x3f));
    return to;
}

/* Writes the cell's text, and moves `column` past it. */
static char *put_cell(char *to, const struct terminal *terminal, int line, int *column)
{
    VTermScreenCell cell = {0};
    vterm_screen_get_cell(terminal->screen, (VTermPos){line, *column}, &cell);
    *column += cell.width > 1 ? cell.width : 1;
    if (cell.chars[0] == 0 || cell.chars[0] == UINT32_MAX)
        return put_character(to, ' ');
    for (int i = 0; i < VTERM_MAX_CHARS_PER_CELL && cell.chars[i]; i++)
        to = put_character(to, cell.chars[i]);
    return to;
}

const char *terminal_screen(struct terminal *terminal)
{
    take_output(terminal);
    if (terminal->text)
        return terminal->text;
    char *at = malloc((size_t)terminal->height * (size_t)(terminal->width * CELL_BYTES + 1) + 1);
    if (!at)
        FAIL_TEST("out of memory");
    terminal->text = at;
    for (int line = 0; line < terminal->height; line++) {
        const char *start = at;
        for (int column = 0; column < terminal->width;)
            at = put_cell(at, terminal, line, &column);
        while (at > start && at[-1] == ' ')
            at--;
        *at++ = '\n';
    }
    *at = '\0';
    return terminal->text;
}

bool terminal_shows(struct terminal *terminal, const char *text)
{
    return strstr(terminal_screen(terminal), text) != NULL;
}

bool terminal_line_shows(struct terminal *terminal, const char *text, const char *also)
{
    for (const char *line = terminal_screen(terminal); *line;) {
        size_t length = strcspn(line, "\n") + 1;
        if (memmem(line, length, text, strlen(text)) && memmem(line, length, also, strlen(also)))
            return true;
        line += length;
    }
    return false;
}

/* Returns the line's number, or -1; and how many bytes into it the text is. */
static int locate(size_t *offset, struct terminal *terminal, const char *text)
{
    const char *screen = terminal_screen(terminal);
    const char *found = strstr(screen, text);
    if (!found)
        return -1;
    int line = 0;
    *offset = 0;
    for (const char *at = screen; at < found; at++) {
        line += *at == '\n';
        *offset = *at == '\n' ? 0 : *offset + 1;
    }
    return line;
}

int terminal_line_of(struct terminal *terminal, const char *text)
{
    size_t offset = 0;
    return locate(&offset, terminal, text);
}

static int colour_number(const VTermColor *colour)
{
    bool is_default = VTERM_COLOR_IS_DEFAULT_FG(colour) || VTERM_COLOR_IS_DEFAULT_BG(colour);
    return !is_default && VTERM_COLOR_IS_INDEXED(colour) ? colour->indexed.idx : -1;
}

struct look terminal_look_at(struct terminal *terminal, int line, int column)
{
    VTermScreenCell cell = {0};
    vterm_screen_get_cell(terminal->screen, (VTermPos){line, column}, &cell);
    return (struct look){colour_number(&cell.fg), colour_number(&cell.bg), cell.attrs.bold,
                         cell.attrs.underline != 0, cell.attrs.reverse};
}

bool terminal_look(struct look *out, struct terminal *terminal, const char *text)
{
    size_t offset = 0;
    int line = locate(&offset, terminal, text);
    if (line < 0)
        return false;
    int column = 0;
    char bytes[CELL_BYTES];
    for (size_t passed = 0; passed < offset;)
        passed += (size_t)(put_cell(bytes, terminal, line, &column) - bytes);
    *out = terminal_look_at(terminal, line, column);
    return true;
}

const char *terminal_output(struct terminal *terminal)
{
    take_output(terminal);
    return terminal->output;
}

size_t terminal_output_length(struct terminal *terminal)
{
    take_output(terminal);
    return terminal->output_length;
}

int terminal_bells(struct terminal *terminal)
{
    take_output(terminal);
    return terminal->bells;
}

bool terminal_is_restored(struct terminal *terminal)
{
    take_output(terminal);
    struct termios modes;
    assert_int_equal(tcgetattr(terminal->fd, &modes), 0);
    const tcflag_t cooked = ECHO | ICANON | ISIG;
    return (modes.c_lflag & cooked) == cooked && !terminal->second_screen && !terminal->cursor_hidden;
}

bool terminal_ended(struct terminal *terminal)
{
    int status = 0;
    if (!terminal->ended && waitpid(terminal->pid, &status, WNOHANG) == terminal->pid) {
        terminal->ended = true;
        terminal->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    take_output(terminal);
    return terminal->ended;
}

int terminal_wait_exit(struct terminal *terminal)
{
    WAIT_ON_SCREEN(terminal, terminal_ended(terminal));
    return terminal->status;
}

void terminal_pause(const char *file, int line, const char *condition, int64_t began_ms,
                    struct terminal *terminal)
{
    if (terminal->ended)
        test_fail_at(file, line, "the program ended with status %d before %s\n%s", terminal->status,
                     condition, terminal_screen(terminal));
    if (test_steady_ms() - began_ms > WAIT_LIMIT_MS)
        test_fail_at(file, line, "gave up waiting for %s\n%s", condition, terminal_screen(terminal));
    struct pollfd output = {.fd = terminal->fd, .events = POLLIN};
    if (poll(&output, 1, PAUSE_MS) > 0 && !(output.revents & POLLIN))
        poll(NULL, 0, 1); /* the program has closed its end, and is about to be reaped */
    terminal_ended(terminal);
}
