#include "core/local/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/files.h"

/* Waits for it: a holder only ever writes one small file. */
MUST_CHECK static int lock_folder(const char *folder, struct error *err)
{
    if (folder_make(folder, err) < 0)
        return -1;
    char *path = xasprintf("%s/.lock", folder);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0) {
        error_format_errno(err, "cannot lock %s", path);
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    free(path);
    return fd;
}

int stored_create(const char *folder, const char *path, const json_t *object, int format, struct error *err)
{
    int lock = lock_folder(folder, err);
    if (lock < 0)
        return -1;
    json_t *copy = json_deep_copy(object);
    int rc = access(path, F_OK) == 0 ? error_set(err, ERROR_CONFLICT, "%s exists", path)
                                     : json_save_versioned(path, copy, format, err);
    json_decref(copy);
    /* Closing is not enough if another thread has forked meanwhile. */
    flock(lock, LOCK_UN);
    close(lock);
    return rc;
}

int stored_list(struct text_list *stems, const char *folder, struct error *err)
{
    struct text_list names = {0};
    int rc = folder_list(&names, folder, err);
    for (size_t i = 0; i < names.count; i++)
        if (text_has_suffix(names.items[i], STORED_SUFFIX))
            text_list_take(stems, xstrndup(names.items[i], strlen(names.items[i]) - strlen(STORED_SUFFIX)));
    text_list_free(&names);
    return rc;
}
