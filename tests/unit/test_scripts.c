/* The scripts whose silence means "all is well" must be able to say otherwise. */
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/support/support.h"

static const char *script(struct sandbox *box, const char *name)
{
    return sandbox_text(box, "%s/scripts/%s", test_source_root(), name);
}

/* A mirror with a tiny release 1.2.3 for either architecture. */
static void make_mirror(struct sandbox *box)
{
    sandbox_write(box, "opensearch-1.2.3/bin/opensearch", "the launcher");
    RUN_OK(box, "sh", "-ec",
           "mkdir -p mirror/1.2.3; for machine in x64 arm64; do"
           " file=mirror/1.2.3/opensearch-min-1.2.3-linux-$machine.tar.gz;"
           " tar -czf $file opensearch-1.2.3; sha512sum $file >$file.sha512; done");
}

static struct program *fetch(struct sandbox *box)
{
    return RUN(box, "env", "OPENSEARCH_HOME=", "OPENSEARCH_FROM=tarball", "OPENSEARCH_VERSION=1.2.3",
               sandbox_text(box, "OPENSEARCH_MIRROR=file://%s/mirror", box->dir),
               sandbox_text(box, "OPENSEARCH_CACHE=%s/cache", box->dir), script(box, "opensearch-fetch"));
}

static void a_release_is_downloaded_once(void **state)
{
    struct sandbox *box = *state;
    make_mirror(box);
    const char *home = ASSERT_EXIT(fetch(box), 0)->out;
    assert_string_equal(sandbox_read(box, sandbox_replace(box, home, "\n", "/bin/opensearch")),
                        "the launcher");
    test_folder_remove(sandbox_path(box, "mirror"));
    assert_string_equal(ASSERT_EXIT(fetch(box), 0)->out, home);
}

static void a_damaged_release_is_refused_and_not_kept(void **state)
{
    struct sandbox *box = *state;
    make_mirror(box);
    RUN_OK(box, "sh", "-ec", "for file in mirror/*/*.gz; do echo >>$file; done");
    ASSERT_CONTAINS(ASSERT_EXIT(fetch(box), 1)->err, "does not match its SHA-512 checksum");
    assert_false(test_file_exists(sandbox_path(box, "cache/opensearch-1.2.3")));
}

static void a_missing_library_is_named_by_its_package(void **state)
{
    struct sandbox *box = *state;
    struct program *check = RUN(box, "env", "CC=cc -nostdinc", script(box, "packages"), "check", "build");
    ASSERT_CONTAINS(ASSERT_EXIT(check, 1)->err, "libjansson-dev");
    ASSERT_LACKS(check->err, "libcmocka-dev");
}

#define PASSING "echo '[ RUN      ] a'; echo '[       OK ] a';"

static struct program *run_as_test(struct sandbox *box, const char *commands)
{
    const char *path =
        sandbox_write(box, "tests/unit/test_x", sandbox_text(box, "#!/bin/sh\n%s\n", commands));
    chmod(path, 0755);
    return RUN(box, "env", "-u", "FLINTOP_TEST_URL", "TEST_LIMIT=60", script(box, "run-tests"), path);
}

static void the_runner_counts_every_kind_of_failure(void **state)
{
    struct sandbox *box = *state;
    ASSERT_CONTAINS(ASSERT_EXIT(run_as_test(box, PASSING), 0)->out, "\n1 passed, 0 failed\n");
    ASSERT_CONTAINS(ASSERT_EXIT(run_as_test(box, PASSING "echo '[ RUN      ] b'"), 1)->out,
                    "1 passed, 1 failed");
    ASSERT_CONTAINS(ASSERT_EXIT(run_as_test(box, PASSING "exit 3"), 1)->out, "exit status 3");
    ASSERT_CONTAINS(ASSERT_EXIT(run_as_test(box, "true"), 1)->out, "no test ran");
}

#ifdef __SANITIZE_ADDRESS__
static void a_report_from_a_child_without_output_fails_the_run(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {{"overflow", "signed integer overflow"},
                                           {"leak", "detected memory leaks"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *commands = sandbox_text(box, "'%s/tests/unit/test_scripts' %s >/dev/null 2>&1; " PASSING,
                                            test_build_root(), cases[i][0]);
        ASSERT_CONTAINS(ASSERT_EXIT(run_as_test(box, commands), 1)->out, cases[i][1]);
    }
}
#endif

static void wrong_dependencies_are_found(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        const char *file, *code;
        int status;
    } cases[] = {
        {"core/job/a.c", "#include \"tui/cli/a.h\"\n", 1},
        {"core/job/a.c", "#include <curses.h>\n", 1},
        {"core/job/a.c", "    exit(1);\n", 1},
        {"core/job/a.c", "    fprintf(stderr, \"a\");\n", 1},
        {"core/job/a.c", "    _exit(1); /* not exit(1) */ snprintf(a, 9, \"printf()\");\n", 0},
        {"core/model/a.c", "#include \"core/store/log.h\"\n", 1},
        {"core/store/a.c", "#include \"core/job/job.h\"\n", 1},
        {"core/job/a.c", "#include \"core/store/log.h\"\n", 0},
        {"core/new/a.c", "#include <stdio.h>\n", 1},
        {"plugins/full/a.c", "#include \"core/base/text.h\"\n", 0},
        {"plugins/full/a.c", "#include \"core/store/log.h\"\n", 1},
        {"plugins/example/a.c", "#include \"core/base/text.h\"\n", 1},
        {"tui/a.c", "#include \"lib/csv.h\"\n", 1},
        {"tui/a.c", "#include \"core/store/log.h\"\n    exit(1);\n", 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sandbox_write(box, cases[i].file, cases[i].code);
        ASSERT_EXIT(RUN(box, script(box, "check-dependencies"), cases[i].file), cases[i].status);
    }
}

/* Given an argument, this program is the child that a sanitizer reports. */
static int misbehave(const char *how)
{
    static void *volatile block;
    volatile int largest = INT32_MAX;
    if (how[0] == 'o')
        return largest + how[0];
    for (int i = 0; i < 100; i++)
        block = malloc(64);
    return block == NULL;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return misbehave(argv[1]);
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(a_release_is_downloaded_once),
        OFFLINE_TEST(a_damaged_release_is_refused_and_not_kept),
        OFFLINE_TEST(a_missing_library_is_named_by_its_package),
        OFFLINE_TEST(the_runner_counts_every_kind_of_failure),
#ifdef __SANITIZE_ADDRESS__
        OFFLINE_TEST(a_report_from_a_child_without_output_fails_the_run),
#endif
        OFFLINE_TEST(wrong_dependencies_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
