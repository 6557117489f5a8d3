#include "core/config/path.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/machine.h"
#include "core/base/text.h"

char *path_absolute(const char *path, const char *folder)
{
    if (path[0] == '/')
        return xstrdup(path);
    bool at_home = text_has_prefix(path, "~/");
    char *base = at_home ? machine_home() : folder ? xstrdup(folder) : getcwd(NULL, 0);
    char *whole = xasprintf("%s/%s", text_or(base, "."), path + (at_home ? 2 : 0));
    free(base);
    return whole;
}

/* Cuts `path` back to its nearest part that exists. */
static const char *nearest_existing(struct stat *status, char *path)
{
    while (stat(path, status) < 0 && !text_equal(path, "/") && !text_equal(path, "."))
        path = dirname(path);
    return path;
}

int path_check_writable(const char *folder, struct error *err)
{
    char *copy = xstrdup(folder);
    struct stat status = {0};
    const char *nearest = nearest_existing(&status, copy);
    int rc = 0;
    if (!S_ISDIR(status.st_mode))
        rc = error_set(err, ERROR_REFUSED, "%s is not a folder", nearest);
    else if (access(nearest, W_OK | X_OK) < 0)
        rc = error_set(err, ERROR_REFUSED, "%s is not writable", nearest);
    free(copy);
    return rc;
}

int path_check_room(const char *folder, struct error *err)
{
    /* A write, since free blocks say nothing of a quota. Tiny files may live in their inode. */
    static const char block[8192];
    char *copy = xstrdup(folder);
    struct stat status;
    int fd = open(nearest_existing(&status, copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool written = fd >= 0 && fd_write_all(fd, block, sizeof block) == 0;
    int rc = !written && (errno == ENOSPC || errno == EDQUOT) ? error_errno(err, "its disk is full") : 0;
    if (fd >= 0)
        close(fd);
    free(copy);
    return rc;
}
