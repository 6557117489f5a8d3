#include "core/inspect/metrics.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/model/freshness.h"
#include "core/model/note.h"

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

static double measure_lag(const struct snapshot_row *row, int64_t now_ms)
{
    int64_t lag_ms = row_lag(&row->index, now_ms).ms;
    return lag_ms < 0 ? NAN : (double)lag_ms / SECOND_MS;
}

static double measure_lag_limit(const struct snapshot_row *row, int64_t now_ms)
{
    (void)now_ms;
    return row->index.lag_limit_ms ? (double)row->index.lag_limit_ms / SECOND_MS : NAN;
}

static double measure_pending(const struct snapshot_row *row, int64_t now_ms)
{
    (void)now_ms;
    return row_pending_files(&row->index) < 0 ? NAN : (double)row_pending_files(&row->index);
}

static double measure_newest_row(const struct snapshot_row *row, int64_t now_ms)
{
    (void)now_ms;
    return row_newest_row_ms(&row->index) < 0 ? NAN : (double)row_newest_row_ms(&row->index) / SECOND_MS;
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
    {"flintop_index_lag_seconds", "How far the index is behind its table.", measure_lag, false},
    {"flintop_index_lag_limit_seconds", "The lag past which it is behind.", measure_lag_limit, false},
    {"flintop_index_pending_files", "Files that no committed batch has taken.", measure_pending, false},
    {"flintop_index_newest_row_timestamp_seconds", "The time in its newest row.", measure_newest_row, false},
};

void metrics_begin(struct metrics *metrics, const char *name, const char *help)
{
    metrics->name = name;
    if (!metrics->take_json)
        buffer_printf(&metrics->text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
                      text_has_suffix(name, "_total") ? "counter" : "gauge");
}

static void add_label(struct buffer *text, const char *name, const char *value)
{
    buffer_add(text, name);
    buffer_add(text, "=\"");
    const char *plain = value;
    while (*plain >= ' ' && *plain <= '~' && *plain != '"' && *plain != '\\')
        plain++;
    buffer_append(text, value, (size_t)(plain - value));
    char *rest = *plain ? text_printable(plain, false) : NULL;
    for (const char *c = rest; c && *c; c++) {
        if (*c == '"' || *c == '\\')
            buffer_add_char(text, '\\');
        buffer_add_char(text, *c);
    }
    buffer_add_char(text, '"');
    free(rest);
}

static json_t *sample_json(const char *name, const char *cluster, const struct metric_label *labels,
                           double value)
{
    json_t *object = json_object();
    for (const struct metric_label *label = labels; label && label->name; label++)
        json_set_text(object, label->name, text_or(label->value, ""));
    json_set_text(object, "cluster", cluster);
    return json_pack("{s:s,s:o,s:f}", "name", name, "labels", object, "value", value);
}

void metrics_add(struct metrics *metrics, const char *cluster, const struct metric_label *labels,
                 double value)
{
    if (metrics->take_json) {
        metrics->take_json(sample_json(metrics->name, cluster, labels, value), metrics->context);
        return;
    }
    struct buffer *text = &metrics->text;
    buffer_add(text, metrics->name);
    buffer_add_char(text, '{');
    for (const struct metric_label *label = labels; label && label->name; label++) {
        add_label(text, label->name, text_or(label->value, ""));
        buffer_add_char(text, ',');
    }
    add_label(text, "cluster", cluster);
    buffer_add(text, "} ");
    /* Most values are whole, and printing them as reals takes a third of a large scrape. */
    if (value >= 0 && value < 1e15 && value == floor(value))
        buffer_add_digits(text, (uint64_t)value, 1);
    else
        buffer_printf(text, "%.15g", value);
    buffer_add_char(text, '\n');
}

static void add_read_time(struct metrics *metrics, const struct cluster_reading *reading)
{
    metrics_add(metrics, reading->cluster, NULL, (double)reading->read_ms / SECOND_MS);
}

static void add_conditions(struct metrics *metrics, const struct cluster_reading *reading)
{
    for (enum condition condition = 0; condition < CONDITION_COUNT; condition++)
        metrics_add(metrics, reading->cluster, METRIC_LABELS({"condition", condition_name(condition)}),
                    (double)reading->snapshot->counts[condition]);
}

