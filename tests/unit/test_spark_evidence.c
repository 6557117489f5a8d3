/* Reading a statement's outcome from the entries that Flint writes, whichever of them a poll happens to see.
 */
#include "core/backend/spark/evidence.h"
#include "tests/support/support.h"

struct look {
    enum state state; /* STATE_UNKNOWN: there is no entry */
    enum mode mode;
    int64_t job_start_ms, last_update_ms;
    enum stage stage;
};

#define LOOK(state, mode, start, update, stage)                  \
    {                                                            \
        STATE_##state, MODE_##mode, start, update, STAGE_##stage \
    }
#define BEFORE(state, mode) LOOK(state, mode, 50, 60, NOTHING_YET)

static const struct story {
    const char *title;
    enum goal goal;
    struct look looks[7]; /* the first is the entry before the statement */
} stories[] = {
    {"recover, on a Spark whose clock is behind",
     GOAL_STREAM,
     {BEFORE(FAILED, AUTO), LOOK(RECOVERING, AUTO, 10, 10, BEGUN), LOOK(REFRESHING, AUTO, 10, 11, STARTED),
      LOOK(REFRESHING, AUTO, 10, 11, STARTED), LOOK(REFRESHING, AUTO, 10, 26, REACHED)}},
    {"the old job's beats are not the new one's",
     GOAL_STREAM,
     {BEFORE(REFRESHING, AUTO), LOOK(REFRESHING, AUTO, 50, 70, NOTHING_YET),
      LOOK(FAILED, AUTO, 50, 80, NOTHING_YET), LOOK(REFRESHING, AUTO, 90, 91, STARTED)}},
    {"a rollback between two polls",
     GOAL_STREAM,
     {BEFORE(FAILED, AUTO), LOOK(FAILED, AUTO, 50, 70, ROLLED_BACK)}},
    {"a start and a failure between two polls",
     GOAL_STREAM,
     {BEFORE(FAILED, AUTO), LOOK(FAILED, AUTO, 70, 75, FAILED)}},
    {"recover turns it external",
     GOAL_STREAM,
     {BEFORE(FAILED, AUTO), LOOK(ACTIVE, SCHEDULED, 70, 71, REACHED)}},
    {"dropped meanwhile", GOAL_STREAM, {BEFORE(FAILED, AUTO), LOOK(DELETED, AUTO, 50, 70, OVERTAKEN)}},
    {"create writes refreshing twice",
     GOAL_STREAM,
     {BEFORE(EMPTY, UNKNOWN), LOOK(CREATING, UNKNOWN, 50, 61, BEGUN), LOOK(ACTIVE, AUTO, 50, 62, BEGUN),
      LOOK(REFRESHING, AUTO, 63, 63, STARTED), LOOK(REFRESHING, AUTO, 63, 99, STARTED),
      LOOK(REFRESHING, AUTO, 63, 114, REACHED)}},
    {"create cannot start its stream",
     GOAL_STREAM,
     {BEFORE(EMPTY, UNKNOWN), LOOK(REFRESHING, AUTO, 63, 63, STARTED),
      LOOK(ACTIVE, AUTO, 50, 64, ROLLED_BACK)}},
    {"a scheduled refresh is not the stream that replaces it",
     GOAL_STREAM,
     {BEFORE(ACTIVE, SCHEDULED), LOOK(REFRESHING, SCHEDULED, 70, 70, NOTHING_YET),
      LOOK(ACTIVE, SCHEDULED, 70, 75, NOTHING_YET), LOOK(REFRESHING, AUTO, 70, 80, STARTED)}},
    {"a failed resume has changed _meta all the same",
     GOAL_SCHEDULED,
     {BEFORE(ACTIVE, INCREMENTAL), LOOK(ACTIVE, SCHEDULED, 50, 70, ROLLED_BACK)}},
    {"a refresh",
     GOAL_REFRESHED,
     {BEFORE(ACTIVE, FULL), LOOK(REFRESHING, FULL, 70, 70, BEGUN), LOOK(ACTIVE, FULL, 70, 90, REACHED)}},
    {"a failed refresh ends active too",
     GOAL_REFRESHED,
     {BEFORE(ACTIVE, FULL), LOOK(REFRESHING, FULL, 70, 70, BEGUN), LOOK(ACTIVE, FULL, 50, 90, ROLLED_BACK)}},
    {"the SQL plugin pauses without a new time",
     GOAL_MANUAL,
     {BEFORE(REFRESHING, AUTO), LOOK(REFRESHING, FULL, 50, 60, NOTHING_YET),
      LOOK(ACTIVE, FULL, 50, 60, REACHED)}},
    {"a drop that is rolled back",
     GOAL_DROPPED,
     {BEFORE(REFRESHING, AUTO), LOOK(DELETING, AUTO, 50, 60, BEGUN),
      LOOK(REFRESHING, AUTO, 50, 60, ROLLED_BACK)}},
    {"a vacuum", GOAL_GONE, {BEFORE(DELETED, AUTO), LOOK(UNKNOWN, UNKNOWN, 0, 1, REACHED)}},
    {"an entry that goes without its data",
     GOAL_GONE,
     {BEFORE(DELETED, AUTO), LOOK(UNKNOWN, AUTO, 0, 1, OVERTAKEN)}},
};

