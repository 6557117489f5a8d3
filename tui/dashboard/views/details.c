#include "tui/dashboard/views/details.h"

#include <stdlib.h>
#include <string.h>

#include "core/inspect/describe.h"
#include "core/model/freshness.h"
#include "tui/dashboard/state/runs.h"

static bool is_blank(const char *text)
{
    return text[strspn(text, " ")] == '\0';
}

static void write_activity(struct page *page, const struct cluster *cluster, const struct snapshot_row *row)
{
    const struct run_item *item = runs_item_of(cluster->runs, &row->index);
    struct short_text beats = format_beats(row->trend, TREND_LENGTH);
    struct short_text growth = format_growth(row->trend, TREND_LENGTH);
    const float *lags = lag_history_of(&cluster->lags, row->index.name);
    struct short_text lag = format_sparkline(lags, lags ? TREND_LENGTH : 0);
    if (!item && is_blank(beats.text) && is_blank(growth.text) && is_blank(lag.text))
        return;
    page_add_heading(page, "Activity");
    struct short_text room;
    if (item)
        page_add(page, run_item_role(item), "Under way", run_item_text(item, &room));
    if (!is_blank(beats.text))
        page_add(page, beats_role(row->trend), "Heartbeats", beats.text + strspn(beats.text, " "));
    if (!is_blank(growth.text))
        page_printf(page, ROLE_GRAPH, "Rows written", "%s %s", growth.text + strspn(growth.text, " "),
                    format_rate(row->trend->rows_per_second).text);
    if (!is_blank(lag.text))
        page_printf(page, ROLE_GRAPH, "Lag", "%s %s", lag.text + strspn(lag.text, " "),
                    format_age(row_lag(&row->index, cluster_time_ms(cluster)).ms).text);
}

void details_write(struct page *page, const struct table_row *listed)
{
    const struct snapshot_row *row = listed->row;
    const struct cluster *cluster = listed->cluster;
    struct report report = {0};
    report_make(&report, row, cluster_time_ms(cluster));
    for (size_t i = 0; i < report.count; i++) {
        const struct report_line *line = &report.lines[i];
        if (i > 0 && !text_equal(line->section, report.lines[i - 1].section)) {
            if (text_equal(line->section, "Entry"))
                write_activity(page, cluster, row);
            page_add_heading(page, line->section);
        }
        const struct binding *fix = text_equal(line->label, "Fix") ? binding_of_fix(row->verdict.fix) : NULL;
        if (fix && !cluster->settings->cluster.read_only)
            page_printf(page, ROLE_KEY, line->label, "%s: press %s", line->text, binding_key_text(fix).text);
        else if (text_equal(line->section, report.lines[0].section))
            page_add(page, i == 0 ? verdict_role(&row->verdict) : ROLE_TEXT, text_or(line->label, ""),
                     line->text);
        else
            page_add(page, ROLE_TEXT, line->label, line->text);
    }
    report_free(&report);
}

bool details_draw_obstacle(const struct snapshot_row *row, struct pen *pen)
{
    const struct binding *fix = binding_of_fix(row->verdict.fix);
    const char *obstacle = fix_obstacle(&row->index, row->verdict.fix);
    bool futile = fix && (fix->operation == &operation_recover || fix->operation == &operation_drop) &&
                  row->cause && row->cause->outlook >= OUTLOOK_FUTILE;
    if (!obstacle && !futile)
        return false;
    pen_text(pen, ROLE_WARNING, obstacle ? "Not yet: " : "Recover will not help: ");
    if (obstacle)
        pen_printf(pen, ROLE_TEXT, "%s. ", obstacle);
    pen_rest(pen, ROLE_TEXT, row->cause ? row->cause->first : NULL);
    return true;
}

static void draw_advice(const struct cluster *cluster, const struct snapshot_row *row, struct pen *pen)
{
    if (runs_item_of(cluster->runs, &row->index) || details_draw_obstacle(row, pen))
        return;
    const struct binding *fix = binding_of_fix(row->verdict.fix);
    if (fix && cluster->settings->cluster.read_only) {
        pen_printf(pen, ROLE_TEXT, "Needs %s, but this is read-only. ", row->verdict.fix);
    } else if (fix) {
        pen_text(pen, ROLE_TEXT, "Press ");
        pen_text(pen, ROLE_KEY, binding_key_text(fix).text);
        pen_printf(pen, ROLE_TEXT, " to %s. ", row->verdict.fix);
    }
    if (row->verdict.condition == CONDITION_OK)
        pen_printf(pen, ROLE_TEXT, "%s  ", row->index.name);
    char *sentence = row_explain(&row->index, &row->verdict, cluster_time_ms(cluster));
    pen_rest(pen, ROLE_DIM, sentence);
    free(sentence);
}

void details_draw_status(struct app *app, struct view *view, struct pen *pen)
{
    (void)view;
    const struct table_row *listed = view_row(app);
    if (listed)
        draw_advice(listed->cluster, listed->row, pen);
}

static void draw(struct app *app, struct view *view, struct area area)
{
    view_draw_subject(app, view, &area, NULL);
    const struct table_row *row = view_row(app);
    if (!row) {
        canvas_placeholder(area, "This index is gone.");
        return;
    }
    page_empty(&view->page);
    details_write(&view->page, row);
    page_draw_whole_or_scrolling(&view->page, area, DETAILS_COLUMN_WIDTH);
}

const struct view_type details_view = {.title = "Details",
                                       .keys = KEYS_OPENED | KEYS_INDEX | KEYS_SEARCH,
                                       .draw = draw,
                                       .draw_status = details_draw_status};
