/* Runs as others see them: starting, reading, stopping and retrying. The process itself is runner.c. */
#include "core/run/run.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/run/journal.h"

/* A run is removed when it is both beyond the newest of these and older than this. */
#define RUNS_KEPT 200
#define RUNS_KEPT_MS DAY_MS

static char *run_file(const struct settings *settings, const char *id, const char *name)
{
    return xasprintf("%s/runs/%s/%s", settings->state_dir, id, name);
}

int run_permitted(const struct settings *settings, struct error *err)
{
    if (settings->cluster.read_only)
        return error_set(err, ERROR_READ_ONLY, "read-only mode is on, so nothing was changed");
    return 0;
}

static json_t *input_new(const struct settings *settings, const char *id, const struct batch *batch)
{
    json_t *plans = json_array();
    for (size_t i = 0; i < batch->count; i++)
        json_array_append_new(plans, batch->plans[i]->verdict == PLAN_READY ? plan_to_json(batch->plans[i])
                                                                            : json_null());
    return json_pack("{s:o,s:{s:s,s:o}}", "settings", settings_to_json(settings), "task", "id", id, "plans",
                     plans);
}

int run_start(char id[RANDOM_ID_SIZE], const struct settings *settings, const struct batch *batch,
              struct error *err)
{
    if (run_permitted(settings, err) < 0)
        return -1;
    random_id(id);
    char *folder = run_folder(settings, id);
    char *lock_path = run_file(settings, id, "lock");
    json_t *input = input_new(settings, id, batch);
    int lock_fd = file_lock(lock_path, err);
    int rc = lock_fd < 0 ? -1 : journal_create(folder, settings, batch, err);
    if (rc == 0)
        rc = process_detach(RUN_ROLE, input, folder, lock_fd, err);
    if (rc < 0) {
        IGNORE_FAILURE(folder_remove(folder, NULL)); /* it is pruned later */
        error_prefix(err, "the plan could not be started");
    }
    if (lock_fd >= 0)
        close(lock_fd);
    json_decref(input);
    free(lock_path);
    free(folder);
    return rc;
}

int run_read(struct run_status *out, const struct settings *settings, const char *id, struct error *err)
{
    struct journal_reader *reader;
    if (journal_reader_new(&reader, settings, id, err) < 0)
        return -1;
    journal_read(reader, NULL, NULL);
    *out = *journal_status(reader);
    *journal_status(reader) = (struct run_status){0};
    journal_reader_free(reader);
    return 0;
}

bool run_item_is_done(const struct run_item *item)
{
    return (item->phase == RUN_ENDED || item->phase == RUN_SKIPPED) && item->result == RESULT_DONE;
}

const char *run_item_word(const struct run_item *item)
{
    static const char *const words[] = {
        [RUN_WAITING] = "waiting", [RUN_RUNNING] = "running", [RUN_SKIPPED] = "skipped"};
    return item->phase == RUN_ENDED ? result_name(item->result) : words[item->phase];
}

char *run_tally(const struct run_status *status)
{
    static const char *const order[] = {"done",    "failed",  "unknown", "refused",
                                        "running", "waiting", "skipped"};
    struct text_list parts = {0};
    for (size_t word = 0; word < COUNT_OF(order); word++) {
        size_t count = 0;
        for (size_t i = 0; i < status->count; i++)
            count += text_equal(run_item_word(&status->items[i]), order[word]);
        if (count > 0)
            text_list_take(&parts, xasprintf("%zu %s", count, order[word]));
    }
    char *tally = text_list_join(&parts, ", ");
    text_list_free(&parts);
    return tally;
}

struct dated_run {
    char id[RANDOM_ID_SIZE];
    int64_t started_ns;
};

static int newest_first(const void *a, const void *b)
{
    int64_t first = ((const struct dated_run *)a)->started_ns;
    int64_t second = ((const struct dated_run *)b)->started_ns;
    return (first < second) - (first > second);
}

/* A run's lock file is made when it starts and never written, so it dates the run without a read. */
MUST_CHECK static int list_dated(struct dated_run **out, size_t *count, const struct settings *settings,
                                 struct error *err)
{
    struct text_list names = {0};
    char *runs = run_folder(settings, "");
    int rc = folder_list(&names, runs, err);
    for (size_t i = 0; i < names.count; i++) {
        char *lock_path = run_file(settings, names.items[i], "lock");
        struct stat status;
        if (random_id_valid(names.items[i]) && stat(lock_path, &status) == 0) {
            struct dated_run *run = ARRAY_PUSH(*out, *count);
            text_copy(run->id, sizeof run->id, names.items[i]);
            run->started_ns = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
        }
        free(lock_path);
    }
    if (*count > 0)
        qsort(*out, *count, sizeof **out, newest_first);
    text_list_free(&names);
    free(runs);
    return rc;
}

