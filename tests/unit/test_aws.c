/* Where AWS credentials, the region and endpoints come from, and how requests to services are tried. */
#include <stdlib.h>

#include "core/aws/credential_cache.h"
#include "core/aws/endpoint.h"
#include "core/aws/metadata.h"
#include "core/base/clock.h"
#include "core/storage/s3_client.h"
#include "tests/support/canned.h"
#include "tests/support/client.h"
#include "tests/support/support.h"

static void release_client(void *client)
{
    aws_client_free(client);
}

static struct aws_client *client_for(struct sandbox *box, const char *setting)
{
    const struct aws_options options = settings_aws(SETTINGS(box, setting));
    return sandbox_keep(box, aws_client_new(&options), release_client);
}

static const char *kept(struct sandbox *box, char *text)
{
    return sandbox_keep(box, text, free);
}

/* The key's id, or the error. */
static const char *found_key(struct sandbox *box, const char *setting)
{
    struct aws_credentials credentials = {0};
    struct error err;
    int rc = aws_client_credentials(&credentials, client_for(box, setting), &err);
    const char *text = sandbox_text(box, "%s", rc == 0 ? credentials.key_id : err.message);
    aws_credentials_clear(&credentials);
    return text;
}

static void credentials_are_found_in_the_documented_order(void **state)
{
    struct sandbox *box = *state;
    ASSERT_CONTAINS(found_key(box, NULL), "no AWS credentials for the profile default");
    const char *output = sandbox_write(
        box, "out", "{\"Version\": 1, \"AccessKeyId\": \"PROCESS\", \"SecretAccessKey\": \"s\"}");
    sandbox_write(box, ".aws/credentials",
                  sandbox_text(box,
                               "[default]\r\naws_access_key_id = DEFAULT\r\naws_secret_access_key = s\r\n"
                               "aws_session_token = %02000d\r\n[half]\r\naws_access_key_id = HALF\r\n",
                               1));
    sandbox_write(box, ".aws/config",
                  sandbox_text(box,
                               "[profile tool]\ns3 =\n  max_queue_size = 1\ncredential_process = cat %s\n"
                               "[profile role]\nrole_arn = x\n",
                               output));
    assert_string_equal(found_key(box, NULL), "DEFAULT");
    setenv("AWS_PROFILE", "tool", 1);
    assert_string_equal(found_key(box, NULL), "PROCESS");
    setenv("AWS_ACCESS_KEY_ID", "ENVKEY", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "s", 1);
    assert_string_equal(found_key(box, NULL), "ENVKEY");
    assert_string_equal(found_key(box, "cluster.aws_profile=default"), "DEFAULT");
    assert_string_equal(found_key(box, sandbox_text(box, "cluster.credential_process=cat %s", output)),
                        "PROCESS");
    ASSERT_CONTAINS(found_key(box, "cluster.aws_profile=half"), "no secret access key");
    ASSERT_CONTAINS(found_key(box, "cluster.aws_profile=role"), "either source_profile or credential_source");
    sandbox_write(box, ".aws/credentials", "[q]\naws_access_key_id = \"K\"\naws_secret_access_key = \"s\"\n");
    ASSERT_CONTAINS(found_key(box, "cluster.aws_profile=q"), "a key in quotes");
    ASSERT_LACKS(found_key(box, "cluster.credential_process=echo {hunter2"), "hunter2");

    const struct aws_options options = {.cluster_url = "https://search-logs-abc.ap-south-1.es.amazonaws.com"};
    setenv("AWS_REGION", "eu-west-1", 1);
    assert_string_equal(kept(box, aws_region(&options, aws_client_profile(client_for(box, NULL)))),
                        "ap-south-1");
    assert_string_equal(aws_client_region(client_for(box, NULL)), "eu-west-1");
}

static void expiry_times_are_read_with_their_offset(void **state)
{
    struct sandbox *box = *state;
    static const char *const times[] = {"2030-01-01T00:00:00Z", "2030-01-01T02:00:00.123+02:00",
                                        "2029-12-31T19:00:00-0500", "2030-01-01T00:00:00UTC", "tomorrow"};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        struct aws_credentials credentials = {0};
        const char *output = sandbox_text(
            box, "{\"Version\":1,\"AccessKeyId\":\"a\",\"SecretAccessKey\":\"s\",\"Expiration\":\"%s\"}",
            times[i]);
        bool valid = i + 1 < COUNT_OF(times);
        assert_int_equal(aws_credentials_parse(&credentials, output, NULL), valid ? 0 : -1);
        assert_int_equal(credentials.expires_ms, valid ? 1893456000000 : 0);
        aws_credentials_clear(&credentials);
    }
}

