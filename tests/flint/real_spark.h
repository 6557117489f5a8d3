/* Real Flint on real PySpark behind the `spark` plugin, and a table for it to index. */
#ifndef TESTS_FLINT_REAL_SPARK_H
#define TESTS_FLINT_REAL_SPARK_H

#include <stdlib.h>

#include "tests/support/support.h"

/* For anything that starts a JVM or waits for a batch. */
#define SPARK_LIMIT_MS 600000
#define SPARK_WAIT(condition) WAIT_WITHIN(SPARK_LIMIT_MS, condition)

/* A sandbox whose Spark has the table default.events (id INT, name STRING), in CSV files, with none yet. */
int spark_setup(void **state);
/* Also ends the JVMs that are left, and prints the jobs' logs. */
int spark_teardown(void **state);
#define SPARK_TEST(test) cmocka_unit_test_setup_teardown(test, spark_setup, spark_teardown)
/* Runs the tests, or those that match the pattern in TEST_CASE, since each takes a minute or more. */
#define RUN_SPARK_TESTS(tests, group_setup) \
    (cmocka_set_test_filter(getenv("TEST_CASE")), cmocka_run_group_tests(tests, group_setup, NULL))

/* Adds "KEY VALUE" to the settings of every later JVM; the last value of a key counts. */
void spark_set(struct sandbox *box, const char *format, ...) TEST_PRINTF(2, 3);
/* Adds a CREATE TABLE, on one line, that every later JVM runs first. */
void spark_declare(struct sandbox *box, const char *format, ...) TEST_PRINTF(2, 3);
/* As --jars does in the manual's example. */
void spark_set_jars(struct sandbox *box, bool with_flint);
const char *spark_submit_path(struct sandbox *box);
/* For spark-submit's --properties-file. */
const char *spark_settings_path(struct sandbox *box);

/* As FLINTOP() and SQL(), but they wait longer and check the exit status.
 * They return standard output and error together. */
#define ON_SPARK(box, status, ...) spark_expect(FLINTOP_START((box), __VA_ARGS__), (status))
#define SQL_ON_SPARK(box, status, ...) \
    ON_SPARK((box), (status), "sql", "--yes", sandbox_text((box), __VA_ARGS__))
const char *spark_expect(struct program *program, int status);

/* The Spark JVMs of this sandbox: how many there are, and the pid of the only one. */
size_t spark_jvm_count(struct sandbox *box);
pid_t spark_only_jvm(struct sandbox *box);
/* Waits until there are that many, and as many of flintop's jobs. */
void spark_await_jobs(struct sandbox *box, size_t count);

/* Adds a file with the ids from `first` to `last` to default.events, and returns its path. */
const char *events_add(struct sandbox *box, int first, int last);
/* Waits for at least that many rows, then checks that the index has each of the ids 1 to `last` once, with
 * its name. */
void events_expect(struct sandbox *box, const char *index, int last);

/* The folder "checkpoints/NAME" of the sandbox, as an option for WITH. */
const char *checkpoint_option(struct sandbox *box, const char *name);
/* What `flintop describe --json` says. */
json_t *described(struct sandbox *box, const char *index);
/* Runs the statements, which end with NULL, in one JVM. compare_queries.py says what it gives for each. */
json_t *spark_compare_queries(struct sandbox *box, const char *const *statements);

#endif
