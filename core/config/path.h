/* Paths as the user gives them. The caller frees every `char *` returned. */
#ifndef FLINTOP_CONFIG_PATH_H
#define FLINTOP_CONFIG_PATH_H

#include "core/base/error.h"

/* From `folder`, or the working directory if that is NULL. Expands "~/". */
char *path_absolute(const char *path, const char *folder);
/* Whether the folder can be written, or else be created. Changes nothing. */
MUST_CHECK int path_check_writable(const char *folder, struct error *err);
/* Fails if its disk is known to be full. Leaves nothing behind. */
MUST_CHECK int path_check_room(const char *folder, struct error *err);

#endif