static void credentials_are_renewed_well_before_they_expire(void **state)
{
    (void)state;
    assert_int_equal(credential_cache_keep_ms(HOUR_MS), 45 * MINUTE_MS);
    assert_int_equal(credential_cache_keep_ms(10 * MINUTE_MS), 5 * MINUTE_MS);
    assert_int_equal(credential_cache_keep_ms(30 * SECOND_MS), 0);
}

/* These are only values here: nothing is sent. */
static void addresses_are_those_of_aws(void **state)
{
    struct sandbox *box = *state;
    const struct aws_profile *profile = aws_client_profile(client_for(box, NULL));
    static const char *const hosts[][3] = {
        {"emr-serverless", "eu-west-1", "emr-serverless.eu-west-1.amazonaws.com"},
        {"sso", "us-east-2", "portal.sso.us-east-2.amazonaws.com"},
        {"sso-oidc", "us-east-2", "oidc.us-east-2.amazonaws.com"},
        {"sts", "cn-north-1", "sts.cn-north-1.amazonaws.com.cn"},
    };
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        assert_string_equal(kept(box, aws_service_host(profile, hosts[i][0], hosts[i][1])), hosts[i][2]);
    assert_string_equal(kept(box, instance_url(profile)), "http://169.254.169.254");
    assert_string_equal(kept(box, s3_bucket_url(profile, "b", "eu-west-1")), "http://127.0.0.1:0/b");
    setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true", 1);
    assert_string_equal(kept(box, s3_bucket_url(profile, "b", "eu-west-1")),
                        "https://b.s3.eu-west-1.amazonaws.com");
    assert_string_equal(kept(box, s3_bucket_url(profile, "a.b", "eu-west-1")),
                        "https://s3.eu-west-1.amazonaws.com/a.b");

    char *url = NULL;
    setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://elsewhere.invalid/role", 1);
    assert_int_equal(container_url(&url, NULL), -1);
    setenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "@elsewhere.invalid/role", 1);
    assert_int_equal(container_url(&url, NULL), -1);
    setenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "/v2/role", 1);
    assert_int_equal(container_url(&url, NULL), 0);
    assert_string_equal(kept(box, url), "http://169.254.170.2/v2/role");
}

static void the_most_specific_endpoint_wins(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, ".aws/config",
                  "[default]\nendpoint_url = http://all.invalid\nservices = mine\n"
                  "[services mine]\ncloudwatch_logs =\n  endpoint_url = http://logs.invalid/\n");
    const struct aws_profile *profile = aws_client_profile(client_for(box, NULL));
    assert_string_equal(kept(box, aws_configured_endpoint(profile, "logs")), "http://127.0.0.1:0");
    setenv("AWS_ENDPOINT_URL_EMR_SERVERLESS", "http://emr.invalid", 1);
    assert_string_equal(kept(box, aws_configured_endpoint(profile, "emr-serverless")), "http://emr.invalid");
    unsetenv("AWS_ENDPOINT_URL");
    assert_string_equal(kept(box, aws_configured_endpoint(profile, "logs")), "http://logs.invalid");
    assert_string_equal(kept(box, aws_configured_endpoint(profile, "glue")), "http://all.invalid");
}

static void use_canned_service(struct sandbox *box)
{
    setenv("AWS_ENDPOINT_URL", box->url, 1);
    setenv("AWS_REGION", "eu-west-1", 1);
    setenv("AWS_ACCESS_KEY_ID", "KEY", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "secret", 1);
    setenv("AWS_SESSION_TOKEN", "session-token", 1);
}

