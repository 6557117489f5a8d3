/* flintop_driver.py, on a stand-in for PySpark. */
#include <stdlib.h>

#include "command/command.h"
#include "tests/support/support.h"

static struct program *run_driver(struct sandbox *box, const char *statement)
{
    char *encoded = command_encode_statement(statement);

    sandbox_keep(box, encoded, free);
    return RUN(box, "env", sandbox_text(box, "FLINTOP_DRIVER_FILE=%s", sandbox_path(box, "driver")),
               "python3", sandbox_source(box, "tests/tools/pyspark_standin.py"),
               sandbox_source(box, "plugins/spark/flintop_driver.py"), encoded);
}

static void a_statement_is_decoded_and_the_jvm_is_ended_after_it(void **state)
{
    struct program *driver = ASSERT_EXIT(run_driver(*state, "REFRESH INDEX `é $(x)` ON t"), 0);

    assert_string_equal(driver->out, "sql: REFRESH INDEX `é $(x)` ON t\nflintop: the statement has run\n"
                                     "the JVM exits with 0\n");
}

static void a_failed_stream_is_reported_by_its_innermost_exception(void **state)
{
    struct program *driver = ASSERT_EXIT(run_driver(*state, "RECOVER INDEX JOB i"), 1);

    ASSERT_CONTAINS(driver->out, "awaitMonitor");
    ASSERT_CONTAINS(driver->err,
                    "flintop-cause: java.lang.NumberFormatException: For input string: \"xx\"\n");
    assert_string_equal(sandbox_read(*state, "driver"), "flintop-driver 1\nstreaming\nfinished\n");
}

static void a_driver_whose_jvm_dies_has_not_finished_and_names_no_cause(void **state)
{
    assert_string_equal(ASSERT_EXIT(run_driver(*state, "DIE"), 1)->err, "");
    assert_string_equal(sandbox_read(*state, "driver"), "flintop-driver 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(a_statement_is_decoded_and_the_jvm_is_ended_after_it),
        OFFLINE_TEST(a_failed_stream_is_reported_by_its_innermost_exception),
        OFFLINE_TEST(a_driver_whose_jvm_dies_has_not_finished_and_names_no_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
