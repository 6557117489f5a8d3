/* The credential chain beside botocore's, and calls to STS and Glue on moto. SSO and the metadata services
 * are canned answers on loopback. */
#include <stdlib.h>

#include "core/aws/glue.h"
#include "core/base/clock.h"
#include "tests/support/aws.h"
#include "tests/support/canned.h"
#include "tests/support/client.h"
#include "tests/support/support.h"

#define KEYS(id) "aws_access_key_id = " id "\naws_secret_access_key = " TEST_AWS_SECRET "\n"
#define ROLE(name) "role_arn = arn:aws:iam::" TEST_AWS_ACCOUNT ":role/" name "\n"
#define PROCESS "credential_process = /bin/cat DIR/process\n"
#define ENVIRONMENT_KEYS "AWS_ACCESS_KEY_ID=ENVIRONMENT AWS_SECRET_ACCESS_KEY=s "
#define WEB_IDENTITY \
    "AWS_WEB_IDENTITY_TOKEN_FILE=DIR/token AWS_ROLE_ARN=arn:aws:iam::" TEST_AWS_ACCOUNT ":role/pod "
#define SERVED(id)            \
    "{\"AccessKeyId\": \"" id \
    "\", \"SecretAccessKey\": \"s\", \"Token\": \"t\", \"Expiration\": \"2999-01-01T00:00:00Z\"}"
#define SSO_ROLE "sso_account_id = 111122223333\nsso_role_name = OnCall\n"
#define SSO_PORTAL "sso_start_url = https://start.invalid\nsso_region = eu-west-1\n"
#define SSO_SERVED                                                                                    \
    "{\"roleCredentials\": {\"accessKeyId\": \"SSO\", \"secretAccessKey\": \"s\", \"sessionToken\": " \
    "\"t\", \"expiration\": 32472144000000}}"

static void release_client(void *client)
{
    aws_client_free(client);
}

static struct aws_client *client_for(struct sandbox *box, const char *profile)
{
    return sandbox_keep(box, aws_client_new(&(struct aws_options){.profile = profile}), release_client);
}

/* The key's id, or the error. */
static const char *found_key(struct sandbox *box, struct aws_client *client)
{
    struct aws_credentials found = {0};
    struct error err;
    int rc = aws_client_credentials(&found, client, &err);
    const char *text = sandbox_text(box, "%s", rc == 0 ? found.key_id : err.message);
    aws_credentials_clear(&found);
    return text;
}

static void start_without_keys(struct sandbox *box)
{
    moto_start(box);
    unsetenv("AWS_ACCESS_KEY_ID");
    unsetenv("AWS_SECRET_ACCESS_KEY");
}

static void set_variables(struct sandbox *box, const char *words, bool on)
{
    char *rest = sandbox_keep(box, strdup(sandbox_replace(box, words, "DIR", box->dir)), free);
    for (char *value; (value = strsep(&rest, " ")) && *value;) {
        const char *name = strsep(&value, "=");
        assert_int_equal(on ? setenv(name, value, 1) : unsetenv(name), 0);
    }
}

/* The roles that moto was asked for, each with who asked: "a by KEY, b by a role, ". */
static const char *roles_assumed(struct sandbox *box)
{
    const json_t *requests = moto_requests(box);
    const char *text = "";
    for (size_t i = 0; i < json_array_size(requests); i++) {
        const json_t *request = json_array_get(requests, i);
        const char *caller = dig_text(request, "key_id");
        text = sandbox_text(
            box, "%s%s by %s%s, ", text, strrchr(dig_text(request, "params.RoleArn"), '/') + 1,
            text_has_prefix(caller, "ASIA") ? "a role"
                                            : text_or(caller, dig_text(request, "params.WebIdentityToken")),
            dig_text(request, "params.ExternalId"));
    }
    start_without_keys(box);
    return text;
}

