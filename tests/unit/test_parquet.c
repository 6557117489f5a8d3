/* Parquet files as Spark, Arrow and DuckDB write them, whole and damaged. */
#include "lib/formats/parquet/duckdb.h"
#include "tests/support/parquet.h"
#include "tests/unit/fake_host.h"

#define COLUMNS                                                                                          \
    "id int, big bigint, tiny tinyint, ok boolean, ratio float, price double, name string, raw binary, " \
    "day date, at timestamp, small decimal(5,2), wide decimal(30,4), tags array<string>, "               \
    "attrs map<string,int>, req struct<method:string,peer:struct<port:int>>, "                           \
    "hops array<struct<host:string,ms:int>>"

static const char *const recorded[] = {"spark-int96.snappy", "spark-legacy.gzip", "arrow-v2.zstd",
                                       "arrow.lz4", "duckdb.brotli"};

static void put(struct fake *fake, const char *name, struct slice bytes)
{
    fake_write_bytes(fake, name, bytes.data, bytes.length, false);
}

static struct fake *table_of(struct sandbox *box, const char *columns, const char *options,
                             const char *select)
{
    struct fake *fake = fake_new(box, "parquet", columns, options);
    put(fake, "a.parquet", parquet_of(box, select, 10000));
    return fake;
}

static void assert_summary(struct fake *fake, const char *index, const char *expected)
{
    fake_index(fake, index);
    fake_run_ok(fake, REFRESHER_FULL);
    json_object_del(json_object_iter_value(json_object_iter(fake->documents)), "file_path");
    ASSERT_DOCUMENTS(fake, expected);
}

/* Overwrites all that lies between the opening magic and the footer. */
static struct slice without_pages(struct slice file)
{
    uint32_t footer = 0;
    memcpy(&footer, file.data + file.length - 8, sizeof footer);
    memset((char *)file.data + 4, 0xff, file.length - 12 - footer);
    return file;
}

static void every_writer_gives_the_same_documents(void **state)
{
    for (size_t i = 0; i < COUNT_OF(recorded); i++) {
        struct fake *fake = fake_new(*state, "parquet", COLUMNS, "");
        put(fake, "it's [all]*.parquet", parquet_recording(*state, recorded[i]));
        fake_run_ok(fake, REFRESHER_FULL);
        ASSERT_DOCUMENTS(
            fake,
            "[{`id`:1,`big`:9007199254740993,`tiny`:-128,`ok`:true,`ratio`:0.1,`price`:2.5,"
            "`name`:`Tromsø, \\`the Paris of the north\\``,`raw`:`AP8=`,`day`:`2024-02-29`,"
            "`at`:`2024-05-01T10:15:00.123456+0000`,`small`:-1.5,`wide`:12345678901234567890123456.7891,"
            "`tags`:[`a`,null],`attrs`:{`x`:1},`req`:{`method`:`GET`,`peer`:{`port`:443}},"
            "`hops`:[{`host`:`h`,`ms`:3},{`host`:`i`}]},"
            "{`id`:2,`big`:-5,`tiny`:127,`ok`:false,`ratio`:-2.0,`price`:1e10,`name`:`Lima`,`raw`:``,"
            "`day`:`1969-12-31`,`at`:`1969-12-31T23:59:59.999999+0000`,`small`:999.99,`wide`:-0.0001,"
            "`tags`:[],`attrs`:{},`req`:{`peer`:{`port`:80}},`hops`:[]},{`id`:3}]");
    }
}

#define BOUNDED "big:MIN_MAX ok:MIN_MAX day:MIN_MAX small:MIN_MAX wide:MIN_MAX req.peer.port:MIN_MAX"
#define BOUNDS                                                                                               \
    "`MinMax_big_0`:-5,`MinMax_big_1`:9007199254740993,`MinMax_ok_0`:false,`MinMax_ok_1`:true,"              \
    "`MinMax_day_0`:`1969-12-31`,`MinMax_day_1`:`2024-02-29`,`MinMax_small_0`:-1.5,`MinMax_small_1`:999.99," \
    "`MinMax_wide_0`:-0.0001,`MinMax_wide_1`:12345678901234567890123456.7891,"                               \
    "`MinMax_req.peer.port_0`:80,`MinMax_req.peer.port_1`:443"
#define TIME_BOUNDS \
    "`MinMax_at_0`:`1969-12-31T23:59:59.999999+0000`,`MinMax_at_1`:`2024-05-01T10:15:00.123456+0000`"

