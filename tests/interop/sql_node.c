#include "tests/interop/sql_node.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/loopback.h"
#include "tests/support/node.h"

/* AWS has no such region or account. */
#define REGION "xx-nowhere-1"
#define ROLE "arn:aws:iam::000000000000:role/standin"
#define DATASOURCES "/_plugins/_query/_datasources"
/* The SDK prefers this resource to its own list of endpoints. */
#define ENDPOINT_LIST "com/amazonaws/partitions/override/endpoints.json"
#define PLUGIN_FOLDER "files/home/plugins/opensearch-sql"
#define MOST_WORDS 64

static const char *emr_port(struct sandbox *box)
{
    return sandbox_read(box, sandbox_text(box, "%s/files/emr-port", test_node_folder()));
}

/* A node that was kept running keeps its port. A new one is reserved until the program ends. */
static const char *choose_emr_port(struct sandbox *box)
{
    int port = 0;

    if (test_file_exists(sandbox_text(box, "%s/files/emr-port", test_node_folder())))
        return emr_port(box);
    loopback_reserve(&port);
    return sandbox_text(box, "%d", port);
}

static const char *write_endpoint_jar(struct sandbox *box, const char *port)
{
    const char *jar = sandbox_path(box, PLUGIN_FOLDER "/loopback-endpoints.jar");

    sandbox_write(box, "files/emr-port", port);
    sandbox_write(
        box, ENDPOINT_LIST,
        sandbox_text(box,
                     "{\"version\": 3, \"partitions\": [{\"partition\": \"aws\", \"dnsSuffix\": \"invalid\", "
                     "\"regionRegex\": \".*\", \"regions\": {\"" REGION "\": {\"description\": \"\"}}, "
                     "\"defaults\": {\"hostname\": \"127.0.0.1:%s\"}, "
                     "\"services\": {\"emr-serverless\": {\"endpoints\": {\"" REGION "\": {}}}}}]}",
                     port));
    RUN_OK(box, "mkdir", "-p", PLUGIN_FOLDER);
    RUN_OK(box, "jar", "--create", "--no-manifest", "--date=2020-01-01T00:00:00Z", "--file", jar,
           ENDPOINT_LIST);
    return jar;
}

static void check_endpoint(struct sandbox *box, const char *zip, const char *jar, const char *port)
{
    const char *home = RUN_OK(box, sandbox_source(box, "scripts/opensearch-fetch"))->out;
    const char *classes = sandbox_text(box, "plugin/*:%s:%.*s/lib/*", jar, (int)strcspn(home, "\n"), home);

    RUN_OK(box, "python3", "-m", "zipfile", "--extract", zip, "plugin");
    assert_string_equal(RUN_OK(box, "env", "AWS_EC2_METADATA_DISABLED=true", "java",
                               "-XX:TieredStopAtLevel=1", "-cp", classes,
                               sandbox_source(box, "tests/interop/EmrEndpoint.java"), REGION)
                            ->out,
                        sandbox_text(box, "https://127.0.0.1:%s\n", port));
}

struct plugin_node sql_node_describe(struct sandbox *box)
{
    static const char *plugins[] = {"opensearch-job-scheduler", NULL, NULL};
    const char *zip = getenv("SQL_PLUGIN_ZIP"), *port = choose_emr_port(box);

    if (!zip || zip[0] != '/' || !test_file_exists(zip))
        FAIL_TEST("this test needs the SQL plugin: set SQL_PLUGIN_ZIP to the full path of its zip");
    check_endpoint(box, zip, write_endpoint_jar(box, port), port);
    plugins[1] = zip;
    return (struct plugin_node){
        .plugins = plugins,
        .settings = "plugins.query.datasources.encryption.masterkey: onlyforthistest0\n"
                    "plugins.query.executionengine.spark.config: '{\"applicationId\": \"" EMR_APPLICATION
                    "\", \"executionRoleARN\": \"" ROLE "\", \"region\": \"" REGION "\"}'\n",
        /* Each test makes its own certificate for the stand-in. */
        .jvm_options = "-Dcom.amazonaws.sdk.disableCertChecking=true\n",
        .environment =
            "AWS_EC2_METADATA_DISABLED=true\nAWS_ACCESS_KEY_ID=STANDIN\nAWS_SECRET_ACCESS_KEY=standin\n",
        .files = sandbox_path(box, "files"),
    };
}

int sql_node_setup(void **state)
{
    sandbox_setup_offline(state);

    struct plugin_node node = sql_node_describe(*state);
    plugin_node_start(*state, &node);
    sandbox_teardown(state);
    *state = NULL;
    return 0;
}

static void remove_datasource(void *path)
{
    json_t *reply = NULL;

    os_request(&reply, "DELETE", NULL, path);
    json_decref(reply);
    free(path);
}

static void add_datasource(struct sandbox *box)
{
    os_ok(box, "POST",
          sandbox_text(
              box,
              "{\"name\": \"%s\", \"connector\": \"s3glue\", \"allowedRoles\": [], \"properties\": {"
              "\"glue.auth.type\": \"iam_role\", \"glue.auth.role_arn\": \"" ROLE "\", "
              "\"glue.indexstore.opensearch.uri\": \"%s\", \"glue.indexstore.opensearch.auth\": \"noauth\"}}",
              box->datasource, test_node_url()),
          DATASOURCES);
    sandbox_keep(box, strdup(sandbox_text(box, DATASOURCES "/%s", box->datasource)), remove_datasource);
}

void emr_start(struct sandbox *box, const char *const *command)
{
    const char *folder = sandbox_path(box, "spark");
    const char *standin[] = {"python3", sandbox_source(box, "tests/tools/flint_job_standin.py"), folder,
                             sandbox_built(box, "tests/tools/flint_standin"), NULL};
    const char *words[MOST_WORDS] = {"python3", sandbox_source(box, "tests/tools/emr_standin.py"), folder,
                                     emr_port(box)};

    for (size_t count = 4, i = 0; (command ? command : standin)[i]; i++) {
        assert_true(count < MOST_WORDS - 1);
        words[count++] = (command ? command : standin)[i];
    }
    sandbox_write(box, "spark/journal", "");
    RUN_OK(box, "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
           "-subj", "/CN=127.0.0.1", "-out", "spark/emr.pem", "-keyout", "spark/emr.key");

    struct program *emr = program_start(box, words);
    WAIT_UNTIL(test_file_exists(sandbox_path(box, "spark/emr-port")) || program_ended(emr));
    if (program_ended(emr))
        FAIL_TEST("the EMR stand-in did not start: %s", emr->err);
    add_datasource(box);
}

int emr_count(struct sandbox *box, const char *text)
{
    return count_in(sandbox_read(box, "spark/emr-journal"), text);
}

int emr_live_runs(struct sandbox *box)
{
    const char *journal = sandbox_read(box, "spark/emr-journal");

    return count_in(journal, "\nstart ") - count_in(journal, "\nend ");
}
