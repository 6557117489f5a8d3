/* A reading when parts of the cluster are refused, hidden or answered by something else. */
#include "tests/support/canned.h"
#include "tests/support/nginx.h"
#include "tests/support/support.h"
#include "tests/support/watching.h"

static void an_index_whose_metadata_is_blocked_spoils_one_row(void **state)
{
    struct sandbox *box = *state;
    const char *well = plant(box, "well", MANUAL_OPTIONS, "{}"),
               *shut = plant(box, "shut", MANUAL_OPTIONS, "{}");
    os_ok(box, "PUT", "{\"index.blocks.metadata\":true}", "/%s/_settings", shut);
    struct snapshot *snapshot = NULL;
    struct error err;
    int rc = snapshot_read(&snapshot, OWN_CLIENT(box, NULL), &err);
    os_ok(box, "PUT", "{\"index.blocks.metadata\":false}", "/%s/_settings", shut);
    ASSERT_OK(rc, &err);
    assert_string_equal(seen_condition(snapshot, shut), "unknown");
    assert_string_equal(seen_condition(snapshot, well), "ok");
    assert_int_equal(seen_row(snapshot, well)->index.data.docs, 0);
    snapshot_unref(snapshot);
}

static void what_the_wildcard_omits_is_asked_for_by_name(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "late", MANUAL_OPTIONS, "{}");
    nginx_start(box, &(struct nginx){.server = "location ~ ^/flint_[^/]*\\*$ { return 200 '{}'; }"});
    assert_string_equal(seen_condition(look_own(box), index), "ok");
    nginx_start(box, &(struct nginx){.server = "location ~ ^/flint_[^/]*$ { return 200 '{}'; }"});
    assert_string_equal(seen_condition(look_own(box), index), "unknown");
    nginx_start(box, &(struct nginx){.server = "location ~ ^/flint_[^/]*$ { return 200 '{}'; }"
                                               "location = /_mget { " NGINX_DENY " }"});
    assert_string_equal(seen_condition(look_own(box), index), "unknown");
}

/* Here the wildcard omits every index, as it does for a user who may not see them. */
static void check_many_missing(struct sandbox *box, const char *server, int missing, int present)
{
    nginx_start(box,
                &(struct nginx){.server = sandbox_text(
                                    box, "location ~ ^/flint_[^/]*\\*$ { return 200 '{}'; } %s", server)});
    const struct snapshot *snapshot = look_own(box);
    assert_int_equal(snapshot->counts[CONDITION_CORRUPTED], missing);
    assert_int_equal(snapshot->counts[CONDITION_OK] + snapshot->counts[CONDITION_BLOCKED], present);
}

static void many_missing_indices_are_proved_by_the_cluster_state_or_else_by_name(void **state)
{
    struct sandbox *box = *state;
    plant_entries(box, 0, 300, "{}");
    os_ok(box, "POST", NULL, "/%s/_close", plant_index(box, "n000001", MANUAL_OPTIONS));
    os_ok(box, "PUT", "{\"index.hidden\":true}", "/%s/_settings",
          plant_index(box, "n000002", MANUAL_OPTIONS));
    os_ok(box, "PUT",
          sandbox_text(box, "{\"aliases\":{\"%s\":{\"is_hidden\":true}},\"mappings\":{\"_meta\":%s}}",
                       sandbox_index(box, "n000003"), plant_meta(box, "n000003", MANUAL_OPTIONS)),
          "/restored_%s", box->datasource);
    check_many_missing(box, "", 297, 3);
    /* The state alone proves the absence, and what it lists is never called missing. */
    check_many_missing(box, "location = /_mget { " NGINX_DENY " }", 297, 0);
    check_many_missing(box, "location /_cluster/state { " NGINX_DENY " }", 297, 3);
    check_many_missing(box, "location /_cluster/state { return 200 '{}'; }", 297, 3);
    check_many_missing(box, "location ~ ^/(_cluster/state|_mget) { " NGINX_DENY " }", 0, 0);

    /* A state that lacks the listed indices has been filtered, and proves nothing. */
    nginx_start(box, &(struct nginx){.server =
                                         "location /_cluster/state { return 200 '{\"cluster_uuid\":\"x\"}'; }"
                                         "location = /_mget { " NGINX_DENY " }"});
    assert_int_equal(look_own(box)->counts[CONDITION_CORRUPTED], 0);
}

