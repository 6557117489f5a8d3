#include "core/plugin/job_spec.h"

#include <libgen.h>
#include <stdlib.h>

#include "core/model/interval.h"
#include "core/model/type.h"

/* clang-format off */
#define OF(name) MEMBER(struct job_spec, name)
const struct member job_spec_members[] = {
    OF(operation), OF(index), OF(datasource), OF(state), OF(statement), OF(force), OF(meta), OF(table),
    OF(job_id), OF(application_id), OF(plugin), OF(plugin_path), {0}};
/* clang-format on */

static struct flintop_pairs open_pairs(const json_t *object)
{
    json_t *source = (json_t *)object; /* jansson has no iterator over a const object */
    struct flintop_pair *items = xcalloc(json_object_size(source), sizeof *items);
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

static const struct flintop_type *open_type(struct opened_spec *opened, const json_t *column,
                                            struct error *err)
{
    struct flintop_type type = {0};
    const char *name = text_or(json_text_at(column, "columnName"), "");
    if (type_parse(&type, name, text_or(json_text_at(column, "columnType"), ""), err) < 0) {
        error_prefix(err, "column %s", name);
        return NULL;
    }
    opened->types[opened->type_count] = type;
    return &opened->types[opened->type_count++];
}

static struct flintop_pairs open_aws(const struct settings *settings)
{
    const struct aws_options aws = settings_aws(settings);
    const struct flintop_pair all[] = {{"profile", aws.profile},
                                       {"region", aws.region},
                                       {"cluster_url", aws.cluster_url},
                                       {"credential_process", aws.credential_process},
                                       {"process_output", aws.process_output},
                                       {"read_only", aws.read_only ? "true" : NULL}};
    struct flintop_pair *items = xcalloc(COUNT_OF(all), sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].value)
            items[count++] = all[i];
    return (struct flintop_pairs){items, count};
}

MUST_CHECK static int open_table(struct opened_spec *opened, const json_t *table, struct error *err)
{
    const json_t *columns = json_at(table, "columns");
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (!open_type(opened, json_array_get(columns, i), err))
            return -1;
    opened->table = (struct flintop_table){
        .size = sizeof opened->table,
        .name = json_text_at(table, "name"),
        .format = text_or(json_text_at(table, "using"), ""),
        .location = json_text_at(table, "location"),
        .columns = opened->types,
        .column_count = json_array_size(columns),
        .partition_count = (size_t)json_int_at(table, "partition_count", 0),
        .options = open_pairs(json_at(table, "options")),
    };
    opened->job.table = &opened->table;
    return 0;
}

MUST_CHECK static int open_index(struct opened_spec *opened, const struct job_spec *spec, struct error *err)
{
    const struct definition *definition = opened->definition;
    size_t count = json_array_size(definition->columns);
    struct flintop_column *columns = xcalloc(count, sizeof *columns);
    for (size_t i = 0; i < count; i++) {
        const json_t *column = json_array_get(definition->columns, i);
        columns[i] = (struct flintop_column){
            .name = text_or(json_text_at(column, "columnName"), ""),
            .type = open_type(opened, column, err),
            .skipping = json_text_at(column, "kind"),
            .parameters = open_pairs(json_at(column, "parameters")),
        };
        if (!columns[i].type && opened->job.table)
            return -1;
    }
    opened->index = (struct flintop_index){
        .size = sizeof opened->index,
        .name = spec->index,
        .datasource = text_or(spec->datasource, ""),
        .kind = text_or(kind_name(definition->kind), ""),
        .mode = text_or(mode_name(definition->mode), ""),
        .source = text_or(definition->source, ""),
        .filter = definition->filter,
        .state = spec->state,
        .columns = columns,
        .column_count = count,
        .options = open_pairs(definition->options),
    };
    opened->job.index = &opened->index;
    const char *interval = definition_option(definition, "refresh_interval");
    if (interval && interval_parse(&opened->index.refresh_interval_ms, interval, err) < 0 &&
        opened->job.table)
        return error_prefix(err, "refresh_interval");
    return 0;
}

int job_spec_open(struct opened_spec *opened, const struct job_spec *spec, const struct settings *settings,
                  struct error *err)
{
    *opened = (struct opened_spec){0};
    json_t *meta = spec->meta;
    const json_t *table = spec->table;
    if (json_is_object(meta))
        opened->definition = definition_new(meta);
    opened->types =
        xcalloc(json_array_size(json_at(table, "columns")) + json_array_size(json_at(meta, "indexedColumns")),
                sizeof *opened->types);
    opened->job = (struct flintop_job){
        .size = sizeof opened->job,
        .operation = spec->operation,
        .statement = spec->statement,
        .settings = open_pairs(settings_of_plugin(settings, spec->plugin)),
        .plugin_folder = dirname(xstrdup(spec->plugin_path)),
        .force = spec->force,
        .datasource = spec->datasource,
        .aws = open_aws(settings),
        .job_id = spec->job_id,
        .application_id = spec->application_id,
    };
    if (json_is_object(table) && open_table(opened, table, err) < 0)
        return -1;
    return opened->definition ? open_index(opened, spec, err) : 0;
}
