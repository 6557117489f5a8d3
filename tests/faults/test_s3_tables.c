/* Tables and checkpoints on a real S3 server, behind a proxy that counts its requests and does harm. */

#include <stdlib.h>

#include "core/base/text.h"
#include "lib/documents/document.h"
#include "tests/faults/s3_proxy.h"
#include "tests/support/parquet.h"

#define LISTING "list-type=2"
#define TOWNS "CREATE TABLE default.towns (town STRING) USING csv LOCATION '%s/towns/'; "

struct scene {
    struct sandbox *box;
    const char *bucket, *index;
    struct s3_proxy *proxy;
};

static const char *uri_of(const struct scene *scene, const char *key)
{
    return sandbox_text(scene->box, "%s/%s", scene->bucket, key);
}

static struct scene begin(struct sandbox *box)
{
    const char *bucket = s3_start(box);
    return (struct scene){box, bucket, sandbox_index(box, "towns_by_town_index"), s3_proxy_start(box)};
}

static void index_towns(const struct scene *scene, const char *options)
{
    s3_put(uri_of(scene, "towns/a.csv"), "Oslo\nLima\n");
    s3_put(uri_of(scene, "towns/b.csv"), "Pune\n");
    SQL_OK(scene->box,
           TOWNS "CREATE INDEX by_town ON default.towns (town) WITH (%s, checkpoint_location = '%s')",
           scene->bucket, options, uri_of(scene, "progress/"));
}

static struct program *refresh(const struct scene *scene)
{
    return FLINTOP(scene->box, "refresh", scene->index, "--yes");
}

static const char *towns(const struct scene *scene)
{
    struct text_list names = {0};
    const json_t *hits = os_documents(scene->box, scene->index);
    for (size_t i = 0; i < json_array_size(hits); i++)
        text_list_add(&names, dig_text(json_array_get(hits, i), "_source.town"));
    text_list_sort(&names);
    char *joined = text_list_join(&names, " ");
    text_list_free(&names);
    return sandbox_keep(scene->box, joined, free);
}

static const char *checkpoint_of(const struct scene *scene)
{
    const json_t *listed = os_ok(scene->box, "GET", NULL, "/_cat/indices/%s?format=json", scene->index);
    return sandbox_text(scene->box, "%s/progress/flintop-%s.checkpoint", scene->bucket,
                        dig_text(listed, "0.uuid"));
}

static void a_table_is_filled_indexed_and_followed(void **state)
{
    struct scene scene = begin(*state);
    SQL_OK(scene.box,
           "CREATE TABLE default.towns (town STRING) USING CSV LOCATION '%s/'; "
           "INSERT INTO default.towns VALUES ('Oslo'), ('Lima'); "
           "CREATE INDEX by_town ON default.towns (town) "
           "WITH (incremental_refresh = true, checkpoint_location = '%s/progress/'); "
           "REFRESH INDEX by_town ON default.towns",
           scene.bucket, scene.bucket);
    assert_string_equal(towns(&scene), "Lima Oslo");

    s3_put(uri_of(&scene, "new.csv"), "Pune\n");
    s3_put(uri_of(&scene, "_temporary/0/new.csv"), "Hidden\n");
    s3_put(uri_of(&scene, "old/new.csv"), "Deeper\n");
    s3_proxy_reset(scene.proxy);
    ASSERT_CONTAINS(ASSERT_EXIT(refresh(&scene), 0)->err, "recursiveFileLookup");
    assert_int_equal(s3_proxy_count(scene.proxy, LISTING), 1);
    assert_int_equal(s3_proxy_count(scene.proxy, ".csv"), 1);
    assert_string_equal(towns(&scene), "Lima Oslo Pune");
    assert_int_equal(dig_int(FLINTOP_JSON(scene.box, "list", "--lag", "--json"), "0.pending_files"), 0);

    s3_delete(uri_of(&scene, "new.csv"));
    ASSERT_CONTAINS(ASSERT_EXIT(refresh(&scene), 0)->err, uri_of(&scene, "new.csv, which is gone"));
    assert_string_equal(towns(&scene), "Lima Oslo");

    const char *checkpoint = checkpoint_of(&scene);
    assert_non_null(s3_get(scene.box, checkpoint));
    SQL_OK(scene.box, "DROP INDEX by_town ON default.towns; VACUUM INDEX by_town ON default.towns");
    assert_null(s3_get(scene.box, checkpoint));
}

