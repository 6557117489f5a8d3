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
    struct column_widths wanted = columns_measure(NULL);
    wanted.of[COLUMN_NAME] = 60;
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

static void the_editor_moves_by_whole_characters(void **state)
{
    (void)state;
    static const int keys[] = {'a',         0x78c1,          ' ',  'b',        PRESS_LEFT,
                               PRESS_LEFT,  PRESS_BACKSPACE, 0xe9, PRESS_HOME, PRESS_BACKSPACE,
                               PRESS_RIGHT, PRESS_RIGHT,     '!',  PRESS_END,  PRESS_DELETE,
                               PRESS_RIGHT};
    struct editor editor = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_true(editor_press(&editor, (struct keypress){keys[i], false}));
    assert_string_equal(editor_text(&editor), "aé! b");
    assert_false(editor_press(&editor, (struct keypress){PRESS_ENTER, false}));
    editor_press(&editor, (struct keypress){PRESS_CONTROL('W'), false});
    editor_press(&editor, (struct keypress){PRESS_CONTROL('U'), true});
    editor_press(&editor, (struct keypress){PRESS_ENTER, true});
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
        cmocka_unit_test(the_editor_moves_by_whole_characters),
        cmocka_unit_test(figures_fit_their_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
