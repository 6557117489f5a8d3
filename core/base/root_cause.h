/* Picks, from a command's output or a driver's log, the line that best says why it failed. */
#ifndef FLINTOP_BASE_ROOT_CAUSE_H
#define FLINTOP_BASE_ROOT_CAUSE_H

#include <stdbool.h>
#include <stddef.h>

#define ROOT_CAUSE_SIZE 800
/* A command may say it outright, in a line that starts with this. */
#define ROOT_CAUSE_MARK "flintop-cause: "

/* Start from {0}. */
struct root_cause {
    char text[ROOT_CAUSE_SIZE];
    bool marked;        /* the command said it outright */
    bool stream_failed; /* Spark logged that a stream ended with an error */
    size_t offset;      /* of its line, among the bytes fed */

    size_t fed, line_offset;
    int rank;
    bool in_stream_error;           /* the lines belong to that log record */
    bool continues;                 /* the cause so far ends with a colon */
    char file[ROOT_CAUSE_SIZE / 2]; /* the one that the current log record blames */
    bool malformed;
    char line[ROOT_CAUSE_SIZE];
    size_t line_length;
};

void root_cause_feed(struct root_cause *cause, const char *bytes, size_t length);
/* "" if there was no output. */
const char *root_cause_finish(struct root_cause *cause);
/* Whether that looks like an error, and is not just the last line. */
bool root_cause_is_error(const struct root_cause *cause);

#endif
