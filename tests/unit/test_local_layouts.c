/* Files as producers really write them: the right rows, and a note wherever Spark would read them otherwise.
 */
#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>

#include "lib/formats/csv_scan.h"
#include "lib/formats/csv_syntax.h"
#include "lib/table/reader.h"
#include "tests/unit/fake_host.h"

#define PEOPLE "id int, name string"
#define CLEAN "[{`id`:1,`name`:`a`},{`id`:2,`name`:`b`}]"

struct sample {
    const char *options, *text, *documents; /* with ` for each double quote */
    const char *note;                       /* NULL: there is none */
};

static void check_samples(struct sandbox *box, const char *format, const char *columns,
                          const struct sample *samples, size_t count)
{
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        struct fake *fake = fake_new(box, format, columns, sample->options);
        fake_write(fake, "a.txt", sandbox_replace(box, sample->text, "`", "\""));
        fake_run_ok(fake, REFRESHER_FULL);
        ASSERT_DOCUMENTS(fake, sample->documents);
        if (sample->note)
            ASSERT_CONTAINS(fake->warnings, sample->note);
        else
            assert_string_equal(fake->warnings, "");
    }
}

static void ordinary_csv_is_read(void **state)
{
    static const struct sample samples[] = {
        {"header=true", "id;name\n1;a\n2;b\n", CLEAN, "Spark would need sep ';'"},
        {"header=true", "`name`\t`id`\r\na\t1\r\nb\t2", CLEAN, "sep '\\t'"},
        {"", "id|name\n1|a\n2|b\n", CLEAN, "header 'true'"},
        {"header=true", "Staff list;\n\nMay 2024;\n;\nid;name\n1;a\n2;b\n", CLEAN,
         "2 lines above the header"},
        {"header=true", "sep=;\r\nid;name\r\n1;a\r\n2;b\r\n", CLEAN, "sep= is skipped"},
        {"", "`sep=|`\n1|a\n2|b\n", CLEAN, "sep '|'"},
        {"header=true", "id,name\n1,a\n,\n , ,\n2,b\n,", CLEAN, "line 3: rows that have only separators"},
        {"header=true", "`id`, `name`\n1, `a`\n2,  b\n", CLEAN, "ignoreLeadingWhiteSpace"},
        {"", "1 , a\n2 , b \n", CLEAN, "ignoreTrailingWhiteSpace"},
        {"", "1, a\n2,`b`\n", CLEAN, "ignoreLeadingWhiteSpace"},
        {"", "1, a\n, a\n2,b\n", "[{`id`:1,`name`:` a`},{`name`:` a`},{`id`:2,`name`:`b`}]",
         "which strings keep"},
        {"", "1, a\n2,b\n", "[{`id`:1,`name`:` a`},{`id`:2,`name`:`b`}]", NULL},
        {"ignoreLeadingWhiteSpace=false", "1, a\n", "[{`id`:1,`name`:` a`}]", NULL},
        {"skip.header.line.count=3", "#one\n\nx,y,z\n1,a\n2,b\n", CLEAN, NULL},
        {"skip.header.line.count=1&header=true", "name,id\na,1\nb,2\n", CLEAN, NULL},
        {"sep=\x01&quote=\x02",
         "1\x01\x02"
         "a\x02\n2\x01"
         "b\n",
         CLEAN, NULL},
        {"sep=\\u0001",
         "1\x01"
         "a\n2\x01"
         "b\n",
         CLEAN, NULL},
        {"", "1,a,\n2,b,new\n", CLEAN, "the last 1 of each row is ignored"},
        {"mode=DROPMALFORMED", "1,a,x\n3\n2,b,y\n", CLEAN, "has 1 field, but the first rows have 3"},
        {"mode=DROPMALFORMED", "3,c,d\n1,a\n2,b\n", CLEAN, "skipped 1 malformed row"},
    };
    check_samples(*state, "csv", PEOPLE, samples, COUNT_OF(samples));
}

