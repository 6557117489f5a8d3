#include "lib/table/partition.h"

static struct slice unescape(struct slice text, struct arena *arena)
{
    char *out = arena_alloc(arena, text.length);
    return (struct slice){out, slice_unescape(out, text)};
}

/* The value in the folder `name=value` on the way from the table's root to `path`. */
static bool find_partition(const struct source *source, const char *path, const char *name,
                           struct slice *value, struct arena *arena)
{
    const char *at = path + strlen(source->root);
    for (const char *end = NULL; *at && (end = strchr(at + 1, '/')); at = end) {
        const char *equals = memchr(at, '=', (size_t)(end - at));
        if (equals && slice_is(unescape((struct slice){at + 1, (size_t)(equals - at - 1)}, arena), name)) {
            *value = unescape((struct slice){equals + 1, (size_t)(end - equals - 1)}, arena);
            return true;
        }
    }
    return false;
}

int partition_read(const struct source *source, const char *path, struct value *row, struct arena *arena,
                   struct error *err)
{
    const struct time_style iso = {.offset_seconds = source->time.offset_seconds};
    for (size_t i = source->stored_count; i < source->table->column_count; i++) {
        const struct flintop_type *column = &source->table->columns[i];
        struct slice text;
        row[i].present = false;
        if (!source->wanted[i] || !find_partition(source, path, column->name, &text, arena) || !text.length ||
            slice_equals(text, slice_of(NULL_PARTITION)))
            continue;
        if (value_parse(&row[i], column, text, &iso, arena))
            return error_set(err, ERROR_MALFORMED,
                             "%s: the folder %s=%s does not fit %s; rename the folder, or change the "
                             "column's type",
                             path, column->name, slice_excerpt(text).text, column->text);
    }
    return 0;
}

bool partition_is_complete(const struct source *source, const char *path)
{
    struct arena arena = {0};
    struct slice value;
    bool found = true;
    for (size_t i = source->stored_count; i < source->table->column_count && found; i++)
        found = find_partition(source, path, source->table->columns[i].name, &value, &arena);
    arena_free(&arena);
    return found;
}

static void escape(struct buffer *out, struct slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] < ' ' || strchr("\"#%'*/:=?\\\x7f{[]^", text.data[i]))
            buffer_printf(out, "%%%02X", (unsigned char)text.data[i]);
        else
            buffer_add_char(out, text.data[i]);
    }
}

void partition_print(struct buffer *out, const char *column, struct slice value)
{
    buffer_add_char(out, '/');
    escape(out, slice_of(column));
    buffer_add_char(out, '=');
    escape(out, value.length ? value : slice_of(NULL_PARTITION));
}
