/* Every setting there is. Validation, defaults, help and the check of the manual all read this table. */
#ifndef FLINTOP_CONFIG_TABLE_H
#define FLINTOP_CONFIG_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"

/* What a plugin's name may hold, wherever it is written. */
#define PLUGIN_NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"

enum setting_type {
    SETTING_TEXT,
    SETTING_CHOICE,
    SETTING_FLAG,
    SETTING_COUNT,
    SETTING_SIZE,
    SETTING_DURATION,
    SETTING_URL,
    SETTING_PROXY,
    SETTING_PATH,
    SETTING_COMMAND,
    SETTING_LOCATIONS,
};

struct setting {
    const char *key;
    size_t offset; /* of its field in struct settings */
    enum setting_type type;
    const char *fallback; /* NULL: unset by default */
    const char *help;
    const char *least, *most; /* of a count, size or duration */
    const char *choices;      /* separated by spaces */
    const char *variable;     /* the environment variable that sets it, or NULL */
    bool of_one_cluster;      /* in the config file, it holds only for the URL that stands beside it */
};

extern const struct setting setting_table[];
extern const size_t setting_count;

/* NULL for an unknown key. */
const struct setting *setting_find(const char *key);
/* The key that a mistyped one was probably meant to be, or NULL. */
const char *setting_suggest(const char *key);

#endif
