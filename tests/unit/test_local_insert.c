/* The files that INSERT writes. */
#include "core/base/memory.h"
#include "lib/refresh/hooks.h"
#include "tests/unit/fake_host.h"

#define INSERT(fake, ...)                                                                         \
    hooks_insert(&(fake)->job, &(struct flintop_rows){(const char *[]){__VA_ARGS__},              \
                                                      COUNT_OF(((const char *[]){__VA_ARGS__})) / \
                                                          (fake)->table.column_count})

static void inserted_rows_read_back(void **state)
{
    static const char *const tables[][2] = {
        {"csv", "multiLine=true"},
        {"csv", "multiLine=true&header=true&sep=\\t&escape=\"&nullValue=NA&compression=gzip"},
        {"csv", "multiLine=true&encoding=UTF-16&timeZone=UTC&timestampFormat=d MMM yyyy, hh:mm:ss a XXX"},
        {"json", "timestampFormat=dd/MM/yy \"HH:mm:ss\""},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        struct fake *fake = fake_new(*state, tables[i][0], "s string, at timestamp, p string", tables[i][1]);
        fake->table.partition_count = 1;
        assert_int_equal(
            INSERT(fake, " é,\t\"\\\n\\", "2024-03-04 17:06:07+01:00", "a/b=%", NULL, NULL, NULL), 0);
        fake_run_ok(fake, REFRESHER_FULL);
        ASSERT_DOCUMENTS(
            fake, "[{`s`:` é,\\t\\`\\\\\\n\\\\`,`at`:`2024-03-04T16:06:07.000000+0000`,`p`:`a/b=%`},{}]");
        assert_true(test_file_exists(sandbox_path(*state, "table/p=a%2Fb%3D%25")));
    }
    struct fake *fake = fake_new(*state, "json", "r struct<a:int,b:array<date>>", "");
    assert_int_equal(INSERT(fake, "{\"b\":[\"2024-01-02\"]}", "[1,null]"), 0);
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`r`:{`b`:[`2024-01-02`]}},{`r`:{`a`:1}}]");
}

static void a_bad_value_inserts_nothing(void **state)
{
    static const char *const cases[][5] = {
        {"csv", "v int", "", "x", "row 2, column v: 'x' does not fit int"},
        {"csv", "v int", "", "", "does not fit int"},
        {"csv", "v varchar(2)", "", "abc", "longer"},
        {"csv", "v string", "", "a\nb", "multiLine"},
        {"csv", "v string", "quote=", "a,b", "quote"},
        {"csv", "v string", "encoding=ISO-8859-1", "東", "encoding"},
        {"csv", "v string", "pathGlobFilter=*.log", "a", "pathGlobFilter"},
        {"csv", "v timestamp", "timestampFormat=yyyy-MM-dd", "2024-01-01 10:00:00", "timestampFormat"},
        {"json", "v struct<a:int>", "", "{\"b\":1}", "no field 'b'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fake *fake = fake_new(*state, cases[i][0], cases[i][1], cases[i][2]);
        assert_int_equal(INSERT(fake, NULL, cases[i][3]), -1);
        ASSERT_CONTAINS(fake->failure, cases[i][4]);
        assert_false(test_file_exists(fake->table.location));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(inserted_rows_read_back),
        OFFLINE_TEST(a_bad_value_inserts_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
