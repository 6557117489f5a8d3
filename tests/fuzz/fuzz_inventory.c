/* Three lines: the cluster's list of indices with their _meta, their sizes, and their health. */
#include "core/poll/inventory.h"
#include "tests/fuzz/harness.h"

void fuzz_one(char *text, size_t size)
{
    const char *list = fuzz_take_line(&text, &size), *sizes = fuzz_take_line(&text, &size);
    struct inventory inventory = {0};
    struct error err = {0};
    /* The second round finds what the first left. */
    for (int round = 0; round < 2; round++) {
        if (inventory_take_list(&inventory, list, NULL, &err) < 0 ||
            inventory_take_sizes(&inventory, sizes, true, &err) < 0)
            fuzz_check_error(&err);
        struct scanner health = scan_start(text);
        inventory_take_health(&inventory, scan_value(&health));
    }
    inventory_free(&inventory);
}
