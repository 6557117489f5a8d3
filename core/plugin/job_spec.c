#include "core/plugin/job_spec.h"

#include <libgen.h>
#include <stdlib.h>

#include "core/model/interval.h"
#include "core/model/type.h"

json_t *job_spec_new(const char *operation, const char *index, const char *datasource, json_t *meta,
                     const char *state, json_t *table)
{
    return json_pack("{s:o, s:o, s:o, s:O?, s:o, s:O?}", "operation", json_text(operation), "index",
                     json_text(index), "datasource", json_text(datasource), "meta", meta, "state",
                     json_text(state), "table", table);
}

void *job_spec_keep(struct job_spec *brief, void *block)
{
    *ARRAY_PUSH(brief->blocks, brief->block_count) = block;
    return block;
}

static struct flintop_pairs open_pairs(struct job_spec *brief, const json_t *object)
{
    json_t *source = (json_t *)object; /* jansson has no iterator over a const object */
    struct flintop_pair *items = job_spec_keep(brief, xcalloc(json_object_size(source), sizeof *items));
    size_t count = 0;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(source, key, value)
    {
        if (json_is_string(value))
            items[count++] = (struct flintop_pair){key, json_string_value(value)};
    }
    return (struct flintop_pairs){items, count};
}

static const struct flintop_type *open_type(struct job_spec *brief, const json_t *column, struct error *err)
{
    struct flintop_type type = {0};
    const char *name = text_or(json_text_at(column, "columnName"), "");
    if (type_parse(&type, name, text_or(json_text_at(column, "columnType"), ""), err) < 0) {
        error_prefix(err, "column %s", name);
        return NULL;
    }
    brief->types[brief->type_count] = type;
    return &brief->types[brief->type_count++];
}

static int open_table(struct job_spec *brief, const json_t *table, struct error *err)
{
    const json_t *columns = json_at(table, "columns");
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (!open_type(brief, json_array_get(columns, i), err))
            return -1;
    brief->table = (struct flintop_table){
        .size = sizeof brief->table,
        .name = json_text_at(table, "name"),
        .format = text_or(json_text_at(table, "using"), ""),
        .location = json_text_at(table, "location"),
        .columns = brief->types,
        .column_count = json_array_size(columns),
        .partition_count = (size_t)json_int_at(table, "partition_count", 0),
        .options = open_pairs(brief, json_at(table, "options")),
    };
    brief->job.table = &brief->table;
    return 0;
}

static int open_index(struct job_spec *brief, const json_t *json, struct error *err)
{
    const struct definition *definition = brief->definition;
    size_t count = json_array_size(definition->columns);
    struct flintop_column *columns = job_spec_keep(brief, xcalloc(count, sizeof *columns));
    for (size_t i = 0; i < count; i++) {
        const json_t *column = json_array_get(definition->columns, i);
        columns[i] = (struct flintop_column){
            .name = text_or(json_text_at(column, "columnName"), ""),
            .type = open_type(brief, column, err),
            .skipping = json_text_at(column, "kind"),
            .parameters = open_pairs(brief, json_at(column, "parameters")),
        };
        if (!columns[i].type && brief->job.table)
            return -1;
    }
    brief->index = (struct flintop_index){
        .size = sizeof brief->index,
        .name = json_text_at(json, "index"),
        .datasource = text_or(json_text_at(json, "datasource"), ""),
        .kind = text_or(kind_name(definition->kind), ""),
        .mode = text_or(mode_name(definition->mode), ""),
        .source = text_or(definition->source, ""),
        .filter = definition->filter,
        .state = json_text_at(json, "state"),
        .columns = columns,
        .column_count = count,
        .options = open_pairs(brief, definition->options),
    };
    brief->job.index = &brief->index;
    const char *interval = definition_option(definition, "refresh_interval");
    if (interval && interval_parse(&brief->index.refresh_interval_ms, interval, err) < 0 && brief->job.table)
        return error_prefix(err, "refresh_interval");
    return 0;
}

int job_spec_open(struct job_spec *brief, const json_t *json, const struct settings *settings,
                  const char *plugin, const char *plugin_path, struct error *err)
{
    *brief = (struct job_spec){0};
    json_t *meta = json_at(json, "meta");
    const json_t *table = json_at(json, "table");
    if (json_is_object(meta))
        brief->definition = definition_new(meta);
    brief->types =
        xcalloc(json_array_size(json_at(table, "columns")) + json_array_size(json_at(meta, "indexedColumns")),
                sizeof *brief->types);
    brief->job = (struct flintop_job){
        .size = sizeof brief->job,
        .operation = json_text_at(json, "operation"),
        .statement = json_text_at(json, "statement"),
        .settings = open_pairs(brief, settings_of_plugin(settings, plugin)),
        .plugin_folder = dirname(job_spec_keep(brief, xstrdup(plugin_path))),
        .force = json_true_at(json, "force"),
    };
    if (json_is_object(table) && open_table(brief, table, err) < 0)
        return -1;
    return brief->definition ? open_index(brief, json, err) : 0;
}

void job_spec_close(struct job_spec *brief)
{
    for (size_t i = 0; i < brief->type_count; i++)
        type_clear(&brief->types[i]);
    for (size_t i = 0; i < brief->block_count; i++)
        free(brief->blocks[i]);
    free(brief->types);
    free(brief->blocks);
    definition_unref(brief->definition);
    *brief = (struct job_spec){0};
}
