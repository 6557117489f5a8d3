/* From a confirmed recover to the new run's submission, against the stand-in for EMR Serverless with EMR's
 * quotas. The time includes planning, which in the dashboard comes before the confirmation. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/integration/emr_rig.h"
#include "tests/support/aws.h"
#include "tests/support/node.h"
#include "tests/support/watching.h"

#define RUNS 5
#define FLEET 100
#define TARGET_MS 5000
#define FLEET_LIMIT_MS (20 * MINUTE_MS)

/* Flint's part, at little cost: it takes the entry over, and beats. */
static const char job_script[] =
    "#!/bin/bash\nstatement=${*: -2:1}\nindex=${statement#*\\`}\n"
    "id=$(printf %s \"${index%\\`}\" | base64 -w0 | sed 's/+/%2B/g; s,/,%2F,g')\n"
    "write() { curl -qs -o /dev/null -H 'Content-Type: application/json' "
    "\"$1/_update/$id?retry_on_conflict=5\" \\\n"
    "    -d \"{\\\"doc\\\": {$2 \\\"lastUpdateTime\\\": $(date +%s%3N)}}\"; }\n"
    "sleep 1\nwrite \"$1\" \"\\\"jobId\\\": \\\"$SERVERLESS_EMR_JOB_ID\\\", \\\"jobStartTime\\\": $(date "
    "+%s%3N),\"\n"
    "for pause in 2 3 5 10; do sleep $pause; write \"$1\"; done\nwhile sleep 30; do write \"$1\"; done\n";

static void start_emr(struct sandbox *box)
{
    const char *script = sandbox_write(box, "job", job_script);
    assert_int_equal(chmod(script, 0700), 0);
    emr_rig_start(box, WORDS(script, sandbox_text(box, "%s/%s", test_node_url(), box->log)));
    rig_set(box, "quotas", "");
}

static const char *plant_dead_stream(struct sandbox *box, int number)
{
    const char *index =
        plant(box, sandbox_text(box, "n%03d", number), AUTO_OPTIONS, aged_fields(box, "refreshing", HOUR_MS));
    emr_rig_add_unnamed_run(box, index, sandbox_text(box, "00dead%d", number), "{\"state\": \"FAILED\"}");
    os_entry_patch(box, index, "{\"applicationId\": \"" EMR_APPLICATION "\", \"jobId\": \"00dead%d\"}",
                   number);
    return index;
}

/* The least that a person would do by hand: read the dead run, and start another. */
static int64_t time_curl(struct sandbox *box, int number)
{
    const char *runs = sandbox_text(box, "%s/applications/" EMR_APPLICATION "/jobruns",
                                    getenv("AWS_ENDPOINT_URL_EMR_SERVERLESS"));
    const char *curl = "curl -qsf --aws-sigv4 aws:amz:" TEST_AWS_REGION ":emr-serverless -u a:b";
    int64_t began_ms = test_steady_ms();
    RUN_OK(box, "sh", "-c",
           sandbox_text(box, "%s \"$1/00dead%d\" && %s -d \"$2\" \"$1\"", curl, number, curl), "sh", runs,
           sandbox_text(box,
                        "{\"clientToken\": \"t%d\", \"executionRoleArn\": \"r\", \"jobDriver\": "
                        "{\"sparkSubmit\": {\"entryPoint\": \"none\"}}}",
                        number));
    return test_steady_ms() - began_ms;
}

static void one_index(void **state)
{
    struct sandbox *box = *state;
    int64_t ours[RUNS], theirs[RUNS];
    start_emr(box);
    for (int i = 0; i < RUNS; i++) {
        const char *index = plant_dead_stream(box, i);
        theirs[i] = time_curl(box, i);
        int started = emr_rig_count(box, "start ");
        int64_t began_ms = test_steady_ms();
        struct program *recover = FLINTOP_START(box, "recover", index, "--yes");
        WAIT_UNTIL(emr_rig_count(box, "start ") > started || program_ended(recover));
        ours[i] = test_steady_ms() - began_ms;
        ASSERT_EXIT(program_wait(recover), 0);
    }
    qsort(ours, RUNS, sizeof *ours, compare_int64);
    qsort(theirs, RUNS, sizeof *theirs, compare_int64);
    int64_t our_median = ours[RUNS / 2], their_median = theirs[RUNS / 2];
    printf("  One index, to submission: median %lld ms, slowest %lld ms (at most %d); curl's two calls %lld "
           "ms; ratio %.1f\n",
           (long long)our_median, (long long)ours[RUNS - 1], TARGET_MS, (long long)their_median,
           (double)our_median / (double)their_median);
    assert_true(ours[RUNS - 1] <= TARGET_MS);
}

static void a_hundred_indices(void **state)
{
    struct sandbox *box = *state;
    start_emr(box);
    for (int i = 0; i < FLEET; i++)
        plant_dead_stream(box, i);

    /* Enough at once that only the quotas hold it back. */
    int64_t began_ms = test_steady_ms();
    struct program *recover = FLINTOP_START(box, "recover", "*", "--yes", "-o", "run.concurrency=16");
    WAIT_WITHIN(FLEET_LIMIT_MS, emr_rig_count(box, "start ") >= FLEET || program_ended(recover));
    printf("  %d indices, to the last submission: %.0f s; the quota on starts alone needs %d s; throttled %d "
           "times\n",
           FLEET, (double)(test_steady_ms() - began_ms) / SECOND_MS, FLEET - 25,
           emr_rig_count(box, "throttled"));
    ASSERT_EXIT(program_wait(recover), 0);
    assert_int_equal(emr_rig_count(box, "start "), FLEET);
    assert_int_equal(emr_rig_count(box, "throttled"), 0);
    WAIT_UNTIL(live_jobs(box) == 1);
    printf("  Processes left to watch the %d streams: %zu\n", FLEET, live_jobs(box));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(one_index), SANDBOX_TEST(a_hundred_indices)};
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
