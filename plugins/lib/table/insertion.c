#include "lib/table/insertion.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "core/base/memory.h"
#include "lib/table/insertion_file.h"
#include "lib/table/partition.h"
#include "lib/table/reader.h"
#include "lib/values/json_parser.h"
#include "lib/values/value.h"

/* The rows of one partition, which become one file. */
struct row_group {
    size_t first, last;
};

struct insertion {
    struct flintop_job *job;
    const struct source *source;
    const struct flintop_rows *rows;
    struct time_style iso; /* statements and folder names do not follow the table's patterns */
    struct arena arena;
    struct value *row;
    size_t row_number;        /* of `row`, from 1 */
    struct buffer text, line; /* of a value, and of a row or a folder */
    struct text_list folders; /* of the groups, below the table's root */
    struct map groups;        /* by folder, in the same order */
    size_t *next_in_group;    /* by row */
    struct error *err;
};

static int reject(const struct insertion *insertion, const struct flintop_type *column, const char *cause)
{
    return error_set(insertion->err, ERROR_USAGE, "row %zu, column %s: %s", insertion->row_number,
                     column->name, cause);
}

/* Returns NULL, or why the table could not give the value back. */
static const char *find_loss(struct insertion *insertion, const struct value *value,
                             const struct flintop_type *type, const struct time_style *style)
{
    const char *loss = NULL;
    if (!value->present || type->id == FLINTOP_BINARY)
        return NULL;
    if (!value_is_scalar(type)) {
        for (size_t i = 0; i < value->count && !loss; i++)
            loss = find_loss(insertion, &value->items[i], &type->members[i % type->member_count], style);
        return loss;
    }
    if (type->id == FLINTOP_STRING) {
        bool too_long = type->precision && slice_character_count(value->text) > (size_t)type->precision;
        return too_long ? "the text is longer than its type allows" : NULL;
    }
    struct value back;
    buffer_reset(&insertion->text);
    value_print(&insertion->text, value, type, style);
    if (value_parse(&back, type, buffer_slice(&insertion->text), style, &insertion->arena) || !back.present ||
        value_compare(&back, value, type) != 0)
        return "the table's dateFormat or timestampFormat cannot hold all of this value";
    return NULL;
}

static int read_value(struct insertion *insertion, size_t index, const char *literal)
{
    const struct source *source = insertion->source;
    const struct flintop_type *column = &source->table->columns[index];
    struct value *value = &insertion->row[index];
    value->present = false;
    if (!literal)
        return 0;
    struct slice text = slice_of(literal);
    if (!value_is_scalar(column)) {
        struct json_parser parser;
        json_parser_start(&parser, text, &insertion->iso, &insertion->arena);
        parser.literal = true;
        if (!json_parse_value(&parser, value, column))
            return reject(insertion, column, parser.cause);
    } else if (value_parse(value, column, text, &insertion->iso, &insertion->arena) || !value->present) {
        return error_set(insertion->err, ERROR_USAGE, "row %zu, column %s: '%s' does not fit %s",
                         insertion->row_number, column->name, slice_excerpt(text).text, column->text);
    }
    const char *loss =
        find_loss(insertion, value, column, index < source->stored_count ? &source->time : &insertion->iso);
    return loss ? reject(insertion, column, loss) : 0;
}

/* Fills `row` from the column `first` on. */
static int read_row(struct insertion *insertion, size_t row, size_t first)
{
    size_t width = insertion->source->table->column_count;
    if (insertion->job->host->stopping(insertion->job))
        return error_set(insertion->err, ERROR_USAGE, "it was stopped");
    arena_reset(&insertion->arena);
    insertion->row_number = row + 1;
    for (size_t i = first; i < width; i++)
        if (read_value(insertion, i, insertion->rows->values[row * width + i]) < 0)
            return -1;
    return 0;
}

