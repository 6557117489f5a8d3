/* Running the command in a plugin's `command` setting, which takes a statement to Flint. */
#ifndef FLINTOP_COMMAND_COMMAND_H
#define FLINTOP_COMMAND_COMMAND_H

#include <flintop/plugin.h>

#include "core/base/command_line.h"

/* Stands before the base64 of the statement, in the argument and in every driver that can decode it. */
#define COMMAND_ENCODED_MARK "flintop-base64:"

/* The `plan` hook that such plugins share. */
int command_plan(struct flintop_job *job);

/* Splits the `line` of a setting, and refuses one that names no program. */
int command_split(struct text_list *words, struct flintop_job *job, const char *setting, const char *line,
                  const struct placeholder *placeholders, size_t placeholder_count);
/* Refuses a setting that is missing or names no program. `plugin` is for the message. */
int command_validate(struct flintop_job *job, const char *plugin);
/* The statement as an argument for flintop_driver.py, with nothing in it that a shell would run. The caller
 * frees it. */
char *command_encode_statement(const char *statement);
/* Runs it with `arguments`, which end with NULL, after its own, and with the job in its environment. Its
 * output is the job's. It is ended when the job must stop; what it leaves running when it exits is not. */
int command_run(struct flintop_job *job, const char *plugin, const char *const *arguments);

#endif