static void a_request_is_repeated_only_where_that_is_safe(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        struct canned_answer first;
        bool changes, repeatable;
        enum error_kind kind; /* of the result; the second answer is a 200 */
        bool maybe_applied;
        const char *says;
    } cases[] = {
        {{400, "{\"__type\": \"com.amazon#ThrottlingException\"}"}, true, false, ERROR_NONE, false, ""},
        {{503, "<Error><Code>SlowDown</Code></Error>"}, true, false, ERROR_NONE, false, ""},
        {{500, ""}, false, false, ERROR_NONE, false, ""},
        {{CANNED_CUT_SHORT, "{}"}, false, false, ERROR_NONE, false, ""},
        {{CANNED_HANG_UP, ""}, true, true, ERROR_NONE, false, ""},
        {{CANNED_HANG_UP, ""}, true, false, ERROR_UNREACHABLE, true, "no answer from glue at 127.0.0.1"},
        {{500, ""}, true, false, ERROR_UNREACHABLE, true, "HTTP 500"},
        {{404, "<html>nginx</html>"}, false, false, ERROR_FAILED, false, "HTTP 404"},
        {{400, "{\"__type\": \"EntityNotFoundException\"}"},
         false,
         false,
         ERROR_NOT_FOUND,
         false,
         "EntityNotFound"},
        {{400, "{\"__type\": \"AccessDeniedException\"}"},
         false,
         false,
         ERROR_FORBIDDEN,
         false,
         "is glue:GetTable"},
        {{403, "{\"__type\": \"InvalidSignatureException\", \"message\": \"t:session-token\"}"},
         false,
         false,
         ERROR_FORBIDDEN,
         false,
         "t:*****"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct canned *server = CANNED(box, cases[i].first, {200, "{}"});
        use_canned_service(box);
        const struct aws_request request = {.service = "glue",
                                            .method = "POST",
                                            .path = "/",
                                            .action = "glue:GetTable",
                                            .changes = cases[i].changes,
                                            .repeatable = cases[i].repeatable};
        struct aws_reply reply;
        aws_send(&reply, client_for(box, NULL), &request);
        aws_reply_free(&reply);
        assert_int_equal(reply.error.kind, cases[i].kind);
        assert_int_equal(reply.maybe_applied, cases[i].maybe_applied);
        ASSERT_CONTAINS(reply.error.message, cases[i].says);
        assert_int_equal(canned_requests(server), cases[i].kind == ERROR_NONE ? 2 : 1);
    }
}

static enum error_kind outcome(struct aws_client *client, struct aws_request request)
{
    struct aws_reply reply;
    aws_send(&reply, client, &request);
    aws_reply_free(&reply);
    return reply.error.kind;
}

static void a_plain_request_passes_the_same_gate_and_carries_no_credentials(void **state)
{
    struct sandbox *box = *state;
    struct canned *server = CANNED(box, {200, "{}"}, {200, "{}"}, {CANNED_SILENCE, ""});
    use_canned_service(box);
    struct aws_client *client = client_for(box, "cluster.read_only=true");
    const char *const split[] = {"A: b\r\nC: d", NULL};
    assert_int_equal(outcome(client, (struct aws_request){.method = "PUT", .url = box->url, .changes = true}),
                     ERROR_READ_ONLY);
    assert_int_equal(
        outcome(client, (struct aws_request){.method = "GET", .url = box->url, .headers = split}),
        ERROR_USAGE);
    assert_int_equal(outcome(client, (struct aws_request){.method = "GET",
                                                          .url = sandbox_text(box, "file://%s", box->dir)}),
                     ERROR_USAGE);
    assert_int_equal(canned_requests(server), 0);
    struct aws_request read = {.method = "GET", .url = box->url, .path = "/json"};
    assert_int_equal(outcome(client, read), ERROR_NONE);
    assert_int_equal(outcome(client, read), ERROR_NONE);
    assert_int_equal(canned_connections(server), 1);
    ASSERT_LACKS(canned_request(server, 0), "Authorization");
    ASSERT_LACKS(canned_request(server, 0), "session-token");
    read.timeout_ms = 200;
    assert_int_equal(outcome(client, read), ERROR_UNREACHABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(credentials_are_found_in_the_documented_order),
        OFFLINE_TEST(expiry_times_are_read_with_their_offset),
        cmocka_unit_test(credentials_are_renewed_well_before_they_expire),
        OFFLINE_TEST(addresses_are_those_of_aws),
        OFFLINE_TEST(the_most_specific_endpoint_wins),
        OFFLINE_TEST(a_request_is_repeated_only_where_that_is_safe),
        OFFLINE_TEST(a_plain_request_passes_the_same_gate_and_carries_no_credentials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
