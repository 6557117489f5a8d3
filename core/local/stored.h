/* The versioned files that this folder's modules keep. */
#ifndef FLINTOP_LOCAL_STORED_H
#define FLINTOP_LOCAL_STORED_H

#include "core/base/json.h"

#define STORED_SUFFIX ".json"

/* Saves `object` as `path`, which is in `folder`. ERROR_CONFLICT if it exists: of racing callers, one wins.
 */
MUST_CHECK int stored_create(const char *folder, const char *path, const json_t *object, int format,
                             struct error *err);
/* Adds the names of the stored files in `folder`, without their suffix. */
MUST_CHECK int stored_list(struct text_list *stems, const char *folder, struct error *err);

#endif
