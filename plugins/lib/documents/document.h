/* What the documents of both kinds of index share: their ids, and OpenSearch's limit on a string. */
#ifndef FLINTOP_PLUGINS_DOCUMENT_H
#define FLINTOP_PLUGINS_DOCUMENT_H

#include <stdbool.h>
#include <stdint.h>

enum {
    DOCUMENT_ID_STEM = 20,  /* the characters at the start of an id that identify its file */
    LONGEST_KEYWORD = 32766 /* in bytes; it is Lucene's limit */
};

/* Skipping: the SHA-1 of the file's URI, as in Flint. Covering: the start of that, a dash and the row's
 * number. */
struct document_id {
    bool numbered;
    char text[48];
};

struct document_id document_id_of(const char *uri, bool numbered);
const char *document_id_at(struct document_id *id, uint64_t number);

#endif
