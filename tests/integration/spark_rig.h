/* Spark indices in a sandbox, and the stand-ins for Flint and for the async query API. */
#ifndef TESTS_INTEGRATION_SPARK_RIG_H
#define TESTS_INTEGRATION_SPARK_RIG_H

#include "tests/support/support.h"

/* Makes `plugin` the profile's, backed by its stand-in. */
void rig_use(struct sandbox *box, const char *plugin);
/* The files that steer the stand-ins; their sources list them. */
void rig_set(struct sandbox *box, const char *name, const char *text);
void rig_clear(struct sandbox *box, const char *name);

const char *rig_journal(struct sandbox *box);
/* How many times the journal has this text. */
int rig_count(struct sandbox *box, const char *text);
/* Of the stand-in that was last started; and of the one that last started a stream. */
pid_t rig_driver_pid(struct sandbox *box);
pid_t rig_stream_pid(struct sandbox *box);
/* As `flintop jobs --json` gives it. */
json_t *rig_newest_job(struct sandbox *box);

/* Each loads a covering index with auto refresh, and returns its name. */
const char *rig_failed_stream(struct sandbox *box);
/* In `refreshing`, with a last beat an hour old. */
const char *rig_silent_stream(struct sandbox *box);

/* Puts the entry in that state since so many minutes, with a job that started an hour before. */
void rig_age(struct sandbox *box, const char *index, const char *state, int minutes);

/* Writes the record of a rebuild, as another machine would. */
void rig_save_rebuild(struct sandbox *box, const char *index, const char *create, const char *old_uuid,
                      const char *backend);

/* Checks that the operation fails and writes nothing, and returns what it said. */
const char *rig_refusal(struct sandbox *box, const char *operation, const char *index);
const char *rig_option(struct sandbox *box, const char *index, const char *name);
bool rig_is_claimed(struct sandbox *box, const char *index);
const char *rig_condition(struct sandbox *box, const char *index);
/* Checks the exit status, and returns standard output and error together. */
#define SAID(program, status) rig_output(ASSERT_EXIT((program), (status)))
const char *rig_output(struct program *program);
bool rig_has_said(struct program *program, const char *text);
/* Kills the detached process of each plan under way, as a power cut would. */
void rig_kill_plans(struct sandbox *box);
/* Starts eight of `flintop OPERATION INDEX --yes` at once, and checks that one alone succeeds. */
void rig_race(struct sandbox *box, const char *operation, const char *index);

#endif
