/* Brings one file from what the checkpoint says of it to what it holds now. Needs no host, so any thread may.
 */
#ifndef FLINTOP_PLUGINS_FILE_TASK_H
#define FLINTOP_PLUGINS_FILE_TASK_H

#include <sys/stat.h>

#include "lib/refresh/file_record.h"
#include "lib/table/object.h"

/* How long a file must be still before its unterminated last record is taken. */
enum {
    FILE_STILL_MS = 250
};

enum file_outcome {
    FILE_READ,
    FILE_VANISHED, /* or an object was replaced, since it was listed: that proves nothing */
    FILE_FAILED,
    FILE_INTERRUPTED, /* by the sink */
};

/* What reading a file needs and finds. Only the few files that are being read have one. */
struct file_reading {
    struct object *object; /* while it is read, and before that if it was fetched ahead */
    enum file_outcome outcome;
    bool unsettled; /* it is being written: some of it was left, to be taken once it is still */
    bool outage;    /* it failed because its store does not answer */
    struct read_warning warning;
    struct findings findings;
    uint64_t dropped;
    char *first_drop;       /* why the first of the dropped rows was */
    char *unfinished;       /* why its last record was left, although the file is still */
    struct error *err;      /* why it failed */
    struct buffer document; /* for the sink's own use */
};

/* A pass holds one for every file that it reads, so this must stay small. */
struct file_task {
    char *path, *uri; /* `path` is NULL for a file that a complete listing lacks */
    uint64_t size;
    struct timespec modified;
    char *etag;   /* of an object, as listed */
    bool changed; /* its stamp is not the checkpoint's */
    struct file_record before;
    struct file_record after;     /* `documents` counts rows, even where they become one document */
    struct file_reading *reading; /* from file_task_prefetch or file_task_run, until file_task_end_reading */
};

struct file_sink {
    void *context;
    bool resumes; /* rows that the checkpoint accounts for need not be read again */
    bool patient; /* a last record that looks half-written is left for later, not an error */
    /* The file has been rewritten, and is about to be read from its start. False interrupts. Only if it
     * `resumes`. */
    bool (*restart)(void *context);
    /* Returns READ_ROW, READ_MALFORMED after reader_reject, or READ_FAILED to interrupt. */
    enum read_result (*row)(void *context, struct reader *reader, uint64_t number);
    /* Optional: takes the rows that follow one given to `row`, if the format can read several at once. */
    void (*batch)(void *context, struct reader *reader, struct row_batch batch);
    /* Called now and then, between records, with the number of rows so far. False interrupts. */
    bool (*on_progress)(void *context, struct reader *reader, uint64_t rows);
};

uint64_t file_stamp(const struct source *source, const struct stat *status);
uint64_t object_stamp(const struct source *source, uint64_t size, const char *etag);
/* Optional: fetches a small object ahead of file_task_run. */
void file_task_prefetch(struct file_task *task, const struct source *source);
void file_task_run(struct file_task *task, const struct source *source, const struct file_sink *sink);
void file_task_end_reading(struct file_task *task);
void file_task_release(struct file_task *task);

#endif
