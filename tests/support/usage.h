/* What a running process uses, from /proc. */
#ifndef TESTS_SUPPORT_USAGE_H
#define TESTS_SUPPORT_USAGE_H

#include <sys/types.h>

/* A number from its status file, such as "VmRSS:" in KiB or "Threads:"; 0 once it is gone. */
long usage_figure(pid_t pid, const char *label);
long usage_descriptors(pid_t pid);
/* Of all its threads. */
double usage_cpu_seconds(pid_t pid);

#endif
