#include "core/doctor/machine.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "core/backend/backend.h"
#include "core/config/path.h"
#include "core/plugin/plugins.h"

static void check_config(struct machine_check *machine)
{
    const struct settings *settings = machine->settings;
    const char *path = settings->config_path;
    const char *profile = settings->profile;
    const char *mode = settings->cluster.read_only ? ", read-only" : "";
    if (path)
        diagnosis_add(machine->diagnosis, FINDING_OK, "config", NULL, "%s, %s%s%s", path,
                      profile ? "profile " : "no profile", text_or(profile, ""), mode);
    else
        diagnosis_add(machine->diagnosis, FINDING_OK, "config", NULL,
                      "defaults, as there is no %s/config.ini%s", settings->config_dir, mode);
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IWOTH))
        diagnosis_add(machine->diagnosis, FINDING_WARNING, "config", "Run chmod o-w on it.",
                      "anybody can change the file, and flintop runs the commands in it");
    if (settings->cluster.spark_plugin && settings->watch.stale_after < 2 * settings->spark.beat_interval)
        diagnosis_add(
            machine->diagnosis, FINDING_WARNING, "config",
            "Make watch.stale_after at least twice spark.beat_interval.",
            "a healthy Spark job can be taken for stale, and one that flintop started be marked failed");
    if (settings->profile_set_aside)
        diagnosis_add(machine->diagnosis, FINDING_WARNING, "config",
                      "Unset FLINTOP_URL and leave out --url; or give --profile and --url together.",
                      "the profile %s is not in use, because another cluster's URL was given",
                      settings->profile_set_aside);
}

static bool check_folder(struct machine_check *machine, const char *folder, const char *advice)
{
    struct error err;
    if (path_check_writable(folder, &err) == 0 && path_check_room(folder, &err) == 0)
        return true;
    diagnosis_add(machine->diagnosis, FINDING_PROBLEM, "folders", advice, "cannot keep files in %s: %s",
                  folder, err.message);
    return false;
}

void check_files(struct machine_check *machine)
{
    check_config(machine);
    const char *state = machine->settings->state_dir;
    const char *data = machine->settings->data_dir;
    machine->folders_usable =
        check_folder(machine, state, "Make it writable and free some space, or set XDG_STATE_HOME.");
    if (check_folder(machine, data, "Make it writable and free some space, or set XDG_DATA_HOME.") &&
        machine->folders_usable)
        diagnosis_add(machine->diagnosis, FINDING_OK, "folders", NULL, "%s and %s", state, data);
}

static const struct plugin_info *find_usable(const struct plugin_list *plugins, const char *name)
{
    for (size_t i = 0; i < plugins->count; i++)
        if (!plugins->items[i].problem && text_equal(plugins->items[i].name, name))
            return &plugins->items[i];
    return NULL;
}

static void check_ready(struct machine_check *machine, const char *name, bool with_spark)
{
    struct error err;
    if (backend_check_plugin(machine->settings, name, &err) < 0) {
        diagnosis_add(machine->diagnosis, FINDING_PROBLEM, "spark", NULL, "the plugin %s is not ready: %s",
                      name, err.message);
        return;
    }
    text_list_add(&machine->spark_plugins, name);
    diagnosis_add(machine->diagnosis, FINDING_OK, "spark", NULL, "the plugin %s is set up%s", name,
                  with_spark ? "" : "; doctor --spark tries it");
}

static void check_named_plugins(struct machine_check *machine, const struct plugin_list *plugins,
                                bool with_spark)
{
    const char *for_spark = machine->settings->cluster.spark_plugin;
    struct text_list names = {0};
    if (for_spark)
        text_list_add(&names, for_spark);
    json_t *rules = machine->settings->plugin_rules;
    for (void *rule = json_object_iter(rules); rule; rule = json_object_iter_next(rules, rule))
        if (!text_list_has(&names, json_string_value(json_object_iter_value(rule))))
            text_list_add(&names, json_string_value(json_object_iter_value(rule)));

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const struct plugin_info *plugin = find_usable(plugins, name);
        bool is_for_spark = text_equal(name, for_spark);
        if (!plugin)
            diagnosis_add(machine->diagnosis, FINDING_PROBLEM, "plugins",
                          "Name one of those that flintop plugins lists.",
                          "%s names %s, and there is no such plugin",
                          is_for_spark ? "cluster.spark_plugin" : "a rule", name);
        else if (plugin->role == FLINTOP_DELEGATING)
            check_ready(machine, name, with_spark);
        else if (is_for_spark)
            diagnosis_add(machine->diagnosis, FINDING_PROBLEM, "plugins",
                          "Name a delegating plugin, as flintop plugins lists them.",
                          "cluster.spark_plugin names %s, which refreshes local indices only", name);
    }
    text_list_free(&names);
}

static void check_installed(struct machine_check *machine, bool with_spark)
{
    struct plugin_list plugins = {0};
    struct error err;
    if (plugin_list_scan(&plugins, machine->settings, &err) < 0) {
        diagnosis_add(machine->diagnosis, FINDING_PROBLEM, "plugins", NULL, "%s", err.message);
        return;
    }
    struct text_list usable = {0};
    for (size_t i = 0; i < plugins.count; i++) {
        const struct plugin_info *plugin = &plugins.items[i];
        if (plugin->problem)
            diagnosis_add(machine->diagnosis, FINDING_WARNING, "plugins", NULL, "%s: %s", plugin->path,
                          plugin->problem);
        else
            text_list_add(&usable, plugin->name);
    }
    char *names = text_list_join(&usable, ", ");
    if (usable.count)
        diagnosis_add(machine->diagnosis, FINDING_OK, "plugins", NULL, "%s", names);
    else
        diagnosis_add(machine->diagnosis, FINDING_PROBLEM, "plugins",
                      "Install flintop again, or give --plugin-dir.", "there is no usable plugin");
    free(names);
    text_list_free(&usable);
    check_named_plugins(machine, &plugins, with_spark);
    plugin_list_free(&plugins);
}

static void try_spark(struct machine_check *machine)
{
    const char *name = machine->settings->cluster.spark_plugin;
    if (name && !text_list_has(&machine->spark_plugins, name))
        return; /* reported already */

    struct error err;
    char *log = NULL;
    if (backend_probe(&log, machine->settings, &err) == 0) {
        diagnosis_add(machine->diagnosis, FINDING_OK, "spark", NULL,
                      "a statement ran through the plugin %s%s%s", name, log ? ", and Flint wrote to " : "",
                      text_or(log, ""));
    } else {
        bool tried = err.kind != ERROR_READ_ONLY;
        diagnosis_add(machine->diagnosis, tried ? FINDING_PROBLEM : FINDING_UNKNOWN, "spark", NULL, "%s%s%s",
                      text_or(log, ""), log ? ": " : "", err.message);
        machine->failed_plugin = tried ? name : NULL;
    }
    free(log);
}

void check_plugins(struct machine_check *machine, bool with_spark)
{
    check_installed(machine, with_spark);
    if (with_spark)
        try_spark(machine);
}
