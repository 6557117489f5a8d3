/* A data source that is disabled in the SQL plugin. nginx gives that plugin's list of data sources. */
#include <stdio.h>

#include "tests/integration/spark_rig.h"
#include "tests/support/nginx.h"
#include "tests/support/support.h"
#include "tests/support/terminal.h"

static void set_status(struct sandbox *box, const char *status)
{
    const char *list = sandbox_text(
        box, "[{\"name\":\"other\",\"status\":\"DISABLED\"},{\"name\":\"%s\",\"status\":\"%s\"}]",
        box->datasource, status);
    assert_int_equal(rename(sandbox_write(box, "next.json", list), sandbox_path(box, "sources.json")), 0);
}

/* As the SQL plugin's housekeeper leaves a stream. */
static const char *turned_manual(struct sandbox *box)
{
    const char *index = recording_load(box, "covering-people-auto");
    json_t *meta = dig(os_mapping(box, index), "_meta");
    json_object_set_new(dig(meta, "options"), "auto_refresh", json_string("false"));
    os_ok(box, "PUT", sandbox_text(box, "{\"_meta\": %s}", sandbox_dump(box, meta)), "/%s/_mapping", index);
    os_entry_patch(box, index, "{\"state\": \"active\", \"applicationId\": \"00app\"}");
    set_status(box, "DISABLED");
    nginx_start(box, &(struct nginx){
                         .server = sandbox_text(box, "location = /_plugins/_query/_datasources { alias %s; }",
                                                sandbox_path(box, "sources.json"))});
    return index;
}

static void its_indices_warn_until_it_is_enabled(void **state)
{
    struct sandbox *box = *state;
    const char *index = turned_manual(box);
    assert_string_equal(dig_text(FLINTOP_JSON(box, "list", "--json"), "0.condition"), "disabled");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "describe", index, "--json"), "condition"), "disabled");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check"), 1)->out,
                    sandbox_text(box, "disabled: %s.", box->datasource));
    ASSERT_CONTAINS(FLINTOP_OK(box, "metrics")->out,
                    sandbox_text(box, "flintop_banner{kind=\"disabled\",cluster=\"%s\"} 1\n", box->url));
    FLINTOP_OK(box, "ack", index, "--for", "1h");
    FLINTOP_OK(box, "check");

    set_status(box, "ACTIVE");
    json_t *rows = FLINTOP_JSON(box, "list", "--json");
    assert_string_equal(dig_text(rows, "0.condition"), "ok");
    assert_string_equal(dig_text(rows, "0.notes.0"), "was_auto");

    rig_use(box, "spark");
    rig_age(box, index, "active", 60);
    FLINTOP_OK(box, "resume", "--filter", sandbox_text(box, "note:was_auto ds:%s", box->datasource), "--yes");
    assert_string_equal(rig_option(box, index, "auto_refresh"), "true");
}

static void the_dashboard_follows_the_status(void **state)
{
    struct sandbox *box = *state;
    turned_manual(box);
    sandbox_option(box, "watch.interval=100ms");
    sandbox_option(box, "watch.sizes_interval=100ms");
    struct terminal *terminal = DASHBOARD(box, 160, 24, NULL);
    WAIT_FOR(terminal, "1 disabled");
    set_status(box, "ACTIVE");
    WAIT_FOR(terminal, "1 ok");
    assert_false(terminal_shows(terminal, "Data source disabled"));
}

static void the_sql_plugin_is_not_asked_about_jobs_off_emr(void **state)
{
    struct sandbox *box = *state;
    const char *index = turned_manual(box);
    os_entry_patch(box, index, "{\"applicationId\": \"unknown\"}");
    FLINTOP_OK(box, "check");
    FLINTOP_OK(box, "describe", index);
    ASSERT_LACKS(nginx_requests(box), "_datasources");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(its_indices_warn_until_it_is_enabled),
        SANDBOX_TEST(the_dashboard_follows_the_status),
        SANDBOX_TEST(the_sql_plugin_is_not_asked_about_jobs_off_emr),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