static void bounds_from_footers_and_from_values_go_together(void **state)
{
    for (size_t i = 0; i < COUNT_OF(recorded); i++) {
        struct fake *fake = fake_new(*state, "parquet", COLUMNS, "");
        put(fake, "a", parquet_recording(*state, recorded[i]));
        assert_summary(fake, BOUNDED " at:MIN_MAX name:MIN_MAX price:MIN_MAX id:VALUE_SET",
                       "[{" BOUNDS "," TIME_BOUNDS ",`MinMax_name_0`:`Lima`,"
                       "`MinMax_name_1`:`Tromsø, \\`the Paris of the north\\``,"
                       "`MinMax_price_0`:2.5,`MinMax_price_1`:1e10,`id`:[1,2,3]}]");
    }
}

static void exact_bounds_need_no_page(void **state)
{
    for (size_t i = 0; i < COUNT_OF(recorded); i++) {
        struct fake *fake = fake_new(*state, "parquet", COLUMNS ", year int", "");
        fake->table.partition_count = 1;
        put(fake, "year=2031/a", without_pages(parquet_recording(*state, recorded[i])));
        assert_summary(fake, BOUNDED " year:PARTITION", "[{" BOUNDS ",`year`:2031}]");
        if (!strstr(recorded[i], "int96"))
            assert_summary(fake, "at:MIN_MAX", "[{" TIME_BOUNDS "}]");
        fake_index(fake, "price:MIN_MAX");
        assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    }
}

static void statistics_that_were_cut_short_are_not_used(void **state)
{
    struct fake *fake = table_of(*state, "s string", "", "SELECT repeat('z', 2000) s UNION ALL SELECT 'a'");
    assert_summary(
        fake, "s:MIN_MAX",
        sandbox_text(*state, "[{`MinMax_s_0`:`a`,`MinMax_s_1`:`%s`}]", sandbox_repeat(*state, "z", 2000)));
}

static void columns_are_matched_by_name_and_may_be_added_or_widened(void **state)
{
    struct fake *fake = table_of(
        *state, "later string, id bigint, d decimal(9,3), u decimal(20,0), s struct<b:int,a:int>, n string",
        "",
        "SELECT {'A': 1, 'gone': 2} s, 7::INT \"ID\", 1.5::DECIMAL(2,1) d, 3::UBIGINT u, NULL n, 0 unused");
    put(fake, "b.parquet", parquet_of(*state, "SELECT 'x' later", 10000));
    put(fake, "no-rows.parquet", parquet_of(*state, "SELECT 1 id LIMIT 0", 10000));
    fake_write(fake, "empty.parquet", "");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`id`:7,`d`:1.5,`u`:3,`s`:{`a`:1}},{`later`:`x`}]");

    fake = table_of(*state, "id int, later int, s struct<b:int,a:int>", "", "SELECT 4 id, {'a': 1} s");
    assert_summary(fake, "later:MIN_MAX s.b:MIN_MAX s.a:MIN_MAX", "[{`MinMax_s.a_0`:1,`MinMax_s.a_1`:1}]");
}

static void a_value_that_does_not_fit_is_named(void **state)
{
    static const char *const cases[][3] = {
        {"a int", "SELECT '1' a", " 1, column (a): the file holds text where the table has int"},
        {"a array<int>", "SELECT [true] a", "holds booleans where the table has int"},
        {"a array<array<int>>", "SELECT [range(100000), range(100000)] a", "nested values"},
        {"a decimal(5,1)", "SELECT 1.25 a", "more digits after the point"},
        {"a decimal(2,1)", "SELECT 10 a", "out of range"},
        {"a tinyint", "SELECT range a FROM range(200)", " 129, column (a): the value is out of range"},
        {"a double", "SELECT 'nan'::DOUBLE a", "NaN"},
        {"a date", "SELECT DATE '10000-01-01' a", "year"},
        {"a string", "SELECT '\\xFF'::BLOB a", "UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fake *fake = table_of(*state, cases[i][0], "", cases[i][1]);
        assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
        ASSERT_CONTAINS(fake->failure, cases[i][2]);
        fake_index(fake, "a:MIN_MAX");
        assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    }
    struct fake *fake =
        table_of(*state, "a tinyint", "mode=DROPMALFORMED", "SELECT range a FROM range(126, 130)");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`a`:126},{`a`:127}]");
}