/* Release 0.1.0 wrote every row of nulls so, and a table without quotes still does. */
static void separators_that_insert_wrote_are_a_row(void **state)
{
    struct fake *fake = fake_new(*state, "csv", PEOPLE, "");
    fake_write(fake, "part-1714558500000000-0a1b2c3d.csv", ",\n1,a\n,\n");
    fake_write(fake, "part-0.csv", ",\n2,b\n");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{},{},{`id`:1,`name`:`a`},{`id`:2,`name`:`b`}]");
}

static void no_layout_is_guessed_for_what_insert_wrote(void **state)
{
    static const char *const cases[][4] = {
        {"a string, b string", "", "A,b\n", "[{`a`:`A`,`b`:`b`}]"},
        {"a string, b string", "header=false", "A,b\n", "[{`a`:`A`,`b`:`b`}]"},
        {"a string, b string", "header=true", "a,b\nA,b\n", "[{`a`:`A`,`b`:`b`}]"},
        {"a string, b string", "", "x, y\n", "[{`a`:`x`,`b`:` y`}]"},
        {"a string", "", "sep=;\n", "[{`a`:`sep=;`}]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fake *fake = fake_new(*state, "csv", cases[i][0], cases[i][1]);
        fake_write(fake, "part-1714558500000000-0a1b2c3d.csv", cases[i][2]);
        fake_run_ok(fake, REFRESHER_FULL);
        ASSERT_DOCUMENTS(fake, cases[i][3]);
    }
}

static void dates_with_one_meaning_are_read(void **state)
{
#define MARCH(time) "[{`d`:`2024-03-04`,`t`:`2024-03-04T" time ".000000+0000`}]"
    static const struct sample samples[] = {
        {"", "2024/03/04,2024/3/4 10:15\n", MARCH("10:15:00"),
         "read as yyyy/M/d; Spark would need the option dateF"},
        {"", "4 Mar 2024,4 March 2024 1:02:03 PM\n", MARCH("13:02:03"), "d MMM yyyy"},
        {"", "`Mar 4, 2024`,`Mon, 04 Mar 2024 10:15:00 GMT`\n", MARCH("10:15:00"), "MMM d"},
        {"", "04-Mar-2024,04/Mar/2024:10:15:00 +0200\n", MARCH("08:15:00"), "d-MMM-yyyy"},
    };
    check_samples(*state, "csv", "d date, t timestamp", samples, COUNT_OF(samples));
    static const struct sample json = {"", "{`d`:`2024/03/04`,`t`:`4 Mar 2024`}\n", MARCH("00:00:00"),
                                       "Spark"};
    check_samples(*state, "json", "d date, t timestamp", &json, 1);

    static const char *const refused[][2] = {
        {"", "04/03/2024"}, {"", "4 Mar 24"}, {"dateFormat=d.M.yyyy", "2024/03/04"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        struct fake *fake = fake_new(*state, "csv", "d date", refused[i][0]);
        fake_write(fake, "a", sandbox_text(*state, "%s\n", refused[i][1]));
        assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
        ASSERT_CONTAINS(fake->failure, "dateFormat");
    }
}

static void a_log_may_gain_and_lose_trailing_fields(void **state)
{
    struct fake *fake = fake_new(*state, "csv", PEOPLE ", agent string", "sep= ");
    fake_write(fake, "2019", "1 a\n");
    fake_write(fake, "2024", "2 b curl\n");
    fake_write(fake, "2030", "3 c curl x y\n");
    fake_write(fake, "2031", "4 d curl x\n");
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "2019, line 1, column 3 (agent)");
    fake_index(fake, "id");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`id`:1},{`id`:2},{`id`:3},{`id`:4}]");
    ASSERT_CONTAINS(fake->warnings,
                    "2019, line 1: the rows have only 2 fields, and lack the columns from agent on");
    ASSERT_CONTAINS(fake->warnings, "(the first of 2 such files)");
}

