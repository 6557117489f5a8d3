/* What `describe` knows to be a hazard, a plan says too, and the reverse. */
#include "tests/integration/staged_index.h"

#define INCREMENTAL "\"incremental_refresh\": \"true\", \"checkpoint_location\": \"%s\""

static const char *output_of(struct sandbox *box, const struct program *program)
{
    return sandbox_text(box, "%s%s", program->out, program->err);
}

static const char *plan(struct sandbox *box, const char *operation, const char *index, int status)
{
    return output_of(box, ASSERT_EXIT(FLINTOP(box, operation, index, "--dry-run"), status));
}

static const char *plan_create(struct sandbox *box, const char *checkpoint, int status)
{
    const char *statement = sandbox_text(
        box, "CREATE INDEX fresh ON default.t (id) WITH (auto_refresh = true, checkpoint_location = '%s')",
        checkpoint);
    return output_of(box, ASSERT_EXIT(FLINTOP(box, "sql", "--dry-run", statement), status));
}

/* `names` is a JSON array: exactly these are in the plan, and in both forms of `describe`. */
static void assert_hazards(struct sandbox *box, const char *operation, const char *index, int status,
                           const char *names)
{
    const json_t *expected = sandbox_json(box, "%s", names);
    ASSERT_JSON_EQUAL(dig(FLINTOP_JSON(box, "describe", index, "--json"), "hazards"), expected);
    const char *planned = plan(box, operation, index, status);
    const char *described = FLINTOP_OK(box, "describe", index)->out;
    for (size_t i = 0; i < json_array_size(expected); i++) {
        const char *tag = sandbox_text(box, "[%s]", json_string_value(json_array_get(expected, i)));
        ASSERT_CONTAINS(planned, tag);
        ASSERT_CONTAINS(described, tag);
    }
    assert_int_equal(count_in(planned, " ["), json_array_size(expected));
}

static const char *stream(struct sandbox *box, const char *name, const char *checkpoint, const char *entry)
{
    const char *options = sandbox_text(box, "%s, \"id_expression\": \"id\"", staged_stream(box, checkpoint));
    return staged_index(box, name, options, entry);
}

static void every_restart_without_row_ids_may_double(void **state)
{
    struct sandbox *box = *state;
    const char *auto_options = staged_stream(box, staged_checkpoint(box, "auto"));
    const char *index = staged_index(box, "auto", auto_options, STAGED_FAILED);
    assert_hazards(box, "recover", index, 0, "[\"may_double\"]");
    ASSERT_CONTAINS(plan(box, "recover", index, 0), "id_expression");
    ASSERT_LACKS(plan(box, "drop", index, 0), "may_double");

    index = staged_index(box, "batch", sandbox_text(box, INCREMENTAL, staged_checkpoint(box, "batch")), "{}");
    assert_hazards(box, "refresh", index, 0, "[\"may_double\"]");
    assert_hazards(box, "resume", index, 0, "[\"may_double\"]");

    const char *scheduled = sandbox_text(box, "%s, \"scheduler_mode\": \"external\"",
                                         staged_stream(box, staged_checkpoint(box, "scheduled")));
    assert_hazards(box, "recover", staged_index(box, "scheduled", scheduled, "{}"), 0, "[\"may_double\"]");

    assert_hazards(box, "recover", stream(box, "ids", staged_checkpoint(box, "ids"), STAGED_FAILED), 0, "[]");
}

static void describe_shows_what_plans_warn_of(void **state)
{
    struct sandbox *box = *state;
    const char *index = stream(box, "bare", sandbox_path(box, "checkpoint"), STAGED_FAILED);
    assert_hazards(box, "recover", index, 0, "[\"checkpoint_no_scheme\"]");

    index = staged_index(box, "none", "\"auto_refresh\": \"true\"", STAGED_FAILED);
    os_ok(box, "POST", "{\"id\": 1}", "/%s/_doc?refresh=true", index);
    assert_hazards(box, "recover", index, 1, "[\"no_checkpoint\", \"doubles_rows\"]");

    index = staged_index(box, "full", "", "{}");
    assert_hazards(box, "refresh", index, 0, "[]");
    os_ok(box, "POST", "{\"id\": 1}", "/%s/_doc?refresh=true", index);
    assert_hazards(box, "refresh", index, 1, "[\"doubles_rows\"]");

    index = stream(box, "again", staged_checkpoint(box, "again"), STAGED_FAILED);
    os_entry_patch(box, index, "{\"jobStartTime\": %lld, \"flintopPreviousError\": \"lost\"}",
                   (long long)test_now_ms());
    assert_hazards(box, "recover", index, 0, "[\"relapsed\"]");
}

