#include "lib/refresh/reconcile.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "lib/documents/document.h"
#include "lib/refresh/file_record.h"

struct account {
    struct document_id id;
    uint64_t documents;
};

struct accounts {
    bool numbered;
    struct account *items;
    size_t count;
};

static void add_documents(void *context, const char *uri, const struct file_record *record)
{
    (void)uri;
    *(uint64_t *)context += file_record_stored(record);
}

static void add_account(void *context, const char *uri, const struct file_record *record)
{
    struct accounts *accounts = context;
    *ARRAY_PUSH(accounts->items, accounts->count) =
        (struct account){document_id_of(uri, accounts->numbered), record->documents};
}

static int compare_id(const void *id, const void *account)
{
    return strncmp(id, ((const struct account *)account)->id.text, DOCUMENT_ID_STEM);
}

static int compare_accounts(const void *a, const void *b)
{
    return compare_id(((const struct account *)a)->id.text, b);
}

static bool is_accounted_for(const char *id, void *context)
{
    const struct accounts *accounts = context;
    struct account *account = bsearch(id, accounts->items, accounts->count, sizeof *account, compare_id);
    if (!account)
        return false;
    uint64_t number =
        accounts->numbered && id[DOCUMENT_ID_STEM] ? strtoull(id + DOCUMENT_ID_STEM + 1, NULL, 10) : 0;
    return number < account->documents && strcmp(id, document_id_at(&account->id, number)) == 0;
}

static int sweep(struct flintop_job *job, bool numbered)
{
    struct accounts accounts = {numbered, xcalloc(1, sizeof(struct account)), 0};
    file_record_each(job, add_account, &accounts);
    qsort(accounts.items, accounts.count, sizeof *accounts.items, compare_accounts);
    int result = job->host->sweep_rows(job, is_accounted_for, &accounts);
    free(accounts.items);
    return result;
}

int reconcile_index(struct flintop_job *job, bool numbered, struct deletions *deletions, uint64_t *missing)
{
    uint64_t expected = 0, found = 0;
    file_record_each(job, add_documents, &expected);
    if (job->host->count_rows(job, &found) < 0)
        return -1;
    if (found != expected) {
        uint64_t before = found;
        if (sweep(job, numbered) < 0 || job->host->count_rows(job, &found) < 0)
            return -1;
        deletions_add(deletions, job, DELETION_STRAY, NULL, before > found ? before - found : 0);
        deletions->unconfirmed = false;
    }
    *missing = found < expected ? expected - found : 0;
    return 0;
}

int reconcile_count_surplus(struct flintop_job *job, uint64_t *surplus)
{
    uint64_t expected = 0, found = 0;
    file_record_each(job, add_documents, &expected);
    if (job->host->count_rows(job, &found) < 0)
        return -1;
    *surplus = found > expected ? found - expected : 0;
    return 0;
}
