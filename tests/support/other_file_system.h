/* For tests of mounts, which cannot make any. */
#ifndef TESTS_SUPPORT_OTHER_FILE_SYSTEM_H
#define TESTS_SUPPORT_OTHER_FILE_SYSTEM_H

#include "tests/support/sandbox.h"

/* A new, empty folder on another file system than the sandbox's. Teardown removes it. */
const char *other_file_system(struct sandbox *box);

#endif
