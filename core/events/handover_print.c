/* The hand-over as text, Markdown and JSON. */
#include <ctype.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/events/handover.h"

#define HANDOVER_FORMAT_VERSION 1

struct page {
    struct buffer text;
    bool markdown;
    const char *heading; /* not yet written, since its section may be empty */
};

static bool is_marked_up(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    return strchr("\\`*[]<>|&~#!$", *at) != NULL;
}

static void add_text(struct page *page, const char *text)
{
    char *safe = text_printable(text, false);
    for (const char *at = safe; *at; at++) {
        if (page->markdown && is_marked_up(safe, at))
            buffer_add_char(&page->text, '\\');
        buffer_add_char(&page->text, *at);
    }
    free(safe);
}

/* Takes `text`. */
static void add_line(struct page *page, const char *prefix, char *text)
{
    buffer_add(&page->text, prefix);
    add_text(page, text);
    buffer_add_char(&page->text, '\n');
    free(text);
}

static void add_item(struct page *page, char *text)
{
    if (page->heading)
        buffer_printf(&page->text, page->markdown ? "\n## %s\n\n" : "\n%s\n", page->heading);
    page->heading = NULL;
    add_line(page, page->markdown ? "- " : "  ", text);
}

/* -1 if its beginning is not known. */
static int64_t length_ms(const struct handover *handover, const struct past_outage *outage)
{
    int64_t end_ms = outage->ended_ms ? outage->ended_ms : handover->now_ms;
    return !outage->began_ms ? -1 : end_ms > outage->began_ms ? end_ms - outage->began_ms : 0;
}

static const char *ending_of(const struct past_outage *outage)
{
    return outage->after.kind == STANDING_ABSENT ? OUTCOME_ABSENT : condition_name(outage->after.condition);
}

static char *outage_line(const struct handover *handover, const struct past_outage *outage)
{
    struct buffer line = {0};
    buffer_printf(&line, "%s  %s: %s",
                  outage->began_ms ? timestamp_text(outage->began_ms).text : "start not known", outage->index,
                  condition_name(outage->condition));
    if (outage->cause_label)
        buffer_printf(&line, " (%s)", outage->cause_label);
    if (outage->began_ms)
        buffer_printf(&line, " for %s%s%s", outage->end_unseen ? "at most " : "",
                      duration_text(length_ms(handover, outage)).text, outage->ended_ms ? "" : " so far");
    else if (outage->ended_ms && !outage->end_unseen)
        buffer_printf(&line, " until %s", timestamp_text(outage->ended_ms).text);
    if (outage->ended_ms && outage->operation)
        buffer_printf(&line, "; %s after %s%s%s", ending_of(outage), outage->operation,
                      outage->by ? " by " : "", text_or(outage->by, ""));
    else if (outage->ended_ms)
        buffer_printf(&line, "; %s with no operation recorded", ending_of(outage));
    else if (outage->row && outage->row->verdict.acked)
        buffer_add(&line, "; acked");
    else if (outage->row && outage->row->verdict.severity != SEVERITY_OK && outage->row->verdict.fix)
        buffer_printf(&line, "; fix: %s", outage->row->verdict.fix);
    return buffer_take(&line);
}

static const struct ack *ack_at(const struct handover *handover, size_t position)
{
    const struct snapshot_row *row = &handover->snapshot->rows[position];
    return row->verdict.acked ? &row->index.entry->ack : NULL;
}

static size_t row_count(const struct handover *handover)
{
    return handover->snapshot ? handover->snapshot->row_count : 0;
}

static bool is_listed(const struct handover *handover, const struct event *event, enum event_kind kind)
{
    return event->kind == kind && event->at_ms <= handover->until_ms;
}

/* What the hand-over may lack. */
static struct text_list list_caveats(const struct handover *handover)
{
    struct text_list caveats = {0};
    if (handover->source.problem.kind != ERROR_NONE)
        text_list_take(&caveats,
                       xasprintf("The shared history cannot be read: %s", handover->source.problem.message));
    if (!handover->source.is_shared)
        text_list_add(&caveats,
                      "This has only what this machine saw and did. `flintop serve` keeps a shared history.");
    if (!handover->snapshot)
        text_list_take(&caveats,
                       xasprintf("How the indices stand now is not known: %s", handover->unread.message));
    else if (handover->snapshot->incomplete)
        text_list_add(&caveats, "Part of the cluster cannot be read, so more may be open.");
    return caveats;
}

static void add_opening(struct page *page, const struct handover *handover)
{
    size_t open = 0, acked = 0;
    for (size_t i = 0; i < handover->outage_count; i++)
        open += !handover->outages[i].ended_ms;
    for (size_t i = 0; i < row_count(handover); i++)
        acked += ack_at(handover, i) != NULL;
    const char *apart = page->markdown ? "\n" : "";
    add_line(page, page->markdown ? "# " : "", xasprintf("Hand-over for %s", handover->cluster));
    add_line(page, apart,
             xasprintf("From %s to %s: %zu %s, %zu still open, %zu acked.",
                       timestamp_text(handover->since_ms).text, timestamp_text(handover->until_ms).text,
                       handover->outage_count, handover->outage_count == 1 ? "outage" : "outages", open,
                       acked));
    struct text_list caveats = list_caveats(handover);
    for (size_t i = 0; i < caveats.count; i++)
        add_line(page, apart, xstrdup(caveats.items[i]));
    text_list_free(&caveats);
}

