/* Doing as doctor advises takes its finding away. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/nginx.h"
#include "tests/support/support.h"

/* Whether any finding's advice has this text. */
static bool has_advice(struct sandbox *box, const struct program *doctor, const char *text)
{
    const json_t *findings = dig(sandbox_json(box, "%s", doctor->out), "findings");
    assert_true(json_array_size(findings) > 0);
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (strstr(dig_text(json_array_get(findings, i), "advice"), text))
            return true;
    return false;
}

static bool advises(struct sandbox *box, const char *text)
{
    return has_advice(box, FLINTOP(box, "doctor", "--json"), text);
}

static void the_config_is_mended(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    const char *path = sandbox_write(box, "config/flintop/config.ini", "[watch]\nstale_after = 90s\n");
    assert_int_equal(chmod(path, 0666), 0);
    assert_true(advises(box, "chmod o-w"));
    RUN_OK(box, "chmod", "o-w", path);
    assert_false(advises(box, "chmod o-w"));

    assert_true(advises(box, "Set cluster.spark_plugin"));
    sandbox_option(box, "cluster.spark_plugin=misspelt");
    assert_true(advises(box, "flintop plugins lists"));
    sandbox_option(box, "cluster.spark_plugin=full");
    assert_true(advises(box, "Name a delegating plugin"));
    sandbox_option(box, "cluster.spark_plugin=exec");
    sandbox_option(box, "plugin.exec.command=true");
    assert_true(advises(box, "at least twice spark.beat_interval"));
    sandbox_option(box, "watch.stale_after=2m");
    assert_false(advises(box, "."));
}

static void a_blocked_log_is_cleared(void **state)
{
    struct sandbox *box = *state;
    os_log_create(box);
    os_write_block(box, box->log, true);
    assert_true(advises(box, "index.blocks"));
    os_write_block(box, box->log, false);
    assert_false(advises(box, "."));
}

static void the_url_is_given_its_scheme_and_authority(void **state)
{
    struct sandbox *box = *state;
    nginx_start(box, &(struct nginx){.tls = true});
    const char *secure = box->url;
    box->url = sandbox_replace(box, secure, "https://", "http://");
    assert_true(advises(box, "https://"));
    box->url = secure;
    sandbox_option(box, "cluster.verify_tls=false");
    assert_true(advises(box, "Set cluster.ca_file"));
    sandbox_option(box, "cluster.verify_tls=true");
    sandbox_option(box, "cluster.ca_file=ca.pem");
    assert_false(advises(box, "."));
}

static struct program *doctor_on_full_disk(struct sandbox *box)
{
    assert_int_equal(setenv("LD_PRELOAD", sandbox_built(box, "tests/preload/full_disk.so"), 1), 0);
    assert_int_equal(setenv("FULL_DISK_FOLDER", sandbox_path(box, "state"), 1), 0);
    assert_int_equal(setenv("FULL_DISK_BUDGET", sandbox_write(box, "budget", ""), 1), 0);
    struct program *doctor = FLINTOP_START(box, "doctor", "--json");
    assert_int_equal(unsetenv("LD_PRELOAD"), 0);
    return program_wait(doctor);
}

static void a_full_state_folder_is_moved(void **state)
{
    struct sandbox *box = *state;
    test_folder_make(box->state_dir);
    const struct program *doctor = ASSERT_EXIT(doctor_on_full_disk(box), 1);
    assert_true(has_advice(box, doctor, "XDG_STATE_HOME"));
    assert_string_equal(dig_text(sandbox_json(box, "%s", doctor->out), "datasources.0.can_repair.answer"),
                        "no");
    assert_int_equal(setenv("XDG_STATE_HOME", sandbox_path(box, "roomy"), 1), 0);
    ASSERT_EXIT(doctor_on_full_disk(box), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(the_config_is_mended),
        SANDBOX_TEST(a_blocked_log_is_cleared),
        SANDBOX_TEST(the_url_is_given_its_scheme_and_authority),
        SANDBOX_TEST(a_full_state_folder_is_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
