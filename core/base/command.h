/* Commands from the config file. No shell is involved. */
#ifndef FLINTOP_BASE_COMMAND_H
#define FLINTOP_BASE_COMMAND_H

#include <stdatomic.h>

#include "core/base/error.h"
#include "core/base/text.h"

/* As command_line_split, without placeholders. An empty command is an error. */
MUST_CHECK int command_split(struct text_list *arguments, const char *command, struct error *err);
/* Runs a command that prints a secret, and gives its output, which the caller frees. An error names the
 * program and quotes none of its arguments or output. `cancelled` may be NULL. */
MUST_CHECK int command_read_secret(char **out, const char *command, const atomic_bool *cancelled,
                                   struct error *err);

#endif