static void permissive_makes_nulls_and_counts_them(void **state)
{
    static const struct sample csv[] = {
        {"mode=PERMISSIVE", "1,a\nx,b\n3\n4,d,e\n",
         "[{`id`:1,`name`:`a`},{`name`:`b`},{`id`:3},{`id`:4,`name`:`d`}]",
         "made 2 values null (mode 'PERMISSIVE'); the first: "},
        {"mode=permissive", "1,`a`b\n2,`c\n", "[{`id`:1,`name`:`\\`a\\`b`},{`id`:2,`name`:`c`}]",
         "not in pairs"},
    };
    check_samples(*state, "csv", PEOPLE, csv, COUNT_OF(csv));
    static const struct sample json[] = {
        {"mode=PERMISSIVE", "{`id`:`x`,`s`:{`a`:[1],`b`:2}}\n", "[{`s`:{`b`:2}}]", "made 2 values null"},
        {"mode=PERMISSIVE", "{`id`:1}\n{`id`:`x`,`s`:3}\n", "[{`id`:1},{}]", "line 2, column 7 (id): \"x\""},
        {"mode=PERMISSIVE", "{`id`:`x`,`s`\n{`id`:1}\n", "[{},{`id`:1}]", "the JSON ends"},
    };
    check_samples(*state, "json", "id int, s struct<a:int,b:int>", json, COUNT_OF(json));
}

static void json_is_read_as_services_write_it(void **state)
{
#define ONE "{`id`:1,`name`:`a`}"
#define TWO "{`id`:2,`name`:`b`}"
    static const struct sample samples[] = {
        {"", ONE TWO, CLEAN, "Spark would read only the first"},
        {"", "[" ONE "," TWO "]", CLEAN, NULL},
        {"", "[]\n[" ONE "]\n" TWO "\n", CLEAN, NULL},
        {"multiLine=true", "[\r\n  {\r\n `id`: 1, `name`: `a` },\r\n  " TWO "\r\n]\r\n", CLEAN, NULL},
        {"", "{\n  `id`: 1,\n  `name`: `a`\n}\n" TWO, CLEAN, "Spark would need multiLine 'true'"},
        {"recordsKey=Records", "{`v`:[{}],`Records`:[" ONE "],`z`:1}{`Records`:[]}\n{`Records`:[" TWO "]}",
         CLEAN, NULL},
        {"mode=DROPMALFORMED", "[INFO] up\n{`id`:\n" ONE "\n[{`id`:`x`},7," TWO "]\n", CLEAN, "skipped 4"},
    };
    check_samples(*state, "json", PEOPLE, samples, COUNT_OF(samples));
}

static void a_growing_json_file_gives_each_row_once(void **state)
{
    static const char *const layouts[][2] = {{"", "[\n " ONE " ,\r\n " TWO "\n]\n"},
                                             {"", ONE TWO},
                                             {"recordsKey=r", "{`r`:[" ONE "," TWO "],`n`:12}"}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct fake *fake = fake_new(*state, "json", PEOPLE, layouts[i][0]);
        for (const char *at = sandbox_replace(*state, layouts[i][1], "`", "\""); *at; at++) {
            fake_append(fake, "a", (char[]){*at, '\0'});
            fake_run_ok(fake, REFRESHER_INCREMENTAL);
        }
        ASSERT_DOCUMENTS(fake, CLEAN);
        ASSERT_LACKS(fake->warnings, "half-written");
    }
}

static void a_wrapped_list_may_be_longer_than_a_record(void **state)
{
    struct sandbox *box = *state;
    const char *element =
        sandbox_text(box, "{\"id\":1,\"x\":\"%s\"},", sandbox_repeat(box, "\\u00e9", 20000));
    const char *text = sandbox_text(box, "{\"Records\":[%s{\"id\":2}]}", sandbox_repeat(box, element, 150));
    struct fake *fake = fake_new(box, "json", "id int", "");
    fake_write(fake, "a", text);
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "set recordsKey 'Records'");
    fake = fake_new(box, "json", "id int", "recordsKey=Records");
    fake_write(fake, "a", text);
    fake_run_ok(fake, REFRESHER_FULL);
    assert_int_equal(json_object_size(fake->documents), 151);
}

