#include "core/run/journal.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/config/identity.h"

const char *journal_event_name(enum journal_event event)
{
    static const char *const names[] = {
        [JOURNAL_BEGIN] = "begin", [JOURNAL_STEP] = "step", [JOURNAL_NOTE] = "note",
        [JOURNAL_JOB] = "job",     [JOURNAL_END] = "end",   [JOURNAL_FINISH] = "finish",
    };
    return names[event];
}

/* Takes `json`. */
MUST_CHECK static int append(const char *folder, json_t *json, struct error *err)
{
    char *path = xasprintf("%s/journal", folder);
    char *text = json_compact(json);
    int rc = file_append_line(path, text, false, err);
    free(text);
    free(path);
    json_decref(json);
    return rc;
}

static json_t *item_json(const struct plan *plan, json_t *request)
{
    json_t *item = json_object();
    json_set_text(item, "operation", plan->operation->name);
    json_set_text(item, "index", plan->index);
    json_set_text(item, "datasource", plan->datasource);
    json_set_text(item, "action", plan->action);
    json_set_int(item, "steps", (int64_t)plan->step_count);
    if (plan->verdict != PLAN_READY) {
        json_set_text(item, "skipped", text_or(plan->reason, "no reason given"));
        json_set_bool(item, "nothing_to_do", plan->verdict == PLAN_NOTHING);
    }
    json_object_set(item, "request", request);
    return item;
}

int journal_create(const char *folder, const struct settings *settings, const struct batch *batch,
                   struct error *err)
{
    json_t *items = json_array();
    for (size_t i = 0; i < batch->count; i++)
        json_array_append_new(items, item_json(batch->plans[i], json_array_get(batch->requests, i)));
    char *by = settings_operator(settings);
    char *summary = batch_summary(batch);
    json_t *head = json_object();
    json_set_int(head, "format", JOURNAL_FORMAT);
    json_set_int(head, "time_ms", clock_now_ms());
    json_set_text(head, "cluster", settings->cluster.url);
    json_set_text(head, "by", by);
    json_set_text(head, "summary", summary);
    json_object_set_new(head, "items", items);
    free(summary);
    free(by);
    return append(folder, head, err);
}

int journal_write(const char *folder, const struct journal_line *line, struct error *err)
{
    json_t *json = json_object();
    json_set_int(json, "time_ms", clock_now_ms());
    json_set_text(json, "event", journal_event_name(line->event));
    if (line->event != JOURNAL_FINISH)
        json_set_int(json, "item", (int64_t)line->item);
    if (line->event == JOURNAL_END)
        json_set_text(json, "result", result_name(line->result));
    json_set_text(json, "text", line->text);
    return append(folder, json, err);
}
