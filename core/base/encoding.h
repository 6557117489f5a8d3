/* Base64, hex, URL escapes and random ids. The caller frees every `char *` returned. */
#ifndef FLINTOP_BASE_ENCODING_H
#define FLINTOP_BASE_ENCODING_H

#include <stdbool.h>
#include <stddef.h>

/* Standard and padded. */
char *base64_encode(const void *bytes, size_t length);
/* NULL unless `encoded` is the base64 of UTF-8 text. */
char *base64_decode_text(const char *encoded);
/* Lower case; `out` holds 2 * length + 1 bytes. */
void hex_encode(char *out, const void *bytes, size_t length);
/* Escapes all but A-Z a-z 0-9 - . _ ~, for one segment of a URL. */
char *url_escape(const char *text);

#define RANDOM_ID_SIZE 17

/* Sixteen random hex digits. */
void random_id(char id[RANDOM_ID_SIZE]);
/* Whether `text` looks like one, and so is safe in a file name wherever it came from. */
bool random_id_valid(const char *text);
/* From 0 to `limit` - 1, for jitter. */
unsigned random_below(unsigned limit);

#endif
