#include "lib/table/input_stream.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"

/* Where the library has it, this makes the same hash with the widest vectors that the processor has. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

enum {
    CHUNK = 65536,
    SIGNATURE_LENGTH = 10
};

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
};

static ssize_t read_plain(struct input_stream *input, char *out, size_t room, struct error *err)
{
    ssize_t got = table_file_read(input->file, out, room, input->file_offset, err);
    input->file_offset += got > 0 ? (uint64_t)got : 0;
    return got;
}

static ssize_t read_raw(struct input_stream *input, char *out, size_t room, struct error *err)
{
    if (!input->decompressor)
        return read_plain(input, out, room, err);
    return decompressor_read(input->decompressor, out, room, &input->cut_short, err);
}

static ssize_t stage(struct input_stream *input, size_t room, struct error *err)
{
    ssize_t got = read_raw(input, buffer_reserve(&input->staged, room), room, err);
    input->staged_total += got > 0 ? (uint64_t)got : 0;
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
            return error_set(err, ERROR_MALFORMED,
                             "%s: the bytes at offset %" PRIu64
                             " are not in the file's encoding; set encoding",
                             input->file->path, input->staged_total - input->staged.length);
        ssize_t got = stage(input, CHUNK, err);
        if (got <= 0) {
            input->cut_short |= input->staged.length > 0;
            return got;
        }
    }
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
                             "%s is %s; a local table reads text, plain or compressed. Convert the file, or "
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
    input->decompressor = decompressor_new(file, buffer_slice(&input->staged));
    if (input->decompressor) {
        buffer_reset(&input->staged);
        input->staged_total = 0;
        if (stage(input, SIGNATURE_LENGTH, err) < 0)
            return -1;
    }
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
    decompressor_free(input->decompressor);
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
