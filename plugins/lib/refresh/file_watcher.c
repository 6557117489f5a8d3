#include "lib/refresh/file_watcher.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "lib/table/listing.h"

#define NAME_EVENTS (IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO | IN_DELETE_SELF | IN_MOVE_SELF)
#define FILE_EVENTS (NAME_EVENTS | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE)

/* Beyond this many files, listing the table is as quick. */
enum {
    MOST_TOUCHED = 1000,
    MOST_READS = 64
};

struct watched_folder {
    int descriptor;
    char *path; /* NULL from a restart until the folder is listed again */
};

void file_watcher_open(struct file_watcher *watcher, const char *root)
{
    *watcher = (struct file_watcher){.fd = -1, .root = root, .parent_watch = -1};
}

void file_watcher_close(struct file_watcher *watcher)
{
    for (size_t i = 0; i < watcher->folder_count; i++)
        free(watcher->folders[i].path);
    free(watcher->folders);
    text_list_free(&watcher->touched);
    if (watcher->fd >= 0)
        close(watcher->fd);
}

/* The place of `descriptor` among the folders, or where it belongs. */
static size_t find_folder(const struct file_watcher *watcher, int descriptor)
{
    size_t low = 0, high = watcher->folder_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (watcher->folders[middle].descriptor < descriptor)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int add_watch(struct file_watcher *watcher, const char *path, uint32_t events)
{
    if (watcher->fd < 0)
        return -1;
    int descriptor = inotify_add_watch(watcher->fd, path, events | IN_ONLYDIR | IN_EXCL_UNLINK);
    if (descriptor < 0 && errno != ENOENT && errno != ENOTDIR && errno != EACCES)
        watcher->watch_errno = errno;
    return descriptor;
}

/* The root may be a single file, may not exist yet, and may be replaced. */
static void watch_parent(struct file_watcher *watcher)
{
    struct stat status;
    bool is_folder = stat(watcher->root, &status) == 0 && S_ISDIR(status.st_mode);
    char *path = xstrdup(watcher->root);
    int earlier = watcher->parent_watch;
    watcher->parent_watch = -1;
    for (char *slash = NULL; watcher->parent_watch < 0 && (slash = strrchr(path, '/'));) {
        watcher->child_name = (struct slice){watcher->root + (slash + 1 - path), strlen(slash + 1)};
        *slash = '\0';
        watcher->parent_watch =
            add_watch(watcher, path[0] ? path : "/", is_folder ? NAME_EVENTS : FILE_EVENTS);
    }
    if (earlier >= 0 && earlier != watcher->parent_watch)
        inotify_rm_watch(watcher->fd, earlier);
    /* The next folder on the way may have been made just before the watch. */
    const char *end = watcher->child_name.data + watcher->child_name.length;
    memcpy(path, watcher->root, (size_t)(end - watcher->root));
    path[end - watcher->root] = '\0';
    watcher->lost_track = *end && watcher->parent_watch >= 0 && access(path, R_OK) == 0 &&
                          !watcher->watch_errno && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    free(path);
}

void file_watcher_restart(struct file_watcher *watcher)
{
    size_t kept = 0;
    for (size_t i = 0; i < watcher->folder_count; i++) {
        struct watched_folder folder = watcher->folders[i];
        if (folder.path)
            watcher->folders[kept++] = (struct watched_folder){folder.descriptor, NULL};
        else
            inotify_rm_watch(watcher->fd, folder.descriptor);
        free(folder.path);
    }
    watcher->folder_count = kept;
    if (watcher->fd < 0)
        watcher->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    watcher->watch_errno = watcher->fd < 0 ? errno : 0;
    watch_parent(watcher);
}

void file_watcher_add_folder(struct file_watcher *watcher, const char *folder)
{
    int descriptor = add_watch(watcher, folder, FILE_EVENTS);
    if (descriptor < 0)
        return;
    size_t at = find_folder(watcher, descriptor);
    if (at == watcher->folder_count || watcher->folders[at].descriptor != descriptor) {
        watcher->folders =
            xreallocarray(watcher->folders, (watcher->folder_count + 1), sizeof *watcher->folders);
        memmove(watcher->folders + at + 1, watcher->folders + at,
                (watcher->folder_count++ - at) * sizeof *watcher->folders);
    } else {
        free(watcher->folders[at].path);
    }
    watcher->folders[at] = (struct watched_folder){descriptor, xstrdup(folder)};
}

void file_watcher_touch(struct file_watcher *watcher, const char *path)
{
    for (size_t i = watcher->touched.count; i > 0; i--)
        if (strcmp(watcher->touched.items[i - 1], path) == 0)
            return;
    if (watcher->touched.count < MOST_TOUCHED)
        text_list_add(&watcher->touched, path);
    else
        watcher->lost_track = true;
}

static void take_event(struct file_watcher *watcher, const struct inotify_event *event)
{
    if (event->wd == watcher->parent_watch || event->mask & IN_Q_OVERFLOW) {
        watcher->lost_track |= !event->len || slice_equals(slice_of(event->name), watcher->child_name);
        return;
    }
    size_t at = find_folder(watcher, event->wd);
    if (watcher->lost_track || at == watcher->folder_count || watcher->folders[at].descriptor != event->wd ||
        !watcher->folders[at].path || (event->len && listing_hides(event->name)))
        return;
    if (!event->len || event->mask & IN_ISDIR) {
        watcher->lost_track = true;
        return;
    }
    char *path = xasprintf("%s/%s", watcher->folders[at].path, event->name);
    struct stat status;
    /* A link to a folder comes as a file. */
    if (event->mask & (IN_CREATE | IN_MOVED_TO) && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        watcher->lost_track = true;
    else
        file_watcher_touch(watcher, path);
    free(path);
}

void file_watcher_read(struct file_watcher *watcher)
{
    _Alignas(struct inotify_event) char events[16384];
    ssize_t length = 0;
    for (int i = 0;
         i < MOST_READS && watcher->fd >= 0 && (length = read(watcher->fd, events, sizeof events)) > 0; i++) {
        for (const char *at = events; at < events + length;) {
            const struct inotify_event *event = (const void *)at;
            take_event(watcher, event);
            at += sizeof *event + event->len;
        }
    }
}
