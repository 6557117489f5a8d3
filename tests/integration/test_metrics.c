/* flintop metrics and the alert rules, as Prometheus's own checker sees them. */
#include <string.h>

#include "tests/support/support.h"

static void metrics_pass_promtool_and_feed_the_alert_rules(void **state)
{
    struct sandbox *box = *state;
    const char *failed = recording_load(box, "covering-people-auto");
    recording_load(box, "covering-people-full");
    os_entry_patch(box, failed, "{\"state\": \"failed\"}");
    os_entry_put(box, sandbox_index(box, "odd\"name\\\n_index"), "{}");
    sandbox_option(box, "cluster.label=prod");
    const char *metrics = FLINTOP_OK(box, "metrics")->out;
    RUN_OK(box, "sh", "-c", "promtool check metrics <\"$0\"", sandbox_write(box, "metrics", metrics));
    ASSERT_CONTAINS(metrics, "\nflintop_indices{condition=\"failed\",cluster=\"prod\"} 1\n");
    ASSERT_CONTAINS(
        metrics,
        sandbox_text(box, "\nflintop_index_severity{index=\"%s\",datasource=\"%s\",cluster=\"prod\"} 2\n",
                     failed, box->datasource));
    const char *rules = sandbox_read(box, sandbox_source(box, "packaging/alerts.yml"));
    const char *of_serve = strstr(rules, "comes from `flintop serve` alone");
    assert_non_null(of_serve);
    for (const char *name = strstr(rules, "flintop_"); name && name < of_serve;
         name = strstr(name + 1, "flintop_"))
        ASSERT_CONTAINS(metrics, sandbox_text(box, "# TYPE %.*s ",
                                              (int)strspn(name, "_abcdefghijklmnopqrstuvwxyz"), name));
    assert_string_equal(dig_text(FLINTOP_JSON(box, "metrics", "--json"), "0.name"), "flintop_up");
}

static void alert_rules_pass_promtool(void **state)
{
    struct sandbox *box = *state;
    RUN_OK(box, "promtool", "check", "rules", sandbox_source(box, "packaging/alerts.yml"));
    RUN_OK(box, "promtool", "test", "rules", sandbox_source(box, "tests/integration/alerts_test.yml"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(metrics_pass_promtool_and_feed_the_alert_rules),
        OFFLINE_TEST(alert_rules_pass_promtool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
