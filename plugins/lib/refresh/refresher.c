#include <inttypes.h>
#include <stdlib.h>

#include "lib/job.h"
#include "lib/refresh/refresher.h"

#define MOST_NOTICES 20

static void tell(const struct refresher *refresher, const char *text)
{
    struct flintop_job *job = refresher->job;
    (refresher->mode == REFRESHER_STREAMING ? job->host->log : job->host->warn)(job, "%s", text);
}

void refresher_notice(struct refresher *refresher, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    if (refresher->notices.count <= MOST_NOTICES && !text_list_has(&refresher->notices, text)) {
        bool room = refresher->notices.count < MOST_NOTICES;
        tell(refresher, room ? text : "further notices about the table's files are left out");
        text_list_add(&refresher->notices, text);
    }
    free(text);
}

static void tell_findings(struct refresher *refresher)
{
    struct text_list texts = {0};
    findings_describe(&texts, &refresher->findings, &refresher->spec.source);
    findings_release(&refresher->findings);
    for (size_t i = 0; i < texts.count; i++) {
        /* A stream would say after every pass that a column is empty. */
        if (!text_list_has(&refresher->told, texts.items[i]))
            tell(refresher, texts.items[i]);
    }
    if (texts.count) {
        text_list_free(&refresher->told);
        refresher->told = texts;
    }
}

void refresher_tell_drops(struct refresher *refresher)
{
    tell_findings(refresher);
    if (!refresher->dropped)
        return;
    char *text = xasprintf("skipped %" PRIu64 " malformed row%s (mode 'DROPMALFORMED'); the first: %s",
                           refresher->dropped, refresher->dropped == 1 ? "" : "s", refresher->first_drop);
    tell(refresher, text);
    free(text);
    free(refresher->first_drop);
    refresher->first_drop = NULL;
    refresher->dropped = 0;
}

void refresher_tell_deletions(struct refresher *refresher)
{
    char *text = deletions_take_summary(&refresher->deletions);
    if (text)
        tell(refresher, text);
    free(text);
}

void refresher_hold(struct refresher *refresher, char *why)
{
    free(refresher->held);
    refresher->held = why;
}

int refresher_open(struct refresher *refresher, struct flintop_job *job, enum refresher_mode mode)
{
    struct error err;
    *refresher = (struct refresher){.job = job, .mode = mode, .forced = job->force};
    refresher->forcing = xasprintf("flintop %s %s --force",
                                   mode == REFRESHER_STREAMING ? "recover" : "refresh", job->index->name);
    if (index_spec_open(&refresher->spec, job->table, job->index, &err) < 0)
        return job_fail(job, &err);
    source_connect(&refresher->spec.source, job);
    return 0;
}

void refresher_close(struct refresher *refresher)
{
    refresher_tell_drops(refresher);
    refresher_tell_deletions(refresher);
    free(refresher->held);
    free(refresher->doubt);
    free(refresher->forcing);
    text_list_free(&refresher->told);
    text_list_free(&refresher->notices);
    text_list_free(&refresher->unsettled);
    index_spec_close(&refresher->spec);
}
