/* Rows on their way to real OpenSearch; prepared answers stand in only for faults it will not show. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/encoding.h"
#include "core/store/bulk.h"
#include "core/store/fence.h"
#include "tests/support/canned.h"
#include "tests/support/client.h"
#include "tests/support/nginx.h"
#include "tests/support/opensearch.h"

#define CREATED "{\"index\":{\"status\":201}}"
#define REJECTED "{\"index\":{\"status\":429,\"error\":{\"type\":\"rejected_execution_exception\"}}}"

static const char *alias_of(struct sandbox *box)
{
    return sandbox_index(box, "alias%2c");
}

static const char *create_index(struct sandbox *box)
{
    const char *index = sandbox_index(box, "rows");
    os_ok(box, "PUT",
          sandbox_text(
              box,
              "{\"aliases\":{\"%s\":{}},\"settings\":{\"number_of_replicas\":0,\"refresh_interval\":-1},"
              "\"mappings\":{\"dynamic\":false,\"properties\":{\"n\":{\"type\":\"integer\"}}}}",
              alias_of(box)),
          "/%s", index);
    return index;
}

static void release(void *bulk)
{
    bulk_free(bulk);
}

static struct bulk *open_stoppable(struct sandbox *box, bool (*stopping)(void *context), void *context)
{
    struct bulk *bulk = NULL;
    struct error err;
    ASSERT_OK(bulk_new(&bulk, SETTINGS(box, NULL), sandbox_index(box, "rows"), alias_of(box),
                       (struct bulk_hooks){.context = context, .stopping = stopping}, &err),
              &err);
    return sandbox_keep(box, bulk, release);
}

static struct bulk *open_bulk(struct sandbox *box)
{
    return open_stoppable(box, NULL, NULL);
}

static int write_rows(struct bulk *bulk, int count, int padding, struct error *err)
{
    int rc = 0;
    for (int i = 0; i < count && rc == 0; i++) {
        char id[16];
        snprintf(id, sizeof id, "%d", i);
        char *row = xasprintf("{\"n\":%d,\"pad\":\"%*s\"}", i, padding, "");
        rc = bulk_write(bulk, id, row, strlen(row), err);
        free(row);
    }
    return rc < 0 ? -1 : bulk_flush(bulk, err);
}

static bool is_tenth(const char *id, void *seen)
{
    ++*(int *)seen;
    return strtol(id, NULL, 10) % 10 == 0;
}

static void writes_counts_and_sweeps_many_rows(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    struct error err;
    struct bulk *killed = open_bulk(box);
    ASSERT_OK(write_rows(killed, 5500, 150, &err), &err);
    assert_int_equal(bulk_rows_written(killed), 5500);

    struct bulk *next = open_bulk(box);
    uint64_t count = 0;
    ASSERT_OK(bulk_count(&count, next, &err), &err);
    assert_int_equal(count, 5500);
    int seen = 0;
    ASSERT_OK(bulk_sweep(next, is_tenth, &seen, &err), &err);
    assert_int_equal(seen, 5500);
    ASSERT_OK(bulk_publish(next, &err), &err);
    assert_int_equal(dig_int(os_ok(box, "GET", NULL, "/%s/_count", index), "count"), 550);
}

static void odd_ids_arrive_whole_and_bad_rows_are_refused(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    struct error err;
    const char *odd = "a\"}}\n{\"delete\":{\\ \xc3\xa9";
    struct bulk *bulk = open_bulk(box);
    ASSERT_OK(bulk_write(bulk, odd, " {}\n", 4, &err), &err);
    ASSERT_OK(bulk_delete(bulk, "never-there", &err), &err);
    ASSERT_OK(bulk_flush(bulk, &err), &err);

    const char *const cases[][3] = {
        {"", "{}", "1 to 512 bytes"},
        {sandbox_text(box, "%513d", 1), "{}", "1 to 512 bytes"},
        {"caf\xe9", "{}", "not UTF-8"},
        {"x", "{}\n{}", "one JSON object on one line"},
        {"x", "", "one JSON object"},
        {"x", "[1]", "one JSON object"},
        {"x", "{\"n\":\"many\"}", "row x: HTTP 400: mapper_parsing_exception"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bulk = open_bulk(box);
        IGNORE_FAILURE(bulk_write(bulk, cases[i][0], cases[i][1], strlen(cases[i][1]), NULL));
        assert_int_equal(bulk_flush(bulk, &err), -1);
        ASSERT_CONTAINS(err.message, cases[i][2]);
    }
    json_t *hits = os_documents(box, index);
    assert_int_equal(json_array_size(hits), 1);
    assert_string_equal(dig_text(hits, "0._id"), odd);
}

static void a_removed_alias_fences_every_call_and_creates_nothing(void **state)
{
    struct sandbox *box = *state;
    os_index_delete(box, create_index(box));
    struct error errors[5];
    uint64_t count = 0;
    int seen = 0;
    struct bulk *deleting = open_bulk(box);
    IGNORE_FAILURE(bulk_delete(deleting, "a", NULL));
    assert_int_equal(bulk_flush(deleting, &errors[0]), -1);
    assert_int_equal(write_rows(open_bulk(box), 1, 0, &errors[1]), -1);
    assert_int_equal(write_rows(open_bulk(box), 5000, 500, &errors[2]), -1);
    assert_int_equal(bulk_count(&count, open_bulk(box), &errors[3]), -1);
    assert_int_equal(bulk_sweep(open_bulk(box), is_tenth, &seen, &errors[4]), -1);
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        assert_int_equal(errors[i].kind, ERROR_NOT_FOUND);
    assert_int_equal(json_object_size(os_ok(box, "GET", NULL, "/*%s*", box->datasource)), 0);
}

static void a_row_from_a_clock_that_was_ahead_is_still_replaced(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    os_ok(box, "PUT", "{\"n\":7}", "/%s/_doc/0?version_type=external&version=9000000000000000", index);
    os_ok(box, "PUT", "{\"n\":7}", "/%s/_doc/x?version_type=external&version=9900000000000000", index);
    struct error err;
    struct bulk *bulk = open_bulk(box);
    ASSERT_OK(write_rows(bulk, 1, 0, &err), &err);
    ASSERT_OK(bulk_delete(bulk, "x", &err), &err);
    ASSERT_OK(bulk_delete(bulk, "never-there", &err), &err);
    ASSERT_OK(bulk_flush(bulk, &err), &err);
    json_t *hits = os_documents(box, index);
    assert_int_equal(json_array_size(hits), 1);
    assert_int_equal(dig_int(hits, "0._source.n"), 0);
    assert_int_equal(bulk_rows_deleted(bulk), 1);
}

static void a_fenced_job_cannot_renew_its_alias_and_a_renewed_one_can_be_fenced(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "rows");
    char random[RANDOM_ID_SIZE];
    random_id(random);
    const char *job = sandbox_text(box, "flintop-%s", random);
    os_ok(box, "PUT", sandbox_text(box, "{\"aliases\":{\"%s\":{}}}", job), "/%s", index);
    struct http_client *http = CLIENT(box, NULL);
    struct error err;
    ASSERT_OK(fence_renew(http, index, job, 1, &err), &err);
    assert_int_equal(os_status(box, "GET", NULL, "/%s/_alias/%s", index, job), 404);
    assert_int_equal(os_status(box, "GET", NULL, "/%s/_alias/%s.1", index, job), 200);
    ASSERT_OK(fence_remove(http, index, job, &err), &err);
    ASSERT_OK(fence_renew(http, index, job, 2, &err), &err);
    ASSERT_LACKS(sandbox_dump(box, os_ok(box, "GET", NULL, "/%s/_alias", index)), job);
}

static void blocks_fail_at_once_with_their_cause(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    struct error err;
    os_write_block(box, index, true);
    struct bulk *bulk = open_bulk(box);
    assert_int_equal(write_rows(bulk, 1, 0, &err), -1);
    ASSERT_CONTAINS(err.message, "FORBIDDEN/8");
    assert_int_equal(err.kind, ERROR_BLOCKED);
    os_write_block(box, index, false);
    assert_int_equal(write_rows(bulk, 1, 0, &err), -1); /* the first failure stands */
    assert_int_equal(bulk_rows_written(bulk), 0);
}

