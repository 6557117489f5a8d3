/* Files and folders. What is created is private to the user; a missing path is ERROR_NOT_FOUND. */
#ifndef FLINTOP_BASE_FILES_H
#define FLINTOP_BASE_FILES_H

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/text.h"

/* Creates missing parents too. */
MUST_CHECK int folder_make(const char *path, struct error *err);
/* Adds the names in it, sorted, without those that start with a dot. A missing folder is empty. */
MUST_CHECK int folder_list(struct text_list *names, const char *path, struct error *err);
/* Removes it with all that it holds, following no link. A missing folder is fine. */
MUST_CHECK int folder_remove(const char *path, struct error *err);

/* Fills an empty buffer; leaves it empty on failure. */
MUST_CHECK int file_read(struct buffer *out, const char *path, size_t limit, struct error *err);
/* The last `limit` bytes at most, from the start of a line. */
MUST_CHECK int file_read_tail(struct buffer *out, const char *path, size_t limit, struct error *err);
/* Durable and atomic: a reader sees the old bytes or the new. Creates the folder. */
MUST_CHECK int file_replace(const char *path, const void *bytes, size_t length, struct error *err);
/* The same without waiting for the disk, for what need not survive a power cut. */
MUST_CHECK int file_swap(const char *path, const void *bytes, size_t length, struct error *err);
/* One write, so that several processes can share the file. Creates it and its folder; starts a new line if
 * the last one was cut short. */
MUST_CHECK int file_append_line(const char *path, const char *line, bool durable, struct error *err);

/* Both go on after a signal, and leave the cause in errno. */
int fd_write_all(int fd, const void *bytes, size_t length);
int fd_read_all(struct buffer *out, int fd, size_t limit);
/* Reads until what came ends in a newline; fails at end of file, or when the steady clock passes
 * `deadline_ms`. */
int fd_read_line(struct buffer *out, int fd, int64_t deadline_ms);

/* Takes the exclusive lock on `path` and returns its descriptor; ERROR_CONFLICT if it is held. The lock lasts
 * until every copy of the descriptor is closed, so the kernel releases it when its holders die. */
MUST_CHECK int file_lock(const char *path, struct error *err);
bool file_is_locked(const char *path);

#endif
