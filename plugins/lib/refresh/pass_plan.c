/* Compares the table's files with the ledger. */
#include "lib/refresh/pass.h"

#include "lib/base/heap.h"
#include "lib/table/file_uri.h"
#include "lib/table/listing.h"

#include <stdlib.h>

struct planning {
    struct pass *pass;
    struct listed listed;
};

uint64_t pass_hash_uri(const char *uri)
{
    return XXH3_64bits(uri, strlen(uri));
}

void pass_add_task(struct pass *pass, struct file_task task)
{
    pass->tasks = heap_extend(pass->tasks, pass->task_count, sizeof *pass->tasks);
    pass->tasks[pass->task_count++] = task;
}

void pass_drop_tasks(struct pass *pass)
{
    while (pass->task_count)
        file_task_release(&pass->tasks[--pass->task_count]);
}

static void on_file(void *context, const char *path, const struct stat *status)
{
    struct planning *planning = context;
    struct pass *pass = planning->pass;
    struct listed *listed = &planning->listed;
    struct file_task task = {
        .uri = file_uri(path), .size = (uint64_t)status->st_size, .modified = status->st_mtim};
    listed->files = heap_extend(listed->files, listed->file_count, sizeof *listed->files);
    listed->files[listed->file_count++] = pass_hash_uri(task.uri);
    task.before = ledger_get(pass->refresher->job, task.uri);
    task.changed = task.before.stamp != file_stamp(&pass->refresher->recipe.source, status);
    if (!task.changed && task.before.state == LEDGER_DONE && !pass->everything) {
        free(task.uri);
        return;
    }
    task.path = heap_format("%s", path);
    pass_add_task(pass, task);
}

static void on_folder(void *context, const char *path)
{
    const struct refresher *refresher = ((struct planning *)context)->pass->refresher;
    if (refresher->on_folder)
        refresher->on_folder(refresher->folder_context, path);
}

static void on_skipped(void *context, const char *path, const char *why)
{
    refresher_notice(((struct planning *)context)->pass->refresher, "skipped %s: %s", path, why);
}

static void on_mount(void *context, const char *path, const struct stat *status)
{
    struct planning *planning = context;
    if (!planning->listed.mounts.count)
        planning->pass->refresher->location = *status;
    mounts_add(&planning->listed.mounts, path, status);
}

static void on_dangling(void *context, const char *path)
{
    char *uri = file_uri(path);
    path_list_add(&((struct planning *)context)->listed.dangling, uri);
    free(uri);
}

static int plan_whole(struct planning *planning, const struct listing_visitor *visitor,
                      struct problem *problem)
{
    struct pass *pass = planning->pass;
    pass_drop_tasks(pass);
    planning->listed.file_count = 0;
    pass->whole = true;
    refresher_hold(pass->refresher, NULL);
    pass->refresher->location_is_sound = false;
    enum listing_result result = listing_walk(&pass->refresher->recipe.source, visitor, problem);
    pass->refresher->must_list = result == LISTING_DISTURBED;
    if (result == LISTING_COMPLETE)
        pass_plan_removals(pass, &planning->listed);
    else if (result == LISTING_MISSING)
        pass_miss_location(pass);
    else
        pass->partial = true;
    return result == LISTING_FAILED ? -1 : 0;
}

static bool is_in_ledger(struct flintop_job *job, const char *path)
{
    char *uri = file_uri(path);
    bool entered = ledger_get(job, uri).state != LEDGER_ABSENT;
    free(uri);
    return entered;
}

/* Only a listing of the whole table can tell a removed file from a source that is out of reach. */
static int plan_paths(struct planning *planning, const struct path_list *only,
                      const struct listing_visitor *visitor, struct problem *problem)
{
    const struct refresher *refresher = planning->pass->refresher;
    if (refresher->must_list || !refresher->location_is_sound ||
        !listing_is_same(refresher->recipe.source.root, &refresher->location))
        return plan_whole(planning, visitor, problem);
    for (size_t i = 0; i < only->count; i++) {
        size_t earlier = planning->listed.file_count;
        if (listing_look(&refresher->recipe.source, only->paths[i], visitor, problem) < 0)
            return -1;
        if (planning->listed.file_count == earlier && is_in_ledger(refresher->job, only->paths[i]))
            return plan_whole(planning, visitor, problem);
    }
    return 0;
}

static int compare_tasks(const void *first, const void *second)
{
    const struct file_task *a = first, *b = second;
    if (!a->path != !b->path)
        return a->path ? -1 : 1;
    if (a->modified.tv_sec != b->modified.tv_sec)
        return a->modified.tv_sec < b->modified.tv_sec ? -1 : 1;
    if (a->modified.tv_nsec != b->modified.tv_nsec)
        return a->modified.tv_nsec < b->modified.tv_nsec ? -1 : 1;
    return strcmp(a->uri, b->uri);
}

/* A stream with an interval takes only so many changed files at each trigger. */
static void apply_limit(struct pass *pass)
{
    const struct refresher *refresher = pass->refresher;
    bool limited = refresher->mode == REFRESHER_STREAMING && refresher->job->index->refresh_interval_ms > 0 &&
                   refresher->recipe.files_per_batch && !pass->everything;
    size_t kept = 0, changed = 0;
    for (size_t i = 0; i < pass->task_count; i++) {
        struct file_task *task = &pass->tasks[i];
        if (limited && task->changed && ++changed > refresher->recipe.files_per_batch) {
            file_task_release(task);
            pass->partial = true;
        } else {
            pass->read_count += task->path != NULL;
            pass->tasks[kept++] = *task;
        }
    }
    pass->task_count = kept;
}

static int check_versions(const struct pass *pass, struct problem *problem)
{
    for (size_t i = 0; i < pass->task_count && !pass->everything; i++)
        if (pass->tasks[i].before.state == LEDGER_FOREIGN)
            return problem_set(problem,
                               "the checkpoint of %s was written by a newer flintop; upgrade, or rebuild "
                               "it with `flintop refresh %s --plugin full`%s",
                               pass->tasks[i].uri, pass->refresher->job->index->name,
                               pass->refresher->mode == REFRESHER_STREAMING ? " after a pause" : "");
    return 0;
}

int pass_plan(struct pass *pass, const struct path_list *only)
{
    struct planning planning = {pass, {.files = heap_zeroed(1, sizeof(uint64_t))}};
    const struct listing_visitor visitor = {&planning, on_folder, on_mount, on_file, on_skipped, on_dangling};
    struct problem problem;
    int result =
        only ? plan_paths(&planning, only, &visitor, &problem) : plan_whole(&planning, &visitor, &problem);
    free(planning.listed.files);
    path_list_release(&planning.listed.dangling);
    mounts_release(&planning.listed.mounts);
    if (result < 0 || check_versions(pass, &problem) < 0)
        return problem_fail_job(pass->refresher->job, &problem);
    if (pass->task_count)
        qsort(pass->tasks, pass->task_count, sizeof *pass->tasks, compare_tasks);
    apply_limit(pass);
    return 0;
}

void pass_release(struct pass *pass)
{
    pass_drop_tasks(pass);
    free(pass->tasks);
}
