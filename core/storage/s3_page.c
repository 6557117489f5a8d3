#include "core/storage/s3_page.h"

#include <stdlib.h>

#include "core/aws/reply.h"
#include "core/aws/xml.h"
#include "core/base/slice.h"

bool s3_read_etag(char etag[STORAGE_ETAG_SIZE], const char *text)
{
    const char *start = text ? text + (*text == '"') : "";
    size_t length = strcspn(start, "\"\r\n");
    if (length == 0 || length >= STORAGE_ETAG_SIZE || text_has_prefix(start, "W/\""))
        return false;
    memcpy(etag, start, length);
    etag[length] = '\0';
    return true;
}

/* Keys are asked for escaped, since XML cannot hold every character. Not every server obliges. */
static char *read_key(const char *text, bool escaped)
{
    char *key = xstrdup(text_or(text, NULL));
    if (!key || !escaped)
        return key;
    for (char *plus = strchr(key, '+'); plus; plus = strchr(plus, '+'))
        *plus = ' ';
    char *plain = xmalloc(strlen(key) + 1);
    size_t length = slice_unescape(plain, slice_of(key));
    plain[length] = '\0';
    free(key);
    if (strlen(plain) == length)
        return plain;
    free(plain);
    return NULL;
}

static bool read_info(struct storage_info *info, const struct xml *element)
{
    return text_to_int64(&info->size, text_or(xml_text_at(element, "Size"), "")) && info->size >= 0 &&
           aws_parse_time(&info->modified_ms, xml_text_at(element, "LastModified")) &&
           s3_read_etag(info->etag, xml_text_at(element, "ETag"));
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(((const struct s3_item *)a)->key, ((const struct s3_item *)b)->key);
}

MUST_CHECK static int read_page(struct s3_page *page, const struct xml *root, struct error *err)
{
    const char *truncated = xml_text_at(root, "IsTruncated");
    if (text_equal(truncated, "true"))
        page->next_token = xstrdup(text_or(xml_text_at(root, "NextContinuationToken"), NULL));
    if (!text_equal(root->name, "ListBucketResult") || !(page->next_token || text_equal(truncated, "false")))
        return error_set(err, ERROR_MALFORMED,
                         "the reply neither ends the listing nor says where it goes on");
    bool escaped = text_equal(xml_text_at(root, "EncodingType"), "url");
    for (const struct xml *element = root->children; element; element = element->next) {
        bool is_folder = text_equal(element->name, "CommonPrefixes");
        if (!is_folder && !text_equal(element->name, "Contents"))
            continue;
        struct s3_item *item = ARRAY_PUSH(page->items, page->count);
        item->is_folder = is_folder;
        item->key = read_key(xml_text_at(element, is_folder ? "Prefix" : "Key"), escaped);
        /* Some servers give a folder's marker no ETag. */
        if (!item->key || (!text_has_suffix(item->key, "/") && !read_info(&item->info, element)))
            return error_set(err, ERROR_MALFORMED,
                             "an object in the listing lacks its key, size, time or ETag");
    }
    if (page->count)
        qsort(page->items, page->count, sizeof *page->items, compare_items);
    return 0;
}

int s3_page_parse(struct s3_page *out, const struct buffer *body, struct error *err)
{
    struct xml *root = NULL;
    if (xml_parse(&root, body, err) < 0)
        return -1;
    struct s3_page page = {0};
    int rc = read_page(&page, root, err);
    xml_free(root);
    if (rc < 0)
        s3_page_clear(&page);
    else
        *out = page;
    return rc;
}

void s3_page_clear(struct s3_page *page)
{
    for (size_t i = 0; i < page->count; i++)
        free(page->items[i].key);
    free(page->items);
    free(page->next_token);
    *page = (struct s3_page){0};
}