static void batches_are_split_for_a_small_proxy(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    nginx_start(box, &(struct nginx){.server = "client_max_body_size 40k;"});
    struct error err;
    ASSERT_OK(write_rows(open_bulk(box), 400, 1000, &err), &err);
    assert_int_equal(os_count(box, index), 400);
    assert_int_equal(write_rows(open_bulk(box), 1, 50000, &err), -1);
    ASSERT_CONTAINS(err.message, "row 0: ");
    ASSERT_CONTAINS(err.message, "HTTP 413");
}

static void batches_are_split_for_a_proxy_that_hangs_up_on_them(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box);
    nginx_start(box, &(struct nginx){.server = "if ($content_length ~ ^[2-9].....) { return 444; }"});
    struct error err;
    ASSERT_OK(write_rows(open_bulk(box), 220, 1000, &err), &err);
    assert_int_equal(os_count(box, index), 220);
    ASSERT_CONTAINS(nginx_requests(box), " 444\n");
}

static void a_rotated_password_does_not_end_the_job(void **state)
{
    struct sandbox *box = *state;
    CANNED(box, {401, ""}, {200, "{\"errors\":false,\"items\":[" CREATED "]}"});
    sandbox_option(box, "cluster.user=ops");
    sandbox_option(box,
                   sandbox_text(box, "cluster.password_command=cat %s", sandbox_write(box, "secret", "old")));
    struct bulk *bulk = open_bulk(box);
    sandbox_write(box, "secret", "new");
    struct error err;
    ASSERT_OK(write_rows(bulk, 1, 0, &err), &err);
}

