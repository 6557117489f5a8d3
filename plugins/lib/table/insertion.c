#include "lib/table/insertion.h"

#include "lib/base/heap.h"
#include "lib/table/csv_write.h"
#include "lib/table/insertion_file.h"
#include "lib/table/partition.h"
#include "lib/table/reader.h"
#include "lib/values/datum_print.h"
#include "lib/values/json_value.h"

#include <search.h>
#include <stdlib.h>

/* The rows of one partition, which become one file. */
struct row_group {
    size_t first, last;
    char folder[]; /* below the table's root */
};

struct insertion {
    struct flintop_job *job;
    const struct source *source;
    const struct flintop_rows *rows;
    struct time_style iso; /* statements and folder names do not follow the table's patterns */
    struct scratch scratch;
    struct datum *row;
    size_t row_number;       /* of `row`, from 1 */
    struct bytes text, line; /* of a value, and of a row or a folder */
    struct row_group **groups;
    size_t group_count;
    size_t *next_in_group; /* by row */
    struct problem *problem;
};

static int reject(const struct insertion *insertion, const struct flintop_type *column, const char *cause)
{
    return problem_set(insertion->problem, "row %zu, column %s: %s", insertion->row_number, column->name,
                       cause);
}

/* Returns NULL, or why the table could not give the value back. */
static const char *find_loss(struct insertion *insertion, const struct datum *datum,
                             const struct flintop_type *type, const struct time_style *style)
{
    const char *loss = NULL;
    if (!datum->present || type->id == FLINTOP_BINARY)
        return NULL;
    if (!datum_is_scalar(type)) {
        for (size_t i = 0; i < datum->count && !loss; i++)
            loss = find_loss(insertion, &datum->items[i], &type->members[i % type->member_count], style);
        return loss;
    }
    if (type->id == FLINTOP_STRING) {
        bool too_long = type->precision && slice_character_count(datum->text) > (size_t)type->precision;
        return too_long ? "the text is longer than its type allows" : NULL;
    }
    struct datum back;
    insertion->text.length = 0;
    datum_print(&insertion->text, datum, type, style);
    if (datum_parse(&back, type, bytes_slice(&insertion->text), style, &insertion->scratch) ||
        !back.present || datum_compare(&back, datum, type) != 0)
        return "the table's dateFormat or timestampFormat cannot hold all of this value";
    return NULL;
}

static int read_value(struct insertion *insertion, size_t index, const char *literal)
{
    const struct source *source = insertion->source;
    const struct flintop_type *column = &source->table->columns[index];
    struct datum *datum = &insertion->row[index];
    datum->present = false;
    if (!literal)
        return 0;
    struct slice text = slice_of(literal);
    if (!datum_is_scalar(column)) {
        struct json_reading reading;
        json_reading_start(&reading, text, &insertion->iso, &insertion->scratch);
        reading.literal = true;
        if (!json_read_datum(&reading, datum, column))
            return reject(insertion, column, reading.cause);
    } else if (datum_parse(datum, column, text, &insertion->iso, &insertion->scratch) || !datum->present) {
        return problem_set(insertion->problem, "row %zu, column %s: '%s' does not fit %s",
                           insertion->row_number, column->name, slice_excerpt(text).text, column->text);
    }
    const char *loss =
        find_loss(insertion, datum, column, index < source->stored_count ? &source->time : &insertion->iso);
    return loss ? reject(insertion, column, loss) : 0;
}

/* The row, or with NULL the header. */
static int add_csv(struct insertion *insertion, struct bytes *out, const struct datum *row)
{
    const struct source *source = insertion->source;
    const struct csv_dialect *dialect = &source->dialect;
    /* A line of blanks is skipped, so a first field that is null is written in quotes where it could be one.
     */
    bool could_be_blank = source->stored_count == 1 || !slice_trim(dialect->separator).length;
    for (size_t i = 0; i < source->stored_count; i++) {
        const struct flintop_type *column = &source->table->columns[i];
        insertion->text.length = 0;
        if (!row)
            bytes_add_text(&insertion->text, column->name);
        else if (row[i].present)
            datum_print(&insertion->text, &row[i], column, &source->time);
        else if (source->null_text)
            bytes_add_text(&insertion->text, source->null_text);
        bytes_add(out, dialect->separator.data, i ? dialect->separator.length : 0);
        if (row && !row[i].present && !insertion->text.length && (i || !could_be_blank))
            continue;
        const char *cause = csv_write_field(out, dialect, bytes_slice(&insertion->text));
        if (cause)
            return reject(insertion, column, cause);
    }
    bytes_add_char(out, '\n');
    return 0;
}

static void add_json(const struct insertion *insertion, struct bytes *out)
{
    const struct source *source = insertion->source;
    const struct flintop_type type = {
        .id = FLINTOP_STRUCT, .members = source->table->columns, .member_count = source->stored_count};
    const struct datum row = {.present = true, .items = insertion->row, .count = source->stored_count};
    datum_print_json(out, &row, &type, &source->time);
    bytes_add_char(out, '\n');
}

