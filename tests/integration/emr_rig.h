/* Indices whose job is a run of tests/tools/emr_standin.py. The files of spark_rig.h steer it too. */
#ifndef TESTS_INTEGRATION_EMR_RIG_H
#define TESTS_INTEGRATION_EMR_RIG_H

#include "tests/integration/spark_rig.h"

#define EMR_APPLICATION "00standin"
#define EMR_PASSWORD "c0rrect-horse"

/* Starts the stand-in, and makes emr-serverless the profile's plugin. Each run is `command`, or with NULL the
 * stand-in for Flint. */
void emr_rig_start(struct sandbox *box, const char *const *command);
/* The jobDriver that the SQL plugin gives a stream of the sandbox's data source, as JSON. */
const char *emr_rig_driver(struct sandbox *box);
/* Adds a run of that kind for the index, with `fields` over the usual ones. */
void emr_rig_add_unnamed_run(struct sandbox *box, const char *index, const char *run, const char *fields);
/* The same, and names it in the entry and the definition. */
void emr_rig_add_run(struct sandbox *box, const char *index, const char *run, const char *fields);
/* How many times the stand-in's journal has this text. */
int emr_rig_count(struct sandbox *box, const char *text);

#endif
