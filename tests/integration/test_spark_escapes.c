/* Escapes in an option reach Spark, and through it `_meta`, whole. */
#include "tests/integration/spark_rig.h"

static void nul_in_an_id_expression_reaches_meta_and_stays(void **state)
{
    struct sandbox *box = *state;
    const char *option = "id_expression = \"md5(concat_ws('\\0', a, '\\Z\\t\\u00e9\\\\'))\"";
    const char *index = sandbox_index(box, "t_i_index");
    json_t *expected = sandbox_json(box, "\"md5(concat_ws('\\u0000', a, '\\u001a\\té\\\\'))\"");
    rig_use(box, "exec");
    SQL_OK(box, "CREATE INDEX i ON default.t (a) WITH (%s)", option);
    ASSERT_JSON_EQUAL(dig(os_mapping(box, index), "_meta.options.id_expression"), expected);
    assert_string_equal(rig_condition(box, index), "ok");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "list", "--json"), "0.condition"), "ok");

    /* Given again as it is, the option has not changed. */
    SQL_OK(box, "ALTER INDEX i ON default.t WITH (auto_refresh = true, %s)", option);
    ASSERT_JSON_EQUAL(dig(os_mapping(box, index), "_meta.options.id_expression"), expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(nul_in_an_id_expression_reaches_meta_and_stays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
