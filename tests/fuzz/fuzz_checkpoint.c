/* A checkpoint's file is refused as damaged, or else opens, takes a commit and keeps all that it held. */
#include <stdio.h>
#include <zlib.h>

#include "core/base/json.h"
#include "core/local/checkpoint.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

#define BLANK_SUM "######## "

/* Puts the right checksum wherever a line starts with a blank one, or no change would get past it. */
static void fill_in_checksums(char *text, size_t size)
{
    const size_t width = strlen(BLANK_SUM);
    for (char *line = text, *end; (end = memchr(line, '\n', size - (size_t)(line - text))); line = end + 1) {
        if (!text_has_prefix(line, BLANK_SUM))
            continue;
        snprintf(line, width, "%08lx", crc32_z(0, (const Bytef *)line + width, (size_t)(end - line) - width));
        line[width - 1] = ' ';
    }
}

static void collect(const char *key, const char *value, void *object)
{
    json_set_text(object, key, value);
}

static json_t *contents_of(struct checkpoint *checkpoint)
{
    json_t *contents = json_object();
    checkpoint_each(checkpoint, collect, contents);
    checkpoint_free(checkpoint);
    return contents;
}

static void check_commit(struct checkpoint *checkpoint, const char *folder)
{
    checkpoint_put(checkpoint, "added", "value");
    REQUIRE(checkpoint_commit(checkpoint, NULL) == 0);
    json_t *before = contents_of(checkpoint);
    REQUIRE(checkpoint_open(&checkpoint, NULL, folder, "u", NULL) == 0);
    json_t *after = contents_of(checkpoint);
    REQUIRE(json_equal(before, after));
    json_decref(before);
    json_decref(after);
}

void fuzz_one(char *text, size_t size)
{
    const char *folder = world_folder();
    fill_in_checksums(text, size);
    world_write(text, size, "%s/flintop-u.checkpoint", folder);
    struct checkpoint *checkpoint = NULL;
    struct error err = {0};
    if (checkpoint_open(&checkpoint, NULL, folder, "u", &err) == 0)
        check_commit(checkpoint, folder);
    else
        REQUIRE(err.kind == ERROR_MALFORMED);
}
