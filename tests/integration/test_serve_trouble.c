/* flintop serve keeps running, and says why, when what is around it breaks. */
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/canned.h"
#include "tests/support/relay.h"
#include "tests/support/serving.h"
#include "tests/support/watching.h"

#define FAILED "{\"state\": \"failed\"}"

static void configure_webhook(struct sandbox *box, const char *url)
{
    serve_configure(box, sandbox_text(box, "[notify hook]\nurl = %s/T0/secret-path\n", url));
}

static void a_notice_outlasts_a_dead_webhook_and_a_restart(void **state)
{
    struct sandbox *box = *state;
    const char *node = box->url, *index = plant(box, "down", AUTO_OPTIONS, FAILED);
    struct canned *dead = CANNED(box, {CANNED_HANG_UP, NULL}, {500, "secret-path"});
    configure_webhook(box, box->url);
    struct canned *alive = CANNED(box, {200, "ok"});
    const char *alive_url = box->url;
    box->url = node;

    /* In read-only mode the cluster keeps nothing for it. */
    struct program *serve = SERVE(box, "serve", "--read-only");
    WAIT_UNTIL(canned_requests(dead) >= 2);
    assert_true(serve_said(serve, "cannot notify hook, and will try again: its webhook does not answer"));
    ASSERT_LACKS(serve->err, "secret-path");
    program_kill(serve);

    os_entry_patch(box, index, "{\"state\": \"refreshing\"}");
    configure_webhook(box, alive_url);
    SERVE(box, "serve", "--read-only");
    WAIT_UNTIL(canned_requests(alive) == 2);
    ASSERT_CONTAINS(canned_request(alive, 0), "\"event\":\"began\"");
    ASSERT_CONTAINS(canned_request(alive, 1), "\"event\":\"ended\"");
}

static void a_cluster_that_is_away_is_a_notice(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, "[cluster]\nretries = 0\n" NOTIFY_FILE);
    plant(box, "down", AUTO_OPTIONS, FAILED);
    struct relay *relay = relay_start(box);
    struct program *serve = SERVE(box, "serve");
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") == 1);
    relay_set(relay, RELAY_DOWN);
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "unreadable") == 1 && serve_said(serve, "without the lease"));
    ASSERT_CONTAINS(loopback_page(box, serve_port(serve), "/metrics"),
                    sandbox_text(box, "flintop_up{cluster=\"%s\"} 0", box->url));
    relay_set(relay, RELAY_PASS);
    WAIT_UNTIL(NOTICE_COUNT(box, "ended", "unreadable") == 1 && serve_said(serve, "can be used again"));
    assert_int_equal(NOTICE_COUNT(box, "began", "index"), 1);
    assert_int_equal(NOTICE_COUNT(box, "ended", "index"), 0);
}

static void full_disks_here_and_in_the_cluster_stop_no_notice(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, NOTIFY_FILE);
    const char *index = plant(box, "down", AUTO_OPTIONS, "{\"state\": \"refreshing\"}");
    const char *const *flintop = program_flintop_words(box, WORDS("serve"));
    const char *words[32] = {
        "env", sandbox_text(box, "LD_PRELOAD=%s", sandbox_built(box, "tests/preload/full_disk.so")),
        sandbox_text(box, "FULL_DISK_FOLDER=%s", box->state_dir),
        sandbox_text(box, "FULL_DISK_BUDGET=%s", sandbox_write(box, "budget", ""))};
    for (size_t i = 0; flintop[i]; i++)
        words[4 + i] = flintop[i];
    struct program *serve = serve_await(program_start(box, words));
    WAIT_UNTIL(serve_said(serve, "No space left on device"));
    os_write_block(box, serve_history(box), true);
    WAIT_UNTIL(serve_said(serve, "cannot write the shared history"));
    os_entry_patch(box, index, FAILED);
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") == 1 && NOTICE_COUNT(box, "began", "no_history") == 1);
    /* Nor does it stop a change. */
    FLINTOP_OK(box, "ack", index, "--for", "1h");

    os_write_block(box, serve_history(box), false);
    assert_int_equal(unlink(sandbox_path(box, "budget")), 0);
    WAIT_UNTIL(NOTICE_COUNT(box, "ended", "no_history") == 1 &&
               serve_said(serve, "saved on this machine again"));
    ASSERT_CONTAINS(sandbox_dump(box, os_documents(box, serve_history(box))), "ok -> failed");
    assert_int_equal(NOTICE_COUNT(box, "began", "index"), 1);
}

