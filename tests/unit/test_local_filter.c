/* WHERE on a covering index. */
#include <stdlib.h>

#include "tests/unit/fake_host.h"

#define COLUMNS                                                                                      \
    "id int, n int, s string, f float, x double, m decimal(5,2), d date, t timestamp, b boolean, r " \
    "struct<k:bigint>"

static const char rows[] = "{\"id\":1,\"n\":5,\"s\":\"a\",\"f\":0.1,\"x\":0.1,\"m\":1.50,\"d\":\"2024-03-"
                           "04\",\"t\":\"2024-03-04 10:00\","
                           "\"b\":true,\"r\":{\"k\":9007199254740993}}\n"
                           "{\"id\":2,\"n\":-1,\"s\":\"é\",\"f\":0.5,\"x\":-0.0,\"m\":-1.25,\"d\":\"2024-03-"
                           "05\",\"t\":\"2024-03-05\","
                           "\"b\":false,\"r\":{}}\n"
                           "{\"id\":3}\n";

static struct fake *filtered(struct sandbox *box, const char *condition)
{
    struct fake *fake = fake_new(box, "json", COLUMNS, "");
    fake_index(fake, "id");
    fake->index.filter = condition;
    fake_write(fake, "a", rows);
    return fake;
}

static void conditions_choose_the_rows_that_spark_does(void **state)
{
    static const char *const cases[][2] = {
        {"n = 5", "1"},
        {"n == 5 OR n <= -1", "12"},
        {"n != 5", "2"},
        {"NOT n <> 5", "1"},
        {"0 > n", "2"},
        {"n > 4.5 AND n < 5.01", "1"},
        {"n = '5'", "1"},
        {"n < 3000000000", "12"},
        {"n >= 5e0", "1"},
        {"n <=> NULL", "3"},
        {"NOT (n <=> 5)", "23"},
        {"n = NULL OR NOT n = NULL", ""},
        {"n > id", "1"},
        {"n IS NULL", "3"},
        {"r IS NOT NULL AND r.k IS NULL", "2"},
        {"`R`.k > 9007199254740992", "1"},
        {"n IN (5, NULL)", "1"},
        {"n NOT IN (5)", "2"},
        {"n NOT IN (5, NULL)", ""},
        {"n IN ('5', '7')", "1"},
        {"n BETWEEN -1 AND 4", "2"},
        {"n NOT BETWEEN -1 AND 4", "1"},
        {"s > 'z'", "2"},
        {"s IN (\"a\", 'A')", "1"},
        {"s = ''", ""},
        {"f = 0.1", ""},
        {"f = 0.1F", "1"},
        {"f = 0.5", "2"},
        {"f = '0.1'", "1"},
        {"x = 0.1", "1"},
        {"x = 0", "2"},
        {"m = 1.5", "1"},
        {"m < -1.249", "2"},
        {"m > 1", "1"},
        {"m = '1.5'", "1"},
        {"d = '2024-03-04'", "1"},
        {"d IN ('2024-03-05')", "2"},
        {"d < TIMESTAMP '2024-03-04 00:00:01'", "1"},
        {"t = d", "2"},
        {"t > DATE '2024-03-04'", "12"},
        {"t = '2024-03-04T12:00:00+02:00'", "1"},
        {"b", "1"},
        {"NOT b", "2"},
        {"b = false", "2"},
        {"id = 3 OR id = 1 AND n = 0", "3"},
        {"(id = 3 OR id = 1) AND n = 5", "1"},
        {"NOT (n = 5 AND id = 1)", "23"},
        {"NOT (n = 5 OR id = 1)", "2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fake *fake = filtered(*state, cases[i][0]);
        fake_run_ok(fake, REFRESHER_FULL);
        const char *documents = sandbox_dump(*state, fake->documents), *found = "";
        for (int id = 1; id <= 3; id++)
            if (strstr(sandbox_replace(*state, documents, " ", ""), sandbox_text(*state, "\"id\":%d", id)))
                found = sandbox_text(*state, "%s%d", found, id);
        if (!text_equal(found, cases[i][1]))
            FAIL_TEST("%s gave the rows '%s'", cases[i][0], found);
    }
}

static void the_rest_is_refused_by_name(void **state)
{
    const char *const cases[][2] = {
        {"lower(s) = 'a'", "the function lower"},
        {"s LIKE 'a%'", "the keyword LIKE"},
        {"s NOT RLIKE 'a'", "the keyword RLIKE"},
        {"n + 1 = 2", "the operator +"},
        {"n = 1 * 2", "the operator *"},
        {"n IN (SELECT 1)", "SELECT"},
        {"CASE WHEN b THEN b END", "CASE"},
        {"b IS TRUE", "TRUE"},
        {"t > current_date", "current_date"},
        {"s = 1", "s (string) with 1"},
        {"n", "n (int) with TRUE"},
        {"n = 'x'", "x in WHERE does not fit int"},
        {"t IN ('2024-03-05')", "as text"},
        {"nope = 1", "no column or struct field nope"},
        {"n =", "expected"},
        {sandbox_repeat(*state, "(", 5000), "deep"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fake *fake = filtered(*state, cases[i][0]);
        assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
        ASSERT_CONTAINS(fake->failure, cases[i][1]);
    }
}

static void a_row_that_stops_passing_leaves_the_index(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "n int, day int", "");
    fake->table.partition_count = 1;
    fake->index.filter = "n < 10 AND day = 2";
    fake_write(fake, "day=1/a", "1\n");
    fake_write(fake, "day=2/a", "50\n2\n3");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:2,`day`:2},{`n`:3,`day`:2}]");
    fake_append(fake, "day=2/a", "0\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:2,`day`:2}]");
    fake_append(fake, "day=2/a", "4\n");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:2,`day`:2},{`n`:4,`day`:2}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(conditions_choose_the_rows_that_spark_does),
        OFFLINE_TEST(the_rest_is_refused_by_name),
        OFFLINE_TEST(a_row_that_stops_passing_leaves_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
