/* What the client makes of errors, and of JSON that is odd or broken. */
#include "core/store/document.h"
#include "tests/support/canned.h"
#include "tests/support/client.h"

#define OS_ERROR(type, reason) \
    "{\"error\":{\"root_cause\":[{\"type\":\"" type "\",\"reason\":\"" reason "\"}],\"type\":\"wrapper\"}}"

static void errors_name_their_cause(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        int status;
        enum error_kind kind;
        const char *body, *message;
    } cases[] = {
        {404, ERROR_NOT_FOUND, OS_ERROR("index_not_found_exception", "no such index [a]"),
         "HTTP 404: index_not_found_exception: no such index [a]"},
        {404, ERROR_FAILED, "<html>\n<title>404 Not Found</title>index_not_found_exception",
         "HTTP 404: 404 Not Found"},
        {409, ERROR_CONFLICT, "", "HTTP 409"},
        {401, ERROR_FORBIDDEN, "Unauthorized\n", "HTTP 401: Unauthorized"},
        {403, ERROR_FORBIDDEN, "{\"Message\":\"User: x is not authorized\"}",
         "HTTP 403: User: x is not authorized"},
        {403, ERROR_BLOCKED, OS_ERROR("cluster_block_exception", "FORBIDDEN/8"),
         "HTTP 403: cluster_block_exception: FORBIDDEN/8"},
        {429, ERROR_BLOCKED, OS_ERROR("cluster_block_exception", "TOO_MANY_REQUESTS/12"),
         "HTTP 429: cluster_block_exception: TOO_MANY_REQUESTS/12"},
        {400, ERROR_FAILED,
         "{\"error\":{\"type\":\"Bad\",\"reason\":\"Invalid Request\",\"details\":\"is disabled\"}}",
         "HTTP 400: Bad: is disabled"},
        {400, ERROR_FAILED, "{\"error\":\"no handler found\"}", "HTTP 400: no handler found"},
        {500, ERROR_UNREACHABLE,
         "{\"error\":{\"type\":\"t\",\"reason\":\"r\",\"caused_by\":{\"reason\":\"disk\"}}}",
         "HTTP 500: t: r: disk"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct canned *server = CANNED(box, {cases[i].status, cases[i].body});
        const struct http_reply *reply = SEND(box, CLIENT(box, NULL), GET_ROOT);
        assert_string_equal(reply->error.message, cases[i].message);
        assert_int_equal(reply->error.kind, cases[i].kind);
        assert_int_equal(canned_requests(server), 1);
    }
}

static void throttling_by_aws_is_retried_and_is_no_refusal(void **state)
{
    struct sandbox *box = *state;
    static const char *const bodies[] = {
        "403 Request throttled due to too many requests /_bulk",
        "{\"message\":\"Request throttled due to too many requests\"}",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        struct canned *server = CANNED(box, {403, bodies[i]}, {200, "{}"});
        assert_int_equal(SEND(box, CLIENT(box, NULL), SUBMIT)->status, 200);
        assert_int_equal(canned_requests(server), 2);

        CANNED(box, {403, bodies[i]});
        const struct http_reply *reply = SEND(box, CLIENT(box, "cluster.retries=0"), SUBMIT);
        assert_int_equal(reply->status, 429);
        assert_int_equal(reply->error.kind, ERROR_UNREACHABLE);
        assert_false(reply->maybe_applied);
    }
    CANNED(box, {403, OS_ERROR("security_exception", "no permissions for User [name=Request throttled]")});
    assert_int_equal(SEND(box, CLIENT(box, NULL), GET_ROOT)->error.kind, ERROR_FORBIDDEN);
}

/* In the words of OpenSearch 2.19 and its security plugin. */
static void a_refusal_that_comes_of_a_setting_says_so(void **state)
{
    struct sandbox *box = *state;
    CANNED(box, {400, OS_ERROR("illegal_argument_exception", "explicit index in multi get is not allowed")});
    ASSERT_CONTAINS(SEND(box, CLIENT(box, NULL), GET_ROOT)->error.message,
                    "rest.action.multi.allow_explicit_index");
    CANNED(box, {403, OS_ERROR("security_exception", "no permissions for [] and User [name=ops]")});
    ASSERT_CONTAINS(SEND(box, CLIENT(box, NULL), GET_ROOT)->error.message, "protected system index");
}

