/* Conveniences over jansson. Readers accept NULL and values of the wrong type. */
#ifndef FLINTOP_BASE_JSON_H
#define FLINTOP_BASE_JSON_H

#include <jansson.h>

#include "core/base/error.h"
#include "core/base/text.h"

/* Lends the value at a dotted path of keys, such as "hits.total.value", or NULL. */
json_t *json_at(const json_t *root, const char *path);
const char *json_text_at(const json_t *root, const char *path);
/* More than eighteen digits give `fallback` too, so that the sum or difference of two cannot overflow. */
int64_t json_int_at(const json_t *root, const char *path, int64_t fallback);
/* JSON's true, or the string "true" as OpenSearch writes settings. */
bool json_true_at(const json_t *root, const char *path);

/* A new string with broken UTF-8 repaired, or null for NULL. */
json_t *json_text(const char *text);
void json_set_text(json_t *object, const char *key, const char *text);
void json_set_int(json_t *object, const char *key, int64_t value);
void json_set_bool(json_t *object, const char *key, bool value);

json_t *json_from_text_list(const struct text_list *list);
void json_to_text_list(struct text_list *list, const json_t *array);

/* On one line. The caller frees it. */
char *json_compact(const json_t *value) NEVER_NULL;

/* Stored files are objects whose "format" is their version. Saving is atomic. Loading gives ERROR_NOT_FOUND
 * for a missing file, and ERROR_MALFORMED for a damaged one or one of a format above `newest`. */
MUST_CHECK int json_save_versioned(const char *path, json_t *object, int format, struct error *err);
MUST_CHECK int json_load_versioned(json_t **out, const char *path, int newest, struct error *err);
/* Saves without waiting for the disk, as file_swap does. */
MUST_CHECK int json_swap_versioned(const char *path, json_t *object, int format, struct error *err);

#endif
