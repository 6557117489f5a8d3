#include "lib/table/input_stream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

#include "core/base/memory.h"

enum {
    CHUNK = 65536,
    SIGNATURE_LENGTH = 10,
    GZIP_WINDOW_BITS = MAX_WBITS + 16
};

#define GZIP_MAGIC "\x1f\x8b"

#define SIGNATURE(text)        \
    {                          \
        text, sizeof(text) - 1 \
    }

/* Files that are not text. Their first bytes tell the user what they are. */
static const struct signature {
    struct slice opening;
    const char *description;
} signatures[] = {
    {SIGNATURE("PAR1\x15"), "a Parquet file"},
    {SIGNATURE("Obj\x01"), "an Avro file"},
    {SIGNATURE("PK\x03\x04"), "a zip archive or a spreadsheet"},
    {SIGNATURE("\xd0\xcf\x11\xe0"), "a spreadsheet"},
    {SIGNATURE("BZh91AY&SY"), "compressed with bzip2"},
    {SIGNATURE("\x28\xb5\x2f\xfd"), "compressed with zstd"},
    {SIGNATURE("\xfd\x37\x7a\x58\x5a"), "compressed with xz"},
};

/* gzread would pass over whatever follows the gzip data without a word. */
struct unzipper {
    z_stream stream;
    bool in_member;
    char input[CHUNK / 2];
};

static ssize_t read_plain(struct input_stream *input, char *out, size_t room, struct error *err)
{
    ssize_t got = table_file_read(input->file, out, room, input->file_offset, err);
    input->file_offset += got > 0 ? (uint64_t)got : 0;
    return got;
}

/* Unzips what it can of the input at hand. Another member, or zeroes as padding, may follow a member. */
MUST_CHECK static int unzip(struct input_stream *input, struct error *err)
{
    struct unzipper *unzipper = input->zipped;
    z_stream *stream = &unzipper->stream;
    if (!unzipper->in_member) {
        for (; stream->avail_in && !*stream->next_in; stream->avail_in--)
            stream->next_in++;
        if (!stream->avail_in)
            return 0;
        if (*stream->next_in != GZIP_MAGIC[0])
            return error_set(err, ERROR_MALFORMED,
                             "%s: other bytes follow the gzip data; remove them, or zip them too",
                             input->file->path);
        inflateReset(stream);
    }
    int result = inflate(stream, Z_NO_FLUSH);
    unzipper->in_member = result != Z_STREAM_END;
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return error_set(err, ERROR_MALFORMED, "%s: the gzip data is damaged; replace or remove the file",
                         input->file->path);
    return 0;
}

static ssize_t read_zipped(struct input_stream *input, char *out, size_t room, struct error *err)
{
    struct unzipper *unzipper = input->zipped;
    z_stream *stream = &unzipper->stream;
    stream->next_out = (Bytef *)out;
    stream->avail_out = (uInt)room;
    while (stream->avail_out) {
        if (unzip(input, err) < 0)
            return -1;
        if (stream->avail_in || !stream->avail_out)
            continue;
        ssize_t got = read_plain(input, unzipper->input, sizeof unzipper->input, err);
        if (got < 0)
            return -1;
        if (!got) {
            input->cut_short |= unzipper->in_member;
            break;
        }
        stream->next_in = (Bytef *)unzipper->input;
        stream->avail_in = (uInt)got;
    }
    return (ssize_t)(room - stream->avail_out);
}

static ssize_t read_raw(struct input_stream *input, char *out, size_t room, struct error *err)
{
    return (input->zipped ? read_zipped : read_plain)(input, out, room, err);
}

static ssize_t stage(struct input_stream *input, size_t room, struct error *err)
{
    ssize_t got = read_raw(input, buffer_reserve(&input->staged, room), room, err);
    buffer_set_length(&input->staged, input->staged.length + (got > 0 ? (size_t)got : 0));
    return got;
}

static ssize_t read_converted(struct input_stream *input, char *out, size_t room, struct error *err)
{
    for (;;) {
        ssize_t length = decoder_convert(&input->decoder, out, room, &input->staged);
        if (length > 0)
            return length;
        if (length < 0)
            return error_set(
                err, ERROR_MALFORMED,
                "%s: the bytes at offset %" PRIu64 " are not in the file's encoding; set encoding",
                input->file->path, input->file_offset - (input->zipped ? 0 : input->staged.length));
        ssize_t got = stage(input, CHUNK, err);
        if (got <= 0) {
            input->cut_short |= input->staged.length > 0;
            return got;
        }
    }
}

