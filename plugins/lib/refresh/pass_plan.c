#include <inttypes.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/map.h"
#include "lib/job.h"
#include "lib/refresh/mounts.h"
#include "lib/refresh/pass_plan.h"
#include "lib/table/file_uri.h"
#include "lib/table/listing.h"
#include "lib/table/stream_sink.h"

/* What a listing found, besides the tasks. */
struct listed {
    uint64_t *files; /* hashes of their URIs */
    size_t file_count;
    struct text_list dangling; /* URIs of links */
    struct mounts mounts;
};

static void drop_tasks(struct pass *pass)
{
    while (pass->task_count)
        file_task_release(&pass->tasks[--pass->task_count]);
}

static bool is_listed(const struct listed *listed, const char *uri)
{
    uint64_t hash = hash_text(0, uri);
    return bsearch(&hash, listed->files, listed->file_count, sizeof hash, compare_int64) != NULL;
}

/* The checkpoint's files within one folder. */
struct count {
    const struct listed *listed; /* NULL: nothing was listed */
    const char *folder;          /* NULL: anywhere */
    size_t still_there;
    uint64_t missing_rows;
    char *missing_uri; /* one of those that have rows */
};

static void count_file(void *context, const char *uri, const struct file_record *record)
{
    struct count *count = context;
    if (count->folder && !file_uri_is_within(uri, count->folder))
        return;
    if (count->listed && is_listed(count->listed, uri)) {
        count->still_there++;
        return;
    }
    count->missing_rows += file_record_stored(record);
    if (!count->missing_uri && file_record_stored(record))
        count->missing_uri = xstrdup(uri);
}

/* A location that is gone is more often a lost mount than an emptied table, so the index is left as it is. */
static void handle_missing_location(struct pass *pass)
{
    struct refresher *refresher = pass->refresher;
    const char *root = refresher->spec.source.root;
    bool streaming = refresher->mode == REFRESHER_STREAMING;
    struct count count = {0};
    file_record_each(refresher->job, count_file, &count);
    free(count.missing_uri);
    pass->partial = true;
    if (!count.missing_rows && (streaming || !refresher->location.st_mode)) {
        refresher_notice(refresher, "the table's location %s does not exist yet", root);
        return;
    }
    refresher_hold(refresher,
                   xasprintf("the table's location %s does not exist, so the index is left as it is; if "
                             "the table really is empty now, create the folder",
                             root));
    if (!refresher->missed_at)
        refresher->missed_at = clock_steady_ms();
    if (streaming)
        return;
    /* A folder that appears from now on follows that advice, so it must not be taken for a lost mount. */
    struct mounts recorded = {0};
    mounts_load(&recorded, refresher->job);
    pass->uncommitted = mounts_forget_folder(refresher->job, &recorded, root);
    mounts_release(&recorded);
}

/* S3 has no folders, so an emptied table looks like the wrong account or endpoint. */
static void handle_empty_prefix(struct pass *pass)
{
    struct refresher *refresher = pass->refresher;
    const char *root = refresher->spec.source.root;
    struct count count = {0};
    file_record_each(refresher->job, count_file, &count);
    free(count.missing_uri);
    pass->partial = true;
    if (count.missing_rows)
        refresher_hold(
            refresher,
            xasprintf("there is no object under %s, so the index is left as it is; bring the files "
                      "back, or delete their rows (%" PRIu64 ") with `%s`",
                      root, count.missing_rows, refresher->forcing));
    else
        refresher_notice(refresher, "there is no object under the table's location %s yet", root);
}

/* Returns whether the job can go on. A stream outlasts the troubles of an object store. */
static bool handle_failed_listing(struct pass *pass, const struct error *err)
{
    struct refresher *refresher = pass->refresher;
    drop_tasks(pass);
    pass->partial = true;
    if (!refresher->spec.source.is_remote || refresher->mode != REFRESHER_STREAMING)
        return err->kind == ERROR_CANCELLED;
    if (err->kind != ERROR_CANCELLED)
        refresher_hold(refresher, xstrdup(err->message));
    return true;
}

