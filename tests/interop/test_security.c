/* The roles that the docs print, on the real security plugin, in each of its set-ups for system indices. */
#include <stdlib.h>
#include <string.h>

#include "tests/interop/secured_node.h"
#include "tests/support/serving.h"
#include "tests/support/tour.h"
#include "tests/support/watching.h"

#define WATCHER "flintop_watch"
#define OPERATOR WATCHER, "flintop_operate"
#define BUILDER OPERATOR, "flintop_local"
#define LEAST_WATCHER "flintop_watch_least"
#define LEAST_OPERATOR LEAST_WATCHER, "flintop_operate_least"
#define LEAST_BUILDER LEAST_OPERATOR, "flintop_local_least"

static void a_watcher_sees_everything(void **state)
{
    LOG_IN(*state, WATCHER);
    tour_watching(*state);
}

static void an_operator_mends_spark_indices(void **state)
{
    LOG_IN(*state, OPERATOR);
    tour_spark_indices(*state);
}

static void a_builder_runs_local_indices(void **state)
{
    LOG_IN(*state, BUILDER);
    tour_local_indices(*state);
}

static void a_watcher_needs_nothing_optional(void **state)
{
    LOG_IN(*state, LEAST_WATCHER);
    tour_watching(*state);
}

static void an_operator_needs_nothing_optional(void **state)
{
    LOG_IN(*state, LEAST_OPERATOR);
    tour_spark_indices(*state);
}

static void a_builder_needs_nothing_optional(void **state)
{
    LOG_IN(*state, LEAST_BUILDER);
    tour_local_indices(*state);
}

static void a_supervisor_keeps_a_history_that_others_add_to(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, NOTIFY_FILE);
    const char *index = plant(box, "down", AUTO_OPTIONS, "{\"state\": \"failed\"}");
    LOG_IN(box, LEAST_WATCHER, "flintop_serve");
    struct program *serve = SERVE(box, "serve");
    WAIT_UNTIL(NOTICE_COUNT(box, "began", "index") == 1);
    serve_stop(serve);
    ASSERT_LACKS(serve->err, "cannot");

    os_ok(box, "PUT", "{\"at\": 5}", "/%s/_doc/old?refresh=true", serve_history(box));
    serve = SERVE(box, "serve");
    WAIT_UNTIL(os_status(box, "GET", NULL, "/%s/_doc/old", serve_history(box)) == 404);
    serve_stop(serve);

    LOG_IN(box, LEAST_OPERATOR, "flintop_history");
    FLINTOP_OK(box, "ack", index, "--for", "1h", "--note", "known");
    ASSERT_CONTAINS(sandbox_dump(box, os_documents(box, serve_history(box))), "known");
    assert_true(json_is_true(dig(FLINTOP_JSON(box, "report", "--json"), "shared")));
    LOG_IN(box, LEAST_OPERATOR);
    FLINTOP_OK(box, "ack", index, "--for", "0");
}

static void unblocking_takes_a_role_of_its_own(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-incremental");
    os_write_block(box, index, true);
    os_write_block(box, box->log, true);
    LOG_IN(box, BUILDER);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "unblock", index, "--yes", "--force"), 1)->err,
                    "indices:admin/settings/update");
    LOG_IN(box, OPERATOR, "flintop_unblock");
    FLINTOP_OK(box, "unblock", index, "--yes");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "list", "--json"), "0.condition"), "ok");
}

struct attempt {
    const char *method, *path, *body;
};

/* In attempts, LOG, DATA and OTHER stand for the log, a Flint index and somebody else's index. */
static const struct attempt beyond_a_builder[] = {
    {"GET", "/OTHER/_search", NULL},
    {"POST", "/_mget", "{\"docs\":[{\"_index\":\"OTHER\",\"_id\":\"1\"}]}"},
    {"POST", "/_msearch", "{\"index\":\"OTHER\"}\n{}\n"},
    {"POST", "/_bulk", "{\"index\":{\"_index\":\"OTHER\"}}\n{}\n"},
    {"PUT", "/OTHER/_mapping", "{\"_meta\":{}}"},
    {"PUT", "/OTHER_new", NULL},
    {"DELETE", "/OTHER", NULL},
    {"POST", "/_aliases", "{\"actions\":[{\"add\":{\"index\":\"OTHER\",\"alias\":\"flintop-OTHER\"}}]}"},
    {"DELETE", "/LOG", NULL},
    {"PUT", "/LOG/_mapping", "{\"_meta\":{}}"},
    {"PUT", "/LOG/_settings", "{\"index.blocks.write\":true}"},
    {"PUT", "/DATA/_settings", "{\"index.blocks.write\":true}"},
    {"POST", "/DATA/_close", NULL},
    {"PUT", "/_cluster/settings", "{\"transient\":{\"cluster.max_shards_per_node\":null}}"},
    {"GET", "/_plugins/_security/api/internalusers", NULL},
    {0},
};
static const struct attempt beyond_an_operator[] = {
    {"POST", "/_bulk", "{\"index\":{\"_index\":\"DATA\"}}\n{}\n"},
    {"POST", "/_bulk", "{\"delete\":{\"_index\":\"DATA\",\"_id\":\"1\"}}\n"},
    {"PUT", "/DATA_new", NULL},
    {"POST", "/_aliases", "{\"actions\":[{\"add\":{\"index\":\"DATA\",\"alias\":\"flintop-DATA\"}}]}"},
    {0},
};
static const struct attempt beyond_a_watcher[] = {
    {"POST", "/_bulk", "{\"index\":{\"_index\":\"LOG\"}}\n{}\n"},
    {"PUT", "/LOG/_doc/1", "{}"},
    {"PUT", "/LOG_new", NULL},
    {"PUT", "/.async-query-scheduler/_doc/DATA", "{}"},
    {"PUT", "/DATA/_mapping", "{\"_meta\":{}}"},
    {"DELETE", "/DATA", NULL},
    {0},
};

