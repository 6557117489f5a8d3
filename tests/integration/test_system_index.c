/* A log that the user may use, but that the security plugin guards as a system index. nginx imitates what
 * `make interop` sees the plugin do. */
#include <string.h>

#include "tests/support/nginx.h"
#include "tests/support/support.h"
#include "tests/support/tour.h"
#include "tests/support/watching.h"

/* Reads by id are not real-time. With the log's own refreshes off, a read that lags does so for good. */
static void guard_the_log(struct sandbox *box)
{
    os_log_create(box);
    os_ok(box, "PUT", "{\"index.refresh_interval\": -1}", "/%s/_settings", box->log);
    sandbox_write(box, "mget.log", "");
    nginx_start(box, &(struct nginx){.http = "log_format body escape=none $request_body;",
                                     .server = "location = /_mget { access_log mget.log body;"
                                               "  client_body_buffer_size 1m;"
                                               "  proxy_pass http://node/_mget?realtime=false&$args; }"});
}

static void local_indices_live_their_lives(void **state)
{
    guard_the_log(*state);
    tour_local_indices(*state);
}

static void spark_indices_are_mended(void **state)
{
    guard_the_log(*state);
    tour_spark_indices(*state);
}

static void a_beat_that_searches_do_not_show_yet_is_seen(void **state)
{
    struct sandbox *box = *state;
    guard_the_log(box);
    const char *index = plant(box, "a", AUTO_OPTIONS, aged_fields(box, "refreshing", 3600000));
    os_ok(box, "POST", sandbox_text(box, "{\"doc\": {\"lastUpdateTime\": %lld}}", (long long)test_now_ms()),
          "/%s/_update/%s", box->log, os_entry_id(box, index));
    int64_t seq_no = os_entry_seq_no(box, index);
    assert_string_equal(seen_condition(look_once(box, OWN_CLIENT(box, "cluster.read_only=true")), index),
                        "ok");
    assert_int_equal(os_entry_seq_no(box, index), seq_no);
}

/* The plugin refuses such a request whole. */
static void no_request_names_the_log_beside_another_index(void **state)
{
    struct sandbox *box = *state;
    guard_the_log(box);
    os_entry_put(box, sandbox_index(box, "gone"), "{}");
    recording_load(box, "skipping-people-external");
    assert_string_equal(seen_condition(look_own(box), sandbox_index(box, "gone")), "corrupted");
    const char *const others[] = {"\"_index\":\"flint_", "\"_index\":\".async-query-scheduler"};
    WAIT_UNTIL(strstr(sandbox_read(box, "mget.log"), others[1]));
    const char *bodies = sandbox_read(box, "mget.log");
    ASSERT_CONTAINS(bodies, box->log);
    ASSERT_CONTAINS(bodies, others[0]);
    for (const char *end; (end = strchr(bodies, '\n')); bodies = end + 1) {
        const char *body = sandbox_text(box, "%.*s", (int)(end - bodies), bodies);
        if (strstr(body, box->log) && (strstr(body, others[0]) || strstr(body, others[1])))
            FAIL_TEST("the log is not alone in %s", body);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(local_indices_live_their_lives),
        SANDBOX_TEST(spark_indices_are_mended),
        SANDBOX_TEST(a_beat_that_searches_do_not_show_yet_is_seen),
        SANDBOX_TEST(no_request_names_the_log_beside_another_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
