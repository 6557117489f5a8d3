/* The HTTP client against prepared answers: what it sends again, and what it never does. */
#include <pthread.h>

#include "core/base/backoff.h"
#include "tests/support/canned.h"
#include "tests/support/client.h"

static void reads_outlast_passing_faults(void **state)
{
    struct sandbox *box = *state;
    static const int faults[] = {429, 502, 503, 504, CANNED_HANG_UP, CANNED_CUT_SHORT};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct canned *server = CANNED(box, {faults[i], "busy"}, {200, "{\"a\":1}"});
        const struct http_reply *reply = SEND(box, CLIENT(box, NULL), GET_ROOT);
        assert_string_equal(buffer_text(&reply->body), "{\"a\":1}");
        assert_int_equal(canned_requests(server), 2);
    }
}

static void tries_are_limited(void **state)
{
    struct sandbox *box = *state;
    struct canned *server = CANNED(box, {503, ""});
    struct http_client *http = CLIENT(box, "cluster.retries=2");
    assert_int_equal(SEND(box, http, GET_ROOT)->error.kind, ERROR_UNREACHABLE);
    assert_int_equal(canned_requests(server), 3);
    SEND(box, http, GET_ROOT, .once = true);
    assert_int_equal(canned_requests(server), 4);

    server = CANNED(box, {429, "Retry-After: 120\r\n\r\n"});
    assert_int_equal(SEND(box, CLIENT(box, NULL), GET_ROOT)->status, 429);
    assert_int_equal(canned_requests(server), 1);
}

static void backoff_doubles_with_jitter_up_to_a_limit(void **state)
{
    (void)state;
    bool varies = false;
    for (int i = 0; i < 50; i++) {
        assert_in_range(backoff_ms(1), 50, 100);
        assert_in_range(backoff_ms(3), 200, 400);
        assert_in_range(backoff_ms(1000), 2500, 5000);
        int64_t first = backoff_ms(5);
        varies |= first != backoff_ms(5);
    }
    assert_true(varies);
}

static void change_is_not_resent_when_a_reused_connection_dies(void **state)
{
    struct sandbox *box = *state;
    struct canned *server = CANNED(box, {200, "{}"}, {CANNED_HANG_UP, ""}, {200, "{}"});
    struct http_client *http = CLIENT(box, NULL);
    SEND(box, http, GET_ROOT);
    const struct http_reply *reply = SEND(box, http, SUBMIT);
    assert_int_equal(reply->error.kind, ERROR_UNREACHABLE);
    assert_true(reply->maybe_applied);
    assert_int_equal(SEND(box, http, GET_ROOT)->status, 200);
    assert_int_equal(canned_requests(server), 3);
    ASSERT_LACKS(canned_request(server, 2), "POST");
}

static void change_is_resent_only_when_that_is_safe(void **state)
{
    struct sandbox *box = *state;
    static const int doubtful[] = {500, 502, 503, 504, CANNED_HANG_UP, CANNED_CUT_SHORT};
    for (size_t i = 0; i < COUNT_OF(doubtful); i++) {
        struct canned *server = CANNED(box, {doubtful[i], ""}, {200, "{}"});
        assert_true(SEND(box, CLIENT(box, NULL), SUBMIT)->maybe_applied);
        assert_int_equal(canned_requests(server), 1);
    }
    CANNED(box, {429, ""}, {201, "{}"});
    assert_int_equal(SEND(box, CLIENT(box, NULL), SUBMIT)->status, 201);

    CANNED(box, {503, ""}, {404, ""});
    const struct http_reply *reply = SEND(box, CLIENT(box, NULL), SUBMIT, .repeatable = true);
    assert_int_equal(reply->status, 404);
    assert_true(reply->maybe_applied); /* by the first try */
}

static void refused_connection_applies_nothing(void **state)
{
    struct sandbox *box = *state;
    const struct http_reply *reply = SEND(box, CLIENT(box, NULL), SUBMIT);
    assert_int_equal(reply->error.kind, ERROR_UNREACHABLE);
    assert_false(reply->maybe_applied);
    assert_string_equal(reply->error.message,
                        sandbox_text(box, "cannot connect to %s: Connection refused", box->url));
}

static void silence_times_out(void **state)
{
    struct sandbox *box = *state;
    CANNED(box, {CANNED_SILENCE, ""});
    const struct http_reply *reply = SEND(box, CLIENT(box, "cluster.timeout=2500ms"), SUBMIT);
    ASSERT_CONTAINS(reply->error.message, "timed out after 2500 ms");
    assert_true(reply->maybe_applied);
}

struct canceller {
    struct canned *server;
    struct http_client *http;
};

static void *cancel_once_sent(void *context)
{
    const struct canceller *canceller = context;
    while (canned_requests(canceller->server) == 0)
        sched_yield();
    http_cancel(canceller->http);
    return NULL;
}

static void another_thread_cancels(void **state)
{
    struct sandbox *box = *state;
    struct canceller canceller = {.server = CANNED(box, {CANNED_SILENCE, ""})};
    canceller.http = CLIENT(box, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, cancel_once_sent, &canceller);
    const struct http_reply *reply = SEND(box, canceller.http, SUBMIT);
    pthread_join(thread, NULL);
    assert_int_equal(reply->error.kind, ERROR_CANCELLED);
    assert_true(reply->maybe_applied);
    assert_int_equal(SEND(box, canceller.http, GET_ROOT)->error.kind, ERROR_CANCELLED);
    assert_int_equal(canned_requests(canceller.server), 1);
}

static void many_requests_share_few_connections(void **state)
{
    struct sandbox *box = *state;
    struct canned *server = CANNED(box, {503, ""}, {200, "{}"});
    struct http_request requests[40];
    struct http_reply replies[COUNT_OF(requests)];
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        requests[i] = (struct http_request){GET_ROOT};
    assert_int_equal(http_send_all(replies, CLIENT(box, NULL), requests, COUNT_OF(requests)), 0);
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        assert_string_equal(replies[i].body.data, "{}");
        http_reply_free(&replies[i]);
    }
    assert_in_range(canned_connections(server), 2, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(reads_outlast_passing_faults),
        OFFLINE_TEST(tries_are_limited),
        cmocka_unit_test(backoff_doubles_with_jitter_up_to_a_limit),
        OFFLINE_TEST(change_is_not_resent_when_a_reused_connection_dies),
        OFFLINE_TEST(change_is_resent_only_when_that_is_safe),
        OFFLINE_TEST(refused_connection_applies_nothing),
        OFFLINE_TEST(silence_times_out),
        OFFLINE_TEST(another_thread_cancels),
        OFFLINE_TEST(many_requests_share_few_connections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
