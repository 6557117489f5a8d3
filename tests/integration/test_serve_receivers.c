/* flintop serve with real Prometheus and real Alertmanager, and the other formats on loopback. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/canned.h"
#include "tests/support/loopback.h"
#include "tests/support/serving.h"
#include "tests/support/watching.h"

static void release_port(void *fd)
{
    close(*(int *)fd);
    free(fd);
}

static int reserve_port(struct sandbox *box)
{
    int port = 0, *fd = malloc(sizeof *fd);
    assert_non_null(fd);
    *fd = loopback_reserve(&port);
    sandbox_keep(box, fd, release_port);
    return port;
}

/* The state of the alert of this name in Prometheus, or "". */
static const char *alert_state(struct sandbox *box, int port, const char *name)
{
    json_t *reply = sandbox_keep_json(box, json_loads(loopback_page(box, port, "/api/v1/alerts"), 0, NULL));
    for (size_t i = 0; i < json_array_size(dig(reply, "data.alerts")); i++) {
        const json_t *alert = json_array_get(dig(reply, "data.alerts"), i);
        if (strcmp(dig_text(alert, "labels.alertname"), name) == 0 &&
            strcmp(dig_text(alert, "labels.cluster"), "prod") == 0)
            return dig_text(alert, "state");
    }
    return "";
}

static void prometheus_scrapes_it_and_fires_the_shipped_rules(void **state)
{
    struct sandbox *box = *state;
    serve_configure(box, "[cluster]\nlabel = prod\n" NOTIFY_FILE
                         "[policy none]\nfilter = name:none\naction = refresh\n");
    plant(box, "down", AUTO_OPTIONS, "{\"state\": \"failed\"}");
    os_write_block(box, box->log, true);
    int target = serve_port(SERVE(box, "serve")), port = reserve_port(box);
    const char *metrics = loopback_page(box, target, "/metrics");
    RUN_OK(box, "sh", "-c", "promtool check metrics <\"$0\"", sandbox_write(box, "metrics", metrics));
    const char *rules = sandbox_read(box, sandbox_source(box, "packaging/alerts.yml"));
    for (const char *name = strstr(rules, "flintop_"); name; name = strstr(name + 1, "flintop_"))
        ASSERT_CONTAINS(metrics, sandbox_text(box, "# TYPE %.*s ",
                                              (int)strspn(name, "_abcdefghijklmnopqrstuvwxyz"), name));

    sandbox_write(
        box, "prometheus.yml",
        sandbox_text(box,
                     "global: {scrape_interval: 1s, evaluation_interval: 1s}\nrule_files: ['%s']\n"
                     "scrape_configs: [{job_name: flintop, static_configs: [{targets: ['127.0.0.1:%d']}]}]\n",
                     sandbox_source(box, "packaging/alerts.yml"), target));
    RUN_START(box, "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb",
              sandbox_text(box, "--web.listen-address=127.0.0.1:%d", port));
    WAIT_UNTIL(strcmp(alert_state(box, port, "FlintLogUnwritable"), "firing") == 0);
    /* It fires after two minutes, which alerts_test.yml covers. */
    WAIT_UNTIL(strcmp(alert_state(box, port, "FlintIndicesCritical"), "pending") == 0);
}

static void alertmanager_takes_an_alert_and_its_end(void **state)
{
    struct sandbox *box = *state;
    int port = reserve_port(box);
    sandbox_write(box, "alertmanager.yml", "route: {receiver: nobody}\nreceivers: [{name: nobody}]\n");
    RUN_START(box, "prometheus-alertmanager", "--config.file=alertmanager.yml", "--storage.path=alerts",
              "--cluster.listen-address=", sandbox_text(box, "--web.listen-address=127.0.0.1:%d", port));
    serve_configure(
        box, sandbox_text(box, "[notify am]\nformat = alertmanager\nurl = http://127.0.0.1:%d\n", port));
    const char *index =
        plant(box, "down", AUTO_OPTIONS, "{\"state\": \"failed\", \"error\": \"{{ .Labels }} \\u001b\"}");
    struct program *serve = SERVE(box, "serve");
    WAIT_UNTIL(serve_said(serve, "notified am"));
    const json_t *alerts = sandbox_json(box, "%s", loopback_page(box, port, "/api/v2/alerts"));
    assert_int_equal(json_array_size(alerts), 1);
    assert_string_equal(dig_text(alerts, "0.labels.severity"), "critical");
    ASSERT_CONTAINS(dig_text(alerts, "0.annotations.description"), "Error: {{ .Labels }} ?\n");
    ASSERT_CONTAINS(dig_text(alerts, "0.annotations.description"),
                    sandbox_text(box, "Run: flintop recover %s", index));

    os_entry_patch(box, index, "{\"state\": \"refreshing\"}");
    WAIT_UNTIL(strncmp(loopback_page(box, port, "/api/v2/alerts"), "[]", 2) == 0);
    FLINTOP(box, "doctor", "--notify");
    ASSERT_CONTAINS(loopback_page(box, port, "/api/v2/alerts"), "this is a test");
}

static json_t *body_of(struct sandbox *box, struct canned *server, size_t number)
{
    ASSERT_CONTAINS(canned_request(server, number), "Content-Type: application/json\r\n");
    return sandbox_json(box, "%s", strstr(canned_request(server, number), "\r\n\r\n"));
}

static void the_doctor_sends_a_test_with_secrets_from_variables_and_commands(void **state)
{
    struct sandbox *box = *state;
    const char *cluster = box->url;
    struct canned *server =
        CANNED(box, {202, "{}"}, {202, "{}"}, {200, "ok"}, {200, "ok"}, {403, "invalid_token"});
    setenv("TEST_HOOK", sandbox_text(box, "%s/services/T0/B0/x", box->url), 1);
    serve_configure(
        box,
        sandbox_text(box,
                     "[cluster]\nretries = 0\n"
                     "[notify pager]\nformat = pagerduty\nurl = %s/v2/enqueue\nkey_command = echo R0UT1NG\n"
                     "[notify chat]\nformat = slack\nurl_env = TEST_HOOK\n"
                     "[notify revoked]\nurl_command = printenv TEST_HOOK\n",
                     box->url));
    box->url = cluster;
    const char *out = ASSERT_EXIT(FLINTOP(box, "doctor", "--notify"), 1)->out;
    ASSERT_CONTAINS(out, "pager took a test notice");
    ASSERT_CONTAINS(out, "revoked: its webhook answered with HTTP status 403");
    assert_string_equal(dig_text(body_of(box, server, 0), "routing_key"), "R0UT1NG");
    assert_string_equal(dig_text(body_of(box, server, 1), "event_action"), "resolve");
    assert_string_equal(dig_text(body_of(box, server, 1), "dedup_key"),
                        dig_text(body_of(box, server, 0), "dedup_key"));
    ASSERT_CONTAINS(canned_request(server, 2), "POST /services/T0/B0/x ");
    ASSERT_CONTAINS(dig_text(body_of(box, server, 2), "text"), "this is a test");

    unsetenv("TEST_HOOK");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "serve"), 2)->err,
                    "[notify chat]: the variable TEST_HOOK is not set");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(prometheus_scrapes_it_and_fires_the_shipped_rules),
        SANDBOX_TEST(alertmanager_takes_an_alert_and_its_end),
        OFFLINE_TEST(the_doctor_sends_a_test_with_secrets_from_variables_and_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
