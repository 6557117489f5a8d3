#include "tui/dashboard/fleet.h"

#include <stdlib.h>
#include <string.h>

#define ROW_POINTER_SIZE sizeof(const struct snapshot_row *)

/* A data source is part of an index's name, so it cannot hold a slash. */
static char *row_key(const struct snapshot_row *row)
{
    return xasprintf("%s/%s", text_or(row->index.datasource, ""), row->index.name);
}

static bool set_has(const json_t *set, const struct snapshot_row *row)
{
    if (json_object_size(set) == 0)
        return false;
    char *key = row_key(row);
    bool found = json_object_get(set, key) != NULL;
    free(key);
    return found;
}

static void set_put(json_t *set, const struct snapshot_row *row, bool member)
{
    char *key = row_key(row);
    if (member)
        json_object_set_new_nocheck(set, key, json_true());
    else
        json_object_del(set, key);
    free(key);
}

static bool row_is(const struct snapshot_row *row, const char *name, const char *datasource)
{
    return text_equal(row->index.name, name) && text_equal(row->index.datasource, datasource);
}

void fleet_init(struct fleet *fleet)
{
    *fleet =
        (struct fleet){.sort = COLUMN_CONDITION, .marks = json_object(), .wanted = columns_measure(NULL)};
}

void fleet_clear(struct fleet *fleet)
{
    if (fleet->snapshot)
        snapshot_unref(fleet->snapshot);
    free((void *)fleet->sorted);
    free((void *)fleet->shown);
    free(fleet->filter_text);
    filter_free(fleet->filter);
    json_decref(fleet->marks);
    *fleet = (struct fleet){0};
}

size_t fleet_size(const struct fleet *fleet)
{
    return fleet->snapshot ? fleet->snapshot->row_count : 0;
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const struct fleet *fleet = context;
    int order = column_compare(fleet->sort, *(const struct snapshot_row *const *)a,
                               *(const struct snapshot_row *const *)b);
    return fleet->inverted ? -order : order;
}

static void sort_rows(struct fleet *fleet)
{
    size_t count = fleet_size(fleet);
    for (size_t i = 0; i < count; i++)
        fleet->sorted[i] = &fleet->snapshot->rows[i];
    if (count > 1 && (fleet->sort != COLUMN_CONDITION || fleet->inverted))
        qsort_r((void *)fleet->sorted, count, ROW_POINTER_SIZE, compare_rows, fleet);
}

static bool needs_attention(const struct snapshot_row *row)
{
    return row->verdict.severity != SEVERITY_OK && !row->verdict.acked;
}

/* The selection stays with `selected`, which may be a row of an older snapshot; else it goes to `otherwise`.
 */
static void choose_rows(struct fleet *fleet, const struct snapshot_row *selected, size_t otherwise)
{
    fleet->shown_count = 0;
    fleet->cursor.at = otherwise;
    for (size_t i = 0; i < fleet_size(fleet); i++) {
        const struct snapshot_row *row = fleet->sorted[i];
        if ((fleet->attention_only && !needs_attention(row)) ||
            (fleet->filter && !filter_matches(fleet->filter, row)))
            continue;
        if (selected && row_is(row, selected->index.name, selected->index.datasource))
            fleet->cursor.at = fleet->shown_count;
        fleet->shown[fleet->shown_count++] = row;
    }
    cursor_frame(&fleet->cursor, fleet->shown_count, fleet->cursor.page);
}

static void drop_marks_of_missing_rows(struct fleet *fleet)
{
    json_t *kept = json_object();
    for (size_t i = 0; i < fleet_size(fleet); i++)
        if (set_has(fleet->marks, fleet->sorted[i]))
            set_put(kept, fleet->sorted[i], true);
    json_decref(fleet->marks);
    fleet->marks = kept;
}

static void list_conditions(struct fleet *fleet)
{
    bool listed[CONDITION_COUNT] = {false};
    fleet->condition_count = 0;
    for (size_t i = 0; i < fleet_size(fleet); i++) {
        const struct verdict *verdict = &fleet->snapshot->rows[i].verdict;
        if (!listed[verdict->condition])
            fleet->conditions[fleet->condition_count++] = *verdict;
        listed[verdict->condition] = true;
    }
}

