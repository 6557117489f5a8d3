#include "core/inspect/describe.h"

#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/model/freshness.h"
#include "core/model/hazard.h"

struct writer {
    struct report *report;
    const char *section;
    const struct snapshot_row *row;
    const struct index_row *index;
    int64_t now_ms;
};

/* Takes over `text`. */
static void take(const struct writer *writer, const char *label, char *text)
{
    *ARRAY_PUSH(writer->report->lines, writer->report->count) =
        (struct report_line){writer->section, xstrdup(label), text};
}

static void add(const struct writer *writer, const char *label, const char *text)
{
    if (!text_is_empty(text))
        take(writer, label, xstrdup(text));
}

static void add_time(const struct writer *writer, const char *label, int64_t at_ms)
{
    if (at_ms)
        take(writer, label,
             xasprintf("%s (%s ago)", timestamp_text(at_ms).text,
                       duration_text(row_age_ms(writer->index, at_ms, writer->now_ms)).text));
}

/* Spark rewrites queries to use any index whose entry exists and is not `deleted`. */
static bool misleads_queries(const struct snapshot_row *row)
{
    const struct entry *entry = row->index.entry;
    return entry && entry->state != STATE_DELETED && row->index.definition &&
           (row->verdict.severity == SEVERITY_CRITICAL || row->verdict.severity == SEVERITY_WARNING);
}

static void write_cause(const struct writer *writer)
{
    const struct cause *cause = writer->row->cause;
    const char *still = text_or(fix_obstacle(writer->index, writer->row->verdict.fix),
                                cause ? cause_still_there(writer->index) : NULL);
    if (cause) {
        add(writer, "Cause", cause->label);
        add(writer, "Outlook", outlook_text(cause->outlook));
    }
    add(writer, "Right now", still);
    if (cause && !still && cause_is_block(cause))
        add(writer, "Right now", "the block has been lifted");
    else if (cause)
        add(writer, "First", cause->first);
}

static void write_hazards(const struct writer *writer)
{
    for (enum hazard hazard = 0; hazard < HAZARD_COUNT; hazard++) {
        char *text = hazard_of_row(hazard, writer->index, writer->row->notes);
        if (text)
            take(writer, "Hazard", xasprintf("%s [%s]", text, hazard_name(hazard)));
        free(text);
    }
}

static void write_condition(struct writer *writer)
{
    const struct verdict *verdict = &writer->row->verdict;
    const struct entry *entry = writer->index->entry;
    writer->section = "Condition";
    take(writer, "Condition",
         xasprintf("%s%s%s%s", condition_name(verdict->condition), verdict->severity ? " (" : "",
                   verdict->severity ? severity_name(verdict->severity) : "", verdict->severity ? ")" : ""));
    take(writer, NULL, row_explain(writer->index, verdict, writer->now_ms));
    write_cause(writer);
    if (verdict->fix)
        take(writer, "Fix",
             xasprintf("%s%s", verdict->fix, verdict->condition == CONDITION_UNKNOWN ? " says why" : ""));
    if (misleads_queries(writer->row))
        add(writer, NULL, "Queries still use this index, and may miss recent data.");
    if (verdict->acked)
        take(writer, "Acknowledged",
             xasprintf("by %s until %s%s%s", text_or(entry->ack.by, "somebody"),
                       timestamp_text(entry->ack.until_ms).text, entry->ack.note ? ": " : "",
                       text_or(entry->ack.note, "")));
    for (enum note note = 0; note < NOTE_COUNT; note++)
        if (writer->row->notes & 1U << note && !(note_is_hazard(note) && writer->index->definition))
            add(writer, "Note", note_text(note));
    write_hazards(writer);
}

static void write_errors(struct writer *writer, const struct entry *entry)
{
    bool current = condition_has_cause(writer->row->verdict.condition) || entry->state == STATE_FAILED;
    writer->section = current ? "Error" : "Past error";
    if (current && !entry->error) {
        char *job = entry_job_text(entry);
        take(writer, NULL, xasprintf("no cause recorded; see the output of %s", job));
        free(job);
    }
    add(writer, NULL, entry->error);
    writer->section = "Past error";
    if (!text_equal(entry->previous_error, entry->error))
        add(writer, NULL, entry->previous_error);
}

