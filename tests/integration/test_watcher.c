/* The watcher's thread, and the events that it records. */
#include <poll.h>

#include "core/events/events.h"
#include "core/events/watcher.h"
#include "tests/support/canned.h"
#include "tests/support/nginx.h"
#include "tests/support/support.h"
#include "tests/support/watching.h"

static void stop_watcher(void *watcher)
{
    watcher_free(watcher);
}

static struct watcher *start_watcher(struct sandbox *box, const struct settings *settings)
{
    struct watcher *watcher = NULL;
    struct error err;
    ASSERT_OK(watcher_start(&watcher, settings, &err), &err);
    return sandbox_keep(box, watcher, stop_watcher);
}

/* Without its snapshot. */
static struct watch_status status_of(struct watcher *watcher, const char *index, const char **condition)
{
    struct watch_status status;
    watcher_status(&status, watcher);
    *condition = seen_condition(status.snapshot, index);
    snapshot_unref(status.snapshot);
    status.snapshot = NULL;
    return status;
}

static bool shows(struct watcher *watcher, const char *index, const char *wanted)
{
    const char *condition = NULL;
    status_of(watcher, index, &condition);
    return text_equal(condition, wanted);
}

static const char *story(struct sandbox *box, const struct settings *settings, enum event_kind kind)
{
    struct event_list events;
    struct error err;
    ASSERT_OK(events_read(&events, settings, 0, &err), &err);
    const char *text = "";
    for (size_t i = 0; i < events.count; i++)
        if (events.items[i].kind == kind)
            text = sandbox_text(box, "%s%s\n", text, events.items[i].text);
    event_list_free(&events);
    return text;
}

static void two_watchers_record_each_change_once(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", AUTO_OPTIONS, "{\"state\":\"refreshing\"}");
    const struct settings *settings = OWN_SETTINGS(box, "watch.interval=100ms");
    struct watcher *one = start_watcher(box, settings), *two = start_watcher(box, settings);
    WAIT_UNTIL(shows(one, index, "ok") && shows(two, index, "ok"));
    for (int i = 0; i < 2; i++) {
        os_entry_patch(box, index, "{\"state\":\"failed\",\"error\":\"FORBIDDEN/8\"}");
        WAIT_UNTIL(shows(one, index, "failed") && shows(two, index, "failed"));
        os_entry_patch(box, index, "{\"state\":\"refreshing\"}");
        WAIT_UNTIL(shows(one, index, "ok") && shows(two, index, "ok"));
    }
    const char *spell = "ok (refreshing) -> failed: write block\nfailed -> ok (refreshing)\n";
    assert_string_equal(story(box, settings, EVENT_SEEN), sandbox_text(box, "%s%s", spell, spell));
}

static void a_watcher_keeps_its_data_through_an_outage(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", MANUAL_OPTIONS, "{}"), *condition = NULL;
    nginx_start(box,
                &(struct nginx){.server = sandbox_text(box, "if (-f %s/down) { return 503; }", box->dir)});
    const struct settings *settings = OWN_SETTINGS(box, "watch.interval=50ms");
    struct watcher *watcher = start_watcher(box, settings);
    WAIT_UNTIL(shows(watcher, index, "ok"));
    const char *down = sandbox_write(box, "down", "");
    WAIT_UNTIL(status_of(watcher, index, &condition).problem.kind == ERROR_UNREACHABLE);
    assert_string_equal(condition, "ok");
    os_entry_patch(box, index, "{\"state\":\"failed\"}");
    assert_int_equal(remove(down), 0);
    WAIT_UNTIL(shows(watcher, index, "failed"));
    assert_int_equal(status_of(watcher, index, &condition).problem.kind, ERROR_NONE);
    ASSERT_CONTAINS(story(box, settings, EVENT_CLUSTER), "Cannot read the cluster");
    ASSERT_CONTAINS(story(box, settings, EVENT_CLUSTER), "answers again");
}

static void a_paused_watcher_polls_when_asked(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", MANUAL_OPTIONS, "{}");
    struct watcher *watcher = start_watcher(box, OWN_SETTINGS(box, "watch.interval=1h"));
    struct pollfd news = {.fd = watcher_fd(watcher), .events = POLLIN};
    assert_int_equal(poll(&news, 1, WAIT_LIMIT_MS), 1);
    assert_true(shows(watcher, index, "ok"));
    assert_int_equal(poll(&news, 1, 0), 0);
    watcher_pause(watcher, true);
    os_write_block(box, index, true);
    watcher_poll_now(watcher);
    WAIT_UNTIL(shows(watcher, index, "blocked"));
}

static void a_watcher_stops_while_the_server_hangs(void **state)
{
    struct sandbox *box = *state;
    struct canned *server = CANNED(box, {CANNED_SILENCE, ""});
    struct watcher *watcher = NULL;
    struct error err;
    const char *condition = NULL;
    ASSERT_OK(watcher_start(&watcher, OWN_SETTINGS(box, "cluster.timeout=1h"), &err), &err);
    WAIT_UNTIL(canned_requests(server) == 1);
    assert_true(status_of(watcher, "", &condition).polling_since_ms > 0);
    watcher_free(watcher);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(two_watchers_record_each_change_once),
        SANDBOX_TEST(a_watcher_keeps_its_data_through_an_outage),
        SANDBOX_TEST(a_paused_watcher_polls_when_asked),
        OFFLINE_TEST(a_watcher_stops_while_the_server_hangs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
