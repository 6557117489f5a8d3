/* A window on the text of a file: decompressed, turned into UTF-8, and hashed as it is consumed. */
#ifndef FLINTOP_PLUGINS_INPUT_STREAM_H
#define FLINTOP_PLUGINS_INPUT_STREAM_H

#include <xxhash.h>

#include "core/base/decoder.h"
#include "core/base/slice.h"
#include "lib/table/decompressor.h"

struct input_stream {
    char *data; /* the bytes from `start` to `end` are unconsumed; a '\n' follows them */
    size_t start, end;
    bool ended;     /* nothing more will come */
    bool cut_short; /* it ended inside compressed data or a character */

    struct table_file *file;
    uint64_t file_offset;
    struct decompressor *decompressor; /* NULL for a plain file */
    struct decoder decoder;
    struct buffer staged; /* read, but not yet converted */
    uint64_t staged_total;
    size_t capacity, hashed;
    uint64_t base; /* the offset of data[0] in the text */
    XXH3_state_t *hash;
};

/* Borrows `file`. A byte order mark overrules `encoding`. Call input_close even if this fails. */
MUST_CHECK int input_open(struct input_stream *input, struct table_file *file, const char *encoding,
                          uint64_t seed, struct error *err);
void input_close(struct input_stream *input);
/* Adds to the window or sets `ended`. Pointers into the window become invalid. */
MUST_CHECK int input_more(struct input_stream *input, struct error *err);
/* Consumes up to `offset`, or to the end if that comes first. */
MUST_CHECK int input_skip(struct input_stream *input, uint64_t offset, struct error *err);
/* The hash of all that was consumed. */
uint64_t input_digest(struct input_stream *input);

static inline uint64_t input_offset(const struct input_stream *input)
{
    return input->base + input->start;
}

static inline struct slice input_window(const struct input_stream *input)
{
    return (struct slice){input->data + input->start, input->end - input->start};
}

#endif