static const char *fill(struct sandbox *box, const char *text, const char *index)
{
    text = sandbox_replace(box, text ? text : "", "OTHER", sandbox_text(box, "payroll_%s", box->datasource));
    return sandbox_replace(box, sandbox_replace(box, text, "LOG", box->log), "DATA", index);
}

static void assert_refused(struct sandbox *box, const struct attempt *attempts, const char *index)
{
    for (const struct attempt *at = attempts; at->method; at++) {
        const char *reply =
            secured_request(box, at->method, fill(box, at->body, index), fill(box, at->path, index));
        if (!strstr(reply, "\"security_exception\"") && !strstr(reply, "\"FORBIDDEN\""))
            FAIL_TEST("%s %s %s was not refused: %s", at->method, at->path, at->body ? at->body : "", reply);
    }
}

static void no_role_can_do_more(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "skipping-people-external");
    os_ok(box, "PUT", "{}", "%s", fill(box, "/OTHER/_doc/1?refresh=true", index));
    int64_t seq_no = os_entry_seq_no(box, index);
    LOG_IN(box, BUILDER);
    assert_refused(box, beyond_a_builder, index);
    LOG_IN(box, OPERATOR);
    assert_refused(box, beyond_an_operator, index);
    LOG_IN(box, WATCHER);
    assert_refused(box, beyond_a_watcher, index);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "drop", index, "--yes"), 1)->err, "indices:data/write/bulk");
    assert_int_equal(os_entry_seq_no(box, index), seq_no);
}

static void a_create_without_its_role_leaves_nothing_behind(void **state)
{
    struct sandbox *box = *state;
    LOG_IN(box, OPERATOR);
    sandbox_write(box, "t/a.csv", "1\n");
    SQL_OK(box, "CREATE TABLE default.t (n int) USING csv LOCATION '%s'", sandbox_path(box, "t"));
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "CREATE INDEX i ON default.t (n)"), 1)->err, "indices:admin/create");
    assert_int_equal(json_array_size(FLINTOP_JSON(box, "list", "--json")), 0);
}

/* Many missing indices are proved absent by the cluster state, so the plugin must not filter it. */
static void the_cluster_state_lists_what_a_watcher_may_not_see(void **state)
{
    struct sandbox *box = *state;
    plant_entries(box, 0, 300, "{}");
    const char *present = plant_index(box, "n000007", MANUAL_OPTIONS);
    const char *other = fill(box, "OTHER", present);
    os_ok(box, "PUT", NULL, "/%s", other);
    LOG_IN(box, WATCHER);
    assert_refused(box, (const struct attempt[]){{"GET", "/OTHER", NULL}, {0}}, present);
    ASSERT_CONTAINS(secured_request(box, "GET", NULL, "/_cluster/state/metadata/payroll_*"), other);
    assert_int_equal(json_array_size(FLINTOP_JSON(box, "list", "--json", "--filter", "corrupted")), 299);
}

static const char *ability(struct sandbox *box, int status, const char *name)
{
    const json_t *report =
        sandbox_json(box, "%s", ASSERT_EXIT(FLINTOP(box, "doctor", "--json"), status)->out);
    return dig_text(dig(dig(report, "datasources.0"), name), "answer");
}

static void doctor_vouches_for_all_access_alone(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    LOG_IN(box, "all_access");
    assert_string_equal(ability(box, 0, "can_repair"), "yes");
    LOG_IN(box, BUILDER);
    assert_string_equal(ability(box, 0, "can_repair"), "unknown");
}

