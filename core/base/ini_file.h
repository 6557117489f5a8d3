/* INI files as people write them: any line ending, a BOM or UTF-16, indented keys, comments after values,
 * and values of any length that go on over several lines. */
#ifndef FLINTOP_BASE_INI_FILE_H
#define FLINTOP_BASE_INI_FILE_H

#include <stdbool.h>

#include "core/base/error.h"

/* Owns its text. A section's heading is an item without key and value. */
struct ini_item {
    char *section, *key, *value;
    int line;
    bool cut_at_semicolon; /* a "; comment" followed the value */
};

struct ini_file {
    struct ini_item *items;
    size_t count;
};

enum ini_dialect {
    INI_PLAIN,
    INI_AWS, /* an indented block belongs to the key above it, whatever it looks like */
};

/* A syntax error is ERROR_USAGE; it names file and line, and quotes nothing. */
MUST_CHECK int ini_file_read(struct ini_file *out, const char *path, enum ini_dialect dialect,
                             struct error *err);
void ini_file_free(struct ini_file *file);

#endif
