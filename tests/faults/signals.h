/* The faults that are signals. Only processes of the sandbox are ever signalled. */
#ifndef TESTS_FAULTS_SIGNALS_H
#define TESTS_FAULTS_SIGNALS_H

#include "tests/faults/proxy.h"

/* SIGKILL goes to the process whose socket has `client_port`; SIGHUP to that and to the command; a power cut
 * kills the command and every plan and job. `command` is 0 once it has ended. Safe from any thread. */
void signals_send(struct sandbox *box, pid_t command, int client_port, enum fault fault);

#endif
