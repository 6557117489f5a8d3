/* The index ends up equal to the files, whatever happens to them and to the job. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "tests/unit/fake_host.h"

static struct fake *numbers(void **state)
{
    return fake_new(*state, "csv", "n int", "");
}

static void a_full_refresh_mirrors_the_source_and_is_never_empty(void **state)
{
    struct fake *fake = numbers(state);
    const char *gone = fake_write(fake, "a", "1\n2\n");
    fake_write(fake, "b", "3\n4\n");
    fake_run_ok(fake, REFRESHER_FULL);
    assert_int_equal(fake->done, 8);
    assert_int_equal(fake->total, 8);
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2},{`n`:3},{`n`:4}]");
    assert_int_equal(fake->sweeps, 0);

    unlink(gone);
    fake_date(fake_write(fake, "b", "5"), 0);
    json_object_set_new(fake->documents, "foreign", json_object());
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`n`:5}]");
    assert_true(fake->fewest_documents > 0);
}

static void incremental_takes_only_what_is_new(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "n int, s string", "header=true");
    fake_write(fake, "a", "s,n\nx,1\ny,2");
    fake_append_zipped(fake, "b.gz", "n,s\n3,z\n");
    fake_run_ok(fake, REFRESHER_FULL);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    assert_int_equal(fake->writes + fake->commits, 0);

    fake_append(fake, "a", "2\nw,4\n");
    fake_append_zipped(fake, "b.gz", "5,v\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake,
                     "[{`n`:1,`s`:`x`},{`n`:22,`s`:`y`},{`n`:3,`s`:`z`},{`n`:4,`s`:`w`},{`n`:5,`s`:`v`}]");
    assert_int_equal(fake->writes, 3);
    assert_int_equal(fake->commits, 1);

    fake_append(fake, "a", "u,bad\n");
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    ASSERT_CONTAINS(fake->failure, "line 5, column 2");
    assert_int_equal(fake->retry, FLINTOP_RETRY_FUTILE);
}

static void a_half_written_record_waits_but_not_for_ever(void **state)
{
    struct fake *fake = fake_new(*state, "json", "n int", "");
    const char *path = fake_write(fake, "a", "{\"n\":1}\n{\"n\":");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:1}]");
    ASSERT_CONTAINS(fake->warnings, "line 2");
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    assert_int_equal(fake->retry, FLINTOP_RETRY_HELPS);
    fake_date(path, 7200);
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    fake_date(fake_append(fake, "a", "2}"), -3600);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2}]");
}

/* As when a log is trimmed from its head. */
static void a_half_written_record_keeps_no_row_of_an_older_file(void **state)
{
    struct fake *fake = fake_new(*state, "json", "n int", "");
    fake_write(fake, "a", "{\"n\":1}\n{\"n\":2}\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    fake_write(fake, "a", "{\"n\":2}\n{\"n\":");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:2}]");
}

static void a_header_is_noticed_in_a_file_that_was_first_seen_empty(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "name string", "");
    fake_write(fake, "a", "");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    fake_append(fake, "a", "name\nx\n");
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    ASSERT_CONTAINS(fake->failure, "header 'true'");
}

/* More than the reader's window. */
static void write_many(struct fake *fake, const char *line)
{
    struct buffer text = {0};
    for (int i = 0; i < 70; i++)
        buffer_add(&text, line);
    fake_write(fake, "a", buffer_text(&text));
    buffer_free(&text);
}

static void rewrite_once(struct fake *fake)
{
    if (!fake->step++)
        write_many(fake, sandbox_text(fake->box, "%997s2,\n", ""));
}

static void grow(struct fake *fake)
{
    fake_append(fake, "a", "3,\n");
}

static void a_file_rewritten_under_the_reader_is_read_again(void **state)
{
    struct fake *fake = NULL;
    /* The record at the edge of the window is torn, and with the second type malformed as well. */
    for (int i = 0; i < 2; i++) {
        fake = fake_new(*state, "csv", i ? "n int, padding boolean" : "n int, padding string", "");
        write_many(fake, sandbox_text(*state, "1,%1100s\n", ""));
        fake->on_write = rewrite_once;
        fake_run_ok(fake, REFRESHER_INCREMENTAL);
        assert_int_equal(json_object_size(fake->documents), 70);
        ASSERT_LACKS(sandbox_replace(*state, sandbox_dump(*state, fake->documents), " ", ""), "\"n\":1");
    }

    /* Mere growth excuses no bad row. */
    fake_append(fake, "a", "3,\nbad,\n");
    fake->on_write = grow;
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    ASSERT_CONTAINS(fake->failure, "line 72");
}

