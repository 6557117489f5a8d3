#include "core/aws/xml.h"

#include <expat.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>

#define DEPTH_LIMIT 32

struct builder {
    XML_Parser parser;
    size_t depth;
    struct xml *open[DEPTH_LIMIT];
    struct xml **vacant[DEPTH_LIMIT + 1]; /* where the next element of each depth is linked */
};

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    struct builder *builder = context;
    size_t depth = builder->depth++;
    if (depth >= DEPTH_LIMIT) {
        XML_StopParser(builder->parser, XML_FALSE);
        return;
    }
    struct xml *element = xcalloc(1, sizeof *element);
    element->name = xstrdup(name);
    *builder->vacant[depth] = builder->open[depth] = element;
    builder->vacant[depth] = &element->next;
    builder->vacant[depth + 1] = &element->children;
}

static void on_end(void *context, const char *name)
{
    (void)name;
    ((struct builder *)context)->depth--;
}

static void on_text(void *context, const char *text, int length)
{
    struct builder *builder = context;
    if (builder->depth <= DEPTH_LIMIT)
        buffer_append(&builder->open[builder->depth - 1]->text, text, (size_t)length);
}

/* AWS sends none, and without one there are no entities to expand. */
static void on_doctype(void *context, const char *name, const char *system, const char *public, int internal)
{
    (void)name, (void)system, (void)public, (void)internal;
    XML_StopParser(((struct builder *)context)->parser, XML_FALSE);
}

int xml_parse(struct xml **out, const struct buffer *document, struct error *err)
{
    struct xml *root = NULL;
    struct builder builder = {.parser = XML_ParserCreate(NULL), .vacant = {&root}};
    if (!builder.parser)
        abort(); /* out of memory */
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, on_start, on_end);
    XML_SetCharacterDataHandler(builder.parser, on_text);
    XML_SetStartDoctypeDeclHandler(builder.parser, on_doctype);
    bool whole = document->length <= INT_MAX && XML_Parse(builder.parser, buffer_text(document),
                                                          (int)document->length, XML_TRUE) == XML_STATUS_OK;
    XML_ParserFree(builder.parser);
    if (!whole) {
        xml_free(root);
        return error_set(err, ERROR_MALFORMED, "the reply is cut short, or is not the XML that AWS sends");
    }
    *out = root;
    return 0;
}

void xml_free(struct xml *root)
{
    while (root) {
        struct xml *child = root->children;
        if (child) {
            /* The child goes first, and leads back to its parent. */
            root->children = child->next;
            child->next = root;
            root = child;
            continue;
        }
        struct xml *next = root->next;
        free(root->name);
        buffer_free(&root->text);
        free(root);
        root = next;
    }
}

const struct xml *xml_at(const struct xml *element, const char *path)
{
    while (element && *path) {
        size_t length = strcspn(path, ".");
        element = element->children;
        while (element && (strncmp(element->name, path, length) != 0 || element->name[length]))
            element = element->next;
        path += length + (path[length] == '.');
    }
    return element;
}

const char *xml_text_at(const struct xml *element, const char *path)
{
    element = xml_at(element, path);
    return element ? buffer_text(&element->text) : NULL;
}
