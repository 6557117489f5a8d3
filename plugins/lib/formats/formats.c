#include "lib/formats/formats.h"
#include "core/base/text.h"

extern const struct format csv_format, json_format, parquet_format;

static const struct format *const formats[] = {&csv_format, &json_format, &parquet_format};

static const char *const spark_formats[] = {"orc", "avro", "iceberg", "delta", "hudi", "hive", "text"};

bool formats_claim(const struct flintop_table *table)
{
    for (size_t i = 0; i < COUNT_OF(spark_formats); i++)
        if (text_equal(table->format, spark_formats[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (text_equal(table->format, formats[i]->name))
            return true;
    return false;
}

int formats_open_source(struct source *source, const struct flintop_table *table, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (text_equal(table->format, formats[i]->name))
            return source_open(source, table, formats[i], err);
    *source = (struct source){0};
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buffer_printf(&names, "%s%s", !i ? "" : i + 1 < COUNT_OF(formats) ? ", " : " or ", formats[i]->name);
    error_set(err, ERROR_USAGE, "a local table is USING %s; %s needs Spark. " SOURCE_LEAVE_TO_SPARK,
              names.data, table->format);
    buffer_free(&names);
    return -1;
}