static void write_pending(const struct writer *writer, const struct freshness *freshness)
{
    const struct pending_files *pending = &freshness->pending;
    if (pending->count >= 0)
        take(writer, "Pending files", xasprintf("%lld", (long long)pending->count));
    else if (pending->unknown && row_lag(writer->index, writer->now_ms).evidence != LAG_UNKNOWN)
        take(writer, "Pending files", xasprintf("unknown: %s", pending->unknown));
    if (pending->too_old)
        take(writer, "Never taken",
             xasprintf("%lld more, which Spark passes over as older than its maxFileAge",
                       (long long)pending->too_old));
    if (pending->folder)
        take(writer, "Table's folder", xasprintf("%s (from %s)", pending->folder, pending->folder_from));
    if (freshness->batch.status == BATCH_UNFINISHED)
        take(writer, "Unfinished", last_batch_text(&freshness->batch));
}

static void write_freshness(struct writer *writer)
{
    const struct index_row *index = writer->index;
    const struct freshness *freshness = index->freshness;
    struct lag lag = row_lag(index, writer->now_ms);
    struct time_text age = duration_text(lag.ms);
    char *evidence = row_explain_lag(index, writer->now_ms);
    writer->section = "Freshness";
    take(writer, "Lag", xasprintf("%s: %s", lag.ms < 0 ? "unknown" : lag.ms ? age.text : "none", evidence));
    free(evidence);
    if (index->lag_limit_ms)
        add(writer, "Limit", duration_text(index->lag_limit_ms).text);
    if (!freshness)
        return;
    write_pending(writer, freshness);
    add_time(writer, "Newest row", freshness->newest_row_ms);
    if (freshness->newest_row_unknown)
        take(writer, "Newest row", xasprintf("unknown: %s", freshness->newest_row_unknown));
    add_time(writer, "Measured", freshness->measured_ms);
}

static void write_job(struct writer *writer, const char *section, const struct job_report *report)
{
    if (!report)
        return;
    writer->section = section;
    add(writer, "Id", report->ref.id);
    add(writer, "Manager", text_or(report->ref.plugin, "this machine"));
    add(writer, "Job state", text_or(report->state_text, "not known"));
    add(writer, "Reason", report->reason);
    add(writer, "Cannot ask", report->problem);
    add(writer, "Link", report->link);
}

static void write_entry(struct writer *writer, const struct entry *entry)
{
    writer->section = "Entry";
    add(writer, "State", entry->state_text);
    int64_t beat_age_ms = row_heartbeat_age_ms(writer->index, writer->now_ms);
    if (beat_age_ms >= 0)
        take(writer, "Heartbeat", xasprintf("%s ago", duration_text(beat_age_ms).text));
    add(writer, "Job", entry->job_id);
    add(writer, "Application", entry->application_id);
    add(writer, "Plugin", entry->job.plugin);
    add(writer, "Host", entry->job.host);
    add_time(writer, "Job started", entry->job_start_ms);
    add_time(writer, "Refresh began", entry->refresh_start_ms);
    add_time(writer, "Refresh ended", entry->refresh_complete_ms);
    add_time(writer, "Updated", entry->last_update_ms);
    if (entry->last.operation)
        take(writer, "Last operation",
             xasprintf("%s by %s at %s", entry->last.operation, text_or(entry->last.by, "somebody"),
                       timestamp_text(entry->last.at_ms).text));
    if (row_claim_left_ms(writer->index, writer->now_ms) > 0)
        take(writer, "Claimed",
             xasprintf("by %s for %s until %s", text_or(entry->claim.by, "somebody"),
                       text_or(entry->claim.operation, "an operation"),
                       timestamp_text(entry->claim.until_ms).text));
    add(writer, "Log", entry->log);
}

static char *describe_columns(const json_t *columns)
{
    struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        const char *kind = json_text_at(column, "kind");
        buffer_printf(&text, "%s%s %s%s%s", i ? ", " : "", text_or(json_text_at(column, "columnName"), "?"),
                      text_or(json_text_at(column, "columnType"), "?"), kind ? " " : "", text_or(kind, ""));
    }
    return buffer_take(&text);
}