static json_t *parse(struct sandbox *box, const char *text, struct error *err)
{
    struct http_reply reply = {0};
    json_t *root = NULL;
    buffer_add(&reply.body, text);
    IGNORE_FAILURE(http_reply_json(&root, &reply, err));
    http_reply_free(&reply);
    return sandbox_keep_json(box, root);
}

static void odd_json_stays_readable(void **state)
{
    struct sandbox *box = *state;
    json_t *root = parse(box,
                         "{\"nul\":\"a\\u0000b\",\"k\\u0000\":1,\"slash\":\"\\\\u0000 99999999999999999999\","
                         "\"half\":\"\\ud83d!\",\"pair\":\"\\ud83d\\ude00\",\"latin\":\"\xe9\",\"inf\":1e999,"
                         "\"big\":-99999999999999999999,\"exact\":9223372036854775807}",
                         NULL);
    ASSERT_JSON_EQUAL(root, sandbox_json(box, "%s",
                                         "{\"nul\":\"a\\ufffdb\",\"k\\ufffd\":1,\"half\":\"\\ufffd!\","
                                         "\"slash\":\"\\\\u0000 99999999999999999999\",\"latin\":\"?\","
                                         "\"pair\":\"\\ud83d\\ude00\",\"inf\":null,\"big\":-1e20,"
                                         "\"exact\":9223372036854775807}"));
}

static const char *nested(struct sandbox *box, size_t depth)
{
    return sandbox_text(box, "%s%s", sandbox_repeat(box, "[", depth), sandbox_repeat(box, "]", depth));
}

static void bad_replies_are_malformed(void **state)
{
    struct sandbox *box = *state;
    const char *const cases[][2] = {
        {"<html><title>Sign in</title>", "not JSON: Sign in"},
        {"", "it is empty"},
        {"{\"a\":[1,", "cut short"},
        {"{\"a\":\"\\", "cut short"},
        {"{\"a\":\"\\ud83d", "cut short"},
        {nested(box, 257), "more than 256 levels"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        assert_null(parse(box, cases[i][0], &err));
        assert_int_equal(err.kind, ERROR_MALFORMED);
        ASSERT_CONTAINS(err.message, cases[i][1]);
    }
    assert_non_null(parse(box, nested(box, 256), NULL));

    CANNED(box, {200, nested(box, 513)});
    const struct http_reply *reply = SEND(box, CLIENT(box, "cluster.max_reply=1K"), GET_ROOT);
    assert_int_equal(reply->error.kind, ERROR_MALFORMED);
    ASSERT_CONTAINS(reply->error.message, "larger than cluster.max_reply (1024 bytes)");
}

static void a_read_waits_for_a_shard_that_is_starting(void **state)
{
    struct sandbox *box = *state;
    const struct canned_answer starting = {
        200, "{\"docs\":[{\"error\":{\"type\":\"no_shard_available_action_exception\"}}]}"};
    json_t *document = NULL;
    struct error err;
    CANNED(box, starting, {200, "{\"docs\":[{\"found\":false}]}"});
    ASSERT_OK(document_get(&document, CLIENT(box, NULL), "log", "id", &err), &err);

    struct canned *red = CANNED(box, starting);
    assert_int_equal(document_get(&document, CLIENT(box, "cluster.retries=1"), "log", "id", &err), -1);
    assert_int_equal(canned_requests(red), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(errors_name_their_cause),
        OFFLINE_TEST(throttling_by_aws_is_retried_and_is_no_refusal),
        OFFLINE_TEST(a_refusal_that_comes_of_a_setting_says_so),
        OFFLINE_TEST(a_read_waits_for_a_shard_that_is_starting),
        OFFLINE_TEST(odd_json_stays_readable),
        OFFLINE_TEST(bad_replies_are_malformed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
