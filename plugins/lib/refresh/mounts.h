/* Which file systems the table's files were on, so that a lost mount is not taken for an emptied folder. The
 * checkpoint has a record for the location, and for each folder in it where another file system begins. */
#ifndef FLINTOP_PLUGINS_MOUNTS_H
#define FLINTOP_PLUGINS_MOUNTS_H

#include "flintop/plugin.h"

#include <sys/stat.h>

struct mount {
    char *uri;              /* of the folder */
    uint64_t device, inode; /* `inode` is 0 once forgotten */
    char *point; /* the URI of its file system's mount point; NULL unless it is from the checkpoint */
};

/* All zeroes is an empty list. */
struct mounts {
    struct mount *items;
    size_t count;
};

void mounts_add(struct mounts *mounts, const char *path, const struct stat *status);
void mounts_load(struct mounts *mounts, struct flintop_job *job);
void mounts_release(struct mounts *mounts);
/* Puts the records of `listed`, and with `prune` removes the others. Returns whether that changed anything.
 */
bool mounts_save(struct flintop_job *job, const struct mounts *listed, const struct mounts *recorded,
                 bool prune);
/* After this another folder may take the place of the one at `path`, if it is on the same file system.
 * Returns whether that changed anything. */
bool mounts_forget_folder(struct flintop_job *job, const struct mounts *recorded, const char *path);

/* Whether the recorded folder's path now leads to another folder. */
bool mount_is_replaced(const struct mount *recorded);
/* For a replaced folder that holds none of the indexed files. Returns a phrase that says why they are out of
 * reach rather than gone, which the caller frees; or NULL if they are gone. `missing_uri` is one of them. */
char *mount_find_loss(const struct mount *recorded, bool empty, const char *missing_uri);

#endif
