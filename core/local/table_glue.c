#include "core/local/table_glue.h"

#include <stdlib.h>
#include <strings.h>

#include "core/aws/glue.h"
#include "core/local/table.h"

/* What a Hive SerDe's parameters are called as options. */
static const struct {
    const char *serde, *parameter, *option;
    const char *otherwise; /* the SerDe's default, where Spark's is another */
} serde_options[] = {
    {"LazySimpleSerDe", "field.delim", "sep", "\x01"},
    {"LazySimpleSerDe", "", "quote", ""},
    {"LazySimpleSerDe", "serialization.null.format", "nullValue", "\\N"},
    {"LazySimpleSerDe", "serialization.encoding", "encoding", NULL},
    {"OpenCSVSerde", "separatorChar", "sep", NULL},
    {"OpenCSVSerde", "quoteChar", "quote", NULL},
    {"OpenCSVSerde", "escapeChar", "escape", NULL},
    {"CloudTrailSerde", "", "recordsKey", "Records"},
};

bool table_is_from_glue(const struct statement *create)
{
    return strcasecmp(create->format, "glue") == 0;
}

static const char *text_under(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void set_option(json_t *options, const char *name, const char *value)
{
    const char *key = NULL;
    json_t *old = NULL;
    void *next = NULL;
    json_object_foreach_safe(options, next, key, old)
    {
        if (strcasecmp(key, name) == 0)
            json_object_del(options, key);
    }
    if (value)
        json_set_text(options, name, value);
}

static void set_options(json_t *options, json_t *given)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(given, key, value)
    {
        set_option(options, key, json_string_value(value));
    }
}

static json_t *options_of(const struct glue_table *glue)
{
    json_t *options = json_object();
    /* Spark keeps the options of a table of its own there as they were given. */
    if (text_under(glue->parameters, "spark.sql.sources.provider")) {
        set_options(options, glue->serde_parameters);
        set_option(options, "path", NULL);
        set_option(options, "serialization.format", NULL);
        return options;
    }
    for (size_t i = 0; i < COUNT_OF(serde_options) && glue->serde; i++) {
        const char *key = serde_options[i].parameter;
        if (strcasestr(glue->serde, serde_options[i].serde))
            set_option(options, serde_options[i].option,
                       text_or(text_under(glue->serde_parameters, key),
                               text_or(text_under(glue->parameters, key), serde_options[i].otherwise)));
    }
    return options;
}

MUST_CHECK static int add_columns(json_t *columns, const struct glue_columns *given, struct error *err)
{
    for (const struct glue_column *column = given->items; column && column < given->items + given->count;
         column++) {
        struct flintop_type type;
        if (type_parse(&type, column->name, text_or(column->type, ""), err) < 0)
            return error_prefix(err, "its column %s", column->name);
        json_array_append_new(columns,
                              json_pack("{s:s, s:s}", "columnName", column->name, "columnType", type.text));
        type_clear(&type);
    }
    return 0;
}

/* Of Glue's many parameters, only these bear on reading. */
static json_t *properties_of(const struct glue_table *glue)
{
    static const char *const keys[] = {"skip.header.line.count", "skip.footer.line.count"};
    json_t *properties = NULL;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *value =
            text_or(text_under(glue->parameters, keys[i]), text_under(glue->serde_parameters, keys[i]));
        if (value && !properties)
            properties = json_object();
        if (value)
            json_set_text(properties, keys[i], value);
    }
    return properties;
}

MUST_CHECK static int convert(json_t **out, const struct glue_table *glue, const struct statement *create,
                              struct error *err)
{
    if (!glue->format)
        return error_set(err, ERROR_USAGE, "it is a view, or its SerDe (%s) is not one that flintop knows",
                         text_or(glue->serde, "none"));
    /* Spark writes this one in place of columns that it thinks Hive could not read. */
    if (!glue->columns.count || (glue->columns.count == 1 && text_equal(glue->columns.items[0].name, "col") &&
                                 text_under(glue->parameters, "spark.sql.sources.provider")))
        return error_set(err, ERROR_USAGE,
                         "Glue does not list its columns; write USING %s LOCATION '%s' instead", glue->format,
                         text_or(glue->location, ""));
    struct statement whole = {
        .verb = create->verb,
        .subject = create->subject,
        .format = glue->format,
        .location = create->location ? create->location : glue->location,
        .columns = json_array(),
        .options = options_of(glue),
        .properties = properties_of(glue),
    };
    set_options(whole.options, create->options);
    set_option(whole.options, "database", NULL);
    set_option(whole.options, "table", NULL);
    for (size_t i = 0; i < glue->partition_keys.count; i++)
        text_list_add(&whole.partition_columns, glue->partition_keys.items[i].name);
    int rc = add_columns(whole.columns, &glue->columns, err) < 0 ||
                     add_columns(whole.columns, &glue->partition_keys, err) < 0
                 ? -1
                 : table_from_statement(out, &whole, err);
    text_list_free(&whole.partition_columns);
    json_decref(whole.columns);
    json_decref(whole.options);
    json_decref(whole.properties);
    return rc;
}

int table_from_glue(json_t **out, const struct settings *settings, const struct statement *create,
                    struct error *err)
{
    if (json_array_size(create->columns))
        return error_set(err, ERROR_USAGE, "USING glue takes the columns from Glue; leave out their list");
    const char *database = text_or(text_under(create->options, "database"), create->subject.items[1]);
    const char *name = text_or(text_under(create->options, "table"), create->subject.items[2]);
    const struct aws_options options = settings_aws(settings);
    struct aws_client *client = aws_client_new(&options);
    struct glue_table glue;
    int rc = glue_get_table(&glue, client, database, name, err);
    aws_client_free(client);
    if (rc < 0)
        return -1;
    rc = convert(out, &glue, create, err);
    glue_table_clear(&glue);
    return rc < 0 ? error_prefix(err, "the Glue table %s.%s", database, name) : 0;
}
