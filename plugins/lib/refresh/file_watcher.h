/* Learns from inotify which of a table's files have been touched. */
#ifndef FLINTOP_PLUGINS_FILE_WATCHER_H
#define FLINTOP_PLUGINS_FILE_WATCHER_H

#include "core/base/slice.h"
#include "core/base/text.h"

struct file_watcher {
    int fd;                   /* readable when there is news; -1 without inotify */
    int watch_errno;          /* the errno that kept some folder from being watched, or 0 */
    struct text_list touched; /* each file once; the caller empties it */
    bool lost_track;          /* a folder changed, or too many files did: the whole table must be listed */

    const char *root;
    struct watched_folder *folders; /* by rising descriptor */
    size_t folder_count;
    int parent_watch;        /* the watch on the nearest folder above the root that exists */
    struct slice child_name; /* the name in it that leads to the root */
};

/* Borrows `root`. */
void file_watcher_open(struct file_watcher *watcher, const char *root);
void file_watcher_close(struct file_watcher *watcher);
/* Before a listing of the whole table, which then calls file_watcher_add_folder for each folder. */
void file_watcher_restart(struct file_watcher *watcher);
void file_watcher_add_folder(struct file_watcher *watcher, const char *folder);
/* Takes in the news, without waiting. */
void file_watcher_read(struct file_watcher *watcher);
void file_watcher_touch(struct file_watcher *watcher, const char *path);

#endif
