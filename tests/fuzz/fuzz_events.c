/* A line for the file `watched`, then a file of events. However damaged, they can be read and added to. */
#include "core/events/events.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

#define NEWS "what happened next"

/* Leaves out gaps, which come and go with watching. */
static void read_texts(struct text_list *texts)
{
    struct event_list events;
    struct error err;
    REQUIRE(events_read(&events, world_settings(), 0, &err) == 0);
    for (size_t i = 0; i < events.count; i++) {
        REQUIRE(events.items[i].text && events.items[i].at_ms >= 0);
        if (events.items[i].kind != EVENT_GAP)
            text_list_add(texts, events.items[i].text);
    }
    event_list_free(&events);
}

void fuzz_one(char *text, size_t size)
{
    char *folder = settings_cluster_dir(world_settings(), "events");
    const char *watched = fuzz_take_line(&text, &size);
    world_write(watched, strlen(watched), "%s/watched", folder);
    world_write(text, size, "%s/current.ndjson", folder);
    free(folder);

    struct text_list before = {0}, after = {0};
    struct error err;
    bool after_gap = false;
    const struct seen_change seen = {EVENT_SEEN, "flint_a", NULL, "topic", "outcome", NEWS, .was = NULL};
    read_texts(&before);
    REQUIRE(events_mark_watched(&after_gap, world_settings(), WORLD_START_MS, &err) == 0);
    REQUIRE(events_record(world_settings(), EVENT_MADE, "flint_a", NEWS, &err) == 0);
    read_texts(&after);
    REQUIRE(after.count == before.count + 1 && text_equal(after.items[before.count], NEWS));
    for (size_t i = 0; i < before.count; i++)
        REQUIRE(text_equal(before.items[i], after.items[i]));
    text_list_free(&before);
    text_list_free(&after);

    /* A change that two watchers see is recorded once. */
    REQUIRE(events_record_changes(world_settings(), &seen, 1, 0, &err) == 0);
    read_texts(&before);
    REQUIRE(events_record_changes(world_settings(), &seen, 1, 0, &err) == 0);
    read_texts(&after);
    REQUIRE(after.count == before.count);
    text_list_free(&before);
    text_list_free(&after);
}
