#ifndef TESTS_SUPPORT_CHILD_H
#define TESTS_SUPPORT_CHILD_H

#include <sys/types.h>

/* The first child of a process, such as the worker of a monitor; 0 if it has none, or is gone. */
pid_t child_of(pid_t parent);

#endif
