/* The role that the docs print for async-query, on the real SQL and security plugins. */
#include <string.h>

#include "tests/integration/emr_marks.h"
#include "tests/integration/spark_rig.h"
#include "tests/interop/secured_node.h"
#include "tests/interop/sql_node.h"

#define API "/_plugins/_async_query"
#define DATASOURCES "/_plugins/_query/_datasources"

static int start_node(void **state)
{
    sandbox_setup_offline(state);

    struct plugin_node node = sql_node_describe(*state);
    secured_node_start(*state, LOG_BY_PERMISSION, &node);
    sandbox_teardown(state);
    *state = NULL;
    return 0;
}

static const char *query_body(struct sandbox *box, const char *statement)
{
    return sandbox_text(box, "{\"datasource\": \"%s\", \"lang\": \"sql\", \"query\": \"%s\"}",
                        box->datasource, statement);
}

/* A recorded stream, whose job on EMR does nothing until it is cancelled. */
static const char *stage_stream(struct sandbox *box)
{
    const char *index = rig_silent_stream(box);

    emr_start(box, WORDS("sh", "-c", "exec sleep 600"));
    os_ok(box, "PATCH",
          sandbox_text(box, "{\"name\": \"%s\", \"allowedRoles\": [\"flintop_operate\"]}", box->datasource),
          DATASOURCES);
    os_ok(box, "POST", query_body(box, "CREATE INDEX other ON default.people (a) WITH (auto_refresh = true)"),
          API);

    const char *run = strstr(sandbox_read(box, "spark/emr-journal"), "start ") + strlen("start ");
    mark_as_from_emr(box, index, EMR_APPLICATION, sandbox_text(box, "%.*s", (int)strcspn(run, " "), run));
    sandbox_option(box, "cluster.spark_plugin=async-query");
    sandbox_option(box, "spark.poll_interval=100ms");
    return index;
}

static void the_role_is_needed_and_is_enough(void **state)
{
    struct sandbox *box = *state;
    const char *index = stage_stream(box);

    LOG_IN(box, "flintop_watch", "flintop_operate");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "pause", index, "--yes"), 1), "async_query/create");
    assert_int_equal(emr_live_runs(box), 1);

    LOG_IN(box, "flintop_watch", "flintop_operate", "flintop_async_query_least");
    ASSERT_LACKS(SAID(FLINTOP(box, "pause", index, "--yes"), 0), "cannot be polled");
    assert_string_equal(rig_option(box, index, "auto_refresh"), "false");
    assert_int_equal(emr_live_runs(box), 0);
    ASSERT_LACKS(SAID(FLINTOP(box, "drop", index, "--yes"), 0), "cannot be polled");
    assert_string_equal(os_state(box, index), "deleted");

    const char *reply = secured_request(box, "POST", query_body(box, "SELECT 1"), API);
    ASSERT_CONTAINS(reply, "\"queryId\": \"");

    const char *id = strstr(reply, "\"queryId\": \"") + strlen("\"queryId\": \"");
    const char *query = sandbox_text(box, API "/%.*s", (int)strcspn(id, "\""), id);
    ASSERT_CONTAINS(secured_request(box, "GET", NULL, query), "waiting");
    ASSERT_CONTAINS(secured_request(box, "DELETE", NULL, query), "\n204");
}

static void the_role_reads_data_sources_and_changes_none(void **state)
{
    struct sandbox *box = *state;
    const char *index = stage_stream(box);
    const char *disable = sandbox_text(box, "{\"name\": \"%s\", \"status\": \"disabled\"}", box->datasource);

    LOG_IN(box, "flintop_watch", "flintop_operate", "flintop_async_query");
    ASSERT_CONTAINS(secured_request(box, "PATCH", disable, DATASOURCES), "no permissions");
    ASSERT_CONTAINS(
        secured_request(box, "DELETE", NULL, sandbox_text(box, DATASOURCES "/%s", box->datasource)),
        "no permissions");
    os_ok(box, "PATCH", disable, DATASOURCES);
    ASSERT_CONTAINS(rig_refusal(box, "pause", index), "is disabled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(the_role_is_needed_and_is_enough),
        SANDBOX_TEST(the_role_reads_data_sources_and_changes_none),
    };
    return cmocka_run_group_tests(tests, start_node, NULL);
}
