#include "tests/faults/signals.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"

#define ROOM 64

struct processes {
    pid_t pids[ROOM];
    size_t count;
};

static void add_detached(struct processes *all, struct sandbox *box, const char *kind)
{
    size_t room = ROOM - all->count;
    size_t found = sandbox_processes(box, kind, all->pids + all->count, room);
    all->count += found < room ? found : room;
}

/* A monitor's child is its worker. */
static void add_children(struct processes *all, pid_t parent)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", (int)parent, (int)parent);
    struct buffer text = {0};
    IGNORE_FAILURE(file_read(&text, path, 4096, NULL));
    char *end = text.data;
    for (long pid; end && all->count < ROOM && (pid = strtol(end, &end, 10)) > 1;)
        all->pids[all->count++] = (pid_t)pid;
    buffer_free(&text);
}

/* What a descriptor of the connected socket with that local port links to; "" if it is gone. */
static void socket_link(char *link, size_t size, int port)
{
    char wanted[32];
    char line[256];
    link[0] = '\0';
    snprintf(wanted, sizeof wanted, ": 0100007F:%04X ", (unsigned)port);
    FILE *sockets = fopen("/proc/net/tcp", "re");
    while (sockets && !link[0] && fgets(line, sizeof line, sockets)) {
        char inode[24];
        if (strstr(line, wanted) && sscanf(line, "%*s %*s %*s %*s %*s %*s %*s %*s %*s %23s", inode) == 1 &&
            strcmp(inode, "0") != 0)
            snprintf(link, size, "socket:[%s]", inode);
    }
    if (sockets)
        fclose(sockets);
}

static bool holds(pid_t pid, const char *link)
{
    char pattern[64];
    glob_t descriptors = {0};
    bool found = false;
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", (int)pid);
    glob(pattern, GLOB_NOSORT, NULL, &descriptors);
    for (size_t i = 0; i < descriptors.gl_pathc && !found; i++) {
        char target[64] = "";
        found = readlink(descriptors.gl_pathv[i], target, sizeof target - 1) > 0 && strcmp(target, link) == 0;
    }
    globfree(&descriptors);
    return found;
}

void signals_send(struct sandbox *box, pid_t command, int client_port, enum fault fault)
{
    struct processes all = {.pids = {command}, .count = command > 0};
    add_detached(&all, box, "runs");
    size_t first_job = all.count;
    add_detached(&all, box, "jobs");
    for (size_t i = first_job, monitors_end = all.count; i < monitors_end; i++)
        add_children(&all, all.pids[i]);

    char link[64];
    socket_link(link, sizeof link, client_port);
    for (size_t i = 0; i < all.count; i++)
        if (fault == FAULT_POWER_CUT || (fault == FAULT_SIGHUP && all.pids[i] == command) ||
            holds(all.pids[i], link))
            kill(all.pids[i], fault == FAULT_SIGHUP ? SIGHUP : SIGKILL);
}
