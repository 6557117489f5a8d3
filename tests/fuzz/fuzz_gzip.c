/* Unzipping, against zlib. The input is tried as a gzip file. It is also zipped here, repeated until it fills
 * several of the reader's buffers, in members and with padding that its first bytes choose. */
#include <zlib.h>

#include "core/base/buffer.h"
#include "lib/table/input_stream.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define LONGEST_TEXT 400000
#define CHOICES 5

enum ending {
    ENDING_WHOLE,
    ENDING_CUT_SHORT,
    ENDING_REFUSED,
    ENDING_NOT_PLAIN, /* too long to compare, or in another encoding */
};

static enum ending take_in(struct buffer *out, const char *file, size_t size)
{
    struct input_stream input;
    struct error err = {0};
    struct table_file zipped = table_file_local(world_file(file, size), "input", size);
    int rc = input_open(&input, &zipped, "UTF-8", 0, &err);
    input.start = 0; /* a byte order mark is part of what was zipped */
    for (; rc == 0; rc = input_more(&input, &err)) {
        buffer_append(out, input_window(&input).data, input_window(&input).length);
        input.start = input.end;
        if (input.ended || out->length > LONGEST_TEXT)
            break;
    }
    REQUIRE(rc == 0 || err.message[0]);
    bool not_plain =
        input.decoder.converts || out->length > LONGEST_TEXT || strstr(err.message, "reads text");
    enum ending ending = not_plain         ? ENDING_NOT_PLAIN
                         : rc < 0          ? ENDING_REFUSED
                         : input.cut_short ? ENDING_CUT_SHORT
                                           : ENDING_WHOLE;
    input_close(&input);
    return ending;
}

/* In one go, so that no buffer's edge plays a part. */
static enum ending unzip(struct buffer *out, char *file, size_t size)
{
    static char text[LONGEST_TEXT];
    z_stream stream = {.next_in = (Bytef *)file,
                       .avail_in = (uInt)size,
                       .next_out = (Bytef *)text,
                       .avail_out = sizeof text};
    REQUIRE(inflateInit2(&stream, GZIP_WINDOW_BITS) == Z_OK);
    int result = Z_STREAM_END;
    while (result == Z_STREAM_END && stream.avail_in) {
        if (!*stream.next_in) {
            stream.next_in++;
            stream.avail_in--;
            continue;
        }
        inflateReset(&stream);
        result = *stream.next_in == 0x1f ? inflate(&stream, Z_NO_FLUSH) : Z_DATA_ERROR;
    }
    inflateEnd(&stream);
    buffer_append(out, text, sizeof text - stream.avail_out);
    if (!stream.avail_out)
        return ENDING_NOT_PLAIN;
    return result == Z_STREAM_END ? ENDING_WHOLE : result == Z_DATA_ERROR ? ENDING_REFUSED : ENDING_CUT_SHORT;
}

static void compare(char *file, size_t size)
{
    struct buffer taken = {0}, expected = {0};
    enum ending ours = take_in(&taken, file, size), theirs = unzip(&expected, file, size);
    if (ours != ENDING_NOT_PLAIN && theirs != ENDING_NOT_PLAIN) {
        REQUIRE(ours == theirs);
        REQUIRE(ours == ENDING_REFUSED ||
                (taken.length == expected.length &&
                 memcmp(buffer_text(&taken), buffer_text(&expected), taken.length) == 0));
    }
    buffer_free(&taken);
    buffer_free(&expected);
}

static void add_member(struct buffer *file, char *text, size_t size, int level, size_t padding)
{
    z_stream stream = {.next_in = (Bytef *)text, .avail_in = (uInt)size};
    REQUIRE(deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW_BITS, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, size) + 64;
    char *member = xcalloc(stream.avail_out + padding, 1);
    stream.next_out = (Bytef *)member;
    REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    buffer_append(file, member, stream.total_out + padding);
    deflateEnd(&stream);
    free(member);
}

static void compare_zipped(const unsigned char choices[CHOICES], const char *piece, size_t size)
{
    struct buffer text = {0}, file = {0};
    size_t first_length = (size_t)choices[0] << 8 | choices[1];
    while (text.length < first_length + (size_t)choices[2] * 512 + 1)
        buffer_append(&text, piece, size);
    add_member(&file, text.data, first_length, choices[3] & 1, choices[3] >> 2);
    add_member(&file, text.data + first_length, text.length - first_length, choices[3] >> 1 & 1, 0);
    compare(file.data, file.length - choices[4] % 16);
    buffer_free(&file);
    buffer_free(&text);
}

void fuzz_one(char *text, size_t size)
{
    if (text_has_prefix(text, "\x1f\x8b"))
        compare(text, size);
    else if (size > CHOICES)
        compare_zipped((const unsigned char *)text, text + CHOICES, size - CHOICES);
}
