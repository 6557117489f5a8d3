/* flintop_jobs.py, against prepared answers in the shapes that its managers document. */
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/support/canned.h"
#include "tests/support/support.h"

#define JOBS(box, ...) \
    RUN((box), "python3", sandbox_source((box), "plugins/spark/flintop_jobs.py"), __VA_ARGS__)
#define APP(id, started, rest) "{\"id\": \"" id "\", \"startedTime\": " #started ", " rest "}"
#define APPS(list)                               \
    {                                            \
        200, "{\"apps\": {\"app\": [" list "]}}" \
    }
#define FINISHED(how) "\"state\": \"FINISHED\", \"finalStatus\": \"" how "\", \"diagnostics\": \"exit\\n 13\""
#define POD(status)                                                                           \
    "{\"items\": [{\"metadata\": {\"name\": \"p\", \"creationTimestamp\": \"1\"}, \"spec\": " \
    "{\"containers\": "                                                                       \
    "[{\"name\": \"driver\"}]}, \"status\": {" status "}}]}"

static void yarn_has_ended_a_job_only_when_every_launch_has(void **state)
{
    struct sandbox *box = *state;
    struct canned *yarn =
        CANNED(box, {200, "{\"apps\": null}"}, APPS(APP("a1", 1, FINISHED("FAILED"))),
               APPS(APP("a1", 1, "\"state\": \"ACCEPTED\"") ", " APP("a2", 2, FINISHED("SUCCEEDED"))),
               APPS(APP("a1", 1, "\"state\": \"RUNNING\"")), {202, "{}"}, {200, "<html>"});

    for (const char *const *said =
             WORDS("unknown the manager does not list it\n", "failed exit 13\n", "queued \n");
         *said; said++)
        assert_string_equal(ASSERT_EXIT(JOBS(box, "status", "flintop-1", "yarn", box->url), 0)->out, *said);
    ASSERT_CONTAINS(canned_request(yarn, 0), "applicationTags=flintop-1 ");
    ASSERT_EXIT(JOBS(box, "cancel", "flintop-1", "yarn", box->url), 0);
    ASSERT_CONTAINS(canned_request(yarn, 4), "PUT /ws/v1/cluster/apps/a1/state?user.name=");
    ASSERT_CONTAINS(ASSERT_EXIT(JOBS(box, "status", "flintop-1", "yarn", box->url), 1)->err,
                    "not that of a yarn manager");
    ASSERT_CONTAINS(ASSERT_EXIT(JOBS(box, "status", "flintop-1", "mesos"), 1)->err, "must be");
}

static void a_standalone_job_is_found_by_its_whole_name(void **state)
{
    static const char master[] =
        "{\"status\": \"ALIVE\", \"completedapps\": [], \"activeapps\": ["
        "{\"id\": \"other\", \"name\": \"orders-eu\", \"starttime\": 1, \"state\": \"RUNNING\"}, "
        "{\"id\": \"own\", \"name\": \"orders\", \"starttime\": 2, \"state\": \"RUNNING\"}]}";
    struct sandbox *box = *state;
    struct canned *server = CANNED(box, {200, master}, {200, ""}, {200, ""});

    ASSERT_EXIT(JOBS(box, "cancel", "orders", "standalone", box->url), 0);
    ASSERT_CONTAINS(canned_request(server, 1), "id=own&");
}

static void on_kubernetes_the_drivers_container_decides(void **state)
{
    static const char *const cases[][2] = {
        {"{\"items\": []}", "unknown the manager does not list it\n"},
        {POD("\"phase\": \"Pending\""), "queued \n"},
        {POD("\"phase\": \"Unknown\""), "unknown \n"},
        {POD("\"phase\": \"Failed\", \"reason\": \"Evicted\""), "failed Evicted\n"},
        {POD("\"phase\": \"Running\", \"containerStatuses\": [{\"name\": \"sidecar\", \"state\": "
             "{\"running\": {}}}, "
             "{\"name\": \"driver\", \"state\": {\"terminated\": {\"exitCode\": 137, \"reason\": "
             "\"OOMKilled\"}}}]"),
         "failed OOMKilled\n"},
        {POD("\"phase\": \"Running\""), "running \n"},
    };
    struct sandbox *box = *state;
    assert_int_equal(
        chmod(sandbox_write(box, "bin/kubectl", "#!/bin/sh\necho \"$*\" >asked; cat pods\n"), 0700), 0);
    const char *path = sandbox_text(box, "PATH=%s:%s", sandbox_path(box, "bin"), getenv("PATH"));
    const char *script = sandbox_source(box, "plugins/spark/flintop_jobs.py");

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sandbox_write(box, "pods", cases[i][0]);
        assert_string_equal(
            RUN_OK(box, "env", path, "python3", script, "status", "j", "kubernetes", "-n", "s")->out,
            cases[i][1]);
    }
    assert_string_equal(sandbox_read(box, "asked"),
                        "-n s get pods -l flintop-job=j,spark-role=driver -o json\n");
    RUN_OK(box, "env", path, "python3", script, "cancel", "j", "kubernetes");
    ASSERT_CONTAINS(sandbox_read(box, "asked"), "patch pod p -p {\"spec\":{\"activeDeadlineSeconds\":1}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(yarn_has_ended_a_job_only_when_every_launch_has),
        OFFLINE_TEST(a_standalone_job_is_found_by_its_whole_name),
        OFFLINE_TEST(on_kubernetes_the_drivers_container_decides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