static void add_banners(struct metrics *metrics, const struct cluster_reading *reading)
{
    static const char *const kinds[BANNER_KIND_COUNT] = {
        [BANNER_UNREADABLE] = "unreadable", [BANNER_LOG_BLOCKED] = "log_blocked",
        [BANNER_SILENCE] = "silence",       [BANNER_CLOCK] = "clock",
        [BANNER_DISABLED] = "disabled",
    };
    bool shown[BANNER_KIND_COUNT] = {false};
    for (size_t i = 0; i < reading->snapshot->banner_count; i++)
        shown[reading->snapshot->banners[i].kind] = true;
    for (size_t kind = 0; kind < BANNER_KIND_COUNT; kind++)
        if (kinds[kind])
            metrics_add(metrics, reading->cluster, METRIC_LABELS({"kind", kinds[kind]}), shown[kind]);
}

static void add_notes(struct metrics *metrics, const struct cluster_reading *reading)
{
    for (size_t i = 0; i < reading->snapshot->row_count; i++) {
        const struct snapshot_row *row = &reading->snapshot->rows[i];
        for (enum note note = 0; row->notes >> note; note++)
            if (row->notes >> note & 1)
                metrics_add(metrics, reading->cluster,
                            METRIC_LABELS({"index", row->index.name}, {"datasource", row->index.datasource},
                                          {"note", note_name(note)}),
                            1);
    }
}

static const struct {
    const char *name, *help;
    void (*add)(struct metrics *metrics, const struct cluster_reading *reading);
} cluster_metrics[] = {
    {"flintop_read_timestamp_seconds", "When the cluster was read.", add_read_time},
    {"flintop_indices", "Indices by condition.", add_conditions},
    {"flintop_banner", "1 while trouble of this kind affects many indices at once.", add_banners},
    {"flintop_index_note", "1 for each note on an index, such as no_growth or relapsed.", add_notes},
};

static void add_rows(struct metrics *metrics, const struct index_metric *metric,
                     const struct cluster_reading *reading, int64_t now_ms)
{
    for (size_t i = 0; i < reading->snapshot->row_count; i++) {
        const struct snapshot_row *row = &reading->snapshot->rows[i];
        const struct index_row *index = &row->index;
        double value = metric->measure(row, now_ms);
        if (isnan(value))
            continue;
        struct metric_label labels[] = {
            {"index", index->name},
            {"datasource", index->datasource},
            {"kind", index->definition ? kind_name(index->definition->kind) : NULL},
            {"mode", mode_name(row_mode(index))},
            {"state", index->entry ? state_name(index->entry->state) : NULL},
            {"condition", condition_name(row->verdict.condition)},
            {"cause", row->cause ? row->cause->id : NULL},
            {0},
        };
        if (!metric->described)
            labels[2].name = NULL;
        metrics_add(metrics, reading->cluster, labels, value);
    }
}

void metrics_add_readings(struct metrics *metrics, const struct cluster_reading *readings, size_t count,
                          int64_t now_ms)
{
    const struct cluster_reading *end = readings + count;
    bool any = false;
    metrics_begin(metrics, "flintop_up", "1 if the cluster could be read.");
    for (const struct cluster_reading *reading = readings; reading < end; reading++) {
        metrics_add(metrics, reading->cluster, NULL, reading->up);
        any |= reading->snapshot != NULL;
    }
    for (size_t i = 0; any && i < COUNT_OF(cluster_metrics); i++) {
        metrics_begin(metrics, cluster_metrics[i].name, cluster_metrics[i].help);
        for (const struct cluster_reading *reading = readings; reading < end; reading++)
            if (reading->snapshot)
                cluster_metrics[i].add(metrics, reading);
    }
    for (size_t i = 0; any && i < COUNT_OF(index_metrics); i++) {
        metrics_begin(metrics, index_metrics[i].name, index_metrics[i].help);
        for (const struct cluster_reading *reading = readings; reading < end; reading++)
            if (reading->snapshot)
                add_rows(metrics, &index_metrics[i], reading, now_ms);
    }
}
