/* Rows are deleted only on proof that their file is gone, and every deletion is told. */
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "tests/support/other_file_system.h"
#include "tests/unit/fake_host.h"

#define ALL "[{`n`:1},{`n`:2},{`n`:3}]"

static struct fake *indexed(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "n int", "");
    fake_write(fake, "a", "1\n2\n");
    fake_write(fake, "p=1/b", "3\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    return fake;
}

static void move(struct fake *fake, const char *from, const char *to)
{
    assert_int_equal(rename(sandbox_path(fake->box, from), sandbox_path(fake->box, to)), 0);
}

static void link_to(struct fake *fake, const char *target, const char *name)
{
    assert_int_equal(symlink(sandbox_path(fake->box, target), sandbox_path(fake->box, name)), 0);
}

static void assert_refused(struct fake *fake, const char *named)
{
    json_t *before = sandbox_keep_json(fake->box, json_deep_copy(fake->documents));
    /* A refusal must leave nothing behind that lets the next refresh through. */
    for (int i = 0; i < 4; i++) {
        assert_int_equal(fake_run(fake, i % 2 ? REFRESHER_FULL : REFRESHER_INCREMENTAL), -1);
        ASSERT_CONTAINS(fake->failure, named);
        ASSERT_CONTAINS(fake->failure, "--force");
        assert_int_equal(fake->retry, FLINTOP_RETRY_HELPS);
        ASSERT_JSON_EQUAL(fake->documents, before);
    }
}

static void run_forced(struct fake *fake)
{
    fake->job.force = true;
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    fake->job.force = false;
}

static void vanish_at_first_write(struct fake *fake)
{
    if (fake->writes == 1)
        move(fake, "table", "away");
}

static void a_location_that_vanishes_in_a_pass_costs_no_row(void **state)
{
    for (int full = 0; full < 2; full++) {
        struct fake *fake = indexed(state);
        fake_append(fake, "a", "4\n");
        fake_append(fake, "p=1/b", "5\n");
        fake->on_write = vanish_at_first_write;
        assert_int_equal(fake_run(fake, full ? REFRESHER_FULL : REFRESHER_INCREMENTAL), -1);
        ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2},{`n`:3},{`n`:4}]");
        fake->on_write = NULL;
        move(fake, "away", "table");
        fake_run_ok(fake, REFRESHER_INCREMENTAL);
        ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2},{`n`:3},{`n`:4},{`n`:5}]");
    }
}

static void a_first_refresh_that_loses_its_location_fails(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "n int", "");
    fake_write(fake, "a", "1\n");
    fake_write(fake, "b", "2\n");
    fake->on_write = vanish_at_first_write;
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
}

static void remove_second_file(struct fake *fake)
{
    unlink(sandbox_path(fake->box, "table/p=1/b"));
}

static void a_file_that_is_removed_in_a_pass_loses_its_rows(void **state)
{
    struct fake *fake = indexed(state);
    fake->on_write = remove_second_file;
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2}]");
}

static void an_empty_location_on_another_file_system_is_a_lost_mount(void **state)
{
    struct fake *fake = indexed(state);
    test_folder_remove(fake->table.location);
    link_to(fake, other_file_system(*state), "table");
    assert_refused(fake, "another file system");
    run_forced(fake);
    ASSERT_DOCUMENTS(fake, "[]");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
}

static void a_table_may_move_to_another_file_system(void **state)
{
    struct fake *fake = indexed(state);
    move(fake, "table", "old");
    link_to(fake, other_file_system(*state), "table");
    const char *path = fake_write(fake, "a", "1\n2\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2}]");
    unlink(path);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[]");
}

static void a_partition_can_be_a_lost_mount(void **state)
{
    struct fake *fake = indexed(state);
    link_to(fake, other_file_system(*state), "table/p=2");
    fake_write(fake, "p=2/c", "4\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    move(fake, "table/p=2", "unmounted");
    test_folder_make(sandbox_path(*state, "table/p=2"));
    assert_refused(fake, "table/p=2");
    test_folder_remove(sandbox_path(*state, "table/p=2"));
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, ALL);
}

/* A test cannot mount, so the record is made to say that the location was a mount point. */
static void a_file_written_into_a_bare_mount_point_does_not_empty_the_index(void **state)
{
    struct fake *fake = indexed(state);
    json_object_set_new(fake->checkpoint, sandbox_text(*state, "folders:file://%s", fake->table.location),
                        json_sprintf("1 1 1 file://%s", fake->table.location));
    test_folder_remove(fake->table.location);
    fake_write(fake, "new", "9\n");
    assert_refused(fake, "nothing is mounted");
    run_forced(fake);
    ASSERT_DOCUMENTS(fake, "[{`n`:9}]");
}

static void a_folder_exchanged_for_an_empty_one_is_not_emptied(void **state)
{
    struct fake *fake = indexed(state);
    move(fake, "table", "aside");
    test_folder_make(fake->table.location);
    assert_refused(fake, "/aside");

    /* Unless it was created as the refusal of a missing location advises. */
    test_folder_remove(fake->table.location);
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    test_folder_make(fake->table.location);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[]");
}

