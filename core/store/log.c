#include "core/store/log.h"

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/store/document.h"
#include "core/store/request.h"

#define KEYWORD(name) "\"" name "\":{\"type\":\"keyword\"},"
#define DATE(name) "\"" name "\":{\"type\":\"date\",\"format\":\"strict_date_time||epoch_millis\"},"

/* clang-format off */
static const char log_fields[] = "{"
    KEYWORD("version") KEYWORD("type") KEYWORD("state") KEYWORD("statementId") KEYWORD("applicationId")
    KEYWORD("sessionId") KEYWORD("sessionType") KEYWORD("lang") KEYWORD("dataSourceName") KEYWORD("jobId")
    KEYWORD("queryId") KEYWORD("excludeJobIds") DATE("submitTime") DATE("lastUpdateTime")
    "\"error\":{\"type\":\"text\"},\"query\":{\"type\":\"text\"}}";
/* clang-format on */

#define VISIBILITY_ATTEMPTS 10
#define VISIBILITY_PAUSE_MS 200

struct record record_new(const json_t *document)
{
    json_t *source = json_at(document, "_source");
    return (struct record){entry_new(document), json_is_object(source) ? json_incref(source) : json_object()};
}

void record_clear(struct record *record)
{
    entry_unref(record->entry);
    json_decref(record->source);
    *record = (struct record){0};
}

int log_list(json_t **out, struct http_client *http, struct error *err)
{
    return http_json(out, http, "GET",
                     "/" LOG_PREFIX
                     "*?expand_wildcards=all&filter_path=*.settings.index.uuid,*.settings.index.blocks",
                     NULL, err);
}

int log_ensure(struct http_client *http, const char *log, struct error *err)
{
    return store_ensure_index(http, log, log_fields, err);
}

MUST_CHECK static int count_visible(int64_t *count, struct http_client *http, const char *log,
                                    struct error *err)
{
    json_t *reply = NULL;
    if (store_request(&reply, http, "GET", log, "/_search?size=0&terminate_after=1", NULL, err) < 0)
        return -1;
    *count = json_int_at(reply, "hits.total.value", 0);
    json_decref(reply);
    return 0;
}

bool log_shows_documents(struct http_client *http, const char *log)
{
    int64_t visible = 0;
    struct error ignored;
    return count_visible(&visible, http, log, &ignored) == 0 && visible > 0;
}

/* 0 if this user may not know: then a create-only write is what finds out. */
static int64_t count_stored(struct http_client *http, const char *log)
{
    json_t *reply = NULL;
    struct error ignored;
    IGNORE_FAILURE(store_request(&reply, http, "GET", log,
                                 "/_stats/docs?filter_path=_all.primaries.docs.count", NULL,
                                 &ignored)); /* then it is 0 */
    int64_t count = json_int_at(reply, "_all.primaries.docs.count", 0);
    json_decref(reply);
    return count;
}

int log_check_visible(struct http_client *http, const char *log, struct error *err)
{
    /* A new document is counted as stored before the next refresh lets a search see it. */
    for (int attempt = 0; attempt < VISIBILITY_ATTEMPTS; attempt++) {
        clock_sleep_ms(attempt ? VISIBILITY_PAUSE_MS : 0);
        int64_t visible = 0;
        if (count_visible(&visible, http, log, err) < 0)
            return err->kind == ERROR_NOT_FOUND ? 0 : -1;
        if (visible > 0 || count_stored(http, log) == 0)
            return 0;
    }
    return error_set(err, ERROR_FORBIDDEN,
                     "%s holds documents but shows none: it is a protected system index", log);
}

int log_read(struct record *out, struct http_client *http, const char *log, const char *id, struct error *err)
{
    json_t *document = NULL;
    if (document_get(&document, http, log, id, err) < 0)
        return -1;
    *out = document ? record_new(document) : (struct record){0};
    json_decref(document);
    return 0;
}

