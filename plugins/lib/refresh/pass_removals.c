/* Rows are deleted only on proof that their file is gone: a complete listing of the same source lacks it. */
#include "lib/refresh/pass.h"

#include "lib/base/heap.h"
#include "lib/base/monotonic.h"
#include "lib/table/file_uri.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare_hashes(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool is_listed(const struct listed *listed, const char *uri)
{
    uint64_t hash = pass_hash_uri(uri);
    return bsearch(&hash, listed->files, listed->file_count, sizeof hash, compare_hashes) != NULL;
}

/* The ledger's files within one folder. */
struct count {
    const struct listed *listed; /* NULL: nothing was */
    const char *folder;          /* NULL: anywhere */
    size_t still_there;
    uint64_t missing_rows;
    char *missing_uri; /* one of those that have rows */
};

static void count_file(void *context, const char *uri, const struct ledger_entry *entry)
{
    struct count *count = context;
    if (count->folder && !file_uri_is_within(uri, count->folder))
        return;
    if (count->listed && is_listed(count->listed, uri)) {
        count->still_there++;
        return;
    }
    count->missing_rows += ledger_stored(entry);
    if (!count->missing_uri && ledger_stored(entry))
        count->missing_uri = heap_format("%s", uri);
}

/* A location that is gone is more often a lost mount than an emptied table, so the index is left as it is. */
void pass_miss_location(struct pass *pass)
{
    struct refresher *refresher = pass->refresher;
    const char *root = refresher->recipe.source.root;
    bool streaming = refresher->mode == REFRESHER_STREAMING;
    struct count count = {0};
    ledger_each(refresher->job, count_file, &count);
    free(count.missing_uri);
    pass->partial = true;
    if (!count.missing_rows && (streaming || !refresher->location.st_mode)) {
        refresher_notice(refresher, "the table's location %s does not exist yet", root);
        return;
    }
    refresher_hold(refresher,
                   heap_format("the table's location %s does not exist, so the index is left as it is; if "
                               "the table really is empty now, create the folder",
                               root));
    if (!refresher->missed_at)
        refresher->missed_at = monotonic_ms();
    if (streaming)
        return;
    /* Whoever now creates the folder follows that advice. */
    struct mounts recorded = {0};
    mounts_load(&recorded, refresher->job);
    pass->uncommitted = mounts_forget_folder(refresher->job, &recorded, root);
    mounts_release(&recorded);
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
    if (!file_uri_is_within(mount.uri, listed->mounts.items[0].uri) || !mount_is_replaced(&mount))
        return false;
    /* As in pass_miss_location; but a stream may also have looked between the two steps of an exchange. */
    if (refresher->missed_at && monotonic_ms() - refresher->missed_at > FILE_STILL_MS)
        mount.inode = 0;
    struct count count = {.listed = listed, .folder = mount.uri};
    ledger_each(refresher->job, count_file, &count);
    char *loss = count.missing_uri && !count.still_there
                     ? mount_find_loss(&mount, !has_task_within(pass, mount.uri), count.missing_uri)
                     : NULL;
    bool lost = loss != NULL;
    if (lost) {
        char *path = file_uri_path(mount.uri);
        refresher_hold(refresher,
                       heap_format("%s %s, so the index is left as it is; bring the files back, or delete "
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

static void remove_unless_listed(void *context, const char *uri, const struct ledger_entry *entry)
{
    const struct removing *removing = context;
    const struct path_list *links = &removing->listed->dangling;
    if (is_listed(removing->listed, uri))
        return;
    for (size_t i = 0; i < links->count && !removing->pass->refresher->forced; i++) {
        if (ledger_stored(entry) && file_uri_is_within(uri, links->paths[i])) {
            removing->rows_behind[i] += ledger_stored(entry);
            return;
        }
    }
    pass_add_task(removing->pass, (struct file_task){.uri = heap_format("%s", uri), .before = *entry});
}

static void tell_of_link(struct pass *pass, const char *uri, uint64_t rows)
{
    struct refresher *refresher = pass->refresher;
    char *path = file_uri_path(uri);
    if (rows && !refresher->held)
        refresher_hold(refresher,
                       heap_format("the target of the link %s is not there, so its rows (%" PRIu64 ") are "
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
    struct removing removing = {pass, listed, heap_zeroed(listed->dangling.count + 1, sizeof(uint64_t))};
    ledger_each(refresher->job, remove_unless_listed, &removing);
    for (size_t i = 0; i < listed->dangling.count; i++)
        tell_of_link(pass, listed->dangling.paths[i], removing.rows_behind[i]);
    free(removing.rows_behind);
    free(refresher->doubt);
    refresher->doubt = NULL;
    /* The checkpoint may have been lost along with the mount. */
    if (!listed->file_count && !pass->task_count && !recorded->count && !refresher->forced) {
        refresher->doubt = heap_format("the table's location %s is empty", refresher->recipe.source.root);
        return;
    }
    if (listed->dangling.count && !refresher->forced) {
        char *path = file_uri_path(listed->dangling.paths[0]);
        refresher->doubt = heap_format("the target of the link %s is not there", path);
        free(path);
    }
    pass->uncommitted = mounts_save(refresher->job, &listed->mounts, recorded, !refresher->held);
    refresher->location_is_sound = true;
}

void pass_plan_removals(struct pass *pass, struct listed *listed)
{
    struct refresher *refresher = pass->refresher;
    struct mounts recorded = {0};
    bool lost = false;
    qsort(listed->files, listed->file_count, sizeof *listed->files, compare_hashes);
    mounts_load(&recorded, refresher->job);
    for (size_t i = 0; i < recorded.count && !lost && !refresher->forced; i++)
        lost = is_lost(pass, listed, recorded.items[i]);
    refresher->missed_at = 0;
    if (lost) {
        pass_drop_tasks(pass);
        pass->partial = true;
    } else {
        add_removals(pass, listed, &recorded);
    }
    mounts_release(&recorded);
}