static void a_checkpoint_in_use_is_refused(void **state)
{
    struct sandbox *box = *state;
    const char *checkpoint = staged_checkpoint(box, "one");
    const char *live = stream(box, "live", checkpoint, STAGED_BEATING);
    const char *respelt = sandbox_text(box, "%s/", sandbox_replace(box, checkpoint, "s3:", "s3a:"));
    const char *dead = stream(box, "dead", respelt, STAGED_FAILED);
    const char *paused = staged_index(box, "paused", sandbox_text(box, INCREMENTAL, checkpoint), "{}");
    assert_hazards(box, "recover", dead, 1, "[\"shared_checkpoint\"]");
    ASSERT_CONTAINS(plan(box, "recover", dead, 1), live);
    ASSERT_CONTAINS(plan(box, "resume", paused, 1), live);
    ASSERT_CONTAINS(plan(box, "refresh", paused, 1), live);
    ASSERT_CONTAINS(plan_create(box, checkpoint, 1), live);
    ASSERT_CONTAINS(plan_create(box, sandbox_text(box, "%s/inner", checkpoint), 0), "[shared_checkpoint]");
    ASSERT_LACKS(plan_create(box, sandbox_text(box, "%s2", checkpoint), 0), "[shared_checkpoint]");
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", dead, "--force", "--dry-run")->out, live);

    os_entry_patch(box, live, STAGED_FAILED);
    assert_hazards(box, "recover", dead, 0, "[\"shared_checkpoint\"]");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "recover", live, dead, "--dry-run"), 1)->out,
                    "1 recover, 1 skipped");
}

static void the_advice_parts_two_streams_on_one_checkpoint(void **state)
{
    struct sandbox *box = *state;
    const char *checkpoint = staged_checkpoint(box, "one");
    const char *kept = stream(box, "kept", checkpoint, STAGED_FAILED);
    const char *other = stream(box, "other", checkpoint, STAGED_FAILED);
    ASSERT_CONTAINS(plan(box, "recover", other, 0), "drop one without vacuuming it");
    ASSERT_CONTAINS(plan_create(box, checkpoint, 1), "give each its own");

    plan(box, "drop", other, 0);
    os_entry_patch(box, other, "{\"state\": \"deleted\"}");
    ASSERT_CONTAINS(plan(box, "vacuum", other, 1), kept);
    ASSERT_LACKS(plan_create(box, staged_checkpoint(box, "two"), 0), "[shared_checkpoint]");
    plan(box, "recover", kept, 0);
}

static void a_new_index_does_not_take_over_an_old_checkpoint(void **state)
{
    struct sandbox *box = *state;
    const char *checkpoint = sandbox_text(box, "file://%s", sandbox_path(box, "old"));
    const char *old = stream(box, "old", checkpoint, "{\"state\": \"deleted\"}");
    ASSERT_CONTAINS(plan_create(box, checkpoint, 1), old);

    os_index_delete(box, old);
    os_entry_delete(box, old);
    ASSERT_LACKS(plan_create(box, checkpoint, 0), "_checkpoint]");
    sandbox_write(box, "old/offsets/0", "v1\n");
    ASSERT_CONTAINS(plan_create(box, checkpoint, 1), "[used_checkpoint]");
    ASSERT_CONTAINS(plan_create(box, staged_checkpoint(box, "old"), 0), "[unseen_checkpoint]");
}

static void local_indices_that_share_a_folder_are_told_and_lose_nothing(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "t/1.csv", "1\n2\n");
    SQL_OK(box, "CREATE TABLE default.t (id INT) USING CSV LOCATION '%s'", sandbox_path(box, "t"));
    static const char *const names[] = {"first", "second"};
    const char *index = NULL;
    for (size_t i = 0; i < 2; i++) {
        SQL_OK(
            box,
            "CREATE INDEX %s ON default.t (id) WITH (incremental_refresh = true, checkpoint_location = '%s');"
            "REFRESH INDEX %s ON default.t",
            names[i], sandbox_path(box, "shared"), names[i]);
        index = sandbox_index(box, sandbox_text(box, "t_%s_index", names[i]));
        assert_int_equal(os_count(box, index), 2);
    }
    assert_hazards(box, "refresh", index, 0, "[\"shared_checkpoint\"]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGED_TEST(every_restart_without_row_ids_may_double),
        STAGED_TEST(describe_shows_what_plans_warn_of),
        STAGED_TEST(a_checkpoint_in_use_is_refused),
        STAGED_TEST(the_advice_parts_two_streams_on_one_checkpoint),
        STAGED_TEST(a_new_index_does_not_take_over_an_old_checkpoint),
        STAGED_TEST(local_indices_that_share_a_folder_are_told_and_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
