/* Pending files, from checkpoints that Spark wrote: in a folder, and on a real S3 server with moto as Glue.
 */
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/freshness/measure.h"
#include "tests/support/aws.h"
#include "tests/support/client.h"
#include "tests/unit/row_sketch.h"

#define RECORDED_DATA "file:///srv/flint-data"
#define OFFSET "v1\n{}\n"
#define ICEBERG "{\"version\":1,\"snapshot_id\":4,\"position\":1,\"scan_all_files\":false}"

/* A folder or a prefix on S3, which holds the checkpoint cp/ and the table t/. */
struct place {
    struct sandbox *box;
    const char *root;
    const char *options; /* more of the index's, each after a comma */
    const char *setting;
};

static bool is_on_s3(const struct place *place)
{
    return text_has_prefix(place->root, "s3:");
}

static void put(const struct place *place, const char *name, const char *text)
{
    const char *uri = sandbox_text(place->box, "%s/%s", place->root, name);
    if (is_on_s3(place))
        s3_put(uri, text);
    else
        test_file_write(uri, text);
}

/* As Spark spells it. */
static const char *table_uri(const struct place *place)
{
    return is_on_s3(place) ? sandbox_text(place->box, "s3a%s/t", place->root + strlen("s3"))
                           : sandbox_text(place->box, "file://%s/t", place->root);
}

/* `names` has spaces between them. */
static void put_files(const struct place *place, const char *names)
{
    for (size_t length = 0; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        put(place, sandbox_text(place->box, "t/%.*s", (int)length, names), "1,a\n");
    }
}

/* All of it but the file `without`, with its table moved here. */
static void put_recording(const struct place *place, const char *name, const char *without)
{
    struct sandbox *box = place->box;
    const char *folder = recording_path(box, sandbox_text(box, "checkpoints/%s/", name));
    glob_t found;
    assert_int_equal(glob(sandbox_text(box, "%s{metadata,offsets/*,commits/*,sources/0/*}", folder),
                          GLOB_BRACE, NULL, &found),
                     0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *text = sandbox_read(box, found.gl_pathv[i]), *file = found.gl_pathv[i] + strlen(folder);
        const char *table = strstr(text, RECORDED_DATA);
        if (table)
            text =
                sandbox_replace(box, text, sandbox_text(box, "%.*s", (int)strlen(RECORDED_DATA "/a"), table),
                                table_uri(place));
        if (!text_equal(file, without))
            put(place, sandbox_text(box, "cp/%s", file), text);
    }
    globfree(&found);
}

/* One committed batch. The names are escaped as in a URI. */
static void put_batch(const struct place *place, const char *names, int64_t modified_ms)
{
    const char *log = "v1";
    for (size_t length = 0; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        log = sandbox_text(place->box, "%s\n{\"path\":\"%s/%.*s\",\"timestamp\":%lld,\"batchId\":0}", log,
                           table_uri(place), (int)length, names, (long long)modified_ms);
    }
    put(place, "cp/sources/0/0", log);
    put(place, "cp/offsets/0", OFFSET "{\"logOffset\":0}");
    put(place, "cp/commits/0", "v1\n{}");
}

static void release_freshness(void *freshness)
{
    freshness_unref(freshness);
}

static const struct freshness *measure(const struct place *place)
{
    struct sandbox *box = place->box;
    struct index_row row = draw(box, SKETCH("refreshing", .mode = MODE_AUTO));
    row.definition = definition_new(
        sandbox_json(box,
                     "{\"kind\":\"covering\",\"name\":\"i\",\"source\":\"glue.db.logs\",\"options\":{"
                     "\"auto_refresh\":\"true\",\"checkpoint_location\":\"%s/cp\"%s}}",
                     place->root, text_or(place->options, "")));
    struct http_client *http =
        CLIENT(box, sandbox_text(box, "lag.locations=%s", place->root), place->setting);
    struct freshness *freshness = freshness_measure_once(http, &row);
    definition_unref(row.definition);
    return sandbox_keep(box, freshness, release_freshness);
}