static void a_bad_configuration_is_not_taken_and_a_good_one_is(void **state)
{
    struct sandbox *box = *state;
    plant(box, "down", AUTO_OPTIONS, FAILED);
    serve_configure(box, "");
    struct program *serve = SERVE(box, "serve");
    serve_configure(box, NOTIFY_FILE "filter = colour:red\n");
    assert_int_equal(kill(serve->pid, SIGHUP), 0);
    WAIT_UNTIL(serve_said(serve, "the old one stays in force: [notify file]: no field \"colour\""));
    ASSERT_CONTAINS(loopback_page(box, serve_port(serve), "/healthz"), ": ok");

    os_ok(box, "PUT", "{\"format\": 1, \"at\": 5, \"id\": \"old\"}", "/%s/_doc/old?refresh=true",
          serve_history(box));
    serve_configure(box, NOTIFY_FILE "filter = condition:failed,faild\n");
    assert_int_equal(kill(serve->pid, SIGHUP), 0);
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") == 1);
    assert_true(serve_said(serve, "warning: the filter of [notify file]"));
    WAIT_UNTIL(os_status(box, "GET", NULL, "/%s/_doc/old", serve_history(box)) == 404);
    serve_stop(serve);
}

static int connect_to(int port)
{
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(connect(fd, (const struct sockaddr *)&address, sizeof address), 0);
    return fd;
}

static const char *answer_to(struct sandbox *box, int port, const char *request)
{
    char answer[64] = "";
    int fd = connect_to(port);
    assert_true(send(fd, request, strlen(request), MSG_NOSIGNAL) > 0);
    assert_int_equal(poll(&(struct pollfd){fd, POLLIN, 0}, 1, WAIT_LIMIT_MS), 1);
    assert_true(recv(fd, answer, sizeof answer - 1, 0) > 0);
    close(fd);
    return sandbox_text(box, "%s", answer);
}

static void slow_and_oversized_requests_are_refused(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, "");
    struct program *serve = FLINTOP_START(box, "serve");
    int port = serve_port(serve), slow = connect_to(port);
    assert_true(send(slow, "GET /metrics HTTP/1.1\r\nX: ", 26, MSG_NOSIGNAL) > 0);
    ASSERT_CONTAINS(answer_to(box, port, "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"), " 503 ");
    ASSERT_CONTAINS(
        answer_to(box, port, "POST /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 999999999\r\n\r\n"),
        " 405 ");
    ASSERT_CONTAINS(answer_to(box, port, "GET /other HTTP/1.1\r\nHost: a\r\n\r\n"), " 404 ");
    ASSERT_CONTAINS(
        answer_to(box, port,
                  sandbox_text(box, "GET / HTTP/1.1\r\nX: %s\r\n\r\n", sandbox_repeat(box, "x", 20000))),
        " 431 ");
    WAIT_WITHIN(20000, send(slow, "x", 1, MSG_NOSIGNAL) < 0);
    close(slow);
    ASSERT_CONTAINS(
        ASSERT_EXIT(FLINTOP(box, "serve", "--listen", sandbox_text(box, "127.0.0.1:%d", port)), 1)->err,
        "Address already in use");
    serve_stop(serve);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_notice_outlasts_a_dead_webhook_and_a_restart),
        SANDBOX_TEST(a_cluster_that_is_away_is_a_notice),
        SANDBOX_TEST(full_disks_here_and_in_the_cluster_stop_no_notice),
        SANDBOX_TEST(a_bad_configuration_is_not_taken_and_a_good_one_is),
        OFFLINE_TEST(slow_and_oversized_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
