#include "lib/table/object.h"

enum {
    LARGEST_PREFETCH = 1 << 20,
    HEAD_BYTES = 4096,
};

void object_prefetch(struct object *object)
{
    struct error err;
    if (object->size && object->size <= LARGEST_PREFETCH)
        IGNORE_FAILURE(storage_load(&object->head, NULL, object->source->storage, object->uri,
                                    (struct storage_range){.etag = object->etag}, LARGEST_PREFETCH, &err));
}

static void drop_stream(struct object *object)
{
    storage_close(object->stream);
    object->stream = NULL;
}

static ssize_t read_stream(struct object *object, void *out, size_t length, uint64_t offset, uint64_t end,
                           struct error *err)
{
    if (source_check_stop(object->source, err) < 0)
        return -1;
    if (!object->stream || object->at != offset || object->at == object->end) {
        const struct storage_range range = {(int64_t)offset, (int64_t)(end - offset), object->etag};
        drop_stream(object);
        if (storage_open(&object->stream, object->source->storage, object->uri, range, err) < 0)
            return -1;
        object->at = offset;
        object->end = end;
    }
    /* Callers take a short read for the end of the file. */
    size_t done = 0;
    while (done < length && object->at < object->end) {
        ssize_t got = storage_read(object->stream, (char *)out + done, length - done, err);
        if (got <= 0)
            return got < 0 ? -1
                           : error_set(err, ERROR_CONFLICT, "%s is shorter than it was listed", object->uri);
        done += (size_t)got;
        object->at += (uint64_t)got;
    }
    return (ssize_t)done;
}

ssize_t object_read(struct object *object, void *out, size_t length, uint64_t offset, uint64_t end,
                    struct error *err)
{
    struct buffer *head = &object->head;
    size_t kept = offset < head->length ? head->length - offset : 0;
    if (kept)
        memcpy(out, head->data + offset, kept < length ? kept : length);
    if (kept >= length)
        return (ssize_t)length;
    ssize_t got = read_stream(object, (char *)out + kept, length - kept, offset + kept, end, err);
    object->trouble = got < 0 ? err->kind : ERROR_NONE;
    if (got < 0) {
        drop_stream(object);
        return -1;
    }
    if (offset + kept == head->length && head->length + (size_t)got <= HEAD_BYTES)
        buffer_append(head, (char *)out + kept, (size_t)got);
    return (ssize_t)kept + got;
}

void object_close(struct object *object)
{
    drop_stream(object);
    buffer_free(&object->head);
}
