/* Picks, from a command's output, the line that best says why it failed. */
#ifndef FLINTOP_COMMAND_ROOT_CAUSE_H
#define FLINTOP_COMMAND_ROOT_CAUSE_H

#include <stddef.h>

#define ROOT_CAUSE_SIZE 800
/* A command may say it outright, in a line that starts with this. */
#define ROOT_CAUSE_MARK "flintop-cause: "

/* Start from {0}. */
struct root_cause {
    char text[ROOT_CAUSE_SIZE];
    int rank;
    char line[ROOT_CAUSE_SIZE];
    size_t line_length;
};

void root_cause_feed(struct root_cause *cause, const char *bytes, size_t length);
/* "" if there was no output. */
const char *root_cause_finish(struct root_cause *cause);

#endif
