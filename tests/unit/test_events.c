#include <sys/stat.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/events/events.h"
#include "tests/support/client.h"
#include "tests/support/support.h"

static const char *story(struct sandbox *box, const struct settings *settings, int64_t since_ms)
{
    struct event_list events;
    struct error err;
    ASSERT_OK(events_read(&events, settings, since_ms, &err), &err);
    const char *text = "";
    for (const struct event *event = events.items; event < events.items + events.count; event++)
        text = sandbox_text(box, "%s%s %s;", text, event_kind_name(event->kind),
                            event->kind == EVENT_GAP ? "" : event->text);
    event_list_free(&events);
    return text;
}

static void record(const struct settings *settings, const char *text)
{
    struct error err;
    ASSERT_OK(events_record(settings, EVENT_MADE, "flint_a", text, &err), &err);
}

static bool mark_watched(const struct settings *settings, int64_t began_ms)
{
    struct error err;
    bool after_gap = false;
    ASSERT_OK(events_mark_watched(&after_gap, settings, began_ms, &err), &err);
    return after_gap;
}

static const char *stored(struct sandbox *box, const char *file)
{
    struct text_list names = {0};
    assert_int_equal(folder_list(&names, sandbox_text(box, "%s/events", box->state_dir), NULL), 0);
    const char *path = sandbox_text(box, "%s/events/%s/%s", box->state_dir, names.items[0], file);
    text_list_free(&names);
    return path;
}

static void gaps_say_when_nobody_was_watching(void **state)
{
    const struct settings *settings = SETTINGS(*state, "watch.interval=1m");
    assert_string_equal(story(*state, settings, 0), "gap ;");
    record(settings, "before");
    assert_string_equal(story(*state, settings, 0), "gap ;made before;");
    assert_true(mark_watched(settings, clock_now_ms()));
    assert_false(mark_watched(settings, clock_now_ms() + 2 * MINUTE_MS));
    record(settings, "during");
    assert_string_equal(story(*state, settings, 0), "gap ;made before;made during;");
    assert_true(mark_watched(settings, clock_now_ms() + HOUR_MS));
    assert_string_equal(story(*state, settings, clock_now_ms() + SECOND_MS), "");

    sandbox_write(*state, stored(*state, "watched"), "{\"format\":1,\"at\":1000,\"good_until\":2000}");
    struct event_list events;
    assert_int_equal(events_read(&events, settings, clock_now_ms() + SECOND_MS, &(struct error){0}), 0);
    assert_int_equal(events.count, 1);
    ASSERT_CONTAINS(events.items[0].text, "nobody has been watching for");
    event_list_free(&events);
}

static void watching_one_data_source_is_not_watching_the_others(void **state)
{
    const struct settings *all = SETTINGS(*state, "watch.interval=1m");
    const struct settings *glue = SETTINGS(*state, "watch.interval=1m", "cluster.datasource=Glue");
    const struct settings *other = SETTINGS(*state, "watch.interval=1m", "cluster.datasource=a/b");
    assert_true(mark_watched(glue, clock_now_ms()));
    int64_t later_ms = clock_now_ms() + SECOND_MS;
    assert_string_equal(story(*state, SETTINGS(*state, "cluster.datasource=glue"), later_ms), "");
    assert_string_equal(story(*state, other, later_ms), "gap ;");
    assert_string_equal(story(*state, all, later_ms), "gap ;");

    /* Each is left with the one gap before its own first watcher. */
    assert_true(mark_watched(all, clock_now_ms()));
    assert_false(mark_watched(other, clock_now_ms()));
    const struct settings *readers[] = {all, glue, other};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_string_equal(story(*state, readers[i], 0), "gap ;");
    assert_true(mark_watched(all, clock_now_ms() + HOUR_MS));
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_string_equal(story(*state, readers[i], 0), "gap ;gap ;");
}

static void an_operation_is_an_event_of_its_own_data_source(void **state)
{
    const struct settings *glue = SETTINGS(*state, "cluster.datasource=glue");
    struct error err;
    ASSERT_OK(events_record_made(glue, "flint_a", "glue", "pause", "paused", &err), &err);
    ASSERT_CONTAINS(story(*state, glue, 0), "made paused;");
    ASSERT_LACKS(story(*state, SETTINGS(*state, "cluster.datasource=other"), 0), "made");
}

static void the_oldest_events_make_room(void **state)
{
    const struct settings *settings = SETTINGS(*state, "events.max_size=64k");
    for (int i = 0; i < 400; i++)
        record(settings, sandbox_text(*state, "%0200d!", i));
    struct stat older, current;
    assert_int_equal(stat(stored(*state, "older.ndjson"), &older), 0);
    assert_int_equal(stat(stored(*state, "current.ndjson"), &current), 0);
    assert_in_range(older.st_size + current.st_size, 32000, 65536);
    ASSERT_CONTAINS(story(*state, settings, 0), "0399!");
    ASSERT_LACKS(story(*state, settings, 0), "0000!");
}

static void damaged_and_newer_lines_are_passed_over(void **state)
{
    const struct settings *settings = SETTINGS(*state, NULL);
    record(settings, "one");
    const char *path = stored(*state, "current.ndjson");
    sandbox_write(*state, path,
                  sandbox_text(*state,
                               "%s{\"format\":2,\"at\":5,\"kind\":\"made\",\"text\":\"newer\"}\n\n]junk\n"
                               "{\"format\":1,\"at\":5,\"kind\":\"made\",\"text\":\"cut\"",
                               sandbox_read(*state, path)));
    record(settings, "two");
    assert_string_equal(story(*state, settings, 0), "gap ;made one;made two;");
}

static void a_change_that_another_watcher_recorded_is_left_out(void **state)
{
    const struct settings *settings = SETTINGS(*state, NULL);
    struct seen_change failed = {EVENT_SEEN, "flint_a", "glue", "a", "failed", "F", .was = NULL},
                       well = failed;
    well.outcome = "ok";
    well.text = "W";
    struct error err;
    int64_t began_ms = clock_now_ms();
    const struct seen_change *order[] = {&failed, &failed, &well, &failed};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        ASSERT_OK(events_record_changes(settings, order[i], 1, began_ms, &err), &err);
    ASSERT_OK(events_record_changes(settings, &failed, 1, clock_now_ms() + 1, &err), &err);
    assert_string_equal(story(*state, settings, 0), "gap ;seen F;seen W;seen F;seen F;");
    assert_string_equal(story(*state, SETTINGS(*state, "cluster.datasource=other"), 0), "gap ;");
    assert_string_equal(
        story(*state,
              SETTINGS(*state, sandbox_text(*state, "cluster.url=%s/other", ((struct sandbox *)*state)->url)),
              0),
        "gap ;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(gaps_say_when_nobody_was_watching),
        OFFLINE_TEST(watching_one_data_source_is_not_watching_the_others),
        OFFLINE_TEST(an_operation_is_an_event_of_its_own_data_source),
        OFFLINE_TEST(the_oldest_events_make_room),
        OFFLINE_TEST(damaged_and_newer_lines_are_passed_over),
        OFFLINE_TEST(a_change_that_another_watcher_recorded_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
