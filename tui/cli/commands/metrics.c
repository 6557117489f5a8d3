/* flintop metrics */
#include <math.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "tui/cli/output.h"
#include "tui/cli/selection.h"

/* Each gives NAN where there is nothing to report. */
typedef double measure_function(const struct snapshot_row *row, int64_t now_ms);

static double measure_one(const struct snapshot_row *row, int64_t now_ms)
{
    (void)row, (void)now_ms;
    return 1;
}

static double measure_severity(const struct snapshot_row *row, int64_t now_ms)
{
    (void)now_ms;
    return row->verdict.severity;
}

static double measure_acked(const struct snapshot_row *row, int64_t now_ms)
{
    (void)now_ms;
    return row->verdict.acked;
}

static double measure_heartbeat(const struct snapshot_row *row, int64_t now_ms)
{
    int64_t age_ms = row_heartbeat_age_ms(&row->index, now_ms);
    return age_ms < 0 ? NAN : (double)age_ms / SECOND_MS;
}

static double measure_refreshed(const struct snapshot_row *row, int64_t now_ms)
{
    (void)now_ms;
    const struct entry *entry = row->index.entry;
    return entry && entry->refresh_complete_ms > 0 ? (double)entry->refresh_complete_ms / SECOND_MS : NAN;
}

static double measure_docs(const struct snapshot_row *row, int64_t now_ms)
{
    (void)now_ms;
    const struct data_index *data = &row->index.data;
    return data->presence == PRESENCE_PRESENT && data->docs >= 0 ? (double)data->docs : NAN;
}

static double measure_bytes(const struct snapshot_row *row, int64_t now_ms)
{
    (void)now_ms;
    const struct data_index *data = &row->index.data;
    return data->presence == PRESENCE_PRESENT && data->bytes >= 0 ? (double)data->bytes : NAN;
}

static const struct index_metric {
    const char *name, *help;
    measure_function *measure;
    bool described; /* it carries the labels that change */
} index_metrics[] = {
    {"flintop_index_info", "Always 1; its labels say what the index is and how it stands.", measure_one,
     true},
    {"flintop_index_severity", "0 ok, 1 warning, 2 critical, 3 unknown; acked or not.", measure_severity,
     false},
    {"flintop_index_acked", "1 while an ack covers the index's condition.", measure_acked, false},
    {"flintop_index_heartbeat_age_seconds", "Time since the last beat of a job that should be beating.",
     measure_heartbeat, false},
    {"flintop_index_last_refresh_timestamp_seconds", "When a refresh last completed.", measure_refreshed,
     false},
    {"flintop_index_documents", "Documents in the data index.", measure_docs, false},
    {"flintop_index_size_bytes", "Size of the data index.", measure_bytes, false},
};

struct sink {
    bool as_json;
    struct output_array array;
    const char *name;
};

static void begin_metric(struct sink *sink, const char *name, const char *help)
{
    sink->name = name;
    if (!sink->as_json)
        printf("# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
}

static void print_label(const char *name, const char *value)
{
    char *safe = text_printable(value, false);
    printf("%s=\"", name);
    for (const char *c = safe; *c; c++) {
        if (*c == '"' || *c == '\\')
            putchar('\\');
        putchar(*c);
    }
    putchar('"');
    free(safe);
}

/* Takes `labels`. */
static void add_sample(struct sink *sink, json_t *labels, double value)
{
    if (sink->as_json) {
        output_array_add(&sink->array,
                         json_pack("{s:s,s:o,s:f}", "name", sink->name, "labels", labels, "value", value));
        return;
    }
    const char *label;
    json_t *text;
    char separator = '{';
    fputs(sink->name, stdout);
    json_object_foreach(labels, label, text)
    {
        putchar(separator);
        print_label(label, json_string_value(text));
        separator = ',';
    }
    printf("%s %.15g\n", separator == ',' ? "}" : "", value);
    json_decref(labels);
}

static json_t *labels_of(const struct snapshot_row *row, bool described)
{
    const struct index_row *index = &row->index;
    json_t *labels = json_object();
    json_set_text(labels, "index", index->name);
    json_set_text(labels, "datasource", text_or(index->datasource, ""));
    if (described) {
        json_set_text(labels, "kind",
                      text_or(index->definition ? kind_name(index->definition->kind) : NULL, ""));
        json_set_text(labels, "mode", text_or(mode_name(row_mode(index)), ""));
        json_set_text(labels, "state", index->entry ? state_name(index->entry->state) : "");
        json_set_text(labels, "condition", condition_name(row->verdict.condition));
        json_set_text(labels, "cause", row->cause ? row->cause->id : "");
    }
    return labels;
}

static void add_banners(struct sink *sink, const struct snapshot *snapshot)
{
    static const char *const kinds[BANNER_KIND_COUNT] = {
        [BANNER_UNREADABLE] = "unreadable", [BANNER_LOG_BLOCKED] = "log_blocked",
        [BANNER_SILENCE] = "silence",       [BANNER_CLOCK] = "clock",
        [BANNER_DISABLED] = "disabled",
    };
    bool shown[BANNER_KIND_COUNT] = {false};
    for (size_t i = 0; i < snapshot->banner_count; i++)
        shown[snapshot->banners[i].kind] = true;
    begin_metric(sink, "flintop_banner", "1 while trouble of this kind affects many indices at once.");
    for (size_t kind = 0; kind < BANNER_KIND_COUNT; kind++)
        if (kinds[kind])
            add_sample(sink, json_pack("{s:s}", "kind", kinds[kind]), shown[kind]);
}

static void add_snapshot(struct sink *sink, const struct snapshot *snapshot)
{
    int64_t now_ms = clock_now_ms();
    begin_metric(sink, "flintop_read_timestamp_seconds", "When the cluster was read.");
    add_sample(sink, json_object(), (double)now_ms / SECOND_MS);
    begin_metric(sink, "flintop_indices", "Indices by condition.");
    for (enum condition condition = 0; condition < CONDITION_COUNT; condition++)
        add_sample(sink, json_pack("{s:s}", "condition", condition_name(condition)),
                   (double)snapshot->counts[condition]);
    add_banners(sink, snapshot);
    for (size_t i = 0; i < COUNT_OF(index_metrics); i++) {
        const struct index_metric *metric = &index_metrics[i];
        begin_metric(sink, metric->name, metric->help);
        for (size_t j = 0; j < snapshot->row_count; j++) {
            double value = metric->measure(&snapshot->rows[j], now_ms);
            if (!isnan(value))
                add_sample(sink, labels_of(&snapshot->rows[j], metric->described), value);
        }
    }
}

int metrics_command(const struct invocation *call)
{
    struct sink sink = {.as_json = call->flags[FLAG_JSON] != NULL};
    struct selection selection;
    struct error err;
    bool up = selection_read(&selection, call, &err) == 0;
    begin_metric(&sink, "flintop_up", "1 if the cluster could be read.");
    add_sample(&sink, json_object(), up);
    if (up) {
        add_snapshot(&sink, selection.snapshot);
        selection_free(&selection);
    }
    if (sink.as_json)
        output_array_end(&sink.array);
    return up ? STATUS_DONE : output_error(&err);
}
