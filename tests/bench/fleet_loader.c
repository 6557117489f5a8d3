#include "tests/bench/fleet_loader.h"

#include "tests/support/support.h"

/* The cluster manager applies requests that wait together in fewer steps. */
#define CREATED_AT_ONCE 20

static void create_indices(struct sandbox *box, int count, int streams)
{
    struct http_client *http = CLIENT(box, "cluster.timeout=10m");
    for (int next = 0; next < count;) {
        struct http_request requests[CREATED_AT_ONCE];
        struct http_reply replies[CREATED_AT_ONCE];
        size_t batch = 0;
        for (; batch < CREATED_AT_ONCE && next < count; next++) {
            const char *name = sandbox_text(box, "n%06d", next);
            const char *options = sandbox_text(box, "%s,\"checkpoint_location\":\"s3://checkpoints/%s\"",
                                               next < streams ? AUTO_OPTIONS : MANUAL_OPTIONS, name);
            requests[batch++] = (struct http_request){
                .method = "PUT",
                .path = sandbox_text(box, "/%s?wait_for_active_shards=0", sandbox_index(box, name)),
                .body = plant_body(box, name, options)};
        }
        http_send_all(replies, http, requests, batch);
        for (size_t i = 0; i < batch; i++) {
            ASSERT_OK(replies[i].status - 200, &replies[i].error);
            http_reply_free(&replies[i]);
        }
    }
}

void load_fleet(struct sandbox *box, int indices, int entries)
{
    int streams = indices / 2, failed = indices / 10;
    if (test_node_is_ours())
        os_ok(box, "PUT", "{\"persistent\":{\"cluster.max_shards_per_node\":10000}}", "/_cluster/settings");
    create_indices(box, indices, streams + failed);
    plant_entries(box, 0, streams, "{\"state\":\"refreshing\"}");
    plant_entries(box, streams, streams + failed,
                  "{\"state\":\"failed\",\"error\":\"blocked by: [TOO_MANY_REQUESTS/12/disk usage exceeded "
                  "flood-stage watermark, index has read-only-allow-delete block]\"}");
    plant_entries(box, streams + failed, entries, "{}");
    WAIT_WITHIN(10 * WAIT_LIMIT_MS,
                text_equal(dig_text(os_ok(box, "GET", NULL, "/_cluster/health/flint_%s_*", box->datasource),
                                    "status"),
                           "green"));
    sandbox_option(box, "watch.stale_after=1d");
}
