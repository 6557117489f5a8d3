/* Every request here passes a gate where Debian's botocore checks its signature, on to the real node. */
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "tests/integration/aws_gate.h"
#include "tests/support/client.h"
#include "tests/support/support.h"

static void awkward_shapes_are_signed_as_botocore_signs_them(void **state)
{
    struct sandbox *box = *state;
    struct program *gate = gate_start(box, "ENVKEY " SECRET " " TOKEN "\n");
    gate_use_environment(SECRET);
    static const char *const shapes[][3] = {
        {"GET", "/", NULL},
        {"HEAD", "/DS", NULL},
        {"GET", "/DS/_doc/ZmxpbnQ=", NULL},
        {"GET", "/DS/_doc/Zmxp%2Bbn%2FQ%3D%3D", NULL},
        {"DELETE", "/_plugins/_async_query/DS==", NULL},
        {"DELETE", "/DS_a%252cb", NULL},
        {"GET", "/DS*,.DS+~/_mapping/?expand_wildcards=all&filter_path=*.a,*.b", NULL},
        {"GET", "/DS_caf%C3%A9/_count?q=a+b%2b:c&pretty&a-b=1&a=2&a=1&empty=&&", NULL},
        {"POST", "/DS/_refresh", NULL},
        {"POST", "/DS/_search?size=0", "{\"query\":{\"term\":{\"caf\xc3\xa9\":1}}}"},
        {"DELETE", "/_search/scroll", "{\"scroll_id\":\"x\"}"},
    };
    const char *bare = box->url;
    for (int prefixed = 0; prefixed < 2; prefixed++) {
        box->url = prefixed ? sandbox_text(box, "%s/%s%%20x/", bare, box->datasource) : bare;
        struct http_client *http = CLIENT(box, NULL);
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            const struct http_reply *reply =
                SEND(box, http, .method = shapes[i][0],
                     .path = sandbox_replace(box, shapes[i][1], "DS", box->datasource), .body = shapes[i][2]);
            if (reply->status == 403 || reply->status == 0)
                FAIL_TEST("%s %s: %s", shapes[i][0], shapes[i][1], reply->error.message);
        }
    }
    ASSERT_CONTAINS(gate_verdicts(gate), "/_count?a=1&a=2&a-b=1&empty=&pretty=&q=a%20b%2B%3Ac\n");
}

static void an_index_lives_its_whole_life_behind_the_gate(void **state)
{
    struct sandbox *box = *state;
    struct program *gate = gate_start(box, "ENVKEY " SECRET " " TOKEN "\n");
    gate_use_environment(SECRET);
    sandbox_write(box, "t/a.csv", "1\n2\n");
    sandbox_write(box, "t/b.csv", "3\n");
    SQL_OK(box,
           "CREATE TABLE default.t (n int) USING csv LOCATION '%s'; CREATE INDEX `a,b` ON default.t (n); "
           "REFRESH INDEX `a,b` ON default.t",
           sandbox_path(box, "t"));
    const char *index = dig_text(FLINTOP_JSON(box, "list", "--json"), "0.name");
    ASSERT_CONTAINS(index, "a%2cb");
    RUN_OK(box, "rm", "t/b.csv");
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_int_equal(dig_int(os_ok(box, "GET", NULL, "/flint_%s*/_count", box->datasource), "count"), 2);
    ASSERT_CONTAINS(FLINTOP_OK(box, "doctor")->out,
                    "SigV4 for es in eu-west-1, with credentials from the environment");
    FLINTOP_OK(box, "drop", index, "--yes");
    FLINTOP_OK(box, "vacuum", index, "--yes");
    ASSERT_CONTAINS(gate_verdicts(gate),
                    sandbox_text(box, "DELETE /%s\n", sandbox_replace(box, index, "%", "%25")));
    ASSERT_LACKS(gate_verdicts(gate), "refused");
}

static void a_wrong_secret_is_refused_and_the_echoed_token_blanked(void **state)
{
    struct sandbox *box = *state;
    gate_start(box, "ENVKEY " SECRET " " TOKEN "\n");
    gate_use_environment("another-secret");
    const struct http_reply *reply = SEND(box, CLIENT(box, NULL), GET_ROOT);
    assert_int_equal(reply->error.kind, ERROR_FORBIDDEN);
    ASSERT_CONTAINS(reply->error.message, "x-amz-security-token:****");
    ASSERT_LACKS(reply->body.data, TOKEN);
}

static const char *process_output(struct sandbox *box, const char *key, int64_t lasts_ms)
{
    return sandbox_text(box,
                        "{\"Version\": 1, \"AccessKeyId\": \"%s\", \"SecretAccessKey\": \"" SECRET "\", "
                        "\"SessionToken\": \"" TOKEN "\", \"Expiration\": \"%s\"}",
                        key, timestamp_text(clock_now_ms() + lasts_ms).text);
}

