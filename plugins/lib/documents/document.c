#include <inttypes.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

#include "core/base/encoding.h"
#include "lib/documents/document.h"

struct document_id document_id_of(const char *uri, bool numbered)
{
    struct document_id id = {.numbered = numbered};
    unsigned char digest[SHA_DIGEST_LENGTH];
    SHA1((const unsigned char *)uri, strlen(uri), digest);
    hex_encode(id.text, digest, numbered ? DOCUMENT_ID_STEM / 2 : sizeof digest);
    return id;
}

const char *document_id_at(struct document_id *id, uint64_t number)
{
    if (id->numbered)
        (void)snprintf(id->text + DOCUMENT_ID_STEM, sizeof id->text - DOCUMENT_ID_STEM, "-%" PRIu64, number);
    return id->text;
}
