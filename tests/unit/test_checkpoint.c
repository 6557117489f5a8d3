#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/local/checkpoint.h"
#include "tests/support/client.h"
#include "tests/support/files.h"

#define UUID "jtLetnIxTkG9Wd1nx-aN6Q"
#define FILE_NAME "cp/flintop-" UUID ".checkpoint"

static struct checkpoint *open_ok(struct sandbox *box)
{
    struct checkpoint *checkpoint = NULL;
    struct error err;
    ASSERT_OK(checkpoint_open(&checkpoint, NULL, sandbox_path(box, "cp"), UUID, &err), &err);
    return checkpoint;
}

static struct error open_error(struct sandbox *box, const char *folder, const char *uuid)
{
    struct checkpoint *checkpoint = NULL;
    struct error err;
    assert_int_equal(checkpoint_open(&checkpoint, NULL, sandbox_path(box, folder), uuid, &err), -1);
    return err;
}

static void commit_ok(struct checkpoint *checkpoint)
{
    struct error err;
    ASSERT_OK(checkpoint_commit(checkpoint, &err), &err);
}

static void save(struct sandbox *box, const char *key, const char *value)
{
    struct checkpoint *checkpoint = open_ok(box);
    checkpoint_put(checkpoint, key, value);
    commit_ok(checkpoint);
    checkpoint_free(checkpoint);
}

static void collect(const char *key, const char *value, void *object)
{
    json_set_text(object, key, value);
}

static const char *stored(struct sandbox *box)
{
    json_t *all = sandbox_keep_json(box, json_object());
    struct checkpoint *checkpoint = open_ok(box);
    checkpoint_each(checkpoint, collect, all);
    checkpoint_free(checkpoint);
    return sandbox_keep(box, json_dumps(all, JSON_COMPACT | JSON_SORT_KEYS), free);
}

static off_t file_size(struct sandbox *box)
{
    struct stat status;
    assert_int_equal(stat(sandbox_path(box, FILE_NAME), &status), 0);
    return status.st_size;
}

static void keeps_what_is_committed_and_no_more(void **state)
{
    struct sandbox *box = *state;
    save(box, "a\n\"b", "1\t");
    save(box, "gone", "2");
    struct checkpoint *checkpoint = open_ok(box);
    checkpoint_put(checkpoint, "gone", NULL);
    checkpoint_put(checkpoint, "empty", "");
    commit_ok(checkpoint);
    checkpoint_put(checkpoint, "late", "3");
    assert_string_equal(checkpoint_get(checkpoint, "late"), "3");
    assert_null(checkpoint_get(checkpoint, "gone"));
    checkpoint_free(checkpoint);
    assert_string_equal(stored(box), "{\"a\\n\\\"b\":\"1\\t\",\"empty\":\"\"}");
}

static void a_commit_torn_at_any_byte_is_dropped(void **state)
{
    struct sandbox *box = *state;
    save(box, "a", "1");
    const char *before = sandbox_read(box, FILE_NAME);
    save(box, "b", "2");
    const char *line = sandbox_read(box, FILE_NAME) + strlen(before);
    for (int kept = 0; kept < (int)strlen(line); kept++) {
        sandbox_write(box, FILE_NAME, sandbox_text(box, "%s%.*s", before, kept, line));
        assert_string_equal(stored(box), "{\"a\":\"1\"}");
    }
    save(box, "c", "3");
    assert_string_equal(stored(box), "{\"a\":\"1\",\"c\":\"3\"}");
}

/* An older state would claim the rows of "a", which have been deleted since. */
static void truncation_or_a_changed_byte_is_damage(void **state)
{
    struct sandbox *box = *state;
    save(box, "a", "1");
    save(box, "a", NULL);
    const char *whole = sandbox_read(box, FILE_NAME);
    for (int at = 0; whole[at]; at++) {
        const char *const spoilt[] = {sandbox_text(box, "%.*s", at, whole),
                                      sandbox_text(box, "%.*s~%s", at, whole, whole + at + 1)};
        for (size_t i = 0; i < COUNT_OF(spoilt); i++) {
            sandbox_write(box, FILE_NAME, spoilt[i]);
            struct error err = open_error(box, "cp", UUID);
            assert_int_equal(err.kind, ERROR_MALFORMED);
            ASSERT_CONTAINS(err.message, FILE_NAME " is damaged");
            ASSERT_CONTAINS(err.message, "Delete that file");
            assert_string_equal(sandbox_read(box, FILE_NAME), spoilt[i]);
        }
    }
    unlink(sandbox_path(box, FILE_NAME));
    assert_string_equal(stored(box), "{}");
}

