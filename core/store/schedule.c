#include "core/store/schedule.h"

#include <strings.h>

#include "core/base/clock.h"
#include "core/store/cluster_clock.h"
#include "core/store/document.h"
#include "core/store/request.h"

static const char schedule_fields[] =
    "{\"accountId\":{\"type\":\"keyword\"},\"jobId\":{\"type\":\"keyword\"},"
    "\"dataSource\":{\"type\":\"keyword\"},\"queryLang\":{\"type\":\"keyword\"},"
    "\"scheduledQuery\":{\"type\":\"text\"},\"enabled\":{\"type\":\"boolean\"},"
    "\"enabledTime\":{\"type\":\"date\",\"format\":\"epoch_millis\"},"
    "\"lastUpdateTime\":{\"type\":\"date\",\"format\":\"epoch_millis\"},"
    "\"jitter\":{\"type\":\"double\",\"null_value\":0},"
    "\"lockDurationSeconds\":{\"type\":\"long\",\"null_value\":-1},"
    "\"schedule\":{\"properties\":{\"initialDelay\":{\"type\":\"long\"},\"interval\":{\"properties\":{"
    "\"period\":{\"type\":\"integer\"},\"unit\":{\"type\":\"keyword\"},"
    "\"start_time\":{\"type\":\"date\",\"format\":\"strict_date_time||epoch_millis\"}}}}}}";

struct schedule schedule_parse(const json_t *source)
{
    const char *unit = text_or(json_text_at(source, "schedule.interval.unit"), "");
    int64_t unit_ms = strcasecmp(unit, "DAYS") == 0    ? DAY_MS
                      : strcasecmp(unit, "HOURS") == 0 ? HOUR_MS
                                                       : MINUTE_MS;
    int64_t period = json_int_at(source, "schedule.interval.period", 0);
    return (struct schedule){
        .presence = PRESENCE_PRESENT,
        .enabled = json_true_at(source, "enabled"),
        .enabled_ms = json_int_at(source, "enabledTime", 0),
        .interval_ms = period > 0 && period <= INT32_MAX ? period * unit_ms : 0,
    };
}

int schedule_read(struct schedule *out, struct http_client *http, const char *name, struct error *err)
{
    json_t *document = NULL;
    if (document_get(&document, http, SCHEDULE_INDEX, name, err) < 0)
        return -1;
    *out = document ? schedule_parse(json_at(document, "_source"))
                    : (struct schedule){.presence = PRESENCE_ABSENT};
    json_decref(document);
    return 0;
}

/* Takes `source`. Each of these changes is harmless to repeat. */
MUST_CHECK static int change_schedule(struct http_client *http, const char *action, const char *name,
                                      json_t *source, struct error *err)
{
    struct document_change change = {
        .action = action, .index = SCHEDULE_INDEX, .id = name, .source = source, .refresh = true};
    int rc = -1;
    for (int attempt = 0; attempt < STORE_ATTEMPTS; attempt++) {
        store_back_off(attempt);
        rc = document_change(NULL, http, &change, err);
        if (rc == 0 || err->kind != ERROR_UNREACHABLE)
            break;
    }
    json_decref(source);
    return rc < 0 ? error_prefix(err, "cannot change the schedule") : 0;
}

int schedule_write(struct http_client *http, const char *name, const char *datasource, const char *statement,
                   int64_t interval_ms, struct error *err)
{
    json_t *old = NULL;
    if (store_ensure_index(http, SCHEDULE_INDEX, schedule_fields, err) < 0 ||
        document_get(&old, http, SCHEDULE_INDEX, name, err) < 0)
        return -1;
    json_int_t now_ms = cluster_now_ms(http, SCHEDULE_INDEX);
    json_int_t minutes = interval_ms < MINUTE_MS ? 1 : interval_ms / MINUTE_MS;
    /* The scheduler's parser fails on a field that it does not know, so nothing of ours goes in. */
    json_t *source = json_pack("{s:b, s:I, s:I, s:{s:{s:I, s:s, s:I}}}", "enabled", true, "lastUpdateTime",
                               now_ms, "enabledTime", now_ms, "schedule", "interval", "period", minutes,
                               "unit", "MINUTES", "start_time", now_ms);
    json_set_text(source, "accountId", text_or(json_text_at(old, "_source.accountId"), "UNKNOWN"));
    json_set_text(source, "jobId", name);
    json_set_text(source, "dataSource", datasource);
    json_set_text(source, "scheduledQuery", statement);
    json_set_text(source, "queryLang", "sql");
    const char *action = old ? "update" : "index";
    json_decref(old);
    return change_schedule(http, action, name, source, err);
}

/* Looks first, since a write to a missing index would create it. */
MUST_CHECK static int change_if_present(struct http_client *http, const char *action, const char *name,
                                        json_t *source, struct error *err)
{
    struct schedule schedule;
    int rc = schedule_read(&schedule, http, name, err);
    if (rc == 0 && schedule.presence == PRESENCE_PRESENT &&
        change_schedule(http, action, name, json_incref(source), err) < 0 && err->kind != ERROR_NOT_FOUND)
        rc = -1;
    json_decref(source);
    return rc;
}

int schedule_disable(struct http_client *http, const char *name, struct error *err)
{
    json_t *fields = json_pack("{s:b, s:I}", "enabled", false, "lastUpdateTime",
                               (json_int_t)cluster_now_ms(http, SCHEDULE_INDEX));
    return change_if_present(http, "update", name, fields, err);
}

int schedule_remove(struct http_client *http, const char *name, struct error *err)
{
    return change_if_present(http, "delete", name, NULL, err);
}
