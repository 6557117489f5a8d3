/* One contract, held by a local folder and by real MinIO. Faults come from canned answers. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/storage/storage.h"
#include "tests/support/aws.h"
#include "tests/support/canned.h"
#include "tests/support/client.h"
#include "tests/support/support.h"

#define ODD_NAME "y=1/a b+c%20&<caf\xc3\xa9>?#.csv"
#define ASSERT_FAILS(call, wanted) (assert_int_equal((call), -1), assert_int_equal(err.kind, (wanted)))

static struct error err;

static void release_storage(void *storage)
{
    storage_free(storage);
}

static struct storage *storage_with(struct sandbox *box, struct aws_options options)
{
    return sandbox_keep(box, storage_new(&options), release_storage);
}

static int note_entry(void *text, const struct storage_entry *entry, struct error *why)
{
    (void)why;
    buffer_printf(text, "%s:%lld|", entry->name, (long long)entry->info.size);
    return 0;
}

/* "NAME:SIZE|" for each entry, or "failed" with `err` set. */
static const char *listed(struct sandbox *box, struct storage *storage, const char *folder, bool shallow)
{
    struct buffer text = {0};
    int rc = storage_list(storage, &(struct storage_listing){folder, shallow, note_entry, &text}, &err);
    const char *all = sandbox_keep(box, buffer_take(&text), free);
    return rc < 0 ? "failed" : all;
}

static const char *loaded(struct sandbox *box, struct storage *storage, const char *uri,
                          struct storage_range range)
{
    struct buffer text = {0};
    int rc = storage_load(&text, NULL, storage, uri, range, 100, &err);
    const char *all = sandbox_keep(box, buffer_take(&text), free);
    return rc < 0 ? "failed" : all;
}

static int put(struct storage *storage, const char *uri, const char *text, bool if_absent,
               const char *if_etag)
{
    return storage_write(NULL, storage, uri, &(struct storage_write){text, strlen(text), if_absent, if_etag},
                         &err);
}

static int keep_info(void *info, const struct storage_entry *entry, struct error *why)
{
    (void)why;
    *(struct storage_info *)info = entry->info;
    return 0;
}

