/* [notify NAME] and [policy NAME]: whom `serve` tells, and what it mends. They are kept as an object that has
 * the checked values of each section under "notify NAME" or "policy NAME", in the file's order. */
#ifndef FLINTOP_CONFIG_SERVE_SECTIONS_H
#define FLINTOP_CONFIG_SERVE_SECTIONS_H

#include "core/config/settings.h"

/* A secret is given as it is, by a variable, or by a command. */
struct secret_source {
    const char *value, *variable, *command;
};

/* These two lend their text from the settings. */
struct notify_section {
    const char *name, *profiles, *filter, *format, *command;
    struct secret_source url, key;
    int64_t timeout;
};

struct policy_section {
    const char *name, *profiles, *filter, *action, *accept;
    int64_t max_attempts, backoff, reset_after, max_failing, failing_within;
};

/* `kind` is "notify" or "policy". */
MUST_CHECK int serve_section_begin(json_t *sections, const char *kind, const char *name, int line,
                                   struct error *err);
MUST_CHECK int serve_section_set(json_t *sections, const char *kind, const char *name, const char *key,
                                 const char *value, struct error *err);
/* Once the file is read: refuses a section that lacks a key, or names a profile that does not exist. */
MUST_CHECK int serve_sections_check(json_t *sections, const json_t *profiles, const char *path,
                                    struct error *err);
/* Adds the names of the variables that hold secrets. */
void serve_sections_list_variables(json_t *names, json_t *sections);

/* Those that apply to the settings' profile. The caller frees the array. */
size_t settings_notify_sections(struct notify_section **out, const struct settings *settings);
size_t settings_policy_sections(struct policy_section **out, const struct settings *settings);
/* Splits a value such as "a, b". */
void serve_section_words(struct text_list *words, const char *value);

#endif