static void only_rejected_items_are_sent_again(void **state)
{
    struct sandbox *box = *state;
    struct canned *server =
        CANNED(box, {CANNED_HANG_UP, ""},
               {200, "{\"errors\":true,\"items\":[" REJECTED "," CREATED "," REJECTED "]}"}, {503, ""},
               {200, "{\"errors\":false,\"items\":[" CREATED "," CREATED "]}"});
    struct error err;
    struct bulk *bulk = open_bulk(box);
    ASSERT_OK(write_rows(bulk, 3, 0, &err), &err);
    assert_int_equal(bulk_rows_written(bulk), 3);
    const char *last = canned_request(server, 3);
    assert_int_equal(count_in(last, "\"_id\""), 2);
    ASSERT_CONTAINS(last, "}}\n{\"n\":0,\"pad\":\"\"}\n{\"index\":{\"_id\":\"2\",");
    ASSERT_CONTAINS(last, "}}\n{\"n\":2,\"pad\":\"\"}\n");
}

static void success_needs_a_good_result_for_every_item(void **state)
{
    struct sandbox *box = *state;
    sandbox_option(box, "monitor.give_up_after=50ms");
    static const char *const cases[][2] = {
        {"{\"errors\":false,\"items\":[" CREATED "]}", "1 results for 2 rows"},
        {"{\"errors\":false,\"items\":[" CREATED ",{\"index\":{\"status\":400}}]}", "row 1: HTTP 400"},
        {"<html><title>Sign in</title>", "not JSON: Sign in"},
        {"{\"errors\":true,\"items\":[" REJECTED "," REJECTED "]}", "gave up after"},
        {"{\"items\":[" CREATED ",{\"index\":{\"status\":429,\"error\":{\"type\":\"cluster_block_exception\","
         "\"reason\":\"flood-stage\"}}}]}",
         "cannot write rows: HTTP 429: cluster_block_exception: flood-stage"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        CANNED(box, {200, cases[i][0]});
        assert_int_equal(write_rows(open_bulk(box), 2, 0, &err), -1);
        ASSERT_CONTAINS(err.message, cases[i][1]);
    }
}

#define PAGE(id) \
    "{\"_scroll_id\":\"s\",\"_shards\":{\"failed\":0},\"hits\":{\"total\":{\"value\":2},\"hits\":[" id "]}}"

static void a_sweep_that_misses_a_page_starts_again(void **state)
{
    struct sandbox *box = *state;
    struct canned *server =
        CANNED(box, {200, "{\"_shards\":{\"failed\":0}}"}, {200, PAGE("{\"_id\":\"10\"}")}, {200, PAGE("")},
               {200, "{}"}, {200, PAGE("{\"_id\":\"10\"},{\"_id\":\"20\"}")});
    struct error err;
    int seen = 0;
    ASSERT_OK(bulk_sweep(open_bulk(box), is_tenth, &seen, &err), &err);
    assert_int_equal(seen, 3);
    ASSERT_CONTAINS(canned_request(server, 5), "DELETE /_search/scroll");
}

static bool two_are_in_flight(void *server)
{
    return canned_requests(server) == 2;
}

static void two_connections_are_used_and_a_stop_ends_the_wait(void **state)
{
    struct sandbox *box = *state;
    struct canned *server = CANNED(box, {CANNED_SILENCE, ""});
    struct error err;
    assert_int_equal(write_rows(open_stoppable(box, two_are_in_flight, server), 1000000, 1000, &err), -1);
    assert_int_equal(err.kind, ERROR_CANCELLED);
    assert_int_equal(canned_connections(server), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(writes_counts_and_sweeps_many_rows),
        SANDBOX_TEST(odd_ids_arrive_whole_and_bad_rows_are_refused),
        SANDBOX_TEST(a_removed_alias_fences_every_call_and_creates_nothing),
        SANDBOX_TEST(a_row_from_a_clock_that_was_ahead_is_still_replaced),
        SANDBOX_TEST(a_fenced_job_cannot_renew_its_alias_and_a_renewed_one_can_be_fenced),
        SANDBOX_TEST(blocks_fail_at_once_with_their_cause),
        SANDBOX_TEST(batches_are_split_for_a_small_proxy),
        SANDBOX_TEST(batches_are_split_for_a_proxy_that_hangs_up_on_them),
        OFFLINE_TEST(a_rotated_password_does_not_end_the_job),
        OFFLINE_TEST(only_rejected_items_are_sent_again),
        OFFLINE_TEST(success_needs_a_good_result_for_every_item),
        OFFLINE_TEST(a_sweep_that_misses_a_page_starts_again),
        OFFLINE_TEST(two_connections_are_used_and_a_stop_ends_the_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
