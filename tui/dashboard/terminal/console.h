/* The terminal itself: taking it and giving it back, frames, signals, the bell and the clipboard. */
#ifndef FLINTOP_TUI_DASHBOARD_TERMINAL_CONSOLE_H
#define FLINTOP_TUI_DASHBOARD_TERMINAL_CONSOLE_H

#include "tui/dashboard/terminal/canvas.h"

#define CLIPBOARD_LIMIT 65536

MUST_CHECK int console_open(bool ascii, struct error *err);
void console_close(void);
/* Lends the terminal to other programs, and takes it again. */
void console_leave(void);
void console_return(void);

/* Readable when a signal has come. */
int console_signal_fd(void);
/* Deals with resizing and suspending. Returns a signal that asks the program to end, or 0. */
int console_take_signals(void);
void console_suspend(void);

/* Blanks the next picture, and returns its size. */
struct area console_begin_frame(void);
/* For this frame only. */
void console_place_cursor(int y, int x);
void console_end_frame(void);
void console_repaint(void);

void console_bell(void);
/* By OSC 52, which gives no receipt. At most CLIPBOARD_LIMIT bytes, without control characters. */
void console_copy(const char *text);

#endif
