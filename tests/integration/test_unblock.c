#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/store/blocks.h"
#include "tests/integration/local_index.h"
#include "tests/support/canned.h"
#include "tests/support/client.h"

static void every_write_block_is_lifted_from_the_index_and_its_state_log(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *index = people_index(box, "i", FULL);
    ASSERT_CONTAINS(FLINTOP_OK(box, "unblock", index, "--yes")->out, "neither");

    for (const char *const *name = WORDS(index, box->log); *name; name++) {
        os_write_block(box, *name, true);
        os_ok(box, "PUT", "{\"index.blocks.read_only\":true}", "/%s/_settings", *name);
    }
    assert_string_equal(dig_text(FLINTOP_JSON(box, "list", "--json"), "0.fix"), "unblock");
    ASSERT_CONTAINS(FLINTOP_OK(box, "unblock", index, "--dry-run")->out, "a person or a policy");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "unblock", index), 1)->err, "--yes");
    assert_string_equal(condition_of(box, index), "blocked");

    FLINTOP_OK(box, "unblock", index, "--yes");
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_int_equal(os_count(box, index), 2);

    os_ok(box, "POST", NULL, "/%s/_close", index);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "unblock", index, "--yes"), 1)->err, "no write block");
}

/* Canned, since a real watermark would stop every other test on the node. Of 100 GiB, 8 are free. */
static void a_disk_is_held_against_each_form_of_watermark(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        const char *layer, *watermark;
        bool over;
    } cases[] = {{"defaults", "90%", true},    {"persistent", "95%", false}, {"transient", "0.91", true},
                 {"transient", "0.93", false}, {"persistent", "9gb", true},  {"persistent", "8000MB", false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CANNED(
            box,
            {200, sandbox_text(box,
                               "{\"%s\":{\"cluster\":{\"routing\":{\"allocation\":{\"disk\":{\"watermark\":"
                               "{\"high\":\"%s\"}}}}}}}",
                               cases[i].layer, cases[i].watermark)},
            {200, "[{\"node\":\"UNASSIGNED\",\"disk.avail\":null,\"disk.total\":null},"
                  "{\"node\":\"n1\",\"disk.avail\":\"8589934592\",\"disk.total\":\"107374182400\"}]"});
        char *which = NULL;
        struct error err;
        ASSERT_OK(blocks_find_full_disk(&which, CLIENT(box, NULL), &err), &err);
        assert_int_equal(sandbox_keep(box, which, free) != NULL, cases[i].over);
        if (which)
            ASSERT_CONTAINS(which, "n1 is 92% full");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(every_write_block_is_lifted_from_the_index_and_its_state_log),
        OFFLINE_TEST(a_disk_is_held_against_each_form_of_watermark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
