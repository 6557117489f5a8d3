#include "lib/refresh/deletions.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "lib/table/file_uri.h"

enum {
    MOST_NAMED = 10
};

static char *describe(enum deletion_cause cause, const char *uri)
{
    if (cause == DELETION_STRAY)
        return xasprintf("that no file of the table has");
    char *path = file_uri_path(uri);
    char *text =
        xasprintf("of %s, which %s", path, cause == DELETION_FILE_GONE ? "is gone" : "has fewer now");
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
    if (deletions->count++ < MOST_NAMED)
        buffer_printf(&deletions->named, "%s%" PRIu64 " %s", deletions->rows ? "; " : "", rows, whose);
    deletions->rows += rows;
    deletions->unconfirmed = true;
    free(whose);
}

char *deletions_take_summary(struct deletions *deletions)
{
    if (!deletions->rows)
        return NULL;
    if (deletions->count > MOST_NAMED)
        buffer_printf(&deletions->named, "; and those of %zu more, which the job output names",
                      deletions->count - MOST_NAMED);
    char *text = xasprintf("%s %" PRIu64 " row%s: %s", deletions->unconfirmed ? "began to delete" : "deleted",
                           deletions->rows, deletions->rows == 1 ? "" : "s", buffer_text(&deletions->named));
    buffer_free(&deletions->named);
    *deletions = (struct deletions){0};
    return text;
}