static void a_folder_emptied_on_purpose_empties_the_index(void **state)
{
    for (int way = 0; way < 3; way++) {
        struct fake *fake = indexed(state);
        unlink(sandbox_path(*state, "table/a"));
        unlink(sandbox_path(*state, "table/p=1/b"));
        if (way == 1) {
            test_folder_remove(fake->table.location);
            test_folder_make(fake->table.location);
        } else if (way == 2) { /* release 0.1.0 kept no such record */
            assert_int_equal(json_object_del(fake->checkpoint,
                                             sandbox_text(*state, "folders:file://%s", fake->table.location)),
                             0);
        }
        fake_run_ok(fake, REFRESHER_INCREMENTAL);
        ASSERT_DOCUMENTS(fake, "[]");
        ASSERT_CONTAINS(fake->warnings, "deleted 3 rows");
    }
}

static void a_checkpoint_lost_with_the_mount_does_not_empty_the_index(void **state)
{
    struct fake *fake = indexed(state);
    test_folder_remove(fake->table.location);
    test_folder_make(fake->table.location);
    json_object_clear(fake->checkpoint);
    assert_refused(fake, fake->table.location);
    run_forced(fake);
    ASSERT_DOCUMENTS(fake, "[]");
    ASSERT_CONTAINS(fake->warnings, "deleted 3 rows");
}

static void a_link_whose_target_is_gone_keeps_its_rows(void **state)
{
    static const char *const linked[] = {"table/a", "table/p=1"};
    for (size_t i = 0; i < COUNT_OF(linked); i++) {
        struct fake *fake = indexed(state);
        const char *target = sandbox_text(*state, "target%zu", i);
        move(fake, linked[i], target);
        link_to(fake, target, linked[i]);
        link_to(fake, "never-there", "table/idle");
        fake_run_ok(fake, REFRESHER_INCREMENTAL);
        ASSERT_CONTAINS(fake->warnings, "table/idle");
        test_folder_remove(sandbox_path(*state, target));
        assert_refused(fake, linked[i]);
        ASSERT_DOCUMENTS(fake, ALL);
        if (i) {
            unlink(sandbox_path(*state, "table/idle"));
            json_object_clear(fake->checkpoint);
            assert_refused(fake, linked[i]);
            run_forced(fake);
        } else {
            unlink(sandbox_path(*state, linked[i]));
        }
        fake_run_ok(fake, REFRESHER_INCREMENTAL);
        ASSERT_DOCUMENTS(fake, i ? "[{`n`:1},{`n`:2}]" : "[{`n`:3}]");
    }
}

static void deletions_are_told_by_file(void **state)
{
    struct fake *fake = indexed(state);
    fake_write(fake, "with space", "4\n5\n6\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_LACKS(fake->warnings, "delet");
    unlink(sandbox_path(*state, "table/with space"));
    fake_write(fake, "a", "1\n");
    json_object_set_new(fake->documents, "stray", json_object());
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    const char *summary = strstr(fake->warnings, "deleted 5 rows");
    ASSERT_CONTAINS(summary, sandbox_text(*state, "3 of %s/with space", fake->table.location));
    ASSERT_CONTAINS(summary, sandbox_text(*state, "1 of %s/a", fake->table.location));
}

/* Each step comes when the stream is about to sleep until its rescan. */
static bool play_losses(struct fake *fake, int fd, int64_t timeout_ms)
{
    if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, timeout_ms < 2000 ? (int)timeout_ms : 0) > 0 ||
        timeout_ms < 2000)
        return true;
    int step = fake->step++;
    if (step)
        ASSERT_DOCUMENTS(fake, "[{`n`:1}]");
    assert_int_equal(fake->waiting[0] != '\0', step == 2 || step == 3);
    if (step == 0) {
        fake_write(fake, "deep/er/a", "1\n");
    } else if (step == 1) { /* so far above the location that inotify tells only of the write */
        move(fake, "table", "away");
        sandbox_write(fake->box, "away/deep/er/a", "1\n");
    } else if (step == 2) {
        test_folder_make(sandbox_path(fake->box, "next/deep"));
        link_to(fake, other_file_system(fake->box), "next/deep/er");
        move(fake, "next", "table");
    } else if (step == 3) {
        move(fake, "table/deep/er", "bare");
        move(fake, "away/deep/er", "table/deep/er");
    }
    return step < 4;
}

static void a_stream_waits_for_its_source_even_if_its_start_was_forced(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "n int", "");
    fake->table.location = sandbox_path(*state, "table/deep/er");
    test_folder_make(fake->table.location);
    fake->job.force = true;
    fake->on_wait = play_losses;
    fake_run_ok(fake, REFRESHER_STREAMING);
    assert_int_equal(fake->step, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(a_location_that_vanishes_in_a_pass_costs_no_row),
        OFFLINE_TEST(a_first_refresh_that_loses_its_location_fails),
        OFFLINE_TEST(a_file_that_is_removed_in_a_pass_loses_its_rows),
        OFFLINE_TEST(an_empty_location_on_another_file_system_is_a_lost_mount),
        OFFLINE_TEST(a_table_may_move_to_another_file_system),
        OFFLINE_TEST(a_partition_can_be_a_lost_mount),
        OFFLINE_TEST(a_file_written_into_a_bare_mount_point_does_not_empty_the_index),
        OFFLINE_TEST(a_folder_exchanged_for_an_empty_one_is_not_emptied),
        OFFLINE_TEST(a_folder_emptied_on_purpose_empties_the_index),
        OFFLINE_TEST(a_checkpoint_lost_with_the_mount_does_not_empty_the_index),
        OFFLINE_TEST(a_link_whose_target_is_gone_keeps_its_rows),
        OFFLINE_TEST(deletions_are_told_by_file),
        OFFLINE_TEST(a_stream_waits_for_its_source_even_if_its_start_was_forced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
