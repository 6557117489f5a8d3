/* Objects on S3, or on any server that speaks its API. */
#include <curl/curl.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/storage/place.h"
#include "core/storage/s3_client.h"
#include "core/storage/s3_page.h"

#define BUCKET_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"
#define RESUMES_WITHOUT_PROGRESS 3
/* A write is given time for a link as slow as this. */
#define SLOWEST_BYTES_PER_MS 64

struct s3_file {
    struct s3_client *s3;
    char *path;
    int64_t last; /* the range's last byte, or -1 for the object's */
    struct storage_info info;
    struct aws_stream *stream; /* NULL after it was lost */
};

static const char *s3_path_of(const char *rest, struct error *err)
{
    const char *path = text_has_prefix(rest, "//") ? rest + 2 : "";
    size_t length = strspn(path, BUCKET_LETTERS);
    if (length && *path != '.' && (!path[length] || path[length] == '/'))
        return path;
    error_set(err, ERROR_USAGE, "expected a bucket's name, as in s3://bucket/folder");
    return NULL;
}

static const char *key_of(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : "";
}

/* Without a key, the same request would be about the bucket itself. */
MUST_CHECK static int check_key(const char *path, struct error *err)
{
    return *key_of(path) ? 0 : error_set(err, ERROR_USAGE, "it names a bucket, and no object in it");
}

static void *s3_start(const struct aws_options *options)
{
    return s3_client_new(options);
}

static void s3_stop(void *s3)
{
    s3_client_free(s3);
}

MUST_CHECK static int fetch_page(struct s3_page *out, struct s3_client *s3, const char *bucket,
                                 const char *first_query, const char *token, struct error *err)
{
    char *escaped = url_escape(text_or(token, ""));
    char *query = xasprintf("%s%s%s", first_query, token ? "&continuation-token=" : "", escaped);
    struct aws_reply reply;
    int rc = s3_send(NULL, &reply, s3, bucket, query,
                     (struct aws_request){.method = "GET", .action = "s3:ListBucket"});
    rc = rc < 0 ? error_copy(err, &reply.error) : s3_page_parse(out, &reply.body, err);
    aws_reply_free(&reply);
    free(query);
    free(escaped);
    return rc;
}

/* `last` holds the key before this page. A server that repeats itself would otherwise be listed for ever. */
MUST_CHECK static int list_page(const struct s3_page *page, const char *prefix, struct buffer *last,
                                struct place_listing *listing, struct error *err)
{
    for (const struct s3_item *item = page->items; item && item < page->items + page->count; item++) {
        if (!text_has_prefix(item->key, prefix) || strcmp(item->key, buffer_text(last)) <= 0)
            return error_set(err, ERROR_MALFORMED, "the server lists %s out of order, or outside the folder",
                             item->key);
        buffer_reset(last);
        buffer_add(last, item->key);
        const char *name = item->key + strlen(prefix);
        bool is_marker = !*name || (!item->is_folder && text_has_suffix(name, "/"));
        if (!is_marker && listing->found(listing, name, item->is_folder ? NULL : &item->info, err) < 0)
            return -1;
    }
    return 0;
}

MUST_CHECK static int s3_list(void *s3, const char *path, struct place_listing *listing, struct error *err)
{
    char *bucket = xstrndup(path, strcspn(path, "/"));
    char *prefix = *key_of(path) ? storage_join(key_of(path), "") : xstrdup("");
    char *escaped = url_escape(prefix);
    char *query = xasprintf("list-type=2&encoding-type=url&prefix=%s%s", escaped,
                            listing->shallow ? "&delimiter=%2F" : "");
    struct buffer last = {0};
    char *token = NULL;
    int rc = 0;
    do {
        struct s3_page page = {0};
        rc = fetch_page(&page, s3, bucket, query, token, err);
        if (rc == 0 && token && text_equal(token, page.next_token))
            rc = error_set(err, ERROR_MALFORMED, "the server gives the same page again");
        if (rc == 0)
            rc = list_page(&page, prefix, &last, listing, err);
        free(token);
        token = xstrdup(page.next_token);
        s3_page_clear(&page);
    } while (rc == 0 && token);
    free(token);
    buffer_free(&last);
    free(query);
    free(escaped);
    free(prefix);
    free(bucket);
    return rc;
}

