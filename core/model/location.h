/* Checkpoint locations as people write them: paths and URIs. */
#ifndef FLINTOP_MODEL_LOCATION_H
#define FLINTOP_MODEL_LOCATION_H

#include <stdbool.h>

/* Lends it without a `file:` scheme. */
const char *location_path(const char *location);
/* Whether its meaning depends on the working directory. */
bool location_is_relative(const char *location);
/* Whether two are the same folder, or one lies inside the other. */
bool locations_overlap(const char *a, const char *b);
/* Lends it in a form that is the same however its scheme is spelt. */
const char *location_comparable(const char *location);
/* A path on this machine without empty, "." and ".." parts; any other location as it is. The caller frees it.
 */
char *location_normalise(const char *location);
/* For comparing many: two overlap if one's key starts with the other's. The caller frees it. */
char *location_key(const char *location);

#endif