static void a_bad_listing_deletes_no_row(void **state)
{
    static const enum fault faults[] = {FAULT_403, FAULT_TRUNCATE, FAULT_HTML};
    struct scene scene = begin(*state);
    index_towns(&scene, "incremental_refresh = true");
    ASSERT_EXIT(refresh(&scene), 0);
    s3_delete(uri_of(&scene, "towns/b.csv"));
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        s3_proxy_harm(scene.proxy, "GET", LISTING, faults[i], INT32_MAX);
        ASSERT_CONTAINS(ASSERT_EXIT(refresh(&scene), 1)->err, uri_of(&scene, "towns"));
        assert_string_equal(towns(&scene), "Lima Oslo Pune");
    }
    s3_proxy_reset(scene.proxy);
    s3_delete(uri_of(&scene, "towns/a.csv"));
    ASSERT_CONTAINS(ASSERT_EXIT(refresh(&scene), 1)->err, "--force");
    assert_string_equal(towns(&scene), "Lima Oslo Pune");
    ASSERT_CONTAINS(FLINTOP_OK(scene.box, "refresh", scene.index, "--yes", "--force")->err, "deleted 3 rows");
    assert_string_equal(towns(&scene), "");
}

static void passing_faults_change_nothing(void **state)
{
    static const struct {
        const char *method, *part;
        enum fault fault;
    } cases[] = {{"GET", LISTING, FAULT_503},
                 {"GET", "b.csv", FAULT_429},
                 {"GET", "b.csv", FAULT_DROP_REPLY},
                 {"PUT", ".checkpoint", FAULT_DROP_REPLY}};
    struct scene scene = begin(*state);
    index_towns(&scene, "incremental_refresh = true");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        s3_put(uri_of(&scene, "towns/b.csv"), sandbox_text(scene.box, "Town%zu\n", i));
        s3_proxy_harm(scene.proxy, cases[i].method, cases[i].part, cases[i].fault, 2);
        ASSERT_EXIT(refresh(&scene), 0);
        assert_int_equal(s3_proxy_faults_left(scene.proxy), 0);
        assert_string_equal(towns(&scene), sandbox_text(scene.box, "Lima Oslo Town%zu", i));
    }
}

/* Runs a refresh, and replaces an object while a request for it is on its way. */
static struct program *refresh_while_replacing(struct scene *scene, const char *method, const char *uri,
                                               const char *text)
{
    s3_proxy_harm(scene->proxy, method, strrchr(uri, '/'), FAULT_HOLD, 1);
    struct program *command = FLINTOP_START(scene->box, "refresh", scene->index, "--yes");
    WAIT_UNTIL(s3_proxy_faults_left(scene->proxy) == 0);
    s3_put(uri, text);
    s3_proxy_release(scene->proxy);
    return program_wait(command);
}

static void reads_and_checkpoints_are_conditional(void **state)
{
    struct scene scene = begin(*state);
    index_towns(&scene, "incremental_refresh = true");
    ASSERT_EXIT(refresh_while_replacing(&scene, "GET", uri_of(&scene, "towns/b.csv"), "Quito\nRiga\n"), 0);
    assert_string_equal(towns(&scene), "Lima Oslo Quito Riga");

    const char *checkpoint = checkpoint_of(&scene);
    s3_put(uri_of(&scene, "towns/c.csv"), "Suva\n");
    ASSERT_CONTAINS(ASSERT_EXIT(refresh_while_replacing(&scene, "PUT", checkpoint, "other"), 1)->err,
                    "something else has changed");
    assert_string_equal(s3_get(scene.box, checkpoint), "other");
    ASSERT_CONTAINS(ASSERT_EXIT(refresh(&scene), 1)->err, "is damaged");

    s3_delete(checkpoint);
    s3_put(uri_of(&scene, "progress/metadata"), "{}");
    ASSERT_CONTAINS(ASSERT_EXIT(refresh(&scene), 1)->err, "Spark's checkpoint");
}

static void a_stream_outlasts_a_denial(void **state)
{
    struct scene scene = begin(*state);
    sandbox_option(scene.box, "monitor.interval=200ms");
    index_towns(&scene, "auto_refresh = true, refresh_interval = '1 second'");
    WAIT_UNTIL(text_equal(towns(&scene), "Lima Oslo Pune"));
    s3_proxy_harm(scene.proxy, "GET", LISTING, FAULT_403, INT32_MAX);
    WAIT_UNTIL(strstr(FLINTOP(scene.box, "describe", scene.index)->out, "cannot list"));
    s3_put(uri_of(&scene, "towns/b.csv"), "Pune\nRiga\n");
    s3_proxy_reset(scene.proxy);
    WAIT_UNTIL(text_equal(towns(&scene), "Lima Oslo Pune Riga"));
}

