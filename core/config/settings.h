/* Every setting of one run, resolved: flags beat the environment, which beats the config file. Immutable once
 * loaded, so threads may share it. */
#ifndef FLINTOP_CONFIG_SETTINGS_H
#define FLINTOP_CONFIG_SETTINGS_H

#include "core/base/json.h"

/* A field has the name of its key, and a row in core/config/table.c. Durations are in milliseconds, sizes are
 * in bytes, and text is NULL when unset. */
struct settings {
    struct {
        const char *url, *datasource, *label, *colour, *spark_plugin, *proxy, *ca_file, *client_cert,
            *client_key, *auth, *user, *password_env, *password_command, *region, *aws_service, *aws_profile,
            *credential_process;
        bool read_only, verify_tls;
        int64_t timeout, connect_timeout, retries, max_reply;
    } cluster;
    struct {
        int64_t interval, sizes_interval, stale_after, stuck_after, long_refresh_after, confirm_after,
            retention;
    } watch;
    struct {
        int64_t interval, max_errors, stop_grace, hang_after, give_up_after;
    } monitor;
    struct {
        int64_t beat_interval, start_timeout, refresh_timeout, probe_timeout, poll_interval;
    } spark;
    struct {
        int64_t timeout;
    } plugins;
    struct {
        int64_t concurrency, max_failures;
    } run;
    struct {
        int64_t max_size;
    } events;
    struct {
        const char *theme;
        bool bell, ascii;
    } ui;

    /* The rest is read through the functions below. */
    json_t *root;
    json_t *by_plugin;
    struct text_list profiles, plugin_dirs;
};

struct settings_input {
    const char *config_path;    /* --config, or NULL */
    const char *profile;        /* --profile, or NULL */
    struct text_list overrides; /* "SECTION.KEY=VALUE", from -o and from flags such as --url; the last wins */
    struct text_list plugin_dirs;
    bool offline; /* no request is going to be made */
};

/* A bad key or value is ERROR_USAGE, and names where it came from. Runs the profile's password or credentials
 * command, if it has one and `input` is not offline. The keys are in core/config/table.c. */
int settings_load(struct settings **out, const struct settings_input *input, struct error *err);
void settings_free(struct settings *settings);

/* The active profile's name, or NULL; and the names of all. */
const char *settings_profile(const struct settings *settings);
const struct text_list *settings_profiles(const struct settings *settings);
/* The profile that would be active, had the URL not been given as another cluster's; or NULL. */
const char *settings_profile_set_aside(const struct settings *settings);
/* The config file that was read, or NULL. */
const char *settings_config_path(const struct settings *settings);
/* For core/http alone: the password, or what cluster.credential_process printed, as of loading; or NULL. */
const char *settings_secret(const struct settings *settings);
/* Takes every profile's password, and one in FLINTOP_URL, out of this process's environment. Not for a
 * process that has threads. */
void settings_hide_passwords(const struct settings *settings);
/* The cluster's URL without credentials or a last slash: safe to show, and how stored files name it. */
const char *settings_cluster(const struct settings *settings);
/* Lends plugin.NAME.KEY as an object of strings by KEY; NULL when there is none. */
const json_t *settings_of_plugin(const struct settings *settings, const char *plugin);
/* The plugin that the first matching config rule names for this index, or NULL. */
const char *settings_plugin_rule(const struct settings *settings, const char *index);
/* Lends all rules, as an object of plugin names by glob. */
json_t *settings_plugin_rules(const struct settings *settings);
/* Lends the team's own causes, as cause_section.h describes them; or NULL. */
json_t *settings_causes(const struct settings *settings);
/* --plugin-dir, made absolute. */
const struct text_list *settings_plugin_dirs(const struct settings *settings);

/* flintop's own XDG folders, absolute. They may not exist yet. */
const char *settings_config_dir(const struct settings *settings);
const char *settings_data_dir(const struct settings *settings);
const char *settings_state_dir(const struct settings *settings);
/* The cluster's own folder within the state folder `kind`, for the caller to free. */
char *settings_cluster_dir(const struct settings *settings, const char *kind);

/* For a child process, over a pipe: it holds secrets. */
json_t *settings_to_json(const struct settings *settings);
int settings_from_json(struct settings **out, const json_t *json, struct error *err);

/* "500ms", "10s", "3m", "8h", "2d", "1h30m". */
int duration_parse(int64_t *out_ms, const char *text, struct error *err);

#endif
