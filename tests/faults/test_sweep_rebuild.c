/* Every fault at every request of a rebuild, or a seeded sample. Whatever it leaves undone must show in
 * check, and another machine must be able to finish it. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "tests/faults/lanes.h"
#include "tests/faults/rig.h"

#define IMPATIENT "-owatch.stuck_after=300ms"

static const struct scenario {
    const char *name;
    enum order create;
    bool streams;
} scenarios[] = {{"rebuild-auto", ORDER_CREATE_AUTO, true}, {"rebuild-manual", ORDER_CREATE_FULL, false}};

static struct lane lane;

/* "" if there is no data index. */
static const char *uuid_of(struct rig *rig, const char *index)
{
    json_t *reply;
    os_request(&reply, "GET", NULL, sandbox_text(rig->box, "/%s/_settings", index));
    return dig_text(json_object_get(sandbox_keep_json(rig->box, reply), index), "settings.index.uuid");
}

static struct program *run(struct rig *rig, int machine, const char *const *words)
{
    return program_wait(rig_command(rig, machine, words));
}

static void finish(struct rig *rig, int machine, const char *index)
{
    if (run(rig, machine, WORDS("check"))->status == 0)
        ledger_violation(rig->ledger, "green check: the rebuild of %s is not finished", index);
    struct program *again = run(rig, machine, WORDS("rebuild", index, "--yes", IMPATIENT));
    if (again->status != 0)
        ledger_violation(rig->ledger, "no way out: %s", again->err);
    ledger_count(rig->ledger, FIGURE_FIXES);
}

/* Returns how many requests the rebuild made. It runs on the first machine, which a power cut hits. */
static int run_trial(struct rig *rig, const struct scenario *scenario, struct aim aim)
{
    struct subject *subject = &rig->subjects[0];
    const char *index = subject->index, *old_uuid = uuid_of(rig, index);
    rig_aim(rig, aim.fault, aim.nth);
    struct program *program = rig_command(rig, 0, WORDS("rebuild", index, "--yes", IMPATIENT));
    if (!rig_await(rig, &(struct attempt){.number = rig->commands, .program = program}))
        ledger_violation(rig->ledger, "bad ending: %d\n%s", program->status, program->err);
    int requests = rig->seen;
    rig_end_faults(rig);

    bool unfinished = strstr(run(rig, 1, WORDS("list", "--json"))->out, "\"rebuilding\"") != NULL;
    if (program->status == 0 && (unfinished || text_equal(uuid_of(rig, index), old_uuid)))
        ledger_violation(rig->ledger, "false success: %s%s", program->err, program->out);
    /* Only an index's home can start its jobs, so a new one that is there already stays there. */
    bool moves = unfinished && (!*uuid_of(rig, index) || text_equal(uuid_of(rig, index), old_uuid));
    if (unfinished)
        finish(rig, moves ? 1 : 0, index);
    if (unfinished && text_equal(uuid_of(rig, index), old_uuid))
        ledger_violation(rig->ledger, "false success: %s still has its old data index", index);
    if (!scenario->streams && !rig_equals_source(rig, subject))
        ledger_violation(rig->ledger, "rows lost: %s differs from its source", index);
    rig_converge(rig);
    if (subject->rest != (scenario->streams ? REST_STREAMING : REST_MANUAL))
        ledger_violation(rig->ledger, "index lost: %s did not come back as it was", index);
    if (moves)
        ASSERT_EXIT(run(rig, 0, WORDS("rebuild", index, "--yes", "--force")), 0);
    rig_report(rig, "FLINTOP_TEST_CASE=%s:%s:%d", scenario->name, fault_name(aim.fault), aim.nth);
    if (aim.fault != FAULT_NONE)
        ledger_count(rig->ledger, FIGURE_CASES);
    return requests;
}

static void run_lane(void **state)
{
    struct rig *rig = rig_new(*state, 1, 2);
    struct subject *subject = &rig->subjects[0];
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        const struct scenario *scenario = &scenarios[i];
        if (!lane_takes(&lane, scenario->name, i, COUNT_OF(scenarios)))
            continue;
        assert_true(rig_run(rig, subject, scenario->create));
        struct aims aims = lane_aims(&lane, scenario->name, i, run_trial(rig, scenario, (struct aim){0}));
        sandbox_keep(rig->box, aims.items, free);
        for (size_t j = 0; j < aims.count; j++)
            run_trial(rig, scenario, aims.items[j]);
        assert_true(rig_run(rig, subject, ORDER_DROP) && rig_run(rig, subject, ORDER_VACUUM));
    }
    lane_finish(rig->ledger);
}

static void no_fault_at_any_request_loses_the_index(void **state)
{
    lanes_run(*state, "rebuild sweep", 6);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest one_lane[] = {SANDBOX_TEST(run_lane)};
    const struct CMUnitTest tests[] = {SANDBOX_TEST(no_fault_at_any_request_loses_the_index)};
    if (lane_read(&lane, argc, argv))
        return cmocka_run_group_tests(one_lane, NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
