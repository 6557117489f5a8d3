/* The parts of the dashboard that need no terminal. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "core/operation/operation.h"
#include "tests/support/support.h"
#include "tui/cli/command.h"
#include "tui/dashboard/state/view.h"
#include "tui/dashboard/widgets/editor.h"
#include "tui/dashboard/widgets/page.h"

static void no_key_is_hidden_by_another(void **state)
{
    (void)state;
    size_t count = 0;
    const struct binding *bindings = bindings_all(&count);
    for (size_t i = 0; i < count; i++)
        for (size_t v = 0; v < count; v++) {
            unsigned sets =
                bindings[v].view ? bindings[v].view->keys : details_view.keys | KEYS_RUN | KEYS_SIDEWAYS;
            for (size_t k = 0; k < COUNT_OF(bindings[i].keys) && bindings[i].keys[k] &&
                               binding_works_in(&bindings[i], sets);
                 k++) {
                const struct binding *found = binding_of_key(bindings[i].keys[k], sets);
                assert_int_equal(found->action, bindings[i].action);
                assert_ptr_equal(found->operation, bindings[i].operation);
                assert_ptr_equal(found->view, bindings[i].view);
            }
        }
    for (size_t i = 0; operation_at(i); i++)
        if (command_find(operation_at(i)->name))
            assert_non_null(binding_of_fix(operation_at(i)->name));
}

static const char *shortened(struct sandbox *box, const char *text, int width, enum fit fit)
{
    return sandbox_keep(box, text_shorten(text, width, fit), free);
}

static void text_is_shortened_by_cells(void **state)
{
    struct sandbox *box = *state;
    assert_string_equal(shortened(box, "flint_shop_orders_index", 23, FIT_MIDDLE), "flint_shop_orders_index");
    assert_string_equal(shortened(box, "flint_shop_orders_index", 16, FIT_MIDDLE), "fli…orders_index");
    assert_string_equal(shortened(box, "磁盘已满", 6, FIT_LEFT), "磁盘…");
    assert_string_equal(shortened(box, "a\033[2Jb", 9, FIT_LEFT), "a?[2Jb");
    for (int width = 0; width < 14; width++)
        assert_in_range(text_width(shortened(box, "a磁盘e\u0301已满\xffz", width, FIT_MIDDLE)), 0, width);
}

static void paragraphs_wrap_at_any_width(void **state)
{
    (void)state;
    struct page page = {0};
    page_add(&page, ROLE_TEXT, NULL, "one two three\n\n磁盘已满\n");
    assert_int_equal(page_height(&page, 13), 3);
    assert_int_equal(page_height(&page, 7), 5);
    assert_int_equal(page_height(&page, 1), 16);
    page_add(&page, ROLE_TEXT, "label", "  warning: four");
    assert_true(page_height(&page, 1) > 16);
    page_clear(&page);
}

static void columns_fill_but_never_pass_the_width(void **state)
{
    (void)state;
    struct column_widths wanted = columns_measure(&(struct cluster){0});
    wanted.of[COLUMN_NAME] = wanted.names.whole = 60;
    wanted.names.bare = 45;
    for (int width = 30; width < 260; width++) {
        struct column_widths widths = columns_fit(&wanted, width, column_named("SIZE"));
        int used = -widths.gap;
        for (int id = 0; id < column_count; id++)
            used += widths.of[id] ? widths.of[id] + widths.gap : 0;
        assert_int_equal(used, width);
        assert_true(widths.of[COLUMN_NAME] && widths.of[column_named("CONDITION")] &&
                    widths.of[column_named("SIZE")]);
    }
}

static void help_lists_each_key_once(void **state)
{
    (void)state;
    size_t count = 0;
    const struct binding *bindings = bindings_all(&count);
    for (const struct binding *a = bindings; a < bindings + count; a++) {
        for (size_t k = 0; k < COUNT_OF(a->keys) && a->keys[k]; k++) {
            int listed = 0;
            for (const struct binding *b = bindings; b < bindings + count; b++)
                for (size_t m = 0; b->help && m < COUNT_OF(b->keys); m++)
                    listed += b->keys[m] == a->keys[k];
            assert_int_equal(listed, 1);
        }
        if (a->command)
            assert_ptr_equal(binding_of_command(a->command), a);
    }
}

static void names_lose_their_boilerplate_first(void **state)
{
    static const char name[] = "flint_glue_warehouse_customer_invoices_by_customer_ix_index";
    static const struct {
        int width;
        const char *shown;
    } cases[] = {
        {59, name},
        {58, "warehouse_customer_invoices_by_customer_ix_index"},
        {47, "warehouse_customer_invoices_by_customer_ix"},
        {39, "war…se_customer_invoices_by_customer_ix"},
        {30, "war…se_custo…oices_by_cu…er_ix"},
    };
    struct index_row row = {.name = name};
    row.definition =
        definition_new(sandbox_json(*state, "{\"kind\": \"covering\", \"name\": \"by_customer_ix\", "
                                            "\"source\": \"Glue.warehouse.customer_invoices\"}"));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(short_name(&row, (struct name_lengths){59, 48}, cases[i].width).text,
                            cases[i].shown);
    for (int width = 5; width < 60; width++)
        assert_in_range(text_width(short_name(&row, (struct name_lengths){59, 48}, width).text), 1, width);
    definition_unref(row.definition);
}

static void names_that_come_out_alike_show_where_they_differ(void **state)
{
    (void)state;
    const struct index_row indices[] = {
        {.name = "flint_glue_db_customer_orders_eu_daily_rollup_totals_index", .datasource = "glue"},
        {.name = "flint_glue_db_customer_orders_us_daily_rollup_totals_index", .datasource = "glue"},
        {.name = "flint_live_db_t_a_index", .datasource = "live"},
        {.name = "flint_test_db_t_a_index", .datasource = "test"},
    };
    const struct index_row *rows[] = {&indices[0], NULL, &indices[1], &indices[2], &indices[3]};
    struct short_text texts[COUNT_OF(rows)] = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i])
            texts[i] = short_name(rows[i], (struct name_lengths){58, 47}, 20);
    assert_string_equal(texts[0].text, texts[2].text);
    short_names_tell_apart(texts, rows, COUNT_OF(rows), 20);
    assert_string_equal(texts[0].text, "…eu_daily_rollup_to…");
    assert_string_equal(texts[2].text, "…us_daily_rollup_to…");
    assert_string_equal(texts[3].text, "…live_db_t_a_index");
    assert_string_equal(texts[4].text, "…test_db_t_a_index");
}

static void the_editor_moves_by_whole_characters(void **state)
{
    (void)state;
    static const int keys[] = {'a',         0x78c1,          ' ',  'b',        PRESS_LEFT,
                               PRESS_LEFT,  PRESS_BACKSPACE, 0xe9, PRESS_HOME, PRESS_BACKSPACE,
                               PRESS_RIGHT, PRESS_RIGHT,     '!',  PRESS_END,  PRESS_DELETE,
                               PRESS_RIGHT};
    struct editor editor = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_true(editor_press(&editor, (struct keypress){.key = keys[i], .pasted = false}));
    assert_string_equal(editor_text(&editor), "aé! b");
    assert_false(editor_press(&editor, (struct keypress){.key = PRESS_ENTER, .pasted = false}));
    editor_press(&editor, (struct keypress){.key = PRESS_CONTROL('W'), .pasted = false});
    editor_press(&editor, (struct keypress){.key = PRESS_CONTROL('U'), .pasted = true});
    editor_press(&editor, (struct keypress){.key = PRESS_ENTER, .pasted = true});
    assert_string_equal(editor_text(&editor), "aé! \n");
    editor_clear(&editor);
}

static void figures_fit_their_columns(void **state)
{
    (void)state;
    assert_string_equal(format_count(99999).text, "99999");
    assert_string_equal(format_count(999999).text, "1.0M");
    assert_string_equal(format_bytes(1536).text, "1.5K");
    assert_string_equal(format_rate(0.5F).text, "0.5/s");
    assert_string_equal(format_count(-1).text, "");
    for (int64_t n = 1; n < INT64_MAX / 3; n = n * 2 + n / 7) {
        assert_in_range(strlen(format_count(n).text), 1, column_of(column_named("DOCS"))->width);
        assert_in_range(strlen(format_bytes(n).text), 1, column_of(column_named("SIZE"))->width);
        assert_in_range(strlen(format_rate((float)n).text), 1, column_of(column_named("RATE"))->width);
    }
    struct job_progress progress = {.done = 1, .total = 4, .rows = 7, .eta_ms = 65000};
    assert_string_equal(format_progress(&progress, 4).text, "█░░░ 25%, 7 rows, ETA 1m05s");
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        return 1;
    glyphs_choose(false);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_key_is_hidden_by_another),
        OFFLINE_TEST(text_is_shortened_by_cells),
        cmocka_unit_test(paragraphs_wrap_at_any_width),
        cmocka_unit_test(columns_fill_but_never_pass_the_width),
        cmocka_unit_test(help_lists_each_key_once),
        OFFLINE_TEST(names_lose_their_boilerplate_first),
        cmocka_unit_test(names_that_come_out_alike_show_where_they_differ),
        cmocka_unit_test(the_editor_moves_by_whole_characters),
        cmocka_unit_test(figures_fit_their_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
