#include "core/base/encoding.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/text.h"

static const char hex_digits[] = "0123456789abcdef";

char *base64_encode(const void *bytes, size_t length)
{
    char *encoded = xmalloc((length + 2) / 3 * 4 + 1);
    EVP_EncodeBlock((unsigned char *)encoded, bytes, (int)length);
    return encoded;
}

char *base64_decode_text(const char *encoded)
{
    size_t length = strlen(encoded);
    char *text = xcalloc(length + 1, 1);
    bool valid = EVP_DecodeBlock((unsigned char *)text, (const unsigned char *)encoded, (int)length) >= 0;
    if (valid) {
        /* The round trip also catches NULs, broken UTF-8 and stray padding. */
        if (!text_is_ascii(text))
            text_repair_utf8(text);
        char *again = base64_encode(text, strlen(text));
        valid = strcmp(again, encoded) == 0;
        free(again);
    }
    if (valid)
        return text;
    free(text);
    return NULL;
}

void hex_encode(char *out, const void *bytes, size_t length)
{
    const unsigned char *byte = bytes;
    for (size_t i = 0; i < length; i++) {
        *out++ = hex_digits[byte[i] >> 4];
        *out++ = hex_digits[byte[i] & 15];
    }
    *out = '\0';
}

char *url_escape(const char *text)
{
    struct buffer out = {0};
    for (; *text; text++) {
        char c = *text;
        if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || strchr("-._~", c))
            buffer_add_char(&out, c);
        else
            buffer_printf(&out, "%%%02X", (unsigned char)c);
    }
    return buffer_take(&out);
}

static void random_fill(void *bytes, size_t length)
{
    if (getentropy(bytes, length) < 0)
        abort();
}

void random_id(char id[RANDOM_ID_SIZE])
{
    unsigned char bytes[RANDOM_ID_SIZE / 2];
    random_fill(bytes, sizeof bytes);
    hex_encode(id, bytes, sizeof bytes);
}

bool random_id_valid(const char *text)
{
    return text && strlen(text) == RANDOM_ID_SIZE - 1 && strspn(text, hex_digits) == RANDOM_ID_SIZE - 1;
}

unsigned random_below(unsigned limit)
{
    unsigned value = 0;
    random_fill(&value, sizeof value);
    return limit ? value % limit : 0;
}
