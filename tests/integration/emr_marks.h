/* What Flint leaves on an index when it runs on EMR Serverless. The recordings were made off it. */
#ifndef TESTS_INTEGRATION_EMR_MARKS_H
#define TESTS_INTEGRATION_EMR_MARKS_H

#include "tests/support/support.h"

/* Puts the ids in the entry, and in _meta.properties.env. */
void mark_as_from_emr(struct sandbox *box, const char *index, const char *application, const char *job);
/* The same with the application 00app and the job old-job. Returns `index`. */
const char *from_emr(struct sandbox *box, const char *index);
/* Sets a member of _meta, or of the object at `path` within it; a NULL value removes it. Takes `value`. */
void meta_set(struct sandbox *box, const char *index, const char *path, const char *key, json_t *value);

#endif
