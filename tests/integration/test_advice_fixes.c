/* The fix that flintop advises, and the ways on that its refusals name, work when followed. What is done
 * comes from what it printed. */
#include <string.h>

#include "core/base/clock.h"
#include "core/model/condition.h"
#include "tests/integration/local_index.h"
#include "tests/integration/spark_rig.h"

#define MOST_FIXES 3
/* No subcommand mends these. */
#define WITHOUT_FIX " unknown busy disabled stalled ok "

static void age(struct sandbox *box, const char *index, const char *state)
{
    rig_age(box, index, state, 600);
}

static const char *on_spark(struct sandbox *box, const char *recording, const char *state)
{
    const char *index = recording_load(box, recording);
    age(box, index, state);
    return index;
}

static const char *stage(struct sandbox *box, enum condition condition)
{
    const char *name = condition_name(condition), *index = NULL;
    switch (condition) {
    case CONDITION_REBUILDING:
        index = sandbox_index(box, name);
        SQL_OK(box, "CREATE MATERIALIZED VIEW default.rebuilding AS SELECT a FROM t; "
                    "DROP MATERIALIZED VIEW default.rebuilding");
        rig_set(box, "refuse", "");
        ASSERT_EXIT(FLINTOP(box, "rebuild", index, "--yes"), 1);
        rig_clear(box, "refuse");
        return index;
    case CONDITION_LEFTOVER:
    case CONDITION_CORRUPTED:
        index = sandbox_index(box, sandbox_text(box, "%s_skipping_index", name));
        os_entry_put(box, index, "{}");
        age(box, index, condition == CONDITION_LEFTOVER ? "empty" : "active");
        return index;
    case CONDITION_HOLLOW:
        index = people_index(box, name, FULL);
        os_index_delete(box, index);
        os_ok(box, "PUT", NULL, "/%s", index);
        return index;
    case CONDITION_UNTRACKED:
        index = people_index(box, name, FULL);
        os_entry_delete(box, index);
        return index;
    case CONDITION_FAILED:
        return on_spark(box, "covering-people-auto", "failed");
    case CONDITION_STALE:
        index = people_index(box, name, AUTO);
        kill_job(box, index);
        return index;
    case CONDITION_STUCK:
        return on_spark(box, "skipping-logs-auto", "recovering");
    case CONDITION_DROPPED:
    case CONDITION_PAUSED:
        index = people_index(box, name, AUTO);
        FLINTOP_OK(box, condition == CONDITION_DROPPED ? "drop" : "pause", index, "--yes");
        return index;
    case CONDITION_BLOCKED:
        index = people_index(box, name, FULL);
        os_write_block(box, index, true);
        return index;
    case CONDITION_STOPPED:
        return on_spark(box, "skipping-people-auto", "active");
    case CONDITION_REFRESH_FAILED:
        index = people_index(box, name, FULL);
        os_write_block(box, index, true);
        ASSERT_EXIT(FLINTOP(box, "refresh", index, "--yes"), 1);
        os_write_block(box, index, false);
        return index;
    case CONDITION_UNSCHEDULED:
        index = recording_load(box, "covering-people-external");
        os_ok(box, "DELETE", NULL, OS_SCHEDULE "?refresh=true", index);
        return index;
    case CONDITION_OVERDUE:
        index = on_spark(box, "skipping-people-external", "active");
        os_entry_patch(box, index, "{\"lastRefreshCompleteTime\": 1}");
        os_ok(box, "POST", "{\"doc\": {\"enabledTime\": 1}}",
              "/.async-query-scheduler/_update/%s?refresh=true", index);
        return index;
    case CONDITION_BEHIND:
        index = on_spark(box, "skipping-logs-full", "active");
        os_entry_patch(box, index, "{\"lastRefreshCompleteTime\": 1}");
        sandbox_write(box, "config/flintop/config.ini", sandbox_text(box, "[freshness]\n%s = 1h\n", index));
        return index;
    default:
        FAIL_TEST("nothing stages %s, so its fix is not tried", name);
    }
}

