#include "lib/table/partition.h"

static struct slice unescape(struct slice text, struct scratch *scratch)
{
    char *out = scratch_take(scratch, text.length);
    return (struct slice){out, slice_unescape(out, text)};
}

/* The value in the folder `name=value` on the way from the table's root to `path`. */
static bool find_partition(const struct source *source, const char *path, const char *name,
                           struct slice *value, struct scratch *scratch)
{
    const char *at = path + strlen(source->root);
    for (const char *end = NULL; *at && (end = strchr(at + 1, '/')); at = end) {
        const char *equals = memchr(at, '=', (size_t)(end - at));
        if (equals && slice_is(unescape((struct slice){at + 1, (size_t)(equals - at - 1)}, scratch), name)) {
            *value = unescape((struct slice){equals + 1, (size_t)(end - equals - 1)}, scratch);
            return true;
        }
    }
    return false;
}

int partition_read(const struct source *source, const char *path, struct datum *row, struct scratch *scratch,
                   struct problem *problem)
{
    const struct time_style iso = {.offset_seconds = source->time.offset_seconds};
    for (size_t i = source->stored_count; i < source->table->column_count; i++) {
        const struct flintop_type *column = &source->table->columns[i];
        struct slice text;
        row[i].present = false;
        if (!source->wanted[i] || !find_partition(source, path, column->name, &text, scratch) ||
            !text.length || slice_equals(text, slice_of(NULL_PARTITION)))
            continue;
        if (datum_parse(&row[i], column, text, &iso, scratch))
            return problem_set(problem,
                               "%s: the folder %s=%s does not fit %s; rename the folder, or change the "
                               "column's type",
                               path, column->name, slice_excerpt(text).text, column->text);
    }
    return 0;
}

bool partition_is_complete(const struct source *source, const char *path)
{
    struct scratch scratch = {0};
    struct slice value;
    bool found = true;
    for (size_t i = source->stored_count; i < source->table->column_count && found; i++)
        found = find_partition(source, path, source->table->columns[i].name, &value, &scratch);
    scratch_release(&scratch);
    return found;
}

static void escape(struct bytes *out, struct slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] < ' ' || strchr("\"#%'*/:=?\\\x7f{[]^", text.data[i]))
            bytes_add_escape(out, text.data[i]);
        else
            bytes_add_char(out, text.data[i]);
    }
}

void partition_print(struct bytes *out, const char *column, struct slice value)
{
    bytes_add_char(out, '/');
    escape(out, slice_of(column));
    bytes_add_char(out, '=');
    escape(out, value.length ? value : slice_of(NULL_PARTITION));
}
