#include "async-query/session.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "async-query/api.h"
#include "core/base/memory.h"
#include "lib/job.h"

#define TURN_INTERVAL_MS 20
/* A session beats once a minute, from when EMR has started it. */
#define SILENT_AFTER_SECONDS (6 * 60LL)
#define NEVER_STARTED_AFTER_SECONDS (30 * 60LL)

static int open_file(struct flintop_job *job, const char *datasource)
{
    const char *folder = job->host->state_folder(job);
    char name[CLUSTER_PATH_SIZE];

    if (!folder)
        return -1;
    cluster_path(name, "async-query-session-", datasource, "");

    char *path = xasprintf("%s/%s", folder, name);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        job->host->warn(job, "it starts a session of its own, since %s cannot be opened: %s", path,
                        strerror(errno));
    free(path);
    return file;
}

/* Ids are base64, so anything else is a damaged file. */
static bool is_id(const char *text)
{
    while (isalnum((unsigned char)*text) || (*text && strchr("+/=-_", *text)))
        text++;
    return !*text;
}

bool session_take(struct session *session, struct flintop_job *job, const char *datasource)
{
    *session = (struct session){.file = open_file(job, datasource)};
    if (session->file < 0)
        return true;
    while (flock(session->file, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        if (!job->host->wait(job, -1, TURN_INTERVAL_MS))
            return false;
    if (read(session->file, session->id, sizeof session->id - 1) < 0 || !is_id(session->id))
        session->id[0] = '\0';
    return true;
}

void session_pass_on(struct session *session, struct flintop_job *job, const char *id)
{
    snprintf(session->id, sizeof session->id, "%s", id);
    if (session->file < 0)
        return;
    if (*id && (ftruncate(session->file, 0) < 0 || pwrite(session->file, id, strlen(id), 0) < 0))
        job->host->warn(job, "its session cannot be noted for the next job: %s", strerror(errno));
    close(session->file);
    session->file = -1;
}

bool session_is_over(const struct session *session, struct flintop_job *job, const char *datasource)
{
    char documents[CLUSTER_PATH_SIZE], path[CLUSTER_PATH_SIZE], lower[SESSION_ID_SIZE] = "";
    struct api_reply reply;

    for (size_t i = 0; i < sizeof lower - 1 && datasource[i]; i++)
        lower[i] = (char)tolower((unsigned char)datasource[i]);
    cluster_path(documents, "/.query_execution_request_", lower, "/_doc/");
    cluster_path(path, documents, session->id, "");
    if (api_call(&reply, job, "GET", path, NULL) < 0)
        return false;

    const json_t *document = json_object_get(reply.body, "_source");
    const char *state = api_text(document, "state");
    json_int_t written = json_integer_value(json_object_get(document, "lastUpdateTime")) / 1000;
    json_int_t limit = text_equal(state, "running") ? SILENT_AFTER_SECONDS : NEVER_STARTED_AFTER_SECONDS;
    bool over = text_equal(state, "dead") || text_equal(state, "fail") ||
                (written > 0 && time(NULL) - written > limit);
    json_decref(reply.body);
    return over;
}
