#include "core/events/events.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/scan.h"
#include "core/events/event_store.h"

#define LONGEST_TEXT 1000
/* A watcher counts as stopped once it is late by three polls and this much more. */
#define GAP_SLACK_MS (2 * SECOND_MS)

static const char *const kind_names[] = {
    [EVENT_SEEN] = "seen", [EVENT_MADE] = "made", [EVENT_CLUSTER] = "cluster", [EVENT_GAP] = "gap"};

const char *event_kind_name(enum event_kind kind)
{
    return kind_names[kind];
}

static json_t *line_new(enum event_kind kind, int64_t at_ms, const char *index, const char *text)
{
    char shortened[LONGEST_TEXT];
    text_copy(shortened, sizeof shortened, text);
    json_t *line = json_pack("{s:i, s:I, s:s, s:o}", "format", EVENTS_FORMAT, "at", (json_int_t)at_ms, "kind",
                             kind_names[kind], "text", json_text(shortened));
    if (index)
        json_set_text(line, "index", index);
    return line;
}

/* Takes `line`. */
MUST_CHECK static int record_line(const struct settings *settings, json_t *line, struct error *err)
{
    struct event_store store;
    int rc = event_store_open(&store, settings, true, err);
    /* Only now, under the store's lock, so that the lines stay in the order of their times. */
    json_set_int(line, "at", clock_now_ms());
    if (rc == 0)
        rc = event_store_append(&store, json_incref(line), err);
    event_store_close(&store);
    json_decref(line);
    return rc;
}

int events_record(const struct settings *settings, enum event_kind kind, const char *index, const char *text,
                  struct error *err)
{
    return record_line(settings, line_new(kind, 0, index, text), err);
}

int events_record_made(const struct settings *settings, const char *index, const char *datasource,
                       const char *operation, const char *text, struct error *err)
{
    json_t *line = line_new(EVENT_MADE, 0, index, text);
    if (!text_is_empty(datasource))
        json_set_text(line, "datasource", datasource);
    if (operation)
        json_set_text(line, "operation", operation);
    return record_line(settings, line, err);
}

static void note_outcome(struct token line, void *outcomes)
{
    char *topic = token_text(token_at(line, "topic")), *outcome = token_text(token_at(line, "outcome"));
    /* What was recorded before watching began again no longer says how things stand. */
    if (text_equal(topic, TOPIC_WATCHING))
        json_object_clear(outcomes);
    if (topic)
        json_set_text(outcomes, topic, outcome);
    free(topic);
    free(outcome);
}

int events_record_changes(const struct settings *settings, const struct seen_change *changes, size_t count,
                          int64_t since_ms, struct error *err)
{
    struct event_store store;
    json_t *outcomes = json_object();
    int rc = event_store_open(&store, settings, true, err);
    if (rc == 0)
        rc = event_store_walk(&store, since_ms, note_outcome, outcomes, err);
    for (const struct seen_change *seen = changes; rc == 0 && seen < changes + count; seen++) {
        if (text_equal(json_string_value(json_object_get(outcomes, seen->topic)), seen->outcome))
            continue;
        json_t *line = line_new(seen->kind, clock_now_ms(), seen->index, seen->text);
        json_set_text(line, "topic", seen->topic);
        json_set_text(line, "outcome", seen->outcome);
        if (seen->cause) {
            json_set_text(line, "cause", seen->cause->id);
            json_set_text(line, "cause_label", seen->cause->label);
        }
        if (seen->was)
            json_set_text(line, "was", seen->was);
        if (seen->found)
            json_object_set(line, "found", seen->found);
        if (seen->datasource)
            json_set_text(line, "datasource", seen->datasource);
        rc = event_store_append(&store, line, err);
    }
    json_decref(outcomes);
    event_store_close(&store);
    return rc;
}

/* A gap is dated by its end, so that a reader who starts in the middle of it still finds it. */
static json_t *gap_new(const char *scope, struct watched last)
{
    json_t *line = line_new(EVENT_GAP, clock_now_ms(), NULL, "");
    json_set_int(line, "from", last.at_ms);
    if (scope)
        json_set_text(line, "scope", scope);
    return line;
}

