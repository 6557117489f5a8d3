#include "tests/interop/plugin_node.h"

#include <stdlib.h>
#include <string.h>

/* Longer than scripts/opensearch-node waits, so that its own report is the one shown. */
#define START_LIMIT_MS 420000

static const char *first_line(struct sandbox *box, const struct program *program)
{
    return sandbox_text(box, "%.*s", (int)strcspn(program->out, "\n"), program->out);
}

static const char *control(struct sandbox *box, const char *verb)
{
    struct program *script =
        RUN_START(box, sandbox_source(box, "scripts/opensearch-node"), verb, test_node_folder());
    WAIT_WITHIN(START_LIMIT_MS, program_ended(script));
    return first_line(box, ASSERT_EXIT(script, 0));
}

static const char *list_zips(struct sandbox *box, const char *const *plugins)
{
    const char *list = "";
    for (; *plugins; plugins++) {
        const char *zip = *plugins;
        if (zip[0] != '/')
            zip = first_line(box, RUN_OK(box, sandbox_source(box, "scripts/opensearch-plugin-fetch"), zip));
        list = sandbox_text(box, "%s%s\n", list, zip);
    }
    return list;
}

static const char *node_path(struct sandbox *box, const char *name)
{
    return sandbox_text(box, "%s/%s", test_node_folder(), name);
}

static bool holds(struct sandbox *box, const char *name, const char *text)
{
    const char *path = node_path(box, name);
    return test_file_exists(path) && strcmp(sandbox_read(box, path), text) == 0;
}

/* Returns whether that changed the file. */
static bool update(struct sandbox *box, const char *name, const char *text)
{
    if (holds(box, name, text ? text : ""))
        return false;
    sandbox_write(box, node_path(box, name), text ? text : "");
    return true;
}

static bool update_files(struct sandbox *box, const char *files)
{
    const char *copy = node_path(box, "files");
    if (!files || RUN(box, "diff", "-rq", files, copy)->status == 0)
        return false;
    RUN_OK(box, "cp", "-RT", files, copy);
    return true;
}

void plugin_node_start(struct sandbox *box, const struct plugin_node *node)
{
    const char *zips = list_zips(box, node->plugins);
    if (!holds(box, "plugins", zips)) {
        control(box, "kill");
        if (test_file_exists(node_path(box, "plugins")))
            test_folder_remove(test_node_folder());
        update(box, "plugins", zips);
    }
    bool changed = update(box, "settings", node->settings);
    changed |= update(box, "jvm.options", node->jvm_options);
    changed |= update(box, "environment", node->environment);
    changed |= update_files(box, node->files);
    setenv("FLINTOP_TEST_URL", control(box, changed ? "restart" : "start"), 1);
}
