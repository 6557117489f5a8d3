#include "lib/documents/covering.h"

#include <jansson.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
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
    /* At the root: the names of the fields that index_mappings changes. OpenSearch judges their values. */
    struct text_list remapped;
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

static void add_remapped(struct text_list *names, json_t *mapping)
{
    const char *name = NULL;
    json_t *field = NULL;
    json_object_foreach(json_object_get(mapping, "properties"), name, field)
    {
        if (json_object_get(field, "properties"))
            add_remapped(names, field);
        else
            text_list_add(names, name);
    }
}

static void find_remapped(struct text_list *names, const struct flintop_pairs *options)
{
    for (size_t i = 0; i < options->count; i++) {
        if (!text_equal(options->items[i].key, "index_mappings"))
            continue;
        json_t *mapping = json_loads(options->items[i].value, 0, NULL);
        add_remapped(names, mapping);
        json_decref(mapping);
    }
}

struct covering *covering_new(const struct source *source, const struct flintop_index *index,
                              struct error *err)
{
    struct covering *root = xcalloc(1, sizeof *root);
    find_remapped(&root->remapped, &index->options);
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
    text_list_free(&node->remapped);
}

void covering_free(struct covering *covering)
{
    if (covering)
        release(covering);
    free(covering);
}

/* The elements of an array go by the array's name. */
static bool has_remapped_real(const struct text_list *remapped, const struct flintop_type *type,
                              const char *name)
{
    name = type->name ? type->name : name;
    for (size_t i = 0; i < type->member_count; i++)
        if (has_remapped_real(remapped, &type->members[i], name))
            return true;
    return (type->id == FLINTOP_FLOAT || type->id == FLINTOP_DOUBLE) && text_list_has(remapped, name);
}

static bool remaps_reals(const struct text_list *remapped, const struct covering *node)
{
    for (size_t i = 0; i < node->child_count; i++)
        if (remaps_reals(remapped, &node->children[i]))
            return true;
    return node->type && has_remapped_real(remapped, node->type, NULL);
}

bool covering_remaps_reals(const struct covering *covering)
{
    return remaps_reals(&covering->remapped, covering);
}

static bool has_long_string(const struct text_list *remapped, const struct value *value,
                            const struct flintop_type *type)
{
    if (!value->present || type->id == FLINTOP_MAP || (type->name && text_list_has(remapped, type->name)))
        return false;
    if (value_is_scalar(type))
        return type->id == FLINTOP_STRING && value->text.length > LONGEST_KEYWORD;
    for (size_t i = 0; i < value->count; i++)
        if (has_long_string(remapped, &value->items[i], &type->members[i % type->member_count]))
            return true;
    return false;
}

/* Returns whether anything was written between the braces. */
static bool print_branch(const struct text_list *remapped, const struct covering *node,
                         const struct value *items, struct buffer *out, const char **too_long)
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
            if (out->length - start > LONGEST_KEYWORD && has_long_string(remapped, value, child->type))
                *too_long = child->column_name;
        } else if (!print_branch(remapped, child, value->items, out, too_long)) {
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
    print_branch(&covering->remapped, covering, row, out, &too_long);
    return too_long;
}
