/* Shell commands, each with the facts that its outcome showed. tests/releases/README.md has the format. */
#ifndef TESTS_SUPPORT_TRANSCRIPT_H
#define TESTS_SUPPORT_TRANSCRIPT_H

#include "tests/support/sandbox.h"

/* Runs the commands of `script` with `program` as flintop, and gives the script with the facts added. */
const char *transcript_record(struct sandbox *box, const char *program, const char *script);
/* Runs them again with this build. Gives the facts that no longer hold, or "" if all do. */
const char *transcript_replay(struct sandbox *box, const char *transcript);

#endif