static void fields_that_no_row_supplies_are_named(void **state)
{
    struct fake *fake = fake_new(*state, "json",
                                 "n int, year int, shop_id string, late int, gone struct<a:int>, "
                                 "req struct<user_agent:string,hops:array<struct<ip:string,ms:int>>>",
                                 "");
    fake_write(fake, "year=2031/a",
               "{\"n\":1,\"shop-id\":\"s\",\"req\":{\"userAgent\":\"x\",\"hops\":[{\"ms\":1}]}}\n");
    fake_write(fake, "year=2031/b", "{\"late\":1}\n");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_CONTAINS(fake->warnings,
                    "for year; to take it from folders such as year=2031, create the table with "
                    "PARTITIONED BY (year)");
    ASSERT_CONTAINS(fake->warnings, "for shop_id; the files spell its key `shop-id`");
    ASSERT_CONTAINS(fake->warnings, "for req.user_agent; the files spell its key `userAgent`");
    ASSERT_CONTAINS(fake->warnings, "has a value for gone, req.hops.ip");
    fake_index(fake, "n:MIN_MAX late:VALUE_SET");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_LACKS(fake->warnings, "no row");
}

static void the_mapping_decides_what_opensearch_takes(void **state)
{
    const char *text = sandbox_repeat(*state, "x", 40000);
    struct fake *fake = fake_new(*state, "csv", "body string, ratio double", "");
    fake_write(fake, "a", sandbox_text(*state, "%s,NaN\n", text));
    fake_index_options(fake, "index_mappings={\"properties\":{\"body\":{\"type\":\"text\"}}}");
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "finite");
    fake_index_options(fake, "index_mappings={\"properties\":{\"body\":{\"ignore_above\":9},"
                             "\"ratio\":{\"ignore_malformed\":true}}}");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, sandbox_text(*state, "[{`body`:`%s`,`ratio`:`NaN`}]", text));
}

static void only_the_files_that_a_spark_stream_committed_are_read(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "n int", "");
    fake_write(fake, "k=1/part 0", "1\n");
    fake_write(fake, "k=1/part-1", "2\n");
    fake_write(fake, "k=1/lost", "3\n");
    fake_write(fake, "_spark_metadata/.10.tmp", "v1\n{\"path\":\"file:///out/k=1/lost\"}");
    fake_write(fake, "_spark_metadata/9.compact", "v1\n{\"path\":\"file:///out/k=1/part%200\"}");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:1}]");
    ASSERT_CONTAINS(fake->warnings, "lost: the Spark stream has not committed it");

    fake_write(fake, "_spark_metadata/11", "v1\n{\"path\":\"file:///out/k=1/part-1\"}\n");
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    ASSERT_CONTAINS(fake->failure, "_spark_metadata/10");
    fake_write(fake, "_spark_metadata/10", "v1\n{\"pa");
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    ASSERT_DOCUMENTS(fake, "[{`n`:1}]");
    fake_write(fake, "_spark_metadata/10", "v1");
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2}]");

    /* The last batch goes, and then the others. */
    static const char *const batches[] = {"11", "10", "9.compact"};
    for (size_t i = 0; i < COUNT_OF(batches); i++) {
        assert_int_equal(
            remove(sandbox_path(*state, sandbox_text(*state, "table/_spark_metadata/%s", batches[i]))), 0);
        assert_int_equal(fake_run(fake, i % 2 ? REFRESHER_FULL : REFRESHER_INCREMENTAL), -1);
        ASSERT_CONTAINS(fake->failure, "no batch in _spark_metadata lists");
        ASSERT_DOCUMENTS(fake, "[{`n`:1},{`n`:2}]");
    }
    fake->job.force = true;
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, "[]");
}