MUST_CHECK static int open_zipped(struct input_stream *input, struct error *err)
{
    input->zipped = xcalloc(1, sizeof *input->zipped);
    if (inflateInit2(&input->zipped->stream, GZIP_WINDOW_BITS) != Z_OK)
        return error_errno(err, "cannot unzip %s", input->file->path);
    buffer_reset(&input->staged);
    input->file_offset = 0;
    return stage(input, SIGNATURE_LENGTH, err) < 0 ? -1 : 0;
}

static bool opens_with(const struct buffer *bytes, struct slice opening)
{
    return bytes->length >= opening.length && memcmp(bytes->data, opening.data, opening.length) == 0;
}

MUST_CHECK static int check_is_text(const struct input_stream *input, const char *encoding, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (opens_with(&input->staged, signatures[i].opening))
            return error_set(err, ERROR_MALFORMED,
                             "%s is %s; a local table reads text, plain or gzip. Convert the file, or "
                             "leave it out with pathGlobFilter",
                             input->file->path, signatures[i].description);
    /* UTF-16 is valid UTF-8 too, so it would otherwise be indexed with a NUL beside each letter. */
    const char *first = input->staged.data;
    if (!encoding && input->staged.length >= 2 && !first[0] != !first[1])
        return error_set(err, ERROR_MALFORMED,
                         "%s starts with a NUL byte and has no byte order mark; set encoding, such as "
                         "'UTF-16LE' or 'UTF-16BE'",
                         input->file->path);
    return 0;
}

int input_open(struct input_stream *input, struct table_file *file, const char *encoding, uint64_t seed,
               struct error *err)
{
    *input = (struct input_stream){.file = file, .capacity = CHUNK};
    input->data = xmalloc(input->capacity + 1);
    input->hash = XXH3_createState();
    if (!input->hash)
        return error_errno(err, "cannot read %s", file->path);
    XXH3_64bits_reset_withSeed(input->hash, seed);
    if (stage(input, SIGNATURE_LENGTH, err) < 0)
        return -1;
    if (opens_with(&input->staged, slice_of(GZIP_MAGIC)) && open_zipped(input, err) < 0)
        return -1;
    if (check_is_text(input, encoding, err) < 0)
        return -1;
    if (decoder_open(&input->decoder, &input->staged, encoding) < 0)
        return error_errno(err, "cannot convert the encoding of %s", file->path);
    if (!input->decoder.converts) {
        memcpy(input->data, input->staged.data, input->staged.length);
        input->end = input->staged.length;
    }
    if (input_more(input, err) < 0)
        return -1;
    if (input->end >= 3 && memcmp(input->data, BYTE_ORDER_MARK, 3) == 0)
        input->start = 3;
    return 0;
}

void input_close(struct input_stream *input)
{
    if (input->zipped)
        inflateEnd(&input->zipped->stream);
    free(input->zipped);
    decoder_close(&input->decoder);
    XXH3_freeState(input->hash);
    buffer_free(&input->staged);
    free(input->data);
    *input = (struct input_stream){0};
}

static void hash_consumed(struct input_stream *input)
{
    XXH3_64bits_update(input->hash, input->data + input->hashed, input->start - input->hashed);
    input->hashed = input->start;
}

int input_more(struct input_stream *input, struct error *err)
{
    hash_consumed(input);
    memmove(input->data, input->data + input->start, input->end - input->start);
    input->base += input->start;
    input->end -= input->start;
    input->start = input->hashed = 0;
    /* Doubling keeps the cost of splitting a long record again and again linear. */
    if (input->end > input->capacity / 2) {
        input->capacity *= 2;
        input->data = xreallocarray(input->data, input->capacity + 1, 1);
    }
    size_t enough = input->capacity - 8; /* a converted character needs some room */
    ssize_t got = 1;
    while (got > 0 && input->end < enough) {
        char *out = input->data + input->end;
        size_t room = input->capacity - input->end;
        got =
            input->decoder.converts ? read_converted(input, out, room, err) : read_raw(input, out, room, err);
        input->end += got > 0 ? (size_t)got : 0;
    }
    input->ended = got == 0;
    input->data[input->end] = '\n';
    return got < 0 ? -1 : 0;
}

int input_skip(struct input_stream *input, uint64_t offset, struct error *err)
{
    while (input->base + input->end < offset) {
        input->start = input->end;
        if (input->ended)
            return 0;
        if (input_more(input, err) < 0)
            return -1;
    }
    if (offset > input_offset(input))
        input->start = offset - input->base;
    return 0;
}

uint64_t input_digest(struct input_stream *input)
{
    hash_consumed(input);
    return XXH3_64bits_digest(input->hash);
}