/* The folder is moved whole, so the old file returns with the very stamp that the checkpoint has. */
static void a_kill_then_the_old_files_return(void **state)
{
    static const char *const indices[] = {"n", "n:MIN_MAX"};
    for (size_t kind = 0; kind < COUNT_OF(indices); kind++) {
        for (int call = 1; call <= 6; call++) {
            struct fake *fake = numbers(state);
            const char *aside = sandbox_path(*state, "aside");
            fake_index(fake, indices[kind]);
            fake_write(fake, "a", "1\n2\n");
            fake_write(fake, "b", "3\n");
            fake_run_ok(fake, REFRESHER_INCREMENTAL);
            json_t *before = sandbox_keep_json(*state, json_deep_copy(fake->documents));
            assert_int_equal(rename(fake->table.location, aside), 0);
            fake_write(fake, "a", "7\n8\n9\n");
            fake->calls_left = call;
            fake_run(fake, REFRESHER_INCREMENTAL);
            test_folder_remove(fake->table.location);
            assert_int_equal(rename(aside, fake->table.location), 0);
            fake_run_ok(fake, REFRESHER_INCREMENTAL);
            ASSERT_JSON_EQUAL(fake->documents, before);
        }
    }
}

static void change_a_file(struct fake *fake, unsigned short seed[3])
{
    const char *name = sandbox_text(fake->box, "%ld", nrand48(seed) % 3), *text = "";
    const char *path = sandbox_text(fake->box, "%s/%s", fake->table.location, name);
    for (long rows = nrand48(seed) % 4; rows > 0; rows--)
        text = sandbox_text(fake->box, "%s%ld%s", text, nrand48(seed) % 10, nrand48(seed) % 4 ? "\n" : "");
    long change = nrand48(seed) % 6;
    if (change == 0)
        unlink(path);
    else if (change == 1)
        (void)rename(path, sandbox_text(fake->box, "%s/%ld", fake->table.location, nrand48(seed) % 3));
    else if (change == 2 && truncate(path, 0) == 0)
        fake_date(path, 60);
    else if (change == 3)
        fake_write(fake, name, text);
    else
        fake_append(fake, name, text);
}

static void random_changes_and_kills_end_like_a_fresh_build(void **state)
{
    static const char *const indices[] = {"n", "n:VALUE_SET"};
    unsigned short seed[3] = {6, 6, 6};
    for (size_t kind = 0; kind < COUNT_OF(indices); kind++) {
        struct fake *fresh = fake_new(*state, "csv", "n string", ""),
                    *fake = fake_new(*state, "csv", "n string", "");
        fake_index(fresh, indices[kind]);
        fake_index(fake, indices[kind]);
        fake_index_options(fake, "extra_options={\"glue.default.things\":{\"maxFilesPerTrigger\":2}}");
        fake_write(fake, "0", "");
        for (int round = 0; round < 50; round++) {
            for (int kill = 0; kill < 2; kill++) {
                change_a_file(fake, seed);
                change_a_file(fake, seed);
                fake->calls_left = 1 + (int)(nrand48(seed) % 5);
                fake_run(fake, nrand48(seed) % 4 ? REFRESHER_INCREMENTAL : REFRESHER_FULL);
            }
            change_a_file(fake, seed);
            fake_run_ok(fake, REFRESHER_INCREMENTAL);
            ASSERT_LACKS(fake->warnings, "the index lacks");
            json_object_clear(fresh->documents);
            json_object_clear(fresh->checkpoint);
            fake_run_ok(fresh, REFRESHER_FULL);
            ASSERT_JSON_EQUAL(fake->documents, fresh->documents);
        }
    }
}

static void lost_documents_and_checkpoints_are_made_good(void **state)
{
    struct fake *fake = numbers(state);
    const char *gone = fake_write(fake, "a", "1\n");
    fake_write(fake, "b", "2\n");
    json_object_set_new(fake->checkpoint, "another plugin's", json_string("own"));
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    assert_int_equal(json_object_size(fake->checkpoint), 4);

    json_object_clear(fake->documents);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2}]");
    ASSERT_CONTAINS(fake->warnings, "lacks 2");

    json_object_clear(fake->checkpoint);
    unlink(gone);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:2}]");

    json_object_set_new(fake->checkpoint, sandbox_text(*state, "files:file://%s/b", fake->table.location),
                        json_string("3 new"));
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    ASSERT_CONTAINS(fake->failure, "newer flintop");
    fake_run_ok(fake, REFRESHER_FULL);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:2}]");
}

static void a_table_defined_anew_is_read_anew(void **state)
{
    struct fake *fake = numbers(state);
    fake_write(fake, "a", "1\n2\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    fake->table.options = (struct flintop_pairs){&(struct flintop_pair){"nullValue", "1"}, 1};
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{},{`n`:2}]");
}