static size_t compress_with(const char *codec, const char *text, char *out, size_t room)
{
    size_t length = 0;
    struct archive *writer = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    assert_int_equal(archive_write_add_filter_by_name(writer, codec), ARCHIVE_OK);
    archive_write_set_format_raw(writer);
    archive_write_set_bytes_in_last_block(writer, 1);
    assert_int_equal(archive_write_open_memory(writer, out, room, &length), ARCHIVE_OK);
    assert_int_equal(archive_write_header(writer, entry), ARCHIVE_OK);
    assert_int_equal(archive_write_data(writer, text, strlen(text)), strlen(text));
    assert_int_equal(archive_write_free(writer), ARCHIVE_OK);
    archive_entry_free(entry);
    return length;
}

static void every_codec_is_read_whole_or_refused(void **state)
{
    static const char *const codecs[] = {"gzip", "zstd", "bzip2", "xz"};
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        char data[512];
        struct fake *fake = fake_new(*state, "csv", PEOPLE, "");
        fake_write_bytes(fake, "empty", data, compress_with(codecs[i], "", data, sizeof data), false);
        size_t length = compress_with(codecs[i], "1,a\n2,b\n", data, sizeof data);
        fake_write_bytes(fake, "a", data, length, false);
        fake_run_ok(fake, REFRESHER_FULL);
        ASSERT_DOCUMENTS(fake, CLEAN);

        fake_append(fake, "a", "3,c\n4,d\n5,e\n6,f\n");
        assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
        ASSERT_CONTAINS(fake->failure, sandbox_text(*state, "the %s data", codecs[i]));
        fake_write_bytes(fake, "a", data, length - 3, false);
        assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
        ASSERT_CONTAINS(fake->failure, "cut short");
        data[length - 6] ^= 1;
        fake_write_bytes(fake, "a", data, length, false);
        if (!text_equal(codecs[i], "zstd")) /* whose checksum is optional */
            assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);

        data[length - 6] ^= 1;
        fake_write_bytes(fake, "a", data, length, false);
        fake_write_bytes(fake, "a", data, length, true);
        fake_run_ok(fake, REFRESHER_FULL);
        assert_int_equal(json_object_size(fake->documents), 4);
    }
}

static void scanning_with_vectors_agrees_with_the_portable_way(void **state)
{
    (void)state;
    static struct csv_scan quick, portable;
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 2000; i++) {
        char data[4 * CSV_SCAN_BLOCK + 1];
        /* Some blocks are nearly all separators, and some texts have nothing that stops the scan. */
        const char *usual = i % 5 ? "ab\0,,\n" : "a,,,\n\n", *rare = i % 3 ? "\r\"\xe9" : "\xff\xe9x";
        for (size_t at = 0; at < sizeof data; at++)
            data[at] = nrand48(seed) % 99 ? usual[nrand48(seed) % 6] : rare[nrand48(seed) % 3];
        struct slice text = {data, sizeof data - 1};
        int quote = i % 2 ? '"' : CSV_NONE;
        csv_scanner_from(CSV_SCAN_PORTABLY)(&portable, text, ',', quote);
        for (enum csv_scan_way way = 0; way < CSV_SCAN_PORTABLY; way++) {
            csv_scanner_from(way)(&quick, text, ',', quote);
            assert_int_equal(quick.count, portable.count);
            assert_int_equal(quick.lines, portable.lines);
            assert_memory_equal(quick.marks, portable.marks, (quick.count + 1) * sizeof *quick.marks);
            assert_true(portable.ascii || !quick.ascii);
            size_t scanned = (size_t)(quick.marks[quick.count] + 1);
            assert_true(quick.has_returns || !memchr(data, '\r', scanned));
        }
    }
}

