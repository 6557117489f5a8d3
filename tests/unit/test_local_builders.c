/* Documents of kinds and types that were not recorded from Flint. */
#include <stdlib.h>

#include "core/base/memory.h"
#include "lib/table/file_uri.h"
#include "tests/unit/fake_host.h"

#define REQUEST "id int, req struct<method:string,peer:struct<port:int,host:string>>"

static json_t *only_document(struct fake *fake)
{
    fake_run_ok(fake, REFRESHER_FULL);
    assert_int_equal(json_object_size(fake->documents), 1);
    return json_object_iter_value(json_object_iter(fake->documents));
}

static void assert_summary(struct fake *fake, const char *expected)
{
    json_object_del(only_document(fake), "file_path");
    ASSERT_DOCUMENTS(fake, expected);
}

static void nested_fields_follow_the_mapping(void **state)
{
    struct fake *fake = fake_new(*state, "json", REQUEST, "");
    fake_write(fake, "a",
               "{\"id\":1,\"req\":{\"method\":\"GET\",\"peer\":{\"port\":80,\"host\":\"h\"}}}\n"
               "{\"id\":2,\"req\":{\"peer\":{\"host\":\"h\"}}}\n{\"req\":{\"peer\":{\"port\":9}}}\n{}\n");
    fake_index(fake, "req.method id req.peer.port");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(
        fake, "[{`id`:1,`req`:{`method`:`GET`,`peer`:{`port`:80}}},{`id`:2},{`req`:{`peer`:{`port`:9}}},{}]");

    json_object_clear(fake->checkpoint);
    fake_index(fake, "req.method:VALUE_SET req.peer.port:MIN_MAX req.peer.host:PARTITION");
    assert_summary(fake, "[{`req.method`:[`GET`],`MinMax_req.peer.port_0`:9,`MinMax_req.peer.port_1`:80,`req."
                         "peer.host`:`h`}]");
}

static void bounds_order_each_type_as_spark_does(void **state)
{
    struct fake *fake =
        fake_new(*state, "csv", "s string, d decimal(30,2), f float, b boolean, unread int", "");
    fake_write(fake, "a", "b,-9.5,0.1,true,x\né,10,-2,false,x\nB,-10.25,,,x\nBa,9,-1,,x\n");
    fake_index(fake, "s:MIN_MAX d:MIN_MAX f:MIN_MAX b:MIN_MAX");
    assert_summary(fake, "[{`MinMax_s_0`:`B`,`MinMax_s_1`:`é`,`MinMax_d_0`:-10.25,`MinMax_d_1`:10.0,"
                         "`MinMax_f_0`:-2.0,`MinMax_f_1`:0.1,`MinMax_b_0`:false,`MinMax_b_1`:true}]");
}

/* Each number from 0 up to `count`, twice. */
static json_t *summary_of_numbers(struct sandbox *box, int count, const char *index)
{
    struct fake *fake = fake_new(box, "csv", "n string", "");
    struct buffer text = {0};
    for (int i = 0; i < 2 * count; i++) {
        buffer_add_digits(&text, (uint64_t)(i % count), 1);
        buffer_add_char(&text, '\n');
    }
    fake_write(fake, "a", sandbox_keep(box, buffer_take(&text), free));
    fake_index(fake, index);
    return json_object_get(only_document(fake), "n");
}

static void a_value_set_is_left_out_above_its_size(void **state)
{
    assert_int_equal(json_array_size(summary_of_numbers(*state, 1000, "n:VALUE_SET:max_size=1000")), 1000);
    assert_null(summary_of_numbers(*state, 1001, "n:VALUE_SET:max_size=1000"));
}

static void an_adaptive_filter_is_the_smallest_classic_one_that_fits(void **state)
{
    static const int cases[][3] = {{1024, 10, 1024}, {1025, 10, 2048}, {9000, 10, 16384}, {9000, 2, 2048}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *adaptive = sandbox_text(*state, "n:BLOOM_FILTER:num_candidates=%d", cases[i][1]);
        const char *classic = sandbox_text(*state, "n:BLOOM_FILTER:adaptive=false&num_items=%d", cases[i][2]);
        ASSERT_JSON_EQUAL(summary_of_numbers(*state, cases[i][0], adaptive),
                          summary_of_numbers(*state, cases[i][0], classic));
    }
}

