#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/nearest.h"
#include "tests/support/support.h"

static void the_nearest_names_are_suggested(void **state)
{
    static const char *const names[] = {"flint_shop_invoices_01_ix_index", "flint_shop_invoices_02_ix_index",
                                        "flint_shop_invoices_03_ix_index", "flint_shop_invoices_04_ix_index",
                                        "flint_shop_orders_live_index",    "flint_shop_orders_live_index",
                                        "flint_shop_orders_totals_index"};
    static const char *const cases[][2] = {
        {"invoices_01", ". Did you mean flint_shop_invoices_01_ix_index?"},
        {"flint_shop_ordres_live_index", ". Did you mean flint_shop_orders_live_index?"},
        {"Shop.Orders", ". Did you mean flint_shop_orders_live_index or flint_shop_orders_totals_index?"},
        {"*totls*", ". Did you mean flint_shop_orders_totals_index?"},
        {"invoices", ". Did you mean flint_shop_invoices_01_ix_index, flint_shop_invoices_02_ix_index, "
                     "flint_shop_invoices_03_ix_index or one of 1 more?"},
        {"payments", ""},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct nearest nearest = {.typed = cases[i][0]};
        for (size_t k = 0; k < COUNT_OF(names); k++)
            nearest_consider(&nearest, names[k]);
        assert_string_equal(sandbox_keep(*state, nearest_text(&nearest), free), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {OFFLINE_TEST(the_nearest_names_are_suggested)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