/* `offset` is where the body must start. */
MUST_CHECK static int read_info(struct storage_info *info, const struct aws_reply *reply, int64_t offset,
                                struct error *err)
{
    const char *size = aws_reply_header(reply, "Content-Length");
    int64_t start = 0;
    if (reply->status == 206) {
        const char *range = text_or(aws_reply_header(reply, "Content-Range"), "");
        start = text_has_prefix(range, "bytes ") ? strtoll(range + strlen("bytes "), NULL, 10) : -1;
        size = strchr(range, '/') ? strchr(range, '/') + 1 : NULL;
    }
    if (start != offset)
        return error_set(err, ERROR_MALFORMED, "the server did not give the range that was asked for");
    time_t modified = curl_getdate(text_or(aws_reply_header(reply, "Last-Modified"), ""), NULL);
    info->modified_ms = modified * SECOND_MS;
    if (!size || !text_to_int64(&info->size, size) || info->size < 0 || modified < 0 ||
        !s3_read_etag(info->etag, aws_reply_header(reply, "ETag")))
        return error_set(err, ERROR_MALFORMED, "the reply lacks the object's size, time or ETag");
    return 0;
}

MUST_CHECK static int report(const struct aws_reply *reply, struct error *err)
{
    if (reply->status == 412)
        return error_set(err, ERROR_CONFLICT, STORAGE_CHANGED);
    return error_copy(err, &reply->error);
}

/* For a range that holds no byte, which GET refuses. */
MUST_CHECK static int head(struct storage_info *out, struct s3_client *s3, const char *path,
                           struct error *err)
{
    struct aws_reply reply;
    int rc = s3_send(NULL, &reply, s3, path, NULL,
                     (struct aws_request){.method = "HEAD", .action = "s3:GetObject"});
    rc = rc < 0 ? report(&reply, err) : read_info(out, &reply, 0, err);
    aws_reply_free(&reply);
    return rc;
}

/* Starts the stream at `offset`, and fills in the file's info. It leaves none if that is past the end. */
MUST_CHECK static int get_from(struct s3_file *file, int64_t offset, const char *etag, struct error *err)
{
    struct text_list headers = {0};
    if (file->last >= 0)
        text_list_take(&headers,
                       xasprintf("Range: bytes=%lld-%lld", (long long)offset, (long long)file->last));
    else if (offset)
        text_list_take(&headers, xasprintf("Range: bytes=%lld-", (long long)offset));
    if (etag)
        text_list_take(&headers, xasprintf("If-Match: \"%s\"", etag));
    text_list_take(&headers, NULL);
    const struct aws_request request = {
        .method = "GET", .headers = (const char *const *)headers.items, .action = "s3:GetObject"};
    struct aws_reply reply;
    int rc = s3_send(&file->stream, &reply, file->s3, file->path, NULL, request);
    if (rc == 0)
        rc = read_info(&file->info, &reply, offset, err);
    else
        rc = reply.status == 416 ? head(&file->info, file->s3, file->path, err) : report(&reply, err);
    aws_reply_free(&reply);
    text_list_free(&headers);
    return rc;
}

static void drop_stream(struct s3_file *file)
{
    aws_stream_close(file->stream);
    file->stream = NULL;
}

static void s3_close(void *opened)
{
    struct s3_file *file = opened;
    drop_stream(file);
    free(file->path);
    free(file);
}

MUST_CHECK static int s3_open(void **out, struct storage_info *info, void *s3, const char *path,
                              struct storage_range range, struct error *err)
{
    if (check_key(path, err) < 0)
        return -1;
    struct s3_file *file = xmalloc(sizeof *file);
    *file = (struct s3_file){
        .s3 = s3, .path = xstrdup(path), .last = range.length ? range.offset + range.length - 1 : -1};
    if (get_from(file, range.offset, range.etag, err) < 0) {
        s3_close(file);
        return -1;
    }
    *info = file->info;
    *out = file;
    return 0;
}

/* Not a HEAD, whose 404 has no body to prove that it is S3's. */
MUST_CHECK static int s3_stat(struct storage_info *out, void *s3, const char *path, struct error *err)
{
    void *file = NULL;
    if (s3_open(&file, out, s3, path, (struct storage_range){.length = 1}, err) < 0)
        return -1;
    s3_close(file);
    return 0;
}

MUST_CHECK static int resume(struct s3_file *file, int64_t offset, struct error *err)
{
    const struct storage_info before = file->info;
    int rc = get_from(file, offset, before.etag, err);
    if (rc == 0 && (!file->stream || !text_equal(before.etag, file->info.etag)))
        rc = error_set(err, ERROR_CONFLICT, STORAGE_CHANGED);
    if (rc < 0)
        drop_stream(file);
    file->info = before;
    return rc;
}

