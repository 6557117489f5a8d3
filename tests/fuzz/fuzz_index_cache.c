/* Three lines: the cluster's list of indices with their _meta, their sizes, and their health. */
#include "core/poll/index_cache.h"
#include "tests/fuzz/harness.h"

void fuzz_one(char *text, size_t size)
{
    const char *list = fuzz_take_line(&text, &size), *sizes = fuzz_take_line(&text, &size);
    struct index_cache cache = {0};
    struct error err = {0};
    /* The second round finds what the first left. */
    for (int round = 0; round < 2; round++) {
        if (index_cache_take_list(&cache, list, NULL, &err) < 0 ||
            index_cache_take_sizes(&cache, sizes, true, &err) < 0)
            fuzz_check_error(&err);
        struct scanner health = scan_start(text);
        index_cache_take_health(&cache, scan_value(&health));
    }
    index_cache_clear(&cache);
}
