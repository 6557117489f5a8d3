/* Which files make up a table. */
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "tests/unit/fake_host.h"

static void a_checkpoint_among_the_files_is_not_read(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "id int", "");
    fake_write(fake, "flintop-a.csv", "1\n");
    fake_write(fake, "flintop-uuid.checkpoint", "x\n");
    fake_write(fake, "flintop-uuid.checkpoint.new", "x\n");
    fake_write(fake, "flintop-uuid.lock", "x\n");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`id`:1}]");
}

static void files_are_chosen_as_spark_does(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "id int, day date", "");
    fake->table.partition_count = 1;
    static const char *const others[] = {
        "_SUCCESS",  "day=2024-01-01/.a.crc", "day=2024-01-01/a._COPYING_", "_temporary/day=2024-01-01/a",
        "stray.csv", "old/day=2024-01-01/a"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        fake_write(fake, others[i], "9\n");
    fake_write(fake, "DAY=2024-01-02/a.csv", "1\n");
    fake_write(fake, "day=2024-01-03/empty.csv", "");
    assert_int_equal(symlink("..", sandbox_path(*state, "table/day=2024-01-03/loop=1")), 0);
    assert_int_equal(mkfifo(sandbox_path(*state, "table/day=2024-01-03/pipe"), 0600), 0);
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`id`:1,`day`:`2024-01-02`}]");
    ASSERT_CONTAINS(fake->warnings, "stray.csv");
    ASSERT_CONTAINS(fake->warnings, "recursiveFileLookup");
    ASSERT_LACKS(fake->warnings, "_SUCCESS");
    fake_write(fake, "day=monday/a.csv", "2\n");
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "day=monday does not fit date");

    fake = fake_new(*state, "csv", "id int", "recursiveFileLookup=true&pathGlobFilter=*.csv");
    const char *path = fake_write(fake, "deep/er/a.csv", "1\n");
    fake_write(fake, "README", "words\n");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`id`:1}]");
    fake->table.location = path;
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`id`:1}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(a_checkpoint_among_the_files_is_not_read),
        OFFLINE_TEST(files_are_chosen_as_spark_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
