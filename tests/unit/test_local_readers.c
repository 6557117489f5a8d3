/* CSV and JSON Lines as people save them: the clean result, or an error that says where and what to do. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "lib/documents/document.h"
#include "lib/formats/csv_syntax.h"
#include "lib/table/reader.h"
#include "tests/unit/fake_host.h"

#define PEOPLE "id int, name string"
#define CLEAN "[{`id`:1,`name`:`Zoë`},{`id`:2,`name`:`b`}]"

struct sample {
    const char *options, *text; /* with ` for each double quote */
    const char *outcome;        /* the documents, or the place in the error */
    const char *advice;
};

static void check_samples(struct sandbox *box, const char *format, const char *columns,
                          const struct sample *samples, size_t count)
{
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        struct fake *fake = fake_new(box, format, columns, sample->options);
        fake_write(fake, "a.txt", sandbox_replace(box, sample->text, "`", "\""));
        if (!sample->advice) {
            fake_run_ok(fake, REFRESHER_FULL);
            ASSERT_DOCUMENTS(fake, sample->outcome);
            continue;
        }
        if (fake_run(fake, REFRESHER_FULL) == 0)
            FAIL_TEST("accepted %s", sample->text);
        ASSERT_CONTAINS(fake->failure, sandbox_text(box, "/table/a.txt%s", sample->outcome));
        ASSERT_CONTAINS(fake->failure, sample->advice);
    }
}

static void csv_variants_give_the_clean_result(void **state)
{
    static const struct sample samples[] = {
        {"header=true", "\xef\xbb\xbfid,name\r\n1,Zoë\r\n\r\n  \r\n2,b", CLEAN, NULL},
        {"header=true", "\nid,name\r1,Zoë\r2,b\r\x1a", CLEAN, NULL},
        {"header=true", "` NAME `,other,Id\n`Zoë`,x,` 1`\nb,y,2\n", CLEAN, NULL},
        {"header=true", "id,name,,\n1,Zoë,,\n2,b\n", CLEAN, NULL},
        {"header=true&enforceSchema=true", "a,b\n1,Zoë\n2,b\n", CLEAN, NULL},
        {"header=true&comment=#", "# it's `odd\nid,name\n1,Zoë\n#\n2,b\n", CLEAN, NULL},
        {"sep=\\t", "1\tZoë\n2\tb\n", CLEAN, NULL},
        {"delimiter=||", "1||a|b\n", "[{`id`:1,`name`:`a|b`}]", NULL},
        {"encoding=ISO-8859-1", "1,Zo\xeb\n2,b\n", CLEAN, NULL},
        {"ignoreLeadingWhiteSpace=true&ignoreTrailingWhiteSpace=true", "1, `Zoë` \n2, b \n", CLEAN, NULL},
        {"", "1,`a ``b`` \\`c\\` \\\\ \\d`\n", "[{`id`:1,`name`:`a \\`b\\` \\`c\\` \\\\ \\\\d`}]", NULL},
        {"escape=\"", "1,`C:\\`\n", "[{`id`:1,`name`:`C:\\\\`}]", NULL},
        {"quote='", "1,'a,''b'\n", "[{`id`:1,`name`:`a,'b`}]", NULL},
        {"quote=", "1,`a\n", "[{`id`:1,`name`:`\\`a`}]", NULL},
        {"", "1,5` disk\n,``\n", "[{`id`:1,`name`:`5\\` disk`},{}]", NULL},
        {"nullValue=NA", "NA,NA\n,``\n", "[{},{`name`:``}]", NULL},
        {"multiLine=true", "1,`a\r\n\nb`\n", "[{`id`:1,`name`:`a\\r\\n\\nb`}]", NULL},
    };
    check_samples(*state, "csv", PEOPLE, samples, COUNT_OF(samples));
}

