/* A stream whose heartbeats pass while its rows are refused, or are held up on their way. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "tests/faults/proxy.h"

struct trouble {
    struct sandbox *box;
    struct proxy *proxy;
    const char *index;
    _Atomic enum fault fault; /* for batches of rows; FAULT_LATE strikes once */
};

static enum fault choose(void *context, const struct exchange *exchange)
{
    struct trouble *trouble = context;
    if (!text_has_prefix(exchange->path, "/flintop-") || !strstr(exchange->path, "/_bulk"))
        return FAULT_NONE;
    enum fault fault = FAULT_LATE;
    atomic_compare_exchange_strong(&trouble->fault, &fault, FAULT_NONE);
    return fault;
}

static void forward(void *context, struct exchange *exchange)
{
    (void)context;
    exchange_forward(exchange);
}

static bool holds(const struct trouble *trouble, int64_t rows, int value)
{
    return os_count(trouble->box, trouble->index) == rows &&
           dig_int(os_ok(trouble->box, "GET", NULL, "/%s/_count?q=n:%d", trouble->index, value), "count") ==
               rows;
}

static struct trouble *start(struct sandbox *box)
{
    struct trouble *trouble = sandbox_keep(box, xcalloc(1, sizeof *trouble), free);
    trouble->box = box;
    trouble->index = sandbox_index(box, "t_i_index");
    trouble->proxy =
        proxy_start(box, (struct proxy_hooks){.choose = choose, .forward = forward, .context = trouble});
    sandbox_option(box, "monitor.interval=500ms");
    sandbox_write(box, "t/a.csv", "1\n1\n");
    SQL_OK(box,
           "CREATE TABLE default.t (n INT) USING csv LOCATION '%s'; CREATE INDEX i ON default.t (n) WITH "
           "(auto_refresh = true)",
           sandbox_path(box, "t"));
    WAIT_UNTIL(holds(trouble, 2, 1));
    return trouble;
}

static bool is(const struct trouble *trouble, const char *condition)
{
    return text_equal(dig_text(FLINTOP_JSON(trouble->box, "list", trouble->index, "--json"), "0.condition"),
                      condition);
}

static void a_stream_whose_rows_are_refused_is_stalled_until_they_pass(void **state)
{
    struct sandbox *box = *state;
    struct trouble *trouble = start(box);
    trouble->fault = FAULT_429;
    sandbox_write(box, "t/b.csv", "1\n");
    WAIT_UNTIL(is(trouble, "stalled"));
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check"), 1)->out, "rejected_execution_exception");
    ASSERT_CONTAINS(FLINTOP_OK(box, "describe", trouble->index)->out, "rejected_execution_exception");
    const json_t *job = dig(FLINTOP_JSON(box, "jobs", "--json"), "0");
    assert_true(dig_int(job, "progress.done") < dig_int(job, "progress.total"));
    ASSERT_CONTAINS(dig_text(job, "stalled"), "HTTP 429");
    ASSERT_CONTAINS(sandbox_read(box, dig_text(job, "log")), "rejected_execution_exception");
    const char *table = FLINTOP_OK(box, "jobs")->out;
    ASSERT_CONTAINS(table, "stalled");
    ASSERT_LACKS(table, "100%");

    trouble->fault = FAULT_NONE;
    WAIT_UNTIL(holds(trouble, 3, 1) && is(trouble, "ok"));
    assert_true(json_is_null(dig(FLINTOP_JSON(box, "jobs", "--json"), "0.stalled")));
}

static void a_stall_is_not_inherited_by_the_next_job(void **state)
{
    struct sandbox *box = *state;
    struct trouble *trouble = start(box);
    trouble->fault = FAULT_503;
    sandbox_write(box, "t/b.csv", "1\n");
    WAIT_UNTIL(is(trouble, "stalled"));
    FLINTOP_OK(box, "pause", trouble->index, "--yes");
    assert_true(is(trouble, "paused"));
    trouble->fault = FAULT_NONE;
    ASSERT_CONTAINS(FLINTOP_OK(box, "refresh", trouble->index, "--yes")->out, "1 row written, 0 deleted");
    assert_true(is(trouble, "paused"));
}

/* Nothing is deleted here, so the alias stays, and the versions alone keep the late rows out. */
static void a_late_batch_does_not_replace_newer_rows(void **state)
{
    struct sandbox *box = *state;
    struct trouble *trouble = start(box);
    trouble->fault = FAULT_LATE;
    sandbox_write(box, "t/a.csv", "2\n2\n");
    WAIT_UNTIL(holds(trouble, 2, 2));
    sandbox_write(box, "t/a.csv", "3\n3\n");
    WAIT_UNTIL(holds(trouble, 2, 3));
    proxy_release(trouble->proxy);
    proxy_hold_again(trouble->proxy);
    assert_true(holds(trouble, 2, 3));
}

static void a_job_with_a_renewed_alias_leaves_none_behind(void **state)
{
    struct sandbox *box = *state;
    struct trouble *trouble = start(box);
    const char *job = dig_text(os_entry(box, trouble->index), "jobId");
    trouble->fault = FAULT_LATE;
    sandbox_write(box, "t/a.csv", "2\n2\n");
    WAIT_UNTIL(holds(trouble, 2, 2));
    sandbox_write(box, "t/a.csv", "3\n");
    WAIT_UNTIL(holds(trouble, 1, 3));
    assert_int_equal(os_status(box, "GET", NULL, "/%s/_alias/%s.1", trouble->index, job), 200);
    FLINTOP_OK(box, "drop", trouble->index, "--yes");
    ASSERT_LACKS(sandbox_dump(box, os_ok(box, "GET", NULL, "/%s/_alias", trouble->index)), job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_stream_whose_rows_are_refused_is_stalled_until_they_pass),
        SANDBOX_TEST(a_stall_is_not_inherited_by_the_next_job),
        SANDBOX_TEST(a_late_batch_does_not_replace_newer_rows),
        SANDBOX_TEST(a_job_with_a_renewed_alias_leaves_none_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
