/* CREATE warns of the columns that Spark misreads from a covering index. flint/test_queries shows which. */
#include "tests/integration/spark_rig.h"

#define WAY_OUT "spark.flint.optimizer.covering.enabled=false"

static void create_table(struct sandbox *box)
{
    SQL_OK(box,
           "CREATE TABLE default.t (n INT, real DOUBLE, at TIMESTAMP, day DATE, word VARCHAR(9), raw BINARY, "
           "price DECIMAL(9, 2), tags ARRAY<STRING>, req STRUCT<port: INT>, labels MAP<STRING, INT>, "
           "wall TIMESTAMP_NTZ) USING json LOCATION '%s'",
           sandbox_path(box, "t"));
}

static void a_local_index_names_exactly_the_misread_columns(void **state)
{
    struct sandbox *box = *state;
    create_table(box);

    const char *said =
        SAID(SQL(box, "CREATE INDEX i ON default.t (n, price, tags, at, req, labels, wall)"), 0);
    ASSERT_CONTAINS(said, " uses price, tags, req, labels, wall;");
    ASSERT_CONTAINS(said, WAY_OUT);
    assert_true(os_state_is(box, sandbox_index(box, "t_i_index"), "active"));
}

static void other_columns_and_kinds_draw_no_warning(void **state)
{
    struct sandbox *box = *state;
    create_table(box);

    ASSERT_LACKS(SAID(SQL(box, "CREATE INDEX i ON default.t (n, real, at, day, word, raw, req.port)"), 0),
                 WAY_OUT);
    ASSERT_LACKS(SAID(SQL(box, "CREATE SKIPPING INDEX ON default.t (price MIN_MAX)"), 0), WAY_OUT);
}

static const char *planned(struct sandbox *box, const char *statement)
{
    return SAID(FLINTOP(box, "sql", "--dry-run", statement), 0);
}

static void on_spark_the_types_are_unknown_and_the_warning_lists_them(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");

    const char *said = planned(box, "CREATE INDEX i ON default.t (n)");
    ASSERT_CONTAINS(said, "DECIMAL, ARRAY, STRUCT, MAP or TIMESTAMP_NTZ");
    ASSERT_CONTAINS(said, WAY_OUT);
    ASSERT_LACKS(planned(box, "CREATE SKIPPING INDEX ON default.t (n MIN_MAX)"), WAY_OUT);
    ASSERT_LACKS(planned(box, "CREATE MATERIALIZED VIEW default.v AS SELECT n FROM t"), WAY_OUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_local_index_names_exactly_the_misread_columns),
        SANDBOX_TEST(other_columns_and_kinds_draw_no_warning),
        SANDBOX_TEST(on_spark_the_types_are_unknown_and_the_warning_lists_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