static void a_failed_insert_takes_its_objects_back(void **state)
{
    struct scene scene = begin(*state);
    SQL_OK(scene.box,
           "CREATE TABLE default.towns (town STRING, land STRING) USING json OPTIONS (compression 'gzip') "
           "PARTITIONED BY (land) LOCATION '%s/towns'; CREATE INDEX by_town ON default.towns (town); "
           "INSERT INTO default.towns VALUES ('Pune', 'in')",
           scene.bucket);
    s3_proxy_harm(scene.proxy, "PUT", "pe/part-", FAULT_403, 1);
    ASSERT_EXIT(SQL(scene.box, "INSERT INTO default.towns VALUES ('Oslo', 'no'), ('Lima', 'pe')"), 1);
    assert_int_equal(s3_proxy_count(scene.proxy, "no/part-"), 2);
    ASSERT_EXIT(refresh(&scene), 0);
    assert_string_equal(towns(&scene), "Pune");
}

static void parquet_is_read_in_part(void **state)
{
    struct scene scene = begin(*state);
    const char *uri = uri_of(&scene, "t/day=2031-05-01/a b+%.parquet");
    struct slice file = parquet_of(
        scene.box,
        "SELECT range n, md5(range::TEXT) || md5((-range)::TEXT) noise, range % 3 few FROM range(40000)",
        10000);
    s3_put_bytes(uri, file.data, file.length);
    const char *spelt = sandbox_replace(scene.box, scene.bucket, "s3:", "s3a:");
    SQL_OK(scene.box,
           "CREATE TABLE default.t (n BIGINT, noise STRING, few INT, day DATE) USING parquet PARTITIONED BY "
           "(day) "
           "LOCATION '%s/t'; CREATE SKIPPING INDEX ON default.t (day PARTITION, n MIN_MAX, few VALUE_SET); "
           "REFRESH SKIPPING INDEX ON default.t",
           spelt);
    assert_in_range(s3_proxy_bytes(scene.proxy), 1, file.length / 20);
    const char *path = sandbox_text(scene.box, "%s/t/day=2031-05-01/a%%20b+%%25.parquet", spelt);
    const json_t *hits = os_documents(scene.box, sandbox_index(scene.box, "t_skipping_index"));
    ASSERT_JSON_EQUAL(dig(hits, "0._source"),
                      sandbox_json(scene.box,
                                   "{\"file_path\": \"%s\", \"day\": \"2031-05-01\", \"MinMax_n_0\": 0, "
                                   "\"MinMax_n_1\": 39999, \"few\": [0, 1, 2]}",
                                   path));
    assert_string_equal(dig_text(hits, "0._id"), document_id_of(path, false).text);

    const char *refresh = "CREATE INDEX IF NOT EXISTS every ON default.t (n) WHERE n IN (1, 15000, 39999); "
                          "REFRESH INDEX every ON default.t";
    SQL_OK(scene.box, "%s", refresh);
    const char *index = sandbox_index(scene.box, "t_every_index");
    const json_t *sum =
        os_ok(scene.box, "POST", "{\"size\": 0, \"aggs\": {\"n\": {\"sum\": {\"field\": \"n\"}}}}",
              "/%s/_search", index);
    assert_int_equal(json_number_value(dig(sum, "aggregations.n.value")), 55000);
    s3_put(uri, "PAR1 and then nothing more");
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(scene.box, "%s", refresh), 1)->err, "a b+%.parquet");
    assert_int_equal(os_count(scene.box, index), 3);

    setenv("DUCKDB_LIBRARY", sandbox_path(scene.box, "missing.so"), 1);
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(scene.box, "%s", refresh), 1)->err, "Install libduckdb");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_table_is_filled_indexed_and_followed),
        SANDBOX_TEST(a_bad_listing_deletes_no_row),
        SANDBOX_TEST(passing_faults_change_nothing),
        SANDBOX_TEST(reads_and_checkpoints_are_conditional),
        SANDBOX_TEST(a_stream_outlasts_a_denial),
        SANDBOX_TEST(a_failed_insert_takes_its_objects_back),
        SANDBOX_TEST(parquet_is_read_in_part), /* last, since it hides DuckDB */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
