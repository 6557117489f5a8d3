/* The columns of a CSV file, from the records at its start. */
#include <stdlib.h>

#include "lib/formats/csv_reader.h"

enum {
    MOST_TITLE_LINES = 10
};

/* The first record of the window, after any title: lines with one value, above a line with more. */
static bool find_first(struct csv_reader *csv, struct slice *rest)
{
    struct slice start = *rest = input_window(&csv->reader->input);
    for (int n = 0; n <= MOST_TITLE_LINES && csv_look_ahead(csv, rest, true); n++)
        if (csv_count_filled(&csv->record) > 1)
            return true;
    *rest = start;
    return csv_look_ahead(csv, rest, true);
}

/* The separator that gives the first two records the most fields, and each the same number. */
static void choose_separator(struct csv_reader *csv)
{
    char best = ',';
    size_t most = 1;
    for (const char *tried = ",;\t|"; *tried; tried++) {
        struct slice rest;
        csv_use_separator(csv, *tried);
        size_t count = find_first(csv, &rest) ? csv->record.count : 0;
        if (count > most && (!csv_look_ahead(csv, &rest, true) || csv->record.count == count)) {
            most = count;
            best = *tried;
        }
    }
    csv_use_separator(csv, best);
}

static void add_record(struct csv_reader *csv, struct shape *types)
{
    const struct source *source = csv->reader->source;
    for (size_t i = 0; i < csv->record.count; i++) {
        struct slice text = csv_field_text(csv, i);
        struct shape *type = shape_member(types, i);
        if (!source->null_text || !slice_equals(text, slice_of(source->null_text)))
            shape_add_text(type, text, &source->time);
    }
}

static bool is_string(const struct shape *shape)
{
    return shape->known && shape->id == FLINTOP_STRING;
}

/* Unless the table says, the first record is a header if it is all words, above a column that is not. */
static bool has_header(const struct csv_settings *settings, const struct shape *first,
                       const struct shape *rest)
{
    bool words = true, typed = false;
    for (size_t i = 0; i < first->member_count; i++)
        words &= is_string(&first->members[i]);
    for (size_t i = 0; i < rest->member_count; i++)
        typed |= rest->members[i].known && !is_string(&rest->members[i]);
    return settings->header_given ? settings->header : words && typed;
}

enum read_result csv_infer(struct reader *reader, struct shape *columns)
{
    struct csv_reader *csv = reader->state;
    struct shape first = {0}, types = {0};
    struct slice rest;
    bool named = false;
    if (csv_open_file(reader, &named) != READ_ROW)
        return READ_FAILED;
    if (!named && !csv->settings->separator_given)
        choose_separator(csv);
    csv->dialect.trim_start = true;
    csv_dialect_prepare(&csv->dialect);
    if (!find_first(csv, &rest))
        return READ_END;
    add_record(csv, &first);
    while (csv_look_ahead(csv, &rest, true))
        add_record(csv, &types);
    bool header = has_header(csv->settings, &first, &types);
    find_first(csv, &rest);
    if (!header)
        add_record(csv, &types);
    for (size_t i = 0; i < (header ? csv->record.count : types.member_count); i++) {
        char *numbered = xasprintf("_c%zu", i);
        struct slice name = header ? slice_trim(csv_field_text(csv, i)) : slice_of(numbered);
        const struct shape *type = shape_member(&types, i);
        struct shape *column = name.length ? shape_field(columns, name) : NULL;
        if (column && type->known && csv->settings->infers_types)
            shape_add(column, type->id);
        free(numbered);
    }
    shape_release(&first);
    shape_release(&types);
    return READ_END;
}
