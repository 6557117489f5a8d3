#include "lib/documents/skipping.h"

#include <stdlib.h>
#include <strings.h>

#include "core/base/memory.h"
#include "lib/documents/bloom.h"
#include "lib/documents/document.h"
#include "lib/documents/value_set.h"
#include "lib/table/field_path.h"
#include "lib/values/value.h"

enum summary_kind {
    PARTITION,
    VALUE_SET,
    MIN_MAX,
    BLOOM_FILTER
};

static const struct {
    const char *name;
    const char *parameters[5];
} kinds[] = {
    [PARTITION] = {"PARTITION", {NULL}},
    [VALUE_SET] = {"VALUE_SET", {"max_size"}},
    [MIN_MAX] = {"MIN_MAX", {NULL}},
    [BLOOM_FILTER] = {"BLOOM_FILTER", {"adaptive", "num_candidates", "num_items", "fpp"}},
};

/* A value that outlives its row. */
struct kept {
    struct value value;
    struct buffer text;
};

struct summary {
    const struct flintop_column *column;
    enum summary_kind kind;
    struct field_path path;
    struct kept least, greatest; /* a partition's value is in `least` */
    struct value_set set;
    int64_t most_values;
    bool overflowed;
    struct bloom *bloom;
};

struct skipping {
    size_t count;
    struct summary summaries[];
};

static const char *parameter(const struct flintop_column *column, const char *key, const char *otherwise)
{
    for (size_t i = 0; i < column->parameters.count; i++)
        if (strcmp(column->parameters.items[i].key, key) == 0)
            return column->parameters.items[i].value;
    return otherwise;
}

MUST_CHECK static int read_count(int64_t *out, const struct flintop_column *column, const char *key,
                                 const char *otherwise, struct error *err)
{
    const char *text = parameter(column, key, otherwise);
    if (number_parse_integer(out, slice_of(text), INT32_MAX) == NUMBER_OK && *out > 0)
        return 0;
    return error_set(err, ERROR_USAGE, "%s %s: %s must be a positive whole number, not '%s'", column->name,
                     column->skipping, key, text);
}

MUST_CHECK static int prepare_bloom(struct summary *summary, struct error *err)
{
    const struct flintop_column *column = summary->column;
    int64_t items = BLOOM_ADAPTIVE_ITEMS, candidates = 1;
    bool adaptive = strcasecmp(parameter(column, "adaptive", "true"), "true") == 0;
    if (adaptive ? read_count(&candidates, column, "num_candidates", "10", err)
                 : read_count(&items, column, "num_items", "10000", err))
        return -1;
    double rate = 0;
    const char *text = parameter(column, "fpp", "0.03");
    if (number_parse_real(&rate, slice_of(text), false) != NUMBER_OK || rate <= 0 || rate >= 1)
        return error_set(err, ERROR_USAGE, "%s BLOOM_FILTER: fpp must be between 0 and 1, not '%s'",
                         column->name, text);
    summary->bloom = bloom_new(items, candidates, rate);
    if (!summary->bloom)
        return error_set(
            err, ERROR_USAGE,
            "%s BLOOM_FILTER: a local refresh builds filters of 1 bit to %d MiB; change %s or fpp",
            column->name, BLOOM_MOST_BYTES >> 20, adaptive ? "num_candidates" : "num_items");
    return 0;
}

MUST_CHECK static int find_kind(struct summary *summary, struct error *err)
{
    const struct flintop_column *column = summary->column;
    const char *name = column->skipping ? column->skipping : "";
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && strcmp(name, kinds[kind].name) != 0)
        kind++;
    if (kind == COUNT_OF(kinds))
        return error_set(err, ERROR_USAGE, "%s: a local refresh does not know the skipping kind '%s'",
                         column->name, name);
    summary->kind = (enum summary_kind)kind;
    for (size_t i = 0; i < column->parameters.count; i++) {
        const char *key = column->parameters.items[i].key, *const *known = kinds[kind].parameters;
        while (*known && strcmp(*known, key) != 0)
            known++;
        if (!*known)
            return error_set(err, ERROR_USAGE, "%s %s: there is no parameter '%s'", column->name, name, key);
    }
    return 0;
}

