#include "tui/dashboard/state/index_table.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"

#define ROW_POINTER_SIZE sizeof(struct table_row *)

struct table_part {
    struct cluster *cluster;
    struct snapshot *snapshot; /* NULL before the first */
    struct table_row *rows;    /* in the snapshot's order */
    size_t count;
    struct map by_name; /* of two rows with one name, the worse */
    struct column_widths wanted;
    struct text_list open_groups;
};

/* What the cursor is on, in terms that outlast a change. */
struct place {
    const struct cluster *cluster;
    const struct index_row *index; /* or */
    const char *group;
};

static struct table_part *part_of(const struct index_table *table, const struct cluster *cluster)
{
    return &table->parts[cluster - table->parts[0].cluster];
}

static struct table_row *find_in_part(const struct table_part *part, const char *name, const char *datasource)
{
    struct table_row *found = map_get(&part->by_name, name);
    for (; found && found < part->rows + part->count; found++)
        if (text_equal(found->row->index.name, name) &&
            (!datasource || text_equal(found->row->index.datasource, datasource)))
            return found;
    return NULL;
}

static void measure(struct index_table *table)
{
    struct column_widths *wanted = &table->wanted;
    *wanted = (struct column_widths){0};
    for (const struct table_part *part = table->parts; part < table->parts + table->part_count; part++) {
        for (int id = 0; id < column_count; id++)
            wanted->of[id] = int_max(wanted->of[id], part->wanted.of[id]);
        wanted->names.whole = int_max(wanted->names.whole, part->wanted.names.whole);
        wanted->names.bare = int_max(wanted->names.bare, part->wanted.names.bare);
        if (table->part_count > 1) {
            int label_width =
                int_max(text_width(part->cluster->label), text_width(column_of(COLUMN_CLUSTER)->title));
            wanted->of[COLUMN_CLUSTER] =
                int_max(wanted->of[COLUMN_CLUSTER], int_min(label_width, LABEL_WIDTH));
        }
    }
}

void index_table_init(struct index_table *table, struct cluster *clusters, size_t count)
{
    *table = (struct index_table){.sort = column_named("CONDITION"),
                                  .parts = xcalloc(count, sizeof *table->parts),
                                  .part_count = count};
    for (size_t i = 0; i < count; i++)
        table->parts[i] =
            (struct table_part){.cluster = &clusters[i], .wanted = columns_measure(&clusters[i])};
    measure(table);
}

static void free_rows(struct table_part *part)
{
    snapshot_unref(part->snapshot);
    free(part->rows);
    map_free(&part->by_name);
}

void index_table_clear(struct index_table *table)
{
    for (size_t i = 0; i < table->part_count; i++) {
        free_rows(&table->parts[i]);
        text_list_free(&table->parts[i].open_groups);
    }
    free(table->parts);
    free(table->worst_first);
    free(table->sorted);
    free(table->matching);
    free(table->groups);
    free(table->lines);
    free(table->filter_text);
    filter_free(table->filter);
    *table = (struct index_table){0};
}

/* Each snapshot is in this order already. */
static void merge_parts(struct index_table *table)
{
    size_t *taken = xcalloc(table->part_count, sizeof *taken);
    memset(table->counts, 0, sizeof table->counts);
    table->condition_count = 0;
    for (size_t rank = 0; rank < table->size; rank++) {
        size_t best = 0;
        struct table_row *next = NULL;
        for (size_t i = 0; i < table->part_count; i++) {
            struct table_row *head =
                taken[i] < table->parts[i].count ? &table->parts[i].rows[taken[i]] : NULL;
            if (head && (!next || snapshot_compare_rows(head->row, next->row) < 0)) {
                next = head;
                best = i;
            }
        }
        if (!next)
            break;
        taken[best]++;
        next->rank = rank;
        table->worst_first[rank] = next;
        if (table->counts[next->row->verdict.condition]++ == 0)
            table->conditions[table->condition_count++] = next->row->verdict;
    }
    free(taken);
}

struct sort_key {
    double figure;
    const char *word;
    struct table_row *row;
};

/* The largest figure comes first, and no word last. Ties stay worst first. */
static int compare_keys(const void *a, const void *b)
{
    const struct sort_key *left = *(const struct sort_key *const *)a,
                          *right = *(const struct sort_key *const *)b;
    int order = (left->figure < right->figure) - (left->figure > right->figure);
    if (left->word != right->word)
        order = left->word && right->word ? strcmp(left->word, right->word) : !left->word - !right->word;
    return order ? order : (left > right) - (left < right);
}

