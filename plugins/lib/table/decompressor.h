/* The content of a file that is compressed with gzip, zstd, bzip2 or xz. */
#ifndef FLINTOP_PLUGINS_DECOMPRESSOR_H
#define FLINTOP_PLUGINS_DECOMPRESSOR_H

#include "core/base/slice.h"
#include "lib/table/table_file.h"

struct decompressor;

/* NULL unless the file's first bytes, `opening`, are those of a compressed file. Borrows `file`. */
struct decompressor *decompressor_new(struct table_file *file, struct slice opening);
void decompressor_free(struct decompressor *decompressor);
/* Fills `out`, unless the data ends first. Sets `cut_short` if it ends too soon. Returns the length, or -1.
 */
ssize_t decompressor_read(struct decompressor *decompressor, char *out, size_t room, bool *cut_short,
                          struct error *err);

#endif