MUST_CHECK static int prepare(struct summary *summary, const struct source *source, struct error *err)
{
    const struct flintop_column *column = summary->column;
    if (field_path_find(&summary->path, source, column, err) < 0 || find_kind(summary, err) < 0)
        return -1;
    if (!value_is_scalar(summary->path.type))
        return error_set(
            err, ERROR_USAGE,
            "%s %s: a local refresh sums up single values, not %s; name a field inside it. " SOURCE_USE_SPARK,
            column->name, column->skipping, summary->path.type->text);
    if (summary->kind == VALUE_SET)
        return read_count(&summary->most_values, column, "max_size", "100", err);
    return summary->kind == BLOOM_FILTER ? prepare_bloom(summary, err) : 0;
}

struct skipping *skipping_new(const struct source *source, const struct flintop_index *index,
                              struct error *err)
{
    struct skipping *skipping = xcalloc(1, sizeof *skipping + index->column_count * sizeof(struct summary));
    skipping->count = index->column_count;
    for (size_t i = 0; i < skipping->count; i++) {
        skipping->summaries[i].column = &index->columns[i];
        if (prepare(&skipping->summaries[i], source, err) < 0) {
            skipping_free(skipping);
            return NULL;
        }
    }
    return skipping;
}

void skipping_free(struct skipping *skipping)
{
    for (size_t i = 0; skipping && i < skipping->count; i++) {
        struct summary *summary = &skipping->summaries[i];
        buffer_free(&summary->least.text);
        buffer_free(&summary->greatest.text);
        value_set_release(&summary->set);
        bloom_free(summary->bloom);
    }
    free(skipping);
}

void skipping_clear(struct skipping *skipping)
{
    for (size_t i = 0; i < skipping->count; i++) {
        struct summary *summary = &skipping->summaries[i];
        summary->least.value.present = summary->greatest.value.present = false;
        value_set_release(&summary->set);
        summary->overflowed = false;
        if (summary->bloom)
            bloom_clear(summary->bloom);
    }
}

static void keep(struct kept *kept, const struct value *value, const struct flintop_type *type)
{
    kept->value = *value;
    if (value_is_text(type)) {
        buffer_reset(&kept->text);
        buffer_append(&kept->text, value->text.data, value->text.length);
        kept->value.text = buffer_slice(&kept->text);
    }
}

static bool is_too_long(const struct value *value, const struct flintop_type *type)
{
    return type->id == FLINTOP_STRING && value->present && value->text.length > LONGEST_KEYWORD;
}

static void add_value(struct summary *summary, const struct value *value, const struct flintop_type *type)
{
    if (summary->kind == VALUE_SET) {
        if (summary->overflowed)
            return;
        value_set_add(&summary->set, value, type);
        summary->overflowed = (int64_t)summary->set.count > summary->most_values || is_too_long(value, type);
    } else if (!summary->least.value.present) {
        keep(&summary->least, value, type);
        keep(&summary->greatest, value, type);
    } else if (summary->kind == MIN_MAX) {
        if (value_compare(value, &summary->greatest.value, type) > 0)
            keep(&summary->greatest, value, type);
        else if (value_compare(value, &summary->least.value, type) < 0)
            keep(&summary->least, value, type);
    }
}

void skipping_add(struct skipping *skipping, const struct value *row)
{
    for (size_t i = 0; i < skipping->count; i++) {
        struct summary *summary = &skipping->summaries[i];
        const struct value *value = field_path_follow(&summary->path, row);
        if (summary->kind == BLOOM_FILTER)
            bloom_add(summary->bloom, value, summary->path.type);
        else if (value->present)
            add_value(summary, value, summary->path.type);
    }
}

static bool is_held_as_integer(const struct flintop_type *type)
{
    return !value_is_text(type) && type->id != FLINTOP_FLOAT && type->id != FLINTOP_DOUBLE &&
           type->id != FLINTOP_DECIMAL;
}

