/* A supervisor's state, as a file or the cluster may give it. What loads can be saved and loaded again. */
#include "core/supervise/state.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

void fuzz_one(char *text, size_t size)
{
    char *path = xasprintf("%s/serve.json", world_settings()->state_dir);
    struct supervisor_state state, again;
    struct error err = {0};
    world_write(text, size, "%s", path);
    if (supervisor_state_load(&state, path, &err) < 0) {
        fuzz_check_error(&err);
    } else {
        for (size_t i = 0; i < state.outages.count; i++)
            REQUIRE(outages_find(&state.outages, state.outages.items[i].key));
        REQUIRE(supervisor_state_save(&state, path, &err) == 0 &&
                supervisor_state_load(&again, path, &err) == 0);
        REQUIRE(again.outages.count == state.outages.count && again.budgets.count == state.budgets.count);
        REQUIRE(again.incidents.outbox_count == state.incidents.outbox_count);
        supervisor_state_clear(&again);
    }
    supervisor_state_clear(&state);
    free(path);
}
