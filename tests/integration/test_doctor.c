/* flintop doctor, and what the listing makes of the same refusals. nginx plays the security plugin. */
#include <stdlib.h>

#include "tests/integration/spark_rig.h"
#include "tests/support/canned.h"
#include "tests/support/nginx.h"
#include "tests/support/support.h"

#define AUTHINFO(role)                                                                                \
    "location = /_plugins/_security/authinfo { return 200 '{\"user_name\":\"ops\",\"roles\":[\"" role \
    "\"]}'; }"

/* "SEE RECOVER REPAIR", for the sandbox's data source. */
static const char *abilities(struct sandbox *box, const struct program *doctor)
{
    json_t *source = dig(sandbox_json(box, "%s", doctor->out), "datasources.0");
    assert_string_equal(dig_text(source, "name"), box->datasource);
    return sandbox_text(box, "%s %s %s", dig_text(source, "can_see.answer"),
                        dig_text(source, "can_recover.answer"), dig_text(source, "can_repair.answer"));
}

#define DOCTOR(box, status, ...) ASSERT_EXIT(FLINTOP((box), "doctor", "--json", __VA_ARGS__), (status))

static void configure_spark(struct sandbox *box)
{
    sandbox_option(box, "cluster.spark_plugin=exec");
    sandbox_option(box, "plugin.exec.command=true");
}

static void an_open_cluster_is_examined_without_a_write(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    nginx_start(box, &(struct nginx){0});
    const struct program *bare = DOCTOR(box, 0, NULL);
    assert_string_equal(abilities(box, bare), "yes no yes");
    ASSERT_CONTAINS(bare->out, "Set cluster.spark_plugin");

    configure_spark(box);
    const char *text = FLINTOP_OK(box, "doctor")->out;
    ASSERT_CONTAINS(text, "ok         clock");
    ASSERT_CONTAINS(
        text,
        sandbox_text(box, "CAN SEE  CAN RECOVER  CAN REPAIR  WHY\n%s        1  yes      yes          yes",
                     box->datasource));
    assert_string_equal(abilities(box, DOCTOR(box, 0, "--read-only")), "yes no no");
    ASSERT_EXIT(RUN(box, "grep", "-vE", "^GET |^POST [^ ]*/_(search|msearch|mget)", "requests.log"), 1);
}

static void spark_is_checked_and_tried(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    ASSERT_CONTAINS(DOCTOR(box, 1, "-o", "cluster.spark_plugin=sparc")->out,
                    "names sparc, and there is no such plugin");
    ASSERT_CONTAINS(DOCTOR(box, 1, "-o", "cluster.spark_plugin=full")->out, "local indices only");
    ASSERT_CONTAINS(DOCTOR(box, 1, "-o", "cluster.spark_plugin=spark")->out, "plugin.spark.command");
    rig_use(box, "exec");
    ASSERT_CONTAINS(DOCTOR(box, 0, "--spark")->out, "a statement ran through the plugin exec");
    assert_string_equal(abilities(box, DOCTOR(box, 1, "--spark", "-o", "plugin.exec.command=false")),
                        "yes no yes");
}

static void write_permission_is_not_guessed(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    configure_spark(box);
    nginx_start(box, &(struct nginx){.server = AUTHINFO("on_call")});
    const struct program *doctor = DOCTOR(box, 0, NULL);
    assert_string_equal(abilities(box, doctor), "yes unknown unknown");
    ASSERT_CONTAINS(doctor->out, "known as ops, with the roles on_call");
    nginx_start(box, &(struct nginx){.server = AUTHINFO("all_access")});
    assert_string_equal(abilities(box, DOCTOR(box, 0, NULL)), "yes yes yes");

    os_write_block(box, box->log, true);
    doctor = DOCTOR(box, 1, NULL);
    assert_string_equal(abilities(box, doctor), "yes no no");
    ASSERT_CONTAINS(doctor->out, "is write-blocked");
}

static void an_empty_log_may_be_a_protected_one(void **state)
{
    struct sandbox *box = *state;
    os_log_create(box);
    assert_string_equal(abilities(box, DOCTOR(box, 0, NULL)), "yes yes yes");
    nginx_start(box, &(struct nginx){.server = AUTHINFO("all_access")});
    assert_string_equal(abilities(box, DOCTOR(box, 0, NULL)), "yes unknown unknown");
}