static const struct recorded_case {
    const char *name, *recording, *files;
    int64_t pending;
    const char *said; /* in the reason why that is unknown, or else in the unfinished batch */
    const char *without, *spoilt, *spoilt_text;
} cases[] = {
    {"current", "auto-covering", "f1.csv f2.csv f3.csv f4.csv f5.csv f6.csv f7.csv _SUCCESS .f8.csv.crc",
     .pending = 0},
    {"stopped", "auto-covering", "f1.csv f7.csv f8.csv f9.csv _temporary/0/f.csv g._COPYING_ old/f.csv",
     .pending = 2},
    {"failed", "after-failed-batch", "f1.csv f2.csv f3.csv f4.csv", .pending = 2, "batch 1, of the file"},
    {"first", "after-failed-batch", "f1.csv f2.csv f3.csv", .pending = 3, "batch 0, of 2 files", "offsets/1",
     "commits/0"},
    {"compacted", "compacted", "from-2.csv from-10.csv from-12.csv from-13.csv from-14.csv from-15.csv",
     .pending = 3, "batch 12, of 2 files"},
    {"cleaned", "compacted", "from-2.csv from-12.csv", .pending = 0, "batch 12", "sources/0/1"},
    {"incremental", "incremental-covering", "f1.csv f2.csv f3.csv f4.csv", .pending = 1},
    {"aggregate", "mv-aggregate", "f1.csv f2.csv f3.csv", .pending = 0},
    {"watermark", "mv-aggregate", "f1.csv f2.csv f3.csv", .pending = 0, "batch 1, of no new file",
     "commits/1"},

    {"iceberg", "incremental-covering", "f1.csv", .pending = -1, "Iceberg", NULL, "offsets/1",
     OFFSET ICEBERG},
    {"kafka", "incremental-covering", "f1.csv", .pending = -1, "not a folder of files", NULL, "offsets/1",
     OFFSET "{\"topic\":{\"0\":5}}"},
    {"union", "incremental-covering", "f1.csv", .pending = -1, "several sources", NULL, "offsets/1",
     OFFSET "{\"logOffset\":1}\n{\"logOffset\":0}"},
    {"later", "incremental-covering", "f1.csv", .pending = -1, "version v2", NULL, "sources/0/1", "v2\n{}"},
    {"emptied", "incremental-covering", "f1.csv", .pending = -1, "commits/1: it is damaged", NULL,
     "commits/1", ""},
    {"cut", "incremental-covering", "f1.csv", .pending = -1, "offsets/1 is cut short", NULL, "offsets/1",
     OFFSET},
    {"torn", "incremental-covering", "f1.csv", .pending = -1, "line 2 does not name", NULL, "sources/0/1",
     "v1\n{\"path\":\"file:///f"},
    {"blank", "incremental-covering", "f1.csv", .pending = -1, "names no file", NULL, "sources/0/1", "v1"},
    {"holed", "auto-covering", "f1.csv", .pending = -1, "sources/0/3 is missing", "sources/0/3"},
    {"offsetless", "auto-covering", "f1.csv", .pending = -1, "offsets/6 is missing", "offsets/6"},
    {"uncommitted", "after-failed-batch", "f1.csv", .pending = -1, "commits/0 is missing", "commits/0"},
    {"gone", NULL, "f1.csv", .pending = -1, "there is no checkpoint"},
};

static void try_recorded_cases(struct sandbox *box, const char *root)
{
    for (const struct recorded_case *c = cases; c < cases + COUNT_OF(cases); c++) {
        const struct place place = {box, .root = sandbox_text(box, "%s/%s", root, c->name)};
        const char *spoilt = sandbox_text(box, "%s/cp/%s", place.root, text_or(c->spoilt, ""));
        if (c->recording)
            put_recording(&place, c->recording, c->without);
        if (c->spoilt_text)
            put(&place, sandbox_text(box, "cp/%s", c->spoilt), c->spoilt_text);
        else if (c->spoilt && is_on_s3(&place))
            s3_delete(spoilt);
        else if (c->spoilt)
            assert_int_equal(remove(spoilt), 0);
        put_files(&place, c->files);

        const struct freshness *found = measure(&place);
        const char *said = found->batch.status == BATCH_UNFINISHED
                               ? sandbox_keep(box, last_batch_text(&found->batch), free)
                               : "";
        said = text_or(found->pending.unknown, said);
        if (found->pending.count != c->pending || (c->said ? !strstr(said, c->said) : *said))
            FAIL_TEST("%s: %lld pending, \"%s\"", c->name, (long long)found->pending.count, said);
    }
}

static void recorded_checkpoints_in_a_folder(void **state)
{
    try_recorded_cases(*state, sandbox_path(*state, "cases"));
}

static void recorded_checkpoints_on_s3(void **state)
{
    moto_start(*state);
    try_recorded_cases(*state, s3_start(*state));
}

static struct place folder_place(struct sandbox *box, const char *name)
{
    return (struct place){box, .root = sandbox_path(box, name)};
}

static void set_time(const struct place *place, const char *name, int64_t at_ms)
{
    const struct timespec times[2] = {{at_ms / 1000, 0}, {at_ms / 1000, 0}};
    assert_int_equal(utimensat(AT_FDCWD, sandbox_text(place->box, "%s/t/%s", place->root, name), times, 0),
                     0);
}