static void csv_errors_name_place_and_remedy(void **state)
{
    static const struct sample samples[] = {
        {"header=true&sep=,", "id;name\n1;a\n", ", line 1, column 1", "sep ';'"},
        {"header=true", "7,x\nid,name\n1,a\n", ", line 1, column 1", "title"},
        {"", "1\ta\n", ", line 1, column 2 (name)", "sep '\\t'"},
        {"header=true&enforceSchema=true", "Staff list\nid,name\n1,a\n", ", line 2, column 1", "title"},
        {"header=true", "1,a\n", ", line 1", "header 'false'"},
        {"header=true", "id,nome\n1,a\n", ", line 1, column (name)", "enforceSchema"},
        {"header=true", "id,name,ID\n1,a,2\n", ", line 1, column 3 (id)", "twice"},
        {"header=false", "id,name\n1,a\n", ", line 1", "header 'true'"},
        {"", "1,a\r\n\r\n2,Zo\xeb\r\n", ", line 3, column 2 (name)", "encoding"},
        {"", "1,a\nN/A,b", ", line 2, column 1 (id)", "nullValue"},
        {"", "1,a,b\n2,c\n", ", line 1, column 3", "quote values"},
        {"", "1\n", ", line 1, column 2 (name)", "1 field,"},
        {"", "1,`a\nb`\n", ", line 1, column 2 (name)", "multiLine 'true'"},
        {"", "1,`a`b\n", ", line 1, column 2 (name)", "escape"},
        {"multiLine=true", "1,`a\nb`\nx,c\n", ", line 3, column 1 (id)", "'x' does not fit int"},
        {"multiLine=true&mode=DROPMALFORMED", "1,`a\n2,b\n", ", line 1, column 2", "not closed"},
        {"", "PK\x03\x04....", " is a zip", "pathGlobFilter"},
    };
    check_samples(*state, "csv", PEOPLE, samples, COUNT_OF(samples));
}

static void json_lines_are_read_or_refused(void **state)
{
    static const struct sample samples[] = {
        {"",
         "\xef\xbb\xbf{`NAME`:`Zo\\u00eb`,`id`:1}\r\n\r\n { `id` : `2`, `x`:[{`y`:-1.5e3},null], `name`:`b` "
         "}",
         CLEAN, NULL},
        {"", "{`name`:`a`,`Name`:`b`}\n", "[{`name`:`a`}]", NULL},
        {"", "{`name`:`\\ud83d\\ude00\\n`}\n", "[{`name`:`😀\\n`}]", NULL},
        {"", "{`name`:{`a b`: [1, `\\` `]}}\n{`name`:1.50}\n",
         "[{`name`:`{\\`a b\\`:[1,\\`\\\\\\` \\`]}`},{`name`:`1.50`}]", NULL},
        {"", "{`at`:1700000000}\n", "[{`at`:`2023-11-14T22:13:20.000000+0000`}]", NULL},
        {"", "{`req`:{`tags`:[1,null],`m`:{`k`:true}},`raw`:`/w==`}\n",
         "[{`req`:{`tags`:[1,null],`m`:{`k`:true}},`raw`:`/w==`}]", NULL},
        {"", "{`req`:{`tags`:[]}}\n{`req`:{}}\n", "[{`req`:{`tags`:[]}},{`req`:{}}]", NULL},
        {"", "{`at`:1700000000000}\n", ", line 1, column 7 (at)", "seconds"},
        {"", "{}\n{`req`:{`tags`:[1,`x`]}}\n", ", line 2, column 19 (req.tags)", "does not fit int"},
        {"", "{`req`:7}\n", ", line 1, column 8 (req)", "type"},
        {"", "{`id`:[7]}\n", ", line 1, column 7 (id)", "array"},
        {"", "{`id`:1,}\n", ", line 1, column 9", "not JSON"},
        {"", "{`x`:nul}\n", ", line 1, column 6", "not JSON"},
        {"", "{`name`:`\\ud83d`}\n", ", line 1, column 10", "escape"},
        {"", "{`id`:1}{`id`:x}\n", ", line 1, column 15", "not JSON"},
        {"", "{\n  `id`: `x`\n}\n", ", line 2, column 9 (id)", "does not fit"},
        {"mode=DROPMALFORMED", "{\n  `id`: 1,\n}\n", ", line 3, column 1", "not JSON"},
        {"mode=DROPMALFORMED", "[{`id`:1},{`id`:2}", ", line 1, column 19", "ends where"},
        {"", "[{`id`:1} {`id`:2}]", ", line 1, column 11", "',' or ']'"},
        {"", "[1]\n", ", line 1, column 2", "an object"},
        {"", "{`v`:[1],`Records`:[{`id`:1}]}", ", line 1", "set recordsKey 'Records'"},
        {"recordsKey=Records", "{`digest`:1}\n", ", line 1", "lacks the key 'Records'"},
    };
    check_samples(*state, "json",
                  PEOPLE ", at timestamp, raw binary, req struct<tags:array<int>,m:map<string,boolean>>",
                  samples, COUNT_OF(samples));
}