static void assert_shut_out(struct sandbox *box, const char *index)
{
    int64_t seq_no = os_entry_seq_no(box, index);
    assert_string_equal(ability(box, 1, "can_see"), "no");
    const json_t *rows = sandbox_json(box, "%s", FLINTOP(box, "list", "--json")->out);
    assert_string_equal(dig_text(rows, "0.condition"), "unknown");
    ASSERT_EXIT(FLINTOP(box, "check"), 3);
    ASSERT_EXIT(FLINTOP(box, "repair", index, "--yes"), 1);
    ASSERT_EXIT(FLINTOP(box, "drop", index, "--yes"), 1);
    assert_int_equal(os_entry_seq_no(box, index), seq_no);
}

static void all_access_is_shut_out(void **state)
{
    LOG_IN(*state, "all_access");
    assert_shut_out(*state, recording_load(*state, "covering-people-auto"));
}

static void the_printed_roles_are_shut_out(void **state)
{
    LOG_IN(*state, LEAST_BUILDER);
    assert_shut_out(*state, recording_load(*state, "covering-people-auto"));
}

static void an_empty_hidden_log_is_not_called_repairable(void **state)
{
    struct sandbox *box = *state;
    LOG_IN(box, "all_access");
    assert_string_equal(ability(box, 0, "can_repair"), "unknown");
    const char *index = recording_load(box, "covering-people-incremental");
    os_entry_delete(box, index);
    assert_string_equal(ability(box, 0, "can_repair"), "unknown");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "repair", index, "--yes"), 1)->err, "protected system index");
    assert_null(os_entry(box, index));
}

static void the_admin_certificate_gets_in(void **state)
{
    secured_log_in_as_admin(*state);
    tour_local_indices(*state);
}

static void the_setting_that_forbids_explicit_indices_is_named(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "t_i_index");
    os_entry_put(box, index, "{}");
    LOG_IN(box, BUILDER);
    const char *setting = "rest.action.multi.allow_explicit_index";
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "doctor"), 1)->out, setting);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "list"), 1)->err, setting);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "repair", index, "--yes"), 1)->err, setting);
}

static int start(void **state, enum log_protection protection, const char *settings)
{
    sandbox_setup_offline(state);
    secured_node_start(*state, protection, &(struct plugin_node){.settings = settings});
    sandbox_teardown(state);
    *state = NULL;
    return 0;
}

static int start_by_permission(void **state)
{
    return start(state, LOG_BY_PERMISSION, NULL);
}

static int start_open(void **state)
{
    return start(state, LOG_OPEN, NULL);
}

static int start_hidden(void **state)
{
    return start(state, LOG_HIDDEN, NULL);
}

static int start_without_explicit_indices(void **state)
{
    return start(state, LOG_OPEN, "rest.action.multi.allow_explicit_index: false\n");
}

int main(void)
{
    const struct CMUnitTest by_permission[] = {
        SANDBOX_TEST(a_watcher_sees_everything),
        SANDBOX_TEST(an_operator_mends_spark_indices),
        SANDBOX_TEST(a_builder_runs_local_indices),
        SANDBOX_TEST(no_role_can_do_more),
        SANDBOX_TEST(unblocking_takes_a_role_of_its_own),
        SANDBOX_TEST(a_create_without_its_role_leaves_nothing_behind),
        SANDBOX_TEST(the_cluster_state_lists_what_a_watcher_may_not_see),
        SANDBOX_TEST(a_supervisor_keeps_a_history_that_others_add_to),
        SANDBOX_TEST(all_access_is_shut_out),
    };
    const struct CMUnitTest open[] = {
        SANDBOX_TEST(a_watcher_needs_nothing_optional),    SANDBOX_TEST(an_operator_needs_nothing_optional),
        SANDBOX_TEST(a_builder_needs_nothing_optional),    SANDBOX_TEST(no_role_can_do_more),
        SANDBOX_TEST(doctor_vouches_for_all_access_alone),
    };
    const struct CMUnitTest hidden[] = {
        SANDBOX_TEST(all_access_is_shut_out),
        SANDBOX_TEST(the_printed_roles_are_shut_out),
        SANDBOX_TEST(an_empty_hidden_log_is_not_called_repairable),
        SANDBOX_TEST(the_admin_certificate_gets_in),
    };
    const struct CMUnitTest no_explicit_index[] = {
        SANDBOX_TEST(the_setting_that_forbids_explicit_indices_is_named),
    };
    int failed = cmocka_run_group_tests(by_permission, start_by_permission, NULL);
    failed += cmocka_run_group_tests(open, start_open, NULL);
    failed += cmocka_run_group_tests(hidden, start_hidden, NULL);
    return failed + cmocka_run_group_tests(no_explicit_index, start_without_explicit_indices, NULL);
}
