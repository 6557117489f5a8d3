#include "tests/support/proc.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_poll
#define SYS_poll SYS_ppoll
#endif

struct line {
    char text[64];
};

/* The start of one of the files on a process's main thread; empty if the process is gone. */
static struct line read_about(pid_t pid, const char *name)
{
    struct line line = {""};
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/%s", (int)pid, (int)pid, name);
    FILE *file = fopen(path, "re");
    if (file && !fgets(line.text, sizeof line.text, file))
        line.text[0] = '\0';
    if (file)
        (void)fclose(file);
    return line;
}

pid_t child_of(pid_t parent)
{
    return (pid_t)strtol(read_about(parent, "children").text, NULL, 10);
}

bool is_running(pid_t pid)
{
    char path[64], target[8];

    snprintf(path, sizeof path, "/proc/%d/exe", (int)pid);
    return readlink(path, target, sizeof target) > 0;
}

long files_polled_by(pid_t pid)
{
    struct line line = read_about(pid, "syscall");
    if (!line.text[0])
        return -1;
    char *at = NULL;
    long call = strtol(line.text, &at, 10);
    (void)strtoul(at, &at, 16);
    return call == SYS_poll || call == SYS_restart_syscall ? strtol(at, NULL, 16) : 0;
}