static ssize_t s3_read(void *opened, int64_t offset, void *bytes, size_t room, struct error *err)
{
    struct s3_file *file = opened;
    for (int resumes = 0;; resumes++) {
        if (!file->stream && resume(file, offset, err) < 0)
            return -1;
        struct error why;
        ssize_t got = aws_stream_read(file->stream, bytes, room, &why);
        if (got > 0)
            return got;
        if (got == 0)
            error_set(&why, ERROR_UNREACHABLE, "the reply ended before the object did");
        drop_stream(file);
        if (why.kind != ERROR_UNREACHABLE || resumes == RESUMES_WITHOUT_PROGRESS)
            return error_copy(err, &why);
    }
}

/* After a lost reply, the second try may have been refused because of the first. */
MUST_CHECK static int read_back(char etag[STORAGE_ETAG_SIZE], struct s3_client *s3, const char *path,
                                const struct storage_write *write, struct error *err)
{
    void *file = NULL;
    struct storage_info info;
    if (s3_open(&file, &info, s3, path, (struct storage_range){0}, err) < 0)
        return error_prefix(err, "the reply was lost, and it cannot be read back");
    bool same = (size_t)info.size == write->length;
    ssize_t got = 0;
    for (size_t at = 0; same && at < write->length; at += (size_t)got) {
        char piece[16384];
        size_t left = write->length - at;
        got = s3_read(file, (int64_t)at, piece, left < sizeof piece ? left : sizeof piece, err);
        same = got > 0 && memcmp(piece, (const char *)write->bytes + at, (size_t)got) == 0;
    }
    s3_close(file);
    if (!same)
        return got < 0 ? -1 : error_set(err, ERROR_CONFLICT, STORAGE_CHANGED);
    text_copy(etag, STORAGE_ETAG_SIZE, info.etag);
    return 0;
}

/* MinIO ignores If-Match when there is no such object, which would bring a removed file back. */
MUST_CHECK static int check_present(struct s3_client *s3, const char *path, struct error *err)
{
    struct storage_info info;
    struct error why;
    if (s3_stat(&info, s3, path, &why) == 0)
        return 0;
    return why.kind == ERROR_NOT_FOUND ? error_set(err, ERROR_CONFLICT, STORAGE_CHANGED)
                                       : error_copy(err, &why);
}

MUST_CHECK static int s3_write(char etag[STORAGE_ETAG_SIZE], void *s3, const char *path,
                               const struct storage_write *write, struct error *err)
{
    if (check_key(path, err) < 0 || (write->if_etag && check_present(s3, path, err) < 0))
        return -1;
    char *if_match = write->if_etag ? xasprintf("If-Match: \"%s\"", write->if_etag) : NULL;
    const char *condition = write->if_absent ? "If-None-Match: *" : if_match;
    const struct aws_request request = {
        .method = "PUT",
        .headers = (const char *const[]){"Content-Type: application/octet-stream", condition, NULL},
        .body = write->length ? write->bytes : NULL,
        .length = write->length,
        .action = "s3:PutObject",
        .changes = true,
        .repeatable = true,
        .timeout_ms = 30 * SECOND_MS + (int64_t)(write->length / SLOWEST_BYTES_PER_MS),
    };
    struct aws_reply reply;
    int rc = s3_send(NULL, &reply, s3, path, NULL, request);
    bool refused = condition && (reply.error.kind == ERROR_CONFLICT || text_equal(reply.code, "NoSuchKey"));
    if (rc == 0 && !s3_read_etag(etag, aws_reply_header(&reply, "ETag")))
        rc = error_set(err, ERROR_MALFORMED, "the reply lacks the object's ETag");
    else if (refused && reply.maybe_applied)
        rc = read_back(etag, s3, path, write, err);
    else if (refused)
        error_set(err, ERROR_CONFLICT, "%s", write->if_absent ? STORAGE_EXISTS : STORAGE_CHANGED);
    else if (rc < 0)
        error_copy(err, &reply.error);
    aws_reply_free(&reply);
    free(if_match);
    return rc;
}

MUST_CHECK static int s3_remove(void *s3, const char *path, struct error *err)
{
    if (check_key(path, err) < 0)
        return -1;
    const struct aws_request request = {
        .method = "DELETE", .action = "s3:DeleteObject", .changes = true, .repeatable = true};
    struct aws_reply reply;
    int rc = s3_send(NULL, &reply, s3, path, NULL, request);
    rc = rc < 0 && reply.error.kind != ERROR_NOT_FOUND ? error_copy(err, &reply.error) : 0;
    aws_reply_free(&reply);
    return rc;
}

const struct storage_place s3_place = {
    .path_of = s3_path_of,
    .start = s3_start,
    .stop = s3_stop,
    .list = s3_list,
    .stat = s3_stat,
    .open = s3_open,
    .read = s3_read,
    .close = s3_close,
    .write = s3_write,
    .remove = s3_remove,
};
