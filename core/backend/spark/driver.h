/* A Spark driver on this machine. A command's end proves nothing, since it may only have handed the job to a
 * cluster. So the driver announces itself: it locks a file in the job's folder for as long as its JVM lives,
 * and adds a line to it for each phase. */
#ifndef FLINTOP_BACKEND_SPARK_DRIVER_H
#define FLINTOP_BACKEND_SPARK_DRIVER_H

#include <sys/types.h>

#include "core/job/job.h"

/* Names that file in the command's environment. */
#define DRIVER_FILE_VARIABLE "FLINTOP_DRIVER_FILE"

enum driver_phase {
    DRIVER_UNSEEN, /* not started yet, on another machine, or one that does not announce itself */
    DRIVER_IN_STATEMENT,
    DRIVER_STREAMING,
    DRIVER_FINISHED, /* Flint has done all that it will, well or not */
};

struct driver {
    enum driver_phase phase;
    bool streamed; /* it has been DRIVER_STREAMING */
    bool alive;
    pid_t pid;            /* of its JVM, while that is alive and this process can see it */
    int64_t job_start_ms; /* the jobStartTime of its stream; 0 until its monitor has seen that */
    int64_t seen_ms;      /* when it, or its monitor, last showed that it was alive */
};

/* Lets the commands that this process starts announce a driver for the job. */
void driver_invite(const struct settings *settings, const char *job_id);
struct driver driver_look(const struct settings *settings, const char *job_id);
MUST_CHECK int driver_note_job_start(const struct settings *settings, const char *job_id,
                                     int64_t job_start_ms, struct error *err);
/* For its monitor, while it is inside its statement: moves `seen_ms`. */
void driver_note_alive(const struct settings *settings, const char *job_id);
/* Ends it, if it is alive, and returns how it then stands. */
struct driver driver_stop(const struct settings *settings, const char *job_id);
/* The driver of the entry's stream, and the id of the job that started it; DRIVER_UNSEEN if this machine has
 * had none. It reads every job's folder. */
struct driver driver_of_stream(char job_id[JOB_ID_SIZE], const struct settings *settings, const char *index,
                               const struct entry *entry);
/* Among `jobs`, the driver that streams for the entry, is at work on it, or died inside its transaction on
 * it. Lends the job's id. */
struct driver driver_of_entry(const char **job_id, const struct settings *settings,
                              const struct job_list *jobs, const struct index_row *row);

#endif
