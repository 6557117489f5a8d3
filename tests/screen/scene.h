/* What the screen tests put in the cluster, and how they move about. An index called NAME is a covering index
 * on the table default.t, so "NAME_index" shows in its row at any width. */
#ifndef TESTS_SCREEN_SCENE_H
#define TESTS_SCREEN_SCENE_H

#include "tests/support/support.h"
#include "tests/support/terminal.h"

#define AUTO_REFRESH "auto_refresh = true"
#define INCREMENTAL "incremental_refresh = true"
#define FAILED_BY_BLOCK "{\"state\": \"failed\", \"error\": \"blocked by: [FORBIDDEN/8/index write (api)];\"}"
#define BEATING "{\"state\": \"refreshing\"}"
#define ASKING "any other key"

/* A sandbox whose dashboards poll, and whose jobs beat, often. */
int scene_setup(void **state);
#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, scene_setup, sandbox_teardown)

const char *scene_index(struct sandbox *box, const char *name);
/* A streaming index as Flint on Spark would leave it, with these fields in its entry. Returns its full name.
 */
const char *scene_spark_index(struct sandbox *box, const char *name, const char *entry);
/* The local table, in CSV, with one row; and one more. */
void scene_table(struct sandbox *box);
void scene_add_row(struct sandbox *box, int id);
/* Returns its full name. */
const char *scene_local_index(struct sandbox *box, const char *name, const char *options);
/* Puts a plugin of tests/plugins in the user's folder. */
void scene_install_plugin(struct sandbox *box, const char *name);

/* Waits until the first data is on the screen. */
struct terminal *scene_open(struct sandbox *box, int width, int height);
/* The same with one more variable, "NAME=VALUE", and a theme or NULL. */
struct terminal *scene_open_with(struct sandbox *box, int width, int height, const char *variable,
                                 const char *theme);
/* Quits from any view, and checks that it ends well. */
void scene_quit(struct terminal *terminal);

/* In the default theme. */
bool scene_is_selected(struct terminal *terminal, const char *text);
/* Moves down from the top to the row that shows `text`. */
void scene_select(struct terminal *terminal, const char *text);
/* As terminal_shows, wherever lines break and however wide the gaps are. */
bool scene_says(struct terminal *terminal, const char *words);
/* Types, and waits for the words. */
#define PRESS(terminal, keys, text)                                 \
    do {                                                            \
        terminal_type((terminal), (keys));                          \
        WAIT_ON_SCREEN((terminal), scene_says((terminal), (text))); \
    } while (0)
/* Presses Esc, and waits for the text to go, so that the next key is not read as part of a sequence. */
#define DISMISS(terminal, text)            \
    do {                                   \
        terminal_type((terminal), ESCAPE); \
        WAIT_FOR_NO((terminal), (text));   \
    } while (0)

#endif