static void utf16_and_gzip_are_recognised(void **state)
{
    static const char little[] = "\xff\xfe\x31\0,\0Z\0o\0\xeb\0\n\0", big_unmarked[] = "\0\x32\0,\0b\0\n";
    struct fake *fake = fake_new(*state, "csv", PEOPLE, "");
    fake_write_bytes(fake, "a.csv", little, sizeof little - 1, false);
    fake_write_bytes(fake, "b.csv", big_unmarked, sizeof big_unmarked - 1, false);
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "b.csv starts with a NUL byte and has no byte order mark; set encoding");

    /* A byte order mark overrules the option. */
    fake = fake_new(*state, "csv", PEOPLE, "encoding=UTF-16BE");
    fake_write_bytes(fake, "a.csv", little, sizeof little - 1, false);
    fake_write_bytes(fake, "b.csv", big_unmarked, sizeof big_unmarked - 1, false);
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, CLEAN);

    fake = fake_new(*state, "csv", PEOPLE, "header=true");
    fake_append_zipped(fake, "a.csv.gz", "id,name\n1,Zo");
    const char *path = fake_append_zipped(fake, "a.csv.gz", "ë\n2,b\n");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, CLEAN);

    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(truncate(path, status.st_size - 4), 0);
    fake_date(path, 60);
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "cut short");
    fake_append(fake, "a.csv.gz", "junk");
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "damaged");
}

static void only_gzip_or_padding_may_follow_gzip(void **state)
{
    struct fake *fake = fake_new(*state, "csv", PEOPLE, "");
    const char *path = fake_append_zipped(fake, "a.csv.gz", "1,Zoë\n2,b\n");
    assert_int_equal(truncate(path, 100000), 0);
    fake_run_ok(fake, REFRESHER_INCREMENTAL);
    ASSERT_DOCUMENTS(fake, CLEAN);
    fake_append(fake, "a.csv.gz", "3,c\n");
    assert_int_equal(fake_run(fake, REFRESHER_INCREMENTAL), -1);
    ASSERT_CONTAINS(fake->failure, "a.csv.gz: other bytes follow");
}

static void malformed_rows_are_dropped_and_counted(void **state)
{
    struct fake *fake = fake_new(*state, "csv", PEOPLE, "mode=dropmalformed");
    fake_write(fake, "a.csv", "x,a\n1,Zoë\n3\n4,\"open\n2,b\n");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, CLEAN);
    ASSERT_CONTAINS(fake->warnings, "skipped 3 malformed rows");
    ASSERT_CONTAINS(fake->warnings, "a.csv, line 1, column 1 (id)");
}

static void limits_are_kept(void **state)
{
    struct sandbox *box = *state;
    const struct sample csv[] = {
        {"mode=DROPMALFORMED", sandbox_repeat(box, "12345678", READER_LONGEST_RECORD / 8 + 1), ", line 1",
         "8 MiB"},
        {"", sandbox_repeat(box, "1,", CSV_MOST_FIELDS), ", line 1", "more than 20480 fields"},
        {"", sandbox_text(box, "1,%s\n", sandbox_repeat(box, "x", LONGEST_KEYWORD + 1)),
         ", line 1, column (name)", "32766"},
        {"header=true",
         sandbox_text(box, "id,pad,name\n1,%s,Zoë\n2,,b\n", sandbox_repeat(box, "12345678", 400000)), CLEAN,
         NULL},
    };
    check_samples(box, "csv", PEOPLE, csv, COUNT_OF(csv));
    const struct sample json[] = {
        {"", sandbox_text(box, "{`x`:%s\n", sandbox_repeat(box, "[", 100000)), ", line 1", "deep"},
        {"", sandbox_text(box, "{`tags`:[%s1]}\n", sandbox_repeat(box, "1,", 200000)), ", line 1",
         "nested values"},
    };
    check_samples(box, "json", "tags array<int>", json, COUNT_OF(json));
}

static void a_skipping_index_sends_no_string_that_is_too_long(void **state)
{
    const char *rows = sandbox_text(*state, "1,a\n2,%s\n", sandbox_repeat(*state, "x", LONGEST_KEYWORD + 1));
    struct fake *fake = fake_new(*state, "csv", PEOPLE, "");
    fake_index(fake, "name:VALUE_SET");
    fake_write(fake, "a.csv", rows);
    fake_run_ok(fake, REFRESHER_FULL);
    assert_int_equal(json_object_size(fake->documents), 1);
    ASSERT_LACKS(sandbox_dump(*state, fake->documents), "\"name\"");

    fake = fake_new(*state, "csv", PEOPLE, "");
    fake_index(fake, "name:MIN_MAX");
    fake_write(fake, "a.csv", rows);
    assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
    ASSERT_CONTAINS(fake->failure, "a.csv, column (name)");
    fake_append(fake, "a.csv", "3,z\n");
    fake_run_ok(fake, REFRESHER_FULL);
}