static void add_integer_bounds(struct summary *summary, const struct value *values, size_t count)
{
    int64_t least = summary->least.value.integer, greatest = summary->greatest.value.integer;
    for (size_t i = 0; i < count; i++) {
        int64_t integer = values[i].present ? values[i].integer : least;
        least = integer < least ? integer : least;
        greatest = integer > greatest ? integer : greatest;
    }
    summary->least.value.integer = least;
    summary->greatest.value.integer = greatest;
}

static void add_column(struct summary *summary, const struct value *values, size_t count)
{
    const struct flintop_type *type = summary->path.type;
    if (summary->kind == VALUE_SET && !summary->overflowed) {
        size_t known = summary->set.count;
        value_set_add_column(&summary->set, values, count, type);
        summary->overflowed = (int64_t)summary->set.count > summary->most_values;
        for (; known < summary->set.count; known++)
            summary->overflowed |= is_too_long(&summary->set.values[known], type);
    } else if (summary->kind == MIN_MAX && summary->least.value.present && is_held_as_integer(type)) {
        add_integer_bounds(summary, values, count);
    } else if (summary->kind != VALUE_SET) {
        for (size_t i = 0; i < count; i++)
            if (values[i].present)
                add_value(summary, &values[i], type);
    }
}

void skipping_add_batch(struct skipping *skipping, struct row_batch batch, const struct value *row)
{
    for (size_t i = 0; i < skipping->count; i++) {
        struct summary *summary = &skipping->summaries[i];
        const struct value *values = batch.columns[summary->path.steps[0]];
        for (size_t at = 0; summary->kind == BLOOM_FILTER && at < batch.count; at++)
            bloom_add(summary->bloom, values ? &values[at] : &row[summary->path.steps[0]],
                      summary->path.type);
        if (summary->kind != BLOOM_FILTER && values)
            add_column(summary, values, batch.count);
    }
}

const char *skipping_too_long(const struct skipping *skipping)
{
    for (size_t i = 0; i < skipping->count; i++) {
        const struct summary *summary = &skipping->summaries[i];
        if (is_too_long(&summary->least.value, summary->path.type) ||
            is_too_long(&summary->greatest.value, summary->path.type))
            return summary->column->name;
    }
    return NULL;
}

static void print_bound(struct buffer *out, const struct summary *summary, int number,
                        const struct kept *bound)
{
    char *name = xasprintf("MinMax_%s_%d", summary->column->name, number);
    value_print_key(out, slice_of(name));
    value_print_json(out, &bound->value, summary->path.type, NULL);
    free(name);
}

/* A field that is left out matches every query. */
static void print_summary(struct buffer *out, const struct summary *summary)
{
    struct slice name = slice_of(summary->column->name);
    if (summary->kind == BLOOM_FILTER) {
        value_print_key(out, name);
        bloom_print(summary->bloom, out);
    } else if (summary->kind == VALUE_SET && !summary->overflowed) {
        const struct flintop_type list = {
            .id = FLINTOP_ARRAY, .members = summary->path.type, .member_count = 1};
        const struct value values = {
            .present = true, .items = summary->set.values, .count = summary->set.count};
        value_print_key(out, name);
        value_print_json(out, &values, &list, NULL);
    } else if (summary->kind == PARTITION && summary->least.value.present) {
        value_print_key(out, name);
        value_print_json(out, &summary->least.value, summary->path.type, NULL);
    } else if (summary->kind == MIN_MAX && summary->least.value.present) {
        print_bound(out, summary, 0, &summary->least);
        print_bound(out, summary, 1, &summary->greatest);
    }
}

void skipping_print(const struct skipping *skipping, const char *uri, struct buffer *out)
{
    buffer_add(out, "{\"file_path\":");
    value_print_string(out, slice_of(uri));
    for (size_t i = 0; i < skipping->count; i++)
        print_summary(out, &skipping->summaries[i]);
    buffer_add_char(out, '}');
}
