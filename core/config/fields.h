/* The fields of the settings. Each has the name of its key, and a row in core/config/table.c. Durations are
 * in milliseconds, sizes are in bytes, and text is NULL when unset. */
#ifndef FLINTOP_CONFIG_FIELDS_H
#define FLINTOP_CONFIG_FIELDS_H

#include "core/base/json.h"

struct settings {
    struct {
        const char *url, *datasource, *label, *colour, *spark_plugin, *job_plugin, *proxy, *ca_file,
            *client_cert, *client_key, *auth, *user, *password_env, *password_command, *region, *aws_service,
            *aws_profile, *credential_process;
        bool read_only, verify_tls;
        int64_t timeout, connect_timeout, retries, max_reply;
    } cluster;
    struct {
        int64_t interval, sizes_interval, stale_after, stuck_after, long_refresh_after, confirm_after,
            retention;
    } watch;
    struct {
        const char *locations;
        int64_t interval, budget, max_files;
    } lag;
    struct {
        int64_t interval, max_errors, stop_grace, hang_after, give_up_after;
    } monitor;
    struct {
        int64_t beat_interval, start_timeout, refresh_timeout, probe_timeout, poll_interval, ask_timeout;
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
        const char *listen;
        int64_t lease, settle_after, group_within;
    } serve;
    struct {
        const char *index;
        int64_t retention;
    } history;
    struct {
        const char *theme, *columns;
        bool bell, ascii, mouse;
    } ui;

    /* What loading found. Text is NULL where there is none. */
    const char *profile;
    const char
        *profile_set_aside; /* the one that would be active, had another cluster's URL not been given */
    const char *policy;     /* in whose name changes are made */
    const char *config_path;
    const char *secret; /* for core/http alone: the password, or what cluster.credential_process printed */
    const char *config_dir, *data_dir, *state_dir; /* flintop's own XDG folders, which may not exist yet */
    struct text_list profiles, plugin_dirs;
    json_t *plugin_rules;   /* plugin names by glob */
    json_t *lag_limits;     /* milliseconds by glob */
    json_t *causes;         /* the team's own, as cause_section.h describes them */
    json_t *serve_sections; /* as serve_sections.h describes them */

    json_t *root, *by_plugin; /* for settings.c */
};

#endif
