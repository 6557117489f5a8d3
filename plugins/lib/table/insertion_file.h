/* Puts the files of an INSERT on disk or on S3. */
#ifndef FLINTOP_PLUGINS_INSERTION_FILE_H
#define FLINTOP_PLUGINS_INSERTION_FILE_H

#include "core/base/text.h"
#include "lib/table/source.h"

struct insertion_output;

/* `text` is whole characters, in UTF-8. */
int insertion_output_add(struct insertion_output *output, const struct buffer *text);

struct insertion_files {
    const struct text_list *folders; /* below the table's root: "" or "/year=2024" */
    /* Gives the text of one file to insertion_output_add. It is called twice for each file, first to check
     * and then to write, so that no file is held in memory. */
    int (*write)(void *context, size_t file, struct insertion_output *output);
    void *context;
};

/* Writes all the files under hidden names, then renames them; objects are uploaded one by one. After a
 * failure none is left, nor after this process is killed. */
MUST_CHECK int insertion_publish(struct flintop_job *job, const struct source *source,
                                 const struct insertion_files *files, struct error *err);
/* Whether the file has a name that INSERT gives, or gave in release 0.1.0. */
bool insertion_wrote(const char *path);

#endif