static const struct {
    const char *variables, *profile, *config, *credentials;
    const char *key;   /* "ASIA" for one that STS makes up; NULL if both must fail */
    const char *trace; /* the roles assumed, or else a part of our error */
} set_ups[] = {
    {ENVIRONMENT_KEYS "AWS_PROFILE=p", NULL, "", "[p]\n" KEYS("FILE"), "ENVIRONMENT", ""},
    {ENVIRONMENT_KEYS WEB_IDENTITY, "p", "", "[p]\n" KEYS("FILE"), "FILE", ""},
    {"AWS_DEFAULT_PROFILE=p", NULL, "[profile p]\n" KEYS("CONFIG"), "[default]\n" KEYS("FILE"), "CONFIG", ""},
    {"", NULL, "[default]\n" PROCESS KEYS("CONFIG"), "[default]\n" KEYS("FILE"), "FILE", ""},
    {"", "on call", "[profile 'on call']\n" PROCESS KEYS("CONFIG"), "", "PROCESS", ""},
    {WEB_IDENTITY, NULL, "", "[default]\n" KEYS("FILE"), "ASIA", "pod by web-token, "},
    {"", "p", "[profile p]\n" ROLE("a") "web_identity_token_file = DIR/token\n", "", "ASIA",
     "a by web-token, "},
    {WEB_IDENTITY, NULL,
     "[default]\n" ROLE("a") "source_profile = default\nexternal_id = /ticket\nduration_seconds = 900\n",
     "[default]\n" KEYS(TEST_AWS_KEY_ID), "ASIA", "a by " TEST_AWS_KEY_ID "/ticket, "},
    {"", "p",
     "[profile p]\n" ROLE("b") "source_profile = q\n[profile q]\n" ROLE(
         "a") "source_profile = r\n[profile r]\n" PROCESS,
     "", "ASIA", "a by PROCESS, b by a role, "},
    {ENVIRONMENT_KEYS, "p", "[profile p]\n" ROLE("a") "credential_source = Environment\n", "", "ASIA",
     "a by ENVIRONMENT, "},
    {"", "p", "[profile p]\n" ROLE("a") "source_profile = q\n[profile q]\n" ROLE("b") "source_profile = p\n",
     "", NULL, "in a circle"},
    {"", "p", "[profile p]\n" ROLE("a") "source_profile = gone\n", "", NULL,
     "gone is not in the shared AWS files"},
    {"AWS_PROFILE=gone", NULL, "", "[default]\n" KEYS("FILE"), NULL, "it is not in the shared AWS files"},
    {"", NULL, "[default]\ncredential_process = /bin/false\n" KEYS("CONFIG"), "", NULL,
     "exited with status 1"},
    {"", NULL, "[default]\n" SSO_ROLE SSO_PORTAL KEYS("CONFIG"), "", NULL,
     "run aws sso login --profile default"},
    {"", NULL, "", "", NULL, "no AWS credentials for the profile default"},
};

static void botocore_picks_the_same_credentials(void **state)
{
    struct sandbox *box = *state;
    start_without_keys(box);
    sandbox_write(box, "token", "web-token");
    sandbox_write(box, "process",
                  "{\"Version\": 1, \"AccessKeyId\": \"PROCESS\", \"SecretAccessKey\": \"s\"}");
    for (size_t i = 0; i < COUNT_OF(set_ups); i++) {
        sandbox_write(box, ".aws/config", sandbox_replace(box, set_ups[i].config, "DIR", box->dir));
        sandbox_write(box, ".aws/credentials", set_ups[i].credentials);
        set_variables(box, set_ups[i].variables, true);
        const char *ours = found_key(box, client_for(box, set_ups[i].profile));
        const char *our_roles = roles_assumed(box);
        set_variables(box, set_ups[i].variables, true);
        const json_t *theirs = botocore_credentials(box, set_ups[i].profile);
        print_message("set-up %zu: %s\n", i, sandbox_dump(box, theirs));
        assert_string_equal(our_roles, roles_assumed(box));
        set_variables(box, set_ups[i].variables, false);
        if (set_ups[i].key) {
            ASSERT_CONTAINS(sandbox_dump(box, theirs), sandbox_text(box, "\"key_id\":\"%s", set_ups[i].key));
            ASSERT_CONTAINS(sandbox_text(box, "^%s", ours), sandbox_text(box, "^%s", set_ups[i].key));
            assert_string_equal(our_roles, set_ups[i].trace);
        } else {
            assert_non_null(dig(theirs, "error"));
            ASSERT_CONTAINS(ours, set_ups[i].trace);
        }
    }
}

