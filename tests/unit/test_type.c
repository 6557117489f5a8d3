#include <stdlib.h>

#include "core/model/type.h"
#include "tests/support/support.h"

static void types_come_out_in_sparks_spelling(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"INTEGER", "int"},
        {"Long", "bigint"},
        {"real", "float"},
        {"NUMERIC", "decimal(10,0)"},
        {"dec( 5 )", "decimal(5,0)"},
        {"DECIMAL(38, 38)", "decimal(38,38)"},
        {"VARCHAR(20)", "varchar(20)"},
        {"timestamp_ltz", "timestamp"},
        {"MAP<STRING, ARRAY<BYTE>>", "map<string,array<tinyint>>"},
        {"struct<>", "struct<>"},
        {"STRUCT<A: INT NOT NULL COMMENT 'x', /* y */ `b c` STRING, `1`: short>",
         "struct<A:int,`b c`:string,`1`:smallint>"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct flintop_type type;
        assert_int_equal(type_parse(&type, "c", cases[i][0], NULL), 0);
        assert_string_equal(type.text, cases[i][1]);
        type_clear(&type);
    }
}

static void a_path_is_found_in_any_case(void **state)
{
    (void)state;
    struct flintop_type type;
    assert_int_equal(type_parse(&type, "Req", "struct<Cost:decimal(9,2),tags:array<struct<a:int>>>", NULL),
                     0);
    struct text_list spelling = {0};
    const struct flintop_type *cost = type_find(&type, 1, "req.COST", &spelling);
    assert_ptr_equal(cost, &type.members[0]);
    assert_int_equal(type.members[0].precision, 9);
    assert_int_equal(type.members[0].scale, 2);
    char *path = text_list_join(&spelling, ".");
    assert_string_equal(path, "Req.Cost");
    assert_null(type_find(&type, 1, "req.tags.a", NULL));
    assert_null(type_find(&type, 1, "req.", NULL));
    free(path);
    text_list_free(&spelling);
    type_clear(&type);
}

static void check_refused(const char *text, const char *why)
{
    struct flintop_type type;
    struct error err;
    assert_int_equal(type_parse(&type, NULL, text, &err), -1);
    ASSERT_CONTAINS(err.message, why);
}

static void a_bad_type_says_why(void **state)
{
    (void)state;
    check_refused(NULL, "expected a type");
    check_refused("text", "found text");
    check_refused("int int", "the end of the type");
    check_refused("varchar", "expected '('");
    check_refused("char(2000000000)", "from 1 to 32766");
    check_refused("decimal(39)", "from 1 to 38");
    check_refused("decimal(4,5)", "from 0 to 4");
    check_refused("map<int>", "expected ','");
    check_refused("struct<a:int,A:int>", "already has a field A");
    struct buffer deep = {0};
    for (int i = 0; i < 100000; i++)
        buffer_add(&deep, "array<");
    check_refused(deep.data, "at most 32 deep");
    buffer_free(&deep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_come_out_in_sparks_spelling),
        cmocka_unit_test(a_path_is_found_in_any_case),
        cmocka_unit_test(a_bad_type_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
