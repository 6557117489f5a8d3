#include "tests/unit/sql_helpers.h"

#define LOCAL true
#define SPARK false
#define FULL "{'auto_refresh':'false','incremental_refresh':'false'}"
#define AUTO "{'auto_refresh':'true','incremental_refresh':'false','scheduler_mode':'internal'}"
#define KEPT "{'auto_refresh':'true','scheduler_mode':'internal','checkpoint_location':'/c'}"
#define EXTERNAL "{'auto_refresh':'true','scheduler_mode':'external','checkpoint_location':'/c'}"

/* `current` is NULL for CREATE. */
static json_t *apply(struct sandbox *box, const char *current, const char *given, bool local,
                     struct error *err)
{
    json_t *options = NULL;
    int rc = current ? options_for_alter(&options, literal(box, current), literal(box, given), local, err)
                     : options_for_create(&options, literal(box, given), local, err);
    assert_int_equal(rc, options ? 0 : -1);
    return sandbox_keep_json(box, options);
}

static void the_mode_follows_the_options(void **state)
{
    struct sandbox *box = *state;
    assert_int_equal(options_mode(NULL), MODE_FULL);
    assert_int_equal(options_mode(literal(box, "{'incremental_refresh':'TRUE'}")), MODE_INCREMENTAL);
    assert_int_equal(options_mode(literal(box, "{'scheduler_mode':'external'}")), MODE_INCREMENTAL);
    assert_int_equal(options_mode(literal(box, AUTO)), MODE_AUTO);
    assert_int_equal(options_mode(literal(box, EXTERNAL)), MODE_SCHEDULED);
    assert_int_equal(options_mode(literal(box, "{'auto_refresh':'true','scheduler_mode':'EXTERNAL'}")),
                     MODE_AUTO);
    assert_int_equal(options_mode(literal(box, "{'auto_refresh':'yes'}")), MODE_UNKNOWN);
}

static void create_fills_in_the_defaults(void **state)
{
    struct sandbox *box = *state;
    ASSERT_JSON_EQUAL(apply(box, NULL, "{}", LOCAL, NULL), literal(box, FULL));
    ASSERT_JSON_EQUAL(apply(box, NULL, "{'auto_refresh':'True'}", LOCAL, NULL), literal(box, AUTO));
    ASSERT_JSON_EQUAL(apply(box, NULL, "{'auto_refresh':'true'}", SPARK, NULL),
                      literal(box, "{'auto_refresh':'true','incremental_refresh':'false'}"));
}

static void alter_moves_between_the_modes(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        const char *current, *given;
        bool local;
        enum mode mode;
    } cases[] = {
        {AUTO, "{'auto_refresh':'false'}", LOCAL, MODE_INCREMENTAL},
        {AUTO, "{'auto_refresh':'false'}", SPARK, MODE_FULL},
        {KEPT, "{'auto_refresh':'false'}", SPARK, MODE_INCREMENTAL},
        {KEPT, "{'auto_refresh':'false','incremental_refresh':'false'}", SPARK, MODE_FULL},
        {"{'incremental_refresh':'true'}", "{'auto_refresh':'true','refresh_interval':'1 second'}", LOCAL,
         MODE_AUTO},
        {KEPT, "{'scheduler_mode':'External','refresh_interval':'9 minutes'}", SPARK, MODE_SCHEDULED},
        {EXTERNAL, "{'refresh_interval':'9 minutes'}", SPARK, MODE_SCHEDULED},
        {EXTERNAL, "{'scheduler_mode':'internal'}", SPARK, MODE_AUTO},
        {"{'from_a_newer_flint':'x'}", "{'auto_refresh':'true'}", SPARK, MODE_AUTO},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        json_t *options = apply(box, cases[i].current, cases[i].given, cases[i].local, &err);
        if (!options)
            FAIL_TEST("%s: %s", cases[i].given, err.message);
        assert_int_equal(options_mode(options), cases[i].mode);
    }
}

static void a_refusal_names_the_option(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][3] = {
        {NULL, "{'autorefresh':'true'}", "no option autorefresh; the options are auto_refresh,"},
        {NULL, "{'auto_refresh':'yes'}", "auto_refresh must be true or false, not 'yes'"},
        {NULL, "{'output_mode':'x'}", "output_mode must be append, update or complete"},
        {NULL, "{'auto_refresh':'true','incremental_refresh':'true'}", "cannot both be true"},
        {NULL, "{'refresh_interval':'10m'}", "option refresh_interval: '10m' is not an interval"},
        {NULL, "{'checkpoint_location':''}", "option checkpoint_location: it cannot be empty"},
        {NULL, "{'index_settings':'{'}", "option index_settings: it is not JSON"},
        {NULL, "{'index_mappings':'[]'}", "option index_mappings: it must be a JSON object"},
        {NULL, EXTERNAL, "scheduler_mode cannot be external for a local index"},
        {AUTO, "{'auto_refresh':'TRUE'}", "no option would change: auto_refresh is already 'true'"},
        {AUTO, "{}", "at least one option"},
        {AUTO, "{'refresh_interval':'1 minute'}",
         "refresh_interval cannot be changed while auto_refresh stays on"},
        {FULL, "{'incremental_refresh':'true'}", "incremental_refresh cannot be changed on a manual index"},
        {FULL, "{'auto_refresh':'true','incremental_refresh':'true'}", "cannot both be true"},
        {FULL, "{'auto_refresh':'true','index_settings':'{}'}",
         "index_settings cannot be changed after CREATE"},
        {AUTO, "{'auto_refresh':'false','incremental_refresh':'false','checkpoint_location':'/c'}",
         "checkpoint_location cannot be changed on the way to full"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        assert_null(apply(box, cases[i][0], cases[i][1], LOCAL, &err));
        ASSERT_CONTAINS(err.message, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(the_mode_follows_the_options),
        OFFLINE_TEST(create_fills_in_the_defaults),
        OFFLINE_TEST(alter_moves_between_the_modes),
        OFFLINE_TEST(a_refusal_names_the_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
