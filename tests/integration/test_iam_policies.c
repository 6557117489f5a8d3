/* The IAM policies in docs/setup-aws.md allow every request that flintop makes for what each promises. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "tests/integration/aws_gate.h"
#include "tests/integration/emr_marks.h"
#include "tests/integration/spark_rig.h"
#include "tests/support/tour.h"

#define DOMAIN "arn:aws:es:eu-west-1:111122223333:domain/logs"

/* In the page's order. Each adds to the one before it. */
enum policy {
    POLICY_WATCH,
    POLICY_OPERATE,
    POLICY_LOCAL,
};

static json_t *statements_up_to(struct sandbox *box, enum policy last)
{
    json_t *statements = sandbox_json(box, "[]");
    const char *at = sandbox_read(box, sandbox_source(box, "docs/setup-aws.md"));
    for (enum policy policy = POLICY_WATCH; policy <= last; policy++) {
        at = strstr(at, "```json\n");
        assert_non_null(at);
        at += strlen("```json\n");
        const json_t *document = sandbox_json(box, "%.*s", (int)strcspn(at, "`"), at);
        assert_int_equal(json_array_extend(statements, dig(document, "Statement")), 0);
    }
    return statements;
}

/* A pattern or a list of them. As in IAM, a star also matches slashes. */
static bool matches(const json_t *patterns, const char *text)
{
    if (json_is_string(patterns))
        return fnmatch(json_string_value(patterns), text, FNM_CASEFOLD) == 0;
    for (size_t i = 0; i < json_array_size(patterns); i++)
        if (matches(json_array_get(patterns, i), text))
            return true;
    return false;
}

static bool allows(struct sandbox *box, const json_t *statements, const char *method, const char *target)
{
    const char *action = sandbox_text(box, "es:ESHttp%s", method);
    const char *resource = sandbox_text(box, DOMAIN "%.*s", (int)strcspn(target, "?\n"), target);
    for (size_t i = 0; i < json_array_size(statements); i++) {
        const json_t *statement = json_array_get(statements, i);
        assert_string_equal(dig_text(statement, "Effect"), "Allow");
        if (matches(dig(statement, "Action"), action) && matches(dig(statement, "Resource"), resource))
            return true;
    }
    return false;
}

static void assert_covered(struct sandbox *box, void (*use_flintop)(struct sandbox *), enum policy policy)
{
    struct program *gate = gate_start(box, "ENVKEY " SECRET " " TOKEN "\n");
    gate_use_environment(SECRET);
    use_flintop(box);
    const json_t *statements = statements_up_to(box, policy);
    int requests = 0;
    for (const char *at = gate_verdicts(gate); (at = strstr(at, "\nok ENVKEY ")); requests++) {
        char method[8];
        int length = 0;
        assert_int_equal(sscanf(at, "\nok ENVKEY %7s %n", method, &length), 1);
        at += length;
        if (!allows(box, statements, method, at))
            FAIL_TEST("no policy allows %s %.*s", method, (int)strcspn(at, "\n"), at);
    }
    assert_true(requests > 0);
}

static void the_first_policy_covers_watching(void **state)
{
    assert_covered(*state, tour_watching, POLICY_WATCH);
}

static void the_second_covers_spark_indices(void **state)
{
    assert_covered(*state, tour_spark_indices, POLICY_OPERATE);
}

static void recover_and_drop(struct sandbox *box)
{
    const char *index = rig_failed_stream(box);
    mark_as_from_emr(box, index, "00application", "00job");
    FLINTOP_OK(box, "recover", index, "--yes");
    FLINTOP_OK(box, "drop", index, "--yes");
    assert_string_equal(os_state(box, index), "deleted");
}

static void the_second_covers_the_async_query_api(void **state)
{
    rig_use(*state, "async-query");
    assert_covered(*state, recover_and_drop, POLICY_OPERATE);
}

static void the_third_covers_local_indices(void **state)
{
    assert_covered(*state, tour_local_indices, POLICY_LOCAL);
}

static void no_policy_allows_what_is_not_its_purpose(void **state)
{
    struct sandbox *box = *state;
    const json_t *watch = statements_up_to(box, POLICY_WATCH);
    assert_false(allows(box, watch, "POST", "/_bulk"));
    assert_false(allows(box, watch, "POST", "/.query_execution_request_s3/_doc"));
    assert_false(allows(box, statements_up_to(box, POLICY_OPERATE), "POST", "/_aliases"));
    const json_t *all = statements_up_to(box, POLICY_LOCAL);
    assert_false(allows(box, all, "DELETE", "/payroll"));
    assert_false(allows(box, all, "DELETE", "/.query_execution_request_s3"));
    assert_false(allows(box, all, "PUT", "/_cluster/settings"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(the_first_policy_covers_watching),         SANDBOX_TEST(the_second_covers_spark_indices),
        SANDBOX_TEST(the_second_covers_the_async_query_api),    SANDBOX_TEST(the_third_covers_local_indices),
        OFFLINE_TEST(no_policy_allows_what_is_not_its_purpose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