static void sort_rows(struct index_table *table)
{
    const struct column *column = column_of(table->sort);
    bool in_order = table->sort == column_named("CONDITION");
    size_t count = in_order ? 0 : table->size;
    struct sort_key *keys = xcalloc(count + 1, sizeof *keys);
    const struct sort_key **order = xcalloc(count + 1, sizeof(struct sort_key *));
    struct cell cell = {0};
    for (size_t i = 0; i < count; i++) {
        keys[i].row = table->worst_first[i];
        cell.row = keys[i].row->row;
        cell.cluster = keys[i].row->cluster;
        if (column->figure)
            keys[i].figure = column->figure(cell.row);
        else
            keys[i].word = column->word(&cell);
        order[i] = &keys[i];
    }
    qsort(order, count, sizeof(struct sort_key *), compare_keys);
    for (size_t i = 0; i < table->size; i++)
        table->sorted[table->inverted ? table->size - 1 - i : i] =
            in_order ? table->worst_first[i] : order[i]->row;
    free(order);
    free(keys);
}

static bool needs_attention(const struct snapshot_row *row)
{
    return row->verdict.severity != SEVERITY_OK && !row->verdict.acked;
}

static const char *group_name(enum grouping grouping, const struct snapshot_row *row)
{
    if (grouping == GROUPING_CAUSE)
        return row->cause ? row->cause->label : condition_name(row->verdict.condition);
    if (grouping == GROUPING_SOURCE)
        return text_or(row->index.datasource, "no data source");
    return text_or(definition_subject(row->index.definition), "no definition");
}

/* Groups come in the order of their first members. Afterwards `matching` holds one group after another. */
static void make_groups(struct index_table *table)
{
    size_t count = table->matching_count;
    table->groups = xreallocarray(table->groups, count + 1, sizeof *table->groups);
    struct table_group **group_of = xcalloc(count + 1, sizeof(struct table_group *));
    struct map *known = xcalloc(table->part_count, sizeof *known);
    for (size_t i = 0; i < count; i++) {
        const struct table_row *row = table->matching[i];
        const struct table_part *part = part_of(table, row->cluster);
        const char *name = group_name(table->grouping, row->row);
        struct table_group *group = map_get(&known[part - table->parts], name);
        if (!group) {
            group = &table->groups[table->group_count++];
            *group = (struct table_group){
                .name = name, .worst = row, .open = text_list_has(&part->open_groups, name)};
            map_put(&known[part - table->parts], name, group);
        }
        group->worst = row->rank < group->worst->rank ? row : group->worst;
        group->count++;
        group_of[i] = group;
    }
    struct table_row **by_group = xcalloc(table->size + 1, ROW_POINTER_SIZE);
    for (size_t i = 0, at = 0; i < table->group_count; i++) {
        table->groups[i].members = &by_group[at];
        at += table->groups[i].count;
        table->groups[i].count = 0;
    }
    for (size_t i = 0; i < count; i++)
        group_of[i]->members[group_of[i]->count++] = table->matching[i];
    free(table->matching);
    table->matching = by_group;
    for (size_t i = 0; i < table->part_count; i++)
        map_free(&known[i]);
    free(known);
    free(group_of);
}

static struct place selected_place(const struct index_table *table)
{
    struct table_line line = index_table_selected(table);
    if (line.row)
        return (struct place){.cluster = line.row->cluster, .index = &line.row->row->index};
    return line.group ? (struct place){line.group->worst->cluster, NULL, line.group->name}
                      : (struct place){0};
}

static void make_lines(struct index_table *table)
{
    table->lines =
        xreallocarray(table->lines, table->matching_count + table->group_count + 1, sizeof *table->lines);
    table->line_count = 0;
    for (size_t i = 0; table->grouping == GROUPING_NONE && i < table->matching_count; i++)
        table->lines[table->line_count++] = (struct table_line){table->matching[i], NULL};
    for (size_t g = 0; g < table->group_count; g++) {
        const struct table_group *group = &table->groups[g];
        table->lines[table->line_count++] = (struct table_line){NULL, group};
        for (size_t i = 0; group->open && i < group->count; i++)
            table->lines[table->line_count++] = (struct table_line){group->members[i], group};
    }
}

/* The cursor stays on `place`, or goes to `otherwise` if that is not shown. */
static void choose_rows(struct index_table *table, struct place place, size_t otherwise)
{
    table->generation++;
    table->matching_count = table->group_count = 0;
    for (size_t i = 0; i < table->size; i++) {
        struct table_row *row = table->sorted[i];
        if ((!table->only_cluster || row->cluster == table->only_cluster) &&
            (!table->attention_only || needs_attention(row->row)) &&
            (!table->filter || filter_matches(table->filter, row->row)))
            table->matching[table->matching_count++] = row;
    }
    if (table->grouping != GROUPING_NONE)
        make_groups(table);
    make_lines(table);

    const struct table_row *row =
        place.index ? index_table_find(table, place.cluster, place.index->name, place.index->datasource)
                    : NULL;
    table->cursor.at = otherwise;
    for (size_t i = 0; i < table->line_count; i++) {
        const struct table_line *line = &table->lines[i];
        if (line->row
                ? line->row == row
                : line->group->worst->cluster == place.cluster && text_equal(line->group->name, place.group))
            table->cursor.at = i;
    }
    cursor_frame(&table->cursor, table->line_count, table->cursor.area);
}

static bool is_critical(const struct snapshot_row *row)
{
    return needs_attention(row) && row->verdict.severity == SEVERITY_CRITICAL;
}

