#include "lib/table/field_path.h"

#include <strings.h>

/* A name may itself hold dots, so each member that opens `rest` is tried. */
static bool descend(struct field_path *path, const struct flintop_type *members, size_t count,
                    const char *rest)
{
    size_t depth = path->depth;
    for (size_t i = 0; i < count && depth < FIELD_PATH_DEPTH; i++) {
        size_t length = strlen(members[i].name);
        if (strncasecmp(rest, members[i].name, length) != 0)
            continue;
        path->steps[depth] = i;
        path->names[depth] = (struct slice){rest, length};
        path->type = &members[i];
        path->depth = depth + 1;
        if (!rest[length] || (rest[length] == '.' && members[i].id == FLINTOP_STRUCT &&
                              descend(path, members[i].members, members[i].member_count, rest + length + 1)))
            return true;
    }
    return false;
}

int field_path_find(struct field_path *out, const struct source *source, const struct flintop_column *column,
                    struct error *err)
{
    const struct flintop_table *table = source->table;
    out->depth = 0;
    if (!descend(out, table->columns, table->column_count, column->name))
        return error_set(err, ERROR_USAGE, "the table %s has no column or struct field %s", table->name,
                         column->name);
    if (column->type && column->type->id != out->type->id)
        return error_set(
            err, ERROR_USAGE,
            "the index holds %s as %s, but the table %s now has it as %s; create the index again",
            column->name, column->type->text, table->name, out->type->text);
    return 0;
}
