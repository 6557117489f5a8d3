#include "core/aws/glue.h"

#include <stdlib.h>

/* By a part of the name of the SerDe's class. */
static const char *const serde_formats[][2] = {
    {"ParquetHiveSerDe", "parquet"}, {"OrcSerde", "orc"},         {"AvroSerDe", "avro"},
    {"JsonSerDe", "json"},           {"CloudTrailSerde", "json"}, {"OpenCSVSerde", "csv"},
    {"LazySimpleSerDe", "csv"},
};

static const char *parameter(const json_t *parameters, const char *key)
{
    return text_or(json_string_value(json_object_get(parameters, key)), NULL);
}

/* Spark and Iceberg register a table under a SerDe that means nothing, and keep the truth in its parameters.
 */
static char *format_of(const struct glue_table *table)
{
    const char *format = parameter(table->parameters, "table_type");
    if (!format)
        format = parameter(table->parameters, "spark.sql.sources.provider");
    for (size_t i = 0; i < COUNT_OF(serde_formats) && !format && table->serde; i++)
        if (strcasestr(table->serde, serde_formats[i][0]))
            format = serde_formats[i][1];
    char *copy = text_equal(table->type, "VIRTUAL_VIEW") ? NULL : xstrdup(format);
    if (copy)
        text_lower(copy);
    return copy;
}

MUST_CHECK static int read_columns(struct glue_columns *columns, const json_t *list, struct error *err)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct glue_column *column = ARRAY_PUSH(columns->items, columns->count);
        column->name = xstrdup(json_text_at(json_array_get(list, i), "Name"));
        column->type = xstrdup(json_text_at(json_array_get(list, i), "Type"));
        if (!column->name)
            return error_set(err, ERROR_MALFORMED, "a column has no name");
    }
    return 0;
}

static json_t *object_at(const json_t *root, const char *path)
{
    json_t *value = json_at(root, path);
    return json_is_object(value) ? json_incref(value) : json_object();
}

MUST_CHECK static int read_table(struct glue_table *table, const json_t *given, struct error *err)
{
    if (!json_is_object(given))
        return error_set(err, ERROR_MALFORMED, "the reply holds no table");
    const json_t *storage = json_at(given, "StorageDescriptor");
    table->type = xstrdup(json_text_at(given, "TableType"));
    table->input_format = xstrdup(json_text_at(storage, "InputFormat"));
    table->serde = xstrdup(json_text_at(storage, "SerdeInfo.SerializationLibrary"));
    table->parameters = object_at(given, "Parameters");
    table->serde_parameters = object_at(storage, "SerdeInfo.Parameters");
    table->format = format_of(table);
    const char *location = text_or(json_text_at(storage, "Location"), NULL);
    if (parameter(table->parameters, "spark.sql.sources.provider"))
        location = text_or(parameter(table->serde_parameters, "path"), location);
    table->location = xstrdup(location);
    if (read_columns(&table->columns, json_at(storage, "Columns"), err) < 0)
        return -1;
    return read_columns(&table->partition_keys, json_at(given, "PartitionKeys"), err);
}

int glue_get_table(struct glue_table *out, struct aws_client *client, const char *database, const char *name,
                   struct error *err)
{
    json_t *body = json_object();
    json_set_text(body, "DatabaseName", database);
    json_set_text(body, "Name", name);
    const struct aws_request request = {
        .service = "glue", .method = "POST", .path = "/", .action = "glue:GetTable"};
    json_t *root = NULL;
    struct glue_table table = {0};
    int rc = aws_send_json(&root, client, &request, "AWSGlue.GetTable", body, err);
    if (rc == 0)
        rc = read_table(&table, json_at(root, "Table"), err);
    json_decref(root);
    json_decref(body);
    if (rc < 0) {
        glue_table_clear(&table);
        return error_prefix(err, "the Glue table %s.%s", database, name);
    }
    *out = table;
    return 0;
}

static void free_columns(struct glue_columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        free(columns->items[i].name);
        free(columns->items[i].type);
    }
    free(columns->items);
}

void glue_table_clear(struct glue_table *table)
{
    free(table->location);
    free_columns(&table->columns);
    free_columns(&table->partition_keys);
    free(table->format);
    free(table->type);
    free(table->input_format);
    free(table->serde);
    json_decref(table->parameters);
    json_decref(table->serde_parameters);
    *table = (struct glue_table){0};
}
