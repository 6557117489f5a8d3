/* The command line as an invocation. */
#ifndef FLINTOP_TUI_CLI_ARGUMENTS_H
#define FLINTOP_TUI_CLI_ARGUMENTS_H

#include "tui/cli/command.h"

/* `argv` must outlive `out`. Clear it either way: even after an error it names the command, if one was
 * given. */
MUST_CHECK int arguments_parse(struct invocation *out, int argc, char *const *argv, struct error *err);
/* Reads the settings of the clusters that it names. */
MUST_CHECK int invocation_load_profiles(struct profile_list *out, const struct invocation *call,
                                        struct error *err);
void invocation_clear(struct invocation *call);

#endif
