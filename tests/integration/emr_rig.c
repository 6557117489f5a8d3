#include "tests/integration/emr_rig.h"

#include <stdlib.h>
#include <string.h>

#include "tests/integration/emr_marks.h"
#include "tests/support/aws.h"
#include "tests/support/node.h"

#define MOST_WORDS 16

void emr_rig_start(struct sandbox *box, const char *const *command)
{
    const char *folder = sandbox_path(box, "spark");
    const char *const flint[] = {"python3", sandbox_source(box, "tests/tools/flint_job_standin.py"), folder,
                                 sandbox_built(box, "tests/tools/flint_standin"), NULL};
    const char *words[MOST_WORDS] = {"python3", sandbox_source(box, "tests/tools/emr_standin.py"), folder,
                                     "0"};

    /* EMR takes many seconds to start a driver, so flintop has always noted the launch before Flint writes.
     */
    if (!command)
        rig_set(box, "slow-start", "");
    command = command ? command : flint;
    for (size_t count = 4; *command; count++) {
        assert_true(count < MOST_WORDS - 1);
        words[count] = *command++;
    }
    rig_set(box, "journal", "");
    program_start(box, words);
    WAIT_UNTIL(test_file_exists(sandbox_path(box, "spark/emr-port")));
    setenv("AWS_ENDPOINT_URL_EMR_SERVERLESS",
           sandbox_text(box, "http://127.0.0.1:%s", sandbox_read(box, "spark/emr-port")), 1);
    setenv("AWS_ACCESS_KEY_ID", TEST_AWS_KEY_ID, 1);
    setenv("AWS_SECRET_ACCESS_KEY", TEST_AWS_SECRET, 1);
    setenv("AWS_REGION", TEST_AWS_REGION, 1);
    sandbox_option(box, "cluster.spark_plugin=emr-serverless");
}

const char *emr_rig_driver(struct sandbox *box)
{
    return sandbox_text(
        box,
        "{\"sparkSubmit\": {\"entryPoint\": \"file:///flint.jar\", \"entryPointArguments\": "
        "[\"results_%s\"], "
        "\"sparkSubmitParameters\": \" --class org.apache.spark.sql.FlintJob  --conf "
        "spark.datasource.flint.port=%s "
        " --conf spark.datasource.flint.auth.password=" EMR_PASSWORD
        "  --conf spark.flint.datasource.name=%s "
        " --conf spark.flint.job.query=\\\"CREATE INDEX a ON b (c) WITH (d = \\\\\\\"e\\\\\\\")\\\" "
        " --conf spark.flint.job.queryId=q1  --conf spark.flint.job.type=streaming \"}}",
        box->datasource, strrchr(test_node_url(), ':') + 1, box->datasource);
}

void emr_rig_add_unnamed_run(struct sandbox *box, const char *index, const char *run, const char *fields)
{
    json_t *whole =
        sandbox_json(box,
                     "{\"name\": \"prod:streaming:%s\", \"executionRole\": "
                     "\"arn:aws:iam::" TEST_AWS_ACCOUNT ":role/flint\", \"jobDriver\": %s, \"tags\": "
                     "{\"domain_ident\": \"prod\", \"type\": \"streaming\", \"team\": \"search\", "
                     "\"aws:owner\": \"x\"}}",
                     index, emr_rig_driver(box));

    assert_int_equal(json_object_update(whole, sandbox_json(box, "%s", fields)), 0);
    rig_set(box, sandbox_text(box, "run-%s.json", run), sandbox_dump(box, whole));
}

void emr_rig_add_run(struct sandbox *box, const char *index, const char *run, const char *fields)
{
    emr_rig_add_unnamed_run(box, index, run, fields);
    mark_as_from_emr(box, index, EMR_APPLICATION, run);
}

int emr_rig_count(struct sandbox *box, const char *text)
{
    return count_in(sandbox_read(box, "spark/emr-journal"), text);
}