static void check_listing(struct sandbox *box, struct storage *storage, const char *folder)
{
    static const char *const files[][2] = {
        {"t/" ODD_NAME, "0123456789"}, {"t/y=1.x", ""}, {"t/_hidden", "h"}, {"t2/a", "a"}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        ASSERT_OK(put(storage, sandbox_text(box, "%s/%s", folder, files[i][0]), files[i][1], true, NULL),
                  &err);
    assert_string_equal(listed(box, storage, sandbox_text(box, "%s/t", folder), false),
                        "_hidden:1|y=1.x:0|" ODD_NAME ":10|");
    assert_string_equal(listed(box, storage, sandbox_text(box, "%s/t/", folder), true),
                        "_hidden:1|y=1.x:0|y=1/:0|");
    assert_string_equal(listed(box, storage, folder, true), "t/:0|t2/:0|");
    assert_string_equal(
        loaded(box, storage, sandbox_text(box, "%s/t/y=1.x", folder), (struct storage_range){.length = 5}),
        "");
}

static void check_versions(struct sandbox *box, struct storage *storage, const char *folder)
{
    const char *uri = sandbox_text(box, "%s/t/%s", folder, ODD_NAME);
    struct storage_info info;
    struct storage_info seen;
    ASSERT_OK(storage_stat(&info, storage, uri, &err), &err);
    ASSERT_OK(storage_list(
                  storage,
                  &(struct storage_listing){sandbox_text(box, "%s/t/y=1", folder), false, keep_info, &seen},
                  &err),
              &err);
    assert_string_equal(seen.etag, info.etag);
    assert_int_equal(seen.modified_ms, info.modified_ms);
    assert_in_range(info.modified_ms, test_now_ms() - 600000, test_now_ms());
    assert_string_equal(loaded(box, storage, uri, (struct storage_range){2, 3, info.etag}), "234");
    assert_string_equal(loaded(box, storage, uri, (struct storage_range){8, 50, NULL}), "89");
    assert_string_equal(loaded(box, storage, uri, (struct storage_range){10, 0, NULL}), "");

    ASSERT_FAILS(put(storage, uri, "other", true, NULL), ERROR_CONFLICT);
    ASSERT_OK(put(storage, uri, "9876543210", false, info.etag), &err);
    ASSERT_FAILS(put(storage, uri, "other", false, info.etag), ERROR_CONFLICT);
    assert_string_equal(loaded(box, storage, uri, (struct storage_range){.etag = info.etag}), "failed");
    assert_int_equal(err.kind, ERROR_CONFLICT);
    struct storage *looking = storage_with(box, (struct aws_options){.read_only = true});
    ASSERT_FAILS(put(looking, uri, "other", false, NULL), ERROR_READ_ONLY);
    ASSERT_FAILS(storage_remove(looking, uri, &err), ERROR_READ_ONLY);
    assert_string_equal(loaded(box, looking, uri, (struct storage_range){0}), "9876543210");

    ASSERT_OK(storage_remove(storage, uri, &err), &err);
    ASSERT_OK(storage_remove(storage, uri, &err), &err);
    ASSERT_FAILS(storage_stat(&seen, storage, uri, &err), ERROR_NOT_FOUND);
    ASSERT_CONTAINS(err.message, uri);
    ASSERT_FAILS(put(storage, uri, "other", false, info.etag), ERROR_CONFLICT);
    assert_string_equal(listed(box, storage, sandbox_text(box, "%s-none", folder), false), "failed");
    assert_int_equal(err.kind, ERROR_NOT_FOUND);
}

#define BIG_SIZE ((size_t)3 << 20)

struct racer {
    pthread_t thread;
    struct storage *storage;
    const char *big_uri, *big, *prize_uri;
    bool read_whole, won;
};

static void *race(void *context)
{
    struct racer *racer = context;
    const struct storage_write write = {&racer->thread, sizeof racer->thread, true, NULL};
    racer->won = storage_write(NULL, racer->storage, racer->prize_uri, &write, NULL) == 0;
    struct buffer bytes = {0};
    racer->read_whole = storage_load(&bytes, NULL, racer->storage, racer->big_uri, (struct storage_range){0},
                                     BIG_SIZE, NULL) == 0 &&
                        bytes.length == BIG_SIZE && memcmp(bytes.data, racer->big, BIG_SIZE) == 0;
    buffer_free(&bytes);
    return NULL;
}

static void check_threads(struct sandbox *box, struct storage *storage, const char *folder)
{
    struct racer racers[6] = {{.storage = storage_with(box, (struct aws_options){0}),
                               .big_uri = sandbox_text(box, "%s/big", folder),
                               .big = sandbox_repeat(box, "abcdefg", BIG_SIZE / 7 + 1),
                               .prize_uri = sandbox_text(box, "%s/prize", folder)}};
    const struct storage_write write = {.bytes = racers[0].big, .length = BIG_SIZE};
    ASSERT_OK(storage_write(NULL, storage, racers[0].big_uri, &write, &err), &err);
    assert_string_equal(loaded(box, storage, racers[0].big_uri, (struct storage_range){0}), "failed");
    ASSERT_CONTAINS(err.message, "larger than 100 bytes");
    for (size_t i = COUNT_OF(racers); i--;) {
        racers[i] = racers[0];
        assert_int_equal(pthread_create(&racers[i].thread, NULL, race, &racers[i]), 0);
    }
    size_t winners = 0;
    size_t readers = 0;
    for (size_t i = 0; i < COUNT_OF(racers); i++) {
        assert_int_equal(pthread_join(racers[i].thread, NULL), 0);
        winners += racers[i].won;
        readers += racers[i].read_whole;
    }
    assert_int_equal(winners, 1);
    assert_int_equal(readers, COUNT_OF(racers));
}

static void check_contract(struct sandbox *box, const char *folder)
{
    struct storage *storage = storage_with(box, (struct aws_options){0});
    check_listing(box, storage, folder);
    check_versions(box, storage, folder);
    check_threads(box, storage, folder);
}

static void a_local_folder_keeps_the_contract(void **state)
{
    struct sandbox *box = *state;
    check_contract(box, sandbox_text(box, "file://%s/data", box->dir));
    assert_int_equal(symlink("..", sandbox_path(box, "data/t2/circle")), 0);
    assert_string_equal(
        listed(box, storage_with(box, (struct aws_options){0}), sandbox_path(box, "data"), false), "failed");
}

static void minio_keeps_the_contract(void **state)
{
    struct sandbox *box = *state;
    const char *bucket = s3_start(box);
    check_contract(box, sandbox_replace(box, bucket, "s3:", "s3a:"));
    struct storage *storage = storage_with(box, (struct aws_options){0});
    const char *uri = sandbox_text(box, "%s/%s", bucket, ODD_NAME);
    s3_put(uri, "theirs");
    assert_string_equal(loaded(box, storage, uri, (struct storage_range){0}), "theirs");
    ASSERT_OK(put(storage, uri, "ours", false, NULL), &err);
    assert_string_equal(s3_get(box, uri), "ours");
    s3_delete(uri);
    assert_null(s3_get(box, uri));
    ASSERT_FAILS(storage_remove(storage, bucket, &err), ERROR_USAGE);
    setenv("AWS_SECRET_ACCESS_KEY", "another", 1);
    assert_string_equal(listed(box, storage_with(box, (struct aws_options){0}), bucket, false), "failed");
    assert_int_equal(err.kind, ERROR_FORBIDDEN);
}

static void a_listing_goes_on_past_its_first_page(void **state)
{
    struct sandbox *box = *state;
    const char *bucket = s3_start(box);
    for (int i = 0; i < 1003; i++)
        s3_put(sandbox_text(box, "%s/t/%04d", bucket, i), "");
    const char *all = listed(box, storage_with(box, (struct aws_options){0}), bucket, false);
    assert_int_equal(count_in(all, "|"), 1003);
    ASSERT_CONTAINS(all, "t/0999:0|t/1000:0|");
}

static void botocore_accepts_every_request_and_a_lost_reply_is_no_conflict(void **state)
{
    struct sandbox *box = *state;
    moto_start(box);
    moto_call(box, "s3", "CreateBucket", "{\"Bucket\": \"bucket\"}");
    struct storage *storage = storage_with(box, (struct aws_options){0});
    moto_fail(box, "PutObject", 1, 0, NULL);
    moto_fail(box, "ListObjectsV2", 2, 503, "SlowDown");
    check_listing(box, storage, "s3://bucket");
    moto_fail(box, "PutObject", 1, 0, NULL);
    ASSERT_FAILS(put(storage, "s3://bucket/t2/a", "b", true, NULL), ERROR_CONFLICT);
    ASSERT_OK(storage_remove(storage, "s3://bucket/t2/a", &err), &err);
    const char *requests = sandbox_dump(box, moto_requests(box));
    assert_int_equal(count_in(requests, "\"PutObject\""), 7);
    assert_int_equal(count_in(requests, "\"ListObjectsV2\""), 5);
    assert_int_equal(count_in(requests, "\"DeleteObject\""), 1);
}

static struct storage *canned_storage(struct sandbox *box)
{
    setenv("AWS_ENDPOINT_URL_S3", box->url, 1);
    setenv("AWS_ACCESS_KEY_ID", "KEY", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "secret", 1);
    return storage_with(box, (struct aws_options){0});
}

#define OBJECT(key)       \
    "<Contents><Key>" key \
    "</Key><Size>1</Size><LastModified>2030-01-01T00:00:00Z</LastModified><ETag>e</ETag></Contents>"
#define PAGE(ending, objects) "<ListBucketResult>" ending objects "</ListBucketResult>"
#define MORE "<IsTruncated>true</IsTruncated><NextContinuationToken>n=</NextContinuationToken>"
#define LAST "<IsTruncated>false</IsTruncated>"

static void a_listing_that_is_not_whole_is_an_error(void **state)
{
    struct sandbox *box = *state;
    static const struct canned_answer second_pages[] = {
        {403, "<Error><Code>AccessDenied</Code></Error>"},
        {200, "<ListBucketResult>" LAST OBJECT("t/b")},
        {200, ""},
        {200, "<html>" LAST "</html>"},
        {200, PAGE("", OBJECT("t/b"))},
        {200, PAGE("<IsTruncated>true</IsTruncated>", OBJECT("t/b"))},
        {200, PAGE(MORE, "")},
        {200, PAGE(LAST, OBJECT("t/a"))},
        {200, PAGE(LAST, OBJECT("u/b"))},
        {200, PAGE(LAST, "<Contents><Key>t/b</Key></Contents>")},
        {200, "<!DOCTYPE a [<!ENTITY b 't/b'>]>" PAGE(LAST, OBJECT("&b;"))},
    };
    for (size_t i = 0; i < COUNT_OF(second_pages); i++) {
        CANNED(box, {200, PAGE(MORE, OBJECT("t/a"))}, second_pages[i]);
        assert_string_equal(listed(box, canned_storage(box), "s3://b/t", false), "failed");
        assert_int_equal(err.kind, i ? ERROR_MALFORMED : ERROR_FORBIDDEN);
    }
    struct canned *server =
        CANNED(box, {301, "x-amz-bucket-region: eu-north-1\r\n\r\n"},
               {200, PAGE(MORE, OBJECT("t/") OBJECT("t/a"))}, {200, PAGE(LAST, OBJECT("t/b"))});
    assert_string_equal(listed(box, canned_storage(box), "s3://b/t", false), "a:1|b:1|");
    ASSERT_CONTAINS(canned_request(server, 2), "continuation-token=n%3D");
    ASSERT_CONTAINS(canned_request(server, 2), "/eu-north-1/s3/");
}

#define PART(etag, range)                                                                               \
    "ETag: \"" etag "\"\r\nLast-Modified: Tue, 01 Jan 2030 00:00:00 GMT\r\nContent-Range: bytes " range \
    "\r\n\r\n"

static void a_read_that_is_cut_short_resumes_in_the_same_version(void **state)
{
    struct sandbox *box = *state;
    struct canned *server = CANNED(box, {206, PART("e", "1-5/6") "12"}, {206, PART("e", "3-5/6") "345"});
    const struct storage_range range = {.offset = 1};
    assert_string_equal(loaded(box, canned_storage(box), "s3://b/k", range), "12345");
    ASSERT_CONTAINS(canned_request(server, 1), "Range: bytes=3-\r\nIf-Match: \"e\"");
    static const struct canned_answer wrong[] = {
        {412, ""}, {206, PART("f", "3-5/6") "345"}, {200, PART("e", "") "012345"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        CANNED(box, {206, PART("e", "1-5/6") "12"}, wrong[i]);
        assert_string_equal(loaded(box, canned_storage(box), "s3://b/k", range), "failed");
        assert_int_equal(err.kind, i < 2 ? ERROR_CONFLICT : ERROR_MALFORMED);
    }
}

static void uris_are_compared_by_place_and_whole_segments(void **state)
{
    (void)state;
    assert_true(storage_contains("s3://b/t", "s3a://b/t/a"));
    assert_true(storage_contains("file:///data/", "file:/data"));
    assert_true(storage_contains("/data", "file://localhost/data/a"));
    static const char *const outside[] = {"s3://b/t2/a", "s3://b/t/../u", "s3://b/t/..",
                                          "s3://b2/t/a", "/b/t/a",        "b/t/a"};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        assert_false(storage_contains("s3://b/t", outside[i]));
    static const char *const malformed[] = {"",     "data",         "hdfs://n/a", "s3://",
                                            "s3:b", "s3://k:s@b/a", "s3://../a",  "file://host/a"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        ASSERT_FAILS(storage_check_uri(malformed[i], &err), ERROR_USAGE);
    assert_string_equal(storage_local_path("file:///a%20b"), "/a%20b");
    assert_null(storage_local_path("s3://b/a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(a_local_folder_keeps_the_contract),
        OFFLINE_TEST(minio_keeps_the_contract),
        OFFLINE_TEST(a_listing_goes_on_past_its_first_page),
        OFFLINE_TEST(botocore_accepts_every_request_and_a_lost_reply_is_no_conflict),
        OFFLINE_TEST(a_listing_that_is_not_whole_is_an_error),
        OFFLINE_TEST(a_read_that_is_cut_short_resumes_in_the_same_version),
        cmocka_unit_test(uris_are_compared_by_place_and_whole_segments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
