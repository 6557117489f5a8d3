/* A layer is a JSON object of checked values by key: what one place, such as a profile, says. Null unsets. */
#ifndef FLINTOP_CONFIG_LAYERS_H
#define FLINTOP_CONFIG_LAYERS_H

#include "core/base/json.h"

#define CONFIG_FORMAT 1
#define PLUGIN_KEY_PREFIX "plugin."

/* Checks the key and the value. A relative path is taken from `folder`, unless that is NULL. */
MUST_CHECK int layer_set(json_t *layer, const char *key, const char *value, const char *folder,
                         struct error *err);
/* Puts the values of `upper` over those of `layer`. */
void layer_cover(json_t *layer, json_t *upper);

/* Owns everything. */
struct config_file {
    json_t *common;         /* a layer */
    json_t *profiles;       /* a layer by name, in the file's order */
    json_t *rules;          /* a plugin's name by glob, in the file's order */
    json_t *causes;         /* see cause_section.h */
    json_t *freshness;      /* a limit in milliseconds by glob, in the file's order; 0 for none */
    json_t *serve_sections; /* see serve_sections.h */
    char *default_profile;
};

/* An empty one. */
struct config_file config_file_new(void);
/* Checks all of it, unused profiles too. `path` is absolute. */
MUST_CHECK int config_file_read(struct config_file *file, const char *path, struct error *err);
void config_file_clear(struct config_file *file);

#endif