void fleet_show(struct fleet *fleet, struct snapshot *snapshot)
{
    struct snapshot *old = fleet->snapshot;
    const struct snapshot_row *selected = fleet_selected(fleet);
    fleet->snapshot = snapshot;
    fleet->wanted = columns_measure(snapshot);
    fleet->sorted = (void *)xreallocarray((void *)fleet->sorted, snapshot->row_count + 1, ROW_POINTER_SIZE);
    fleet->shown = (void *)xreallocarray((void *)fleet->shown, snapshot->row_count + 1, ROW_POINTER_SIZE);
    list_conditions(fleet);
    sort_rows(fleet);
    choose_rows(fleet, selected, fleet->cursor.at);
    drop_marks_of_missing_rows(fleet);
    if (old)
        snapshot_unref(old);
}

void fleet_sort(struct fleet *fleet, enum column_id column, bool inverted)
{
    fleet->sort = column;
    fleet->inverted = inverted;
    sort_rows(fleet);
    choose_rows(fleet, fleet_selected(fleet), 0);
}

int fleet_filter(struct fleet *fleet, const char *text, struct error *err)
{
    struct filter *filter = NULL;
    if (!text_is_empty(text) && filter_parse(&filter, text, err) < 0)
        return -1;
    filter_free(fleet->filter);
    free(fleet->filter_text);
    fleet->filter = filter;
    fleet->filter_text = filter ? xstrdup(text) : NULL;
    choose_rows(fleet, fleet_selected(fleet), 0);
    return 0;
}

void fleet_attention_only(struct fleet *fleet, bool only)
{
    fleet->attention_only = only;
    choose_rows(fleet, fleet_selected(fleet), 0);
}

const struct snapshot_row *fleet_selected(const struct fleet *fleet)
{
    return fleet->cursor.at < fleet->shown_count ? fleet->shown[fleet->cursor.at] : NULL;
}

const struct snapshot_row *fleet_find(const struct fleet *fleet, const char *name, const char *datasource)
{
    for (size_t i = 0; i < fleet_size(fleet); i++)
        if (row_is(fleet->sorted[i], name, datasource))
            return fleet->sorted[i];
    return NULL;
}

const struct snapshot_row *fleet_find_name(const struct fleet *fleet, const char *name)
{
    for (size_t i = 0; i < fleet_size(fleet); i++)
        if (text_equal(fleet->sorted[i]->index.name, name))
            return fleet->sorted[i];
    return NULL;
}

bool fleet_is_marked(const struct fleet *fleet, const struct snapshot_row *row)
{
    return set_has(fleet->marks, row);
}

void fleet_mark(struct fleet *fleet, const struct snapshot_row *row, bool marked)
{
    set_put(fleet->marks, row, marked);
}

size_t fleet_mark_count(const struct fleet *fleet)
{
    return json_object_size(fleet->marks);
}

size_t fleet_hidden_mark_count(const struct fleet *fleet)
{
    size_t hidden = fleet->shown_count < fleet_size(fleet) ? fleet_mark_count(fleet) : 0;
    for (size_t i = 0; hidden > 0 && i < fleet->shown_count; i++)
        hidden -= fleet_is_marked(fleet, fleet->shown[i]);
    return hidden;
}

void fleet_unmark_all(struct fleet *fleet)
{
    json_object_clear(fleet->marks);
}

static bool is_critical(const struct snapshot_row *row)
{
    return row->verdict.severity == SEVERITY_CRITICAL && !row->verdict.acked;
}

bool snapshot_has_new_critical(const struct snapshot *before, const struct snapshot *after)
{
    json_t *known = json_object();
    for (size_t i = 0; i < before->row_count; i++)
        if (is_critical(&before->rows[i]))
            set_put(known, &before->rows[i], true);
    bool found = false;
    for (size_t i = 0; i < after->row_count && !found; i++)
        found = is_critical(&after->rows[i]) && !set_has(known, &after->rows[i]);
    json_decref(known);
    return found;
}