static void assert_both_find(struct sandbox *box, const char *key)
{
    assert_string_equal(found_key(box, client_for(box, NULL)), key);
    ASSERT_CONTAINS(sandbox_dump(box, botocore_credentials(box, NULL)),
                    sandbox_text(box, "\"key_id\":\"%s\"", key));
}

static void the_container_comes_before_the_instance(void **state)
{
    struct sandbox *box = *state;
    start_without_keys(box);
    struct canned *instance = CANNED(box, {200, "session"}, {200, "on-call"}, {200, SERVED("INSTANCE")},
                                     {200, "session"}, {200, "on-call"}, {200, SERVED("INSTANCE")});
    setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", box->url, 1);
    setenv("AWS_METADATA_SERVICE_TIMEOUT", "60", 1);
    ASSERT_CONTAINS(found_key(box, client_for(box, NULL)), "AWS_EC2_METADATA_DISABLED");
    assert_int_equal(canned_requests(instance), 0);
    unsetenv("AWS_EC2_METADATA_DISABLED");
    assert_both_find(box, "INSTANCE");
    ASSERT_CONTAINS(canned_request(instance, 0), "PUT /latest/api/token ");
    ASSERT_CONTAINS(canned_request(instance, 0), "x-aws-ec2-metadata-token-ttl-seconds: 21600");
    ASSERT_CONTAINS(canned_request(instance, 2), "GET /latest/meta-data/iam/security-credentials/on-call ");
    ASSERT_CONTAINS(canned_request(instance, 2), "x-aws-ec2-metadata-token: session");

    struct canned *container = CANNED(box, {200, SERVED("CONTAINER")});
    setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", sandbox_text(box, "%s/v1/role", box->url), 1);
    setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN", "ignored", 1);
    setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", sandbox_write(box, "token", "pod-token"), 1);
    assert_both_find(box, "CONTAINER");
    ASSERT_CONTAINS(canned_request(container, 0), "Authorization: pod-token\r\n");
    sandbox_write(box, ".aws/config", "[default]\n" KEYS("CONFIG"));
    assert_both_find(box, "CONFIG");
}

static void having_no_credentials_is_a_mistake_in_the_settings(void **state)
{
    struct sandbox *box = *state;
    setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", box->url, 1); /* refuses connections */
    unsetenv("AWS_EC2_METADATA_DISABLED");
    struct aws_credentials found;
    struct error err;
    assert_int_equal(aws_client_credentials(&found, client_for(box, NULL), &err), -1);
    assert_int_equal(err.kind, ERROR_USAGE);
    ASSERT_CONTAINS(err.message, "the instance metadata service: cannot connect to 127.0.0.1");
}

static const char *write_sso_cache(struct sandbox *box, const char *key, const char *text)
{
    const char *sum = RUN_OK(box, "sha1sum", sandbox_write(box, "key", key))->out;
    return sandbox_write(box, sandbox_text(box, ".aws/sso/cache/%.40s.json", sum), text);
}