static void add_outages(struct page *page, const struct handover *handover, const char *heading, bool open)
{
    page->heading = heading;
    for (size_t i = 0; i < handover->outage_count; i++)
        if (!handover->outages[i].ended_ms == open)
            add_item(page, outage_line(handover, &handover->outages[i]));
}

static void add_events(struct page *page, const struct handover *handover, const char *heading,
                       enum event_kind kind)
{
    page->heading = heading;
    for (size_t i = 0; i < handover->events.count; i++) {
        const struct event *event = &handover->events.items[i];
        if (!is_listed(handover, event, kind))
            continue;
        if (kind == EVENT_GAP)
            add_item(page, xasprintf("%s to %s (%s)", timestamp_text(event->at_ms).text,
                                     timestamp_text(event->until_ms).text,
                                     duration_text(event->until_ms - event->at_ms).text));
        else
            add_item(page, xasprintf("%s  %s: %s", timestamp_text(event->at_ms).text,
                                     text_or(event->index, "-"), event->text));
    }
}

char *handover_print(const struct handover *handover, enum handover_format format)
{
    struct page page = {.markdown = format == HANDOVER_MARKDOWN};
    add_opening(&page, handover);
    add_outages(&page, handover, "Still open", true);
    page.heading = "Acked";
    for (size_t i = 0; i < row_count(handover); i++) {
        const struct ack *ack = ack_at(handover, i);
        if (ack)
            add_item(&page, xasprintf("%s: acked by %s until %s%s%s", handover->snapshot->rows[i].index.name,
                                      text_or(ack->by, "somebody"), timestamp_text(ack->until_ms).text,
                                      ack->note ? ": " : "", text_or(ack->note, "")));
    }
    add_outages(&page, handover, "Ended", false);
    add_events(&page, handover, "Done", EVENT_MADE);
    add_events(&page, handover, "Nobody was watching", EVENT_GAP);
    return buffer_take(&page.text);
}

/* As KEY in text and as KEY_ms; 0 gives null. */
static void set_time(json_t *object, const char *key, int64_t at_ms)
{
    char *key_ms = xasprintf("%s_ms", key);
    json_set_text(object, key, at_ms ? timestamp_text(at_ms).text : NULL);
    json_object_set_new(object, key_ms, at_ms ? json_integer(at_ms) : json_null());
    free(key_ms);
}

static json_t *add_object(json_t *root, const char *array, const char *index)
{
    json_t *object = json_object();
    json_array_append_new(json_object_get(root, array), object);
    if (index)
        json_set_text(object, "index", index);
    return object;
}

static void add_outage_json(json_t *root, const struct handover *handover, const struct past_outage *outage)
{
    json_t *json = add_object(root, "outages", outage->index);
    int64_t length = length_ms(handover, outage);
    json_set_text(json, "datasource", outage->datasource);
    json_set_text(json, "condition", condition_name(outage->condition));
    json_set_text(json, "cause", outage->cause);
    set_time(json, "began", outage->began_ms);
    set_time(json, "ended", outage->ended_ms);
    json_object_set_new(json, "length_ms", length < 0 ? json_null() : json_integer(length));
    json_set_bool(json, "open", !outage->ended_ms);
    json_set_bool(json, "end_unseen", outage->end_unseen);
    json_set_text(json, "ended_as", outage->ended_ms ? ending_of(outage) : NULL);
    json_set_text(json, "operation", outage->operation);
    json_set_text(json, "by", outage->by);
    json_set_text(json, "fix", outage->row ? outage->row->verdict.fix : NULL);
    json_set_bool(json, "acked", outage->row && outage->row->verdict.acked);
}

json_t *handover_json(const struct handover *handover)
{
    struct text_list caveats = list_caveats(handover);
    json_t *root =
        json_pack("{s:i, s:o, s:b, s:o, s:[], s:[], s:[], s:[]}", "format", HANDOVER_FORMAT_VERSION,
                  "cluster", json_text(handover->cluster), "shared", handover->source.is_shared, "caveats",
                  json_from_text_list(&caveats), "outages", "acks", "changes", "gaps");
    text_list_free(&caveats);
    set_time(root, "since", handover->since_ms);
    set_time(root, "until", handover->until_ms);
    for (size_t i = 0; i < handover->outage_count; i++)
        add_outage_json(root, handover, &handover->outages[i]);
    for (size_t i = 0; i < row_count(handover); i++) {
        const struct ack *ack = ack_at(handover, i);
        if (!ack)
            continue;
        json_t *json = add_object(root, "acks", handover->snapshot->rows[i].index.name);
        json_set_text(json, "condition", ack->condition);
        json_set_text(json, "by", ack->by);
        json_set_text(json, "note", ack->note);
        set_time(json, "until", ack->until_ms);
    }
    for (size_t i = 0; i < handover->events.count; i++) {
        const struct event *event = &handover->events.items[i];
        if (is_listed(handover, event, EVENT_MADE)) {
            json_t *json = add_object(root, "changes", event->index);
            set_time(json, "time", event->at_ms);
            json_set_text(json, "text", event->text);
        } else if (is_listed(handover, event, EVENT_GAP)) {
            json_t *json = add_object(root, "gaps", NULL);
            set_time(json, "from", event->at_ms);
            set_time(json, "until", event->until_ms);
        }
    }
    return root;
}
