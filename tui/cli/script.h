/* Reading statements from a file or from the command line. */
#ifndef FLINTOP_TUI_CLI_SCRIPT_H
#define FLINTOP_TUI_CLI_SCRIPT_H

#include "tui/cli/command.h"

/* From -f FILE, or else from the operands. */
MUST_CHECK int script_read(struct script *script, const struct invocation *call, struct error *err);
/* From -f FILE, which may hold only CREATE statements, each of another index or table. They are qualified. */
MUST_CHECK int script_read_definitions(struct script *script, const struct invocation *call,
                                       struct error *err);
/* The name of the index or table that a qualified CREATE makes. The caller frees it. */
char *script_created_name(const struct statement *create);

#endif