/* Each byte of a record gets its turn at the edge of the reader's window. */
static void records_survive_the_edge_of_the_window(void **state)
{
    struct sandbox *box = *state;
    static const char record[] = "7::\"a\"\"\r\né\\\"\"\r\n";
    const char *filler = sandbox_repeat(box, "#", 65536);
    for (int shift = 0; shift < (int)sizeof record + 2; shift++) {
        struct fake *fake = fake_new(box, "csv", PEOPLE, "multiLine=true&sep=::&comment=#");
        fake_write(fake, "a.csv", sandbox_text(box, "%s\n%sx::\n", filler + shift, record));
        assert_int_equal(fake_run(fake, REFRESHER_FULL), -1);
        ASSERT_DOCUMENTS(fake, "[{`id`:7,`name`:`a\\`\\r\\né\\``}]");
        ASSERT_CONTAINS(fake->failure, "line 4,");
    }
}

static const char *describe(struct sandbox *box, const struct csv_dialect *dialect, struct csv_record *record,
                            struct slice data)
{
    csv_split(record, dialect, data);
    const char *text = sandbox_text(box, "%zu %d", record->length, (int)record->flaw);
    for (size_t i = 0; i < record->count; i++)
        text = sandbox_text(box, "%s %td+%zu", text, record->fields[i].text.data - data.data,
                            record->fields[i].text.length);
    return text;
}

static void splitting_by_blocks_agrees_with_splitting_by_bytes(void **state)
{
    struct csv_dialect quick = {.separator = {",", 1}, .quote = '"', .escape = '\\'};
    csv_dialect_prepare(&quick);
    struct csv_dialect general = quick;
    general.simple = false;
    struct csv_record record = {0};
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 1000; i++) {
        char data[300];
        for (size_t at = 0; at < sizeof data; at++)
            data[at] = nrand48(seed) % 60 ? "abcdefg,"[nrand48(seed) % 8] : "\n\r\"\xe9"[nrand48(seed) % 4];
        data[sizeof data - 1] = '\n';
        struct slice text = {data, sizeof data - 1};
        const char *expected = describe(*state, &general, &record, text);
        assert_string_equal(describe(*state, &quick, &record, text), expected);
        assert_false(record.ascii && memchr(data, 0xe9, record.length));
    }
    free(record.fields);
}

static void an_object_without_any_column_is_pointed_out(void **state)
{
    struct fake *fake = fake_new(*state, "json", PEOPLE, "");
    fake_write(fake, "a", "{}\n{\"x\":1,\"name\":null}\n{\"person\":{\"id\":1}}\n");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{},{},{}]");
    ASSERT_CONTAINS(fake->warnings, "line 3: the object has none");
}

static void a_repeated_header_of_strings_is_a_row_that_is_pointed_out(void **state)
{
    struct fake *fake = fake_new(*state, "csv", "a string, b string", "header=true");
    fake_write(fake, "joined", "a,b\n1,2\na,b\n");
    fake_write(fake, "marked",
               "\xef\xbb\xbf"
               "a,b\r\n\xef\xbb\xbf"
               "a,b\r\n");
    fake_write(fake, "sound", "a,b\na,c\nxyza,b\n");
    fake_index(fake, "b");
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, "[{`b`:`2`},{`b`:`b`},{`b`:`b`},{`b`:`c`},{`b`:`b`}]");
    ASSERT_CONTAINS(fake->warnings, "joined, line 3: it repeats the header");
    ASSERT_CONTAINS(fake->warnings, "marked, line 2: it repeats the header");
    ASSERT_LACKS(fake->warnings, "sound");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(csv_variants_give_the_clean_result),
        OFFLINE_TEST(csv_errors_name_place_and_remedy),
        OFFLINE_TEST(json_lines_are_read_or_refused),
        OFFLINE_TEST(utf16_and_gzip_are_recognised),
        OFFLINE_TEST(only_gzip_or_padding_may_follow_gzip),
        OFFLINE_TEST(malformed_rows_are_dropped_and_counted),
        OFFLINE_TEST(limits_are_kept),
        OFFLINE_TEST(a_skipping_index_sends_no_string_that_is_too_long),
        OFFLINE_TEST(records_survive_the_edge_of_the_window),
        OFFLINE_TEST(splitting_by_blocks_agrees_with_splitting_by_bytes),
        OFFLINE_TEST(an_object_without_any_column_is_pointed_out),
        OFFLINE_TEST(a_repeated_header_of_strings_is_a_row_that_is_pointed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