static struct entry entry_of(const struct look *look)
{
    return (struct entry){
        .state = look->state, .job_start_ms = look->job_start_ms, .last_update_ms = look->last_update_ms};
}

static void each_story_is_read_rightly(void **state)
{
    (void)state;
    for (const struct story *story = stories; story < stories + COUNT_OF(stories); story++) {
        struct entry before = entry_of(story->looks);
        struct evidence evidence = {.goal = story->goal,
                                    .before = evidence_before(&before, story->looks[0].mode)};

        for (const struct look *look = story->looks; look->last_update_ms; look++) {
            struct entry entry = entry_of(look);
            struct observation observation = {look->state == STATE_UNKNOWN ? NULL : &entry, look->mode,
                                              look->mode != MODE_UNKNOWN};
            enum stage stage = evidence_weigh(&evidence, &observation);

            if (stage != look->stage)
                FAIL_TEST("%s, look %td: stage %d, not %d", story->title, look - story->looks, stage,
                          look->stage);
        }
    }
}

static enum stage weigh_refresh(struct entry under_way, struct entry ended)
{
    struct entry before = {.state = STATE_ACTIVE, .job_start_ms = 50, .refresh_start_ms = 50};
    before.refresh_complete_ms = before.last_update_ms = 60;
    struct evidence evidence = {.goal = GOAL_REFRESHED, .before = evidence_before(&before, MODE_FULL)};

    ended.state = STATE_ACTIVE;
    assert_int_equal(evidence_weigh(&evidence, &(struct observation){&under_way, MODE_FULL, true}),
                     STAGE_BEGUN);
    return evidence_weigh(&evidence, &(struct observation){&ended, MODE_FULL, true});
}

static void a_refresh_is_done_only_if_its_job_completed_it(void **state)
{
    (void)state;
    const struct entry begun = {.state = STATE_REFRESHING,
                                .job_start_ms = 70,
                                .last_update_ms = 71,
                                .refresh_start_ms = 70,
                                .refresh_complete_ms = 60};
    struct entry repaired = begun, completed = begun, by_old_flint = begun;

    repaired.last_update_ms = completed.last_update_ms = completed.refresh_complete_ms = 90;
    assert_int_equal(weigh_refresh(begun, begun), STAGE_CUT_SHORT);
    assert_int_equal(weigh_refresh(begun, repaired), STAGE_CUT_SHORT);
    assert_int_equal(weigh_refresh(begun, completed), STAGE_REACHED);

    by_old_flint.refresh_start_ms = 50;
    struct entry completed_by_old_flint = by_old_flint;
    completed_by_old_flint.last_update_ms = 90;
    assert_int_equal(weigh_refresh(by_old_flint, by_old_flint), STAGE_CUT_SHORT);
    assert_int_equal(weigh_refresh(by_old_flint, completed_by_old_flint), STAGE_REACHED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_story_is_read_rightly),
        cmocka_unit_test(a_refresh_is_done_only_if_its_job_completed_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
