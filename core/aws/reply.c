#include "core/aws/reply.h"

#include <stdlib.h>
#include <time.h>

#include "core/aws/xml.h"
#include "core/base/clock.h"

enum meaning {
    MEANS_NOTHING,
    MEANS_THROTTLED,
    MEANS_TRY_AGAIN,
    MEANS_ABSENT,
    MEANS_DENIED,
    MEANS_BAD_CREDENTIALS,
};

/* Many of these come with the status 400. */
static const struct {
    const char *code;
    enum meaning meaning;
} meanings[] = {
    {"Throttling", MEANS_THROTTLED},
    {"ThrottlingException", MEANS_THROTTLED},
    {"ThrottledException", MEANS_THROTTLED},
    {"RequestThrottled", MEANS_THROTTLED},
    {"RequestThrottledException", MEANS_THROTTLED},
    {"RequestLimitExceeded", MEANS_THROTTLED},
    {"TooManyRequestsException", MEANS_THROTTLED},
    {"SlowDown", MEANS_THROTTLED},
    {"RequestTimeout", MEANS_TRY_AGAIN},
    {"IDPCommunicationError", MEANS_TRY_AGAIN},
    {"NoSuchKey", MEANS_ABSENT},
    {"NoSuchBucket", MEANS_ABSENT},
    {"EntityNotFoundException", MEANS_ABSENT},
    {"ResourceNotFoundException", MEANS_ABSENT},
    {"AccessDenied", MEANS_DENIED},
    {"AccessDeniedException", MEANS_DENIED},
    {"ExpiredToken", MEANS_BAD_CREDENTIALS},
    {"ExpiredTokenException", MEANS_BAD_CREDENTIALS},
    {"InvalidAccessKeyId", MEANS_BAD_CREDENTIALS},
    {"InvalidClientTokenId", MEANS_BAD_CREDENTIALS},
    {"InvalidIdentityToken", MEANS_BAD_CREDENTIALS},
    {"InvalidSignatureException", MEANS_BAD_CREDENTIALS},
    {"InvalidToken", MEANS_BAD_CREDENTIALS},
    {"SignatureDoesNotMatch", MEANS_BAD_CREDENTIALS},
    {"UnrecognizedClientException", MEANS_BAD_CREDENTIALS},
};

static enum meaning meaning_of(const struct aws_reply *reply)
{
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (text_equal(reply->code, meanings[i].code))
            return meanings[i].meaning;
    return reply->status == 429 ? MEANS_THROTTLED : MEANS_NOTHING;
}

void aws_reply_free(struct aws_reply *reply)
{
    buffer_free(&reply->body);
    text_list_free(&reply->headers);
}

const char *aws_reply_header(const struct aws_reply *reply, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < reply->headers.count; i++) {
        const char *line = reply->headers.items[i];
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            return line + length + 1 + strspn(line + length + 1, " \t");
    }
    return NULL;
}

int aws_reply_json(json_t **out, const struct aws_reply *reply, struct error *err)
{
    json_t *root = json_loadb(buffer_text(&reply->body), reply->body.length, JSON_ALLOW_NUL, NULL);
    if (!json_is_object(root)) {
        json_decref(root);
        return error_set(err, ERROR_MALFORMED, "the reply is not a JSON object");
    }
    *out = root;
    return 0;
}

/* A code may come as "namespace#Name", or as "Name:address". */
static void set_code(struct aws_reply *reply, const char *code)
{
    char *name = xstrndup(code, strcspn(code, ":"));
    const char *hash = strrchr(name, '#');
    text_copy(reply->code, sizeof reply->code, hash ? hash + 1 : name);
    free(name);
}

static enum error_kind kind_of(int status, enum meaning meaning)
{
    if (meaning == MEANS_THROTTLED || meaning == MEANS_TRY_AGAIN || (status >= 500 && status != 501))
        return ERROR_UNREACHABLE;
    if (meaning == MEANS_ABSENT)
        return ERROR_NOT_FOUND;
    if (meaning == MEANS_DENIED || meaning == MEANS_BAD_CREDENTIALS || status == 401 || status == 403)
        return ERROR_FORBIDDEN;
    return status == 409 || status == 412 ? ERROR_CONFLICT : ERROR_FAILED;
}

void aws_reply_explain(struct aws_reply *reply, const char *who, const char *action)
{
    json_t *json = NULL;
    struct xml *xml = NULL;
    if (aws_reply_json(&json, reply, NULL) < 0)
        IGNORE_FAILURE(xml_parse(&xml, &reply->body, NULL)); /* the status alone then speaks */
    const struct xml *error = xml_at(xml, "Error") ? xml_at(xml, "Error") : xml;
    const char *code = text_or(aws_reply_header(reply, "x-amzn-ErrorType"), json_text_at(json, "__type"));
    set_code(reply, text_or(code, text_or(xml_text_at(error, "Code"), "")));
    const char *message = text_or(json_text_at(json, "message"), json_text_at(json, "Message"));
    message = text_or(message, text_or(xml_text_at(error, "Message"), ""));

    enum meaning meaning = meaning_of(reply);
    reply->throttled = meaning == MEANS_THROTTLED;
    bool denied = action && (meaning == MEANS_DENIED || (reply->status == 403 && !*reply->code));
    error_set(&reply->error, kind_of(reply->status, meaning), "%s answered HTTP %d%s%s%s%.900s%s%s%s", who,
              reply->status, *reply->code ? " " : "", reply->code, *message ? ": " : "", message,
              denied ? " (the IAM action is " : "", denied ? action : "", denied ? ")" : "");
    json_decref(json);
    xml_free(xml);
}

bool aws_reply_blames_credentials(const struct aws_reply *reply)
{
    return meaning_of(reply) == MEANS_BAD_CREDENTIALS;
}

bool aws_parse_time(int64_t *out_ms, const char *text)
{
    struct tm parts = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%d", &parts) : NULL;
    rest = rest && *rest ? strptime(rest + 1, "%H:%M:%S", &parts) : NULL;
    if (rest && *rest == '.')
        rest += 1 + strspn(rest + 1, "0123456789");
    if (rest && *rest && strcmp(rest, "UTC") != 0) {
        rest = strptime(rest, "%z", &parts);
        rest = rest && !*rest ? rest : NULL;
    }
    long offset = parts.tm_gmtoff;
    if (rest)
        *out_ms = (timegm(&parts) - offset) * SECOND_MS;
    return rest != NULL;
}

void aws_blank_out(struct buffer *text, const char *secret)
{
    if (!text->data || text_is_empty(secret))
        return;
    size_t length = strlen(secret);
    char *end = text->data + text->length;
    for (char *at = text->data; (at = memmem(at, (size_t)(end - at), secret, length)); at += length)
        memset(at, '*', length);
}
