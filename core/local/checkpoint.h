/* What a local index has taken so far: text values by text key, in a versioned file named after the data
 * index's uuid. So a new index never inherits an old checkpoint. A commit is durable and all-or-nothing.
 *
 * On this machine a commit costs its changes, not the size of the whole. In a folder on S3, which `settings`
 * is needed for, it replaces the whole object on condition that nobody else has. */
#ifndef FLINTOP_LOCAL_CHECKPOINT_H
#define FLINTOP_LOCAL_CHECKPOINT_H

#include "core/config/settings.h"
#include "core/storage/storage.h"
#include <stdbool.h>
#include <stdint.h>

struct checkpoint;

/* Whether the folder is in an object store. */
bool checkpoint_is_remote(const char *folder);
/* Whether a streaming job on Spark has used the folder. */
bool checkpoint_is_sparks(const char *folder);
/* Refuses a folder that holds Spark's checkpoint, or cannot be written. Changes nothing, and makes no
 * request. */
MUST_CHECK int checkpoint_check_folder(const char *folder, struct error *err);
/* Creates what is missing, and holds a lock until freed: ERROR_CONFLICT if another process has it. Damage is
 * ERROR_MALFORMED; a commit that a crash cut short is not damage. */
MUST_CHECK int checkpoint_open(struct checkpoint **out, const struct settings *settings, const char *folder,
                               const char *uuid, struct error *err);
void checkpoint_free(struct checkpoint *checkpoint);

/* As the host functions of the same names in flintop/plugin.h. */
const char *checkpoint_get(const struct checkpoint *checkpoint, const char *key);
void checkpoint_put(struct checkpoint *checkpoint, const char *key, const char *value);
void checkpoint_each(const struct checkpoint *checkpoint,
                     void (*visit)(const char *key, const char *value, void *context), void *context);
MUST_CHECK int checkpoint_commit(struct checkpoint *checkpoint, struct error *err);

/* Visits every change in order, with NULL for a key that is removed, and gives the time of the last commit.
 * It takes no lock, so a job may be at work, and it holds one commit in memory. ERROR_NOT_FOUND if there is
 * no checkpoint. */
typedef void checkpoint_visitor(const char *key, const char *value, void *context);
MUST_CHECK int checkpoint_replay(int64_t *committed_ms, struct storage *storage, const char *folder,
                                 const char *uuid, checkpoint_visitor *visit, void *context,
                                 struct error *err);

/* Removes this index's files, and the folder if that leaves it empty. */
MUST_CHECK int checkpoint_remove(const struct settings *settings, const char *folder, const char *uuid,
                                 struct error *err);

#endif