/* A data source that has had a watcher of its own gets a gap of its own, or none. */
MUST_CHECK static int end_gap_of_all(const struct event_store *store, int64_t began_ms, struct error *err)
{
    struct text_list scopes = {0};
    event_store_list_scopes(&scopes, store);
    json_t *line = gap_new(NULL, event_store_watched(store, NULL));
    if (scopes.count)
        json_object_set_new(line, "except", json_from_text_list(&scopes));
    int rc = event_store_append(store, line, err);
    for (size_t i = 0; rc == 0 && i < scopes.count; i++) {
        struct watched last = event_store_watched(store, scopes.items[i]);
        if (began_ms > last.good_until_ms)
            rc = event_store_append(store, gap_new(scopes.items[i], last), err);
    }
    text_list_free(&scopes);
    return rc;
}

int events_mark_watched(bool *after_gap, const struct settings *settings, int64_t began_ms, struct error *err)
{
    struct event_store store;
    int rc = event_store_open(&store, settings, true, err);
    char *scope = event_store_scope(settings);
    struct watched last = event_store_watched(&store, scope);
    *after_gap = began_ms > last.good_until_ms;
    if (rc == 0 && *after_gap)
        rc = scope ? event_store_append(&store, gap_new(scope, last), err)
                   : end_gap_of_all(&store, began_ms, err);

    struct watched now = {.at_ms = clock_now_ms()};
    now.good_until_ms = now.at_ms + 3 * settings->watch.interval + GAP_SLACK_MS;
    if (last.good_until_ms > now.good_until_ms && last.at_ms <= now.at_ms)
        now.good_until_ms = last.good_until_ms;
    if (rc == 0)
        rc = event_store_set_watched(&store, scope, now, err);
    free(scope);
    event_store_close(&store);
    return rc;
}

struct reading {
    struct event_list list;
    const char *datasource;
    char *scope;
    int64_t since_ms;
};

/* A watcher's last poll records what it saw just after the time at which the gap begins. */
static bool is_inside(const struct event *event, const struct event *gap)
{
    return event->at_ms >= gap->at_ms + (event->kind == EVENT_MADE ? 0 : GAP_SLACK_MS);
}

char *event_gap_text(int64_t from_ms, int64_t until_ms, bool open)
{
    if (!from_ms)
        return xstrdup(open ? "nobody has been watching" : "nobody was watching before this");
    return xasprintf("nobody %s watching for %s", open ? "has been" : "was",
                     duration_text(until_ms - from_ms).text);
}

