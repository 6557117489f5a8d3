/* What the local plugins keep in a checkpoint for each file. */
#include "lib/refresh/file_record.h"
#include "tests/fuzz/harness.h"

static char *stored;

static const char *get(struct flintop_job *job, const char *key)
{
    (void)job;
    (void)key;
    return stored;
}

static void put(struct flintop_job *job, const char *key, const char *value)
{
    (void)job;
    (void)key;
    free(stored);
    stored = xstrdup(value);
}

void fuzz_one(char *text, size_t size)
{
    (void)size;
    static const struct flintop_host host = {
        .size = sizeof host, .checkpoint_get = get, .checkpoint_put = put};
    struct flintop_job job = {.size = sizeof job, .host = &host};
    put(&job, "", text);
    struct file_record first = file_record_get(&job, "file");
    REQUIRE(first.state != RECORD_ABSENT);
    if (first.state == RECORD_TOO_NEW)
        return;
    file_record_put(&job, "file", &first);
    struct file_record second = file_record_get(&job, "file");
    REQUIRE(first.state == second.state && first.stamp == second.stamp && first.rows == second.rows &&
            first.documents == second.documents && first.position.offset == second.position.offset);
}