static void lag_starts_at_the_oldest_file_that_spark_will_take(void **state)
{
    struct place place = folder_place(*state, "p");
    put_batch(&place, "taken", NOW);
    put_files(&place, "taken late later ancient");
    put(&place, "t/empty", "");
    set_time(&place, "taken", NOW - DAY_MS);
    set_time(&place, "late", NOW - HOUR_MS);
    set_time(&place, "ancient", NOW - 8 * DAY_MS);
    const struct pending_files *pending = &measure(&place)->pending;
    assert_int_equal(pending->count, 2);
    assert_int_equal(pending->oldest_ms, NOW - HOUR_MS);
    assert_int_equal(pending->too_old, 1);

    place.options = ",\"extra_options\":\"{\\\"glue.db.logs\\\":{\\\"maxFileAge\\\":\\\"30d\\\","
                    "\\\"pathGlobFilter\\\":\\\"*n*\\\"}}\"";
    pending = &measure(&place)->pending;
    assert_int_equal(pending->count, 1);
    assert_int_equal(pending->oldest_ms, NOW - 8 * DAY_MS);
}

static void the_folder_is_worked_out_from_the_paths(void **state)
{
    static const struct {
        const char *taken, *files;
        int64_t pending;
    } layouts[] = {
        {"y=1/d=1/a", "y=1/d=1/a y=1/d=2/a y=2/d=1/a", 2},
        {"2031/01/01/a 2031/01/02/a", "2031/01/01/a 2031/01/02/a 2031/02/01/a 2032/01/01/a", 2},
        {"h=10%253A00/caf%C3%A9+%2541 h=1/\\u00e9", "h=10%3A00/café+%41 h=1/é h=2/a", 1},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const struct place place = folder_place(*state, sandbox_text(*state, "p%zu", i));
        put_batch(&place, layouts[i].taken, NOW);
        put_files(&place, layouts[i].files);
        const struct pending_files *pending = &measure(&place)->pending;
        assert_string_equal(pending->folder, table_uri(&place));
        assert_int_equal(pending->count, layouts[i].pending);
    }
}

static void nothing_is_read_outside_the_listed_locations(void **state)
{
    struct sandbox *box = *state;
    struct place place = folder_place(box, "p");
    put_batch(&place, "a", NOW);
    put_files(&place, "a b c");
    place.setting = sandbox_text(box, "lag.locations=%s/t, %s/c", place.root, place.root);
    ASSERT_CONTAINS(measure(&place)->pending.unknown, "/cp, is not under lag.locations");
    place.setting = sandbox_text(box, "lag.locations=%s/cp", place.root);
    ASSERT_CONTAINS(measure(&place)->pending.unknown, "/t, is not under lag.locations");
    place.setting = "lag.max_files=2";
    ASSERT_CONTAINS(measure(&place)->pending.unknown, "more files than lag.max_files (2)");
    place.setting = sandbox_text(box, "lag.locations=file://%s/t/,%s/cp", place.root, place.root);
    assert_int_equal(measure(&place)->pending.count, 2);
    put_batch(&place, "../../a", NOW);
    ASSERT_CONTAINS(measure(&place)->pending.unknown, "is not under lag.locations");
}

static void put_glue_table(struct sandbox *box, const char *operation, const char *location)
{
    moto_call(
        box, "glue", operation,
        "{\"DatabaseName\":\"db\",\"TableInput\":{\"Name\":\"logs\",\"StorageDescriptor\":{\"Location\":"
        "\"%s\",\"SerdeInfo\":{\"Parameters\":{\"recursiveFileLookup\":\"true\"}}}}}",
        location);
}

static void glue_knows_the_folder_better_than_the_paths(void **state)
{
    struct sandbox *box = *state;
    moto_start(box);
    const struct place place = {box, .root = sandbox_text(box, "%s/p", s3_start(box))};
    moto_call(box, "glue", "CreateDatabase", "{\"DatabaseInput\":{\"Name\":\"db\"}}");
    put_glue_table(box, "CreateTable", sandbox_text(box, "%s/t/", place.root));
    put_files(&place, "eu/a eu/b us/a");
    put(&place, "cp/metadata", "{}");
    assert_int_equal(measure(&place)->pending.count, 3);

    put_batch(&place, "eu/a", NOW);
    const struct pending_files *pending = &measure(&place)->pending;
    assert_int_equal(pending->count, 2);
    assert_string_equal(pending->folder_from, "Glue");
    assert_string_equal(dig_text(moto_requests(box), "1.params.Name"), "logs");

    moto_fail(box, "GetTable", 1, 400, "AccessDeniedException");
    assert_int_equal(measure(&place)->pending.count, 1);
    put_glue_table(box, "UpdateTable", sandbox_text(box, "%s/namesake", place.root));
    pending = &measure(&place)->pending;
    assert_int_equal(pending->count, 1);
    assert_string_equal(pending->folder_from, "the paths in its checkpoint");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(recorded_checkpoints_in_a_folder),
        OFFLINE_TEST(lag_starts_at_the_oldest_file_that_spark_will_take),
        OFFLINE_TEST(the_folder_is_worked_out_from_the_paths),
        OFFLINE_TEST(nothing_is_read_outside_the_listed_locations),
        OFFLINE_TEST(recorded_checkpoints_on_s3),
        OFFLINE_TEST(glue_knows_the_folder_better_than_the_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
