#include "core/supervise/notice_format.h"

#include <stdlib.h>

#include "core/base/clock.h"

/* The vendors' limits count characters. Counting bytes keeps within them. */
#define SLACK_SECTION_SIZE 3000
#define PAGERDUTY_SUMMARY_SIZE 1024
/* An alert outlives its supervisor by this long, so that a restart resolves nothing. */
#define ALERT_LIFE_MS HOUR_MS

/* Takes `text`. */
static json_t *json_cut(char *text, size_t size)
{
    char *cut = xmalloc(size);
    text_copy(cut, size, text);
    json_t *json = json_text(cut);
    free(cut);
    free(text);
    return json;
}

static json_t *json_taken(char *text)
{
    return json_cut(text, strlen(text) + 1);
}

static json_t *write_json(const struct notice *notice, int64_t now_ms)
{
    (void)now_ms;
    json_t *json = json_object();
    json_set_int(json, "format", NOTICE_FORMAT_VERSION);
    json_set_text(json, "id", notice->id);
    json_set_text(json, "event", notice->ended_ms ? "ended" : "began");
    json_set_text(json, "cluster", notice->cluster);
    json_set_text(json, "problem", notice->problem);
    json_set_text(json, "severity", notice->severity);
    json_object_set_new(json, "summary", json_taken(notice_summary(notice)));
    json_set_text(json, "condition", notice->condition);
    json_set_text(json, "cause", notice->cause);
    json_set_text(json, "policy", notice->policy);
    json_set_text(json, "detail", notice->detail);
    json_set_text(json, "advice", notice->advice);
    json_set_text(json, "fix", notice->fix);
    json_set_text(json, "command", notice->command);
    json_object_set_new(json, "indices", json_from_text_list(&notice->indices));
    json_set_int(json, "index_count", notice->index_count);
    json_set_int(json, "acked_count", notice->acked_count);
    json_set_text(json, "began", timestamp_text(notice->began_ms).text);
    json_set_text(json, "ended", notice->ended_ms ? timestamp_text(notice->ended_ms).text : NULL);
    return json;
}

/* Takes `text`. Slack reads <!channel> and links even where it reads no other markup. */
static char *slack_escape(char *text)
{
    struct buffer out = {0};
    for (const char *c = text; *c; c++) {
        if (strchr("&<>", *c))
            buffer_add(&out, *c == '&' ? "&amp;" : *c == '<' ? "&lt;" : "&gt;");
        else
            buffer_add_char(&out, *c);
    }
    free(text);
    return buffer_take(&out);
}

static json_t *slack_section(char *text)
{
    return json_pack("{s:s, s:{s:s, s:o, s:b}}", "type", "section", "text", "type", "plain_text", "text",
                     json_cut(slack_escape(text), SLACK_SECTION_SIZE), "emoji", false);
}

static json_t *write_slack(const struct notice *notice, int64_t now_ms)
{
    (void)now_ms;
    return json_pack("{s:o, s:b, s:b, s:b, s:[o,o]}", "text",
                     json_taken(slack_escape(notice_summary(notice))), "mrkdwn", false, "unfurl_links", false,
                     "unfurl_media", false, "blocks", slack_section(notice_summary(notice)),
                     slack_section(notice_details(notice)));
}

static json_t *write_pagerduty(const struct notice *notice, int64_t now_ms)
{
    json_t *json = json_pack("{s:s, s:o}", "event_action", notice->ended_ms ? "resolve" : "trigger",
                             "dedup_key", json_text(notice->id));
    if (notice->ended_ms)
        return json;
    const char *severity = text_equal(notice->severity, severity_name(SEVERITY_CRITICAL))  ? "critical"
                           : text_equal(notice->severity, severity_name(SEVERITY_UNKNOWN)) ? "error"
                                                                                           : "warning";
    json_set_text(json, "client", "flintop");
    json_object_set_new(json, "payload",
                        json_pack("{s:o, s:o, s:s, s:s, s:o, s:o}", "summary",
                                  json_cut(notice_summary(notice), PAGERDUTY_SUMMARY_SIZE), "source",
                                  json_text(notice->cluster), "severity", severity, "timestamp",
                                  timestamp_text(notice->began_ms).text, "class",
                                  json_text(text_or(notice->condition, notice->problem)), "custom_details",
                                  write_json(notice, now_ms)));
    return json;
}

/* The labels identify the alert, so none of them changes during an incident. */
static json_t *write_alertmanager(const struct notice *notice, int64_t now_ms)
{
    const char *const pairs[][2] = {
        {"alertname", "Flintop"},     {"incident", notice->id},       {"cluster", notice->cluster},
        {"problem", notice->problem}, {"severity", notice->severity}, {"condition", notice->condition},
        {"cause", notice->cause},     {"policy", notice->policy},
    };
    json_t *labels = json_object();
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][1])
            json_set_text(labels, pairs[i][0], pairs[i][1]);
    int64_t ends_ms = notice->ended_ms ? notice->ended_ms : now_ms + ALERT_LIFE_MS;
    return json_pack("[{s:o, s:{s:o, s:o}, s:s, s:s}]", "labels", labels, "annotations", "summary",
                     json_taken(notice_summary(notice)), "description", json_taken(notice_details(notice)),
                     "startsAt", timestamp_text(notice->began_ms).text, "endsAt",
                     timestamp_text(ends_ms > notice->began_ms ? ends_ms : notice->began_ms).text);
}

static const struct notice_format formats[] = {
    {.name = "json", .write = write_json},
    {.name = "slack", .write = write_slack},
    {"pagerduty", write_pagerduty, .default_url = "https://events.pagerduty.com/v2/enqueue",
     .key_member = "routing_key"},
    {"alertmanager", write_alertmanager, .path = "/api/v2/alerts", .repeat_ms = MINUTE_MS},
};

const struct notice_format *notice_format_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (text_equal(formats[i].name, name))
            return &formats[i];
    return NULL;
}