/* Fills `row` from the column `first` on. */
static int read_row(struct insertion *insertion, size_t row, size_t first)
{
    size_t width = insertion->source->table->column_count;
    if (insertion->job->host->stopping(insertion->job))
        return problem_set(insertion->problem, "it was stopped");
    scratch_reset(&insertion->scratch);
    insertion->row_number = row + 1;
    for (size_t i = first; i < width; i++)
        if (read_value(insertion, i, insertion->rows->values[row * width + i]) < 0)
            return -1;
    return 0;
}

static struct row_group *group_new(struct insertion *insertion, size_t row)
{
    const struct source *source = insertion->source;
    insertion->line.length = 0;
    for (size_t i = source->stored_count; i < source->table->column_count; i++) {
        const struct flintop_type *column = &source->table->columns[i];
        insertion->text.length = 0;
        if (insertion->row[i].present)
            datum_print(&insertion->text, &insertion->row[i], column, &insertion->iso);
        partition_print(&insertion->line, column->name, bytes_slice(&insertion->text));
    }
    struct row_group *group = heap_zeroed(1, sizeof *group + insertion->line.length + 1);
    group->first = group->last = row;
    memcpy(group->folder, bytes_text(&insertion->line), insertion->line.length);
    return group;
}

static int compare_folders(const void *a, const void *b)
{
    return strcmp(((const struct row_group *)a)->folder, ((const struct row_group *)b)->folder);
}

/* `tree` owns the groups. */
static int group_rows(struct insertion *insertion, void **tree)
{
    for (size_t row = 0; row < insertion->rows->row_count; row++) {
        if (read_row(insertion, row, insertion->source->stored_count) < 0)
            return -1;
        struct row_group *group = group_new(insertion, row);
        struct row_group **found = tsearch(group, tree, compare_folders);
        if (found && *found == group) {
            insertion->groups = heap_extend(insertion->groups, insertion->group_count, sizeof(void *));
            insertion->groups[insertion->group_count++] = group;
            continue;
        }
        free(group);
        if (!found)
            return problem_set(insertion->problem, "out of memory");
        insertion->next_in_group[(*found)->last] = row;
        (*found)->last = row;
    }
    return 0;
}

static int write_row(struct insertion *insertion, size_t row, struct insertion_output *output)
{
    struct bytes *line = &insertion->line;
    line->length = 0;
    if (read_row(insertion, row, 0) < 0)
        return -1;
    if (!insertion->source->is_csv)
        add_json(insertion, line);
    else if (add_csv(insertion, line, insertion->row) < 0)
        return -1;
    if (line->length > READER_LONGEST_RECORD)
        return problem_set(insertion->problem, "row %zu is longer than the limit of %d MiB",
                           insertion->row_number, READER_LONGEST_RECORD >> 20);
    return insertion_output_add(output, line);
}

static int write_group(void *context, size_t file, struct insertion_output *output)
{
    struct insertion *insertion = context;
    const struct row_group *group = insertion->groups[file];
    insertion->row_number = group->first + 1;
    insertion->line.length = 0;
    if (insertion->source->header && (add_csv(insertion, &insertion->line, NULL) < 0 ||
                                      insertion_output_add(output, &insertion->line) < 0))
        return -1;
    for (size_t row = group->first; row != group->last; row = insertion->next_in_group[row])
        if (write_row(insertion, row, output) < 0)
            return -1;
    return write_row(insertion, group->last, output);
}

static int publish(struct insertion *insertion)
{
    const char **folders = heap_zeroed(insertion->group_count, sizeof *folders);
    for (size_t i = 0; i < insertion->group_count; i++)
        folders[i] = insertion->groups[i]->folder;
    const struct insertion_files files = {folders, insertion->group_count, write_group, insertion};
    int result = insertion_publish(insertion->job, insertion->source, &files, insertion->problem);
    free(folders);
    return result;
}

int insertion_write(struct flintop_job *job, const struct source *source, const struct flintop_rows *rows,
                    struct problem *problem)
{
    struct insertion insertion = {
        .job = job,
        .source = source,
        .rows = rows,
        .iso = {.offset_seconds = source->time.offset_seconds},
        .row = heap_zeroed(source->table->column_count, sizeof(struct datum)),
        .next_in_group = heap_zeroed(rows->row_count, sizeof(size_t)),
        .problem = problem,
    };
    void *tree = NULL;
    int result = group_rows(&insertion, &tree) < 0 ? -1 : publish(&insertion);
    tdestroy(tree, free);
    free(insertion.groups);
    free(insertion.next_in_group);
    free(insertion.row);
    bytes_release(&insertion.text);
    bytes_release(&insertion.line);
    scratch_release(&insertion.scratch);
    return result;
}
