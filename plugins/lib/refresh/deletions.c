#include "lib/refresh/deletions.h"

#include "lib/base/heap.h"
#include "lib/table/file_uri.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_NAMED = 10
};

static char *describe(enum deletion_cause cause, const char *uri)
{
    if (cause == DELETION_STRAY)
        return heap_format("that no file of the table has");
    char *path = file_uri_path(uri);
    char *text =
        heap_format("of %s, which %s", path, cause == DELETION_FILE_GONE ? "is gone" : "has fewer now");
    free(path);
    return text;
}

void deletions_add(struct deletions *deletions, struct flintop_job *job, enum deletion_cause cause,
                   const char *uri, uint64_t rows)
{
    if (!rows)
        return;
    char *whose = describe(cause, uri);
    job->host->log(job, "deleting %" PRIu64 " row%s %s", rows, rows == 1 ? "" : "s", whose);
    if (deletions->count++ < MOST_NAMED) {
        bytes_add_text(&deletions->named, deletions->rows ? "; " : "");
        bytes_add_digits(&deletions->named, rows, 1);
        bytes_add_char(&deletions->named, ' ');
        bytes_add_text(&deletions->named, whose);
    }
    deletions->rows += rows;
    deletions->unconfirmed = true;
    free(whose);
}

char *deletions_take_summary(struct deletions *deletions)
{
    if (!deletions->rows)
        return NULL;
    if (deletions->count > MOST_NAMED) {
        bytes_add_text(&deletions->named, "; and those of ");
        bytes_add_digits(&deletions->named, deletions->count - MOST_NAMED, 1);
        bytes_add_text(&deletions->named, " more, which the job's log names");
    }
    char *text =
        heap_format("%s %" PRIu64 " row%s: %s", deletions->unconfirmed ? "began to delete" : "deleted",
                    deletions->rows, deletions->rows == 1 ? "" : "s", bytes_text(&deletions->named));
    bytes_release(&deletions->named);
    *deletions = (struct deletions){0};
    return text;
}