static void record_advance(struct record *record, const struct document_change *change, json_t *item)
{
    struct record next = {0};
    if (change->source) {
        json_t *source = record->source ? json_copy(record->source) : json_object();
        json_object_update_new(source, json_deep_copy(change->source));
        json_object_set_new(item, "_source", source);
        next = record_new(item);
    }
    record_clear(record);
    *record = next;
}

/* After a lost reply: 1 if the change is there, and then `record` has it; 0 if it is not; -1 if that is
 * unknown. */
static int read_back(struct record *record, struct http_client *http, const struct document_change *change,
                     const char *txn)
{
    struct record now;
    struct error unread;
    if (log_read(&now, http, change->index, change->id, &unread) < 0)
        return -1;
    bool applied = change->source ? now.entry && text_equal(now.entry->txn, txn) : !now.entry;
    record_clear(applied ? record : &now);
    if (applied)
        *record = now;
    return applied;
}

/* The same conditional change is safe to send again: at most one copy can apply. */
MUST_CHECK static int apply(struct record *record, struct http_client *http, struct document_change change,
                            const char *txn, struct error *err)
{
#ifdef FLINTOP_TEST_UNCONDITIONAL
    /* Only to show that the fault tests notice. */
    change.primary_term = 0;
    change.action = text_equal(change.action, "create") ? "index" : change.action;
#endif
    bool in_doubt = false;
    for (int attempt = 0; attempt < STORE_ATTEMPTS; attempt++) {
        store_back_off(attempt);
        json_t *item = NULL;
        if (document_change(&item, http, &change, err) == 0) {
            record_advance(record, &change, item);
            json_decref(item);
            return 0;
        }
        in_doubt = in_doubt || err->kind == ERROR_UNREACHABLE;
        int applied = in_doubt ? read_back(record, http, &change, txn) : 0;
        if (applied > 0)
            return 0;
        if (applied == 0 && (err->kind == ERROR_CONFLICT || err->kind == ERROR_NOT_FOUND))
            return error_set(err, ERROR_CONFLICT, "somebody else changed the entry first");
        if (!in_doubt)
            return error_prefix(err, "cannot write the entry");
        if (applied < 0 && attempt > 0)
            break;
    }
    err->kind = ERROR_UNREACHABLE;
    return error_prefix(err, "a write to the entry was not confirmed");
}

/* A NULL `patch` deletes. */
MUST_CHECK static int change_entry(struct record *record, struct http_client *http, const struct entry *was,
                                   const struct entry_patch *patch, struct error *err)
{
    if (!was)
        return error_set(err, ERROR_NOT_FOUND, "there is no entry to change");
    if (record->entry && was->primary_term <= 0)
        return error_set(err, ERROR_MALFORMED, "the entry came without the numbers that guard a write");
    char txn[RANDOM_ID_SIZE];
    random_id(txn);
    json_t *source = patch ? patch_complete(patch, record->source, was, txn) : NULL;
    /* A refresh is slow, so only a write that may end an operation asks for one: a listing must show it. */
    struct document_change change = {.action = !record->entry ? "create"
                                               : patch        ? "update"
                                                              : "delete",
                                     .index = was->log,
                                     .id = was->id,
                                     .seq_no = was->seq_no,
                                     .primary_term = was->primary_term,
                                     .source = source,
                                     .refresh = !patch || patch_may_end_operation(patch)};
    struct entry *kept = entry_ref(record->entry);
    int rc = apply(record, http, change, txn, err);
    entry_unref(kept);
    json_decref(source);
    return rc;
}

int log_create(struct record *out, struct http_client *http, const char *log, const char *id,
               const struct entry_patch *patch, struct error *err)
{
    *out = (struct record){0};
    return change_entry(out, http, &(struct entry){.log = log, .id = id}, patch, err);
}

int log_update(struct record *record, struct http_client *http, const struct entry_patch *patch,
               struct error *err)
{
    return change_entry(record, http, record->entry, patch, err);
}

int log_remove(struct record *record, struct http_client *http, struct error *err)
{
    return change_entry(record, http, record->entry, NULL, err);
}
