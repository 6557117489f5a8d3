#include "tests/screen/scene.h"

#include <string.h>
#include <unistd.h>

#define CYAN 6
#define MOST_WORDS 64

int scene_setup(void **state)
{
    int rc = sandbox_setup(state);
    sandbox_option(*state, "watch.interval=200ms");
    sandbox_option(*state, "watch.sizes_interval=500ms");
    sandbox_option(*state, "monitor.interval=500ms");
    return rc;
}

const char *scene_index(struct sandbox *box, const char *name)
{
    return sandbox_index(box, sandbox_text(box, "t_%s_index", name));
}

const char *scene_spark_index(struct sandbox *box, const char *name, const char *entry)
{
    const char *index = scene_index(box, name);
    const char *body = sandbox_text(
        box,
        "{\"settings\": {\"number_of_replicas\": 0}, \"mappings\": {\"_meta\": {\"kind\": \"covering\", "
        "\"name\": \"%s\", \"source\": \"%s.default.t\", \"version\": \"1.0.0\", \"latestId\": \"%s\", "
        "\"indexedColumns\": [{\"columnName\": \"id\", \"columnType\": \"int\"}], \"properties\": {}, "
        "\"options\": {\"auto_refresh\": \"true\", \"checkpoint_location\": \"s3://checkpoints/%s-%s\"}}}}",
        name, box->datasource, os_entry_id(box, index), name, box->datasource);
    os_ok(box, "PUT", body, "/%s", index);
    os_entry_put(box, index, "%s", entry);
    return index;
}

void scene_add_row(struct sandbox *box, int id)
{
    sandbox_write(box, sandbox_text(box, "t/%d.csv", id), sandbox_text(box, "%d\n", id));
}

void scene_table(struct sandbox *box)
{
    scene_add_row(box, 1);
    SQL_OK(box, "CREATE TABLE default.t (id INT) USING CSV LOCATION '%s'", sandbox_path(box, "t"));
}

const char *scene_local_index(struct sandbox *box, const char *name, const char *options)
{
    SQL_OK(box, "CREATE INDEX %s ON default.t (id) WITH (%s)", name, options);
    return scene_index(box, name);
}

void scene_install_plugin(struct sandbox *box, const char *name)
{
    const char *folder = sandbox_path(box, "data/flintop/plugins");
    test_folder_make(folder);
    assert_int_equal(symlink(sandbox_text(box, "%s/tests/plugins/%s.so", test_build_root(), name),
                             sandbox_text(box, "%s/%s.so", folder, name)),
                     0);
}

struct terminal *scene_open_with(struct sandbox *box, int width, int height, const char *variable,
                                 const char *theme)
{
    const char *words[MOST_WORDS] = {"env", variable};
    const char *const *flintop = program_flintop_words(box, WORDS(theme ? "--theme" : NULL, theme));
    for (size_t i = 0; flintop[i]; i++)
        words[i + 2] = flintop[i];
    struct terminal *terminal = terminal_start(box, width, height, words);
    WAIT_FOR(terminal, "s old");
    return terminal;
}

struct terminal *scene_open(struct sandbox *box, int width, int height)
{
    return scene_open_with(box, width, height, "TZ=UTC", NULL);
}

void scene_quit(struct terminal *terminal)
{
    terminal_type(terminal, "1q");
    assert_int_equal(terminal_wait_exit(terminal), 0);
    assert_true(terminal_is_restored(terminal));
}

static const char *past_gap(const char *text)
{
    for (;;) {
        if (*text == ' ' || *text == '\n')
            text++;
        else if (strncmp(text, "│", strlen("│")) == 0)
            text += strlen("│");
        else
            return text;
    }
}

bool scene_says(struct terminal *terminal, const char *words)
{
    for (const char *start = terminal_screen(terminal); *start; start++) {
        const char *at = start;
        const char *wanted = words;
        while (*wanted && (*wanted == ' ' ? past_gap(at) != at : *wanted == *at)) {
            at = *wanted == ' ' ? past_gap(at) : at + 1;
            wanted = *wanted == ' ' ? past_gap(wanted) : wanted + 1;
        }
        if (!*wanted)
            return true;
    }
    return false;
}

bool scene_is_selected(struct terminal *terminal, const char *text)
{
    struct look look;
    return terminal_look(&look, terminal, text) && look.background == CYAN;
}

void scene_select(struct terminal *terminal, const char *text)
{
    WAIT_FOR(terminal, text);
    terminal_type(terminal, "g");
    for (int n = terminal_line_of(terminal, text) - terminal_line_of(terminal, " INDEX"); n > 1; n--)
        terminal_type(terminal, "j");
    WAIT_ON_SCREEN(terminal, scene_is_selected(terminal, text));
}
