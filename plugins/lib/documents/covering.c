#include "lib/documents/covering.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "lib/documents/document.h"
#include "lib/table/field_path.h"
#include "lib/values/value.h"

/* A tree of the chosen fields: req.method and req.port share the branch req, as they do in the mapping. */
struct covering {
    const struct flintop_type *type; /* set when the field is taken whole */
    const char *column_name;
    size_t step;
    struct buffer key; /* "name": */
    struct covering *children;
    size_t child_count;
};

static struct covering *branch(struct covering *parent, size_t step, struct slice name)
{
    for (size_t i = 0; i < parent->child_count; i++)
        if (parent->children[i].step == step)
            return &parent->children[i];
    struct covering *child = ARRAY_PUSH(parent->children, parent->child_count);
    *child = (struct covering){.step = step};
    value_print_string(&child->key, name);
    buffer_add_char(&child->key, ':');
    return child;
}

struct covering *covering_new(const struct source *source, const struct flintop_index *index,
                              struct error *err)
{
    struct covering *root = xcalloc(1, sizeof *root);
    for (size_t i = 0; i < index->column_count; i++) {
        struct field_path path;
        if (field_path_find(&path, source, &index->columns[i], err) < 0) {
            covering_free(root);
            return NULL;
        }
        struct covering *node = root;
        for (size_t depth = 0; depth < path.depth; depth++)
            node = branch(node, path.steps[depth], path.names[depth]);
        node->type = path.type;
        node->column_name = index->columns[i].name;
    }
    return root;
}

static void release(struct covering *node)
{
    for (size_t i = 0; i < node->child_count; i++)
        release(&node->children[i]);
    free(node->children);
    buffer_free(&node->key);
}

void covering_free(struct covering *covering)
{
    if (covering)
        release(covering);
    free(covering);
}

static bool has_long_string(const struct value *value, const struct flintop_type *type)
{
    if (!value->present || type->id == FLINTOP_MAP)
        return false;
    if (value_is_scalar(type))
        return type->id == FLINTOP_STRING && value->text.length > LONGEST_KEYWORD;
    for (size_t i = 0; i < value->count; i++)
        if (has_long_string(&value->items[i], &type->members[i % type->member_count]))
            return true;
    return false;
}

/* Returns whether anything was written between the braces. */
static bool print_branch(const struct covering *node, const struct value *items, struct buffer *out,
                         const char **too_long)
{
    bool any = false;
    buffer_add_char(out, '{');
    for (size_t i = 0; i < node->child_count; i++) {
        const struct covering *child = &node->children[i];
        const struct value *value = &items[child->step];
        if (!value->present)
            continue;
        size_t start = out->length;
        buffer_append(out, ",", any);
        buffer_append(out, child->key.data, child->key.length);
        if (child->type) {
            value_print_json(out, value, child->type, NULL);
            if (out->length - start > LONGEST_KEYWORD && has_long_string(value, child->type))
                *too_long = child->column_name;
        } else if (!print_branch(child, value->items, out, too_long)) {
            buffer_set_length(out, start);
        }
        any |= out->length > start;
    }
    buffer_add_char(out, '}');
    return any;
}

const char *covering_print(const struct covering *covering, const struct value *row, struct buffer *out)
{
    const char *too_long = NULL;
    buffer_reset(out);
    print_branch(covering, row, out, &too_long);
    return too_long;
}