static void belongs_to_one_index_one_process_and_one_format(void **state)
{
    struct sandbox *box = *state;
    save(box, "a", "1");
    struct checkpoint *held = open_ok(box);
    assert_int_equal(open_error(box, "cp", UUID).kind, ERROR_CONFLICT);
    checkpoint_free(held);

    const char *text = sandbox_read(box, FILE_NAME);
    sandbox_write(box, "cp/flintop-other.checkpoint", text);
    struct error err = open_error(box, "cp", "other");
    ASSERT_CONTAINS(err.message, "names another index");
    err = open_error(box, "cp", "../x");
    ASSERT_CONTAINS(err.message, "not an index's uuid");
    sandbox_write(box, FILE_NAME, sandbox_replace(box, text, "checkpoint 1 ", "checkpoint 2 "));
    err = open_error(box, "cp", UUID);
    ASSERT_CONTAINS(err.message, "upgrade flintop");
}

static void a_commit_costs_its_changes_and_the_file_stays_small(void **state)
{
    struct sandbox *box = *state;
    struct checkpoint *checkpoint = open_ok(box);
    for (int i = 0; i < 2500; i++)
        checkpoint_put(checkpoint, sandbox_text(box, "file-%d", i), "done");
    commit_ok(checkpoint);
    off_t size = file_size(box);
    checkpoint_put(checkpoint, "one", "more");
    commit_ok(checkpoint);
    assert_in_range(file_size(box) - size, 1, 40);

    for (int i = 0; i < 40; i++) {
        checkpoint_put(checkpoint, "big", sandbox_text(box, "%20000d", i));
        commit_ok(checkpoint);
        assert_in_range(file_size(box), 1, 2 * size + 150000);
    }
    checkpoint_free(checkpoint);
    assert_int_equal(json_object_size(sandbox_json(box, "%s", stored(box))), 2502);
}

static void a_full_disk_loses_nothing(void **state)
{
    struct sandbox *box = *state;
    save(box, "a", "1");
    struct checkpoint *checkpoint = open_ok(box);
    checkpoint_put(checkpoint, "b", "2");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)file_size(box) + 5, usual.rlim_max});
    struct error err;
    int appended = checkpoint_commit(checkpoint, &err);
    int rewritten = checkpoint_commit(checkpoint, &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(appended, -1);
    assert_int_equal(rewritten, -1);
    ASSERT_CONTAINS(err.message, "File too large");
    commit_ok(checkpoint);
    checkpoint_free(checkpoint);
    assert_string_equal(stored(box), "{\"a\":\"1\",\"b\":\"2\"}");
}

static void text_that_is_not_utf8_fails_the_commit(void **state)
{
    struct sandbox *box = *state;
    struct checkpoint *checkpoint = open_ok(box);
    checkpoint_put(checkpoint, "good", "1");
    checkpoint_put(checkpoint, "caf\xe9", "1");
    assert_int_equal(checkpoint_commit(checkpoint, NULL), -1);
    checkpoint_free(checkpoint);
    assert_string_equal(stored(box), "{}");
}

static void other_folders_and_files_are_left_alone(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "spark/offsets/0", "v1");
    struct error err = open_error(box, "spark", UUID);
    ASSERT_CONTAINS(err.message, "Spark's checkpoint");
    assert_string_equal(RUN_OK(box, "ls", "-A", "spark")->out, "offsets\n");
    err = open_error(box, "spark/offsets/0/below", UUID);
    ASSERT_CONTAINS(err.message, "is not a folder");
    ASSERT_OK(checkpoint_check_folder(sandbox_path(box, "new/deep"), &err), &err);
    assert_false(test_file_exists(sandbox_path(box, "new")));

    save(box, "a", "1");
    const char *neighbour = sandbox_write(box, "cp/notes.txt", "mine");
    ASSERT_OK(checkpoint_remove(NULL, sandbox_path(box, "cp"), UUID, &err), &err);
    assert_string_equal(RUN_OK(box, "ls", "-A", "cp")->out, "notes.txt\n");
    unlink(neighbour);
    ASSERT_OK(checkpoint_remove(NULL, sandbox_path(box, "cp"), UUID, &err), &err);
    assert_false(test_file_exists(sandbox_path(box, "cp")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(keeps_what_is_committed_and_no_more),
        OFFLINE_TEST(a_commit_torn_at_any_byte_is_dropped),
        OFFLINE_TEST(truncation_or_a_changed_byte_is_damage),
        OFFLINE_TEST(belongs_to_one_index_one_process_and_one_format),
        OFFLINE_TEST(a_commit_costs_its_changes_and_the_file_stays_small),
        OFFLINE_TEST(a_full_disk_loses_nothing),
        OFFLINE_TEST(text_that_is_not_utf8_fails_the_commit),
        OFFLINE_TEST(other_folders_and_files_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