static const char *summary_of(struct sandbox *box, const char *options, const char *text)
{
    struct fake *fake =
        fake_new(box, "csv", "n int, s string, t timestamp, x double, b bigint, day int", options);
    fake->table.partition_count = 1;
    fake_index(fake, "n:VALUE_SET:max_size=9999 s:VALUE_SET t:VALUE_SET:max_size=9999 x:MIN_MAX b:MIN_MAX "
                     "b:BLOOM_FILTER day:PARTITION");
    fake_write(fake, "day=3/a", text);
    fake_run_ok(fake, REFRESHER_FULL);
    return sandbox_text(box, "%s %s", sandbox_dump(box, fake->documents), fake->warnings);
}

/* Trimming changes nothing in these files, but rules batches out. */
static void batches_give_what_single_rows_do(void **state)
{
    static const char *const oddities[] = {
        "\n",
        ",,,,\n",
        "#1,c,,,\n",
        "n,s,t,x,b\n",
        "7,\"q,\",,,\n",
        "1,a\n2,b,\n",
        "x,bad,,,\n",
        "8,cr,,,\r9,z,,,\n",
        "-5,é,2024-02-30 10:00:00,,\n",
        "6,\xe9,,,\n",
        "-,-,-,-,-\r\n",
        "+3,abcdefgh,4 Mar 2024,1e9,-99999999999\r\n",
        "1,a,2024-03-04 24:00:00,,\n",
        "1,a,2024-03-04T10:00:00Z,,\n",
        "1,a,2024-03-04 10:00:00x,,\n",
        "1,a,,,,,\n",
    };
    unsigned short seed[3] = {4, 5, 6};
    struct buffer text = {0};
    buffer_add(&text, "n,s,t,x,b\n");
    for (size_t row = 0; row < 6000; row++) {
        if (row % 120 == 60)
            buffer_add(&text, oddities[row / 120 % COUNT_OF(oddities)]);
        buffer_printf(&text, "%ld,%.*s,2024-03-0%zu %02ld:%02ld:09,%ld.5,%ld%s\n",
                      nrand48(seed) >> nrand48(seed) % 31, (int)(row % 10), "abcdefghi", 4 + row / 2000,
                      nrand48(seed) % 24, nrand48(seed) % 60, nrand48(seed), nrand48(seed) % 999999,
                      row > 4000 ? "\r" : "");
    }
    for (int with_null = 0; with_null < 2; with_null++) {
        const char *options =
            sandbox_text(*state, "header=true&comment=#&mode=DROPMALFORMED&timeZone=+02:00%s",
                         with_null ? "&nullValue=-" : "");
        assert_string_equal(
            summary_of(*state, options, text.data),
            summary_of(*state, sandbox_text(*state, "%s&ignoreTrailingWhiteSpace=true", options), text.data));
    }
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(ordinary_csv_is_read),
        OFFLINE_TEST(separators_that_insert_wrote_are_a_row),
        OFFLINE_TEST(no_layout_is_guessed_for_what_insert_wrote),
        OFFLINE_TEST(dates_with_one_meaning_are_read),
        OFFLINE_TEST(a_log_may_gain_and_lose_trailing_fields),
        OFFLINE_TEST(permissive_makes_nulls_and_counts_them),
        OFFLINE_TEST(json_is_read_as_services_write_it),
        OFFLINE_TEST(a_growing_json_file_gives_each_row_once),
        OFFLINE_TEST(a_wrapped_list_may_be_longer_than_a_record),
        OFFLINE_TEST(fields_that_no_row_supplies_are_named),
        OFFLINE_TEST(the_mapping_decides_what_opensearch_takes),
        OFFLINE_TEST(scanning_with_vectors_agrees_with_the_portable_way),
        OFFLINE_TEST(batches_give_what_single_rows_do),
        OFFLINE_TEST(only_the_files_that_a_spark_stream_committed_are_read),
        OFFLINE_TEST(every_codec_is_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