static void each_conditions_fix_leads_to_health(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    people_table(box);
    for (enum condition condition = 0; condition < CONDITION_COUNT; condition++) {
        if (strstr(WITHOUT_FIX, sandbox_text(box, " %s ", condition_name(condition))))
            continue;
        const char *index = stage(box, condition);
        json_t *row = dig(FLINTOP_JSON(box, "list", index, "--json"), "0");
        assert_string_equal(dig_text(row, "condition"), condition_name(condition));
        const char *filter = sandbox_text(box, "fix:%s", dig_text(row, "fix"));
        ASSERT_LACKS(FLINTOP_OK(box, "list", "--filter", filter)->err, filter);
        for (int fixes = 0; row && !text_equal(dig_text(row, "condition"), "ok"); fixes++) {
            assert_in_range(fixes, 0, MOST_FIXES - 1);
            struct program *fix = NULL;
            WAIT_UNTIL(
                !strstr((fix = FLINTOP(box, dig_text(row, "fix"), index, "--yes"))->err, "lapses by itself"));
            ASSERT_EXIT(fix, 0);
            row = dig(FLINTOP_JSON(box, "list", index, "--json"), "0");
        }
        assert_true(row || !os_index_exists(box, index));
    }
}

static const struct {
    const char *command, *participle;
} verbs[] = {
    {"recover", "recovered"}, {"refresh", "refreshed"}, {"pause", "paused"},    {"resume", "resumed"},
    {"repair", "repaired"},   {"drop", "dropped"},      {"vacuum", "vacuumed"},
};

static bool has_word(const char *text, const char *word)
{
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word))
        if (at[-1] == ' ' && strchr(" ,;\n", at[strlen(word)]))
            return true;
    return false;
}

static bool is_plan(const struct program *program)
{
    return program->status == 0 && strstr(program->out, " 1. ");
}

/* What follows the last colon of a refusal's first line. */
static const char *advice_of(struct sandbox *box, const struct program *program)
{
    const char *said = program->status ? program->err : program->out;
    const char *line = sandbox_text(box, "%.*s\n", (int)strcspn(said, "\n"), said), *advice = line;
    for (const char *at = strstr(line, ": "); at; at = strstr(at + 1, ": "))
        advice = at + 1;
    return sandbox_replace(box, advice, "auto refresh", "auto_refresh");
}

/* Returns how many pieces of advice it followed. */
static int follow_refusals(struct sandbox *box, const char *index)
{
    struct program *tries[COUNT_OF(verbs)];
    bool possible[COUNT_OF(verbs)];
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        tries[i] = FLINTOP(box, verbs[i].command, index, "--dry-run");
        possible[i] = is_plan(tries[i]);
        if (!possible[i] && strstr(tries[i]->err, "--force goes ahead"))
            possible[i] =
                is_plan(ASSERT_EXIT(FLINTOP(box, verbs[i].command, index, "--dry-run", "--force"), 0));
    }
    int followed = 0;
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        const char *advice = possible[i] ? "" : advice_of(box, tries[i]);
        for (size_t j = 0; j < COUNT_OF(verbs); j++) {
            /* A refusal also names what it refuses. */
            if (j == i)
                continue;
            if (!has_word(advice, verbs[j].command) && !has_word(advice, verbs[j].participle))
                continue;
            if (!possible[j])
                FAIL_TEST("%s%s\nbut %s says:\n%s%s", tries[i]->out, tries[i]->err, verbs[j].command,
                          tries[j]->out, tries[j]->err);
            followed++;
        }
    }
    return followed;
}

static void follow_refusals_in_each_state(struct sandbox *box, const char *index)
{
    static const char *const states[] = {"active", "refreshing", "failed", "deleted", "updating", "dozing"};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        age(box, index, states[i]);
        assert_true(follow_refusals(box, index) > 0);
    }
    os_entry_delete(box, index);
    assert_true(follow_refusals(box, index) > 0);
}

static void the_ways_on_from_a_spark_index_are_open(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    static const char *const recordings[] = {"skipping-people-auto", "skipping-logs-full",
                                             "covering-people-external"};
    for (size_t i = 0; i < COUNT_OF(recordings); i++)
        follow_refusals_in_each_state(box, recording_load(box, recordings[i]));
}

static void the_ways_on_from_a_local_index_are_open(void **state)
{
    struct sandbox *box = *state;
    people_table(box);
    const char *stream = people_index(box, "a", AUTO);
    assert_true(follow_refusals(box, stream) > 0);
    kill_job(box, stream);
    follow_refusals_in_each_state(box, stream);
    follow_refusals_in_each_state(box, people_index(box, "b", INCREMENTAL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(each_conditions_fix_leads_to_health),
        SANDBOX_TEST(the_ways_on_from_a_spark_index_are_open),
        SANDBOX_TEST(the_ways_on_from_a_local_index_are_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
