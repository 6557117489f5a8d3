/* libarchive reads every codec but gzip. It does not check gzip's CRC, and would let a damaged file through.
 */
#include "lib/table/decompressor.h"

#include <archive.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <zlib.h>

#include "core/base/memory.h"

enum {
    CHUNK = 32768,
    GZIP_WINDOW_BITS = MAX_WBITS + 16
};

#define GZIP_MAGIC "\x1f\x8b"

/* libarchive is loaded when it is first needed. It brings the system's libstdc++, and a DuckDB that was built
 * for a newer one could not be loaded beside it. */
#define LIBRARY_NAME "libarchive.so.13"
/* clang-format off */
#define FUNCTIONS(F) \
    F(read_new) F(read_free) F(read_open) F(read_next_header) F(read_data) F(filter_count) F(filter_bytes) \
    F(read_support_format_raw) F(read_support_format_empty) F(read_support_filter_zstd) \
    F(read_support_filter_bzip2) F(read_support_filter_xz)
/* clang-format on */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration */
#define DECLARE(name) __typeof__(archive_##name) *name;
#define FIND(name) found = found && (library.name = dlsym(library.handle, "archive_" #name));

static struct {
    FUNCTIONS(DECLARE)
    void *handle; /* open until the process ends */
    bool loaded;
} library;

static void load_library(void)
{
    library.handle = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
    bool found = library.handle != NULL;
    FUNCTIONS(FIND)
    library.loaded = found;
}

static const struct codec {
    const char *name, *magic;
    int (*const *support)(struct archive *archive);
} codecs[] = {
    {"gzip", GZIP_MAGIC, NULL},
    {"zstd", "\x28\xb5\x2f\xfd", &library.read_support_filter_zstd},
    {"zstd", "\x50\x2a\x4d\x18", &library.read_support_filter_zstd}, /* as pzstd begins */
    {"bzip2", "BZh?1AY&SY", &library.read_support_filter_bzip2},
    {"bzip2", "BZh?\x17\x72\x45\x38", &library.read_support_filter_bzip2}, /* of an empty file */
    {"xz", "\xfd\x37\x7a\x58\x5a", &library.read_support_filter_xz},
};

struct decompressor {
    const struct codec *codec;
    struct table_file *file;
    uint64_t offset;
    struct error *err; /* of the call under way */
    bool unreadable, exhausted, ended;

    struct archive *archive;
    z_stream stream;
    bool in_member;
    char input[CHUNK];
};

static bool opens_with(struct slice opening, const char *magic)
{
    size_t same = 0;
    while (same < opening.length && magic[same] && (magic[same] == '?' || magic[same] == opening.data[same]))
        same++;
    return !magic[same];
}

struct decompressor *decompressor_new(struct table_file *file, struct slice opening)
{
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        if (!opens_with(opening, codecs[i].magic))
            continue;
        struct decompressor *self = xcalloc(1, sizeof *self);
        self->codec = &codecs[i];
        self->file = file;
        return self;
    }
    return NULL;
}

void decompressor_free(struct decompressor *self)
{
    if (!self)
        return;
    inflateEnd(&self->stream);
    if (self->archive)
        library.read_free(self->archive);
    free(self);
}

static ssize_t fetch(struct decompressor *self)
{
    ssize_t got = table_file_read(self->file, self->input, sizeof self->input, self->offset, self->err);
    self->offset += got > 0 ? (uint64_t)got : 0;
    self->unreadable = got < 0;
    self->exhausted = got == 0;
    return got;
}

static int refuse_damaged(const struct decompressor *self)
{
    return error_set(self->err, ERROR_MALFORMED, "%s: the %s data is damaged; replace or remove the file",
                     self->file->path, self->codec->name);
}

static int refuse_surplus(const struct decompressor *self)
{
    return error_set(self->err, ERROR_MALFORMED,
                     "%s: other bytes follow the %s data; remove them, or compress them too",
                     self->file->path, self->codec->name);
}

/* Unzips what it can of the input at hand. Another member, or zeroes as padding, may follow a member. */
static int unzip(struct decompressor *self)
{
    z_stream *stream = &self->stream;
    if (!self->in_member) {
        for (; stream->avail_in && !*stream->next_in; stream->avail_in--)
            stream->next_in++;
        if (!stream->avail_in)
            return 0;
        if (*stream->next_in != GZIP_MAGIC[0])
            return refuse_surplus(self);
        inflateReset(stream);
    }
    int result = inflate(stream, Z_NO_FLUSH);
    self->in_member = result != Z_STREAM_END;
    return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR ? 0 : refuse_damaged(self);
}

static ssize_t read_gzip(struct decompressor *self, char *out, size_t room, bool *cut_short)
{
    z_stream *stream = &self->stream;
    if (!stream->state && inflateInit2(stream, GZIP_WINDOW_BITS) != Z_OK)
        return error_errno(self->err, "cannot unzip %s", self->file->path);
    stream->next_out = (Bytef *)out;
    stream->avail_out = (uInt)room;
    while (stream->avail_out) {
        if (unzip(self) < 0)
            return -1;
        if (stream->avail_in || !stream->avail_out)
            continue;
        ssize_t got = fetch(self);
        if (got < 0)
            return -1;
        if (!got) {
            *cut_short |= self->in_member;
            break;
        }
        stream->next_in = (Bytef *)self->input;
        stream->avail_in = (uInt)got;
    }
    return (ssize_t)(room - stream->avail_out);
}

static la_ssize_t feed_archive(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    *block = ((struct decompressor *)context)->input;
    return fetch(context);
}

static ssize_t read_some(struct decompressor *self, char *out, size_t room)
{
    if (self->archive)
        return library.read_data(self->archive, out, room);
    struct archive_entry *entry = NULL;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    self->archive = library.loaded ? library.read_new() : NULL;
    /* Anything but OK means that libarchive would start another program to do it. */
    if (!self->archive || (*self->codec->support)(self->archive) != ARCHIVE_OK) {
        self->unreadable = true;
        return error_set(self->err, ERROR_USAGE,
                         "%s: reading %s needs " LIBRARY_NAME
                         " with that codec; install the package libarchive13",
                         self->file->path, self->codec->name);
    }
    library.read_support_format_raw(self->archive);
    library.read_support_format_empty(self->archive);
    if (library.read_open(self->archive, self, NULL, feed_archive, NULL) != ARCHIVE_OK ||
        library.filter_count(self->archive) < 2)
        return -1;
    int found = library.read_next_header(self->archive, &entry);
    return found == ARCHIVE_OK ? library.read_data(self->archive, out, room) : found == ARCHIVE_EOF ? 0 : -1;
}

static ssize_t read_archive(struct decompressor *self, char *out, size_t room, bool *cut_short)
{
    size_t length = 0;
    while (length < room && !self->ended) {
        ssize_t got = read_some(self, out + length, room - length);
        if (got < 0 && (self->unreadable || !self->exhausted))
            return self->unreadable ? -1 : refuse_damaged(self);
        if (!got && (uint64_t)library.filter_bytes(self->archive, -1) < self->file->size)
            return refuse_surplus(self);
        self->ended = got <= 0;
        *cut_short |= got < 0;
        length += got > 0 ? (size_t)got : 0;
    }
    return (ssize_t)length;
}

ssize_t decompressor_read(struct decompressor *self, char *out, size_t room, bool *cut_short,
                          struct error *err)
{
    self->err = err;
    return (self->codec->support ? read_archive : read_gzip)(self, out, room, cut_short);
}
