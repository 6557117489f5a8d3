#include "tests/support/lake.h"

#include "tests/support/parquet.h"
#include "tests/support/program.h"

#define ROWS                                                                                 \
    "SELECT make_timestamptz((1700000000 + range) * 1000000) ts, "                           \
    "format('10.{}.{}.{}', h %% 256, h // 256 %% 256, h // 65536 %% 256) clientip, "         \
    "['GET', 'GET', 'GET', 'POST', 'PUT'][1 + h %% 5] \"method\", "                          \
    "format('/{}/p{}', ['images', 'api/v1', 'docs'][1 + h %% 3], h // 7 %% 100000) path, "   \
    "[200, 200, 200, 200, 301, 404, 500][1 + h %% 7] status, (h // 11 %% 100000)::INT size " \
    "FROM (SELECT range, (hash(range) >> 1)::BIGINT h FROM range(%d))"

size_t lake_create(struct sandbox *box, const char *table, const char *location, int files, int rows)
{
    struct slice file = parquet_of(box, sandbox_text(box, ROWS, rows), 100000);
    for (int i = 0; i < files; i++)
        s3_put_bytes(sandbox_text(box, "%s/day=%d/part-%d.parquet", location, i / 10, i), file.data,
                     file.length);
    SQL_OK(box, "CREATE TABLE default.%s " LAKE_TABLE, table, location);
    return file.length * (size_t)files;
}