/* Fills `part` from its cluster's snapshot, with the marks of `old`. Returns whether an index has turned
 * critical. */
static bool take_rows(struct index_table *table, struct table_part *part, const struct table_part *old)
{
    part->snapshot = snapshot_ref(part->cluster->status.snapshot);
    part->count = part->snapshot->row_count;
    part->rows = xcalloc(part->count + 1, sizeof *part->rows);
    part->by_name = (struct map){0};
    part->wanted = columns_measure(part->cluster);
    bool has_marks = table->mark_count > 0;
    bool turned_critical = false;
    for (size_t i = part->count; i-- > 0;) {
        const struct snapshot_row *row = &part->snapshot->rows[i];
        bool compared = has_marks || (!turned_critical && is_critical(row));
        const struct table_row *was =
            compared ? find_in_part(old, row->index.name, row->index.datasource) : NULL;
        part->rows[i] = (struct table_row){.row = row, .cluster = part->cluster};
        map_put(&part->by_name, row->index.name, &part->rows[i]);
        index_table_mark(table, &part->rows[i],
                         was && was->marked && text_equal(was->row->index.datasource, row->index.datasource));
        turned_critical |= compared && is_critical(row) && !(was && is_critical(was->row));
    }
    for (size_t i = 0; has_marks && i < old->count; i++)
        table->mark_count -= old->rows[i].marked;
    return turned_critical && old->snapshot;
}

bool index_table_update(struct index_table *table, const struct cluster *cluster)
{
    struct table_part *part = part_of(table, cluster);
    struct table_part old = *part;
    /* While the clusters first come in, a cursor that has not been moved stays on the worst of all. */
    struct place place = old.snapshot || table->cursor.at > 0 ? selected_place(table) : (struct place){0};
    bool turned_critical = take_rows(table, part, &old);
    table->size += part->count - old.count;
    table->worst_first = xreallocarray(table->worst_first, table->size + 1, ROW_POINTER_SIZE);
    table->sorted = xreallocarray(table->sorted, table->size + 1, ROW_POINTER_SIZE);
    table->matching = xreallocarray(table->matching, table->size + 1, ROW_POINTER_SIZE);
    measure(table);
    merge_parts(table);
    sort_rows(table);
    choose_rows(table, place, table->cursor.at);
    free_rows(&old);
    return turned_critical;
}

void index_table_sort(struct index_table *table, int column, bool inverted)
{
    table->sort = column;
    table->inverted = inverted;
    sort_rows(table);
    index_table_narrow(table);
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
    index_table_narrow(table);
    return 0;
}

void index_table_narrow(struct index_table *table)
{
    choose_rows(table, selected_place(table), 0);
}

void index_table_fold(struct index_table *table, const struct table_group *group)
{
    struct text_list *open = &part_of(table, group->worst->cluster)->open_groups;
    struct text_list kept = {0};
    for (size_t i = 0; i < open->count; i++)
        if (!text_equal(open->items[i], group->name))
            text_list_add(&kept, open->items[i]);
    if (!group->open)
        text_list_add(&kept, group->name);
    text_list_free(open);
    *open = kept;
    index_table_narrow(table);
}

struct table_line index_table_selected(const struct index_table *table)
{
    return table->cursor.at < table->line_count ? table->lines[table->cursor.at] : (struct table_line){0};
}

struct table_row *index_table_find(const struct index_table *table, const struct cluster *cluster,
                                   const char *name, const char *datasource)
{
    return find_in_part(part_of(table, cluster), name, datasource);
}

struct short_text index_table_short_name(const struct index_table *table, const struct cluster *cluster,
                                         const char *name, int width)
{
    const struct table_part *part = part_of(table, cluster);
    const struct table_row *found = find_in_part(part, name, NULL);
    /* One that has gone was probably in the same catalog as the others. */
    struct index_row gone = {.name = text_or(name, ""),
                             .datasource = part->count ? part->rows->row->index.datasource : NULL};
    return short_name(found ? &found->row->index : &gone, table->wanted.names, width);
}

void index_table_mark(struct index_table *table, struct table_row *row, bool marked)
{
    table->mark_count += (size_t)marked - (size_t)row->marked;
    row->marked = marked;
}

void index_table_unmark(struct index_table *table, const struct cluster *cluster)
{
    for (size_t i = 0; i < table->size; i++)
        if (!cluster || table->sorted[i]->cluster == cluster)
            index_table_mark(table, table->sorted[i], false);
}

size_t index_table_hidden_marks(const struct index_table *table, const struct cluster *cluster)
{
    size_t hidden = 0;
    if (table->matching_count == table->size)
        return 0;
    for (size_t i = 0; i < table->size; i++)
        hidden += table->sorted[i]->marked && (!cluster || table->sorted[i]->cluster == cluster);
    for (size_t i = 0; i < table->matching_count; i++)
        hidden -= table->matching[i]->marked && (!cluster || table->matching[i]->cluster == cluster);
    return hidden;
}
