#include "core/aws/sigv4.h"

#include <curl/curl.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/buffer.h"
#include "core/base/clock.h"
#include "core/base/encoding.h"

#define ALGORITHM "AWS4-HMAC-SHA256"

struct digest {
    unsigned char bytes[SHA256_DIGEST_LENGTH];
};

struct digest_text {
    char text[2 * SHA256_DIGEST_LENGTH + 1];
};

static struct digest_text to_hex(struct digest digest)
{
    struct digest_text hex = {{0}};
    hex_encode(hex.text, digest.bytes, sizeof digest.bytes);
    return hex;
}

static struct digest_text hash(const char *bytes, size_t length)
{
    struct digest digest;
    SHA256((const unsigned char *)bytes, length, digest.bytes);
    return to_hex(digest);
}

static struct digest hmac(const void *key, size_t length, const char *text)
{
    struct digest digest;
    HMAC(EVP_sha256(), key, (int)length, (const unsigned char *)text, strlen(text), digest.bytes, NULL);
    return digest;
}

static void add_escaped_afresh(struct buffer *out, const char *text, size_t length)
{
    char *part = xstrndup(text, length);
    for (char *plus = strchr(part, '+'); plus; plus = strchr(plus, '+'))
        *plus = ' ';
    char *plain = curl_easy_unescape(NULL, part, 0, NULL);
    char *escaped = url_escape(text_or(plain, ""));
    buffer_add(out, escaped);
    free(escaped);
    curl_free(plain);
    free(part);
}

char *sigv4_target(const char *target)
{
    size_t path_length = strcspn(target, "?");
    struct text_list parameters = {0};
    for (const char *at = target + path_length; *at;) {
        size_t length = strcspn(++at, "&");
        size_t key = strcspn(at, "=&");
        size_t value_at = key + (key < length);
        if (length) {
            struct buffer parameter = {0};
            add_escaped_afresh(&parameter, at, key);
            buffer_add_char(&parameter, ' '); /* sorts "a" before "a-b", which '=' would not */
            add_escaped_afresh(&parameter, at + value_at, length - value_at);
            text_list_take(&parameters, buffer_take(&parameter));
        }
        at += length;
    }
    text_list_sort(&parameters);
    struct buffer out = {0};
    buffer_append(&out, target, path_length);
    for (size_t i = 0; i < parameters.count; i++) {
        parameters.items[i][strcspn(parameters.items[i], " ")] = '=';
        buffer_printf(&out, "%c%s", i ? '&' : '?', parameters.items[i]);
    }
    text_list_free(&parameters);
    return buffer_take(&out);
}

/* The path is escaped once more, segment by segment, except for S3; the query is taken as it is. */
static void add_canonical_target(struct buffer *out, const char *at, bool for_s3)
{
    while (*at == '/') {
        size_t length = strcspn(++at, "/?");
        char *segment = xstrndup(at, length);
        char *escaped = url_escape(segment);
        buffer_printf(out, "/%s", for_s3 ? segment : escaped);
        free(escaped);
        free(segment);
        at += length;
    }
    buffer_printf(out, "\n%s\n", at + (*at == '?'));
}

/* As "name value", which sorts by name; runs of spaces count as one. */
static void add_if_signed(struct text_list *lines, const char *header)
{
    if (strncasecmp(header, "x-amz-", 6) != 0 && strncasecmp(header, "content-type:", 13) != 0)
        return;
    size_t length = strcspn(header, ":");
    struct buffer line = {0};
    buffer_append(&line, header, length);
    text_lower(line.data);
    buffer_add_char(&line, ' ');
    for (const char *at = header + length + (header[length] == ':'); *at; at++)
        if (*at != ' ' || (line.data[line.length - 1] != ' ' && at[strspn(at, " ")]))
            buffer_add_char(&line, *at);
    text_list_take(lines, buffer_take(&line));
}

static void add_canonical_headers(struct buffer *out, struct buffer *names, struct text_list *lines)
{
    text_list_sort(lines);
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        int length = (int)strcspn(line, " ");
        buffer_printf(out, "%.*s:%s\n", length, line, line + length + 1);
        buffer_printf(names, "%s%.*s", i ? ";" : "", length, line);
    }
}

static struct digest_text sign_text(const struct sigv4_request *request, const char *day, const char *text)
{
    char *seed = xasprintf("AWS4%s", request->secret);
    struct digest key = hmac(seed, strlen(seed), day);
    free(seed);
    const char *const steps[] = {request->region, request->service, "aws4_request", text};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        key = hmac(key.bytes, sizeof key.bytes, steps[i]);
    return to_hex(key);
}

void sigv4_sign(struct text_list *headers, const struct sigv4_request *request)
{
    time_t seconds = request->now_ms / SECOND_MS;
    struct tm parts;
    gmtime_r(&seconds, &parts);
    char day[16];
    char moment[24];
    strftime(day, sizeof day, "%Y%m%d", &parts);
    strftime(moment, sizeof moment, "%Y%m%dT%H%M%SZ", &parts);
    struct digest_text payload = hash(request->body ? request->body : "", request->length);

    const char *const own_headers[][2] = {
        {"host", request->host},
        {"x-amz-content-sha256", payload.text},
        {"x-amz-date", moment},
        {"x-amz-security-token", request->token},
    };
    struct text_list lines = {0};
    for (size_t i = 0; i < COUNT_OF(own_headers) && own_headers[i][1]; i++) {
        text_list_take(&lines, xasprintf("%s %s", own_headers[i][0], own_headers[i][1]));
        text_list_take(headers, xasprintf("%s: %s", own_headers[i][0], own_headers[i][1]));
    }
    for (const char *const *header = request->headers; header && *header; header++)
        add_if_signed(&lines, *header);
    struct buffer canonical = {0};
    struct buffer names = {0};
    buffer_printf(&canonical, "%s\n", request->method);
    add_canonical_target(&canonical, request->target, text_equal(request->service, "s3"));
    add_canonical_headers(&canonical, &names, &lines);
    text_list_free(&lines);
    buffer_printf(&canonical, "\n%s\n%s", buffer_text(&names), payload.text);

    char *scope = xasprintf("%s/%s/%s/aws4_request", day, request->region, request->service);
    char *text =
        xasprintf(ALGORITHM "\n%s\n%s\n%s", moment, scope, hash(canonical.data, canonical.length).text);
    text_list_take(
        headers, xasprintf("Authorization: " ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                           request->key_id, scope, buffer_text(&names), sign_text(request, day, text).text));
    free(text);
    free(scope);
    buffer_free(&names);
    buffer_free(&canonical);
}
