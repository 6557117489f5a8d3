#include "tui/cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "tui/cli/command.h"

static const char *_Atomic parting;
static volatile sig_atomic_t noted;

static void on_signal(int signal_number)
{
    const char *message = atomic_load(&parting);
    noted = signal_number;
    if (!message)
        return;
    ssize_t written = write(STDERR_FILENO, message, strlen(message));
    (void)written;
    /* Dying of the signal, unlike exiting, also stops a shell's loop. */
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void handle(const char *message)
{
    static const int signals[] = {SIGINT, SIGTERM};
    atomic_store(&parting, message);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

void interrupt_ends_with(const char *message)
{
    handle(message);
}

void interrupt_defer(void)
{
    handle(NULL);
}

int interrupt_signal(void)
{
    return noted;
}