static void sso_uses_and_renews_the_cached_login(void **state)
{
    struct sandbox *box = *state;
    start_without_keys(box);
    struct canned *portal = CANNED(box, {200, SSO_SERVED});
    setenv("AWS_ENDPOINT_URL_SSO", box->url, 1);
    sandbox_write(box, ".aws/credentials", "[default]\n" KEYS("FILE"));
    sandbox_write(box, ".aws/config", "[default]\n" SSO_ROLE SSO_PORTAL);
    write_sso_cache(box, "https://start.invalid",
                    "{\"accessToken\": \"legacy\", \"expiresAt\": \"2999-01-01T00:00:00UTC\"}");
    assert_both_find(box, "SSO");
    ASSERT_JSON_EQUAL(botocore_check(box, "sso", canned_request(portal, 0)),
                      botocore_check(box, "sso", canned_request(portal, 1)));

    struct canned *oidc =
        CANNED(box, {200, "{\"accessToken\": \"fresh\", \"expiresIn\": 3600, \"refreshToken\": \"next\"}"});
    setenv("AWS_ENDPOINT_URL_SSO_OIDC", box->url, 1);
    sandbox_write(box, ".aws/config",
                  "[default]\nsso_session = work\n" SSO_ROLE "[sso-session work]\n" SSO_PORTAL);
    const char *cache =
        write_sso_cache(box, "work",
                        "{\"accessToken\": \"old\", \"expiresAt\": \"2001-01-01T00:00:00Z\", \"clientId\": "
                        "\"i\", \"clientSecret\": \"s\", "
                        "\"refreshToken\": \"first\", \"registrationExpiresAt\": \"2999-01-01T00:00:00Z\"}");
    assert_both_find(box, "SSO");
    assert_int_equal(canned_requests(oidc), 1); /* botocore took the token that we saved */
    assert_string_equal(
        dig_text(botocore_check(box, "sso-oidc", canned_request(oidc, 0)), "params.refreshToken"), "first");
    assert_string_equal(dig_text(botocore_check(box, "sso", canned_request(portal, 2)), "params.accessToken"),
                        "fresh");
    assert_string_equal(dig_text(sandbox_json(box, "%s", sandbox_read(box, cache)), "refreshToken"), "next");
}

static void credentials_about_to_expire_are_renewed_and_outlast_a_failure(void **state)
{
    struct sandbox *box = *state;
    const char *ending = sandbox_replace(box, SERVED("ENDING"), "2999-01-01T00:00:00Z",
                                         timestamp_text(clock_now_ms() + 59 * SECOND_MS).text);
    struct canned *container = CANNED(box, {200, ending}, {403, ""}, {200, SERVED("LASTING")});
    setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", box->url, 1);
    struct aws_client *client = client_for(box, NULL);
    assert_string_equal(found_key(box, client), "ENDING");
    WAIT_UNTIL(text_equal(found_key(box, client), "ENDING") && canned_requests(container) == 2);
    WAIT_UNTIL(text_equal(found_key(box, client), "LASTING"));
    assert_string_equal(found_key(box, client), "LASTING");
    assert_int_equal(canned_requests(container), 3);
}

static void doctor_names_the_role_that_signs_for_the_cluster(void **state)
{
    struct sandbox *box = *state;
    start_without_keys(box);
    sandbox_write(box, ".aws/config",
                  "[profile p]\n" ROLE("on-call") "role_session_name = night\nsource_profile = p\n" KEYS(
                      TEST_AWS_KEY_ID));
    moto_fail(box, "AssumeRole", 2, 400, "Throttling");
    sandbox_option(box, "cluster.auth=sigv4");
    sandbox_option(box, "cluster.aws_profile=p");
    sandbox_option(box, "cluster.connect_timeout=60s");
    const char *out = FLINTOP_OK(box, "doctor")->out;
    ASSERT_CONTAINS(out, "arn:aws:sts::" TEST_AWS_ACCOUNT ":assumed-role/on-call/night");
    ASSERT_CONTAINS(out, "arn:aws:iam::" TEST_AWS_ACCOUNT ":role/on-call");
    ASSERT_CONTAINS(sandbox_dump(box, moto_requests(box)), "GetCallerIdentity");
    moto_fail(box, "AssumeRole", 100, 403, "AccessDenied");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "list"), 1)->err, "the IAM action is sts:AssumeRole");
}

