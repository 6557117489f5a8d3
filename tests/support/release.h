/* What a release left on disk and in OpenSearch, kept as text in tests/releases/VERSION. */
#ifndef TESTS_SUPPORT_RELEASE_H
#define TESTS_SUPPORT_RELEASE_H

#include "tests/support/sandbox.h"

/* What the recorder types in the release's dashboard, for its history. */
#define RELEASE_TYPED_STATEMENT "SHOW FLINT INDEXES EXTENDED"

/* The full path of a file of that release. */
const char *release_path(struct sandbox *box, const char *version, const char *file);

/* Writes down the sandbox's files and indices. No job may be running. `build` is the program's folder. */
void release_save(struct sandbox *box, const char *version, const char *build);
/* Puts them in this sandbox. Their times move together, as if they had been saved just now. */
void release_load(struct sandbox *box, const char *version);

#endif
