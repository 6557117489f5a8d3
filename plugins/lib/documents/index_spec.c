#include <jansson.h>
#include <stdlib.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "lib/documents/index_spec.h"
#include "lib/formats/formats.h"
#include "lib/table/findings.h"
#include "lib/table/row_filter.h"

/* Options that the host honours, or that the plugins read from the job. */
static const char *const plain_options[] = {"auto_refresh",     "incremental_refresh", "scheduler_mode",
                                            "refresh_interval", "checkpoint_location", "index_settings",
                                            "index_mappings"};

MUST_CHECK static int read_batch_size(struct index_spec *spec, const json_t *value, struct error *err)
{
    int64_t count = json_integer_value(value);
    if (json_is_string(value) &&
        number_parse_integer(&count, slice_of(json_string_value(value)), INT32_MAX) != NUMBER_OK)
        count = 0;
    if (count < 1 || count > INT32_MAX)
        return error_set(err, ERROR_USAGE,
                         "maxFilesPerTrigger in extra_options must be a positive whole number");
    spec->files_per_batch = (size_t)count;
    return 0;
}

MUST_CHECK static int read_extra_section(struct index_spec *spec, const char *section, json_t *options,
                                         struct error *err)
{
    const char *table = spec->source.table->name, *key = NULL;
    bool is_source = strcasecmp(section, table) == 0;
    json_t *value = NULL;
    if (!json_is_object(options) || (!is_source && strcmp(section, "sink") != 0))
        return error_set(
            err, ERROR_USAGE,
            "'%s' in extra_options would have no effect; write {\"%s\": {\"maxFilesPerTrigger\": \"10\"}}",
            section, table);
    json_object_foreach(options, key, value)
    {
        if (!is_source || strcasecmp(key, "maxFilesPerTrigger") != 0)
            return error_set(err, ERROR_USAGE,
                             "a local refresh does not take '%s' under '%s' in extra_options, only "
                             "maxFilesPerTrigger under the table's name. " SOURCE_USE_SPARK,
                             key, section);
        if (read_batch_size(spec, value, err) < 0)
            return -1;
    }
    return 0;
}

MUST_CHECK static int read_extra_options(struct index_spec *spec, const char *text, struct error *err)
{
    json_t *sections = json_loads(text, JSON_REJECT_DUPLICATES, NULL), *options = NULL;
    const char *section = NULL;
    int result =
        json_is_object(sections) ? 0 : error_set(err, ERROR_USAGE, "extra_options must be a JSON object");
    json_object_foreach(sections, section, options)
    {
        if (result == 0)
            result = read_extra_section(spec, section, options, err);
    }
    json_decref(sections);
    return result;
}

MUST_CHECK static int read_index_option(struct index_spec *spec, const struct flintop_pair *option,
                                        struct error *err)
{
    if (strcmp(option->key, "extra_options") == 0)
        return read_extra_options(spec, option->value, err);
    for (size_t i = 0; i < COUNT_OF(plain_options); i++)
        if (strcmp(option->key, plain_options[i]) == 0)
            return 0;
    return error_set(err, ERROR_USAGE,
                     "the option %s needs Spark: a local refresh would not honour it. " SOURCE_USE_SPARK,
                     option->key);
}

MUST_CHECK static int choose_columns(struct source *source, const struct flintop_index *index,
                                     struct error *err)
{
    memset(source->wanted, 0, source->table->column_count * sizeof *source->wanted);
    for (size_t i = 0; i < index->column_count; i++) {
        struct field_path path;
        if (field_path_find(&path, source, &index->columns[i], err) < 0)
            return -1;
        source->wanted[path.steps[0]] = true;
        findings_watch(source, &path, index->columns[i].name);
    }
    return 0;
}

static bool is_min_max(const struct flintop_column *column)
{
    return text_equal(column->skipping, "MIN_MAX");
}

/* Notes the MIN_MAX fields of each column that the skipping index takes nothing else from. */
MUST_CHECK static int choose_bounds(struct source *source, const struct flintop_index *index,
                                    struct error *err)
{
    struct field_path *paths = source->bounds = xcalloc(index->column_count + 1, sizeof *paths);
    bool *needs_values = xcalloc(source->table->column_count, sizeof *needs_values);
    int result = 0;
    source->summarised = true;
    for (size_t i = 0; i < index->column_count && result == 0; i++)
        if ((result = field_path_find(&paths[i], source, &index->columns[i], err)) == 0)
            needs_values[paths[i].steps[0]] |= !is_min_max(&index->columns[i]);
    for (size_t i = 0; i < index->column_count && result == 0; i++)
        if (!needs_values[paths[i].steps[0]])
            memmove(&paths[source->bound_count++], &paths[i], sizeof *paths);
    free(needs_values);
    return result;
}

int index_spec_open(struct index_spec *spec, const struct flintop_table *table,
                    const struct flintop_index *index, struct error *err)
{
    *spec = (struct index_spec){0};
    if (formats_open_source(&spec->source, table, err) < 0)
        return -1;
    if (!index)
        return 0;
    bool is_skipping = strcmp(index->kind, "skipping") == 0;
    if (!is_skipping && strcmp(index->kind, "covering") != 0)
        return error_set(err, ERROR_USAGE, "a materialized view needs Spark. " SOURCE_USE_SPARK);
    if (index->filter && is_skipping)
        return error_set(err, ERROR_USAGE, "a skipping index with WHERE needs Spark. " SOURCE_USE_SPARK);
    for (size_t i = 0; i < index->options.count; i++)
        if (read_index_option(spec, &index->options.items[i], err) < 0)
            return -1;
    if (choose_columns(&spec->source, index, err) < 0)
        return -1;
    if (is_skipping && choose_bounds(&spec->source, index, err) < 0)
        return -1;
    if (index->filter) {
        spec->source.filter = spec->filter = row_filter_new(&spec->source, index->filter, err);
        if (!spec->filter)
            return -1;
    }
    if (is_skipping)
        spec->skipping = skipping_new(&spec->source, index, err);
    else
        spec->covering = covering_new(&spec->source, index, err);
    spec->source.time.takes_non_finite = spec->covering && covering_remaps_reals(spec->covering);
    return spec->skipping || spec->covering ? 0 : -1;
}

void index_spec_close(struct index_spec *spec)
{
    row_filter_free(spec->filter);
    covering_free(spec->covering);
    skipping_free(spec->skipping);
    source_close(&spec->source);
}