static void a_glue_table_gives_its_definition(void **state)
{
    struct sandbox *box = *state;
    moto_start(box);
    moto_call(box, "glue", "CreateDatabase", "{\"DatabaseInput\": {\"Name\": \"logs\"}}");
    static const char *const tables[][4] = {
        {"hive", "{}", "parquet", "s3://b/hive"},
        {"spark", "{\"spark.sql.sources.provider\": \"CSV\"}", "csv", "s3://b/path"},
        {"ice", "{\"table_type\": \"ICEBERG\"}", "iceberg", "s3://b/hive"},
    };
    struct aws_client *client = client_for(box, NULL);
    struct glue_table table;
    struct error err;
    moto_fail(box, "GetTable", 1, 0, NULL);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        moto_call(box, "glue", "CreateTable",
                  "{\"DatabaseName\": \"logs\", \"TableInput\": {\"Name\": \"%s\", \"Parameters\": %s, "
                  "\"PartitionKeys\": [{\"Name\": \"day\", \"Type\": \"date\"}], \"StorageDescriptor\": {"
                  "\"Location\": \"s3://b/hive\", \"Columns\": [{\"Name\": \"tags\", \"Type\": "
                  "\"array<string>\"}], "
                  "\"SerdeInfo\": {\"Parameters\": {\"path\": \"s3://b/path\"}, \"SerializationLibrary\": "
                  "\"org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe\"}}}}",
                  tables[i][0], tables[i][1]);
        ASSERT_OK(glue_get_table(&table, client, "logs", tables[i][0], &err), &err);
        assert_string_equal(table.format, tables[i][2]);
        assert_string_equal(table.location, tables[i][3]);
        assert_string_equal(table.columns.items[0].type, "array<string>");
        assert_string_equal(table.partition_keys.items[0].name, "day");
        glue_table_clear(&table);
    }
    assert_int_equal(glue_get_table(&table, client, "logs", "none", &err), -1);
    assert_int_equal(err.kind, ERROR_NOT_FOUND);
    assert_int_equal(json_array_size(moto_requests(box)), 5);
}

static void the_rig_rejects_what_aws_would(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][3] = {
        {"/applications/a1/jobruns?maxResults=50&states=RUNNING&states=FAILED", TEST_AWS_SECRET, NULL},
        {"/applications/a1/jobruns", "another", "the signature is wrong"},
        {"/applications/a1/jobruns?maxResults=51", TEST_AWS_SECRET, "over its limit"},
        {"/applications/a1/jobruns?states=DEAD", TEST_AWS_SECRET, "not one of the choices"},
        {"/applications/a1/jobruns?colour=red", TEST_AWS_SECRET, "Unknown parameter"},
        {"/applications/A1/jobruns", TEST_AWS_SECRET, "does not match"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *url = moto_start(box);
        setenv("AWS_SECRET_ACCESS_KEY", cases[i][1], 1);
        const struct aws_request request = {
            .service = "emr-serverless", .method = "GET", .path = cases[i][0], .once = true};
        struct aws_reply reply;
        aws_send(&reply, client_for(box, NULL), &request);
        aws_reply_free(&reply);
        ASSERT_CONTAINS(RUN_OK(box, "curl", "-sd", "{}", sandbox_text(box, "%s/_rig/requests", url))->out,
                        text_or(cases[i][2], "\"problems\": [], \"operation\": \"ListJobRuns\""));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(botocore_picks_the_same_credentials),
        OFFLINE_TEST(the_container_comes_before_the_instance),
        OFFLINE_TEST(having_no_credentials_is_a_mistake_in_the_settings),
        OFFLINE_TEST(sso_uses_and_renews_the_cached_login),
        OFFLINE_TEST(credentials_about_to_expire_are_renewed_and_outlast_a_failure),
        SANDBOX_TEST(doctor_names_the_role_that_signs_for_the_cluster),
        OFFLINE_TEST(a_glue_table_gives_its_definition),
        OFFLINE_TEST(the_rig_rejects_what_aws_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
