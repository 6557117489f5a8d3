/* Every setting of one run, resolved: flags beat the environment, which beats the config file. Immutable once
 * loaded, so threads may share it. */
#ifndef FLINTOP_CONFIG_SETTINGS_H
#define FLINTOP_CONFIG_SETTINGS_H

#include "core/aws/options.h"
#include "core/config/fields.h"
#include "core/config/value.h"

struct settings_input {
    const char *config_path;    /* --config, or NULL */
    const char *profile;        /* --profile, or NULL */
    struct text_list overrides; /* "SECTION.KEY=VALUE", from -o and from flags such as --url; the last wins */
    struct text_list plugin_dirs;
    bool offline; /* no request is going to be made */
};

/* A bad key or value is ERROR_USAGE, and names where it came from. Runs the profile's password or credentials
 * command, if it has one and `input` is not offline. The keys are in core/config/table.c. */
MUST_CHECK int settings_load(struct settings **out, const struct settings_input *input, struct error *err);
void settings_free(struct settings *settings);

/* For core/aws and core/storage. It lends the settings' text. */
struct aws_options settings_aws(const struct settings *settings);
/* Takes every profile's password, and one in FLINTOP_URL, out of this process's environment. Not for a
 * process that has threads. */
void settings_hide_passwords(const struct settings *settings);
/* Lends plugin.NAME.KEY as an object of strings by KEY; NULL when there is none. */
const json_t *settings_of_plugin(const struct settings *settings, const char *plugin);
/* The plugin that the first matching config rule names for this index, or NULL. */
const char *settings_plugin_rule(const struct settings *settings, const char *index);
/* The limit that the first matching line of [freshness] gives this index, or 0. */
int64_t settings_lag_limit(const struct settings *settings, const char *index);
/* The cluster's own folder within the state folder `kind`, for the caller to free. */
char *settings_cluster_dir(const struct settings *settings, const char *kind);

/* For a child process, over a pipe: it holds secrets. */
json_t *settings_to_json(const struct settings *settings);
MUST_CHECK int settings_from_json(struct settings **out, const json_t *json, struct error *err);

#endif
