/* Where a file cannot be read, the option that the error advises makes it readable. */
#include <string.h>

#include "core/base/memory.h"
#include "tests/unit/fake_host.h"

#define PEOPLE "id int, name string"

static const struct remedy {
    const char *option;
    const char *value; /* NULL: the one that the error gives */
    const char *columns, *options;
    const char *text; /* with ` for each double quote; it holds one good row */
    const char *other_file;
    bool is_json;
    bool is_noted; /* flintop reads it as it is, and says what Spark would need */
} remedies[] = {
    {"sep", NULL, PEOPLE, "header=true", .text = "id;name\n1;a\n", .is_noted = true},
    {"sep", NULL, PEOPLE, "", .text = "`1`|`a`\n"},
    {"sep", NULL, PEOPLE, "", .text = "1\ta\n"},
    {"header", NULL, PEOPLE, "", .text = "id,name\n1,a\n", .is_noted = true},
    {"header", NULL, PEOPLE, "header=true", .text = "1,a\n"},
    {"enforceSchema", NULL, PEOPLE, "header=true", .text = "a,b\n1,a\n"},
    {"enforceSchema", NULL, PEOPLE, "header=true", .text = "id,nome\n1,a\n"},
    {"enforceSchema", NULL, PEOPLE, "header=true", .text = "id,ID\n1,a\n"},
    {"comment", "S", PEOPLE, "header=true", .text = "Staff list\nid,name\n1,a\n", .is_noted = true},
    {"multiLine", NULL, PEOPLE, "", .text = "1,`a\nb`\n"},
    {"escape", NULL, PEOPLE, "", .text = "1,`C:\\`\n"},
    {"quote", NULL, PEOPLE, "", .text = "1,`a`b\n"},
    {"encoding", NULL, PEOPLE, "", .text = "1,Zo\xeb\n"},
    {"encoding", NULL, PEOPLE, "header=true",
     .text = "id,stra\xdf"
             "e,name\n1,x,Zo\xeb\n"},
    {"nullValue", "N/A", PEOPLE, "", .text = "N/A,a\n"},
    {"nullValue", "NaN", "x double, name string", "", .text = "NaN,a\n"},
    {"mode", NULL, PEOPLE, "", .text = "1,a\nx,b\n"},
    {"dateFormat", NULL, "day date", "", .text = "31/12/2024\n"},
    {"timestampFormat", NULL, "at timestamp", "", .text = "31/12/2024 23:59:59\n"},
    {"timestampNTZFormat", NULL, "at timestamp_ntz", "", .text = "31/12/2024 23:59:59\n"},
    {"pathGlobFilter", "a.*", PEOPLE, "", "PK\x03\x04....", .other_file = "a.csv"},
    {"recordsKey", NULL, PEOPLE, "", "{`Records`: [{`id`: 1, `name`: `a`}]}\n", .is_json = true},
};

/* What is quoted next after the option's name. */
static const char *advised_value(struct sandbox *box, const char *error, const char *option)
{
    const char *mention = strstr(error, sandbox_text(box, " %s '", option));
    const char *open = strchr(mention ? mention : strstr(error, sandbox_text(box, "set %s", option)), '\'');
    assert_non_null(open);
    return sandbox_text(box, "%.*s", (int)strcspn(open + 1, "'"), open + 1);
}

static struct fake *table_of(struct sandbox *box, const struct remedy *remedy, const char *options)
{
    struct fake *fake = fake_new(box, remedy->is_json ? "json" : "csv", remedy->columns, options);
    fake_write(fake, remedy->is_json ? "b.json" : "b.csv", sandbox_replace(box, remedy->text, "`", "\""));
    if (remedy->other_file)
        fake_write(fake, remedy->other_file, "1,a\n");
    return fake;
}

static void the_advised_option_makes_the_file_readable(void **state)
{
    struct sandbox *box = *state;
    for (const struct remedy *remedy = remedies; remedy < remedies + COUNT_OF(remedies); remedy++) {
        struct fake *fake = table_of(box, remedy, remedy->options);
        if ((fake_run(fake, REFRESHER_FULL) == 0) != remedy->is_noted)
            FAIL_TEST("without the option %s, this is %s:\n%s", remedy->option,
                      remedy->is_noted ? "refused" : "read", remedy->text);
        if (remedy->is_noted)
            assert_int_equal(json_object_size(fake->documents), 1);
        const char *said = remedy->is_noted ? fake->warnings : fake->failure;
        ASSERT_CONTAINS(said, remedy->option);
        const char *value = remedy->value ? remedy->value : advised_value(box, said, remedy->option);
        const char *kept = strstr(remedy->options, remedy->option) ? "" : remedy->options;
        fake = table_of(box, remedy,
                        sandbox_text(box, "%s%s%s=%s", kept, *kept ? "&" : "", remedy->option, value));
        fake_run_ok(fake, REFRESHER_FULL);
        assert_int_equal(json_object_size(fake->documents), 1);
    }
}

static void every_option_that_an_error_says_to_set_is_tried_above(void **state)
{
    struct sandbox *box = *state;
    const char *found =
        RUN_OK(box, "grep", "-rohP", "--include=*.c", "\"[^\"]*\\bset \\K[a-zA-Z]+(?= '| to its|, such|\")",
               sandbox_source(box, "plugins/lib"))
            ->out;
    assert_true(count_in(found, "\n") > 10);
    for (size_t length = 0; (length = strcspn(found, "\n")); found += length + 1) {
        bool tried = false;
        for (size_t i = 0; i < COUNT_OF(remedies); i++)
            tried |= strlen(remedies[i].option) == length && strncmp(remedies[i].option, found, length) == 0;
        if (!tried)
            FAIL_TEST("no case follows the advice to set %.*s", (int)length, found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(the_advised_option_makes_the_file_readable),
        OFFLINE_TEST(every_option_that_an_error_says_to_set_is_tried_above),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