static void assert_watch_only(struct sandbox *box, const char *server, const char *index)
{
    nginx_start(box, &(struct nginx){.server = server});
    const struct snapshot *snapshot = look_own(box);
    const struct snapshot_row *row = seen_row(snapshot, index);
    assert_string_equal(seen_condition(snapshot, index), "unknown");
    assert_string_equal(row->verdict.fix, "doctor");
    assert_int_equal(row->index.data.blocks, BLOCK_WRITE);
    assert_int_equal(row->index.data.docs, 0);
    assert_int_equal(snapshot->banner_count, 1);
    ASSERT_CONTAINS(seen_banners(box, snapshot), "system:admin/system_index");
    assert_non_null(snapshot->watch_only);
    assert_true(snapshot->incomplete);
}

/* nginx gives the security plugin's answers; `make interop` has the plugin itself. */
static void a_protected_log_leaves_its_indices_unknown(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", MANUAL_OPTIONS, "{}");
    os_write_block(box, index, true);
    assert_watch_only(box, "location ~ ^/(_msearch|_mget|\\.query) { " NGINX_DENY " }", index);
    assert_watch_only(box,
                      "location = /_msearch { return 200 '{\"responses\":[{\"error\":{\"root_cause\":"
                      "[{\"type\":\"security_exception\",\"reason\":\"no\"}]},\"status\":403}]}'; }",
                      index);
    assert_watch_only(box,
                      "location = /_msearch { return 200 '{\"responses\":[{\"hits\":{\"total\":{\"value\":0},"
                      "\"hits\":[]},\"aggregations\":{\"all\":{\"count\":0,\"max\":null,\"sum\":0.0},"
                      "\"any\":{\"doc_count\":0}}}]}'; }",
                      index);
}

static void a_log_of_sessions_alone_is_not_protected(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant_index(box, "a", MANUAL_OPTIONS);
    os_log_create(box);
    os_ok(box, "PUT", "{\"type\":\"session\"}", "/%s/_doc/s1?refresh=true", box->log);
    assert_string_equal(seen_condition(look_own(box), index), "untracked");
}

static void a_log_whose_first_entry_is_not_yet_searchable_is_not_protected(void **state)
{
    struct sandbox *box = *state;
    os_log_create(box);
    const char *path =
        sandbox_text(box, "/%s/_update/%s", box->log, os_entry_id(box, sandbox_index(box, "a")));
    os_ok(box, "POST", "{\"doc\":{\"type\":\"flintindexstate\"},\"doc_as_upsert\":true}", "%s", path);
    os_ok(box, "POST", "{\"doc\":{\"state\":\"creating\"}}", "%s", path);
    assert_string_equal(seen_banners(box, look_own(box)), "");
}

static void a_missing_monitoring_permission_costs_only_its_columns(void **state)
{
    struct sandbox *box = *state;
    const char *index = plant(box, "a", MANUAL_OPTIONS, "{\"state\":\"failed\"}");
    nginx_start(box,
                &(struct nginx){.server = "location ~ (_cluster|_stats|_cat|_nodes) { " NGINX_DENY " }"});
    const struct snapshot *snapshot = polling_next(polling_open(box, OWN_CLIENT(box, NULL)));
    assert_string_equal(seen_condition(snapshot, index), "failed");
    assert_int_equal(seen_row(snapshot, index)->index.data.docs, -1);
    assert_int_equal(snapshot->health, HEALTH_UNKNOWN);
    assert_false(snapshot->incomplete);
    assert_null(snapshot->watch_only);
}

static void an_answer_that_is_not_opensearchs_is_an_error(void **state)
{
    struct sandbox *box = *state;
    const struct canned_answer answers[] = {{200, "<html>Sign in</html>"},
                                            {200, "{}"},
                                            {200, "{\"responses\":[{\"hits\":{\"hits\":[{\"_id\":\"a"},
                                            {401, "{}"},
                                            {403, "{}"},
                                            {CANNED_HANG_UP, ""}};
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        CANNED(box, {200, "{}"}, answers[i]);
        struct snapshot *snapshot = NULL;
        struct error err = {0};
        assert_int_equal(snapshot_read(&snapshot, OWN_CLIENT(box, "cluster.retries=0"), &err), -1);
        assert_true(err.message[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(an_index_whose_metadata_is_blocked_spoils_one_row),
        SANDBOX_TEST(what_the_wildcard_omits_is_asked_for_by_name),
        SANDBOX_TEST(many_missing_indices_are_proved_by_the_cluster_state_or_else_by_name),
        SANDBOX_TEST(a_protected_log_leaves_its_indices_unknown),
        SANDBOX_TEST(a_log_of_sessions_alone_is_not_protected),
        SANDBOX_TEST(a_log_whose_first_entry_is_not_yet_searchable_is_not_protected),
        SANDBOX_TEST(a_missing_monitoring_permission_costs_only_its_columns),
        OFFLINE_TEST(an_answer_that_is_not_opensearchs_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
