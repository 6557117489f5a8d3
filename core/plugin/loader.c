#include "core/plugin/loader.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/files.h"
#include "core/base/machine.h"
#include "core/config/table.h"

#define EXTENSION ".so"
#define NAME_LIMIT 64

MUST_CHECK static int add_folder(struct text_list *paths, const char *folder, struct error *err)
{
    struct text_list names = {0};
    int rc = folder_list(&names, folder, err);
    for (size_t i = 0; i < names.count; i++) {
        char *path = xasprintf("%s/%s", folder, names.items[i]);
        if (text_has_suffix(path, EXTENSION) && !text_list_has(paths, path))
            text_list_add(paths, path);
        free(path);
    }
    text_list_free(&names);
    return rc;
}

int loader_list_files(struct text_list *paths, const struct settings *settings, struct error *err)
{
    const struct text_list *given = &settings->plugin_dirs;
    for (size_t i = 0; i < given->count; i++) {
        struct stat status;
        if (stat(given->items[i], &status) < 0) {
            error_errno(err, "--plugin-dir %s", given->items[i]);
            err->kind = ERROR_USAGE;
            return -1;
        }
        if (add_folder(paths, given->items[i], err) < 0)
            return -1;
    }
    char *own = xasprintf("%s/plugins", settings->data_dir);
    char *built_in = machine_builtin_folder("plugins", "lib");
    /* A folder that cannot be read stands for itself, and fails to load like any broken file. */
    if (add_folder(paths, own, err) < 0)
        text_list_add(paths, own);
    int rc = add_folder(paths, built_in, err);
    free(own);
    free(built_in);
    return rc;
}

char *loader_stem(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    return xstrndup(name, strlen(name) - (text_has_suffix(name, EXTENSION) ? strlen(EXTENSION) : 0));
}

MUST_CHECK static int check_descriptor(const struct flintop_plugin *plugin, struct error *err)
{
    if (plugin->abi_major != FLINTOP_ABI_MAJOR)
        return error_set(err, ERROR_REFUSED, "built for ABI %u.%u, and this flintop has %d.%d: rebuild it",
                         plugin->abi_major, plugin->abi_minor, FLINTOP_ABI_MAJOR, FLINTOP_ABI_MINOR);
    if (!plugin->serves || !plugin->run)
        return error_set(err, ERROR_REFUSED, "its descriptor lacks the %s hook",
                         plugin->serves ? "run" : "serves");
    if (text_is_empty(plugin->name) || strlen(plugin->name) > NAME_LIMIT ||
        plugin->name[strspn(plugin->name, PLUGIN_NAME_LETTERS)])
        return error_set(err, ERROR_REFUSED,
                         "its name must be 1 to %d lower-case letters, digits, '-' or '_'", NAME_LIMIT);
    if (plugin->role < FLINTOP_ONE_SHOT || plugin->role > FLINTOP_DELEGATING)
        return error_set(err, ERROR_REFUSED, "its role must be one-shot, streaming or delegating, not %u",
                         plugin->role);
    return 0;
}

MUST_CHECK static int explain_dlopen(const char *path, struct error *err)
{
    const char *why = text_or(dlerror(), "no reason given");
    if (text_has_prefix(why, path) && text_has_prefix(why + strlen(path), ": "))
        why += strlen(path) + 2;
    bool not_one =
        strstr(why, "ELF") || strstr(why, "file too short") || strstr(why, "cannot dynamically load");
    return error_set(err, ERROR_REFUSED, "%s: %s",
                     not_one ? "not a shared object for this machine" : "cannot be loaded", why);
}

static bool serves_nothing(struct flintop_job *job)
{
    (void)job;
    return false;
}

static int run_nothing(struct flintop_job *job)
{
    return job->host->fail(job, FLINTOP_RETRY_FUTILE, "the plugin only answers about jobs, and starts none");
}

MUST_CHECK static int read_descriptor(struct flintop_plugin *out, void *library, struct error *err)
{
    const struct flintop_plugin *exported = dlsym(library, "flintop_plugin");
    if (!exported)
        return error_set(err, ERROR_REFUSED, "it exports no descriptor named flintop_plugin");
    if (exported->size < offsetof(struct flintop_plugin, role))
        return error_set(err, ERROR_REFUSED, "its descriptor does not open with FLINTOP_PLUGIN_HEAD");
    memcpy(out, exported, exported->size < sizeof *out ? exported->size : sizeof *out);
    if (out->inspect_job && !out->serves && !out->run) {
        out->serves = serves_nothing;
        out->run = run_nothing;
    }
    return check_descriptor(out, err);
}

int loader_open(struct flintop_plugin *out, const char *path, struct error *err)
{
    *out = (struct flintop_plugin){0};
    if (!text_has_suffix(path, EXTENSION))
        return error_set(err, ERROR_REFUSED, "this plugin folder cannot be read");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return explain_dlopen(path, err);
    int rc = read_descriptor(out, library, err);
    dlclose(library);
    return rc;
}
