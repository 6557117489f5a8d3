/* The indices recorded from Flint in tests/recordings, moved to the sandbox's data source. */
#ifndef TESTS_SUPPORT_RECORDING_H
#define TESTS_SUPPORT_RECORDING_H

#include "tests/support/sandbox.h"

/* The full path of a file or folder in tests/recordings. */
const char *recording_path(struct sandbox *box, const char *path);
/* The names of all cases, such as "covering-people-auto", and then NULL. */
const char *const *recording_cases(struct sandbox *box);
/* A JSON file in tests/recordings, with the sandbox's data source in place of the recorded one. */
json_t *recording_file(struct sandbox *box, const char *path);
/* indices/CASE.json likewise, with the entry's id to match the index's new name. */
json_t *recording_read(struct sandbox *box, const char *name);
/* An array of the case's documents, each with _id and _source. */
json_t *recording_documents(struct sandbox *box, const char *name);

/* Puts a case into OpenSearch: data index, documents, entry and any schedule. Returns the index's name.
 * The entry's times move together so that it was last written just now. */
const char *recording_load(struct sandbox *box, const char *name);

/* Creates box->log or ".async-query-scheduler" with Flint's mapping, unless it exists. */
void recording_create_system_index(struct sandbox *box, const char *index);

#endif
