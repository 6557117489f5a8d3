/* One file as each of this machine's small records: the installation's, a local index's and a job's. */
#include "core/base/files.h"
#include "core/job/job.h"
#include "core/local/registry.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

#define KEY "0123456789abcdef"
#define JOB_ID LOCAL_JOB_PREFIX KEY

/* A damaged id is never replaced by a new one, which would disown every local index. */
static void check_installation(const char *text, size_t size)
{
    char *path = xasprintf("%s/installation.json", world_settings()->data_dir);
    world_write(text, size, "%s", path);
    char id[RANDOM_ID_SIZE];
    struct error err = {0};
    struct buffer after = {0};
    REQUIRE(installation_id(id, world_settings(), true, &err) == 0 ? random_id_valid(id)
                                                                   : err.kind == ERROR_MALFORMED);
    REQUIRE(file_read(&after, path, SIZE_MAX, NULL) == 0);
    REQUIRE(after.length == size && memcmp(buffer_text(&after), text, size) == 0);
    buffer_free(&after);
    free(path);
}

static void check_local_index(const char *text, size_t size)
{
    world_write(text, size, "%s/indices/" KEY ".json", world_settings()->data_dir);
    struct local_indices indices;
    REQUIRE(local_indices_list(&indices, world_settings(), NULL) == 0);
    REQUIRE(indices.count + indices.damaged.count == 1);
    if (indices.count) {
        const struct local_index *index = indices.items;
        struct local_index again;
        REQUIRE(index->checkpoint[0] == '/' && local_index_save(world_settings(), index, NULL) == 0);
        REQUIRE(local_index_load(&again, world_settings(), KEY, NULL) == 0);
        REQUIRE(text_equal(index->name, again.name) && text_equal(index->table, again.table) &&
                text_equal(index->cluster, again.cluster) && text_equal(index->checkpoint, again.checkpoint));
        local_index_clear(&again);
    }
    local_indices_free(&indices);
}

/* Whether a job lives is for its lock to say, not its file. */
static void check_job(const char *text, size_t size)
{
    world_write(text, size, "%s/jobs/" JOB_ID "/status.json", world_settings()->state_dir);
    struct job_status status;
    struct error err = {0};
    if (job_read(&status, world_settings(), JOB_ID, &err) < 0) {
        REQUIRE(err.kind == ERROR_MALFORMED);
        return;
    }
    REQUIRE(!status.alive && status.progress.elapsed_ms >= 0 && status.progress.eta_ms == -1);
    job_status_clear(&status);
}

void fuzz_one(char *text, size_t size)
{
    check_installation(text, size);
    check_local_index(text, size);
    check_job(text, size);
}
