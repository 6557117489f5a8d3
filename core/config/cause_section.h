/* [cause NAME]: a cause of failure that a team defines. `causes` is an object of them by name, in the file's
 * order. Each has `patterns` (an array, in lower case) and `advice`, and may have `label` and `retry`. */
#ifndef FLINTOP_CONFIG_CAUSE_SECTION_H
#define FLINTOP_CONFIG_CAUSE_SECTION_H

#include "core/base/json.h"

MUST_CHECK int cause_section_begin(json_t *causes, const char *name, int line, struct error *err);
MUST_CHECK int cause_section_set(json_t *causes, const char *name, const char *key, const char *value,
                                 struct error *err);
/* Once the file is read: refuses a cause that lacks a key. */
MUST_CHECK int cause_sections_check(json_t *causes, const char *path, struct error *err);

#endif
