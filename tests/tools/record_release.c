/* Records a release in tests/releases/VERSION, as the README there describes.
 *
 *     record_release VERSION PROGRAM */
#include <stdio.h>
#include <string.h>

#include "tests/support/release.h"
#include "tests/support/support.h"
#include "tests/support/terminal.h"
#include "tests/support/transcript.h"

static const char *version, *program;

static const char *play(struct sandbox *box, const char *script)
{
    return transcript_record(box, program, sandbox_read(box, release_path(box, "scenario", script)));
}

/* For what only the dashboard writes: its history, the changes that it sees, and the time that it watched. */
static void use_dashboard(struct sandbox *box)
{
    const char *index = sandbox_index(box, "people_seen_index");
    struct terminal *terminal = terminal_start(box, 160, 40, WORDS(program, "-o", "watch.interval=200ms"));
    WAIT_FOR_LINE(terminal, "people_seen", "ok");
    os_entry_patch(box, index,
                   "{\"state\": \"failed\", \"error\": \"disk usage exceeded flood-stage watermark\"}");
    WAIT_FOR_LINE(terminal, "people_seen", "failed");
    terminal_type(terminal, ":" RELEASE_TYPED_STATEMENT ENTER);
    WAIT_FOR(terminal, "flint_index_name");
    terminal_type(terminal, ":quit" ENTER);
    assert_int_equal(terminal_wait_exit(terminal), 0);
}

static void record_what_it_stores(void **state)
{
    struct sandbox *box = *state;
    const char *transcript = play(box, "before.txt");
    assert_int_equal(count_in(transcript, "\n    exit "), count_in(transcript, "\n    exit 0\n"));
    use_dashboard(box);
    release_save(box, version, sandbox_text(box, "%.*s", (int)(strrchr(program, '/') - program), program));
}

static void record(struct sandbox *box, const char *script)
{
    release_load(box, version);
    test_file_write(release_path(box, version, script), play(box, script));
}

static void record_how_it_carries_on(void **state)
{
    record(*state, "stored.txt");
}

static void record_its_interface(void **state)
{
    record(*state, "interface.txt");
}

static void record_how_it_reads_config_files(void **state)
{
    record(*state, "config-files.txt");
}

int main(int argc, char **argv)
{
    if (argc != 3 || argv[2][0] != '/') {
        (void)fputs("usage: record_release VERSION /PATH/TO/flintop\n", stderr);
        return 2;
    }
    version = argv[1];
    program = argv[2];
    const struct CMUnitTest steps[] = {
        SANDBOX_TEST(record_what_it_stores),
        SANDBOX_TEST(record_how_it_carries_on),
        SANDBOX_TEST(record_its_interface),
        SANDBOX_TEST(record_how_it_reads_config_files),
    };
    return cmocka_run_group_tests(steps, NULL, NULL);
}
