/* The one place where a file's bytes become UTF-8. Its byte order mark names the encoding, or else the user
 * does; nothing is guessed or repaired. */
#ifndef FLINTOP_BASE_DECODER_H
#define FLINTOP_BASE_DECODER_H

#include <iconv.h>
#include <stdbool.h>
#include <sys/types.h>

#include "core/base/buffer.h"

/* What the mark of any encoding is decoded to. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct decoder {
    bool converts; /* false for UTF-8, which needs no decoding */
    iconv_t converter;
};

/* `bytes` holds the start of the file. A NULL `declared` means UTF-8. Leaves the cause of failure in errno.
 */
int decoder_open(struct decoder *decoder, const struct buffer *bytes, const char *declared);
/* Moves as many whole characters as fit from `bytes` to `out`, and returns the length written. It is -1 if
 * `bytes` starts with something that is not in the encoding. Only for a decoder that `converts`. */
ssize_t decoder_convert(struct decoder *decoder, char *out, size_t room, struct buffer *bytes);
void decoder_close(struct decoder *decoder);

/* Replaces a whole file by its text, without the mark. False if some of it is not in the mark's encoding; the
 * buffer then holds the text up to there. */
bool decode_whole_file(struct buffer *bytes);

#endif
