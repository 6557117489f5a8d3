/* Index options, as an object of strings, and Flint's rules for them. Errors name the option. */
#ifndef FLINTOP_MODEL_OPTIONS_H
#define FLINTOP_MODEL_OPTIONS_H

#include "core/base/json.h"

enum mode {
    MODE_UNKNOWN,
    MODE_FULL,
    MODE_INCREMENTAL,
    MODE_AUTO,
    MODE_SCHEDULED,
};

/* NULL for MODE_UNKNOWN. */
const char *mode_name(enum mode mode);
/* Full or incremental. */
bool mode_is_manual(enum mode mode);

/* The names of Flint's options, by position; NULL past the last. */
const char *options_name(size_t position);
/* MODE_UNKNOWN if a switch is neither true nor false. */
enum mode options_mode(const json_t *options);
/* Checks what CREATE gave, and makes what is stored, with Flint's defaults. A local index needs no
 * checkpoint_location and cannot have the external scheduler; for Spark, rules that depend on its settings
 * are left to it. */
MUST_CHECK int options_for_create(json_t **out, const json_t *given, bool local, struct error *err);
/* Checks what ALTER gave, and makes the whole new set. Turning auto_refresh on turns incremental_refresh off;
 * turning it off turns that on if there is a checkpoint (a local index always has one); either unless
 * incremental_refresh is given. */
MUST_CHECK int options_for_alter(json_t **out, const json_t *current, const json_t *given, bool local,
                                 struct error *err);

#endif
