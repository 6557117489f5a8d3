/* Puts the files of an INSERT on disk. */
#ifndef FLINTOP_PLUGINS_INSERTION_FILE_H
#define FLINTOP_PLUGINS_INSERTION_FILE_H

#include "lib/table/source.h"

struct insertion_output;

/* `text` is whole characters, in UTF-8. */
int insertion_output_add(struct insertion_output *output, const struct bytes *text);

struct insertion_files {
    const char *const *folders; /* below the table's root: "" or "/year=2024" */
    size_t count;
    /* Gives the text of one file to insertion_output_add. It is called twice for each: to check, and to
     * write. So no file is held in memory. */
    int (*write)(void *context, size_t file, struct insertion_output *output);
    void *context;
};

/* Writes all the files under hidden names, then renames them. After a failure none is left, nor after this
 * process is killed. */
int insertion_publish(struct flintop_job *job, const struct source *source,
                      const struct insertion_files *files, struct problem *problem);

#endif