/* Spark hashes each type as certain bytes, so its filter must equal that of those bytes in a binary column.
 */
static void each_type_is_hashed_as_sparks_bytes(void **state)
{
    static const char *const cases[][3] = {
        {"boolean", "true", "AQAAAA=="},
        {"tinyint", "-1", "/////w=="},
        {"smallint", "1", "AQAAAA=="},
        {"date", "\"1970-01-02\"", "AQAAAA=="},
        {"float", "1", "AACAPw=="},
        {"float", "-0.0", "AAAAAA=="},
        {"double", "1", "AAAAAAAA8D8="},
        {"double", "-0.0", "AAAAAAAAAAA="},
        {"timestamp", "\"1970-01-01 00:00:00.000001\"", "AQAAAAAAAAA="},
        {"decimal(18,2)", "-0.01", "//////////8="},
        {"decimal(19,2)", "0", "AA=="},
        {"decimal(19,2)", "1.28", "AIA="},
        {"decimal(19,2)", "-1.28", "gA=="},
        {"decimal(19,2)", "-1.29", "/38="},
        {"string", "\"a\"", "YQ=="},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fake *fake =
            fake_new(*state, "json", sandbox_text(*state, "typed %s, raw binary", cases[i][0]), "");
        fake_write(fake, "a",
                   sandbox_text(*state, "{\"typed\":%s,\"raw\":\"%s\"}\n", cases[i][1], cases[i][2]));
        fake_index(fake, "typed:BLOOM_FILTER raw:BLOOM_FILTER");
        const json_t *document = only_document(fake);
        assert_int_equal(strlen(dig_text(document, "raw")), 948 / 3 * 4);
        assert_string_equal(dig_text(document, "typed"), dig_text(document, "raw"));
    }
}

static void many_files_are_summed_up_apart(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "n int", "");
    for (int i = 0; i < 60; i++)
        fake_write(fake, sandbox_text(*state, "%d", i), sandbox_text(*state, "%d\n", i));
    fake_index(fake, "n:VALUE_SET");
    fake_run_ok(fake, REFRESHER_FULL);
    assert_int_equal(json_object_size(fake->documents), 60);
    const char *id = NULL;
    json_t *document = NULL;
    json_object_foreach(fake->documents, id, document)
    {
        ASSERT_JSON_EQUAL(dig(document, "n"),
                          sandbox_json(*state, "[%s]", strrchr(dig_text(document, "file_path"), '/') + 1));
    }
    fake_write(fake, "30", "x\n");
    fake_date(sandbox_path(*state, "table/30"), 600);
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "/30, line 1");
}

static void paths_are_spelled_as_in_java(void **state)
{
    assert_string_equal(sandbox_keep(*state, file_uri("/a b/é+&=@[%]#?\xc2\xa0\xff"), free),
                        "file:///a%20b/é+&=@%5B%25%5D%23%3F%C2%A0%FF");
    struct fake *fake = fake_new(*state, "csv", "n int", "");
    const char *path = fake_write(fake, "a", "1\n");
    fake_index(fake, "n:MIN_MAX");
    fake->table.location = sandbox_text(*state, "file:%s//./x/../", fake->table.location);
    assert_string_equal(dig_text(only_document(fake), "file_path"), sandbox_text(*state, "file://%s", path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(nested_fields_follow_the_mapping),
        OFFLINE_TEST(bounds_order_each_type_as_spark_does),
        OFFLINE_TEST(a_value_set_is_left_out_above_its_size),
        OFFLINE_TEST(an_adaptive_filter_is_the_smallest_classic_one_that_fits),
        OFFLINE_TEST(each_type_is_hashed_as_sparks_bytes),
        OFFLINE_TEST(many_files_are_summed_up_apart),
        OFFLINE_TEST(paths_are_spelled_as_in_java),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
