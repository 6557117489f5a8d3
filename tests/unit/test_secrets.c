/* Blanking a Spark job's passwords out of what the job has said. */
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "lib/spark/secrets.h"
#include "tests/support/support.h"

/* The settings, then a text, in which what must be blanked out stands between < and >. */
static void expect_hidden(struct sandbox *box, const json_t *settings, const char *marked)
{
    char *text = sandbox_keep(box, xstrdup(marked), free),
         *expected = sandbox_keep(box, xstrdup(marked), free);
    size_t length = 0;

    for (bool inside = false; *marked; marked++) {
        if (*marked == '<' || *marked == '>') {
            inside = *marked == '<';
        } else {
            text[length] = *marked;
            expected[length++] = (char)(inside ? '*' : *marked);
        }
    }
    text[length] = expected[length] = '\0';
    secrets_hide(text, settings);
    assert_string_equal(text, expected);
}

static void passwords_among_the_options_are_hidden_in_any_spelling(void **state)
{
    static const char *const cases[][2] = {
        {"--conf a.password=horse1 --conf b=c", "bad <horse1>, <horse1>"},
        {"--conf a.password=horse1\n--conf b=c", "bad <horse1>."},
        {"--conf a.password=horse1\t--conf b=c", "bad <horse1>."},
        {"--conf a.PWD=horse1 --conf s3a.access.key=AKIA77", "<horse1> <AKIA77>"},
        {"--conf a.password=two words --conf b=c", "<two words>, <two+words>, <two%20words>, words"},
        {"--conf \"a.password=x y z\" app.jar", "got <x y z>."},
        {"--conf a.password='x y z' app.jar", "got <x y z>."},
        {"--conf a.password=\"x y\\\"z\" --conf b=c", "<x y\"z>, <x y\\\"z>, <x y\\\\\\\"z>"},
        {"--conf a.password=\"ab\tcd\"", "<ab\\tcd>, <ab cd>, <ab%09cd>"},
        {"--conf a.secret=\"line1\nline2\"", "<line1\\nline2>; INFO <line2>"},
        {"--conf a.password=ab\\ncd", "<ab\\ncd>, <ab\\\\ncd>, <ab%5Cncd>, <ab\ncd>"},
        {"--conf a.password=p%41ss/1", "<p%41ss/1>, <p%2541ss%2F1>, <pAss\\/1>"},
        {"--conf a.password=caf\u00e9s", "<caf\u00e9s>, <caf\\u00E9s>, <caf%C3%A9s>"},
        {"--conf a.password=abc --conf b.password=abcdef", "<abcdef>."},
        {"--conf a.password=correct-horse", "bad <correct-ho>"},
        {"--conf a.password=correct-horse", "bad <corr>... and <correct>\nbut correct me, cor"},
        {"--conf u=jdbc:mysql://db/x?user=me&password=horse1&ssl=true", "<horse1> is true"},
        {"--conf u=jdbc:sqlserver://db;PWD={a;b c};x=1", "<a;b c>."},
        {"--conf u=jdbc:postgresql://me:p@ss1@db:5432/x", "<p@ss1> at db:5432"},
        {"--conf u=jdbc:oracle:thin:me/tiger@//db:1521/x", "<tiger> at db"},
        {"--conf a.token.enabled=true --conf a.token.tries=1 --conf b.pwd=", "true 1"},
        /* These were not among the options. */
        {"", "No driver for jdbc:mysql://db/x?password=<horse1>&ssl=true"},
        {"", "https://me:<horse1>@db:9200/a and PWD='<x y z>' end"},
        {"", "The security token is expired: s3://b/a:b@c, http://db:9200/x, 100% \\"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_hidden(*state, sandbox_keep_json(*state, json_string(cases[i][0])), cases[i][1]);
}

static void so_are_those_anywhere_in_a_run(void **state)
{
    const json_t *run = sandbox_json(
        *state, "{\"configurationOverrides\": {\"applicationConfiguration\": [{\"properties\": "
                "{\"javax.jdo.option.ConnectionPassword\": \"hive pass\", \"user\": \"hive-user\"}, "
                "\"configurations\": [{\"properties\": {\"url\": \"jdbc:x://db?pwd=nested1\"}}]}]}}");

    expect_hidden(*state, run, "hive-user, <hive pass>, <nested1>");
    expect_hidden(*state, NULL, "password=<horse1>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(passwords_among_the_options_are_hidden_in_any_spelling),
        OFFLINE_TEST(so_are_those_anywhere_in_a_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
