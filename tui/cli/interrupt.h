/* Ctrl-C during a command that changes something: it says how things stand. */
#ifndef FLINTOP_TUI_CLI_INTERRUPT_H
#define FLINTOP_TUI_CLI_INTERRUPT_H

#include <stdbool.h>

/* From now on it prints `message`, which must last, and ends the program. */
void interrupt_ends_with(const char *message);
/* From now on it is only noted, for interrupt_signal. So is SIGTERM. */
void interrupt_defer(void);
/* The signal that was noted, or 0. */
int interrupt_signal(void);

#endif