int run_list_read(struct run_list *out, const struct settings *settings, size_t limit, struct error *err)
{
    struct dated_run *runs = NULL;
    size_t count = 0;
    *out = (struct run_list){0};
    int rc = list_dated(&runs, &count, settings, err);
    for (size_t i = 0; i < count && out->count < limit; i++) {
        struct run_status status;
        if (run_read(&status, settings, runs[i].id, NULL) < 0)
            continue;
        if (text_equal(status.cluster, settings->cluster.url))
            *ARRAY_PUSH(out->items, out->count) = status;
        else
            run_status_clear(&status);
    }
    free(runs);
    return rc;
}

void run_list_free(struct run_list *list)
{
    if (!list)
        return;
    for (size_t i = 0; i < list->count; i++)
        run_status_clear(&list->items[i]);
    free(list->items);
    *list = (struct run_list){0};
}

void run_prune(const struct settings *settings)
{
    struct dated_run *runs = NULL;
    size_t count = 0;
    IGNORE_FAILURE(list_dated(&runs, &count, settings, NULL)); /* the next run tries again */
    for (size_t i = RUNS_KEPT; i < count; i++) {
        if (clock_now_ms() - runs[i].started_ns / 1000000 < RUNS_KEPT_MS)
            continue;
        char *folder = run_folder(settings, runs[i].id);
        if (!process_is_alive(folder))
            IGNORE_FAILURE(folder_remove(folder, NULL)); /* the next run tries again */
        free(folder);
    }
    free(runs);
}

int run_stop(const struct settings *settings, const char *id, struct error *err)
{
    struct run_status status;
    if (run_permitted(settings, err) < 0 || run_read(&status, settings, id, err) < 0)
        return -1;
    char *path = run_file(settings, id, RUN_STOP_FILE);
    char *folder = run_folder(settings, id);
    int rc = status.alive ? file_append_line(path, "", false, err) : 0;
    /* A full disk must not keep a run from being stopped. */
    if (rc < 0 && process_signal(folder, SIGTERM))
        rc = 0;
    free(folder);
    free(path);
    run_status_clear(&status);
    return rc;
}

MUST_CHECK static int check_retry(const struct run_status *status, const struct settings *settings,
                                  struct error *err)
{
    if (status->alive)
        return error_set(err, ERROR_REFUSED, "plan %s is still running; wait for it, or stop it first",
                         status->id);
    if (!text_equal(status->cluster, settings->cluster.url))
        return error_set(err, ERROR_REFUSED, "plan %s ran on %s, not on %s", status->id, status->cluster,
                         settings->cluster.url);
    /* Every other plan is made from what it finds, and so sees what the first try did. */
    for (const struct run_item *item = status->items; item < status->items + status->count; item++)
        if (item->operation->repeats_badly && item->phase == RUN_ENDED && item->result == RESULT_UNKNOWN)
            return error_set(err, ERROR_REFUSED,
                             "plan %s may have added its rows to %s: look at the table, and give the INSERT "
                             "again if they are missing",
                             status->id, item->index);
    return 0;
}

int run_retry_requests(struct request **out, size_t *count, const struct settings *settings, const char *id,
                       struct error *err)
{
    struct journal_reader *reader;
    if (journal_reader_new(&reader, settings, id, err) < 0)
        return -1;
    journal_read(reader, NULL, NULL);
    const struct run_status *status = journal_status(reader);
    struct request *requests = NULL;
    size_t found = 0;
    int rc = check_retry(status, settings, err);
    for (size_t i = 0; rc == 0 && i < status->count; i++)
        if (!run_item_is_done(&status->items[i]))
            rc = batch_request_from_json(ARRAY_PUSH(requests, found), journal_request(reader, i), err);
    journal_reader_free(reader);
    if (rc < 0) {
        for (size_t i = 0; i < found; i++)
            request_clear(&requests[i]);
        free(requests);
        return -1;
    }
    *out = requests;
    *count = found;
    return 0;
}