static bool has_task_within(const struct pass *pass, const char *folder)
{
    for (size_t i = 0; i < pass->task_count; i++)
        if (file_uri_is_within(pass->tasks[i].uri, folder))
            return true;
    return false;
}

/* Holds the refresh, and returns true, if this folder's files are out of reach rather than gone. */
static bool is_lost(struct pass *pass, const struct listed *listed, struct mount mount)
{
    struct refresher *refresher = pass->refresher;
    if (!listed->mounts.count || !file_uri_is_within(mount.uri, listed->mounts.items[0].uri) ||
        !mount_is_replaced(&mount))
        return false;
    /* A folder that was created after the location went missing means that the table is empty. A short
     * absence does not count: a stream may have looked while two folders were being swapped. */
    if (refresher->missed_at && clock_steady_ms() - refresher->missed_at > FILE_STILL_MS)
        mount.inode = 0;
    struct count count = {.listed = listed, .folder = mount.uri};
    file_record_each(refresher->job, count_file, &count);
    char *loss = count.missing_uri && !count.still_there
                     ? mount_find_loss(&mount, !has_task_within(pass, mount.uri), count.missing_uri)
                     : NULL;
    bool lost = loss != NULL;
    if (lost) {
        char *path = file_uri_path(mount.uri);
        refresher_hold(refresher,
                       xasprintf("%s %s, so the index is left as it is; bring the files back, or delete "
                                 "their rows (%" PRIu64 ") with `%s`",
                                 path, loss, count.missing_rows, refresher->forcing));
        free(path);
    }
    free(loss);
    free(count.missing_uri);
    return lost;
}

struct removing {
    struct pass *pass;
    const struct listed *listed;
    uint64_t *rows_behind; /* by dangling link */
};

static void remove_unless_listed(void *context, const char *uri, const struct file_record *record)
{
    const struct removing *removing = context;
    const struct text_list *links = &removing->listed->dangling;
    if (is_listed(removing->listed, uri))
        return;
    for (size_t i = 0; i < links->count && !removing->pass->refresher->forced; i++) {
        if (file_record_stored(record) && file_uri_is_within(uri, links->items[i])) {
            removing->rows_behind[i] += file_record_stored(record);
            return;
        }
    }
    *ARRAY_PUSH(removing->pass->tasks, removing->pass->task_count) =
        (struct file_task){.uri = xstrdup(uri), .before = *record};
}

static void tell_of_link(struct pass *pass, const char *uri, uint64_t rows)
{
    struct refresher *refresher = pass->refresher;
    char *path = file_uri_path(uri);
    if (rows && !refresher->held)
        refresher_hold(refresher,
                       xasprintf("the target of the link %s is not there, so its rows (%" PRIu64 ") are "
                                 "kept; bring it back, or delete them by removing the link or with `%s`",
                                 path, rows, refresher->forcing));
    else
        refresher_notice(refresher, "skipped %s: it is a link whose target is not there", path);
    pass->partial |= rows > 0;
    free(path);
}

static void add_removals(struct pass *pass, const struct listed *listed, const struct mounts *recorded)
{
    struct refresher *refresher = pass->refresher;
    struct removing removing = {pass, listed, xcalloc(listed->dangling.count + 1, sizeof(uint64_t))};
    file_record_each(refresher->job, remove_unless_listed, &removing);
    for (size_t i = 0; i < listed->dangling.count; i++)
        tell_of_link(pass, listed->dangling.items[i], removing.rows_behind[i]);
    free(removing.rows_behind);
    free(refresher->doubt);
    refresher->doubt = NULL;
    /* The checkpoint may have been lost along with the mount. */
    if (!listed->file_count && !pass->task_count && !recorded->count && !refresher->forced) {
        refresher->doubt = xasprintf("the table's location %s is empty", refresher->spec.source.root);
        return;
    }
    if (listed->dangling.count && !refresher->forced) {
        char *path = file_uri_path(listed->dangling.items[0]);
        refresher->doubt = xasprintf("the target of the link %s is not there", path);
        free(path);
    }
    pass->uncommitted = mounts_save(refresher->job, &listed->mounts, recorded, !refresher->held);
    refresher->location_is_sound = true;
}

