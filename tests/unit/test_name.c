#include <stdlib.h>
#include <string.h>

#include "core/model/name.h"
#include "tests/support/support.h"

static void check(char *actual, const char *expected)
{
    assert_non_null(actual);
    assert_string_equal(actual, expected);
    free(actual);
}

static void each_kind_has_flints_name(void **state)
{
    (void)state;
    check(name_of_index(KIND_SKIPPING, "glue.default.Logs", NULL), "flint_glue_default_Logs_skipping_index");
    check(name_of_index(KIND_COVERING, "glue.db.a.b.c", "by_id"), "flint_glue_db_a.b.c_by_id_index");
    check(name_of_index(KIND_MV, "glue.db.totals", NULL), "flint_glue_db_totals");
    assert_int_equal(kind_parse(kind_name(KIND_MV)), KIND_MV);
    assert_int_equal(kind_parse(NULL), KIND_UNKNOWN);
}

static void sanitising_escapes_and_then_lowers(void **state)
{
    (void)state;
    const char *sanitised = "flint_a%20%2c%3a%22%2b%2f%5c%7c%3f%23%3e%3c%*";
    check(name_sanitise("flint_A ,:\"+/\\|?#><%*"), sanitised);
    check(name_sanitise(sanitised), sanitised);
    check(name_sanitise("ÄЖ_ΟΔΟΣ_İ_表"), "äж_οδος_i\xcc\x87_表");
    assert_true(name_same("Größe", "GRÖßE"));
    assert_false(name_same("a", NULL));
}

static void only_a_plain_flint_name_is_exact(void **state)
{
    (void)state;
    assert_true(name_is_exact("flint_a%2cb.c-表"));
    const char *wrong[] = {NULL,        "",        "_all",      ".kibana",   "flint_*",  "flint_a,b",
                           "flint_a/b", "flint_A", "flint_<x>", "flint_a\n", "flint_a?b"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_false(name_is_exact(wrong[i]));
    char name[257] = "flint_";
    memset(name + 6, 'a', 250);
    assert_false(name_is_exact(name));
    name[255] = '\0';
    assert_true(name_is_exact(name));
}

static void ids_and_logs(void **state)
{
    (void)state;
    check(name_to_entry_id("flint_glue_default_logs_skipping_index"),
          "ZmxpbnRfZ2x1ZV9kZWZhdWx0X2xvZ3Nfc2tpcHBpbmdfaW5kZXg=");
    check(name_from_entry_id("ZmxpbnRfQSBi"), "flint_a%20b");
    assert_null(name_from_entry_id("not base64!"));
    assert_null(name_from_entry_id(""));
    check(name_of_log(""), ".query_execution_request");
    check(name_of_log("MyGlue"), ".query_execution_request_myglue");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_has_flints_name),
        cmocka_unit_test(sanitising_escapes_and_then_lowers),
        cmocka_unit_test(only_a_plain_flint_name_is_exact),
        cmocka_unit_test(ids_and_logs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
