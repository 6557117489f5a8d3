/* A test's own folder, environment and data source:
 *
 *     static void lists_nothing_at_first(void **state)
 *     {
 *         struct sandbox *box = *state;
 *         assert_string_equal(FLINTOP_OK(box, "list", "--json")->out, "[]\n");
 *     }
 *     const struct CMUnitTest tests[] = {SANDBOX_TEST(lists_nothing_at_first)};
 *
 * Whatever a helper that takes the sandbox returns belongs to the sandbox, and lasts until teardown. */
#ifndef TESTS_SUPPORT_SANDBOX_H
#define TESTS_SUPPORT_SANDBOX_H

#include <sys/types.h>

#include "tests/support/check.h"

struct sandbox {
    const char *dir;         /* HOME and the working folder of programs; holds config/, state/ and data/ */
    const char *state_dir;   /* $XDG_STATE_HOME/flintop */
    const char *config_dir;  /* $XDG_CONFIG_HOME/flintop */
    const char *datasource;  /* eleven letters and digits, unique to this sandbox */
    const char *log;         /* the name of the data source's log index */
    const char *url;         /* what flintop is pointed at: the node, until a test puts a proxy here */
    const char *options[16]; /* see sandbox_option */
    bool offline;
    struct kept *kept;
};

/* Setup points HOME, XDG_*_HOME and FLINTOP_URL of this process at the sandbox, and unsets the other
 * FLINTOP_* variables and AWS_*. It turns AWS's metadata service off, and points every other AWS service at a
 * loopback port that nobody can listen on. Teardown ends the programs, plans and jobs started in the sandbox,
 * and deletes its folder, its schedules and every index whose name contains the data source. Both also serve
 * a whole group. */
int sandbox_setup(void **state);
int sandbox_teardown(void **state);
#define SANDBOX_TEST(test) cmocka_unit_test_setup_teardown(test, sandbox_setup, sandbox_teardown)

/* Needs no node: url is a port of the sandbox's own that refuses connections. */
int sandbox_setup_offline(void **state);
#define OFFLINE_TEST(test) cmocka_unit_test_setup_teardown(test, sandbox_setup_offline, sandbox_teardown)

/* Gives "-o SETTING" to every later FLINTOP() call, as in "monitor.interval=200ms". */
void sandbox_option(struct sandbox *box, const char *setting);

const char *sandbox_text(struct sandbox *box, const char *format, ...) TEST_PRINTF(2, 3);
const char *sandbox_vtext(struct sandbox *box, const char *format, va_list arguments) TEST_PRINTF(2, 0);
const char *sandbox_replace(struct sandbox *box, const char *text, const char *from, const char *to);
const char *sandbox_repeat(struct sandbox *box, const char *part, size_t times);
/* Parses the formatted text. */
json_t *sandbox_json(struct sandbox *box, const char *format, ...) TEST_PRINTF(2, 3);
const char *sandbox_dump(struct sandbox *box, const json_t *value);
/* "flint_DATASOURCE_default_" and the rest, such as "people_all_index". */
const char *sandbox_index(struct sandbox *box, const char *rest);

/* A relative path is taken from the sandbox's folder. Writing makes folders, and returns the full path. */
const char *sandbox_path(struct sandbox *box, const char *path);
const char *sandbox_write(struct sandbox *box, const char *path, const char *text);
const char *sandbox_read(struct sandbox *box, const char *path);

/* The full path of a file in the source tree, and of one in this test's build. */
const char *sandbox_source(struct sandbox *box, const char *path);
const char *sandbox_built(struct sandbox *box, const char *path);

/* Counts the live processes of a kind, "jobs" or "runs", and stores up to `room` of their pids. */
size_t sandbox_processes(struct sandbox *box, const char *kind, pid_t *pids, size_t room);
size_t live_jobs(struct sandbox *box);

/* Has teardown call release(item), latest first, even after a failed assertion. Returns the item. */
void *sandbox_keep(struct sandbox *box, void *item, void (*release)(void *item));
/* Takes over the reference, which may be NULL. */
json_t *sandbox_keep_json(struct sandbox *box, json_t *value);

#endif
