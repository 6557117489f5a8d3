#include "tui/dashboard/state/index_table.h"

#include <stdlib.h>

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

void index_table_init(struct index_table *table)
{
    *table = (struct index_table){
        .sort = column_named("CONDITION"), .marks = json_object(), .wanted = columns_measure(NULL)};
}

void index_table_clear(struct index_table *table)
{
    if (table->snapshot)
        snapshot_unref(table->snapshot);
    free(table->sorted);
    free(table->shown);
    free(table->filter_text);
    filter_free(table->filter);
    json_decref(table->marks);
    *table = (struct index_table){0};
}

size_t index_table_size(const struct index_table *table)
{
    return table->snapshot ? table->snapshot->row_count : 0;
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const struct index_table *table = context;
    int order = column_compare(table->sort, *(const struct snapshot_row *const *)a,
                               *(const struct snapshot_row *const *)b);
    return table->inverted ? -order : order;
}

static void sort_rows(struct index_table *table)
{
    size_t count = index_table_size(table);
    for (size_t i = 0; i < count; i++)
        table->sorted[i] = &table->snapshot->rows[i];
    if (count > 1 && (table->sort != column_named("CONDITION") || table->inverted))
        qsort_r(table->sorted, count, ROW_POINTER_SIZE, compare_rows, table);
}

static bool needs_attention(const struct snapshot_row *row)
{
    return row->verdict.severity != SEVERITY_OK && !row->verdict.acked;
}

/* The cursor stays on the index of `selected`, or goes to `otherwise` if that index is not shown. */
static void choose_rows(struct index_table *table, const struct snapshot_row *selected, size_t otherwise)
{
    table->shown_count = 0;
    table->cursor.at = otherwise;
    for (size_t i = 0; i < index_table_size(table); i++) {
        const struct snapshot_row *row = table->sorted[i];
        if ((table->attention_only && !needs_attention(row)) ||
            (table->filter && !filter_matches(table->filter, row)))
            continue;
        if (selected && row_is(row, selected->index.name, selected->index.datasource))
            table->cursor.at = table->shown_count;
        table->shown[table->shown_count++] = row;
    }
    cursor_frame(&table->cursor, table->shown_count, table->cursor.page);
}

static void drop_marks_of_missing_rows(struct index_table *table)
{
    json_t *kept = json_object();
    for (size_t i = 0; i < index_table_size(table); i++)
        if (set_has(table->marks, table->sorted[i]))
            set_put(kept, table->sorted[i], true);
    json_decref(table->marks);
    table->marks = kept;
}

static void list_conditions(struct index_table *table)
{
    bool listed[CONDITION_COUNT] = {false};
    table->condition_count = 0;
    for (size_t i = 0; i < index_table_size(table); i++) {
        const struct verdict *verdict = &table->snapshot->rows[i].verdict;
        if (!listed[verdict->condition])
            table->conditions[table->condition_count++] = *verdict;
        listed[verdict->condition] = true;
    }
}

void index_table_show(struct index_table *table, struct snapshot *snapshot)
{
    struct snapshot *old = table->snapshot;
    const struct snapshot_row *selected = index_table_selected(table);
    table->snapshot = snapshot;
    table->wanted = columns_measure(snapshot);
    table->sorted = xreallocarray(table->sorted, snapshot->row_count + 1, ROW_POINTER_SIZE);
    table->shown = xreallocarray(table->shown, snapshot->row_count + 1, ROW_POINTER_SIZE);
    list_conditions(table);
    sort_rows(table);
    choose_rows(table, selected, table->cursor.at);
    drop_marks_of_missing_rows(table);
    if (old)
        snapshot_unref(old);
}

void index_table_sort(struct index_table *table, int column, bool inverted)
{
    table->sort = column;
    table->inverted = inverted;
    sort_rows(table);
    choose_rows(table, index_table_selected(table), 0);
}

int index_table_filter(struct index_table *table, const char *text, struct error *err)
{
    struct filter *filter = NULL;
    if (!text_is_empty(text) && filter_parse(&filter, text, err) < 0)
        return -1;
    filter_free(table->filter);
    free(table->filter_text);
    table->filter = filter;
    table->filter_text = filter ? xstrdup(text) : NULL;
    choose_rows(table, index_table_selected(table), 0);
    return 0;
}

void index_table_attention_only(struct index_table *table, bool only)
{
    table->attention_only = only;
    choose_rows(table, index_table_selected(table), 0);
}

const struct snapshot_row *index_table_selected(const struct index_table *table)
{
    return table->cursor.at < table->shown_count ? table->shown[table->cursor.at] : NULL;
}

const struct snapshot_row *index_table_find(const struct index_table *table, const char *name,
                                            const char *datasource)
{
    for (size_t i = 0; i < index_table_size(table); i++)
        if (row_is(table->sorted[i], name, datasource))
            return table->sorted[i];
    return NULL;
}

const struct snapshot_row *index_table_find_name(const struct index_table *table, const char *name)
{
    for (size_t i = 0; i < index_table_size(table); i++)
        if (text_equal(table->sorted[i]->index.name, name))
            return table->sorted[i];
    return NULL;
}

bool index_table_is_marked(const struct index_table *table, const struct snapshot_row *row)
{
    return set_has(table->marks, row);
}

void index_table_mark(struct index_table *table, const struct snapshot_row *row, bool marked)
{
    set_put(table->marks, row, marked);
}

size_t index_table_mark_count(const struct index_table *table)
{
    return json_object_size(table->marks);
}

size_t index_table_hidden_mark_count(const struct index_table *table)
{
    size_t hidden = table->shown_count < index_table_size(table) ? index_table_mark_count(table) : 0;
    for (size_t i = 0; hidden > 0 && i < table->shown_count; i++)
        hidden -= index_table_is_marked(table, table->shown[i]);
    return hidden;
}

void index_table_unmark_all(struct index_table *table)
{
    json_object_clear(table->marks);
}

static bool is_critical(const struct snapshot_row *row)
{
    return needs_attention(row) && row->verdict.severity == SEVERITY_CRITICAL;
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