/* A gap is known only once it is over, and belongs in front of what was done during it. */
static void add_gap(struct reading *reading, int64_t from_ms, int64_t until_ms, bool open)
{
    struct event_list *list = &reading->list;
    struct event gap = {.kind = EVENT_GAP,
                        .at_ms = from_ms > reading->since_ms ? from_ms : reading->since_ms,
                        .until_ms = until_ms,
                        .has_no_beginning = !from_ms};
    gap.text = event_gap_text(from_ms, until_ms, open);
    if (!gap.at_ms)
        gap.at_ms = list->count ? list->items[0].at_ms : until_ms;
    size_t at = list->count;
    (void)ARRAY_PUSH(list->items, list->count);
    for (; at > 0 && (!from_ms || is_inside(&list->items[at - 1], &gap)); at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = gap;
}

static bool gap_is_of(struct token line, const char *scope)
{
    struct token own = token_at(line, "scope");
    if (own.type == TOKEN_STRING)
        return scope && token_is(own, scope);
    struct scanner scanner = scan_start(token_at(line, "except").at);
    for (bool listed = scope && scan_array(&scanner); listed && scan_item(&scanner);)
        if (token_is(scan_value(&scanner), scope))
            return false;
    return true;
}

/* An outcome is "absent", or a condition's name and perhaps a state after it. */
static struct standing read_standing(struct token outcome)
{
    struct standing standing = {0};
    char *text = token_text(outcome);
    if (text)
        text[strcspn(text, " ")] = '\0';
    if (condition_parse(&standing.condition, text))
        standing.kind = STANDING_CONDITION;
    else if (text_equal(text, OUTCOME_ABSENT))
        standing.kind = STANDING_ABSENT;
    free(text);
    return standing;
}

static struct event read_event(struct token line, enum event_kind kind)
{
    struct event event = {
        .kind = kind,
        .at_ms = token_int(token_at(line, "at"), 0),
        .index = token_text(token_at(line, "index")),
        .text = token_text(token_at(line, "text")),
    };
    if (kind == EVENT_SEEN) {
        event.datasource = token_text(token_at(line, "datasource"));
        event.cause = token_text(token_at(line, "cause"));
        event.cause_label = token_text(token_at(line, "cause_label"));
        event.before = read_standing(token_at(line, "was"));
        event.after = read_standing(token_at(line, "outcome"));
    } else if (kind == EVENT_MADE) {
        event.operation = token_text(token_at(line, "operation"));
    } else if (token_is(token_at(line, "topic"), TOPIC_WATCHING)) {
        event.begins_watching = true;
        struct token found = token_at(line, "found");
        event.found = found.type == TOKEN_OBJECT ? json_loadb(found.at, found.length, 0, NULL) : NULL;
    }
    return event;
}

struct standing event_found(const struct event *event, const char *index, const char *datasource)
{
    const json_t *conditions = json_object_get(event->found, "conditions");
    const char *only = json_string_value(json_object_get(event->found, "datasource"));
    const char *name = json_string_value(json_object_get(conditions, index));
    struct standing standing = {STANDING_CONDITION, CONDITION_OK};
    if (!conditions || (only && !name_same(only, datasource)) ||
        (name && !condition_parse(&standing.condition, name)))
        return (struct standing){0};
    return standing;
}

static void add_event(struct token line, void *context)
{
    struct reading *reading = context;
    size_t kind = 0;
    while (kind < COUNT_OF(kind_names) && !token_is(token_at(line, "kind"), kind_names[kind]))
        kind++;
    int64_t at_ms = token_int(token_at(line, "at"), 0);
    char *datasource = token_text(token_at(line, "datasource")), *text = token_text(token_at(line, "text"));
    bool wanted = !datasource || !reading->datasource || strcasecmp(datasource, reading->datasource) == 0;
    if (kind == EVENT_GAP && gap_is_of(line, reading->scope))
        add_gap(reading, token_int(token_at(line, "from"), 0), at_ms, false);
    else if (kind < EVENT_GAP && text && wanted)
        *ARRAY_PUSH(reading->list.items, reading->list.count) = read_event(line, (enum event_kind)kind);
    free(datasource);
    free(text);
}

int events_read(struct event_list *out, const struct settings *settings, int64_t since_ms, struct error *err)
{
    struct reading reading = {.datasource = text_or(settings->cluster.datasource, NULL),
                              .scope = event_store_scope(settings),
                              .since_ms = since_ms};
    struct event_store store;
    int rc = event_store_open(&store, settings, false, err);
    if (rc == 0)
        rc = event_store_walk(&store, since_ms, add_event, &reading, err);
    struct watched last = event_store_watched(&store, reading.scope);
    free(reading.scope);
    event_store_close(&store);
    if (rc < 0) {
        event_list_free(&reading.list);
        return -1;
    }
    if (clock_now_ms() > last.good_until_ms)
        add_gap(&reading, last.at_ms, clock_now_ms(), true);
    *out = reading.list;
    return 0;
}

void event_list_free(struct event_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].index);
        free(list->items[i].text);
        free(list->items[i].datasource);
        free(list->items[i].cause);
        free(list->items[i].cause_label);
        free(list->items[i].by);
        free(list->items[i].operation);
        json_decref(list->items[i].found);
    }
    free(list->items);
    *list = (struct event_list){0};
}
