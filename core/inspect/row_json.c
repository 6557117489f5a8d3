/* It is written as text, since a tree for each of 10,000 rows takes as long as fetching them. */
#include "core/inspect/row_json.h"

#include "core/base/quote.h"
#include "core/model/freshness.h"
#include "core/model/note.h"

static void add_key(struct buffer *out, const char *key)
{
    buffer_add(out, ", \"");
    buffer_add(out, key);
    buffer_add(out, "\": ");
}

static void add_text(struct buffer *out, const char *key, const char *text)
{
    add_key(out, key);
    buffer_add_quoted(out, text);
}

static void add_count(struct buffer *out, const char *key, int64_t value)
{
    add_key(out, key);
    if (value >= 0)
        buffer_printf(out, "%lld", (long long)value);
    else
        buffer_add(out, "null");
}

static void add_notes(struct buffer *out, unsigned notes)
{
    add_key(out, "notes");
    buffer_add_char(out, '[');
    for (enum note note = 0; notes >> note; note++) {
        if (!(notes >> note & 1))
            continue;
        buffer_add_quoted(out, note_name(note));
        buffer_add(out, notes >> note > 1 ? ", " : "");
    }
    buffer_add_char(out, ']');
}

static void add_job(struct buffer *out, const char *key, const struct job_report *report)
{
    add_key(out, key);
    if (!report) {
        buffer_add(out, "null");
        return;
    }
    buffer_add(out, "{\"id\": ");
    buffer_add_quoted(out, report->ref.id);
    add_text(out, "application", report->ref.application);
    add_text(out, "manager", report->ref.plugin);
    add_text(out, "state", job_state_name(report->state));
    add_text(out, "manager_state", report->state_text);
    add_text(out, "reason", report->reason);
    add_text(out, "link", report->link);
    add_text(out, "problem", report->problem);
    buffer_add_char(out, '}');
}

void report_row_text(struct buffer *out, const struct snapshot_row *row, int64_t now_ms)
{
    const struct index_row *index = &row->index;
    const struct entry *entry = index->entry;
    buffer_add(out, "{\"name\": ");
    buffer_add_quoted(out, index->name);
    add_text(out, "datasource", index->datasource);
    add_text(out, "kind", index->definition ? kind_name(index->definition->kind) : NULL);
    add_text(out, "mode", mode_name(row_mode(index)));
    add_text(out, "state", entry ? state_name(entry->state) : NULL);
    add_text(out, "condition", condition_name(row->verdict.condition));
    add_text(out, "severity", severity_name(row->verdict.severity));
    add_count(out, "heartbeat_age_ms", row_heartbeat_age_ms(index, now_ms));
    add_count(out, "docs", index->data.docs);
    add_count(out, "bytes", index->data.bytes);
    add_text(out, "health", health_name(index->data.health));
    add_text(out, "job_id", entry ? entry_job_id(entry) : NULL);
    add_text(out, "error", entry ? entry->error : NULL);
    add_text(out, "cause", row->cause ? row->cause->id : NULL);
    add_text(out, "retry", row->cause ? outlook_name(row->cause->outlook) : NULL);
    add_text(out, "fix", row->verdict.fix);
    add_key(out, "acked");
    buffer_add(out, row->verdict.acked ? "true" : "false");
    add_notes(out, row->notes);
    add_job(out, "job", row_job_report(index));
    add_job(out, "launch", row_launch_report(index));
    struct lag lag = row_lag(index, now_ms);
    add_count(out, "lag_ms", lag.ms);
    add_text(out, "lag_evidence", lag_evidence_name(lag.evidence));
    add_count(out, "pending_files", row_pending_files(index));
    add_count(out, "newest_row_ms", row_newest_row_ms(index));
    buffer_add_char(out, '}');
}

json_t *report_row_json(const struct snapshot_row *row, int64_t now_ms)
{
    struct buffer text = {0};
    report_row_text(&text, row, now_ms);
    json_t *object = json_loads(buffer_text(&text), 0, NULL);
    buffer_free(&text);
    return object;
}
