/* An INI file, in both dialects, reads the same once Windows has saved it. */
#include "core/base/buffer.h"
#include "core/base/ini_file.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A line for each item, or the error. The caller frees it. */
static char *outcome_of(const char *text, size_t size, enum ini_dialect dialect)
{
    struct ini_file file = {0};
    struct buffer outcome = {0};
    struct error err = {0};
    if (ini_file_read(&file, world_file_path(text, size), dialect, &err) < 0) {
        REQUIRE(err.kind == ERROR_USAGE);
        buffer_add(&outcome, err.message);
    }
    for (const struct ini_item *item = file.items; file.count && item < file.items + file.count; item++) {
        REQUIRE(!item->key == !item->value && item->line > 0);
        buffer_printf(&outcome, "%d [%s] %s = %s\n", item->line, item->section, text_or(item->key, ""),
                      text_or(item->value, ""));
    }
    REQUIRE(fuzz_is_utf8(buffer_text(&outcome)));
    ini_file_free(&file);
    return buffer_take(&outcome);
}

void fuzz_one(char *text, size_t size)
{
    bool from_unix = !memchr(text, '\r', size) && (unsigned char)text[0] < 0x80;
    struct buffer saved = {0};
    buffer_add(&saved, from_unix ? BYTE_ORDER_MARK : "");
    for (size_t i = 0; i < size; i++) {
        if (from_unix && text[i] == '\n')
            buffer_add_char(&saved, '\r');
        buffer_add_char(&saved, text[i]);
    }
    for (enum ini_dialect dialect = INI_PLAIN; dialect <= INI_AWS; dialect++) {
        char *first = outcome_of(text, size, dialect);
        char *second = outcome_of(buffer_text(&saved), saved.length, dialect);
        REQUIRE(text_equal(first, second));
        free(first);
        free(second);
    }
    buffer_free(&saved);
}
