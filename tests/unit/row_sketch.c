#include "tests/unit/row_sketch.h"

#include "core/inspect/describe.h"

const struct limits limits = {3 * MINUTE_MS, 10 * MINUTE_MS, 2 * HOUR_MS};

static void release_entry(void *entry)
{
    entry_unref(entry);
}

static void release_definition(void *definition)
{
    definition_unref(definition);
}

static struct definition *define(struct sandbox *box, const struct sketch *sketch)
{
    static const char *const options[] = {
        [MODE_UNKNOWN] = "",
        [MODE_FULL] = "",
        [MODE_INCREMENTAL] = "\"incremental_refresh\":\"true\"",
        [MODE_AUTO] = "\"auto_refresh\":\"true\",\"checkpoint_location\":\"s3://b/cp\"",
        [MODE_SCHEDULED] = "\"auto_refresh\":\"true\",\"scheduler_mode\":\"external\"",
    };
    json_t *meta =
        sandbox_json(box, "{\"kind\":\"%s\",\"name\":\"i\",\"source\":\"glue.db.logs\",\"options\":{%s}}",
                     sketch->shape == BAD_META ? "novel" : "covering", options[sketch->mode]);
    return sandbox_keep(box, definition_new(meta), release_definition);
}

struct index_row draw(struct sandbox *box, const struct sketch *sketch)
{
    struct index_row row = sketch->row;
    row.name = "flint_glue_db_logs_i_index";
    row.datasource = "glue";
    row.data.presence = sketch->shape == NO_DATA           ? PRESENCE_ABSENT
                        : sketch->shape == DATA_UNREADABLE ? PRESENCE_UNKNOWN
                                                           : PRESENCE_PRESENT;
    if (row.data.presence == PRESENCE_PRESENT && sketch->shape != NO_META)
        row.definition = define(box, sketch);
    row.entry_presence = sketch->shape == LOG_UNREADABLE ? PRESENCE_UNKNOWN : PRESENCE_ABSENT;
    if (!sketch->state)
        return row;
    json_t *document =
        sandbox_json(box,
                     "{\"_source\":{\"state\":\"%s\",\"lastUpdateTime\":%lld,\"version\":\"1.1\","
                     "\"latestId\":\"x\",\"applicationId\":\"app-1\",\"jobId\":\"job-1\","
                     "\"dataSourceName\":\"glue\",\"jobStartTime\":7,\"error\":\"\","
                     "\"lastRefreshStartTime\":0,\"lastRefreshCompleteTime\":0}}",
                     sketch->state, (long long)(NOW - sketch->age_ms));
    json_object_update(dig(document, "_source"), sandbox_json(box, "{%s}", text_or(sketch->fields, "")));
    row.entry = sandbox_keep(box, entry_new(document), release_entry);
    row.entry_presence = PRESENCE_PRESENT;
    return row;
}

struct snapshot_row judged(struct sandbox *box, const struct sketch *sketch)
{
    struct snapshot_row row = {.index = draw(box, sketch)};
    row.verdict = row_judge(&row.index, &limits, NOW);
    if (row.verdict.condition == CONDITION_FAILED)
        row.cause = cause_of_entry(NULL, row.index.entry);
    return row;
}

const char *reported(struct sandbox *box, const struct sketch *sketch)
{
    struct snapshot_row row = judged(box, sketch);
    struct report report;
    report_make(&report, &row, NOW);
    const char *text = "";
    for (const struct report_line *line = report.lines; line < report.lines + report.count; line++)
        text = sandbox_text(box, "%s%s/%s: %s\n", text, line->section, text_or(line->label, ""), line->text);
    report_free(&report);
    return text;
}
