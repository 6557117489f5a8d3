/* AWS credentials, as a process prints them and as the shared files hold them. They go into headers, and the
 * secret into no message. The same input is then read as a reply from AWS. */
#include "core/aws/client.h"
#include "core/base/clock.h"
#include "core/storage/s3_page.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

/* As the seeds spell it. */
#define SECRET "s3cr3t"

static bool fits_a_header(const char *text)
{
    return text[0] && !strpbrk(text, " \t\r\n") && fuzz_is_utf8(text);
}

static void check(int rc, struct aws_credentials *found, const struct error *err)
{
    if (rc < 0) {
        fuzz_check_error(err);
        REQUIRE(!strstr(err->message, SECRET));
        return;
    }
    REQUIRE(fits_a_header(found->key_id) && fits_a_header(found->secret));
    REQUIRE((!found->token || fits_a_header(found->token)) && !strstr(found->source, SECRET));
    aws_credentials_clear(found);
}

static void check_expiration(int64_t expires_ms)
{
    if (expires_ms <= 0 || expires_ms > 4 * WORLD_START_MS)
        return;
    char *output = xasprintf("{\"Version\":1,\"AccessKeyId\":\"k\",\"SecretAccessKey\":\"s\","
                             "\"Expiration\":\"%s\"}",
                             timestamp_text(expires_ms).text);
    struct aws_credentials again = {0};
    REQUIRE(aws_credentials_parse(&again, output, NULL) == 0 && again.expires_ms == expires_ms);
    aws_credentials_clear(&again);
    free(output);
}

static void read_as_reply(const char *text, size_t size)
{
    struct aws_reply reply = {.status = 400};
    buffer_append(&reply.body, text, size);
    aws_reply_explain(&reply, "s3", "s3:ListBucket");
    fuzz_check_error(&reply.error);
    struct s3_page page = {0};
    if (s3_page_parse(&page, &reply.body, &reply.error) < 0)
        fuzz_check_error(&reply.error);
    for (size_t i = 0; i < page.count; i++)
        REQUIRE(page.items[i].key[0] && !strpbrk(page.items[i].info.etag, "\r\n"));
    s3_page_clear(&page);
    aws_reply_free(&reply);
}

void fuzz_one(char *text, size_t size)
{
    struct aws_credentials found = {0};
    struct error err = {0};
    int rc = aws_credentials_parse(&found, text, &err);
    check_expiration(found.expires_ms);
    check(rc, &found, &err);

    world_write(text, size, "%s/.aws/credentials", world_folder());
    const struct aws_options options = settings_aws(world_settings());
    struct aws_client *client = aws_client_new(&options);
    check(aws_client_credentials(&found, client, &err), &found, &err);
    REQUIRE(!aws_client_region(client) || fits_a_header(aws_client_region(client)));
    aws_client_free(client);

    read_as_reply(text, size);
}
