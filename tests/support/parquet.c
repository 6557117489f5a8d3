#include "tests/support/parquet.h"

#include <stdlib.h>

#include "core/base/files.h"
#include "lib/formats/parquet/duckdb.h"

static struct slice read_bytes(struct sandbox *box, const char *path)
{
    struct buffer bytes = {0};
    struct error err;
    if (file_read(&bytes, path, SIZE_MAX, &err) < 0)
        FAIL_TEST("%s", err.message);
    return (struct slice){sandbox_keep(box, bytes.data, free), bytes.length};
}

struct slice parquet_recording(struct sandbox *box, const char *name)
{
    return read_bytes(box,
                      sandbox_source(box, sandbox_text(box, "tests/recordings/parquet/%s.parquet", name)));
}

struct slice parquet_of(struct sandbox *box, const char *select, int rows_per_group)
{
    struct duck_query query = {0};
    struct error err;
    const char *path = sandbox_path(box, "made.parquet");
    const char *copy =
        sandbox_text(box, "COPY (%s) TO '%s' (ROW_GROUP_SIZE %d)", select, path, rows_per_group);
    int result = duck_query_start(&query, copy, &err);
    duck_query_close(&query);
    if (result < 0)
        FAIL_TEST("%s", err.message);
    return read_bytes(box, path);
}