static void write_definition(struct writer *writer, const struct definition *definition)
{
    writer->section = "Definition";
    add(writer, "Kind", kind_name(definition->kind));
    add(writer, "Mode", mode_name(definition->mode));
    add(writer, "Name", definition->name);
    add(writer, definition->kind == KIND_MV ? "Query" : "Table", definition->source);
    if (json_array_size(definition->columns))
        take(writer, "Columns", describe_columns(definition->columns));
    add(writer, "Filter", definition->filter);
    take(writer, "Runs on", backend_of(definition, NULL)->describe_home(definition));
    const char *checkpoint = definition_option(definition, "checkpoint_location");
    if (!checkpoint && definition->mode != MODE_FULL)
        checkpoint = backend_of(definition, NULL)->default_checkpoint;
    add(writer, "Checkpoint", checkpoint);
    writer->section = "Options";
    json_t *options = (json_t *)definition->options;
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at))
        add(writer, json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
}

static void write_schedule(struct writer *writer, const struct schedule *schedule)
{
    writer->section = "Schedule";
    if (schedule->presence != PRESENCE_PRESENT) {
        add(writer, "Schedule", schedule->presence == PRESENCE_ABSENT ? "missing" : "cannot be read");
        return;
    }
    take(writer, "Schedule",
         xasprintf("every %s, %s", duration_text(schedule->interval_ms).text,
                   schedule->enabled ? "enabled" : "disabled"));
    add_time(writer, "Enabled", schedule->enabled_ms);
}

static char *describe_bytes(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; bytes >= 10000 && unit + 1 < COUNT_OF(units); unit++)
        bytes = (bytes + 512) / 1024;
    return xasprintf("%lld %s", (long long)bytes, units[unit]);
}

static void write_growth(const struct writer *writer, const struct trend *trend)
{
    if (trend->rows_per_second > 0)
        take(writer, "Growth", xasprintf("%.1f rows a second", (double)trend->rows_per_second));
    else if (trend->rows_per_second == 0)
        take(writer, "Growth",
             xasprintf("none since %s%s",
                       timestamp_text(trend->grew_ms ? trend->grew_ms : trend->since_ms).text,
                       trend->grew_ms ? "" : ", when watching began"));
}

static void write_data(struct writer *writer, const struct data_index *data)
{
    writer->section = "Data index";
    add(writer, "Index", writer->index->name);
    add(writer, "Data source", writer->index->datasource);
    if (data->presence != PRESENCE_PRESENT) {
        add(writer, "Exists", data->presence == PRESENCE_ABSENT ? "no" : "not known");
        return;
    }
    if (data->docs >= 0)
        take(writer, "Documents", xasprintf("%lld", (long long)data->docs));
    if (data->bytes >= 0)
        take(writer, "Size", describe_bytes(data->bytes));
    if (writer->row->trend)
        write_growth(writer, writer->row->trend);
    take(writer, "Shards",
         xasprintf("%d, health %s", data->shards, text_or(health_name(data->health), "not known")));
    add(writer, "Blocks", text_or(row_block_text(writer->index), "none"));
    add_time(writer, "Created", data->created_ms);
}

void report_make(struct report *out, const struct snapshot_row *row, int64_t now_ms)
{
    *out = (struct report){0};
    struct writer writer = {.report = out, .row = row, .index = &row->index, .now_ms = now_ms};
    write_condition(&writer);
    if (row->index.entry) {
        write_errors(&writer, row->index.entry);
        write_job(&writer, "Job", row_job_report(&row->index));
        write_job(&writer, "Last launch", row_launch_report(&row->index));
        if (row_has_freshness(&row->index))
            write_freshness(&writer);
        write_entry(&writer, row->index.entry);
    }
    write_data(&writer, &row->index.data);
    if (row->index.definition)
        write_definition(&writer, row->index.definition);
    if (row_mode(&row->index) == MODE_SCHEDULED)
        write_schedule(&writer, &row->index.schedule);
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        free(report->lines[i].label);
        free(report->lines[i].text);
    }
    free(report->lines);
    *report = (struct report){0};
}