/* Rows are deleted only on proof that their file is gone: a complete listing of the same source lacks it.
 * This adds a task for each such file. */
static void plan_removals(struct pass *pass, struct listed *listed)
{
    struct refresher *refresher = pass->refresher;
    struct mounts recorded = {0};
    bool lost = false;
    qsort(listed->files, listed->file_count, sizeof *listed->files, compare_int64);
    mounts_load(&recorded, refresher->job);
    for (size_t i = 0; i < recorded.count && !lost && !refresher->forced; i++)
        lost = is_lost(pass, listed, recorded.items[i]);
    refresher->missed_at = 0;
    if (lost) {
        drop_tasks(pass);
        pass->partial = true;
    } else {
        add_removals(pass, listed, &recorded);
    }
    mounts_release(&recorded);
}

struct planning {
    struct pass *pass;
    struct listed listed;
};

/* Returns the new task, or NULL if the checkpoint accounts for the file. */
static struct file_task *plan_file(struct planning *planning, const char *path, uint64_t stamp, int64_t size,
                                   struct timespec modified)
{
    struct pass *pass = planning->pass;
    struct listed *listed = &planning->listed;
    struct file_task task = {.uri = file_uri(path), .size = (uint64_t)size, .modified = modified};
    *ARRAY_PUSH(listed->files, listed->file_count) = hash_text(0, task.uri);
    task.before = file_record_get(pass->refresher->job, task.uri);
    task.changed = task.before.stamp != stamp;
    if (!task.changed && task.before.state == RECORD_DONE && !pass->everything) {
        free(task.uri);
        return NULL;
    }
    task.path = xstrdup(path);
    *ARRAY_PUSH(pass->tasks, pass->task_count) = task;
    return &pass->tasks[pass->task_count - 1];
}

static void on_file(void *context, const char *path, const struct stat *status)
{
    struct planning *planning = context;
    plan_file(planning, path, file_stamp(&planning->pass->refresher->spec.source, status), status->st_size,
              status->st_mtim);
}

