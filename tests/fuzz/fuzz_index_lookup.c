/* The cluster's answers to the look at one index that every plan rests on. It only reads, and takes the data
 * index for absent only with proof. */
#include "core/base/clock.h"
#include "core/inspect/index_lookup.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

static bool heard_of_absence(void)
{
    size_t count = 0;
    const struct world_answer *answers = world_answers(&count);
    for (size_t i = 0; i < count; i++)
        if (answers[i].given && answers[i].status == 404)
            return true;
    return false;
}

void fuzz_one(char *text, size_t size)
{
    world_script(text, size);
    struct index_lookup lookup;
    struct error err = {0};
    if (index_lookup_read(&lookup, world_client(), &(struct target){.name = "flint_c_d_t_i_index"}, &err) <
        0) {
        fuzz_check_error(&err);
    } else {
        REQUIRE(lookup.row.data.presence != PRESENCE_ABSENT || heard_of_absence());
        REQUIRE(!lookup.row.entry == (lookup.row.entry_presence != PRESENCE_PRESENT));
        REQUIRE(!lookup.row.entry || (lookup.log && lookup.id));
        struct limits limits = limits_from_settings(world_settings());
        struct verdict verdict = row_judge(&lookup.row, &limits, clock_now_ms());
        free(row_explain(&lookup.row, &verdict, clock_now_ms()));
        index_lookup_free(&lookup);
    }
    REQUIRE(world_changes() == 0);
}
