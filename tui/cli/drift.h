/* A file of definitions beside the cluster, for diff and apply. */
#ifndef FLINTOP_TUI_CLI_DRIFT_H
#define FLINTOP_TUI_CLI_DRIFT_H

#include "core/operation/apply.h"
#include "tui/cli/output.h"
#include "tui/cli/selection.h"

struct compared_file {
    struct script script;
    struct selection selection;
    struct compared {
        char *name;
        struct statement *wanted;    /* NULL for an index that the file leaves out */
        const struct index_row *row; /* or NULL */
        struct drift drift;
    } * items;
    size_t count;
};

/* Of the file's statements, those that the operands match, and their tables. Free it even if this fails. */
MUST_CHECK int compared_file_read(struct compared_file *out, const struct invocation *call,
                                  struct error *err);
void compared_file_free(struct compared_file *file);

/* A heading, and a pair of lines for each difference. With `array`, one element of JSON instead. */
void drift_print(FILE *to, struct output_array *array, const char *name, const char *state,
                 const char *remedy, const struct differences *differences, const char *left,
                 const char *right);

#endif