static void assert_log_is_protected(struct sandbox *box, const char *index)
{
    const struct program *doctor = DOCTOR(box, 1, NULL);
    assert_string_equal(abilities(box, doctor), "no no no");
    ASSERT_CONTAINS(doctor->out, "system:admin/system_index");
    json_t *rows = sandbox_json(box, "%s", FLINTOP(box, "list", "--json")->out);
    assert_string_equal(dig_text(rows, "0.name"), index);
    assert_string_equal(dig_text(rows, "0.condition"), "unknown");
    ASSERT_EXIT(FLINTOP(box, "repair", index, "--yes"), 1);
    ASSERT_LACKS(nginx_requests(box), "_bulk");
}

static void a_log_that_answers_403(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-auto");
    nginx_start(
        box, &(struct nginx){.server = "location ~ ^/(\\.query_execution|_mget|_msearch) {" NGINX_DENY "}"});
    assert_log_is_protected(box, index);
}

/* The log is really empty, and nginx gives the statistics of one that is not. */
static void a_log_that_answers_200_with_nothing(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-auto");
    os_entry_delete(box, index);
    const char *statistics =
        sandbox_text(box,
                     "location ~ ^/\\.query_execution.*/_stats { return 200 "
                     "'{\"_all\":{\"primaries\":{\"docs\":{\"count\":1}}},"
                     "\"indices\":{\"%s\":{\"primaries\":{\"docs\":{\"count\":1}}}}}'; }"
                     "location /_cat/indices/.query_execution { return 200 '[{\"docs.count\":\"1\"}]'; }",
                     box->log);
    nginx_start(box, &(struct nginx){.server = statistics});
    assert_log_is_protected(box, index);
}

static void missing_monitoring_permissions_cost_only_their_columns(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    nginx_start(box, &(struct nginx){.server = "location ~ ^/$|^/_cat|^/_cluster|/_stats {" NGINX_DENY "}"});
    const struct program *doctor = DOCTOR(box, 0, NULL);
    assert_string_equal(abilities(box, doctor), "yes no yes");
    ASSERT_CONTAINS(doctor->out, "Grant indices:monitor/stats");
    ASSERT_CONTAINS(doctor->out, "cannot read the cluster's clock");
    json_t *rows = FLINTOP_JSON(box, "list", "--json");
    assert_string_equal(dig_text(rows, "0.condition"), "ok");
    assert_true(json_is_null(dig(rows, "0.docs")));
}

static void skew_and_a_disabled_data_source(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    configure_spark(box);
    const char *answers = sandbox_text(
        box,
        "location /_cat/health { return 200 '[{\"epoch\":\"%lld\"}]'; }"
        "location /_plugins/_query { return 200 '[{\"name\":\"%s\",\"status\":\"DISABLED\"}]'; }",
        (long long)test_now_ms() / 1000 + 9030, box->datasource);
    nginx_start(box, &(struct nginx){.server = answers});
    const struct program *doctor = DOCTOR(box, 0, NULL);
    ASSERT_CONTAINS(doctor->out, "clock is 2h30m behind the cluster's");
    ASSERT_CONTAINS(doctor->out, "is disabled");
    assert_string_equal(abilities(box, doctor), "yes no yes");
}

static void trouble_on_this_machine_shows_without_a_cluster(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "extra/broken.so", "not a library");
    setenv("XDG_STATE_HOME", sandbox_write(box, "a-file", ""), 1);
    const char *text = ASSERT_EXIT(FLINTOP(box, "doctor", "--plugin-dir", "extra"), 1)->out;
    ASSERT_CONTAINS(text, "Connection refused");
    ASSERT_CONTAINS(text, "a-file is not a folder");
    ASSERT_CONTAINS(text, "extra/broken.so");

    CANNED(box, {200, "<html><title>Dashboards</title>"});
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "doctor"), 1)->out, "what answers is not OpenSearch");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(an_open_cluster_is_examined_without_a_write),
        SANDBOX_TEST(spark_is_checked_and_tried),
        SANDBOX_TEST(write_permission_is_not_guessed),
        SANDBOX_TEST(an_empty_log_may_be_a_protected_one),
        SANDBOX_TEST(a_log_that_answers_403),
        SANDBOX_TEST(a_log_that_answers_200_with_nothing),
        SANDBOX_TEST(missing_monitoring_permissions_cost_only_their_columns),
        SANDBOX_TEST(skew_and_a_disabled_data_source),
        OFFLINE_TEST(trouble_on_this_machine_shows_without_a_cluster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