static void on_object(void *context, const char *uri, const struct storage_info *info)
{
    struct planning *planning = context;
    uint64_t stamp = object_stamp(&planning->pass->refresher->spec.source, (uint64_t)info->size, info->etag);
    const struct timespec modified = {info->modified_ms / 1000, info->modified_ms % 1000 * 1000000};
    struct file_task *task = plan_file(planning, uri, stamp, info->size, modified);
    if (task)
        task->etag = xstrdup(info->etag);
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

/* An indexed file that is still there was committed once, so its batch has probably been lost. */
static bool on_uncommitted(void *context, const char *path)
{
    struct planning *planning = context;
    struct refresher *refresher = planning->pass->refresher;
    char *uri = file_uri(path);
    struct file_record record = file_record_get(refresher->job, uri);
    bool kept = file_record_stored(&record) && !refresher->forced;
    if (kept) {
        *ARRAY_PUSH(planning->listed.files, planning->listed.file_count) = hash_text(0, uri);
        planning->pass->partial = true;
    }
    if (kept && !refresher->held)
        refresher_hold(refresher,
                       xasprintf("no batch in " STREAM_SINK_FOLDER " lists %s, so its rows are kept; "
                                 "bring the batch back, or delete them by removing the file or with `%s`",
                                 path, refresher->forcing));
    free(uri);
    return kept;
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
    text_list_take(&((struct planning *)context)->listed.dangling, file_uri(path));
}

MUST_CHECK static int plan_whole(struct planning *planning, const struct listing_visitor *visitor,
                                 struct error *err)
{
    struct pass *pass = planning->pass;
    drop_tasks(pass);
    planning->listed.file_count = 0;
    pass->whole = true;
    refresher_hold(pass->refresher, NULL);
    pass->refresher->location_is_sound = false;
    enum listing_result result = listing_walk(&pass->refresher->spec.source, visitor, err);
    pass->refresher->must_list = result == LISTING_DISTURBED;
    bool no_object = result == LISTING_MISSING && pass->refresher->spec.source.is_remote;
    if (result == LISTING_FAILED)
        return handle_failed_listing(pass, err) ? 0 : -1;
    if (result == LISTING_COMPLETE || (no_object && pass->refresher->forced))
        plan_removals(pass, &planning->listed);
    else if (no_object)
        handle_empty_prefix(pass);
    else if (result == LISTING_MISSING)
        handle_missing_location(pass);
    else
        pass->partial = true;
    return 0;
}

static bool has_record(struct flintop_job *job, const char *path)
{
    char *uri = file_uri(path);
    bool entered = file_record_get(job, uri).state != RECORD_ABSENT;
    free(uri);
    return entered;
}

/* Only a listing of the whole table can tell a removed file from a source that is out of reach. */
MUST_CHECK static int plan_paths(struct planning *planning, const struct text_list *only,
                                 const struct listing_visitor *visitor, struct error *err)
{
    const struct refresher *refresher = planning->pass->refresher;
    if (refresher->must_list || !refresher->location_is_sound ||
        stream_sink_is_here(&refresher->spec.source) ||
        !listing_is_same(refresher->spec.source.root, &refresher->location))
        return plan_whole(planning, visitor, err);
    for (size_t i = 0; i < only->count; i++) {
        size_t earlier = planning->listed.file_count;
        if (listing_look(&refresher->spec.source, only->items[i], visitor, err) < 0)
            return -1;
        if (planning->listed.file_count == earlier && has_record(refresher->job, only->items[i]))
            return plan_whole(planning, visitor, err);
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
                   refresher->spec.files_per_batch && !pass->everything;
    size_t kept = 0, changed = 0;
    for (size_t i = 0; i < pass->task_count; i++) {
        struct file_task *task = &pass->tasks[i];
        if (limited && task->changed && ++changed > refresher->spec.files_per_batch) {
            file_task_release(task);
            pass->partial = true;
        } else {
            pass->read_count += task->path != NULL;
            pass->tasks[kept++] = *task;
        }
    }
    pass->task_count = kept;
}

MUST_CHECK static int check_versions(const struct pass *pass, struct error *err)
{
    for (size_t i = 0; i < pass->task_count && !pass->everything; i++)
        if (pass->tasks[i].before.state == RECORD_TOO_NEW)
            return error_set(err, ERROR_MALFORMED,
                             "the checkpoint of %s was written by a newer flintop; upgrade, or rebuild "
                             "it with `flintop refresh %s --plugin full`%s",
                             pass->tasks[i].uri, pass->refresher->job->index->name,
                             pass->refresher->mode == REFRESHER_STREAMING ? " after a pause" : "");
    return 0;
}

int pass_plan(struct pass *pass, const struct text_list *only)
{
    struct planning planning = {pass, {.files = xcalloc(1, sizeof(uint64_t))}};
    const struct listing_visitor visitor = {&planning,  on_folder,   on_mount,  on_file,
                                            on_skipped, on_dangling, on_object, on_uncommitted};
    struct error err;
    int result = only ? plan_paths(&planning, only, &visitor, &err) : plan_whole(&planning, &visitor, &err);
    free(planning.listed.files);
    text_list_free(&planning.listed.dangling);
    mounts_release(&planning.listed.mounts);
    if (result < 0 || check_versions(pass, &err) < 0)
        return job_fail(pass->refresher->job, &err);
    if (pass->task_count)
        qsort(pass->tasks, pass->task_count, sizeof *pass->tasks, compare_tasks);
    apply_limit(pass);
    return 0;
}

void pass_release(struct pass *pass)
{
    drop_tasks(pass);
    free(pass->tasks);
}
