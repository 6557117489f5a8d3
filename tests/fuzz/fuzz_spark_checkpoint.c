/* An offset and a source log of Spark's are refused as malformed, or else give the same batch either way that
 * they are read. The input's first line is the offset of batch 0, and the rest is sources/0/0. */
#include "core/freshness/spark_checkpoint.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

static void count_uncommitted(void *count, const struct source_file *file)
{
    *(int64_t *)count += !file->committed;
}

void fuzz_one(char *text, size_t size)
{
    const char *folder = world_folder();
    char *offset = xasprintf("v1\n{}\n%s", fuzz_take_line(&text, &size));
    world_write(offset, strlen(offset), "%s/offsets/0", folder);
    world_write(text, size, "%s/sources/0/0", folder);
    free(offset);

    struct settings settings = *world_settings();
    settings.lag.locations = folder;
    struct meter meter = {.settings = &settings, .storage = storage_new(&(struct aws_options){0})};
    struct spark_checkpoint checkpoint;
    struct last_batch batch;
    struct error err = {0};
    int64_t count = 0;
    if (spark_checkpoint_open(&checkpoint, &meter, folder, &err) < 0 ||
        spark_checkpoint_last_batch(&batch, &checkpoint, &err) < 0) {
        REQUIRE(err.kind == ERROR_MALFORMED);
    } else {
        REQUIRE(spark_checkpoint_each_file(&checkpoint, count_uncommitted, &count, &err) == 0);
        REQUIRE(batch.status == BATCH_UNFINISHED && batch.files == count && count > 0);
    }
    storage_free(meter.storage);
}
