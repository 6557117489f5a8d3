/* The small XML documents that S3 and STS answer with, as a tree of elements and their text. */
#ifndef FLINTOP_AWS_XML_H
#define FLINTOP_AWS_XML_H

#include "core/base/buffer.h"
#include "core/base/error.h"

struct xml {
    char *name;
    struct buffer text;
    struct xml *children, *next;
};

/* Gives the root element. ERROR_MALFORMED unless the document is whole; the message quotes none of it. */
MUST_CHECK int xml_parse(struct xml **out, const struct buffer *document, struct error *err);
void xml_free(struct xml *root);
/* Lends the first element at a dotted path of names below `element`, or NULL. Both accept NULL. */
const struct xml *xml_at(const struct xml *element, const char *path);
const char *xml_text_at(const struct xml *element, const char *path);

#endif
