/* For LD_PRELOAD: a disk that fills up. Each write to a file under $FULL_DISK_FOLDER takes a byte off the end
 * of the file $FULL_DISK_BUDGET. The write that takes the last is cut short, and those after it fail with
 * ENOSPC, until that file is removed. Jobs' and plans' own output is spared, so that a test can show it. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_on_the_disk(int fd)
{
    const char *folder = getenv("FULL_DISK_FOLDER");
    char link[64];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return folder && fd > STDERR_FILENO && readlink(link, path, sizeof path - 1) > 0 &&
           strncmp(path, folder, strlen(folder)) == 0;
}

/* How many of `length` bytes there is room for; sets errno if none. */
static size_t room_for(int fd, size_t length)
{
    const char *path = getenv("FULL_DISK_BUDGET");
    int budget = path && is_on_the_disk(fd) ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    if (budget < 0)
        return length;
    flock(budget, LOCK_EX);
    off_t left = lseek(budget, 0, SEEK_END);
    if (left > 0 && ftruncate(budget, left - 1) < 0)
        left = 0;
    flock(budget, LOCK_UN);
    close(budget);
    errno = ENOSPC;
    if (left == 1)
        return length / 2;
    return left > 1 ? length : 0;
}

ssize_t write(int fd, const void *buf, size_t n)
{
    size_t room = room_for(fd, n);
    return room == 0 && n > 0 ? -1 : syscall(SYS_write, fd, buf, room);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    size_t room = room_for(fd, n);
    return room == 0 && n > 0 ? -1 : syscall(SYS_pwrite64, fd, buf, room, offset);
}