static void credentials_are_read_again_when_they_expire_or_are_refused(void **state)
{
    struct sandbox *box = *state;
    struct program *gate = gate_start(box, "LASTING " SECRET " " TOKEN "\nFILE1 " SECRET "\n");
    const char *process = sandbox_text(box, "cluster.credential_process=cat %s",
                                       sandbox_write(box, "out", process_output(box, "ENDING", 30000)));
    struct http_client *http = CLIENT(box, process);
    sandbox_write(box, "out", process_output(box, "LASTING", HOUR_MS));
    assert_int_equal(SEND(box, http, GET_ROOT)->status, 200);
    sandbox_write(box, "out", process_output(box, "EXPIRED", -HOUR_MS));
    assert_int_equal(SEND(box, http, GET_ROOT)->status, 200);
    ASSERT_CONTAINS(SEND(box, CLIENT(box, process), GET_ROOT)->error.message, "credentials that expired at");

    const char *file = "[default]\naws_access_key_id=FILE1\naws_secret_access_key = " SECRET "\n";
    sandbox_write(box, ".aws/credentials", file);
    http = CLIENT(box, NULL);
    assert_int_equal(SEND(box, http, GET_ROOT)->status, 200);
    sandbox_write(box, "keys", "FILE2 " SECRET "\n");
    sandbox_write(box, ".aws/credentials", sandbox_replace(box, file, "FILE1", "FILE2"));
    assert_int_equal(SEND(box, http, GET_ROOT)->status, 200);
    assert_string_equal(strchr(gate_verdicts(gate), '\n'),
                        "\nok LASTING GET /\nok LASTING GET /\nok FILE1 GET /\n"
                        "refused FILE1 GET /\nok FILE2 GET /\n");
}

static void credentials_in_the_environment_are_not_used_past_their_time(void **state)
{
    struct sandbox *box = *state;
    struct program *gate = gate_start(box, "ENVKEY " SECRET " " TOKEN "\n");
    gate_use_environment(SECRET);
    const char *past = sandbox_text(box, "%s", timestamp_text(clock_now_ms() - HOUR_MS).text);
    setenv("AWS_CREDENTIAL_EXPIRATION", past, 1);
    const struct program *refused = ASSERT_EXIT(FLINTOP(box, "list"), 1);
    ASSERT_CONTAINS(refused->err, "AWS_CREDENTIAL_EXPIRATION");
    ASSERT_CONTAINS(refused->err, past);
    setenv("AWS_CREDENTIAL_EXPIRATION", "tomorrow", 1);
    assert_int_equal(SEND(box, CLIENT(box, NULL), GET_ROOT)->error.kind, ERROR_USAGE);
    ASSERT_LACKS(gate_verdicts(gate), "GET");

    const char *future = sandbox_text(box, "%s", timestamp_text(clock_now_ms() + HOUR_MS).text);
    setenv("AWS_CREDENTIAL_EXPIRATION", future, 1);
    ASSERT_CONTAINS(FLINTOP_OK(box, "doctor")->out, future);
}

static void an_index_is_built_although_each_kind_of_request_is_throttled(void **state)
{
    struct sandbox *box = *state;
    struct program *gate = gate_start(box, "ENVKEY " SECRET " " TOKEN "\n");
    gate_use_environment(SECRET);
    sandbox_write(box, "throttle", "");
    sandbox_write(box, "t/a.csv", "1\n2\n");
    SQL_OK(box,
           "CREATE TABLE default.t (n int) USING csv LOCATION '%s'; CREATE INDEX i ON default.t (n); "
           "REFRESH INDEX i ON default.t",
           sandbox_path(box, "t"));
    assert_int_equal(os_count(box, sandbox_index(box, "t_i_index")), 2);
    assert_string_equal(dig_text(FLINTOP_JSON(box, "list", "--json"), "0.condition"), "ok");
    ASSERT_LACKS(FLINTOP_OK(box, "doctor")->out, "Grant");
    ASSERT_CONTAINS(gate_verdicts(gate), "throttled ENVKEY POST /_bulk");
    ASSERT_CONTAINS(gate_verdicts(gate), "throttled ENVKEY POST /flintop-");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(awkward_shapes_are_signed_as_botocore_signs_them),
        SANDBOX_TEST(an_index_lives_its_whole_life_behind_the_gate),
        SANDBOX_TEST(a_wrong_secret_is_refused_and_the_echoed_token_blanked),
        SANDBOX_TEST(credentials_are_read_again_when_they_expire_or_are_refused),
        SANDBOX_TEST(credentials_in_the_environment_are_not_used_past_their_time),
        SANDBOX_TEST(an_index_is_built_although_each_kind_of_request_is_throttled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
