#include "tests/support/watching.h"

#include <stdlib.h>

#include "tests/support/opensearch.h"

#define ENTRIES_PER_REQUEST 5000

const char *plant_meta(struct sandbox *box, const char *name, const char *options)
{
    return sandbox_text(box,
                        "{\"version\":\"1.0.0\",\"kind\":\"covering\",\"name\":\"%s\",\"latestId\":\"%s\","
                        "\"source\":\"%s.default.people\",\"options\":{%s},\"properties\":{},"
                        "\"indexedColumns\":[{\"columnName\":\"name\",\"columnType\":\"string\"},"
                        "{\"columnName\":\"age\",\"columnType\":\"int\"}]}",
                        name, os_entry_id(box, sandbox_index(box, name)), box->datasource, options);
}

const char *plant_body(struct sandbox *box, const char *name, const char *options)
{
    return sandbox_text(box,
                        "{\"settings\":{\"number_of_replicas\":0},\"mappings\":{\"_meta\":%s,\"properties\":"
                        "{\"name\":{\"type\":\"keyword\"},\"age\":{\"type\":\"integer\"}}}}",
                        plant_meta(box, name, options));
}

const char *plant_index(struct sandbox *box, const char *name, const char *options)
{
    const char *index = sandbox_index(box, name);
    os_ok(box, "PUT", plant_body(box, name, options), "/%s", index);
    return index;
}

const char *plant(struct sandbox *box, const char *name, const char *options, const char *fields)
{
    const char *index = plant_index(box, name, options);
    os_entry_put(box, index, "%s", fields);
    return index;
}

const char *aged_fields(struct sandbox *box, const char *state, int64_t age_ms)
{
    return sandbox_text(box, "{\"state\":\"%s\",\"lastUpdateTime\":%lld}", state,
                        (long long)(test_now_ms() - age_ms));
}

static void add_entry(struct buffer *body, struct sandbox *box, json_t *entry, int number)
{
    char *name = xasprintf("flint_%s_default_n%06d", box->datasource, number), *id = name_to_entry_id(name);
    json_set_text(entry, "latestId", id);
    char *text = json_compact(entry);
    buffer_printf(body, "{\"index\":{\"_id\":\"%s\"}}\n%s\n", id, text);
    free(text);
    free(id);
    free(name);
}

void plant_entries(struct sandbox *box, int first, int end, const char *fields)
{
    os_log_create(box);
    json_t *entry =
        sandbox_json(box,
                     "{\"version\":\"1.1\",\"latestId\":\"\",\"type\":\"flintindexstate\","
                     "\"state\":\"active\",\"applicationId\":\"00f5k2q8v1n3m709\","
                     "\"jobId\":\"00g7c4h6t2p9r10b\",\"dataSourceName\":\"%s\",\"jobStartTime\":0,"
                     "\"lastRefreshStartTime\":0,\"lastRefreshCompleteTime\":0,"
                     "\"lastUpdateTime\":%lld,\"error\":\"\"}",
                     box->datasource, (long long)test_now_ms());
    json_object_update(entry, sandbox_json(box, "%s", fields));
    while (first < end) {
        struct buffer body = {0};
        for (int i = 0; i < ENTRIES_PER_REQUEST && first < end; i++)
            add_entry(&body, box, entry, first++);
        const json_t *reply =
            os_ok(box, "POST", buffer_text(&body), "/%s/_bulk?filter_path=errors&refresh=%s", box->log,
                  first < end ? "false" : "true");
        buffer_free(&body);
        assert_true(json_is_false(dig(reply, "errors")));
    }
}

static void close_polling(void *item)
{
    struct polling *polling = item;
    snapshot_unref(polling->snapshot);
    poller_free(polling->poller);
    free(polling);
}

struct polling *polling_open(struct sandbox *box, struct http_client *http)
{
    struct polling *polling = xcalloc(1, sizeof *polling);
    *polling = (struct polling){.box = box, .poller = poller_new(http, true)};
    return sandbox_keep(box, polling, close_polling);
}

const struct snapshot *polling_next(struct polling *polling)
{
    struct snapshot *fresh = NULL;
    struct error err;
    ASSERT_OK(poller_poll(&fresh, polling->poller, false, &err), &err);
    polling->published = fresh != NULL;
    if (fresh) {
        snapshot_unref(polling->snapshot);
        polling->snapshot = fresh;
    }
    return polling->snapshot;
}

static void release_snapshot(void *snapshot)
{
    snapshot_unref(snapshot);
}

const struct snapshot *look_once(struct sandbox *box, struct http_client *http)
{
    struct snapshot *snapshot = NULL;
    struct error err;
    ASSERT_OK(snapshot_read(&snapshot, http, &err), &err);
    return sandbox_keep(box, snapshot, release_snapshot);
}

const struct snapshot *look_own(struct sandbox *box)
{
    return look_once(box, OWN_CLIENT(box, NULL));
}

const struct snapshot_row *seen_row(const struct snapshot *snapshot, const char *index)
{
    for (size_t i = 0; snapshot && i < snapshot->row_count; i++)
        if (text_equal(snapshot->rows[i].index.name, index))
            return &snapshot->rows[i];
    return NULL;
}

const char *seen_condition(const struct snapshot *snapshot, const char *index)
{
    const struct snapshot_row *row = seen_row(snapshot, index);
    return row ? condition_name(row->verdict.condition) : "absent";
}

const char *seen_banners(struct sandbox *box, const struct snapshot *snapshot)
{
    const char *text = "";
    for (size_t i = 0; i < snapshot->banner_count; i++)
        text = sandbox_text(box, "%s%s\n", text, snapshot->banners[i].text);
    return text;
}