/* Leaves the partition folder of the current row in `line`. */
static void print_folder(struct insertion *insertion)
{
    const struct source *source = insertion->source;
    buffer_reset(&insertion->line);
    for (size_t i = source->stored_count; i < source->table->column_count; i++) {
        const struct flintop_type *column = &source->table->columns[i];
        buffer_reset(&insertion->text);
        if (insertion->row[i].present)
            value_print(&insertion->text, &insertion->row[i], column, &insertion->iso);
        partition_print(&insertion->line, column->name, buffer_slice(&insertion->text));
    }
}

static int group_rows(struct insertion *insertion)
{
    for (size_t row = 0; row < insertion->rows->row_count; row++) {
        if (read_row(insertion, row, insertion->source->stored_count) < 0)
            return -1;
        print_folder(insertion);
        struct row_group *group = map_get(&insertion->groups, buffer_text(&insertion->line));
        if (!group) {
            group = xmalloc(sizeof *group);
            *group = (struct row_group){row, row};
            char *folder = xstrdup(buffer_text(&insertion->line));
            text_list_take(&insertion->folders, folder);
            map_put(&insertion->groups, folder, group);
        }
        insertion->next_in_group[group->last] = row;
        group->last = row;
    }
    return 0;
}

/* Puts the row's number in front of a format's error. */
static int name_row(const struct insertion *insertion)
{
    return error_set(insertion->err, ERROR_USAGE, "row %zu, %s", insertion->row_number,
                     insertion->err->message);
}

static int write_row(struct insertion *insertion, size_t row, struct insertion_output *output)
{
    struct buffer *line = &insertion->line;
    buffer_reset(line);
    if (read_row(insertion, row, 0) < 0)
        return -1;
    if (insertion->source->format->print_row(line, insertion->source, insertion->row, insertion->err) < 0)
        return name_row(insertion);
    if (line->length > READER_LONGEST_RECORD)
        return error_set(insertion->err, ERROR_USAGE, "row %zu is longer than the limit of %d MiB",
                         insertion->row_number, READER_LONGEST_RECORD >> 20);
    return insertion_output_add(output, line);
}

static int write_group(void *context, size_t file, struct insertion_output *output)
{
    struct insertion *insertion = context;
    const struct row_group *group = insertion->groups.items[file].value;
    const struct format *format = insertion->source->format;
    insertion->row_number = group->first + 1;
    buffer_reset(&insertion->line);
    if (format->print_header && format->print_header(&insertion->line, insertion->source, insertion->err) < 0)
        return name_row(insertion);
    if (insertion->line.length && insertion_output_add(output, &insertion->line) < 0)
        return -1;
    for (size_t row = group->first; row != group->last; row = insertion->next_in_group[row])
        if (write_row(insertion, row, output) < 0)
            return -1;
    return write_row(insertion, group->last, output);
}

int insertion_write(struct flintop_job *job, const struct source *source, const struct flintop_rows *rows,
                    struct error *err)
{
    if (!source->format->print_row)
        return error_set(err, ERROR_USAGE, "INSERT cannot write %s files", source->format->title);
    struct insertion insertion = {
        .job = job,
        .source = source,
        .rows = rows,
        .iso = {.offset_seconds = source->time.offset_seconds},
        .row = xcalloc(source->table->column_count, sizeof(struct value)),
        .next_in_group = xcalloc(rows->row_count, sizeof(size_t)),
        .err = err,
    };
    const struct insertion_files files = {&insertion.folders, write_group, &insertion};
    int result = group_rows(&insertion) < 0 ? -1 : insertion_publish(job, source, &files, err);
    for (size_t i = 0; i < insertion.groups.count; i++)
        free(insertion.groups.items[i].value);
    map_free(&insertion.groups);
    text_list_free(&insertion.folders);
    free(insertion.next_in_group);
    free(insertion.row);
    buffer_free(&insertion.text);
    buffer_free(&insertion.line);
    arena_free(&insertion.arena);
    return result;
}