static void a_vanished_location_does_not_empty_the_index(void **state)
{
    struct fake *fake = numbers(state);
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_CONTAINS(fake->warnings, "does not exist yet");
    fake_write(fake, "a", "1\n");
    fake_run_ok(fake, REFRESHER_FULL);
    test_folder_remove(fake->table.location);
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_DOCUMENTS(fake, "[{`n`:1}]");
    test_folder_make(fake->table.location);
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[]");
}

/* Makes the next change whenever the stream is about to sleep until its rescan, so only inotify can tell. */
static bool play_changes(struct fake *fake, int fd, int64_t timeout_ms)
{
    struct pollfd news = {fd, POLLIN, 0};
    if (poll(&news, 1, timeout_ms < 2000 ? (int)timeout_ms : 0) > 0 || timeout_ms < 2000)
        return true;
    switch (fake->step++) {
    case 0:
        fake_write(fake, "p=1/a", "1\n");
        break;
    case 1:
        ASSERT_DOCUMENTS(fake, "[{`n`:1}]");
        fake_date(fake_append(fake, "p=1/a", "2"), 0);
        break;
    case 2:
        ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2}]");
        fake_append(fake, "p=1/a", "3\n");
        fake_write(fake, "p=2/b", "4\n");
        break;
    case 3:
        ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:23},{`n`:4}]");
        unlink(sandbox_path(fake->box, "table/p=1/a"));
        break;
    case 4:
        ASSERT_DOCUMENTS(fake, "[{`n`:4}]");
        assert_int_equal(rename(fake->table.location, sandbox_path(fake->box, "aside")), 0);
        break;
    case 5:
        ASSERT_DOCUMENTS(fake, "[{`n`:4}]");
        fake_write(fake, "c", "5\n");
        break;
    default:
        ASSERT_DOCUMENTS(fake, "[{`n`:5}]");
        return false;
    }
    return true;
}

static void a_stream_follows_changes_without_polling(void **state)
{
    struct fake *fake = numbers(state);
    fake->on_wait = play_changes;
    fake_run_ok(fake, REFRESHER_STREAMING);
    assert_int_equal(fake->step, 7);
}

static bool count_triggers(struct fake *fake, int fd, int64_t timeout_ms)
{
    assert_int_equal(fd, -1);
    assert_in_range(timeout_ms, 3000000, 3600000);
    assert_int_equal(json_object_size(fake->documents), fake->step ? 3 : 2);
    return !fake->step++;
}

static void a_stream_keeps_its_interval_and_batch_size(void **state)
{
    struct fake *fake = numbers(state);
    fake_write(fake, "a", "1\n");
    fake_write(fake, "b", "2\n");
    fake_write(fake, "c", "3\n");
    fake_index_options(fake, "extra_options={\"glue.default.things\":{\"maxFilesPerTrigger\":\"2\"}}");
    fake->index.refresh_interval_ms = 3600000;
    fake->on_wait = count_triggers;
    fake_run_ok(fake, REFRESHER_STREAMING);
    assert_int_equal(fake->step, 2);

    json_object_clear(fake->checkpoint);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    assert_int_equal(fake->writes, 3);
    assert_int_equal(fake->commits, 2);
}

/* Killed between the commits that mark them, some files are suspect and others are not. */
static void a_pass_over_many_files_commits_in_parts(void **state)
{
    const int files = 5001;
    struct fake *fake = fake_new(*state, "csv", "n int", "");
    for (int i = 0; i < files; i++)
        fake_write(fake, sandbox_text(*state, "%d", i), "1\n");
    fake_run_ok(fake, REFRESHER_FULL);
    assert_int_equal(fake->commits, 2);
    fake_write(fake, "0", "2\n3\n");
    fake->calls_left = 2;
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    assert_int_equal(count_in(sandbox_dump(*state, fake->checkpoint), "\"1 S "), files - 1);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    assert_int_equal(json_object_size(fake->documents), files + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(a_full_refresh_mirrors_the_source_and_is_never_empty),
        OFFLINE_TEST(incremental_takes_only_what_is_new),
        OFFLINE_TEST(a_half_written_record_waits_but_not_for_ever),
        OFFLINE_TEST(a_half_written_record_keeps_no_row_of_an_older_file),
        OFFLINE_TEST(a_header_is_noticed_in_a_file_that_was_first_seen_empty),
        OFFLINE_TEST(a_file_rewritten_under_the_reader_is_read_again),
        OFFLINE_TEST(a_kill_then_the_old_files_return),
        OFFLINE_TEST(random_changes_and_kills_end_like_a_fresh_build),
        OFFLINE_TEST(lost_documents_and_checkpoints_are_made_good),
        OFFLINE_TEST(a_table_defined_anew_is_read_anew),
        OFFLINE_TEST(a_vanished_location_does_not_empty_the_index),
        OFFLINE_TEST(a_stream_follows_changes_without_polling),
        OFFLINE_TEST(a_stream_keeps_its_interval_and_batch_size),
        OFFLINE_TEST(a_pass_over_many_files_commits_in_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