static void a_damaged_file_is_named_and_loses_nothing(void **state)
{
    struct sandbox *box = *state;
    struct slice whole = parquet_recording(box, recorded[0]),
                 bad_footer = parquet_recording(box, recorded[0]);
    memset((char *)bad_footer.data + bad_footer.length - 2000, 0xff, 1992);
    const struct slice damaged[] = {
        {whole.data, 0},
        {whole.data, 3},
        {whole.data, whole.length / 2},
        {whole.data, whole.length - 1},
        {whole.data + whole.length - 100, 100},
        slice_of("id\n1\n2\n3\n4\n5\n"),
        bad_footer,
        without_pages(parquet_recording(box, recorded[0])),
    };
    struct fake *fake = fake_new(box, "parquet", "id int", "");
    for (size_t i = 0; i < 2 * COUNT_OF(damaged); i++) {
        put(fake, "a.parquet", whole);
        fake_run_ok(fake, REFRESHER_INCREMENTAL);
        put(fake, "a.parquet", damaged[i / 2]);
        assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
        assert_int_equal(fake_run(fake, i % 2 ? REFRESHER_FULL : REFRESHER_INCREMENTAL), -1);
        ASSERT_CONTAINS(fake->failure, sandbox_path(box, "table/a.parquet"));
        ASSERT_LACKS(fake->failure, "/proc/");
        ASSERT_DOCUMENTS(fake, "[{`id`:1},{`id`:2},{`id`:3}]");
    }
}

static void an_emptied_file_keeps_its_summary(void **state)
{
    struct fake *fake = table_of(*state, "id int", "", "SELECT 4 id");
    assert_summary(fake, "id:VALUE_SET", "[{`id`:[4]}]");
    fake_write(fake, "a.parquet", "");
    for (int i = 0; i < 3; i++)
        assert_int_equal(fake_run(fake, i ? REFRESHER_FULL : REFRESHER_INCREMENTAL), -1);
    ASSERT_DOCUMENTS(fake, "[{`id`:[4]}]");
}

static void damage_after_many_good_rows_is_not_taken_for_the_end(void **state)
{
    struct fake *fake = fake_new(*state, "parquet", "n bigint", "");
    struct slice file = parquet_of(*state, "SELECT range n FROM range(400000)", 10000);
    memset((char *)file.data + file.length * 9 / 10, 0xff, file.length / 20);
    put(fake, "a", file);
    fake_index(fake, "n:VALUE_SET");
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "cannot be read as Parquet");
    ASSERT_DOCUMENTS(fake, "[]");
}

/* A sort of 320 MB would succeed with more memory, or with a folder to spill into. */
static void duckdb_stays_within_its_memory(void **state)
{
    (void)state;
    struct duck_query query = {0};
    struct error err = {0};
    int result = duck_query_start(
        &query, "SELECT repeat('x', 1000) || range FROM range(320000) ORDER BY hash(range)", &err);
    duck_query_close(&query);
    assert_int_equal(result, -1);
    ASSERT_CONTAINS(err.message, "Out of Memory");
}

static bool finish_the_copy(struct fake *fake, int fd, int64_t timeout_ms)
{
    (void)fd;
    (void)timeout_ms;
    if (fake->step++)
        return false;
    ASSERT_DOCUMENTS(fake, "[{`id`:8},{`id`:9}]");
    put(fake, "a.parquet", parquet_recording(fake->box, recorded[0]));
    return true;
}

static void a_stream_waits_for_a_file_that_is_being_copied(void **state)
{
    struct fake *fake = table_of(*state, "id int", "", "SELECT range id FROM range(8, 10)");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    put(fake, "a.parquet", (struct slice){parquet_recording(*state, recorded[0]).data, 500});
    fake->index.refresh_interval_ms = 1;
    fake->on_wait = finish_the_copy;
    fake_run_ok(fake, REFRESHER_STREAMING);
    ASSERT_CONTAINS(fake->warnings, "half-written");
    ASSERT_DOCUMENTS(fake, "[{`id`:1},{`id`:2},{`id`:3}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(every_writer_gives_the_same_documents),
        OFFLINE_TEST(bounds_from_footers_and_from_values_go_together),
        OFFLINE_TEST(exact_bounds_need_no_page),
        OFFLINE_TEST(statistics_that_were_cut_short_are_not_used),
        OFFLINE_TEST(columns_are_matched_by_name_and_may_be_added_or_widened),
        OFFLINE_TEST(a_value_that_does_not_fit_is_named),
        OFFLINE_TEST(a_damaged_file_is_named_and_loses_nothing),
        OFFLINE_TEST(an_emptied_file_keeps_its_summary),
        OFFLINE_TEST(damage_after_many_good_rows_is_not_taken_for_the_end),
        OFFLINE_TEST(duckdb_stays_within_its_memory),
        OFFLINE_TEST(a_stream_waits_for_a_file_that_is_being_copied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
