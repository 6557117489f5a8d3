#include <stdlib.h>
#include <string.h>

#include "tests/unit/sql_helpers.h"

static void release(void *definition)
{
    definition_unref(definition);
}

static struct definition *definition_of(struct sandbox *box, json_t *meta)
{
    return sandbox_keep(box, definition_new(meta), release);
}

/* A sound covering index, with `changes` over it. */
static struct definition *changed(struct sandbox *box, const char *changes)
{
    json_t *meta =
        literal(box, "{'kind':'covering','name':'i','source':'c.d.t','options':{},'indexedColumns':[]}");
    json_object_update(meta, literal(box, changes));
    return definition_of(box, meta);
}

static const char *printed(struct sandbox *box, enum verb verb, const char *name,
                           const struct definition *definition)
{
    struct statement statement;
    struct error err;
    if (statement_for_index(&statement, verb, name, definition, &err) < 0)
        return sandbox_text(box, "refused: %s", err.message);
    char *text = sandbox_keep(box, statement_print(&statement), free);
    statement_clear(&statement);
    return text;
}

static void every_recording_is_understood_and_leads_back_to_its_index(void **state)
{
    struct sandbox *box = *state;
    const char *const *cases = recording_cases(box);
    assert_non_null(cases[0]);
    for (; *cases; cases++) {
        json_t *recording = recording_read(box, *cases);
        const struct definition *definition =
            definition_of(box, dig(recording, "after_create.mapping._meta"));
        assert_null(definition->malformed);
        assert_false(definition->local);
        assert_true(text_has_prefix(*cases, kind_name(definition->kind)));
        assert_true(text_has_suffix(
            *cases, definition->mode == MODE_SCHEDULED ? "external" : mode_name(definition->mode)));
        const char *index = dig_text(recording, "index");
        char *reached = statement_index_name(qualified(box, printed(box, VERB_DROP, index, definition)));
        assert_string_equal(sandbox_keep(box, reached, free), index);
    }
}

static void any_shape_gives_a_definition_that_says_what_is_wrong(void **state)
{
    struct sandbox *box = *state;
    ASSERT_CONTAINS(definition_of(box, NULL)->malformed, "not an object");
    ASSERT_CONTAINS(definition_of(box, literal(box, "[1]"))->malformed, "not an object");
    static const char *const cases[][2] = {
        {"{'kind':'cube'}", "kind"},
        {"{'name':7}", "name"},
        {"{'source':null}", "source"},
        {"{'options':[]}", "options"},
        {"{'options':{'auto_refresh':true}}", "object of strings"},
        {"{'options':{'auto_refresh':'1'}}", "neither true nor false"},
        {"{'indexedColumns':{}}", "indexedColumns"},
        {"{'indexedColumns':[{'columnName':'a'}]}", "indexedColumns"},
        {"{'indexedColumns':[{'columnName':'a','columnType':'int','parameters':{'x':1}}]}", "indexedColumns"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_CONTAINS(changed(box, cases[i][0])->malformed, cases[i][1]);
    assert_null(changed(box, "{'properties':3,'latestId':[],'more':{'a':1}}")->malformed);
}

static void a_mark_that_cannot_be_trusted_picks_no_key(void **state)
{
    struct sandbox *box = *state;
    const char *mark =
        "{'properties':{'flintop':{'format':1,'installation':'a','host':'h','key':'0123456789abcdef'}}}";
    assert_string_equal(changed(box, mark)->home.key, "0123456789abcdef");
    static const char *const cases[][3] = {
        {"0123456789abcdef", "../../etc/passwd", "damaged"},
        {":1,", ":2,", "upgrade flintop"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct definition *definition =
            changed(box, sandbox_replace(box, mark, cases[i][0], cases[i][1]));
        assert_true(definition->local);
        assert_string_equal(definition->home.key, "");
        ASSERT_CONTAINS(definition->malformed, cases[i][2]);
    }
}

static void a_statement_for_an_index_reaches_no_other(void **state)
{
    struct sandbox *box = *state;
    assert_string_equal(printed(box, VERB_DROP, "flint_c_d_t.u_a`;b_index",
                                changed(box, "{'name':'a`;b','source':'c.d.t.u'}")),
                        "DROP INDEX `a``;b` ON `c`.`d`.`t.u`");
    ASSERT_CONTAINS(printed(box, VERB_DROP, "flint_copy", changed(box, "{}")),
                    "refused: the _meta of flint_copy describes flint_c_d_t_i_index");
    ASSERT_CONTAINS(printed(box, VERB_DROP, "flint_d_t_i_index", changed(box, "{'source':'d.t'}")),
                    "does not name a catalog");
    ASSERT_CONTAINS(printed(box, VERB_DROP, "flint_x", NULL), "has no _meta");
    const struct definition *old = changed(box, "{'latestId':'ZmxpbnRfQSBi'}");
    assert_string_equal(printed(box, VERB_RECOVER, "flint_a%20b", old), "RECOVER INDEX JOB `flint_A b`");
    assert_string_equal(printed(box, VERB_RECOVER, "flint_x", old), "RECOVER INDEX JOB `flint_x`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(every_recording_is_understood_and_leads_back_to_its_index),
        OFFLINE_TEST(any_shape_gives_a_definition_that_says_what_is_wrong),
        OFFLINE_TEST(a_mark_that_cannot_be_trusted_picks_no_key),
        OFFLINE_TEST(a_statement_for_an_index_reaches_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
