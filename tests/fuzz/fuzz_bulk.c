/* A row's id, then the cluster's answers to a batch. It succeeds only if each row was acknowledged. */
#include "core/store/bulk_batch.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

static bool never(void *context)
{
    (void)context;
    return false;
}

/* Pairs each item of the request with the result in its place, and notes the ids of those that succeeded. */
static void note_acknowledged(json_t *ids, const struct world_answer *answer)
{
    struct http_reply reply = {0};
    json_t *root = NULL;
    buffer_add(&reply.body, answer->body);
    IGNORE_FAILURE(http_reply_json(&root, &reply, NULL));
    size_t position = 0;
    for (const char *line = answer->request_body; *line; line = strchr(line, '\n') + 1) {
        json_t *item = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL);
        const char *action = json_object_iter_key(json_object_iter(item));
        if (action) {
            json_t *results = json_array_get(json_at(root, "items"), position++);
            const json_t *result = json_at(results, action)
                                       ? json_at(results, action)
                                       : json_object_iter_value(json_object_iter(results));
            int64_t status = json_int_at(result, "status", 0);
            if (!json_at(result, "error") &&
                (status / 100 == 2 || (status == 404 && text_equal(action, "delete"))))
                json_set_bool(ids, json_text_at(json_at(item, action), "_id"), true);
        }
        json_decref(item);
    }
    json_decref(root);
    http_reply_free(&reply);
}

static void check_acknowledged(const char *const *sent, size_t sent_count)
{
    json_t *ids = json_object();
    size_t count = 0;
    const struct world_answer *answers = world_answers(&count);
    for (size_t i = 0; i < count; i++)
        if (answers[i].given && answers[i].status / 100 == 2)
            note_acknowledged(ids, &answers[i]);
    for (size_t i = 0; i < sent_count; i++)
        REQUIRE(json_object_get(ids, sent[i]));
    json_decref(ids);
}

void fuzz_one(char *text, size_t size)
{
    const char *ids[] = {fuzz_take_line(&text, &size), "second", "third", "deleted"};
    struct bulk_batch batch = {0};
    struct error err = {0};
    if (bulk_batch_add(&batch, ids[0], "{}", 2, true, &err) < 0) {
        REQUIRE(batch.body.length == 0);
        return;
    }
    for (size_t i = 1; i < COUNT_OF(ids); i++)
        REQUIRE(bulk_batch_add(&batch, ids[i], i + 1 < COUNT_OF(ids) ? "{}" : NULL, 2, false, NULL) == 0);
    world_script(text, size);
    struct bulk_shared shared = {.alias = (char[]){"alias"}};
    const struct bulk_connection connection = {.http = world_client(), .shared = &shared, .stopping = never};
    if (bulk_batch_send(&batch, &connection, &err) == 0)
        check_acknowledged(ids, COUNT_OF(ids));
    else
        fuzz_check_error(&err);
    buffer_free(&batch.body);
}
