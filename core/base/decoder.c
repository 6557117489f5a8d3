#include "core/base/decoder.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "core/base/text.h"

/* The first match counts: UTF-32LE's mark starts with UTF-16LE's. */
static const struct {
    const char *mark;
    size_t length;
    const char *encoding;
} marks[] = {
    {BYTE_ORDER_MARK, 3, "UTF-8"}, {"\xff\xfe\0\0", 4, "UTF-32LE"}, {"\0\0\xfe\xff", 4, "UTF-32BE"},
    {"\xff\xfe", 2, "UTF-16LE"},   {"\xfe\xff", 2, "UTF-16BE"},
};

static const char *encoding_of(const struct buffer *bytes, const char *declared)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (bytes->length >= marks[i].length && memcmp(bytes->data, marks[i].mark, marks[i].length) == 0)
            return marks[i].encoding;
    return declared ? declared : "UTF-8";
}

int decoder_open(struct decoder *decoder, const struct buffer *bytes, const char *declared)
{
    const char *encoding = encoding_of(bytes, declared);
    *decoder = (struct decoder){0};
    if (strcmp(encoding, "UTF-8") == 0)
        return 0;
    decoder->converter = iconv_open("UTF-8", encoding);
    decoder->converts = (intptr_t)decoder->converter != -1;
    return decoder->converts ? 0 : -1;
}

ssize_t decoder_convert(struct decoder *decoder, char *out, size_t room, struct buffer *bytes)
{
    if (!bytes->length)
        return 0;
    char *from = bytes->data, *to = out;
    bool invalid =
        iconv(decoder->converter, &from, &bytes->length, &to, &room) == (size_t)-1 && errno == EILSEQ;
    memmove(bytes->data, from, bytes->length + 1);
    return invalid && to == out ? -1 : to - out;
}

void decoder_close(struct decoder *decoder)
{
    if (decoder->converts)
        iconv_close(decoder->converter);
}

bool decode_whole_file(struct buffer *bytes)
{
    struct decoder decoder;
    bool whole = decoder_open(&decoder, bytes, NULL) == 0;
    if (decoder.converts) {
        struct buffer text = {0};
        size_t room = 2 * bytes->length;
        ssize_t length = decoder_convert(&decoder, buffer_reserve(&text, room), room, bytes);
        buffer_set_length(&text, length > 0 ? (size_t)length : 0);
        whole = bytes->length == 0;
        buffer_free(bytes);
        *bytes = text;
    }
    decoder_close(&decoder);
    size_t marks_length = 0;
    while (text_has_prefix(buffer_text(bytes) + marks_length, BYTE_ORDER_MARK))
        marks_length += strlen(BYTE_ORDER_MARK);
    if (marks_length) {
        bytes->length -= marks_length;
        memmove(bytes->data, bytes->data + marks_length, bytes->length + 1);
    }
    return whole;
}
