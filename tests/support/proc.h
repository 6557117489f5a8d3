/* Which processes there are, from /proc. */
#ifndef TESTS_SUPPORT_PROC_H
#define TESTS_SUPPORT_PROC_H

#include <stdbool.h>
#include <sys/types.h>

/* The first child of a process, such as the worker of a monitor; 0 if it has none, or is gone. */
pid_t child_of(pid_t parent);
/* False for a zombie too: in a container, an orphan may never be reaped. */
bool is_running(pid_t pid);
/* How many files its main thread is asleep on in poll; 0 if it is doing anything else, and -1 if the
 * kernel does not say. */
long files_polled_by(pid_t pid);

#endif
